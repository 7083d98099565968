"""A few lines to paste, where we can't call someone's code as it stands."""

from collections.abc import Callable
from typing import Any

from noughts.adapters.python.forms import Form, Size
from noughts.adapters.python.held import held_board
from noughts.adapters.python.signatures import required, role_of

_GUESSES = {
    "mark": "mark",
    "theirs": '"O" if mark == "X" else "X"',
    "moves": '[n for n, cell in enumerate(board) if cell == "."]',
    "exploration": "0",
}


def wrapper(body: list[str], place: str, note: str) -> str:
    """`place` is the user's file, or empty for code in memory."""
    where = f" to the end of {place}, adapt it, and name {place}:for_noughts" if place else ""
    lines = [f"def for_noughts(board, mark):  # {note}", *(f"    {line}" for line in body)]
    return f"Add a wrapper like this{where or ', and pass that'}:\n\n" + "\n".join(lines)


def for_signature(name: str, function: Callable[..., Any], place: str, size: Size) -> str:
    """For a function with parameters that we can't fill, or with none."""
    note, names = 'board is text such as "XO..X....", and mark is "X" or "O"', required(function)
    if names:
        at = next((n for n, parameter in enumerate(names) if role_of(parameter) is None), 0)
        takes_game = names[at] in ("game", "env")
        given = [_argument(parameter, size) for parameter in names]
        given[at] = f"{names[at]}=" * (at > 0) + ("game" if takes_game else "cells")
        body = [
            'cells = [{"X": "X", "O": "O", ".": " "}[cell] for cell in board]  # in its own marks',
            f"# if it wants rows: cells = [cells[i : i + {size.columns}] "
            f"for i in range(0, {size.rows * size.columns}, {size.columns})]",
            *(["# if its row 0 is the bottom: cells = cells[::-1]"] if size.gravity else []),
        ]
        if takes_game:
            body += [f"game = {_game_class(function)}()", "game.board = cells"]
        body += [
            f"answer = {name}({', '.join(given)})",
            "return answer  # only the move: a square, or a row and a column",
        ]
        return wrapper(body, place, note)
    owner, _, method = name.rpartition(".")
    attributes = getattr(getattr(function, "__self__", None), "__dict__", {})
    variables = {f"player.{key}": value for key, value in attributes.items()}
    found = _board_among(variables | getattr(function, "__globals__", {}), size)
    held, squares, blank = found or (
        "YOUR_BOARD[square]",
        f"range({size.rows * size.columns})",
        " ",
    )
    body = [
        *([f"player = {owner}"] if owner else []),
        *_filling(held, squares, blank),
        "try:",
        f"    answer = {f'player.{method}' if owner else name}()",
        "except SystemExit:  # its move ended the game",
        "    answer = None",
        f"taken = [n for n, square in enumerate(squares) if {held} != {blank!r}]",
        "return [n for n in taken if board[n] == '.'] or answer",
    ]
    return wrapper(body, place, note)


def for_history(path: str) -> str:
    """For a network that sees earlier positions too. Each game starts from a fresh import."""
    return (
        "To give it earlier positions too, adapt this adapter.py, and name adapter.py:move:\n\n"
        f"""import numpy, onnxruntime
network = onnxruntime.InferenceSession({path!r})
played = []  # the squares of this game so far, counted from 0

def move(board, mark):
    new = [n for n, cell in enumerate(board) if cell != "." and n not in played]
    played.extend(sorted(new, key=lambda n: board[n] != mark))  # its own move came first
    (given,) = network.get_inputs()
    planes = numpy.zeros((given.shape[1], len(board)), "float32")
    for ago in range(len(planes) // 2):  # two planes for each position, the latest last
        for ply, square in enumerate(played[: max(len(played) - ago, 0)]):
            planes[2 * (len(planes) // 2 - 1 - ago) + ply % 2, square] = 1  # X's, then O's
    planes[len(planes) // 2 * 2 :] = mark == "X"  # the turn, if a plane is left
    return network.run(None, {{given.name: planes.reshape(1, *given.shape[1:])}})[0]"""
    )


def for_answer(name: str, place: str, form: Form, arguments: int, part: str) -> str:
    """For a function that we can call, but whose answer holds more than the move."""
    call = f"{name}({', '.join(['board', 'mark'][:arguments])})"
    note = "board is as the function got it" if form != Form() else 'such as "XO..X....", "O"'
    return wrapper([f"answer = {call}", f"return answer{part}  # only the move"], place, note)


def _argument(parameter: str, size: Size) -> str:
    if "depth" in parameter.lower():
        return f"{parameter}={4 if size.gravity else size.rows * size.columns}"
    limits = {"alpha": '-float("inf")', "beta": 'float("inf")'}
    guess = limits.get(parameter) or _GUESSES.get(role_of(parameter) or "", "...")
    return f"{parameter}={'True' if 'max' in parameter.lower() else guess}"


def _filling(held: str, squares: str, blank: Any) -> list[str]:
    marks = {"X": 1, "O": 2, ".": 0} if blank == 0 else {"X": "X", "O": "O", ".": blank}
    return [
        f"squares = {squares}",
        "for square, cell in zip(squares, board):",
        f"    {held} = {marks!r}[cell]  # in its own marks",
    ]


def _game_class(function: Callable[..., Any]) -> str:
    """The name of the class that keeps a board, for a function that takes a whole game."""
    for name, kind in getattr(function, "__globals__", {}).items():
        code = getattr(vars(kind).get("__init__"), "__code__", None) if type(kind) is type else None
        if code and "board" in code.co_names:
            return str(name)
    return "YOUR_GAME"


def _board_among(variables: dict[str, Any], size: Size) -> tuple[str, str, Any] | None:
    """Where a function without parameters finds its board: a cell, the keys, and the blank."""
    squares = size.rows * size.columns
    for name, value in sorted(variables.items(), key=lambda pair: "board" not in pair[0].lower()):
        if name.startswith("__") or not (held := held_board(name, value, size)):
            continue
        cell = f"globals()[{name!r}]" if name in ("board", "mark", "squares", "cell") else name
        if held.receives in ("rows", "grid"):
            keys = f"[divmod(n, {size.columns}) for n in range({squares})]"
            return f"{cell}[square[0]][square[1]]", keys, held.blank
        return f"{cell}[square]", repr(held.keys), held.blank
    return None

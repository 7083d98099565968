"""A few lines to paste, where we can't call someone's code as it stands."""

from collections.abc import Callable
from typing import Any

from noughts.adapters.python.forms import Form, Game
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


def for_signature(name: str, function: Callable[..., Any], place: str, game: Game) -> str:
    """For a function with parameters that we can't fill, or with none."""
    note, names = 'board is text such as "XO..X....", and mark is "X" or "O"', required(function)
    if names:
        at = next((n for n, parameter in enumerate(names) if role_of(parameter) is None), 0)
        takes_game = names[at] in ("game", "env")
        given = [_argument(parameter, game) for parameter in names]
        given[at] = f"{names[at]}=" * (at > 0) + ("game" if takes_game else "cells")
        body = [
            'cells = [{"X": "X", "O": "O", ".": " "}[cell] for cell in board]  # in its own marks',
            f"# if it wants rows: cells = [cells[i : i + {game.columns}] "
            f"for i in range(0, {game.rows * game.columns}, {game.columns})]",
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
    found = _board_among(variables | getattr(function, "__globals__", {}), game)
    held, squares, blank = found or (
        "YOUR_BOARD[square]",
        f"range({game.rows * game.columns})",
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


def for_answer(name: str, place: str, form: Form, arguments: int, part: str) -> str:
    """For a function that we can call, but whose answer holds more than the move."""
    call = f"{name}({', '.join(['board', 'mark'][:arguments])})"
    note = "board is as the function got it" if form != Form() else 'such as "XO..X....", "O"'
    return wrapper([f"answer = {call}", f"return answer{part}  # only the move"], place, note)


def _argument(parameter: str, game: Game) -> str:
    if "depth" in parameter.lower():
        return f"{parameter}={4 if game.gravity else game.rows * game.columns}"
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


def _board_among(variables: dict[str, Any], game: Game) -> tuple[str, str, Any] | None:
    """Where a function without parameters finds its board: a cell, the keys, and the blank."""
    squares = game.rows * game.columns
    for name, value in sorted(variables.items(), key=lambda pair: "board" not in pair[0].lower()):
        if name.startswith("__") or not (held := held_board(name, value, game)):
            continue
        cell = f"globals()[{name!r}]" if name in ("board", "mark", "squares", "cell") else name
        if held.receives in ("rows", "grid"):
            keys = f"[divmod(n, {game.columns}) for n in range({squares})]"
            return f"{cell}[square[0]][square[1]]", keys, held.blank
        return f"{cell}[square]", repr(held.keys), held.blank
    return None

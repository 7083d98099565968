"""A few lines to paste, where we can't call someone's code as it stands."""

from collections.abc import Callable
from typing import Any

from noughts.reading.code.calling.forms import Form, Game
from noughts.reading.code.calling.signatures import required, role_of

_GUESSES = {"mark": "mark", "theirs": '"O" if mark == "X" else "X"'}


def wrapper(call: str, place: str, before: list[str], after: list[str], note: str) -> str:
    """`place` is the user's file, or empty for code in memory."""
    body = [*before, f"answer = {call}", *after]
    where = f" to the end of {place}, adapt it, and name {place}:for_noughts" if place else ""
    lines = [f"def for_noughts(board, mark):  # {note}", *(f"    {line}" for line in body)]
    return f"Add a wrapper like this{where or ', and pass that'}:\n\n" + "\n".join(lines)


def for_signature(name: str, function: Callable[..., Any], place: str, game: Game) -> str:
    """For a function with parameters that we can't fill, or with none."""
    note, names = 'board is text such as "XO..X....", and mark is "X" or "O"', required(function)
    if names:
        given = ["cells", *(_argument(parameter, game) for parameter in names[1:])]
        before = [
            'cells = [{"X": "X", "O": "O", ".": " "}[cell] for cell in board]  # in its own marks',
            f"# if it wants rows: cells = [cells[i : i + {game.columns}] "
            f"for i in range(0, {game.rows * game.columns}, {game.columns})]",
        ]
        after = ["return answer  # only the move: a square, or a row and a column"]
        return wrapper(f"{name}({', '.join(given)})", place, before, after, note)
    owner, _, method = name.rpartition(".")
    held, squares, blank = _held_board(function, game)
    before = [
        *([f"player = {owner}"] if owner else []),
        f"squares = {squares}",
        "for square, cell in zip(squares, board):",
        f"    {held} = {blank!r} if cell == '.' else cell",
    ]
    after = [
        f"taken = [n for n, square in enumerate(squares) if {held} != {blank!r}]",
        "return [n for n in taken if board[n] == '.'] or answer",
    ]
    return wrapper(f"player.{method}()" if owner else f"{name}()", place, before, after, note)


def for_answer(name: str, place: str, form: Form, arguments: int, part: str) -> str:
    """For a function that we can call, but whose answer holds more than the move."""
    call = f"{name}({', '.join(['board', 'mark'][:arguments])})"
    note = "board is as the function got it" if form != Form() else 'such as "XO..X....", "O"'
    return wrapper(call, place, [], [f"return answer{part}  # only the move"], note)


def _argument(parameter: str, game: Game) -> str:
    if "depth" in parameter.lower():
        return f"{parameter}={4 if game.gravity else game.rows * game.columns}"
    limits = {"alpha": '-float("inf")', "beta": 'float("inf")'}
    guess = limits.get(parameter) or _GUESSES.get(role_of(parameter) or "", "...")
    return f"{parameter}={'True' if 'max' in parameter.lower() else guess}"


def _held_board(function: Callable[..., Any], game: Game) -> tuple[str, str, Any]:
    """Where a function without parameters finds its board: a cell, the keys, and the blank."""
    squares = game.rows * game.columns
    attributes = getattr(getattr(function, "__self__", None), "__dict__", {})
    spaces = {f"player.{name}": held for name, held in attributes.items()}
    for name, held in (spaces | getattr(function, "__globals__", {})).items():
        if name.startswith("__") or not isinstance(held, list | dict) or not held:
            continue
        cell = f"globals()[{name!r}]" if name in ("board", "mark", "squares", "cell") else name
        values = list(held.values()) if isinstance(held, dict) else held
        if all(isinstance(row, list) and len(row) == game.columns for row in values):
            keys = f"[divmod(n, {game.columns}) for n in range({squares})]"
            cell, values = f"{cell}[square[0]][square[1]]", [c for row in values for c in row]
        else:
            keys = repr((list(held) if isinstance(held, dict) else [*range(len(held))])[-squares:])
            cell += "[square]"
        if len(values) - squares in (0, 1) and all(isinstance(c, str | int | None) for c in values):
            return cell, keys, max(values, key=values.count)
    return "YOUR_BOARD[square]", f"range({squares})", " "

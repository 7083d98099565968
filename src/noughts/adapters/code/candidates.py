"""The forms of a board that some code may want, and of its answer, the likeliest first."""

from collections.abc import Iterator
from itertools import permutations, product
from math import prod

from noughts.adapters.code.formats import Format
from noughts.adapters.options import Answers, Reading
from noughts.adapters.python.forms import FRAMEWORKS, KAGGLE, NUMBERED, Form, mark_value
from noughts.adapters.python.target import About
from noughts.games.lines.board import Board
from noughts.support.errors import InputError

_BLANKS = (".", " ", "None", "", "-", "_", "0", *NUMBERED)
_SHAPES = ("text", "list", "rows", "array", "grid", "dict", "padded", "tuple")
_NUMBERS = (("1", "-1", "0"), ("1", "2", "0"))
_PAIRS = (("mover", "opponent"), ("X", "O"))


def formats(about: About, form: Form, reading: Reading, board: Board) -> list[Format]:
    kinds: list[Answers] = ["values", "squares", "row-column"]
    kinds = [reading.answers] if reading.answers else kinds[: 2 if board.gravity else 3]
    starts: tuple[int, ...] = (0, 1)
    if about.kind == "program":
        kinds, starts = kinds if reading.answers else ["squares"], (1, 0)
    elif about.kind == "network" or form.receives in FRAMEWORKS:
        starts = (0,)
    if reading.count_from is not None:
        starts = (reading.count_from,)
    return [Format(kind, start, form.rows_from) for kind, start in product(kinds, starts)]


def forms(about: About, reading: Reading, board: Board) -> Iterator[list[Form]]:
    """Groups of rivals: code that takes one takes them all, so only its play tells them apart."""
    for group in _groups(about, reading, board):
        orders = ["top", "bottom"] if board.gravity and board.rows > 1 else ["top"]
        if reading.rows_from or group[0].receives in FRAMEWORKS:
            orders = [reading.rows_from or "top"]
        yield [form._replace(rows_from=order) for order in orders for form in group]


def _groups(about: About, reading: Reading, board: Board) -> Iterator[list[Form]]:
    if about.kind == "policy":
        yield [Form("openspiel")]
    elif about.kind == "network":
        yield _for_network(about, reading, board)
    elif reading.planes or str(reading.receives).startswith("planes"):
        planes = [reading.planes] if reading.planes else _planes(2)
        yield [Form(reading.receives or "planes", planes=each) for each in planes]
    elif reading.receives in FRAMEWORKS:
        yield [KAGGLE if reading.receives == "kaggle" else Form(str(reading.receives))]
    elif about.kind == "program":
        yield [Form("text", _with_blank(reading.marks or ("X", "O")), reading.view or "absolute")]
    else:
        is_open = not (reading.receives or reading.marks or about.batch)
        observes = (
            next(iter(about.roles)).startswith("obs") or "configuration" in about.roles.values()
        )
        if is_open and "action_mask" in about.texts:
            yield [Form("pettingzoo")]
        if is_open and observes:
            yield [KAGGLE]
        if not (is_open and about.is_for_kaggle):
            yield from _for_function(about, reading)
        if is_open and not observes and about.positional == 2:
            yield [KAGGLE]


def _for_function(about: About, reading: Reading) -> Iterator[list[Form]]:
    if reading.marks:
        sets = [_with_blank(reading.marks)]
    else:
        is_lower = {"x", "o"} <= about.texts and not {"X", "O"} <= about.texts
        sets = [("x", "o", blank) if is_lower else ("X", "O", blank) for blank in _BLANKS]
        sets.insert(0 if about.batch else 3, _NUMBERS[0])
        # Given a blank that it doesn't know, code may search for a free square for ever.
        sets.sort(key=lambda marks: marks[2] not in about.blanks)
    # Code that is told its mark sees the board as it is. Another view could hide a bug.
    views = ("absolute",) if reading.marks or about.is_told_its_mark else ("absolute", "mover")
    may_mirror = "mover" in views and reading.view != "mover" and not about.batch

    def mirrored(shape: str) -> list[Form]:
        return [Form(shape, ("-1", "1", "0"), "absolute")] if may_mirror else []

    for marks in sets:
        numeric = not isinstance(mark_value(marks[0]), str)
        for shape in _shapes_for(reading, marks, about):
            letters = Form(shape, marks, reading.view or "absolute")
            yield _numeric(shape, reading, views) + mirrored(shape) if numeric else [letters]
    for shape in () if reading.marks else _shapes_for(reading, _NUMBERS[1], about):
        # Code that looks its marks up fails on a -1, so its play can't show these to be better.
        yield [form for form in _numeric(shape, reading, views) if form.marks == _NUMBERS[1]]


def _shapes_for(reading: Reading, marks: tuple[str, ...], about: About) -> list[str]:
    if reading.receives:
        return [reading.receives]
    numeric, batch = not isinstance(mark_value(marks[0]), str), about.batch
    fits_text = not numeric and len(marks[2]) == 1 and isinstance(mark_value(marks[2]), str)
    shapes = [shape for shape in _SHAPES if shape != "text" or fits_text]
    if not numeric and marks[2] in ("0", "0..", "1.."):  # an array would turn those into text
        shapes = [shape for shape in shapes if shape not in ("array", "grid")]
    return sorted(shapes, key=lambda shape: batch and numeric and shape not in ("array", "grid"))


def _with_blank(marks: tuple[str, ...]) -> tuple[str, ...]:
    numeric = not any(isinstance(mark_value(mark), str) for mark in marks)
    return (*marks, "0" if numeric else ".")[:3]


def _numeric(shape: str, reading: Reading, views: tuple[str, ...]) -> list[Form]:
    sets = [_with_blank(reading.marks)] if reading.marks else _NUMBERS
    views = (reading.view,) if reading.view else views
    return [Form(shape, marks, view) for marks in sets for view in views]


def _for_network(about: About, reading: Reading, board: Board) -> list[Form]:
    shape, count = about.shape, prod(about.shape) // board.squares
    if count == 1 and not reading.planes:
        return _numeric("array", reading, ("mover", "absolute"))
    planes = [reading.planes] if reading.planes else _planes(count)
    if not planes or len(planes[0]) != count:
        raise InputError(
            f"its input of {shape} holds {count} planes. Say what each holds with --planes, as in "
            f"`--planes mover,opponent,blank`. For planes of earlier positions, call it from a "
            "class that keeps the game so far."
        )
    if reading.view and not reading.planes:
        planes = [each for each in planes if ("mover" in each) == (reading.view == "mover")]
    places = {"planes": shape[0], "planes-last": shape[-1]}
    orders = [order for order, size in places.items() if size == count] or list(places)
    if reading.receives in places:
        orders = [str(reading.receives)]
    return [Form(order, planes=each) for each in planes for order in orders]


def _planes(count: int) -> list[tuple[str, ...]]:
    if count == 2:
        return [*_PAIRS, *(pair[::-1] for pair in _PAIRS)]
    if count == 3:
        with_blank = [order for pair in _PAIRS for order in permutations((*pair, "blank"))]
        return [*with_blank, *((*pair, last) for pair in _PAIRS for last in ("turn", "ones"))]
    return []

"""Sentences on how code was read, and on why its answers may be no proof."""

import reprlib
from collections.abc import Iterator, Mapping
from typing import Any

from noughts.adapters.chances import Variant
from noughts.adapters.code.games import on_the_mix
from noughts.adapters.code.guessing import Guess
from noughts.adapters.code.session import Session
from noughts.adapters.options import Reading
from noughts.adapters.python.forms import FRAMEWORKS, OWN, Form, mark_value
from noughts.adapters.python.replies import Placed
from noughts.agents.agent import Basis, Doubt
from noughts.core.game import Game, Line
from noughts.games.lines.board import Board, columns_of, has_gravity
from noughts.support.arrays import Boards
from noughts.support.errors import InputError
from noughts.support.wording import count, listed

_SHAPES = {
    "text": "text",
    "list": "a list",
    "tuple": "a tuple",
    "rows": "a list of rows",
    "array": "a flat array",
    "grid": "an array of rows",
    "dict": "a dict with keys from 1",
    "padded": "a list whose first item is unused",
}
_DECLARE = (
    "If it goes by the board alone and lists every move that it may make, add --deterministic."
)
_LIST_THEM = (
    "Make it return every move that it may make, as in `return [m for m in moves if score(m) == "
    "best]`, or pick one of those with random.choice."
)

TOO_LARGE = Doubt("sampled", f"It has too many games to play each from a fresh start. {_DECLARE}")
ONLY_SOME_GAMES = Doubt(
    "sampled",
    "It remembers earlier turns, and this game has too many ways to go to play each from its "
    "start. Make it go by the position alone.",
    of_losses_too=True,
)
VARIES = Doubt("erratic", f"It doesn't always answer a board in the same way. {_LIST_THEM}")
BY_CALLER = Doubt(
    "erratic",
    "It makes other moves if its caller changes one board in place, or reads the marks from the "
    "keyboard. Copy any board that it keeps, and compare marks with `==` and not `is`.",
)
_EVIDENCE = {
    "played": "the proof covers every game from a fresh start, and every outcome of any draw.",
    "declared": "the proof rests on --deterministic: that it goes by the board alone.",
}
SETS_TESTED = "That it plays so in every process rests on tests under other hash seeds."
MEMORY_TESTED = (
    "That it plays so in every game rests on tests in which it played on for many games."
)
HASH_SEED = "Its code can build a set, whose order may vary. It was run with PYTHONHASHSEED=0."


def unseen(what: str, varied: bool) -> Doubt:
    """`what` completes "It ...", as in "uses `time.time` (bot.py:12)"."""
    if varied:
        return Doubt(
            "sampled", f"It {what}, and its moves vary, so one may be unseen. {_LIST_THEM}"
        )
    return Doubt("sampled", f"It {what}, so it may have moves that weren't seen. {_DECLARE}")


def keeps(what: str) -> str:
    return f"keeps {what} from one game to the next"


def by_process(seed: int, session: Session) -> Doubt:
    cause = f"the set at {session.about.set_place}" if session.about.set_place else "a set"
    return Doubt(
        "erratic",
        f"It makes other moves in another process, with PYTHONHASHSEED={seed}. If it goes by the "
        f"order of {cause}, sort that first. If it draws as it loads, seed that draw.",
    )


def only_with(seed: int) -> str:
    return f"it loses in only some processes. The game shown needs PYTHONHASHSEED={seed}."


def by_earlier_games(session: Session) -> Doubt:
    kept = session.changes.get("lasting") or session.changes.get("memo")
    fix = f"Reset {kept} for each game." if kept else "Make it go by the board alone."
    return Doubt(
        "erratic", f"It makes other moves once it has been asked about other boards. {fix}"
    )


def only_after(game: Game, games: list[tuple[str, Line]]) -> str:
    shown = "; ".join(f"as {seat} {game.written(game.named(line))}" for seat, line in games)
    it = "In squares, it" if isinstance(game, Board) else "It"
    after = f"only after {count(len(games), 'earlier game')} in the same process"
    return f"it loses the game shown {after}. {it} played {shown}." if games else ""


def fails_when(circumstance: str, error: InputError) -> Doubt:
    problem = str(error).partition("\n")[0]
    return Doubt("erratic", f"It couldn't be checked {circumstance}: {problem}")


def unproved(variant: Variant) -> Doubt:
    """Of another reading that is as likely, and for which there is no proof."""
    otherwise = f", or `{variant.ruled_out_by}` if it doesn't" if variant.ruled_out_by else ""
    advice = f"add `{variant.options}` to judge that agent{otherwise}"
    return Doubt("reading", f"If {variant.condition}, the verdict may differ: {advice}.")


def on_the_proof(seats: Mapping[str, tuple[Basis, int]], tests: list[str]) -> Iterator[str]:
    """For each seat there is its basis, and the number of boards on which history counts."""
    for evidence, sentence in _EVIDENCE.items():
        if names := [seat for seat, (basis, _) in seats.items() if basis == evidence]:
            yield " ".join([f"As {listed(names)}, {sentence}", *tests])
    if names := [seat for seat, (basis, _) in seats.items() if isinstance(basis, Doubt)]:
        yield f"As {listed(names)}, the counts and odds are of the moves seen, and not exact."
    yield from on_the_mix(sum(disputed for _, disputed in seats.values()))


def caveats(session: Session, guess: Guess, only_number: float | None) -> Iterator[str]:
    if guess.rivals:
        yield (
            f"How it sees the board is a guess: `{guess.form.options()}`. Its play fits "
            f"`{guess.rivals[0].options()}` about as well. Give the options that it was made for."
        )
    if only_number is not None:
        yield f"All its outputs are equal, {only_number:g}, so it rates all moves alike."


def read_as(session: Session, guess: Guess, reading: Reading) -> str:
    about, unit = session.about, "column" if has_gravity(session.game) else "square"
    kind = f"a {about.kind}" + (f", by its method {about.method}," if about.method else "")
    counted = f"counted from {guess.format.count_from}"
    best = "best" if reading.value_ties == "all" else f"{reading.value_ties} of the best"
    returns = {
        "values": f"a value per move, of which it plays the {best}",
        "probabilities": "a probability per move",
        "squares": f"{unit}s, {counted}",
        "row-column": f"a row and a column, {counted}",
    }[guess.format.answers]
    if guess.example is None:
        returns = "a move, or several of which it may play any"
    elif isinstance(guess.example[1], Placed):
        returns = "it with one more mark"
    text = f"Read as {kind} that gets {_gets(guess.form)} and returns {returns}."
    if about.kind == "class":
        text += " Each game gets a new instance, and noughts calls no other method of it."
    if about.shared and about.shared.blank == mark_value(guess.form.marks[2]):
        text += f" It reads the global `{about.shared.name}`, so that held each position too."
    if reading.args:
        text += f" It was given {listed(f'{name}={one!r}' for name, one in reading.args.items())}."
    return " ".join([text, *about.notes])


def one_call(session: Session, form: Form, one: Boards, answer: Any, squares: list[int]) -> str:
    """`squares` are those that its answer was taken to mean."""
    board, short = session.board, reprlib.Repr()
    short.maxlist = short.maxdict = 9
    did = (
        "marked that" if isinstance(answer, Placed) else f"returned {short.repr(_rounded(answer))}"
    )
    moves = listed(columns_of(board, squares) or squares or ["none"], "or")
    return (
        f"For example, on {board.text(one)} it got {session.given(one, form)}, and {did}: "
        f"{'column' if board.gravity else 'square'} {moves}, counting from 1."
    )


def _rounded(answer: object) -> object:
    if isinstance(answer, list):
        return [_rounded(part) for part in answer]
    return float(f"{answer:.3g}") if isinstance(answer, float) else answer


def _gets(form: Form) -> str:
    if form.receives in FRAMEWORKS:
        return FRAMEWORKS[form.receives]
    if form in (Form(), OWN):
        return "a position" if form == OWN else "the board as text"
    shape = f"planes for {listed(form.planes)}" if form.planes else _SHAPES[form.receives]
    if not form.planes and (form.marks[0] != "X" or form.view == "mover"):
        whose = "the mover" if form.view == "mover" else "the first player"
        shape += f" with {form.marks[0]} for {whose}"
    order = ", bottom row first" if form.rows_from == "bottom" else ""
    return f"{shape}{order} (`{form.options()}`)"

"""Sentences on how code was read, and on what a proof of it covers."""

from collections.abc import Iterator

from noughts.adapters.code.calls import Calls
from noughts.adapters.code.sampling import PER_MOVE, SAMPLES, SPOT_CHECK, TRUSTED, Sampler
from noughts.adapters.code.trials import Guess
from noughts.adapters.python.forms import Form, mark_value
from noughts.adapters.python.replies import PLACED
from noughts.support.wording import listed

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


def read_as(calls: Calls, guess: Guess, sampler: Sampler) -> str:
    about, unit = calls.about, "column" if calls.board.gravity else "square"
    kind = f"a {about['kind']}" + (f", by its method {about['method']}," * bool(about["method"]))
    counted = f"counted from {guess.format.count_from}"
    ties = sampler.reading.value_ties
    best = "best" if ties == "all" else f"{ties} of the best"
    returns = {
        "values": f"a value per move, of which it plays the {best}",
        "probabilities": "a probability per move",
        "squares": f"{unit}s, {counted}",
        "row-column": f"a row and a column, {counted}",
    }[guess.format.answers]
    if all(isinstance(answer, dict) and PLACED in answer for answer in guess.answers.values()):
        returns = "it with one more mark"
    text = f"Read as {kind} that gets {_gets(guess.form)} and returns {returns}."
    if about["shared"] and about["shared"][1] == mark_value(guess.form.marks[2]):
        text += f" It reads the global `{about['shared'][0]}`, so that held each position too."
    if line := about.get("stopped_at"):
        text += f" Its file starts a game on line {line}, so from there only definitions were run."
    if sampler.reading.stateful:
        return f"{text} It was started afresh for each game that it can play."
    text += " It was asked about the positions that it can reach, and assumed to have no memory."
    if sampler.drew and not sampler.varied:
        text += f" It draws random numbers, but no move changed in {_calls(sampler)}."
    if sampler.positions > TRUSTED and not sampler.varied:
        text += f" After {TRUSTED:,} steady positions, one in {SPOT_CHECK} was asked twice."
    return text


def chance(sampler: Sampler) -> Iterator[str]:
    if sampler.varied:
        yield (
            f"It answers at random. The proof covers the moves seen in {_calls(sampler)} wherever "
            "it does, so a loss is real but a rarer move may be missed, and the odds take those "
            "moves as equally likely. For a full proof, return every move that it might play."
        )


def _calls(sampler: Sampler) -> str:
    return f"{PER_MOVE} to {SAMPLES} calls" if sampler.hurried else f"{SAMPLES} calls"


def _gets(form: Form) -> str:
    if form.receives == "kaggle":
        return "Kaggle's observation"
    if form.planes:
        return f"planes for {listed(form.planes)} (`{form.options()}`)"
    if form == Form():
        return "the board as text"
    whose = "the mover" if form.view == "mover" else "the first player"
    marks = f" with {form.marks[0]} for {whose}" * (form.marks[0] != "X" or form.view == "mover")
    return f"{_SHAPES[form.receives]}{marks} (`{form.options()}`)"

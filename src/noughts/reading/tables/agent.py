"""Someone's table as an agent, with an account of how it was read."""

import reprlib
from collections.abc import Iterator
from typing import Any

from noughts.game.agent import Agent
from noughts.game.graph import Graph
from noughts.reading.choice import seated
from noughts.reading.options import Reading
from noughts.reading.tables.checks import check, illegal, placeholders
from noughts.reading.tables.entries import read_entries
from noughts.reading.tables.inference import infer
from noughts.reading.tables.keys import Keys
from noughts.reading.tables.layouts import Candidate
from noughts.reading.tables.shapes import find_table
from noughts.support.errors import InputError
from noughts.support.wording import count, listed

_MOSTLY, _ENOUGH_CHANCES = 0.85, 20
_TIES = {
    "all": "any move tied for best may be played",
    "first": "the first of the best moves is played",
    "last": "the last of the best moves is played",
}
_OWNERS = {"mover": "the player who moves", "opponent": "the other player", "X": "X", "O": "O"}


def table_agent(name: str, data: Any, graph: Graph, reading: Reading) -> Agent:
    """`data` is a map, a list, an array, a data frame or delimited text."""
    keys = Keys(graph.board, reading)
    try:
        listing = find_table(data, keys)
        if listing is None:
            raise InputError(
                f"is not a table of boards with {graph.board.squares} squares. Check the file, or "
                "add --board for another size, --marks for other marks or --base3 for indexes. "
                "If its keys also say whose turn it is, leave that out."
            )
        table = infer(read_entries(listing, keys), graph, reading)
        check(table)
    except InputError as error:
        raise InputError(f"{name} {error}") from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply for a table. Check the file.") from None
    notes = (_layout(table), *_rules(table), *_seats(table), _skipped(table))
    agent = Agent(
        name, graph, table.ratings, table.policy, graph.any_move(table.listed), notes=notes
    )
    return seated(agent, table.seats)


def _layout(table: Candidate) -> str:
    entries, (marks, view, count_from, _) = table.entries, table.layout
    if entries.of_positions:
        held = "a value per position, playing the move that leads to the best"
    elif entries.in_order:
        held = "a value per square, row by row"
    else:
        held = "a value per move" if entries.answers == "values" else "chosen moves"
        unit = "rows and columns" if len(entries.moves[0]) == 2 else "squares"
        held += f", with {unit} counted from {count_from}"
    whose = "the player to move" if view == "mover" else "the first player"
    renamed = ", who is called X here" if view == "absolute" and marks[0] != "X" else ""
    images = " Each board stands for its rotations and reflections too."
    return (
        f"Read as {held}. On its boards {marks[0]} is {whose}{renamed}, and {marks[1]} the other."
        + (images if table.reading.symmetry else "")
    )


def _rules(table: Candidate) -> Iterator[str]:
    reading, graph = table.reading, table.graph
    if table.entries.answers != "values":
        yield f"Of the moves listed, or of all where there is none, {_TIES[reading.ties]}."
        return
    absent = "the worst" if reading.absent == "worst" else f"{reading.absent:g}"
    yield (
        f"High values are good for {_OWNERS[table.layout.values_for]}, an absent value "
        f"counts as {absent}, and {_TIES[reading.ties]}."
    )
    if table.entries.of_positions and not (table.listed & graph.wins).any():
        yield "It has no value for any game that it wins, so a winning move counts as absent."
    for seat, passed in table.passed_wins().items():
        if len(passed) >= _ENOUGH_CHANCES and passed.mean() > _MOSTLY:
            yield f"As {seat} it seldom takes a win. If {seat} wants low values, see --values-for."


def _seats(table: Candidate) -> Iterator[str]:
    judged = "" if table.seats == table.covered else f", and is judged as {listed(table.seats)}"
    if table.entries.of_positions and table.reading.seat is None:
        yield f"Such a table is judged as {listed(table.seats)} unless --seat says otherwise."
    elif len(table.covered) == 1:
        yield f"It covers only the seat {table.covered[0]}{judged or ', and is judged on that'}."
    else:
        yield f"It covers both seats{judged}."
    if table.covered == ("X",) and not table.entries.of_positions and not table.reading.marks:
        first, second = table.layout.marks
        yield f"Its boards don't show who starts. If {second} does, add --marks={second},{first}."


def _skipped(table: Candidate) -> str:
    placed, others = table.placed, table.entries.other_keys
    unreachable, taken = placed.position < 0, illegal(table)
    reasons = {
        "on boards that no game reaches": unreachable.sum(),
        "on finished games": (~placed.explained & ~unreachable & ~taken).sum(),
        "for taken squares": placeholders(table).sum(),
        "for illegal moves": (taken & ~placeholders(table)).sum(),
    }
    skipped = [f"{number:,} {reason}" for reason, number in reasons.items() if number]
    if others:
        skipped.append(f"{count(len(others), 'key')} with no board ({reprlib.repr(others[0])})")
    return f"Entries used: {placed.explained.sum():,}. Skipped: {listed(skipped or ['none'])}."

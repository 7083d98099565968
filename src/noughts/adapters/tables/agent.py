"""Someone's table as an agent, with an account of how it was read."""

import reprlib
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import Any

from noughts.adapters.chances import chosen_seats
from noughts.adapters.options import Reading
from noughts.adapters.tables.columns import UnnamedColumnsError
from noughts.adapters.tables.entries import read_entries
from noughts.adapters.tables.inference import check, fits_digit_order, infer
from noughts.adapters.tables.keys import Keys
from noughts.adapters.tables.layouts import Candidate, in_columns
from noughts.adapters.tables.play import alternatives, check_illegal_moves, play, worse_of
from noughts.adapters.tables.refusals import OddLayoutError, most_items, shown
from noughts.adapters.tables.shapes import find_table
from noughts.adapters.tables.sources import way_out
from noughts.agents.agent import TableAgent
from noughts.core.graph import Graph
from noughts.games.lines.board import board_of
from noughts.support.errors import InputError
from noughts.support.wording import count, listed

_MOSTLY, _ENOUGH_CHANCES = 0.85, 20
_TIES = {
    "all": "any move tied for best may be played",
    "first": "the first of the best moves is played",
    "last": "the last of the best moves is played",
}
_OWNERS = {"mover": "the player who moves", "opponent": "the other player", "X": "X", "O": "O"}


def table_agent(
    name: str, data: Any, graph: Graph, reading: Reading, path: Path | None = None
) -> TableAgent:
    """Make an agent of a map, a list, an array, a data frame or CSV text, perhaps from `path`."""
    try:
        table, rivals = _read(data, graph, reading)
        check(table)
        if (second := table.other_half) is None:
            return _agent(name, table, rivals).seated(table.seats)
        table = table.with_options(seat=None)
        both = worse_of(_agent(name, table, []), _agent(name, second, []), table.layout.marks)
        return both.seated(chosen_seats(reading, both.seats))
    except UnnamedColumnsError as error:
        raise InputError(f"{name} {error} It starts {shown(data)}. {way_out(path)}") from None
    except OddLayoutError as error:
        raise InputError(f"{name} {error} {way_out(path)}") from None
    except InputError as error:
        raise InputError(f"{name} {error}") from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply for a table. Check the file.") from None


def _agent(name: str, table: Candidate, rivals: list[Candidate]) -> TableAgent:
    policy, illegal_moves = play(table)
    check_illegal_moves(table, policy, illegal_moves)
    return TableAgent(
        name,
        table.graph,
        policy if table.reading.answers == "probabilities" else table.ratings,
        policy,
        table.graph.any_move(table.listed),
        table.seats,
        notes=(_layout(table), *_rules(table), *_seats(table), _skipped(table)),
        alternatives=tuple(alternatives(table, policy, rivals)),
        illegal_moves=illegal_moves,
    )


def _read(data: Any, graph: Graph, reading: Reading) -> tuple[Candidate, list[Candidate]]:
    keys = Keys(board_of(graph), reading, most_items(graph))
    listing = find_table(data, keys)
    if listing is None:
        if not reading.base3:
            _suggest_base3(data, graph, reading)
        raise OddLayoutError(
            f"is not a table of boards with {board_of(graph).squares} squares. It starts "
            f"{shown(data)}. Add --board for another size, or --marks for other marks. A "
            "network's weights need a function that plays by them."
        )
    return infer(read_entries(listing, keys), graph, reading)


def _suggest_base3(data: Any, graph: Graph, reading: Reading) -> None:
    """Offer --base3 if the keys fit it. Any small number does, so only the user can say."""
    for order, other in permutations(("high-first", "low-first")):
        try:
            table, _ = _read(data, graph, reading.model_copy(update={"base3": order}))
        except OddLayoutError:
            return
        except InputError:
            table = None
        if table is None or fits_digit_order(table):
            raise InputError(
                "is not a table of boards, unless its numbers are boards in base 3. If so, add "
                f"`--base3 {order}`, or {other} if the first square is at the other end of the "
                "number. For any other code, write a --reader."
            )


def _layout(table: Candidate) -> str:
    entries, (marks, view, count_from, _, rows_from) = table.entries, table.layout
    if entries.of_positions:
        held = "a value per position, playing the move that leads to the best"
    elif entries.in_order:
        by_column = in_columns(entries, board_of(table.graph))
        held = "a value per column" if by_column else "a value per square, row by row"
    else:
        held = "a value per move" if entries.answers == "values" else "chosen moves"
        unit = "rows and columns" if len(entries.moves[0]) == 2 else "squares"
        unit = "columns" if in_columns(entries, board_of(table.graph)) else unit
        held += f", with {unit} counted from {count_from}"
    whose = "the player to move" if view == "mover" else "the first player"
    renamed = ", who is called X here" if view == "absolute" and marks[0] != "X" else ""
    images = " Each board stands for its rotations and reflections too."
    read = f"Read its {shown(entries.member)}" if entries.member else "Read"
    return (
        f"{read} as {held}. On its boards {marks[0]} is {whose}{renamed}, and {marks[1]} the other."
        + (" The bottom row comes first." if rows_from == "bottom" else "")
        + (images if table.reading.symmetry else "")
    )


def _rules(table: Candidate) -> Iterator[str]:
    reading, graph = table.reading, table.graph
    if table.entries.answers != "values":
        yield f"Of the moves listed, or of all where there is none, {_TIES[reading.ties]}."
        return
    if reading.mask is False:
        yield "Taken squares are not masked, and to play one is to lose."
    if reading.answers == "probabilities":
        yield "It draws a move in proportion to its numbers, or at random where they are all 0."
        return
    absent = "the worst" if reading.absent == "worst" else f"{reading.absent:g}"
    yield (
        f"High values are good for {_OWNERS[table.layout.values_for]}, an absent value "
        f"counts as {absent}, and {_TIES[reading.value_ties]}."
    )
    if table.entries.of_positions and graph.wins.any() and not (table.listed & graph.wins).any():
        yield "It has no value for any game that it wins, so a winning move counts as absent."
    for seat, passed in table.passed_wins().items():
        if len(passed) >= _ENOUGH_CHANCES and passed.mean() > _MOSTLY:
            habit = "seldom takes a win" if graph.wins.any() else "seldom avoids a loss"
            yield f"As {seat} it {habit}. If {seat} wants low values, see --values-for."


def _seats(table: Candidate) -> Iterator[str]:
    if table.other_half:
        return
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
    placed, others, half = table.placed, table.entries.other_keys, table.other_half or table
    unreachable, taken = (placed.position < 0) & (half.placed.position < 0), table.illegal
    used = placed.explained | half.placed.explained
    reasons = {
        "on boards that no game reaches": unreachable.sum(),
        "on finished games": (~placed.explained & (placed.position >= 0) & ~taken).sum(),
        "for taken squares": table.placeholders.sum(),
        "for illegal moves": (taken & ~table.placeholders).sum(),
    }
    skipped = [f"{number:,} {reason}" for reason, number in reasons.items() if number]
    if others:
        skipped.append(f"{count(len(others), 'key')} with no board ({reprlib.repr(others[0])})")
    return f"Entries used: {used.sum():,}. Skipped: {listed(skipped or ['none'])}."

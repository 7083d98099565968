"""How a table plays by its numbers, and the other ways in which it plausibly could."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from noughts.adapters.chances import Variant, absent_value, break_ties, chances, variants
from noughts.adapters.tables.inference import options_for
from noughts.adapters.tables.layouts import Candidate
from noughts.agents.agent import Alternative, TableAgent
from noughts.core.game import SEATS
from noughts.core.minimax import minimax
from noughts.core.proof import prove, reachable
from noughts.support.arrays import Bools, Floats, Ints
from noughts.support.errors import InputError

_LAST = Variant("--ties last", "it plays the last of its best moves", {"ties": "last"})
_LISTED = Variant("--absent worst", "it plays only moves that it lists", {"absent": "worst"})
_EVEN = Variant("--absent 0.5", "a position that it never saw is worth 0.5", {"absent": 0.5})
_FORFEITS = Variant(
    "--faults forfeit", "its illegal moves are played", {"faults": "forfeit"}, "--faults error"
)


def play(table: Candidate) -> tuple[Floats, dict[int, int]]:
    """Return a table's policy, and by position any illegal square that it may try."""
    graph, reading = table.graph, table.reading
    if table.entries.answers != "values" and reading.forfeits:
        reading = reading.model_copy(update={"mask": False, "ties": reading.ties})
    if reading.answers != "probabilities" and reading.mask is not False:
        return table.greedy_policy, {}
    # A table of lists starts each board with the same number on every square.
    everywhere = table.entries.in_order and reading.answers != "probabilities"
    positions, values, legal = _rows(table, everywhere)
    played = chances(values, legal, reading)
    policy = break_ties(graph, table.ratings, reading.value_ties, table.playing)
    policy[graph.moves_of(positions)] = played[legal]
    stray = np.where(legal, 0, played)
    at_fault = stray.any(axis=1)
    squares = stray[at_fault].argmax(axis=1)
    return policy, dict(zip(positions[at_fault].tolist(), squares.tolist(), strict=True))


def check_illegal_moves(table: Candidate, policy: Floats, illegal_moves: dict[int, int]) -> None:
    if not illegal_moves or table.reading.forfeits:
        return
    reached = _reached(table, policy)
    for position in (position for position in illegal_moves if reached[position]):
        raise InputError(
            f"plays the taken square {illegal_moves[position] + 1} on "
            f"{table.graph.game.text(table.graph.boards(np.array([position]))[0])}. "
            "To count such moves as losses, add --faults forfeit."
        )


def alternatives(
    table: Candidate, policy: Floats, rivals: list[Candidate]
) -> Iterator[Alternative]:
    """Yield the readings that no option and no evidence rules out. An export has no others."""
    if table.entries.exported:
        return
    reached = _reached(table, policy)
    for options, condition, changes, ruled_out_by in _variants(table, reached):
        other, _ = play(table.with_options(**changes))
        if (table.graph.any_move(other != policy) & reached).any():
            yield Alternative(options, condition, other, ruled_out_by)
    # No misreading makes an agent unbeatable by chance, so only a loss casts doubt on the layout.
    if rivals and _may_lose(table, policy):
        for rival in rivals:
            options = options_for([rival.layout, table.layout], table.entries)[0]
            yield Alternative(options, "its marks or signs mean something else", play(rival)[0])


def _variants(table: Candidate, reached: Bools) -> Iterator[Variant]:
    entries, reading = table.entries, table.reading
    if entries.answers == "values":
        positions, values, legal = _rows(table)
        for variant in variants(values, legal, reading):
            if _is_likely(variant.changes, table, values, legal, reached[positions]):
                yield variant
    elif reading.faults is None and reading.mask is None and table.illegal.any():
        yield _FORFEITS
    if reading.answers == "probabilities":
        return
    if "ties" not in reading.model_fields_set:
        if entries.answers != "values":
            yield Variant("--ties first", "it plays the lowest of its squares", {"ties": "first"})
        yield _LAST
    if entries.answers == "values" and "absent" not in reading.model_fields_set:
        yield _LISTED
        if entries.of_positions and 0 <= entries.value.min() <= entries.value.max() <= 1:
            yield _EVEN


def _is_likely(
    changes: dict[str, Any], table: Candidate, values: Floats, legal: Bools, reached: Bools
) -> bool:
    """Return whether a table's numbers, which show more than a function's, allow a variant."""
    if "answers" in changes:
        return table.layout.values_for == "mover"
    if "mask" in changes:
        # One number on all taken squares shows that they were never tried, and so were masked.
        # That leaves a doubt only where the number is above those of all the legal moves.
        given = ~np.isnan(values)
        on_taken = np.where(~legal & given, values, -np.inf)
        on_legal = np.where(legal, np.where(given, values, absent_value(table.reading)), -np.inf)
        were_tried = len(np.unique(on_taken[np.isfinite(on_taken)])) > 1
        return were_tried or bool((on_taken.max(axis=1) > on_legal.max(axis=1))[reached].any())
    return True


def _rows(table: Candidate, everywhere: bool = False) -> tuple[Ints, Floats, Bools]:
    """Return the positions that a table lists, with each square's number and legality."""
    graph, (placed, value) = table.graph, table.spread
    stray = (placed.position >= 0) & (placed.square >= 0) & ~placed.explained
    stray &= table.playing[placed.position]
    known = graph.any_move(table.listed)
    known[placed.position[stray]] = True
    positions = np.flatnonzero(table.playing if everywhere else known)
    legal, moves = graph.game.legal(graph.boards(positions)), graph.moves_of(positions)

    values = np.full(legal.shape, np.nan)
    values[legal] = np.where(table.listed[moves], table.ratings[moves], np.nan)
    values[~known[positions]] = 0.0
    signed = table.sign(graph.turn[placed.position[stray]]) * value[stray]
    values[np.searchsorted(positions, placed.position[stray]), placed.square[stray]] = signed
    return positions, values, legal


def _reached(table: Candidate, policy: Floats) -> Bools:
    """Per position: whether it can be asked to move there."""
    graph, sides = table.graph, [SEATS[seat] for seat in table.seats]
    reached: Bools = np.any(
        [reachable(graph, policy, s) & (graph.turn == s) for s in sides], axis=0
    )
    return reached


def _may_lose(table: Candidate, policy: Floats) -> bool:
    graph, sides = table.graph, [SEATS[seat] for seat in table.seats]
    return any((graph.result[reachable(graph, policy, side)] == -side).any() for side in sides)


def worse_of(first: TableAgent, second: TableAgent, marks: tuple[str, str]) -> TableAgent:
    """Join the halves of a table in which either mark may start. The worse counts in each seat."""
    agent, taken = _joined(first, second)
    readings = [{one.options: one for one in half.alternatives} for half in (first, second)]
    alternatives = []
    for options, reading in (readings[1] | readings[0]).items():
        one, other = (
            replace(half, policy=own[options].policy) if options in own else half
            for half, own in zip((first, second), readings, strict=True)
        )
        alternatives.append(reading._replace(policy=_joined(one, other)[0].policy))
    starts = (
        f"As {seat}, the figures are for games that {marks[seat in taken]} starts."
        for seat in agent.seats
    )
    note = " ".join(["Either mark may start in it, and the worse half counts.", *starts])
    return replace(agent, alternatives=tuple(alternatives), notes=(*agent.notes, note))


def _joined(first: TableAgent, second: TableAgent) -> tuple[TableAgent, list[str]]:
    value = minimax(first.graph)

    def badness(half: TableAgent, seat: str) -> tuple[float, ...]:
        proof = prove(half.graph, value, half.policy, seat, False)
        return (-proof.worst_result, proof.suboptimal) if seat in half.seats else (-np.inf,)

    taken = [seat for seat in second.seats if badness(second, seat) > badness(first, seat)]
    agent = replace(first, seats=tuple(s for s in "XO" if s in (*first.seats, *second.seats)))
    for seat in taken:
        agent.take_seat(second, seat)
    return agent, taken

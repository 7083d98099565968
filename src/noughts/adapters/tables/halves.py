"""A table of games that either mark may start. It is judged by the worse half in each seat."""

from dataclasses import replace

import numpy as np

from noughts.adapters.options import Owner
from noughts.adapters.tables.candidate import Candidate
from noughts.adapters.tables.layouts import place
from noughts.agents.agent import TableAgent
from noughts.core.minimax import minimax
from noughts.judging.proof import prove

_OTHER: dict[str, Owner] = {"X": "O", "O": "X"}
_MORE_THAN_STRAYS = 8  # entries


def other_half(table: Candidate) -> Candidate | None:
    """Return the table as it plays when its second mark starts, if it holds such games."""
    layout, graph, telling = table.layout, table.graph, table.entries.telling
    if layout.view != "absolute":
        return None
    owner = _OTHER.get(layout.values_for, layout.values_for)
    layout = layout._replace(marks=(layout.marks[1], layout.marks[0]), values_for=owner)
    placed, skipped = place(table.entries, layout, graph), telling & (table.placed.position < 0)
    own = skipped & placed.explained & graph.playable[placed.position]
    # A table with numbers for any arrangement of marks shows nothing by having these.
    if own.sum() < max(_MORE_THAN_STRAYS, (skipped & (placed.position < 0)).sum()):
        return None
    # Each mark that plays in the first half has the other seat in this one.
    usual = replace(table, reading=table.reading.model_copy(update={"seat": None})).seats
    seat = "both" if usual[1:] else _OTHER[usual[0]]
    return Candidate(
        table.entries, layout, placed, graph, table.reading.model_copy(update={"seat": seat})
    )


def worse_of(first: TableAgent, second: TableAgent, marks: tuple[str, str]) -> TableAgent:
    """Join two halves, each with the seats that it covers, under every reading of either."""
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

"""Choosing a table's layout from the evidence, or refusing to.

The layout that explains the most entries wins. But legality can't tell whose marks are whose
where both have equally many, nor who wants the values high. There the usual layout is taken,
unless the values speak against it.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from noughts.adapters.options import Reading, flag
from noughts.adapters.tables.entries import Entries
from noughts.adapters.tables.layouts import (
    EXPORTED,
    Candidate,
    Layout,
    place,
    possible_layouts,
)
from noughts.adapters.tables.refusals import OddLayoutError
from noughts.agents.agent import its_turn
from noughts.core.graph import Graph
from noughts.core.minimax import minimax
from noughts.games.lines.board import board_of
from noughts.support.arrays import Bools
from noughts.support.errors import InputError
from noughts.support.wording import listed

_ABOUT_EQUAL = 0.97
_LARGE_SHARE = 0.2
_MOSTLY = 0.8
_USUAL_MARKS = (("X", "O"), ("X", "0"), ("1", "-1"), ("1", "2"))
_TOO_MANY_FOR_CHANCE, _FAR_MORE_OFTEN = 8, 3
_CLEAR_CORRELATION, _ENOUGH_VALUES = 0.3, 30
_MOST_DOUBTS = 4
_Test = Callable[[Bools, Bools], bool]  # compares two lists of whether a win was passed up

_STRAY_MOVES = 0.05
_BEYOND_CHANCE = 30  # entries, or positions of which no two are images of each other
_CLEARLY_MORE = 1.1


def infer(entries: Entries, graph: Graph, reading: Reading) -> tuple[Candidate, list[Candidate]]:
    """Return the likeliest layout, and less usual ones that the evidence doesn't rule out."""
    placement = cache(lambda layout: place(entries, layout, graph))
    layouts = possible_layouts(entries, reading, board_of(graph))
    if entries.exported and EXPORTED in layouts and placement(EXPORTED).explained.all():
        layouts = [EXPORTED]
    candidates = [
        Candidate(entries, layout, placement(layout._replace(values_for="mover")), graph, reading)
        for layout in layouts
    ]
    if not any(candidate.placed.explained.any() for candidate in candidates):
        raise InputError(
            "has no legal move on a board that a game can reach. "
            "Check it, and any --marks, --view, --count-from or --answers."
        )
    most_explained = max((one.placed.explained & entries.telling).sum() for one in candidates)
    is_dense = len(entries.keys) >= 3 ** board_of(graph).squares
    if is_dense and most_explained < _MOSTLY * entries.telling.sum():
        # It rates any arrangement of marks, so which of them are legal tells nothing.
        finalists = candidates = [
            one for one in candidates if "0" not in one.layout.marks
        ] or candidates
    else:
        finalists = _best_fitting(_best_fitting(candidates, True), entries.telling)
    least_odd = min(map(_oddness, finalists))
    usual = [one for one in finalists if _oddness(one) == least_odd]
    if entries.of_positions and reading.values_for is None and _favours_o(usual[0]):
        return infer(entries, graph, reading.model_copy(update={"values_for": "O"}))
    favourites = [
        one for one in usual if not any(_outplays(other, one, _far_more) for other in usual)
    ]
    best, *rivals = favourites or usual
    rivals += [one for one in finalists if _outplays(one, best, _clearly_more)]
    if not best.other_half:
        rivals += [one for one in candidates if _explains_others(one, best)]

    if len(distinct := _distinct(best, rivals)) > 1:
        choices = options_for([one.layout for one in sorted(distinct, key=_passing)[:4]], entries)
        raise InputError(
            "can be read in ways that fit about equally and play differently. Say which is right "
            f"(the likeliest is first): {listed((f'`{choice}`' for choice in choices), 'or')}."
        )
    doubts = [
        one
        for one in finalists
        if one.seats == best.seats and not _outplays(best, one, _clearly_more)
    ]
    return best, _distinct(best, doubts)[1 : 1 + _MOST_DOUBTS]


def _distinct(best: Candidate, rivals: list[Candidate]) -> list[Candidate]:
    """Return one candidate for each way of playing, the more usual first."""
    distinct = [best]
    for rival in sorted(rivals, key=_oddness):
        if not any(_play_alike(rival, other) for other in distinct):
            distinct.append(rival)
    return distinct


def _passing(table: Candidate) -> float:
    """Return the share of its wins that a table passes up, in its worse seat."""
    return max((float(p.mean()) for p in table.passed_wins().values() if len(p)), default=1.0)


def _favours_o(table: Candidate) -> bool:
    """Return whether positions have high values where O wins under best play, in both turns."""
    usable = table.placed.explained & np.isfinite(table.entries.value)
    position, value = table.placed.position[usable], table.entries.value[usable]
    turn, result = table.graph.turn[position], minimax(table.graph)[position]
    for side in (1, -1):
        pair = value[turn == side], result[turn == side]
        if len(pair[0]) < _ENOUGH_VALUES or not all(map(np.ptp, pair)):
            return False
        if not np.corrcoef(*pair)[0, 1] < -_CLEAR_CORRELATION:
            return False
    return True


def _best_fitting(candidates: list[Candidate], counted: Bools | bool) -> list[Candidate]:
    fits = [int((candidate.placed.explained & counted).sum()) for candidate in candidates]
    return [c for c, fit in zip(candidates, fits, strict=True) if fit >= _ABOUT_EQUAL * max(fits)]


def _oddness(candidate: Candidate) -> int:
    """Return how many of a candidate's choices depart from what most people do."""
    marks, view, _, values_for, rows_from = candidate.layout
    # Values of positions are as often one player's throughout as they are the last mover's.
    owners = ("mover", "X") if candidate.entries.of_positions else ("mover",)
    odd_marks = marks not in _USUAL_MARKS
    return odd_marks + (view != "absolute") + (values_for not in owners) + (rows_from != "top")


def _explains_others(one: Candidate, best: Candidate) -> bool:
    """Return whether much of what `best` skips makes sense with the players' roles exchanged."""
    exchanged = set(one.layout.marks) == set(best.layout.marks)
    if not exchanged or one.layout[2:] != best.layout[2:]:
        return False
    telling = best.entries.telling
    gained = (one.placed.explained & ~best.placed.explained & telling).sum()
    return bool(gained > _LARGE_SHARE * (best.placed.explained & telling).sum())


def _outplays(one: Candidate, other: Candidate, test: _Test) -> bool:
    """Whether, by the test, `other` passes up more wins in the worse seat of each.

    Wrong marks turn wins into blocks and wrong signs turn them into the worst moves. An agent
    that truly blocks before it wins does so in both seats, and so isn't misread by this.
    """
    if one is other or one.seats != other.seats or one.layout.count_from != other.layout.count_from:
        return False
    if _passes_more(other, one, True, test):
        return True
    # Exchanged marks show most plainly where there is both a win to take and one to block.
    same_signs = one.layout.values_for == other.layout.values_for
    return same_signs and _passes_more(other, one, _threatened(one.graph), test)


def _passes_more(worse: Candidate, better: Candidate, where: Bools | bool, test: _Test) -> bool:
    high = [p for p in worse.passed_wins(where).values() if p.sum() >= _TOO_MANY_FOR_CHANCE]
    if not high:
        return False
    low = [p for p in better.passed_wins(where).values() if len(p) >= _TOO_MANY_FOR_CHANCE]
    return bool(low) and test(max(high, key=np.mean), max(low, key=np.mean))


def _far_more(worse: Bools, better: Bools) -> bool:
    """Return whether one reading passes up so many more wins that it can be dropped."""
    return bool(worse.mean() > _FAR_MORE_OFTEN * better.mean())


def _clearly_more(worse: Bools, better: Bools) -> bool:
    """Return whether the gap is worth asking about: far more, or over three standard errors."""
    error = np.sqrt(worse.var() / len(worse) + better.var() / len(better))
    return _far_more(worse, better) or bool(worse.mean() - better.mean() > 3 * error)


def _threatened(graph: Graph) -> Bools:
    """Per position: whether the mover has a move that lets the opponent win at once."""
    return graph.any_move(graph.any_move(graph.wins)[graph.child])


def _play_alike(one: Candidate, other: Candidate) -> bool:
    differing = one.graph.any_move(one.greedy_policy != other.greedy_policy)
    return one.seats == other.seats and not (differing & its_turn(one.graph, one.seats)).any()


def options_for(layouts: list[Layout], entries: Entries) -> list[str]:
    """Return, for each layout, the options that tell it from the others."""
    open_names = [n for n in Layout._fields if len({getattr(one, n) for one in layouts}) > 1]
    symbols = set(np.unique(entries.cells).tolist())
    are_numbers = all(symbol.lstrip("-").isdigit() for symbol in symbols)
    if are_numbers and "marks" in open_names:  # any of which could be the blank, or the mover's
        open_names = list(dict.fromkeys(["view", *open_names]))

    def typed(name: str, value: Any) -> str:
        if name == "marks" and are_numbers:
            return f"--marks={','.join([*value, *sorted(symbols - set(value))])}"
        return f"{flag(name)} {','.join(value) if name == 'marks' else value}"

    return [" ".join(typed(name, getattr(one, name)) for name in open_names) for one in layouts]


def check(table: Candidate) -> None:
    """Refuse a table if there are signs that even its best reading is wrong, or that it is."""
    if table.reading.base3 and not fits_digit_order(table):
        other = "low-first" if table.reading.base3 == "high-first" else "high-first"
        raise InputError(f"has many values on taken squares when read so. Use --base3 {other}.")
    _check_values(table)
    if table.reading.count_from is None and not table.reading.forfeits:
        _check_legality(table)
    if table.reading.symmetry is None and not (table.entries.exported and table.layout == EXPORTED):
        _check_symmetry(table)


def _key(table: Candidate, faulty: Bools) -> str:
    return repr(table.entries.keys[table.entries.board[faulty.argmax()]])


def _check_values(table: Candidate) -> None:
    explained, target, value = table.placed.explained, table.placed.target, table.entries.value
    if (undefined := explained & np.isnan(value)).any():
        raise InputError(
            f"has NaN or a mark for a legal move of {_key(table, undefined)}, so no move there "
            "is best. Replace it with a number or leave it out."
        )
    last = np.zeros(target.max() + 1)
    last[target[explained]] = value[explained]
    if (clashing := explained & (last[target] != value)).any():
        raise OddLayoutError(
            f"has an entry for {_key(table, clashing)} twice, with different values. Keep one."
        )


def _check_legality(table: Candidate) -> None:
    stray = table.illegal & ~table.placeholders
    if not table.entries.in_order and stray.sum() > _STRAY_MOVES * table.placed.explained.sum():
        raise OddLayoutError(
            f"has {stray.sum():,} illegal moves however it is read, as for {_key(table, stray)}. "
            "Number the squares row by row. To skip those moves, add --count-from 0 or 1; "
            "if it really plays them, --faults forfeit; if they aren't moves, --answers values."
        )


def fits_digit_order(table: Candidate) -> bool:
    """Return whether a table's boards hold about as many legal moves as they would reversed."""
    entries = table.entries
    reversed_digits = place(
        replace(entries, cells=entries.cells[:, ::-1]), table.layout, table.graph
    )
    ours, theirs = ((p.explained & entries.telling).sum() for p in (table.placed, reversed_digits))
    return bool(theirs <= _CLEARLY_MORE * ours + _BEYOND_CHANCE)


def _check_symmetry(table: Candidate) -> None:
    canonical = table.graph.game.canonical_positions(table.graph)
    for counted in (table.placed.explained, table.placed.explained & table.entries.telling):
        stored = np.unique(table.placed.position[counted])
        classes = np.unique(canonical[stored])
        if len(classes) == len(stored) >= _BEYOND_CHANCE:
            raise InputError(
                "never has two boards that are rotations or reflections of each other. Add "
                "--symmetry if each stands for all its images, or else --no-symmetry."
            )

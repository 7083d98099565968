"""From an agent's numbers for each move to the chance that it makes each, and other ways to.

Arrays have a row per board and a column per move, legal or not. NaN is a move with no number.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from noughts.adapters.options import Reading
from noughts.core.game import SEATS
from noughts.core.graph import Graph
from noughts.core.policy import ROUNDING, greedy
from noughts.support.arrays import Bools, Floats
from noughts.support.errors import InputError

_SCORES = (0, 1, 2)  # a loss, a draw and a win, rather than counts
_NEARLY = 1e-3  # probabilities are saved in single precision, or rounded


class Variant(NamedTuple):
    options: str
    condition: str
    changes: dict[str, Any]  # to the reading
    ruled_out_by: str = ""  # if it is as likely as the main reading: the options that pick that


_SAMPLES = Variant(
    "--answers probabilities",
    "it draws a move in proportion to its numbers",
    {"answers": "probabilities"},
    "--answers values",
)


_UNMASKED = Variant("--no-mask", "taken squares are not masked before it chooses", {"mask": False})


_ANY = Variant("--ties all", "it may play any of its best moves", {"ties": "all"})


_FIRST = Variant("--ties first", "it plays the first of its best moves (argmax)", {"ties": "first"})


def chances(values: Floats, legal: Bools, reading: Reading) -> Floats:
    """Rows sum to 1. Without a mask some of that may be on illegal moves."""
    given = ~np.isnan(values)
    allowed = legal | given if reading.mask is False else legal
    if reading.answers == "probabilities":
        weights = _weights(np.where(allowed & given, values, 0.0))
        weights = np.where(weights.any(axis=1, keepdims=True), weights, legal)
        # However rare an illegal move is, it mustn't pass for rounding error.
        least = 10 * ROUNDING * weights.sum(axis=1, keepdims=True)
        return shares(np.where(~legal & (weights > 0), np.maximum(weights, least), weights))
    filled = np.where(given, values, -np.inf if reading.absent == "worst" else reading.absent)
    highest = np.where(allowed, filled, -np.inf).max(axis=1, keepdims=True)
    return shares(tie_rule(allowed & (filled == highest), reading.value_ties))


def tie_rule(best: Bools, ties: str) -> Bools:
    if ties == "all":
        return best
    so_far = best.cumsum(axis=1)
    kept: Bools = best & (so_far == (1 if ties == "first" else so_far[:, -1:]))
    return kept


def shares(weights: Floats | Bools) -> Floats:
    """Each row in proportion. A row of nothing stays so."""
    totals = weights.sum(axis=1, keepdims=True)
    return np.asarray(weights / np.where(totals > 0, totals, 1), dtype=np.float64)


def _weights(values: Floats) -> Floats:
    if (values < 0).any() or np.isinf(values).any():
        raise InputError(
            "has negative or infinite numbers, which aren't probabilities. Leave out "
            "`--answers probabilities`, or apply softmax to them first."
        )
    return values


def variants(values: Floats, legal: Bools, reading: Reading) -> Iterator[Variant]:
    """The other plausible ways to play by these numbers, where no option has settled it."""
    if reading.answers is None and _could_be_weights(values):
        yield _SAMPLES
    if reading.mask is None and not np.isnan(values[~legal]).all():
        yield _UNMASKED
    if "ties" not in reading.model_fields_set and reading.answers != "probabilities":
        yield _ANY if reading.value_ties == "first" else _FIRST


def _could_be_weights(values: Floats) -> bool:
    """Probabilities, or counts such as beads and visits."""
    numbers = np.nan_to_num(values, nan=0.0, posinf=-1.0, neginf=-1.0)
    totals = numbers.sum(axis=1)
    are_probabilities = np.all((abs(totals - 1) < _NEARLY * values.shape[1]) | (totals == 0))
    are_counts = (numbers % 1 == 0).all() and not np.isin(numbers, _SCORES).all()
    return bool((numbers >= 0).all() and (are_probabilities or are_counts))


def absent_value(reading: Reading) -> float:
    return -np.inf if reading.absent == "worst" else reading.absent


def chosen_seats(reading: Reading, covered: tuple[str, ...] = tuple(SEATS)) -> tuple[str, ...]:
    if reading.seat is None:
        return covered
    return tuple(SEATS) if reading.seat == "both" else (reading.seat,)


def break_ties(graph: Graph, ratings: Floats, ties: str, where: Bools) -> Floats:
    """The policy that plays the best-rated moves, by the tie rule in the positions `where`."""
    policy = greedy(graph, ratings)
    if ties == "all":
        return policy
    order = (graph.action * (1 if ties == "last" else -1)).astype(np.float64)
    single = greedy(graph, np.where(policy > 0, order, -np.inf))
    return np.where(graph.per_move(where), single, policy)

"""Bradley–Terry ratings on the Elo scale, from pairings that share their openings.

The two games of an opening are not independent, and nor are its games in different pairings. So
the unit of evidence is a *round*: all the games of one opening. Where a pairing repeats an earlier
round move for move, those games join that round's cluster. The intervals come from the
cluster-robust (sandwich) variance.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special, stats

from noughts.judging.arena import Pairing
from noughts.support.arrays import Floats
from noughts.support.wording import count, listed, percent

_ELO = 400 / np.log(10)
# Each agent of a pairing is credited with a round that it won twice, at this weight. Like Agresti
# and Coull's added successes and failures, it keeps a clean sweep finite and its interval honest.
_PRIOR = 0.5
_EXACT_GAMES = 1e9  # what exact odds count as, against that
_CLOSE = 1e-4  # Elo points, within which exact ratings are equal


class Standings(NamedTuple):
    rows: list[dict[str, Any]]  # best first
    better: str | None
    sentence: str


class _Fit(NamedTuple):
    strengths: Floats
    covariance: Floats
    quantile: float  # standard errors to either end of a 95% interval


def standings(names: list[str], pairings: Mapping[tuple[int, int], Pairing]) -> Standings:
    """A pairing's key holds the places of its agents in `names`."""
    sides = np.zeros((len(pairings), len(names)))
    for row, pair in zip(sides, pairings, strict=True):
        row[list(pair)] = 1, -1
    played = list(pairings.values())
    is_exact = all(pairing.chances is not None for pairing in played)
    fit = _fit_exact(sides, played) if is_exact else _fit(sides, *_clusters(played))
    rows = [_row(name, place, fit, pairings) for place, name in enumerate(names)]
    order = sorted(range(len(names)), key=lambda place: -round(rows[place]["rating"], 4))
    best, rivals = order[0], [place for place in order[1:] if not _is_ahead(fit, order[0], place)]
    sentence = _sentence(
        rows[best], [names[p] for p in rivals], [names[p] for p in order[1:]], is_exact
    )
    return Standings([rows[place] for place in order], None if rivals else names[best], sentence)


def _clusters(pairings: list[Pairing]) -> tuple[Floats, Floats]:
    """Per cluster and pairing: the first agent's points, and the games."""

    def by_round(values: Any) -> Any:
        return np.pad(values, (0, len(values) % 2)).reshape(-1, 2)

    points, games = [], []
    for pairing in pairings:
        keys = by_round(np.frombuffer(pairing.keys, np.uint64))
        _, first, which = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        own, cluster = np.frombuffer(pairing.points, np.int8) / 2, first[which.ravel()]
        points.append(np.bincount(cluster, by_round(own).sum(axis=1), len(keys)))
        games.append(np.bincount(cluster, by_round(own >= 0).sum(axis=1), len(keys)))
    is_used = np.any(games, axis=0)
    return np.array(points, float).T[is_used], np.array(games, float).T[is_used]


def _strengths(sides: Floats, won: Floats, games: Floats) -> Floats:
    """Those that fit best, with a mean of 0."""
    won, games = (won + 2 * _PRIOR) / games.mean(), (games + 4 * _PRIOR) / games.mean()

    def gradient(strengths: Floats) -> Floats:
        return np.asarray(
            sides.T @ (games * special.expit(sides @ strengths) - won) + strengths.sum()
        )

    found = optimize.root(gradient, np.zeros(sides.shape[1]), method="lm", tol=1e-14).x
    return np.asarray(found - found.mean())


def _fit(sides: Floats, points: Floats, games: Floats) -> _Fit:
    strengths, clusters = _strengths(sides, points.sum(axis=0), games.sum(axis=0)), len(points)
    expected = special.expit(sides @ strengths)
    curvature = (games.sum(axis=0) + 4 * _PRIOR) * expected * (1 - expected)
    bread = np.linalg.pinv(sides.T * curvature @ sides, hermitian=True, rcond=1e-12)
    residuals = (points - games * expected) @ sides
    sizes = games.sum(axis=0) / np.count_nonzero(games, axis=0)  # of a pairing's clusters
    credited = _PRIOR * (expected**2 + (1 - expected) ** 2) * sizes**2
    meat = residuals.T @ residuals * clusters / max(clusters - 1, 1) + sides.T * credited @ sides
    quantile = float(stats.t.ppf(0.975, clusters - 1)) if clusters > 1 else np.inf
    return _Fit(strengths, bread @ meat @ bread, quantile)


def _fit_exact(sides: Floats, pairings: list[Pairing]) -> _Fit:
    scores, agents = np.array([pairing.score for pairing in pairings]), sides.shape[1]
    strengths = _strengths(sides, _EXACT_GAMES * scores, np.full(len(scores), _EXACT_GAMES))
    return _Fit(strengths, np.zeros((agents, agents)), 0.0)


def _is_ahead(fit: _Fit, one: int, other: int) -> bool:
    covariance = fit.covariance
    variance = covariance[one, one] + covariance[other, other] - 2 * covariance[one, other]
    margin = fit.quantile * np.sqrt(variance) + _CLOSE / _ELO
    return bool(fit.strengths[one] - fit.strengths[other] > margin)


def _row(
    name: str, place: int, fit: _Fit, pairings: Mapping[tuple[int, int], Pairing]
) -> dict[str, Any]:
    own = [(pair.index(place), pairing) for pair, pairing in pairings.items() if place in pair]
    score = float(np.mean([1 - one.score if side else one.score for side, one in own]))
    rating = _ELO * fit.strengths[place]
    margin = _ELO * fit.quantile * np.sqrt(fit.covariance[place, place])
    return {
        "agent": name,
        "rating": float(rating),
        "rating_low": -np.inf if score < 1e-12 else float(rating - margin),
        "rating_high": np.inf if score > 1 - 1e-12 else float(rating + margin),
        "games": sum(one.games for _, one in own),
        "score": score,
        "seconds_per_move": float(np.mean([one.seconds[side] for side, one in own])),
    }


def _sentence(best: dict[str, Any], rivals: list[str], others: list[str], is_exact: bool) -> str:
    name, score = best["agent"], percent(best["score"])
    how = f"exactly {score}" if is_exact else f"{score} in {count(best['games'], 'game')}"
    if not rivals:
        whom = others[0] if len(others) == 1 else f"each of the other {len(others)}"
        return f"{name} is better than {whom}: it scores {how}."
    if is_exact:
        return f"{listed([name, *rivals])} are equally good: {name} scores {how}."
    whom = listed(rivals, "or")
    return f"These games can't tell whether {name} is better than {whom}: it scores {how}."

"""The claims of "Beat it before it learns" that need many seeds to judge."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from noughts.replication import published
from noughts.replication.claims.verdicts import (
    NOT_RUN,
    Claim,
    Finding,
    sampled,
    sampled_curve,
    slashed,
    statement,
)
from noughts.reporting.estimates import first, median
from noughts.support.arrays import Bools, Records
from noughts.support.wording import listed, percent

_SAFE, _PERFECT, _END = published.UNBEATABLE_FROM, published.PERFECT_FROM, published.CHECKPOINTS[-1]
BOTH_MILESTONES = f"Unbeatable at {_SAFE:,} games and perfect at {_PERFECT:,}"
_FEWEST_TO_REJECT = 20  # fewer seeds can't show that something holds for under 5%


def claims(study: dict[str, Records]) -> Iterator[Claim]:
    def judge(
        claim: str, printed: str, games: int, test: Callable[..., Finding], *learners: str
    ) -> Claim:
        """Apply `test` to each learner's checkpoints up to `games`, if the study has them."""
        learners = learners or ("published",)
        if not all(name in study and games in study[name]["episodes"][0] for name in learners):
            needs = f"needs {listed(learners)}, unchanged, in a study of {games:,} games"
            return Claim(claim, printed, needs, NOT_RUN)
        points = [point for point in published.CHECKPOINTS if point <= games]
        runs = [study[name][:, np.isin(study[name]["episodes"][0], points)] for name in learners]
        found, verdict = test(*runs)
        if len(runs[0]) < _FEWEST_TO_REJECT:  # a test that can't fail gives no support either
            found, verdict = f"{found}; a verdict takes {_FEWEST_TO_REJECT} seeds", NOT_RUN
        return Claim(claim, printed, found, verdict)

    yield judge("The curve of sub-optimal positions", "19 points after the first", _END, _curve)
    yield judge("Positions known at 80,000 games", f"{published.POSITIONS:,}", 80_000, _known)
    yield judge(f"Unbeatable at {_SAFE:,} games", "yes", _SAFE, _unbeatable)
    yield judge(f"Perfect at {_PERFECT:,} games", "yes", _PERFECT, _perfect)
    yield judge(BOTH_MILESTONES, "yes", _PERFECT, _both_milestones)
    yield judge(f"No checkpoint past {_SAFE:,} games can be beaten", "yes", _END, _stays_safe)
    yield judge("Games from unbeatable to perfect", "another 50,000", _END, _safe_to_perfect)
    yield judge("Games to find the last seven bad moves", "another 20,000", _END, _last_seven)
    claim = "A running mean of the results makes it unbeatable"
    yield judge(claim, "yes", _END, _unbeatable, "running-mean")
    claim = "A running mean gives the published win / draw / loss against heuristic, in %"
    printed = slashed(published.ODDS[_END, "heuristic"], 1)
    yield judge(claim, printed, _END, partial(_odds, "heuristic"), "running-mean")
    claim = "Training only against careless opponents leaves it beatable"
    yield judge(claim, "for ever", _END, _still_beatable, "only-random")
    claim = "Weak opponents teach it which safe move wins most"
    yield judge(claim, "yes", _END, _wins_more, "published", "only-perfect")
    for (games, opponent), odds in published.ODDS.items():
        if games:
            claim = f"Win / draw / loss against {opponent} at {games:,} games, in %"
            yield judge(claim, slashed(odds, 1), games, partial(_odds, opponent))


def _curve(runs: Records) -> Finding:
    """The first point is the same for every seed, and is a claim of its own."""
    # A count's spread grows with it, and a square root evens that out.
    printed = np.sqrt(list(published.SUBOPTIMAL.values())[1:])
    return sampled_curve(printed, np.sqrt(runs["suboptimal"][:, 1:]))


def _odds(opponent: str, runs: Records) -> Finding:
    last = runs[:, -1]
    win, loss = 100 * last[f"win_{opponent}"], 100 * last[f"loss_{opponent}"]
    return sampled(published.ODDS[last["episodes"][0], opponent], [win, 100 - win - loss, loss], 1)


def _known(runs: Records) -> Finding:
    return sampled([published.POSITIONS], [runs["positions_known"][:, -1]], places=0)


def _unbeatable(runs: Records) -> Finding:
    return statement(runs["unbeatable"][:, -1], f"unbeatable at {runs['episodes'][0, -1]:,} games")


def _still_beatable(runs: Records) -> Finding:
    return statement(~runs["unbeatable"][:, -1], f"beatable after {_END:,} games against random")


def _stays_safe(runs: Records) -> Finding:
    later = runs["episodes"][0] > _SAFE
    return statement(np.all(runs["unbeatable"][:, later], axis=1), "every later one is unbeatable")


def _perfect(runs: Records) -> Finding:
    return statement(runs["suboptimal"][:, -1] == 0, "perfect")


def _both_milestones(runs: Records) -> Finding:
    (safe,) = runs["unbeatable"][:, runs["episodes"][0] == _SAFE].T
    return statement(safe & (runs["suboptimal"][:, -1] == 0), "both")


def _safe_to_perfect(runs: Records) -> Finding:
    in_time = _follows(runs, runs["unbeatable"], runs["suboptimal"] == 0, within=50_000)
    return statement(in_time, "50,000 or fewer")


def _last_seven(runs: Records) -> Finding:
    """On the write-up's own curve, 20,000 games lead to unbeatable and 70,000 to perfect."""
    seven_left = runs["suboptimal"] <= 7
    safe = _follows(runs, seven_left, runs["unbeatable"], within=20_000)
    perfect = _follows(runs, seven_left, runs["suboptimal"] == 0, within=20_000)
    found, verdict = statement(safe, "unbeatable within 20,000, as on its own curve,")
    return Finding(f"{found}; perfect in {percent(perfect.mean(), 0)}", verdict)


def _follows(runs: Records, started: Bools, finished: Bools, within: int) -> Bools:
    begun, done = first(started, runs["episodes"][0]), first(finished, runs["episodes"][0])
    in_time: Bools = np.isfinite(done) & (done <= begun + within)
    return in_time


def _wins_more(mixed: Records, only_perfect: Records) -> Finding:
    with_weak, without = mixed["win_random"][:, -1], only_perfect["win_random"][:, -1]
    found, verdict = statement(with_weak > without, "more wins against random than only-perfect")
    return Finding(f"{found}; medians {median(with_weak):.1%} and {median(without):.1%}", verdict)

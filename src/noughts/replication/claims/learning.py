"""The claims of "Beat it before it learns" that need many seeds to judge."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from noughts.replication import published
from noughts.replication.claims.verdicts import (
    NOT_RUN,
    NOT_SUPPORTED,
    Claim,
    Finding,
    sampled,
    slashed,
    statement,
)
from noughts.reporting.crossings import first, median
from noughts.support.arrays import Records
from noughts.support.wording import listed

_END = published.CHECKPOINTS[-1]
_FEWEST_TO_REJECT = 20  # fewer seeds can't show that something holds for under 5%


def claims(study: dict[str, Records]) -> Iterator[Claim]:
    def judge(
        claim: str, printed: str, games: int, test: Callable[..., Finding], *learners: str
    ) -> Claim:
        """Apply `test` to each of the learners' runs up to `games`, if the study has them."""
        learners = learners or ("published",)
        if not all(name in study and games in study[name]["episodes"][0] for name in learners):
            needs = f"needs {listed(learners)}, unchanged, in a study of {games:,} games"
            return Claim(claim, printed, needs, NOT_RUN)
        runs = [study[name][:, study[name]["episodes"][0] <= games] for name in learners]
        found, verdict = test(*runs)
        if verdict == NOT_SUPPORTED and len(runs[0]) < _FEWEST_TO_REJECT:
            found, verdict = f"{found}; rejecting it takes {_FEWEST_TO_REJECT} seeds", NOT_RUN
        return Claim(claim, printed, found, verdict)

    safe, perfect = published.UNBEATABLE_FROM, published.PERFECT_FROM
    yield judge("Early checkpoints lose to almost anything", "yes", 100, _loses_to_all)
    yield judge("The fall is almost over by 12,000 games", "yes", 12_000, _mostly_fallen)
    yield judge("Positions known at 80,000 games", f"{published.POSITIONS:,}", 80_000, _known)
    yield judge(f"Unbeatable at {safe:,} games", "yes", safe, _unbeatable)
    yield judge(f"No checkpoint past {safe:,} games can be beaten", "yes", _END, _stays_safe)
    yield judge(f"Perfect at {perfect:,} games", "yes", perfect, _perfect)
    yield judge(f"Perfect at {_END:,} games", "yes", _END, _perfect)
    yield judge("Games from unbeatable to perfect", "another 50,000", _END, _safe_to_perfect)
    yield judge("Games to find the last seven bad moves", "another 20,000", _END, _last_seven)
    yield judge(
        "A running mean of the results makes it unbeatable",
        "yes",
        _END,
        _unbeatable,
        "running-mean",
    )
    yield judge(
        "A running mean gives the published win / draw / loss against heuristic, in %",
        slashed(published.ODDS[_END, "heuristic"], 1),
        _END,
        partial(_odds, "heuristic"),
        "running-mean",
    )
    yield judge(
        "Training only against careless opponents leaves it beatable",
        "for ever",
        _END,
        _still_beatable,
        "only-random",
    )
    yield judge(
        "Weak opponents teach it which safe move wins most",
        "yes",
        _END,
        _wins_more,
        "published",
        "only-perfect",
    )
    for (games, opponent), odds in published.ODDS.items():
        if games:
            claim = f"Win / draw / loss against {opponent} at {games:,} games, in %"
            yield judge(claim, slashed(odds, 1), games, partial(_odds, opponent))
    for games, left in published.SUBOPTIMAL.items():
        if games:
            yield judge(
                f"Sub-optimal positions at {games:,} games", f"{left:,}", games, _suboptimal
            )


def _suboptimal(runs: Records) -> Finding:
    last = runs[:, -1]
    return sampled([published.SUBOPTIMAL[last["episodes"][0]]], [last["suboptimal"]], places=0)


def _odds(opponent: str, runs: Records) -> Finding:
    last = runs[:, -1]
    win, loss = 100 * last[f"win_{opponent}"], 100 * last[f"loss_{opponent}"]
    return sampled(published.ODDS[last["episodes"][0], opponent], [win, 100 - win - loss, loss], 1)


def _known(runs: Records) -> Finding:
    return sampled([published.POSITIONS], [runs["positions_known"][:, -1]], places=0)


def _loses_to_all(runs: Records) -> Finding:
    losses = [runs[name][:, -1] for name in runs.dtype.names or () if name.startswith("loss_")]
    meaning = "at 100 games it loses over a quarter of the time to each opponent"
    return statement(np.min(losses, axis=0) > 0.25, meaning)


def _mostly_fallen(runs: Records) -> Finding:
    left = runs["suboptimal"]
    return statement(left[:, -1] < left[:, 0] / 10, "under a tenth of the faults are left")


def _unbeatable(runs: Records) -> Finding:
    return statement(runs["unbeatable"][:, -1], f"unbeatable at {runs['episodes'][0, -1]:,} games")


def _still_beatable(runs: Records) -> Finding:
    return statement(~runs["unbeatable"][:, -1], f"beatable after {_END:,} games against random")


def _stays_safe(runs: Records) -> Finding:
    later = runs["episodes"][0] > published.UNBEATABLE_FROM
    return statement(np.all(runs["unbeatable"][:, later], axis=1), "every later one is unbeatable")


def _perfect(runs: Records) -> Finding:
    return statement(runs["suboptimal"][:, -1] == 0, "perfect")


def _safe_to_perfect(runs: Records) -> Finding:
    return _reaches_perfect(runs, runs["unbeatable"], 50_000)


def _last_seven(runs: Records) -> Finding:
    found, verdict = _reaches_perfect(runs, runs["suboptimal"] <= 7, 20_000)
    its_own = published.PERFECT_FROM - min(n for n, s in published.SUBOPTIMAL.items() if s <= 7)
    return Finding(f"{found}; its own curve takes {its_own:,}", verdict)


def _reaches_perfect(runs: Records, started: Records, within: int) -> Finding:
    grid = runs["episodes"][0]
    begun, done = first(started, grid), first(runs["suboptimal"] == 0, grid)
    return statement(np.isfinite(done) & (done <= begun + within), f"{within:,} or fewer")


def _wins_more(mixed: Records, only_perfect: Records) -> Finding:
    with_weak, without = mixed["win_random"][:, -1], only_perfect["win_random"][:, -1]
    found, verdict = statement(with_weak > without, "more wins against random than only-perfect")
    return Finding(f"{found}; medians {median(with_weak):.1%} and {median(without):.1%}", verdict)

"""Choose the learners' settings: `./run python benchmarks/tune.py [METHOD...]`.

Every combination runs on seeds that no study can use. The best table is the one that is lastingly
unbeatable soonest in the median, and of equals, the one that then wins most against `random`,
and then the first listed. Few runs of a network get that far, so its best is the one that is
unbeatable for the largest share of the time, or the first of equals. Each kind of start gets
the same choice.
"""

import sys
from itertools import product

import numpy as np

from noughts.core.graph import graph_of
from noughts.games.lines.board import STANDARD
from noughts.learning.catalog import make_learner
from noughts.learning.study import fine_grid, study_runs
from noughts.reporting.measures import lasting, median

SEEDS = range(1_000_001, 1_000_021)
GRID = fine_grid(400_000)
CHOICES = {
    "q-learning": {
        "step_size": (0.1, 0.3, 1.0),
        "epsilon": (0.1, 0.3, 0.5, 0.7, 1.0),
        "discount": (0.9, 1.0),
    },
    "td": {"step_size": (0.05, 0.1, 0.2, 0.5, 1.0), "epsilon": (0.1, 0.3, 0.5, 0.7, 0.9)},
}
NETWORK_SEEDS = SEEDS[:5]
NETWORK_GRID = range(100, 3001, 100)
LEARNING_RATES = (0.002, 0.005, 0.012)


def score(method, settings):
    runs = study_runs(graph_of(STANDARD), make_learner({"method": method, **settings}), SEEDS, GRID)
    games = median(lasting(runs["unbeatable"], np.array(GRID)))
    return games, -runs["win_random"][:, -1].mean().round(6)


def tune_table(method):
    choices = CHOICES[method]
    combinations = [dict(zip(choices, row, strict=True)) for row in product(*choices.values())]
    scored = [(score(method, settings), settings) for settings in combinations]
    print(f"{method}, best first: games to unbeatable, wins against random, settings")
    for (games, wins), settings in sorted(scored, key=lambda pair: pair[0]):
        print(f"{games:10,.0f}  {-wins:.4f}  {settings}", flush=True)


def tune_network(method):
    print(f"{method}: starts, learning rate, share of the time unbeatable, mean sub-optimal")
    for starts, rate in product(("mistakes", "random", "usual"), LEARNING_RATES):
        learner = make_learner({"method": method, "starts": starts, "learning_rate": rate})
        runs = study_runs(graph_of(STANDARD), learner, NETWORK_SEEDS, NETWORK_GRID)
        found = f"{runs['unbeatable'].mean():.3f}  {runs['suboptimal'].mean():.1f}"
        print(f"{starts:>10}  {rate:<6}  {found}", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or [*CHOICES, "alphazero", "dqn"]:
        (tune_table if name in CHOICES else tune_network)(name)

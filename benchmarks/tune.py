"""Choose the baselines' settings: `./run python benchmarks/tune.py`.

Every combination runs on seeds that no study can use. The best is the one that is lastingly
unbeatable soonest in the median, and of equals, the one that then wins most against `random`,
and then the first listed.
"""

from itertools import product

import numpy as np

from noughts.game.graph import graph_of
from noughts.learning.catalog import make_learner
from noughts.learning.grids import fine_grid
from noughts.learning.study import study_runs
from noughts.reporting.crossings import lasting, median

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


def score(method, settings):
    runs = study_runs(graph_of(), make_learner({"method": method, **settings}), SEEDS, GRID)
    games = median(lasting(runs["unbeatable"], np.array(GRID)))
    return games, -runs["win_random"][:, -1].mean().round(6)


def main():
    for method, choices in CHOICES.items():
        combinations = [dict(zip(choices, row, strict=True)) for row in product(*choices.values())]
        scored = [(score(method, settings), settings) for settings in combinations]
        print(f"{method}, best first: games to unbeatable, wins against random, settings")
        for (games, wins), settings in sorted(scored, key=lambda pair: pair[0]):
            print(f"{games:10,.0f}  {-wins:.4f}  {settings}", flush=True)


if __name__ == "__main__":
    main()

"""The settings of the experiment on repair: both networks, with each kind of start, on 3×3."""

from pydantic import Field

from noughts.fields import Section, Whole
from noughts.learning.catalog import make_learner
from noughts.learning.method import Method

# Each was the best of the same three for its network and its starts, in benchmarks/tune.py.
_LEARNING_RATES = {
    "alphazero": {"usual": 0.012, "random": 0.005, "mistakes": 0.005},
    "dqn": {"usual": 0.005, "random": 0.012, "mistakes": 0.005},
}


class Repair(Section):
    seeds: Whole = Field(20, ge=1, le=1000, description="Each runs on seeds 1 to this.")
    episodes: Whole = Field(3000, ge=20, le=100_000, description="Games in each run.")


def arms() -> dict[str, Method]:
    return {
        f"{method}-{starts}": make_learner(
            {"method": method, "starts": starts, "learning_rate": rate}
        )
        for method, rates in _LEARNING_RATES.items()
        for starts, rate in rates.items()
    }

"""The groups of settings for limits, a sweep and the experiment on repair."""

import json
from itertools import product
from math import prod
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from noughts.agents.strategy import Effort
from noughts.fields import AS_LIST, Games, Name, Section, Whole
from noughts.learning.catalog import make_learner
from noughts.learning.method import Method
from noughts.support.errors import InputError

_USUAL = Effort()

_LIMITS = {"cells": 500, "runs": 100_000, "games": 10**12}
_ONE_MAPPING = BeforeValidator(lambda given: [given] if isinstance(given, dict) else given)
_Values = Annotated[tuple[Any, ...], Field(min_length=1), AS_LIST, _ONE_MAPPING]

# Each was the best of the same three for its network and its starts, in benchmarks/tune.py.
_LEARNING_RATES = {
    "alphazero": {"usual": 0.012, "random": 0.005, "mistakes": 0.005},
    "dqn": {"usual": 0.005, "random": 0.012, "mistakes": 0.005},
}


class Limits(Section):
    questions: Whole = Field(
        _USUAL.questions, ge=1, le=10**9, description="To an agent, in a walk of one seat."
    )
    compiled_questions: Whole = Field(
        _USUAL.compiled_questions, ge=1, le=10**9, description="The same for n-tuple."
    )
    nodes: Whole = Field(_USUAL.nodes, ge=1, le=10**15, description="For the solver, in that walk.")
    corrections: Whole = Field(
        _USUAL.corrections, ge=1, le=10**9, description="After so many, that walk gives up."
    )
    games: Whole = Field(
        200, ge=1, le=10**6, description="In each seat, where the odds can't be exact."
    )

    @property
    def effort(self) -> Effort:
        return Effort(**self.model_dump(exclude={"games"}))


class Cell(NamedTuple):
    varied: dict[str, Any]
    learner: Method


class Sweep(Section):
    learner: Name | None = Field(None, description="From `learners`. By default, `learner`.")
    vary: dict[str, _Values] = Field({}, description="Its settings, each with a list of values.")
    seeds: Whole = Field(20, ge=1, le=10_000, description="Runs in each cell,")
    first_seed: Whole = Field(1, ge=0, le=10**15, description="on this seed and those after it.")
    episodes: Games = Field(100_000, description="Games in each run.")

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if not self.vary:
            raise InputError("say what to `vary`, as in vary: {epsilon: [0.1, 0.3]}.")
        if "method" in self.vary:
            raise InputError("vary: `method` can't be varied. List learners in the study instead.")
        cells = prod(map(len, self.vary.values()))
        sizes = cells, cells * self.seeds, cells * self.seeds * self.episodes
        for size, (unit, limit) in zip(sizes, _LIMITS.items(), strict=True):
            if size > limit:
                raise InputError(
                    f"that is {size:,} {unit}, and the limit is {limit:,}. "
                    "Use fewer values, seeds or episodes."
                )
        return self

    @property
    def seed_range(self) -> range:
        return range(self.first_seed, self.first_seed + self.seeds)

    def cells(self, learner: Method) -> list[Cell]:
        """Each combination once, with its values as the learner reads them."""
        cells: list[Cell] = []
        for values in product(*self.vary.values()):
            # A results folder's settings.yaml has every value in quotes, so they mean nothing here.
            changes = dict(zip(self.vary, json.loads(json.dumps(values)), strict=True))
            try:
                changed = make_learner(learner.model_dump() | changes)
            except InputError as error:
                raise InputError(f"sweep.vary: {error}") from None
            read = changed.model_dump(mode="json")
            if (cell := Cell({name: read[name] for name in self.vary}, changed)) not in cells:
                cells.append(cell)
        return cells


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

"""The `limits` setting. Its limits are counts and never seconds, so that tables repeat exactly."""

from pydantic import Field

from noughts.agents.strategy import Effort
from noughts.fields import Section, Whole

_USUAL = Effort()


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

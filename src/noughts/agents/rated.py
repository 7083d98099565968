"""An agent that rates the actions of any position, and plays any of its best."""

from collections.abc import Callable
from dataclasses import dataclass

from noughts.agents.agent import Agent, Basis, Evaluation, evaluation
from noughts.agents.corrections import walk_seat
from noughts.agents.depth_first import Walk
from noughts.agents.strategy import Effort, Strategy
from noughts.agents.walk import best_rated
from noughts.core.game import Game
from noughts.support.arrays import Boards, Floats


@dataclass(eq=False, repr=False)
class RatedAgent(Agent):
    name: str
    game: Game
    ratings_of: Callable[[Boards], Floats]
    notes: tuple[str, ...] = ()
    is_symmetric: bool = False
    compiled_walk: Walk | None = None
    basis_so_far: Callable[[], Basis] = lambda: "data"
    values_of: Callable[[Boards], Floats | None] = lambda boards: None  # if it has a value head

    def rate(self, boards: Boards) -> Floats:
        return self.ratings_of(boards)

    def answer(self, boards: Boards) -> Floats:
        return best_rated(self.game, boards, self.rate(boards))

    def basis(self, seat: str) -> Basis:
        return self.basis_so_far()

    def evaluate(self, boards: Boards) -> Evaluation:
        return evaluation(self.game, boards, self.rate(boards), self.values_of(boards))

    def basis_of_values(self) -> Basis:
        return self.basis_so_far()

    def quick_proof(self, seat: str, effort: Effort) -> Strategy | None:
        return walk_seat(self, seat, 0, effort) if self.compiled_walk else None

"""An agent that rates the squares of any board, and plays any of its best."""

from collections.abc import Callable
from dataclasses import dataclass

from noughts.agents.agent import Agent, Basis, Evaluation, evaluation
from noughts.agents.depth_first import Walk, walk_depth_first
from noughts.agents.strategy import Effort, Strategy
from noughts.agents.walk import best_rated
from noughts.games.lines.board import Board
from noughts.games.lines.solver import Solver
from noughts.support.arrays import Boards, Floats


@dataclass(eq=False, repr=False)
class RatedAgent(Agent):
    name: str
    board: Board
    ratings_of: Callable[[Boards], Floats]
    notes: tuple[str, ...] = ()
    is_symmetric: bool = False
    compiled_walk: Walk | None = None
    basis_so_far: Callable[[], Basis] = lambda: "data"
    values_of: Callable[[Boards], Floats | None] = lambda boards: None  # if it has a value head

    def rate(self, boards: Boards) -> Floats:
        return self.ratings_of(boards)

    def answer(self, boards: Boards) -> Floats:
        return best_rated(self.board, boards, self.rate(boards))

    def basis(self, seat: str) -> Basis:
        return self.basis_so_far()

    def evaluate(self, boards: Boards) -> Evaluation:
        return evaluation(self.board, boards, self.rate(boards), self.values_of(boards))

    def basis_of_values(self) -> Basis:
        return self.basis_so_far()

    def quick_proof(self, seat: str, effort: Effort) -> Strategy | None:
        if not self.compiled_walk:
            return None
        walk, solver = self.compiled_walk, Solver(self.board)
        return walk_depth_first(walk, self.is_symmetric, solver, seat, 0, effort, corrects=False)

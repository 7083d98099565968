"""What an agent does in given positions, scored by the solver."""

from collections.abc import Iterator

import numpy as np

from noughts.game import rules
from noughts.game.board import Board
from noughts.game.search.solver import Solver
from noughts.judging.mistakes import Mistake, kind_of
from noughts.support.arrays import Boards, Floats


def solved_moves(
    board: Board, boards: Boards, chances: Floats, forfeit: Floats
) -> Iterator[Mistake]:
    """Each move that it may make, right or wrong. A position is solved when its rows are wanted."""
    solver = Solver(board)
    for one, played, forfeits in zip(boards[:, None], chances > 0, forfeit > 0, strict=True):
        about = "X" if rules.turns(one)[0] == 1 else "O", "".join(".XO"[cell] for cell in one[0])
        best = solver.values(one)
        right = (np.flatnonzero(solver.keeps_value(one, best) == 1) + 1).tolist()
        legal = np.flatnonzero(rules.legal_squares(board, one))
        children = rules.after(one.repeat(len(legal), axis=0), legal)
        winning = (legal[rules.results(board, children) == rules.turns(one)] + 1).tolist()
        for square, child in zip((legal + 1).tolist(), children[:, None], strict=True):
            if played[square - 1]:
                worth = best if square in right else -solver.values(child)
                kind = kind_of(worth[0], best[0], bool(winning) and square not in winning)
                yield Mistake(*about, square, winning if kind == "slow_win" else right, kind, None)
        if forfeits:
            yield Mistake(*about, None, right, "forfeit", None)

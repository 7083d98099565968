"""Every cause that is given for a move is true of that move, by the referee's rules."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import noughts
from noughts.core.minimax import oracle_of
from noughts.games.lines.board import Board
from noughts.judging.mistakes import fatal_move, mistakes
from noughts.reporting.site.games import mistake_rows
from noughts.support.wording import listed

from referee import Referee, after, mover

UNDER = "plays under the opponent's winning square"


def winning(referee, board, mark):
    """Return the squares on which `mark` would win now, whoever is to move."""
    free = referee.free(board)
    return [s for s in free if referee.winner(board[:s] + mark + board[s + 1 :]) == mark]


def can_fork(referee, board):
    mark = mover(board)
    return any(
        winning(referee, child, mark)
        and all(winning(referee, after(child, reply), mark) for reply in referee.free(child))
        for child in (after(board, square) for square in referee.free(board))
    )


def true_causes(referee, board, square):
    child = after(board, square)
    if winning(referee, board, mover(board)):
        return ["passes up an immediate win"]
    threats = winning(referee, board, mover(child))
    above = square - referee.columns if referee.gravity else None
    found = ["misses a block"] * bool(threats and square not in threats)
    found += [UNDER] * (above in winning(referee, child, mover(child)))
    return found or ["misses a fork"] * (can_fork(referee, board) or can_fork(referee, child))


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("3x3x3", marks=pytest.mark.slow),
        "2x3x3+misere",
        "4x3x3+gravity",
        pytest.param("3x4x3+gravity", marks=pytest.mark.slow),
    ],
)
def test_each_wrong_move_of_a_random_table_gets_its_own_true_causes(name):
    agent, rng = noughts.load("random", board=name), np.random.default_rng(0)
    # It keeps most moves, so that tied moves go wrong in different ways, and forfeits the rest.
    policy = agent.policy * (rng.random(len(agent.policy)) < 0.9)
    agent = replace(agent, policy=policy, ratings=rng.random(len(policy)))
    referee, shown = Referee(**agent.game.model_dump()), set()
    for kind in ("forfeit", "blunder", "missed_win", "slow_win"):
        rows = [row for row in mistakes(agent) if row.kind == kind]
        for row, (*_, given) in zip(rows, mistake_rows(agent, rows), strict=True):
            fixed = {"forfeit": ["makes no legal move"], "slow_win": []}
            text = agent.game.text(row.board)
            true = fixed[kind] if kind in fixed else true_causes(referee, text, row.played - 1)
            assert given == (listed(true) if true else ""), row
            shown |= {(row.seat, text, cause) for cause in true}
    for seat, found in noughts.verify(agent).seats.items():
        assert found.causes == Counter(cause for own, _, cause in shown if own == seat)
    assert any(cause == UNDER for *_, cause in shown) == agent.game.gravity


@pytest.mark.slow
@pytest.mark.xdist_group("search")
def test_a_connect_four_player_that_always_blocks_never_misses_a_block():
    board, rng, seen = Board.model_validate("connect4"), np.random.default_rng(0), Counter()
    referee = Referee(**board.model_dump())
    for always_blocks in (True, False) * 20:
        texts, line = [referee.empty], []
        while free := referee.free(text := texts[-1]):
            own, other = (winning(referee, text, m) for m in sorted("XO", key=mover(text).__ne__))
            line.append(int(rng.choice(own or (always_blocks and other) or free)) + 1)
            texts.append(after(text, line[-1] - 1))
        side = {"X": -1, "O": 1}.get(referee.winner(text))
        if side and (fatal := fatal_move(board, oracle_of(board), side, line, seconds=None)):
            true = true_causes(referee, texts[fatal.ply - 1], fatal.square - 1)
            assert fatal.causes == [cause for cause in true if cause != "misses a fork"]
            seen.update((always_blocks, cause) for cause in fatal.causes)
    assert seen[True, UNDER] > seen[True, "misses a block"] == 0 < seen[False, "misses a block"]

import time

import numpy as np
import pytest

import noughts
from noughts.agents.catalog import Player
from noughts.agents.walk import Effort
from noughts.core.graph import graph_of
from noughts.core.minimax import Minimax
from noughts.games.lines.board import STANDARD, Board
from noughts.judging.measures import (
    _solved_sample,
    corrected_walks,
    measures,
    mistake_rate,
    solved_positions,
)
from noughts.reporting.measures import wilson

from helpers import position
from referee import Referee


def first_free(board: str):
    return board.index(".")


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        ("random", 0.595419),
        ("heuristic", 0.085652),
        ("blind", 0.070406),
        ("perfect", 0),
        (first_free, 0.585710),
    ],
)
def test_the_exact_rates_on_3x3(agent, expected):
    solved = solved_positions(STANDARD)
    assert len(solved.boards) == 3191
    assert mistake_rate(noughts.load(agent), solved) == (pytest.approx(expected, abs=5e-7), None)


def test_an_agent_that_fails_off_its_own_paths_has_none():
    def narrow(board: str):
        assert board[0] == "X" or "O" not in board
        return board.index(".")

    assert mistake_rate(noughts.load(narrow, seat="X"), solved_positions(STANDARD)) is None


@pytest.mark.slow
def test_code_that_goes_by_its_memory_has_none_but_code_with_a_memo_has_one():
    class Counting:
        def __init__(self):
            self.seen = []

        def move(self, board: str):
            self.seen.append(board)
            return board.index(".") if len(self.seen) < 2 else board.rindex(".")

    class Memo(Counting):
        def move(self, board: str):
            self.seen.append(board)
            return board.index(".")

    tables = (noughts.load(kind).tabulated() for kind in (Counting, Memo))
    rates = [mistake_rate(table, solved_positions(STANDARD)) for table in tables]
    assert rates == [None, (pytest.approx(0.585710, abs=5e-7), None)]


@pytest.mark.slow
def test_no_corrections_need_the_evidence_of_a_proof():
    perfect, referee = noughts.load("perfect"), Referee()
    book = {board: perfect.moves(board) for board in referee.reached() if referee.free(board)}

    def timed(board: str):
        return book[board][time.time() < 0] - 1

    for declared, expected in ((False, None), (True, 0)):
        table = noughts.load(timed, deterministic=declared, answers="squares").tabulated()
        walks = corrected_walks(table, Minimax(table.graph), Effort())
        assert measures(table, solved_positions(STANDARD), walks)["corrections"] == expected


@pytest.mark.slow
@pytest.mark.parametrize("board", ["3x3x3", "3x4x3+gravity", "3x3x3+misere"])
@pytest.mark.parametrize("symmetry", [False, True])
def test_the_corrections_of_a_table_are_the_referees(board, symmetry):
    agent = noughts.train("td", board=board, episodes=300, symmetry=symmetry)
    graph, referee = agent.graph, Referee(**agent.game.model_dump())

    def ratings(text):
        moves = graph.moves(position(graph, text))
        return dict(zip(graph.action[moves].tolist(), agent.ratings[moves], strict=True))

    seats = [seat for seat in "XO" if referee.value(referee.empty, seat) >= 0]
    expected = np.sum([referee.corrected(ratings, seat, symmetry) for seat in seats], axis=0)
    found = measures(
        agent, solved_positions(agent.game), corrected_walks(agent, Minimax(graph), Effort())
    )
    assert [found["positions_walked"], found["corrections"]] == expected.tolist()


@pytest.mark.slow
def test_a_solved_sample_agrees_with_minimax_and_spreads_over_the_plies():
    board = Board.model_validate("4x4x4+gravity")
    solved, oracle = _solved_sample(board), Minimax(graph_of(board))
    found = oracle.keeps_value(solved.boards, oracle.values(solved.boards))
    assert np.array_equal(found == 1, solved.keeps)
    assert (found == 0).any(axis=1).all()
    assert len(set(np.count_nonzero(solved.boards, axis=1))) >= 10
    assert mistake_rate(Player("perfect", board), solved) == (0, len(solved.boards))


@pytest.mark.parametrize("rate", [0.02, 0.1, 0.5])
def test_the_interval_covers_a_mean_of_chances(rate):
    """A chance at each position varies no more than a coin with the same mean does."""
    chances = np.random.default_rng(0).beta(rate, 1 - rate, (4000, 1000))
    low, high = wilson(chances.sum(axis=1), 1000)
    assert ((low <= rate) & (rate <= high)).mean() >= 0.95

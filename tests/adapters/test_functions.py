"""Functions as agents: what they may receive and return."""

import random
import sys
from functools import cache

import numpy as np
import pytest

import noughts
from noughts import InputError
from noughts.game.board import SEATS
from noughts.judging.proof import reachable

from helpers import played, position


def free(board):
    return [square for square, mark in enumerate(board) if mark == "."]


@cache
def cpu1():
    return noughts.load("cpu1")


@cache
def book(board):
    """The squares that cpu1 may play, counted from 1."""
    return played(cpu1(), board)


def assert_plays_like(agent, model):
    graph = model.graph
    for side in SEATS.values():
        met = graph.per_move(reachable(graph, model.policy, side) & (graph.turn == side))
        assert np.array_equal(agent.policy[met], model.policy[met]), agent.notes


ANSWERS = {
    "from 0": lambda squares: [s - 1 for s in squares],
    "from 1": lambda squares: squares,
    "set": set,
    "one alone": lambda squares: np.int64(squares[0]) if len(squares) == 1 else np.array(squares),
    "text": lambda squares: " ".join(map(str, squares)),
    "pairs": lambda squares: [divmod(s - 1, 3) for s in squares],
    "pairs from 1": lambda squares: [((s + 2) // 3, (s - 1) % 3 + 1) for s in squares],
    "values": lambda squares: [float(s in squares) for s in range(1, 10)],
    "mask": lambda squares: np.isin(np.arange(1, 10), squares).reshape(3, 3),
    "batch": lambda squares: np.float32([[s in squares for s in range(1, 10)]]),
    "map": lambda squares: dict.fromkeys(squares, 0.5),
}


@pytest.mark.parametrize("answer", ANSWERS)
def test_every_kind_of_answer(answer):
    assert_plays_like(noughts.load(lambda board: ANSWERS[answer](book(board))), cpu1())


def test_all_nine_squares_are_moves_and_not_values():
    assert_plays_like(noughts.load(free), noughts.load("random"))


@pytest.mark.parametrize("start", [0, 1])
def test_it_is_asked_only_what_it_can_reach(start, graph):
    asked = set()

    def move(board):
        asked.add(board)
        return book(board)[0] - 1 + start

    agent = noughts.load(move)
    met = [reachable(graph, agent.policy, side) & (graph.turn == side) for side in SEATS.values()]
    assert {position(graph, board) for board in asked} == set(
        np.flatnonzero((met[0] | met[1]) & graph.playable)
    )
    assert noughts.verify(agent).positions_known == len(asked)


@pytest.mark.parametrize(
    ("options", "board", "mark"),
    [
        ({}, ".X.......", "O"),
        ({"receives": "list", "marks": "x,o, "}, list(" x       "), "o"),
        ({"marks": "1,-1"}, [0, 1, 0, 0, 0, 0, 0, 0, 0], -1),
        ({"receives": "tuple", "marks": (1, 2, None)}, (None, 1, *[None] * 7), 2),
        ({"receives": "rows", "marks": "1,2", "view": "mover"}, [[0, 2, 0], [0] * 3, [0] * 3], 1),
    ],
)
def test_what_a_function_receives(options, board, mark):
    calls = []

    def values(board, mark):
        calls.append((board, mark))
        return range(9)

    noughts.load(values, **options)
    assert (board, mark) in calls


def test_it_may_change_its_argument():
    def move(board):
        square = np.flatnonzero(board == 0)[0]
        board[:] = 1
        return square

    assert played(noughts.load(move, receives="array", marks="1,-1,0"), "X........") == [2]


@pytest.mark.slow
@pytest.mark.parametrize("choose", [random.choice, np.random.choice, random.Random(1).choice])
def test_a_function_that_answers_at_random(choose):
    state = random.getstate()
    agent = noughts.load(lambda board: choose(book(board)))
    assert_plays_like(agent, cpu1())
    assert "at random" in agent.notes[-1]
    assert random.getstate() == state


def test_a_steady_function_is_not_called_random():
    agent = noughts.load(lambda board: [s + random.random() / 2 for s in range(9)], seat="X")
    assert len(agent.notes) == 1


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda board: 4, r"returned 4 on the board '\.{4}X\.{4}', which is an illegal move"),
        (lambda board: 12, "illegal move"),
        (lambda board: None, r"returned None on the board '\.{9}', which is not a move"),
        (lambda board: "centre", "returned 'centre' on the board"),
        (lambda board: [float("nan")] * 9, "NaN"),
        (lambda board: free(board)[0] if board != "XO......." else 1, r"'XO\.{7}'.*illegal"),
        (lambda board: board.index("#"), r"ValueError.* on the board '\.{9}'.*--marks"),
        (lambda board, level: level.deeper, "and the mark to move, 'X'"),
        (lambda self, board: 0, "Make an instance"),
        (lambda board: sys.exit(1), "called exit"),
        (lambda board: int(input()), "asked for input"),
    ],
)
def test_a_fault_comes_with_its_board(function, words):
    with pytest.raises(InputError, match=words):
        noughts.load(function)

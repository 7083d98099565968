"""One piece of code can mean several agents, and none may be called safe unless it is the one."""

import numpy as np
import pytest

import noughts
from noughts import InputError
from noughts.core.graph import graph_of
from noughts.core.minimax import move_values
from noughts.games.lines.board import STANDARD

from helpers import position, text_of, texts_of

GRAPH = graph_of(STANDARD)


def all_worths():
    """By board, per square: its result under best play, or None if it is taken."""
    values, squares = move_values(GRAPH).tolist(), GRAPH.action.tolist()
    for at in np.flatnonzero(GRAPH.playable).tolist():
        found = {squares[move]: values[move] for move in GRAPH.moves(at)}
        yield text_of(GRAPH, at), tuple(found.get(square) for square in range(9))


worths = dict(all_worths()).get


def best(board):
    return max(range(9), key=lambda n: -2 if worths(board)[n] is None else worths(board)[n])


def softmax(board):
    weights = np.array([0 if worth is None else 20.0**worth for worth in worths(board)])
    return weights / weights.sum()


def test_probabilities_leave_it_undecided():
    verdict = noughts.verify(softmax, seat="O")
    assert (verdict.unbeatable, verdict.stopped_by) == (None, "reading")
    assert noughts.verify(softmax, seat="O", answers="values")
    assert verdict.other_readings == [{"options": "--answers probabilities", "unbeatable": False}]
    assert "--answers probabilities" in verdict.caveats[0]
    drawn = noughts.load(softmax, seat="O", answers="probabilities")
    moves = drawn.graph.moves(position(drawn.graph, "X........"))
    assert drawn.policy[moves] == pytest.approx(softmax("X........")[1:])


def test_a_plain_case_has_no_caveat():
    verdict = noughts.verify(best)
    assert (verdict.unbeatable, verdict.caveats, verdict.other_readings) == (True, [], [])


def loves_the_centre(board):
    return [2.5 * (n == 4) - 0.5 + (n == best(board)) for n in range(9)]


def test_values_that_need_a_mask():
    assert noughts.verify(loves_the_centre, seat="X").other_readings == [
        {"options": "--no-mask", "unbeatable": False}
    ]
    found = noughts.verify(loves_the_centre, seat="X", no_mask=True).seats["X"]
    assert (found.forfeits, found.losing_line, found.fatal_move.square) == (8, [5, 1], 5)
    assert found.causes == {"plays a taken square": 8}
    assert found.odds["perfect"].loss == pytest.approx(1)


def test_without_a_mask_values_are_played_as_argmax_plays_them():
    def values(board):
        return [(n == best(board) or (n == 8 and board[n] != ".")) - 0.5 for n in range(9)]

    verdict = noughts.verify(values, seat="O", mask=False)
    assert verdict.unbeatable
    assert verdict.other_readings == [{"options": "--ties all", "unbeatable": False}]
    assert noughts.verify(values, seat="O", mask=False, ties="all").seats["O"].forfeits
    rows = {text: values(text) for text in texts_of(GRAPH, GRAPH.playable)}
    assert verdict.other_readings[0] in noughts.verify(rows, seat="O", mask=False).other_readings


def test_an_illegal_move_is_an_error_that_names_the_way_to_count_it():
    with pytest.raises(InputError, match="--faults forfeit"):
        noughts.verify(lambda board: 0 if board == "XO......." else best(board))
    verdict = noughts.verify(lambda b: None if b == "XO......." else best(b), faults="forfeit")
    found = verdict.seats["X"]
    assert (found.forfeits, found.losing_line, found.fatal_move.square) == (1, [1, 2], None)
    assert found.odds["random"].loss == pytest.approx(1 / 8)
    assert not verdict.perfect


def test_ties_that_argmax_breaks_well():
    def values(board):
        return [-1.0 if board[n] != "." or n < best(board) else 0.5 for n in range(9)]

    verdict = noughts.verify(values, seat="O")
    assert not verdict
    assert verdict.other_readings == [{"options": "--ties first", "unbeatable": True}]


def test_outputs_that_have_collapsed():
    assert "outputs are equal" in noughts.verify(lambda board: [0.25] * 9, seat="X").caveats[0]

"""Every variant against the naive referee, on small boards drawn at random."""

import random
from itertools import islice, product

import numpy as np
import pytest

from noughts.agents.catalog import player
from noughts.agents.walk import walk
from noughts.core.graph import graph_of
from noughts.core.minimax import minimax
from noughts.core.odds import game_odds
from noughts.core.proof import prove
from noughts.games.lines import rules
from noughts.games.lines.board import Board
from noughts.games.lines.listing import advance, estimated_positions, is_enumerable
from noughts.games.lines.rules import symmetries
from noughts.judging import random_games
from noughts.judging.arena import stat_sheet
from noughts.randomness import stream
from noughts.support.errors import InputError

from helpers import texts_of
from referee import Referee, after, mover
from variants import SMALL_BOARDS, answer_of, as_boards, board_of, fallible

# Many squares, and so long codes, but few positions.
TALL_BOARDS = [board_of("15x2x2+gravity"), board_of("6x3x2+gravity+misere")]


@pytest.fixture(scope="module", params=SMALL_BOARDS + TALL_BOARDS, ids=lambda board: board.name)
def game(request):
    board, graph = request.param, graph_of(request.param)
    return graph, Referee(**board.model_dump()), texts_of(graph)


def test_positions_moves_and_values(game):
    graph, referee, texts = game
    assert sorted(texts) == sorted(referee.reached())
    assert minimax(graph).tolist() == [referee.value(text, "X") for text in texts]
    moves = [(text, square) for text in texts for square in referee.free(text)]
    assert graph.action.tolist() == [square for _, square in moves]
    assert [texts[child] for child in graph.child] == [after(*move) for move in moves]
    assert graph.wins.tolist() == [referee.winner(after(t, s)) == mover(t) for t, s in moves]
    every_move = np.arange(len(moves))
    assert (graph.find_moves(graph.parent(every_move), graph.action) == every_move).all()
    assert (graph.locate(as_boards(texts)) == np.arange(len(texts))).all()
    assert len(texts) <= estimated_positions(graph.game)


def test_symmetric_positions_have_one_value(game):
    graph, _, _ = game
    assert (minimax(graph)[graph.game.canonical_positions(graph)] == minimax(graph)).all()
    boards = graph.boards(np.arange(len(graph.code)))
    images = np.array([graph.locate(boards[:, order]) for order in symmetries(graph.game)])
    assert (images.min(axis=0) == graph.game.canonical_positions(graph)).all()


def test_the_walk_asks_once_about_what_can_be_reached_and_the_proof_agrees(game):
    graph, referee, texts = game
    agent, questions = fallible(referee, seed=1), []
    policy, asked = np.zeros(len(graph.child)), []
    for ply in walk(graph, answer_of(lambda text: questions.append(text) or agent(text))):
        policy[ply.moves] = ply.chances
        asked += ply.positions.tolist()
    turns = [t for s in "XO" for t in referee.reached(agent, s) if mover(t) == s]
    assert sorted(questions) == sorted(filter(referee.free, turns))
    assert sorted(questions) == sorted(np.array(texts)[asked])
    for seat in "XO":
        proof = prove(graph, minimax(graph), policy, seat)
        assert (proof.blunders, proof.missed_wins) == referee.faults(agent, seat)
        assert proof.losing_line == referee.losing_line(agent, seat)


def test_the_heuristic_player(game):
    graph, referee, _ = game

    def heuristic(text):
        free, mine = referee.free(text), mover(text)
        completes = {
            mark: [s for s in free if referee.has_line(text[:s] + mark + text[s + 1 :], mark)]
            for mark in "XO"
        }
        if referee.misere:
            return [square for square in free if square not in completes[mine]] or free
        return completes[mine] or completes["X" if mine == "O" else "O"] or free

    policy, any_move = (player(name, graph).policy for name in ("heuristic", "random"))
    assert game_odds(graph, policy, policy) == pytest.approx(referee.odds(heuristic, heuristic))
    assert game_odds(graph, any_move, policy) == pytest.approx(
        referee.odds(referee.free, heuristic)
    )


def test_the_hunter_wins_as_often_as_keeping_the_value_allows(game):
    graph, referee, texts = game
    chance = {}
    for text in reversed(texts):
        children = [after(text, square) for square in referee.free(text)]
        if not children:
            chance[text] = referee.winner(text) == "X"
        elif mover(text) == "X":
            value = referee.value(text, "X")
            chance[text] = max(chance[c] for c in children if referee.value(c, "X") == value)
        else:
            chance[text] = sum(chance[child] for child in children) / len(children)
    hunter, prey, blind = (player(name, graph) for name in ("hunter:random", "random", "blind"))
    assert game_odds(graph, hunter.policy, prey.policy).win == pytest.approx(chance[texts[0]])
    ends = ~graph.playable[graph.child]
    assert (blind.ratings[ends] == graph.wins[ends]).all()


@pytest.mark.parametrize("board", SMALL_BOARDS, ids=lambda board: board.name)
def test_random_games(board):
    graph, referee = graph_of(board), Referee(**board.model_dump())
    fillings = ["".join(marks) for marks in product("XO", repeat=graph.game.squares)]
    lines = [referee.has_line(text, "X") - referee.has_line(text, "O") for text in fillings]
    order = (-1, 0, 1) if referee.misere else (1, 0, -1)
    exact = {
        "fill": [lines.count(result) / len(lines) for result in order],
        "alternate": list(map(float, referee.odds(referee.free, referee.free))),
    }
    for variation, odds in exact.items():
        assert random_games.exact_odds(graph, variation) == pytest.approx(odds)
        shares = random_games.play(graph, variation, 40_000, stream(1)) / 40_000
        assert shares == pytest.approx(odds, abs=0.01)


@pytest.mark.parametrize(
    "name",
    [
        "connect4",
        "8x8x5",
        "8x8x4+gravity+misere",
        "1x64x3+gravity",
        "3x3x3x3",
        "qubic",
        "2x3x5x3+misere",
    ],
)
def test_the_rules_on_large_boards(name):
    board, rng, texts = board_of(name), random.Random(0), []
    referee = Referee(**board.model_dump())
    for _ in range(5):
        texts.append(referee.empty)
        while free := referee.free(texts[-1]):
            texts.append(after(texts[-1], rng.choice(free)))
    boards = as_boards(texts)
    legal = [np.flatnonzero(row).tolist() for row in board.legal(boards)]
    assert legal == [referee.free(text) for text in texts]
    winners = [[None, "X", "O"][result] for result in board.results(boards)]
    assert winners == [referee.winner(text) for text in texts]
    if board.gravity:
        for row, squares in zip(rules.landing_squares(board, boards), legal, strict=True):
            assert not squares or sorted(row[row >= 0]) == squares


@pytest.mark.parametrize(
    ("name", "positions", "value", "at_random"),
    [  # from an independent program
        ("3x3x3+misere", 5478, 0, [0.288095, 0.126984, 0.584921]),
        ("3x4x3+misere", 111_973, -1, [0.382607, 0.030303, 0.587090]),
        ("3x3x3+gravity", 694, 0, [0.538723, 0.191758, 0.269519]),
        ("3x4x3+gravity", 7157, 1, [0.622701, 0.044702, 0.332597]),
        ("3x4x3+gravity+misere", 7157, -1, [0.332597, 0.044702, 0.622701]),
        ("4x4x4+gravity", 161_029, 0, [0.280788, 0.483309, 0.235903]),
    ],
)
def test_known_games(name, positions, value, at_random):
    graph = graph_of(board_of(name))
    assert (len(graph.code), minimax(graph)[0], graph.game.name) == (positions, value, name)
    assert random_games.exact_odds(graph, "alternate") == pytest.approx(at_random, abs=1e-6)


def test_only_the_centre_holds_the_draw_under_misere():
    graph = graph_of(board_of("3x3x3+misere"))
    assert minimax(graph)[graph.child[:9]].tolist() == [-1] * 4 + [0] + [-1] * 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "positions"),
    [("5x4x4+gravity", 1_706_255), ("4x5x4+gravity", 3_945_711), ("6x4x4+gravity", 15_835_683)],
)
def test_tromps_counts_of_small_connect_fours(name, positions):
    graph = graph_of(board_of(name))
    assert (len(graph.code), minimax(graph)[0]) == (positions, 0)
    shares = random_games.play(graph, "fill", 100_000, stream(1)) / 100_000
    assert shares == pytest.approx(random_games.exact_odds(graph, "fill"), abs=0.01)


def test_tromps_counts_of_connect_four_by_ply():
    def sizes(board):
        layer = board.keys(board.start())
        for ply in range(board.squares):
            yield len(layer.x)
            _, layer = advance(layer, ply, rules.legal(board, *layer))

    found = list(islice(sizes(board_of("connect4")), 9))
    assert found == [1, 7, 49, 238, 1120, 4263, 16_422, 54_859, 184_275]


def test_the_limit_is_a_count_of_positions():
    assert all(
        is_enumerable(board_of(name)) for name in ("4x4x4", "6x4x4+gravity", "5x5x3+gravity")
    )
    assert estimated_positions(board_of("5x5x4+gravity")) == pytest.approx(69_763_700, rel=0.05)
    for name in ("5x5x4+gravity", "3x6x3", "connect4", "8x8x2"):
        with pytest.raises(InputError, match="more than the 25,000,000"):
            graph_of(board_of(name))


def test_a_board_reads_as_people_write_it():
    connect4 = Board(rows=6, columns=7, line=4, gravity=True)
    assert {board_of(t) for t in ("connect4", "Connect Four", " 6X7X4 + Gravity")} == {connect4}
    assert board_of("connect-4+misère").name == "6x7x4+gravity+misere"
    for text, words in [("3x3x3+misery", "mean 'misere'"), ("9x8x4", "64"), ("gravity", "4x5x4")]:
        with pytest.raises(ValueError, match=words):
            board_of(text)


def test_a_match_with_gravity_names_the_squares_of_its_openings():
    any_move = player("random", graph_of(board_of("3x3x3+gravity")))
    seating, _ = stat_sheet(any_move, any_move, 100, seed=1)["seatings"]
    assert [opening["square"] for opening in seating["openings"]] == [7, 8, 9]

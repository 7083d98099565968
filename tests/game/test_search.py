"""The solver and the lookahead, against the graph's minimax, plain recursion and known results."""

import random
import signal
from functools import cache

import numpy as np
import pytest

from noughts.core.game import ILLEGAL, UNKNOWN
from noughts.core.graph import graph_of
from noughts.core.minimax import minimax
from noughts.games.lines.board import Board
from noughts.games.lines.lookahead import rate_moves
from noughts.games.lines.solver import Solver
from noughts.games.positions import parse_positions, read_positions

from helpers import outside_data

pytestmark = pytest.mark.xdist_group("search")  # so that one process compiles the solver

VARIANTS = ["", "+gravity", "+misere", "+gravity+misere"]
CONNECT_FOUR = Board.model_validate("connect4")


def game(text):
    return Board.model_validate(text)


def empty(board):
    return np.zeros((1, board.squares), dtype=np.int8)


def random_board(rng, variant, fewest, most):
    while True:
        rows, columns, line = rng.randint(1, 10), rng.randint(1, 10), rng.randint(2, 6)
        if fewest <= rows * columns <= most and line <= max(rows, columns):
            return game(f"{rows}x{columns}x{line}{variant}")


class Referee:
    """Plain recursion over tuples, which shares nothing with the bitboards."""

    def __init__(self, board):
        self.board = board
        self.outcome = cache(self._outcome)

    def moves(self, cells):
        under = [*cells[self.board.columns :], *[1] * self.board.columns]
        return [
            s for s, cell in enumerate(cells) if not cell and (under[s] or not self.board.gravity)
        ]

    def after(self, cells, square):
        return (*cells[:square], -1 if sum(cells) else 1, *cells[square + 1 :])

    def completes(self, cells, square):
        rows, columns, side = self.board.rows, self.board.columns, -1 if sum(cells) else 1

        def run(down, right):
            row, column, length = square // columns + down, square % columns + right, 0
            while 0 <= row < rows and 0 <= column < columns:
                if cells[row * columns + column] != side:
                    break
                row, column, length = row + down, column + right, length + 1
            return length

        ways = ((0, 1), (1, 0), (1, 1), (1, -1))
        return any(run(a, b) + 1 + run(-a, -b) >= self.board.line for a, b in ways)

    def _outcome(self, cells, square, depth=64):
        """For the mover: 0, or plus or minus one more than the squares left at the end."""
        if self.completes(cells, square):
            return cells.count(0) * (-1 if self.board.misere else 1)
        child = self.after(cells, square)
        replies = self.moves(child) if depth > 1 else []
        return -max((self.outcome(child, reply, depth - 1) for reply in replies), default=0)

    def position(self, rng, left):
        """One with `left` empty squares, or None if this game can't go on that long."""
        cells = (0,) * self.board.squares
        while cells.count(0) > left:
            moves = self.moves(cells)
            rng.shuffle(moves)
            quiet = next((s for s in moves if not self.completes(cells, s)), None)
            if quiet is None:
                return None
            cells = self.after(cells, quiet)
        return cells


def assert_agrees_with_the_graph(board, most, **options):
    graph = graph_of(board)
    value = minimax(graph)
    chosen = np.random.default_rng(0).permutation(len(value))[:most]
    chosen = np.union1d(chosen, np.arange(min(200, len(value))))
    boards, solver = graph.boards(chosen), Solver(board, **options)
    values = solver.values(boards)
    assert (values == (graph.turn * value)[chosen]).all(), board.name

    moves = graph.moves_of(chosen)
    row = np.repeat(np.arange(len(chosen)), np.diff(graph.first)[chosen])
    expected = np.full(boards.shape, ILLEGAL)
    expected[row, graph.action[moves]] = graph.turn[chosen][row] * value[graph.child[moves]]
    assert (solver.move_values(boards) == expected).all(), board.name
    keeps = Solver(board).keeps_value(boards, values)
    assert ((keeps == 1) == (expected == values[:, None])).all(), board.name


@pytest.mark.parametrize("variant", VARIANTS)
def test_small_boards_agree_with_the_graph(variant):
    rng = random.Random(variant)
    for _ in range(12):
        board = random_board(rng, variant, 2, 15 if "gravity" in variant else 12)
        if board.rows > 1 or board.columns <= 12:
            assert_agrees_with_the_graph(board, 2000)


@pytest.mark.parametrize("text", ["2x2x2x2", "2x2x3x3", "3x2x2x3+misere", "2x3x2x2+misere"])
def test_boards_in_three_dimensions_agree_with_the_graph(text):
    assert_agrees_with_the_graph(Board.model_validate(text), 2000)


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [f"{size}{variant}" for size in ("4x4x3", "4x4x4") for variant in VARIANTS]
    + [f"{size}{variant}" for size in ("4x5x4", "5x4x4", "3x6x4") for variant in VARIANTS[1::2]],
)
def test_larger_boards_agree_with_the_graph_though_the_table_overflows(text):
    assert_agrees_with_the_graph(game(text), 50_000, table_mb=0)


@pytest.mark.parametrize("variant", VARIANTS)
def test_endgames_on_large_boards_agree_with_plain_recursion(variant):
    rng, seen = random.Random(variant), []
    widest = [game(f"{size}{variant}") for size in ("8x8x5", "8x8x6", "1x64x4", "64x1x2", "2x32x4")]
    for board in widest + [random_board(rng, variant, 20, 64) for _ in range(30)]:
        referee, solver = Referee(board), Solver(board)
        for _ in range(3):
            if cells := referee.position(rng, rng.randint(4, 9 if board.gravity else 6)):
                (found,) = solver.move_values(np.array([cells], dtype=np.int8))
                expected = {s: np.sign(referee.outcome(cells, s)) for s in referee.moves(cells)}
                assert {s: v for s, v in enumerate(found) if v != ILLEGAL} == expected, board.name
                seen += expected.values()
    assert min(map(seen.count, (-1, 0, 1))) > 10


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_middle_games_on_large_boards_agree_with_a_search_that_has_no_shortcuts(variant):
    rng, seen = random.Random(variant), []
    for _ in range(200):
        board = random_board(rng, variant, 20, 64)
        referee = Referee(board)
        positions = [
            referee.position(rng, rng.randint(7, 8 + board.gravity * min(board.rows, 8)))
            for _ in range(5)
        ]
        if positions := list(filter(None, positions)):
            boards = np.array(positions, dtype=np.int8)
            expected = np.nan_to_num(np.sign(rate_moves(board, boards, 64)), nan=ILLEGAL)
            assert (Solver(board).move_values(boards) == expected).all(), board.name
            seen += expected.ravel().tolist()
    assert min(map(seen.count, (-1, 0, 1))) > 200


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("3x4x3+misere", -1),
        ("3x4x3+gravity+misere", -1),
        ("4x5x4+gravity", 0),
        ("4x6x4+gravity", -1),
        ("5x5x4+gravity", 0),
        ("6x4x4+gravity", 0),
        ("5x5x4", 0),
        ("5x5x5", 0),
        ("5x6x4", 1),
        ("8x8x4", 1),
        ("connect4+misere", -1),
    ],
)
def test_known_values_of_empty_boards(text, value):
    assert Solver(game(text)).values(empty(game(text))) == [value]


def test_only_the_diagonal_neighbours_hold_against_the_centre_of_5x5x4():
    board = game("5x5x4")
    (values,) = Solver(board).move_values(parse_positions(["13"], board).boards)
    assert list(np.flatnonzero(values == 0) + 1) == [7, 9, 17, 19]


@pytest.mark.parametrize(
    ("name", "most"),
    [
        *[(name, 500) for name in ("L3_R1", "L2_R1", "L2_R2", "L1_R1")],
        ("L1_R2", 40),
        pytest.param("L1_R2", 500, marks=pytest.mark.slow),
        pytest.param("L1_R3", 5, marks=pytest.mark.slow),
    ],
)
def test_the_signs_of_pons_positions(name, most):
    path = outside_data(f"connect4/{name}.txt")
    scores = [int(line.split()[1]) for line in path.read_text().splitlines()]
    values = Solver(CONNECT_FOUR).values(read_positions(path, CONNECT_FOUR).boards[:most])
    assert list(values) == list(np.sign(scores[:most]))


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_budget_gives_the_right_value_or_none(variant):
    board = game(f"3x4x3{variant}")
    graph = graph_of(board)
    boards, right = graph.boards(np.arange(500)), (graph.turn * minimax(graph))[:500]
    solver, unknown = Solver(board), []
    for nodes in (1, 3, 10, 100, None):
        spent = solver.nodes
        values = solver.values(boards, nodes)
        assert ((values == right) | (values == UNKNOWN)).all()
        assert not nodes or solver.nodes - spent <= 500 * nodes
        keeps = solver.keeps_value(boards, values, nodes)
        assert (keeps[values == UNKNOWN] < -1).all()
        unknown.append((values == UNKNOWN).sum())
    assert unknown[0] > unknown[-1] == 0


def test_a_search_that_is_out_of_time_says_so():
    board = game("8x8x5")
    assert Solver(board).values(empty(board), seconds=0.02) == [UNKNOWN]


@pytest.mark.parametrize(
    "search", [lambda b: Solver(b).values(empty(b)), lambda b: rate_moves(b, empty(b), 40)]
)
def test_an_endless_search_hears_a_signal(search):
    search(game("2x2x2"))  # compiles
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            search(game("8x8x5"))
    finally:
        signal.signal(signal.SIGVTALRM, previous)


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_lookahead_sees_just_the_wins_and_losses_within_its_depth(variant):
    rng, seen = random.Random(variant), []
    for _ in range(120):
        board, depth = random_board(rng, variant, 6, 64), rng.randint(1, 4)
        referee = Referee(board)
        if cells := referee.position(rng, rng.randint(1, min(board.squares, 10))):
            (found,) = rate_moves(board, np.array([cells], dtype=np.int8), depth)
            expected = {s: referee.outcome(cells, s, depth) for s in referee.moves(cells)}
            assert {s: int(v) for s, v in enumerate(found) if not np.isnan(v)} == expected
            seen += np.sign(list(expected.values())).tolist()
    assert min(map(seen.count, (-1, 0, 1))) > 3


def test_the_lookahead_prefers_the_centre_and_under_misere_shuns_it():
    assert np.nanargmax(rate_moves(CONNECT_FOUR, empty(CONNECT_FOUR), 1)) % 7 == 3
    assert np.argmin(rate_moves(game("3x3x3+misere"), empty(game("3x3x3")), 1)) == 4

"""A user's own game beside plain Python and our boards: `./run python benchmarks/own_games.py`."""

import os
import runpy
import statistics
import subprocess
import sys
import time
from pathlib import Path

from noughts.core.graph import graph_of
from noughts.games.catalog import game_of
from noughts.games.lines.board import STANDARD
from noughts.learning.catalog import make_learner
from noughts.learning.training import Training

FOLDER = Path(__file__).resolve().parent.parent / "examples" / "games"
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class TicTacToe:
    def start(self):
        return "." * 9

    def turn(self, board):
        return "X" if board.count(".") % 2 else "O"

    def moves(self, board):
        return [square for square in range(9) if board[square] == "."]

    def play(self, board, square):
        return board[:square] + self.turn(board) + board[square + 1 :]

    def winner(self, board):
        return next(
            (board[a] for a, b, c in LINES if board[a] == board[b] == board[c] != "."), None
        )


class Race:
    """Each side moves its own counter back or forth, so the length sets the size."""

    def __init__(self, length):
        self.length = length

    def start(self):
        return 0, 0, "X"

    def turn(self, position):
        return position[2]

    def moves(self, position):
        return [step for step in (-1, 1, 2) if 0 <= position[0] + step <= self.length]

    def play(self, position, step):
        return position[1], position[0] + step, "O" if position[2] == "X" else "X"

    def winner(self, position):
        return ("O" if position[2] == "X" else "X") if position[1] == self.length else None


def seconds(work, runs=5):
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def plain_search(game):
    """The least that listing takes: each position's number, its turn and its moves."""
    positions, edges = [game.start()], []
    numbers = {positions[0]: 0}
    for position in positions:
        if game.winner(position) is None:
            game.turn(position)
            for move in game.moves(position):
                after = game.play(position, move)
                edges.append(numbers.setdefault(after, len(numbers)))
                if len(numbers) > len(positions):
                    positions.append(after)


def listing():
    file = FOLDER / "disappearing.py"
    plain = seconds(lambda: plain_search(runpy.run_path(file)["Disappearing"]()))
    ours = seconds(lambda: graph_of(game_of(f"{file}:Disappearing")))
    print(f"Listing 128,170 positions: {ours:.2f} s, beside {plain:.2f} s: {ours / plain:.2f}×")


def growth():
    for length in (1, 300, 950):
        child = subprocess.Popen([sys.executable, __file__, str(length)])
        print(f"{os.wait4(child.pid, 0)[2].ru_maxrss >> 10} MB in the largest process")


def one_size(length):
    began, game = time.perf_counter(), game_of(Race(length))
    positions = len(graph_of(game).code)
    game.host.close()
    print(f"{positions:,} positions: {time.perf_counter() - began:.2f} s, ", end="")


def training(games=2_000_000):
    own = game_of(TicTacToe())
    for settings in (
        {"method": "monte-carlo", "opponent_mix": {"perfect": 5, "random": 2, "self": 3}},
        {"method": "q-learning"},
        {"method": "td"},
    ):
        runs = [Training(game, make_learner(settings), 1) for game in (own, STANDARD)]
        times = [
            [seconds(lambda run=run: run.advance_to(run.episodes + games), 1) for run in runs]
            for _ in range(7)
        ]
        ratio = statistics.median(theirs / ours for theirs, ours in times)
        print(f"{settings['method']} on a user's tic-tac-toe takes {ratio:.2f}× the time on ours")


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    if sys.argv[1:]:
        one_size(int(sys.argv[1]))
    else:
        listing()
        growth()
        training()

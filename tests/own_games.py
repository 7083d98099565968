"""Games that aren't marks in a line, and a naive second opinion on any such game."""

import random
import runpy
from functools import cache

import numpy as np

from noughts.games.catalog import game_of

from helpers import ROOT

FOLDER = ROOT / "examples" / "games"
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
OTHER = {"X": "O", "O": "X"}
SIDES = {"X": 1, "O": -1, None: 0}


def path_of(name):
    """What a user types for an example, such as Morris."""
    (file,) = (file for file in FOLDER.glob("*.py") if f"class {name}:" in file.read_text("utf-8"))
    return f"{file}:{name}"


def example(name):
    return runpy.run_path(path_of(name).rpartition(":")[0])[name]


@cache
def loaded(name):
    """An example or a class of this file, listed once for all the tests."""
    return game_of(globals()[name]() if name in globals() else path_of(name))


def has_line(board):
    return any(board[a] == board[b] == board[c] != "." for a, b, c in LINES)


class TicTacToe:
    def start(self):
        return "." * 9

    def turn(self, board):
        return "X" if board.count(".") % 2 else "O"

    def moves(self, board):
        return [square + 1 for square in range(9) if board[square] == "."]

    def play(self, board, square):
        return board[: square - 1] + self.turn(board) + board[square:]

    def winner(self, board):
        return OTHER[self.turn(board)] if has_line(board) else None


class Notakto(TicTacToe):
    def play(self, board, square):
        return board[: square - 1] + "X" + board[square:]

    def winner(self, board):
        return self.turn(board) if has_line(board) else None


class Wild(TicTacToe):
    def moves(self, board):
        return {(mark, square) for square in super().moves(board) for mark in "XO"}

    def play(self, board, move):
        return board[: move[1] - 1] + move[0] + board[move[1] :]


class LiftedFirst(example("Disappearing")):
    def moves(self, position):
        x, o, turn = position
        taken = x[-2:] + o if turn == "X" else x + o[-2:]
        return [square for square in range(1, 10) if square not in taken]


class Maze:
    """A random game on a few positions, with extra turns, and with cycles or without."""

    def __init__(self, seed, cycles=True):
        rng = random.Random(seed)
        size = rng.randint(6, 30)
        self.turns = ["X", *rng.choices("XO", k=size - 1)]
        self.ends = {
            at: rng.choice(["X", "O", None])
            for at in range(2, size)
            if rng.random() < 0.15 or at == size - 1
        }
        self.doors = [
            {
                f"door {n}": rng.randrange(0 if cycles else at + 1, size)
                for n in range(rng.randint(1, 3))
            }
            if at not in self.ends
            else {}
            for at in range(size)
        ]

    def start(self):
        return 0

    def turn(self, at):
        return self.turns[at]

    def moves(self, at):
        return set(self.doors[at])

    def play(self, at, door):
        return self.doors[at][door]

    def winner(self, at):
        return self.ends.get(at)

    def features(self, at):
        return [at == place for place in range(len(self.doors))]


class Naive:
    """Plain sets and dicts. An agent is a function from a position to its possible moves."""

    def __init__(self, game):
        self.game, self.start, self.after = game, game.start(), {}
        waiting = [self.start]
        for at in waiting:
            if at not in self.after:
                moves = [] if game.winner(at) else game.moves(at)
                self.after[at] = {move: game.play(at, move) for move in moves}
                waiting += self.after[at].values()

    def options(self, at, seat=None, agent=None):
        is_agents = agent and self.after[at] and self.game.turn(at) == seat
        return [self.after[at][move] for move in (agent(at) if is_agents else self.after[at])]

    def attractor(self, winner, chooses, seat=None, agent=None):
        """By position, the plies in which `winner` wins, where `chooses` says who helps it to."""
        plies, ply = {at: 0 for at in self.after if self.game.winner(at) == winner}, 0
        while new := [
            at
            for at in self.after
            if at not in plies
            and self.after[at]
            and (any if chooses(at) else all)(to in plies for to in self.options(at, seat, agent))
        ]:
            ply += 1
            plies |= dict.fromkeys(new, ply)
        return plies

    def forced(self, winner):
        return self.attractor(winner, lambda at: self.game.turn(at) == winner)

    def values(self):
        x, o = self.forced("X"), self.forced("O")
        return {at: (at in x) - (at in o) for at in self.after}

    def shortest_loss(self, agent, seat):
        return self.attractor(OTHER[seat], lambda at: True, seat, agent).get(self.start)

    def always_wins(self, agent, seat):
        return self.start in self.attractor(seat, lambda at: False, seat, agent)

    def odds(self, agent, seat):
        """The agent's chances of a win and of a loss against random moves, by a matrix's power."""
        places = {at: place for place, at in enumerate(self.after)}
        steps = np.zeros((len(places), len(places)))
        for at, place in places.items():
            options = self.options(at, seat, agent) or [at]
            np.add.at(steps[place], [places[to] for to in options], 1 / len(options))
        last = np.linalg.matrix_power(steps, 1 << 24)[0]
        winners = np.array([self.game.winner(at) for at in places])
        return last[winners == seat].sum(), last[winners == OTHER[seat]].sum()

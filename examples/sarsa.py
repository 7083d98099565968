"""A learner of your own. Copy this file, change it, and name it in config.yaml:

learner: mine
learners:
  mine: {method: "sarsa.py:Sarsa", epsilon: 0.2}
"""

import numpy as np


class Sarsa:
    """It plays itself, with some moves chosen at random. It shifts the value of each move towards
    the result if the game has ended, and otherwise towards minus the value of the reply.
    """

    rating_meaning = "A rating estimates the result, from −1 to 1, if both sides go on exploring."

    def __init__(self, game, rng, epsilon=0.1, step_size=0.3):
        # Each argument after `rng` is a setting. Take all randomness from `rng`, a numpy Generator.
        self.game, self.rng = game, rng
        self.epsilon, self.step_size = epsilon, step_size
        self.values = {}  # for each board met so far, a value for each square

    def train(self, start, stop):
        """Play the games from number `start` up to `stop`."""
        game = self.game
        for episode in range(start, stop):
            board = game.start(episode)  # a tuple: 1 for X, -1 for O and 0 for a blank
            square = self.choose(board)
            while square is not None:
                after = game.play(board, square)
                if game.moves(after):
                    reply = self.choose(after)
                    target = -self.values[after][reply]  # good for them is bad for the mover
                else:
                    reply = None
                    target = game.turn(board) * game.result(after)
                values = self.values[board]
                values[square] += self.step_size * (target - values[square])
                board, square = after, reply

    def choose(self, board):
        """Usually a move of the highest value, and sometimes any legal one (ε-greedy)."""
        values = self.values.setdefault(board, [0.0] * self.game.squares)
        moves = self.game.moves(board)
        if self.rng.random() >= self.epsilon:
            best = max(values[square] for square in moves)
            moves = [square for square in moves if values[square] == best]
        return moves[int(self.rng.random() * len(moves))]

    def rate(self, boards):
        """A number for each square of each board. The agent plays the highest legal ones."""
        unknown = [0.0] * self.game.squares
        return [self.values.get(tuple(board), unknown) for board in boards.tolist()]

    def state(self):
        """All that it has learned, as named arrays. `rng` is saved for you."""
        boards = np.array(list(self.values), dtype=np.int8)
        return {"boards": boards, "values": np.array(list(self.values.values()))}

    def restore(self, state):
        boards = map(tuple, state["boards"].tolist())
        self.values = dict(zip(boards, state["values"].tolist(), strict=True))

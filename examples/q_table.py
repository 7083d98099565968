"""A learner of your own for any game, with cycles and extra turns. Name it in config.yaml:

learner: mine
learners:
  mine: {method: "q_table.py:QTable", epsilon: 0.2}
"""

import numpy as np


class QTable:
    """It plays itself, with some moves chosen at random. It shifts the value of each move towards
    the result if the game has ended, and otherwise towards the best value that follows.
    """

    rating_meaning = "A rating estimates the result, from −1 to 1, and shrinks with each ply to it."

    def __init__(self, game, rng, epsilon=0.3, step_size=0.5, discount=0.95):
        self.game, self.rng = game, rng
        self.epsilon, self.step_size, self.discount = epsilon, step_size, discount
        self.values = {}  # by a position's key and a move's name

    def values_in(self, position):
        key = self.game.key(position)
        return {move: self.values.get((key, str(move)), 0.0) for move in self.game.moves(position)}

    def train(self, start, stop):
        game = self.game
        for episode in range(start, stop):
            position = game.start(episode)
            for _ in range(game.most_plies):  # a game may never end
                values = self.values_in(position)
                move = self.choose(values)
                after = game.play(position, move)
                for_x = game.result(after)
                if game.moves(after):  # the same side may be to move again
                    for_x = self.discount * game.turn(after) * max(self.values_in(after).values())
                error = game.turn(position) * for_x - values[move]
                self.values[game.key(position), str(move)] = values[move] + self.step_size * error
                position = after
                if not game.moves(position):
                    break

    def choose(self, values):
        moves = list(values)
        if self.rng.random() >= self.epsilon:
            moves = [move for move in moves if values[move] == max(values.values())]
        return moves[int(self.rng.random() * len(moves))]

    def rate(self, positions):
        return [self.values_in(position) for position in positions]

    def state(self):
        return {"moves": np.array(list(self.values), str), "values": list(self.values.values())}

    def restore(self, state):
        moves = map(tuple, state["moves"].tolist())
        self.values = dict(zip(moves, state["values"].tolist(), strict=True))

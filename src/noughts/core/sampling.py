"""Seeded positions of a game that is too large to list."""

import numpy as np

from noughts.core.game import Game
from noughts.randomness import Rng, uniforms
from noughts.support.arrays import Boards, Floats


def sample_positions(game: Game, strengths: Floats, rng: Rng) -> Boards:
    """One unfinished position from each of many games, spread as evenly as can be over the plies.

    A game's strength is the chance that a move is chosen by a short search, and not at random.
    """
    games = len(strengths)
    boards, playing = game.start(games), np.arange(games)
    picked, weights = boards.copy(), np.zeros(games)
    for _ in range(game.most_plies):
        if not len(playing):
            break
        # Each game keeps one position so far (reservoir sampling). A rare ply counts for more.
        weights[playing] += 1 / len(playing)
        takes = uniforms(rng, len(playing)) * weights[playing] <= 1 / len(playing)
        picked[playing[takes]] = boards[takes]

        legal = game.legal(boards)
        scores = uniforms(rng, legal.size).reshape(legal.shape)
        if (thinks := uniforms(rng, len(playing)) < strengths[playing]).any():
            depth = 2 if game.scale.moves < game.actions else 1  # where moves are few
            scores[thinks] = scores[thinks] / 10 + game.look_ahead(boards[thinks], depth)
        boards = game.after(boards, np.where(legal, scores, -np.inf).argmax(axis=1))
        goes_on = game.legal(boards).any(axis=1)
        boards, playing = boards[goes_on], playing[goes_on]
    return picked

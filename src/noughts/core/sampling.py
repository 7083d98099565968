"""Seeded positions of a game that is too large to list."""

import numpy as np

from noughts.games.lines import rules
from noughts.games.lines.board import Board
from noughts.games.lines.lookahead import rate_moves
from noughts.randomness import Rng, uniforms
from noughts.support.arrays import Boards, Floats


def sample_positions(board: Board, strengths: Floats, rng: Rng) -> Boards:
    """One unfinished position from each of many games, spread as evenly as can be over the plies.

    A game's strength is the chance that a move is chosen by a short search, and not at random.
    """
    games = len(strengths)
    boards, playing = np.zeros((games, board.squares), dtype=np.int8), np.arange(games)
    picked, weights = boards.copy(), np.zeros(games)
    while len(playing):
        # Each game keeps one position so far (reservoir sampling). A rare ply counts for more.
        weights[playing] += 1 / len(playing)
        takes = uniforms(rng, len(playing)) * weights[playing] <= 1 / len(playing)
        picked[playing[takes]] = boards[takes]

        scores = uniforms(rng, boards.size).reshape(boards.shape)
        if (thinks := uniforms(rng, len(playing)) < strengths[playing]).any():
            depth = 2 if board.gravity else 1
            scores[thinks] = scores[thinks] / 10 + rate_moves(board, boards[thinks], depth)
        legal = rules.legal_squares(board, boards)
        boards = rules.after(boards, np.where(legal, scores, -np.inf).argmax(axis=1))
        goes_on = rules.legal_squares(board, boards).any(axis=1)
        boards, playing = boards[goes_on], playing[goes_on]
    return picked

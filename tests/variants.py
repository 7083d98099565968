"""Small boards drawn at random, and agents on the referee's strings as the library takes them."""

import random
from itertools import product

import numpy as np

from noughts.games.lines.board import Board

from referee import after, mover

board_of = Board.model_validate


def _small_boards(rng):
    for gravity, misere in product([False, True], repeat=2):
        sizes = range(6, 13 if gravity else 9)
        shapes = [(r, c) for r in range(1, 7) for c in range(2, 6) if r * c in sizes]
        for rows, columns in rng.sample(shapes, 2):
            line = rng.randint(2, min(3, max(rows, columns)))
            yield Board(rows=rows, columns=columns, line=line, gravity=gravity, misere=misere)


SMALL_BOARDS = list(_small_boards(random.Random(0)))


def as_boards(texts):
    return np.array([["O.X".index(mark) - 1 for mark in text] for text in texts], dtype=np.int8)


def answer_of(agent):
    """The agent as an `Answer`, with its squares equally likely."""

    def answer(boards):
        chances = np.zeros(boards.shape)
        for row, cells in zip(chances, boards.tolist(), strict=True):
            squares = agent("".join(".XO"[cell] for cell in cells))
            row[squares] = 1 / len(squares)
        return chances

    return answer


def fallible(referee, seed, slips=0.1):
    """An agent that plays one or two best moves, but any move in a share of the positions."""

    def agent(text):
        rng, free, seat = random.Random(f"{seed} {text}"), referee.free(text), mover(text)
        best = [s for s in free if referee.value(after(text, s), seat) == referee.value(text, seat)]
        return sorted(set(rng.choices(free if rng.random() < slips else best, k=2)))

    return agent

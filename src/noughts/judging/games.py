"""Games between two agents, played side by side by asking each about many boards at once."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from noughts.agents.agent import Agent, MoveError
from noughts.agents.walk import Answer, legal_chances
from noughts.game import rules
from noughts.game.board import Board
from noughts.randomness import Rng, uniforms
from noughts.support.arrays import Boards, Bools, Ints

FORFEIT = -1


class Games(NamedTuple):
    """Each array is per game."""

    lines: Ints  # shape (games, squares): the squares played, from 1, and then zeros
    results: Ints  # for X
    first_is_x: Bools
    faults: dict[int, MoveError]  # by game: how its loser crashed, hung or broke the rules
    opening_plies: int = 0


def draw_squares(board: Board, answer: Answer, boards: Boards, rng: Rng) -> Ints:
    """Per board: a square drawn with the agent's chances, or `FORFEIT`."""
    totals = np.column_stack(legal_chances(board, answer, boards)).cumsum(axis=1)
    draws = uniforms(rng, len(boards)) * totals[:, -1]
    squares = (totals <= draws[:, None]).sum(axis=1)
    return np.where(squares < board.squares, squares, FORFEIT)


class Contender:
    """An agent at play. Code that fails loses the game in hand, and starts again for the others."""

    def __init__(self, agent: Agent, rng: Rng) -> None:
        self.agent, self._rng = agent, rng
        self.seconds, self.moves = 0.0, 0
        self._running = ExitStack()
        self._answer: Answer | None = None

    def move(self, boards: Boards) -> tuple[Ints, dict[int, MoveError]]:
        """A square for each board, and by row any error behind a `FORFEIT`."""
        squares, faults = np.full(len(boards), FORFEIT), {}
        waiting = [np.arange(len(boards))] if len(boards) else []
        while waiting:
            rows = waiting.pop()
            try:
                squares[rows] = self._ask(boards[rows])
            except MoveError as error:
                self.stop()
                failed = rows[(boards[rows] == error.position).all(axis=1).argmax()]
                faults[int(failed)] = error
                waiting += list(rows[rows != failed, None])  # one at a time, as more may fail
        return squares, faults

    def stop(self) -> None:
        """Its next move is from a fresh start."""
        self._running.close()
        self._answer = None

    def _ask(self, boards: Boards) -> Ints:
        if self._answer is None:
            self._answer = self._running.enter_context(self.agent.new_game())
        began = perf_counter()
        squares = draw_squares(self.agent.board, self._answer, boards, self._rng)
        self.seconds, self.moves = self.seconds + perf_counter() - began, self.moves + len(boards)
        return squares


def play_games(
    pair: tuple[Contender, Contender],
    openings: Ints,
    first_is_x: Bools,
    mapping: Callable[..., Iterator[Any]] = map,
) -> Games:
    """A game from each opening. With a pool's `map`, both agents think at once."""
    board, (count, given) = pair[0].agent.board, openings.shape
    games = Games(
        np.zeros((count, board.squares), np.int8), np.zeros(count, np.int8), first_is_x, {}, given
    )
    boards, playing = np.zeros((count, board.squares), np.int8), np.arange(count)
    games.lines[:, :given] = openings
    for squares in openings.T:
        boards = rules.after(boards, squares - 1)
    for ply in range(given, board.squares):
        is_firsts = first_is_x[playing] == (ply % 2 == 0)
        shares, squares = (is_firsts, ~is_firsts), np.zeros(len(playing), np.int64)
        answers = mapping(Contender.move, pair, [boards[share] for share in shares])
        for share, (chosen, faults) in zip(shares, answers, strict=True):
            squares[share] = chosen
            games.faults.update({int(playing[share][row]): faults[row] for row in faults})
        moved = squares != FORFEIT
        games.results[playing[~moved]] = -((-1) ** ply)
        playing, boards = playing[moved], rules.after(boards[moved], squares[moved])
        games.lines[playing, ply], games.results[playing] = (
            squares[moved] + 1,
            rules.results(board, boards),
        )
        goes_on = rules.legal_squares(board, boards).any(axis=1)
        playing, boards = playing[goes_on], boards[goes_on]
        if not len(playing):
            break
    for contender in pair:
        contender.stop()
    return games

"""An agent's moves as rows: every wrong one, or whatever it plays in given positions."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from noughts.agents.agent import Agent
from noughts.compiled import compiled
from noughts.game.board import SEATS, Board
from noughts.game.graph import Graph
from noughts.game.solver import minimax
from noughts.judging.causes import forfeit_chances, wrong_moves
from noughts.judging.proof import turns_reached
from noughts.judging.verdict import columns_of
from noughts.support.arrays import Floats, Ints

COLUMNS = ["seat", "board", "played", "right", "kind", "reached_by"]
WITH_GRAVITY = ["played_column", "right_columns", "reached_by_columns"]


class Mistake(NamedTuple):
    """Squares count from 1."""

    seat: str
    board: str
    played: int | None  # None for a forfeit that names no square
    right: list[int]  # the moves that keep the position's value, or for a slow win, win at once
    kind: str  # blunder, missed_win, slow_win or forfeit; empty if the move is right
    reached_by: list[int] | None  # None if the agent's own play never leads there

    def record(self, board: Board) -> dict[str, Any]:
        """A row of `header`, with each list as numbers and spaces."""
        played = [self.played] if self.played else []
        row = self._asdict() | {"right": _text(self.right), "reached_by": _text(self.reached_by)}
        if board.gravity:
            row["played_column"] = next(iter(columns_of(played, board) or []), None)
            row["right_columns"] = _text(sorted(columns_of(self.right, board) or []))
            row["reached_by_columns"] = _text(columns_of(self.reached_by or [], board))
        return row


def header(board: Board) -> list[str]:
    return COLUMNS + WITH_GRAVITY * board.gravity


def _text(numbers: list[int] | None) -> str:
    return " ".join(map(str, numbers or []))


def kind_of(worth: int, best: int, passes_win: bool) -> str:
    """What is wrong with a legal move, given its result and the best move's for the mover."""
    if worth < best:
        return "blunder" if worth < 0 else "missed_win"
    return "slow_win" if passes_win else ""


def mistakes(agent: Agent) -> Iterator[Mistake]:
    """Every wrong move that it can come to make, earliest plies first. Rows are made as needed."""
    graph, value = agent.graph, minimax(agent.graph)
    slips, delays = wrong_moves(agent, value)
    faulty = graph.any_move(slips | delays) | (forfeit_chances(graph, agent.policy) > 0)
    met = np.any([turns_reached(graph, agent.policy, SEATS[seat]) for seat in agent.seats], axis=0)
    return (row for row in moves_at(agent, np.flatnonzero(faulty & met)) if row.kind)


def moves_at(agent: Agent, positions: Ints) -> Iterator[Mistake]:
    """Each move that it may make in these unfinished positions, right or wrong."""
    graph, value, board = agent.graph, minimax(agent.graph), agent.graph.board
    arrivals = {side: _arrivals(graph, agent.policy, side) for side in SEATS.values()}
    forfeits = forfeit_chances(graph, agent.policy)
    for position in positions.tolist():
        side, moves = int(graph.turn[position]), graph.moves(position)
        about = "X" if side == 1 else "O", board.text(graph.code[position])
        squares, children = (graph.square[moves] + 1).tolist(), graph.child[moves]
        worths, best = (side * value[children]).tolist(), side * int(value[position])
        right = [square for square, worth in zip(squares, worths, strict=True) if worth == best]
        winning = (graph.square[moves][side * graph.result[children] == 1] + 1).tolist()
        game = _game_to(graph, arrivals[side], position)
        for move, square, worth in zip(moves, squares, worths, strict=True):
            if agent.policy[move] > 0:
                kind = kind_of(worth, best, bool(winning) and square not in winning)
                own = list(agent.histories[move]) if move in agent.histories else game
                yield Mistake(*about, square, winning if kind == "slow_win" else right, kind, own)
        if forfeits[position]:
            tried = agent.fouls.get(position)
            yield Mistake(*about, None if tried is None else tried + 1, right, "forfeit", game)


def _game_to(graph: Graph, arrivals: Ints, position: int) -> list[int] | None:
    squares = []
    while position:
        if arrivals[position, 0] < 0:
            return None
        position, square = arrivals[position].tolist()
        squares.append(square + 1)
    return squares[::-1]


@compiled
def _arrivals(graph: Graph, policy: Floats, side: int) -> Ints:
    """Per position: the position and the square of a move that can lead there, or -1."""
    arrivals = np.full((len(graph.code), 2), -1, dtype=np.int32)
    for position in range(len(graph.code)):
        if position == 0 or arrivals[position, 0] >= 0:
            for move in range(graph.first[position], graph.first[position + 1]):
                child = graph.child[move]
                if arrivals[child, 0] < 0 and (graph.turn[position] != side or policy[move] > 0):
                    arrivals[child, 0], arrivals[child, 1] = position, graph.square[move]
    return arrivals

"""An agent's wrong moves: every one, those in given positions, or the one that lost a game."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from noughts.agents.agent import Agent, Line, TableAgent
from noughts.agents.corrections import NODES_ON_TRUST, needs, walk_seat
from noughts.agents.strategy import Effort
from noughts.agents.walk import Paced
from noughts.compiled import compiled
from noughts.core.graph import Graph
from noughts.core.oracle import Minimax, Oracle, oracle_of
from noughts.games.lines import rules
from noughts.games.lines.board import SEATS, Board
from noughts.games.lines.listing import is_enumerable
from noughts.games.lines.solver import UNKNOWN
from noughts.judging.causes import forfeit_chances, plain_causes, wrong_moves
from noughts.judging.proof import turns_reached
from noughts.judging.seats import FatalMove
from noughts.support.arrays import Boards, Bools, Floats, Ints

COLUMNS = ["seat", "board", "played", "right", "kind", "reached_by"]
WITH_GRAVITY = ["played_column", "right_columns", "reached_by_columns"]
LOST = "already_lost"
_AT_ONCE = 512  # positions, where the oracle needn't search
_NODES = 200_000  # for a search of each move of a losing game


class Mistake(NamedTuple):
    """Squares count from 1."""

    seat: str
    board: str
    played: int | None  # None for a forfeit that names no square
    right: list[int]  # the moves that keep the position's value, or for a slow win, win at once
    kind: str  # blunder, missed_win, slow_win, forfeit or already_lost; empty if the move is right
    reached_by: Line | None  # None if the agent's own play isn't known to lead there

    def record(self, board: Board) -> dict[str, Any]:
        """A row of `header`, with each list as numbers and spaces."""
        row = self._asdict() | {"right": _text(self.right), "reached_by": _text(self.reached_by)}
        if board.gravity:
            row["played_column"] = self.played and board.column_of(self.played)
            row["right_columns"] = _text(sorted(map(board.column_of, self.right)))
            row["reached_by_columns"] = _text(board.columns_of(self.reached_by or []))
        return row


def header(board: Board) -> list[str]:
    return COLUMNS + WITH_GRAVITY if board.gravity else COLUMNS


def _text(numbers: list[int] | None) -> str:
    return " ".join(map(str, numbers or []))


def mistakes(agent: TableAgent) -> Iterator[Mistake]:
    """Every wrong move that it can come to make, earliest plies first. Rows are made as needed."""
    slips, delays = wrong_moves(agent, Minimax(agent.graph).by_position)
    rows = moves_at(agent, _reached(agent, slips | delays))
    return (row for row in rows if row.kind not in ("", LOST))


def mistaken_positions(agent: Agent) -> Boards:
    """Where its own play leads it to give up value. On a large board, the first 100,000 or so."""
    board = agent.board
    if is_enumerable(board):
        table = agent.tabulated()
        slips, _ = wrong_moves(table, Minimax(table.graph).by_position)
        return _reached(table, slips)
    solver = oracle_of(board)
    wanted = needs(solver, agent.seats) or dict.fromkeys(agent.seats, 0)
    effort = Effort(corrections=100_000)
    walks = [
        walk_seat(agent, seat, wanted[seat], effort, solver, NODES_ON_TRUST) for seat in wanted
    ]
    return rules.to_boards(board, *np.concatenate([walk.mistakes() for walk in walks]).T)


def _reached(agent: TableAgent, moves: Bools) -> Boards:
    """The boards that it can reach, and in which it may make one of these moves or forfeit."""
    graph = agent.graph
    faulty = graph.any_move(moves) | (forfeit_chances(graph, agent.policy) > 0)
    met = np.any([turns_reached(graph, agent.policy, SEATS[seat]) for seat in agent.seats], axis=0)
    return graph.boards(np.flatnonzero(faulty & met))


def moves_at(agent: Agent, boards: Boards) -> Iterator[Mistake]:
    """Each move that it may make in these unfinished positions, right or wrong.

    Code is asked at once, so that its errors come first. A position is solved when it is wanted.
    """
    if not len(boards):
        return iter(())
    if isinstance(agent, TableAgent):
        parts = np.array_split(boards, len(boards) // _AT_ONCE + 1)
        answers = (
            [agent.answer(part) for part in parts] if agent.source else map(agent.answer, parts)
        )
        return _with_games(agent, _scored(Minimax(agent.graph), parts, answers))
    chances = Paced(agent.answer)(boards)
    return _scored(oracle_of(agent.board), boards[:, None], chances[:, None])


def _scored(
    oracle: Oracle, parts: Iterable[Boards], answers: Iterable[Floats]
) -> Iterator[Mistake]:
    board = oracle.board
    for boards, chances in zip(parts, answers, strict=True):
        legal, turns = rules.legal_squares(board, boards), rules.turns(boards)
        values = oracle.values(boards)
        right = np.zeros_like(legal)  # in a lost position no move is
        right[values >= 0] = oracle.keeps_value(boards[values >= 0], values[values >= 0]) == 1
        rows, squares = np.nonzero(legal)
        children, wins = rules.after(boards[rows], squares), np.zeros_like(legal)
        wins[legal] = rules.results(board, children) == turns[rows]
        kinds = np.where(wins.any(axis=1, keepdims=True) & ~wins, "slow_win", "").astype(object)
        wrong = legal & ~right & (chances > 0) & (values >= 0)[:, None]
        kinds[values < 0] = LOST
        kinds[wrong] = np.where(oracle.values(children[wrong[legal]]) > 0, "blunder", "missed_win")
        forfeits = ~np.isclose(chances.sum(axis=1, where=legal), 1, rtol=0, atol=1e-9)
        for row, cells in enumerate(boards.tolist()):
            about = "X" if turns[row] == 1 else "O", "".join(".XO"[cell] for cell in cells)
            for square in _squares(legal[row] & (chances[row] > 0)):
                kind = kinds[row, square - 1]
                better = wins[row] if kind == "slow_win" else right[row]
                yield Mistake(*about, square, _squares(better), kind, None)
            if forfeits[row]:
                tried = next(iter(_squares(~legal[row] & (chances[row] > 0))), None)
                yield Mistake(*about, tried, _squares(right[row]), "forfeit", None)


def _squares(marked: Any) -> list[int]:
    return [square for square, is_marked in enumerate(marked.tolist(), 1) if is_marked]


def _with_games(agent: TableAgent, rows: Iterable[Mistake]) -> Iterator[Mistake]:
    graph, text, position, game = agent.graph, "", 0, None
    arrivals = {seat: _arrivals(graph, agent.policy, side) for seat, side in SEATS.items()}
    for row in rows:
        if text != (text := row.board):
            position = graph.position_of(text)
            game = _game_to(arrivals[row.seat], position)
        moves = graph.moves(position) if agent.histories else ()
        move = next((m for m in moves if graph.square[m] + 1 == row.played), -1)
        own = agent.histories.get(move)
        yield row._replace(reached_by=game if own is None else list(own))


def _game_to(arrivals: Ints, position: int) -> Line | None:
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


def fatal_move(
    oracle: Oracle, side: int, line: Line, seconds: float | None = 2.0
) -> FatalMove | None:
    """The last move that lost a position that was not lost, if the oracle sees that far back.

    It is the last, since the opponent may have let an earlier one go unpunished.
    """
    positions = rules.positions_of(oracle.board, line)
    forfeit = bool(rules.legal_squares(oracle.board, positions[-1:]).any())
    for before in reversed(range(0 if side == 1 else 1, len(line) + forfeit, 2)):
        (values,) = oracle.move_values(positions[before : before + 1], _NODES, seconds)
        is_known = UNKNOWN not in values or values.max() == 1
        better = _squares(values == values.max()) if is_known else []
        if forfeit:
            return FatalMove(before + 1, None, better, forfeit=True)
        if values.max() >= 0 and values[line[before] - 1] == -1:
            x, o = rules.to_masks(positions[before : before + 1])
            shown = plain_causes(oracle.board, x, o, np.array([line[before] - 1]))
            causes = [cause for cause in shown if shown[cause].item()]
            return FatalMove(before + 1, line[before], better, causes=causes)
        if UNKNOWN in values or values.max() >= 0:
            break
    return None

"""Games between two agents: asked about many boards at once, or simulated from two tables."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from noughts.agents.agent import Agent, MoveError, TableAgent, forfeit_chance
from noughts.agents.walk import Answer, legal_chances
from noughts.compiled import compiled, kernel
from noughts.core.graph import Graph
from noughts.core.odds import endings
from noughts.games.lines import rules
from noughts.games.lines.board import Board
from noughts.games.lines.solver import UNKNOWN, Solver
from noughts.randomness import Rng, uniform, uniforms
from noughts.support.arrays import Boards, Bools, Floats, Ints
from noughts.support.errors import InputError

FORFEIT = -1

_GAMES_PER_CALL = 1 << 24  # compiled code hears Ctrl-C only when it returns

_USUAL_PLIES = 4
_FEWEST_CANDIDATES, _MOST_CANDIDATES = 100, 3000
_NODES, _MOST_NODES_EACH = 1_000_000, 50_000
_FEWEST_BALANCED = 10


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


@kernel
def draw_move(graph: Graph, policy: Floats, position: int, rng: Rng) -> int:
    """One of the position's moves, with the policy's probabilities, or -1 for a forfeit."""
    remaining, chosen = uniform(rng), -1
    for move in range(graph.first[position], graph.first[position + 1]):
        if policy[move] > 0 and remaining >= 0:
            chosen = move
        remaining -= policy[move]
    return -1 if remaining >= 0 and forfeit_chance(graph, policy, position) > 0 else chosen


def simulate(graph: Graph, x: Floats, o: Floats, games: int, rng: Rng) -> Ints:
    """Counts of games, shape (openings + 1, plies + 1, 3): by opening, by length, by result.

    The last row is for the games that X forfeits without an opening.
    """
    counts = np.zeros((len(graph.moves(0)) + 1, len(graph.ply_start) - 1, 3), dtype=np.int64)
    for done in range(0, games, _GAMES_PER_CALL):
        _count(graph, x, o, min(_GAMES_PER_CALL, games - done), rng, counts)
    return counts


def recorded(graph: Graph, x: Floats, o: Floats, games: int, rng: Rng) -> tuple[Ints, Ints]:
    """The same games one by one: their squares from 1, padded with zeros, and their results."""
    lines = np.zeros((games, len(graph.ply_start) - 1), dtype=np.int8)
    results = _record(graph, x, o, rng, lines)
    return lines, results


def by_square(x: TableAgent, o: TableAgent) -> Floats:
    """The exact chances of what `simulate` counts, with a row for every square."""
    graph, squares = x.graph, x.board.squares
    chances = np.zeros((squares + 1, squares + 1, 3))
    for move in graph.moves(0):
        ends = x.policy[move] * endings(graph, x.policy, o.policy, int(graph.child[move]))
        chances[graph.square[move], : len(ends)] = ends
    chances[-1, 0, 2] = forfeit_chance(graph, x.policy, 0)
    return chances


@compiled
def _count(graph: Graph, x: Floats, o: Floats, games: int, rng: Rng, counts: Ints) -> None:
    moves = np.empty(len(graph.ply_start), dtype=np.int64)
    for _ in range(games):
        plies, result = _play(graph, x, o, rng, moves)
        counts[moves[0], plies, 1 - result] += 1


@compiled
def _record(graph: Graph, x: Floats, o: Floats, rng: Rng, lines: Ints) -> Ints:
    moves, results = np.empty(len(graph.ply_start), np.int64), np.empty(len(lines), np.int8)
    for game in range(len(lines)):
        plies, results[game] = _play(graph, x, o, rng, moves)
        for ply in range(plies):
            lines[game, ply] = graph.square[moves[ply]] + 1
    return results


@kernel
def _play(graph: Graph, x: Floats, o: Floats, rng: Rng, moves: Ints) -> tuple[int, int]:
    """One game, into `moves`. Returns its plies and its result."""
    position, plies = 0, 0
    while graph.first[position] < graph.first[position + 1]:
        moves[plies] = draw_move(graph, o if plies % 2 else x, position, rng)
        if moves[plies] < 0:
            return plies, -graph.turn[position]
        position, plies = graph.child[moves[plies]], plies + 1
    return plies, graph.result[position]


def outcome(chances: Floats | None, counts: Ints) -> dict[str, Any]:
    """Exact and simulated results side by side, summed over all axes but the last."""
    shares = [None] * 3 if chances is None else chances.reshape(-1, 3).sum(axis=0).tolist()
    p_x, p_draw, p_o = shares
    x_wins, draws, o_wins = counts.reshape(-1, 3).sum(axis=0).tolist()
    return {
        **{"p_x": p_x, "p_draw": p_draw, "p_o": p_o},
        **{"games": x_wins + draws + o_wins, "x_wins": x_wins, "draws": draws, "o_wins": o_wins},
    }


def usual_plies(board: Board) -> int:
    """Few enough that no opening ends the game."""
    return min(_USUAL_PLIES, 2 * board.line - 2)


def random_openings(board: Board, games: int, plies: int, rng: Rng) -> tuple[Ints, Boards]:
    """The squares of each, from 1, and its board. Those that end the game are left out."""

    def any_move(boards: Boards) -> Floats:
        legal = rules.legal_squares(board, boards)
        return np.asarray(legal / legal.sum(axis=1, keepdims=True))

    lines, boards = np.zeros((games, 0), np.int8), np.zeros((games, board.squares), np.int8)
    while lines.shape[1] < plies and len(lines):
        squares = draw_squares(board, any_move, boards, rng)
        lines, boards = np.column_stack([lines, squares + 1]), rules.after(boards, squares)
        goes_on = rules.legal_squares(board, boards).any(axis=1)
        lines, boards = lines[goes_on], boards[goes_on]
    return lines.astype(np.int8), boards


def balanced_openings(board: Board, wanted: int, plies: int, rng: Rng) -> Ints:
    """Up to so many that lead to different positions.

    Those that the solver soon shows to be won or lost are left out, unless that leaves too few.
    """
    if not plies:
        return np.zeros((1, 0), dtype=np.int8)
    candidates = min(max(3 * wanted, _FEWEST_CANDIDATES), _MOST_CANDIDATES)
    lines, boards = random_openings(board, candidates, plies, rng)
    if not len(lines):
        raise InputError(
            f"no random game on {board.name} outlasted {plies} plies. Open with fewer."
        )
    distinct = np.sort(np.unique(boards, axis=0, return_index=True)[1])
    values = Solver(board).values(boards[distinct], min(_NODES // len(distinct), _MOST_NODES_EACH))
    balanced = distinct[np.isin(values, (0, UNKNOWN))]
    return lines[
        (balanced if len(balanced) >= min(wanted, _FEWEST_BALANCED) else distinct)[:wanted]
    ]

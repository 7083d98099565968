"""The corrected walk: follow an agent's moves and every reply, and correct each fatal move.

A move is fatal if it gives up the result that the seat needs. The best-rated moves that don't
take its place. So an agent with its corrections gets that result against every defence.
"""

import numpy as np

from noughts.agents.agent import Agent, Basis, Line
from noughts.agents.depth_first import walk_depth_first
from noughts.agents.strategy import ENTRY, Effort, Strategy
from noughts.agents.walk import Walker, best_rated, legal_chances
from noughts.core.oracle import Oracle, game_value, oracle_of
from noughts.games.lines import rules
from noughts.games.lines.board import SEATS, Board
from noughts.games.lines.solver import UNKNOWN, Solver
from noughts.games.lines.symmetry import mirror
from noughts.support.arrays import Boards, Bools, Floats, Masks, Records
from noughts.support.errors import InputError
from noughts.support.heartbeat import beat
from noughts.support.wording import count, listed

NODES_ON_TRUST = 5000  # enough to find mistakes to learn from
_BOARDS_AT_ONCE = 2048
_AMPLE_EFFORT = Effort(questions=30_000_000)
_SHARE_FOR_ONE_MOVE = 250  # of the solver's nodes, so that a hopeless walk ends early


def walk_seat(
    agent: Agent,
    seat: str,
    need: int,
    effort: Effort,
    oracle: Oracle | None = None,
    nodes_on_trust: int | None = None,
) -> Strategy:
    """With no `oracle` nothing is corrected, and the walk ends at a game that falls short.

    It also ends at a move that the solver can't settle. But given `nodes_on_trust`, it spends only
    so many on each move and goes on, which finds mistakes where no walk could be completed.
    """
    if agent.compiled_walk:
        search = oracle if isinstance(oracle, Solver) else Solver(agent.board)
        corrects = oracle is not None
        walk = agent.compiled_walk
        return walk_depth_first(walk, agent.is_symmetric, search, seat, need, effort, corrects)
    return _ByPly(agent, seat, need, effort, oracle, nodes_on_trust).run()


def needs(oracle: Oracle, seats: tuple[str, ...]) -> dict[str, int]:
    """What best play gets, for each seat that it doesn't lose. Empty if that isn't known."""
    value = game_value(oracle)
    values = {} if value is None else {seat: SEATS[seat] * value for seat in seats}
    return {seat: need for seat, need in values.items() if need >= 0}


class _ByPly:
    """For any agent: it is asked about many boards at once, and the solver about every move."""

    def __init__(
        self,
        agent: Agent,
        seat: str,
        need: int,
        effort: Effort,
        oracle: Oracle | None,
        nodes_on_trust: int | None,
    ) -> None:
        self._agent, self._seat, self._need, self._effort = agent, seat, need, effort
        self._oracle, self._goes_on_trust = oracle, nodes_on_trust is not None
        self._nodes_a_move = nodes_on_trust or effort.nodes // _SHARE_FOR_ONE_MOVE
        self._last_node = effort.nodes + (oracle.nodes if oracle else 0)
        self._entries: list[Records] = [np.zeros(0, ENTRY)]
        self._asked = self._corrections = 0
        self._is_sure = True

    def run(self) -> Strategy:
        walker, worst = Walker(self._agent.board, SEATS[self._seat]), 1
        while not walker.finished and self._may_go_on(len(walker.waiting)):
            if len(walker.waiting):
                walker.ask(self._answer, _BOARDS_AT_ONCE)
                continue
            ended = (walker.moves == 0) & (walker.forfeit == 0)
            worst = min(worst, (walker.side * walker.result[ended]).min(initial=1))
            self._is_sure &= worst >= self._need and not walker.forfeit.any()
            walker.advance()
        board, entries = walker.board, np.concatenate(self._entries)
        if self._agent.is_symmetric:
            mover, other = (_mirrored(board, entries[name]) for name in ("mover", "other"))
            is_lower = (entries["mover"] < mover) | (entries["mover"] == mover) & (
                entries["other"] <= other
            )
            entries = entries[is_lower]
        wins = rules.open_squares(board, entries["mover"] | entries["other"])
        wins &= np.uint64(0) if board.misere else rules.completing(board, entries["mover"])
        takes_wins = not (entries["moves"] & ~wins)[wins != 0].any()
        return Strategy(
            self._seat,
            is_complete=bool(walker.finished and self._is_sure),
            entries=entries[wins == 0] if takes_wins else entries,
            positions=int((wins == 0).sum()),
            may_draw=bool(worst == 0),
            is_mirrored=self._agent.is_symmetric,
            takes_wins=takes_wins,
        )

    def _may_go_on(self, waiting: int) -> bool:
        beat(0)
        return (
            (self._is_sure or self._goes_on_trust)
            and self._asked + waiting <= self._effort.questions
            and self._corrections < self._effort.corrections
            and not (self._oracle and self._oracle.nodes >= self._last_node)
        )

    def _answer(self, boards: Boards) -> Floats:
        board, entries = self._agent.board, np.zeros(len(boards), ENTRY)
        chances, forfeit = legal_chances(board, self._agent.answer, boards)
        if self._oracle:
            wrong = (forfeit > 0) | self._fatal(boards, chances > 0).any(axis=1)
            legal = rules.legal_squares(board, boards[wrong])
            keeping = legal & ~self._fatal(boards[wrong], legal)
            wrong[wrong], keeping = keeping.any(axis=1), keeping[keeping.any(axis=1)]
            if wrong.any():
                ratings = np.where(keeping, self._agent.rate(boards[wrong]), -np.inf)
                chances[wrong] = best_rated(board, boards[wrong], ratings)
            entries["is_corrected"] = wrong
        entries["mover"], entries["other"] = rules.movers_first(*rules.to_masks(boards))
        entries["moves"] = rules.pack(chances > 0)
        self._entries.append(entries)
        self._asked += len(boards)
        self._corrections += int(entries["is_corrected"].sum())
        return chances

    def _fatal(self, boards: Boards, moves: Bools) -> Bools:
        assert self._oracle
        rows, squares = np.nonzero(moves)
        children, fatal = rules.after(boards[rows], squares), np.zeros_like(moves)
        found = self._oracle.reaches(children, 1 - self._need, self._nodes_a_move)
        self._is_sure &= UNKNOWN not in found
        fatal[rows, squares] = found == 1
        return fatal


class Corrected(Agent):
    """An agent with its corrections. Everywhere else it plays as it did."""

    def __init__(self, agent: Agent, effort: Effort = _AMPLE_EFFORT) -> None:
        self.name, self.board, self.seats = agent.name, agent.board, agent.seats
        self._agent, self.caveats = agent, agent.caveats
        oracle = oracle_of(agent.board)
        wanted = needs(oracle, agent.seats)
        walks = {s: walk_seat(agent, s, n, effort, oracle) for s, n in wanted.items()}
        self.own_corrections = self._walks = walks
        if not wanted or not all(found.is_complete for found in walks.values()):
            raise InputError(_why_not(agent, bool(wanted)))
        # From the marks of the side to move, and those of the other, to the moves that it makes.
        self.corrections: dict[tuple[int, int], int] = {}
        for found in self._walks.values():
            entries = found.entries[found.entries["is_corrected"]]
            columns = [entries[name] for name in ("mover", "other", "moves")]
            images = [_mirrored(self.board, column) for column in columns]
            for parts in (images, columns) if found.is_mirrored else (columns,):
                mover, other, moves = (part.tolist() for part in parts)
                self.corrections |= zip(zip(mover, other, strict=True), moves, strict=True)
        counts = {seat: found.corrections for seat, found in self._walks.items()}
        self.notes = (*agent.notes, _note(counts))

    def answer(self, boards: Boards) -> Floats:
        chances = self._agent.answer(boards)
        movers, others = rules.movers_first(*rules.to_masks(boards))
        keys = zip(movers.tolist(), others.tolist(), strict=True)
        masks = np.array([self.corrections.get(key, 0) for key in keys], np.uint64)
        moves = rules.unpack(self.board, masks)
        corrected = moves.any(axis=1)
        chances[corrected] = moves[corrected] / moves[corrected].sum(axis=1, keepdims=True)
        return chances

    def basis(self, seat: str) -> Basis:
        return self._agent.basis(seat)

    def loses(self, side: int, line: Line) -> bool:
        is_corrected = any(SEATS[seat] == side for seat in self._walks)
        return not is_corrected and self._agent.loses(side, line)

    def quick_proof(self, seat: str, effort: Effort) -> Strategy | None:
        return self._walks.get(seat) or self._agent.quick_proof(seat, effort)


def _mirrored(board: Board, masks: Masks) -> Masks:
    return rules.pack(rules.unpack(board, masks)[:, mirror(board)])


def _why_not(agent: Agent, is_solved: bool) -> str:
    if not is_solved:
        return f"corrections need the game's value, and {agent.board.name} is too hard to solve."
    return (
        f"{agent.name} reaches too many positions, or too hard ones, to find all its corrections. "
        "Train it for longer, or choose a smaller board."
    )


def _note(counts: dict[str, int]) -> str:
    made = listed(f"{count(number, 'correction')} as {seat}" for seat, number in counts.items())
    return (
        f"This is the agent with {made}: positions in which the solver's choice replaces its own."
    )

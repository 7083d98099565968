"""The part of a game that an agent can reach, walked a little at a time and then proved."""

import numpy as np

from noughts.agents.walk import Answer, Walker
from noughts.core.game import SEATS, Game, Links
from noughts.core.graph import Graph, join_plies
from noughts.core.odds import Odds, game_odds
from noughts.core.policy import uniform_policy
from noughts.core.proof import Proof, prove
from noughts.support.arrays import Floats, Ints

# Measured peaks: a move that is kept until the proof is done, and one that is being made.
_BYTES_KEPT, _BYTES_IN_HAND = 44, 64


class Reach:
    def __init__(self, game: Game, seat: str) -> None:
        self.seat, self._walker = seat, Walker(game, SEATS[seat])
        self.safe_plies = 0  # no game of up to this length is a loss
        self.positions = 1
        self._turns: list[Ints] = []
        self._results: list[Ints] = []
        self._links: list[Links] = []
        self._chances: list[Floats] = []
        self._lost = False

    @property
    def decided(self) -> bool:
        return self._lost or self._walker.finished

    def bytes_needed(self) -> int:
        """What it holds, with room for the next step and for the proof."""
        kept = sum(len(link.child) for link in self._links)
        walker = self._walker
        asking = len(walker.waiting) > 0
        in_hand = len(walker.moves) if asking else int(np.bitwise_count(walker.moves).sum())
        met = walker.game.scale.position_bytes * (self.positions + in_hand * (not asking))
        return _BYTES_KEPT * kept + _BYTES_IN_HAND * in_hand + met

    def step(self, answer: Answer, batch: int) -> None:
        """Ask about one batch of positions, or go on to the next ply."""
        walker = self._walker
        if len(walker.waiting):
            asked = walker.waiting[:batch]
            walker.ask(answer, batch)
            self._lost = bool(walker.forfeit[asked].any())
            return
        self._turns.append(walker.turn)
        self._results.append(walker.result)
        links, chances = walker.advance()
        self._links.append(links)
        self._chances.append(chances)
        self.positions += len(walker.result)
        self._lost = bool((walker.result == -walker.side).any())
        self.safe_plies += not self.decided

    def proof(self) -> tuple[Proof, Odds | None]:
        """Once decided: the proof and, if the walk is complete, the odds against `random`.

        With no values to go by, only the proof's worst result and losing line mean anything.
        """
        graph, policy = self._subgraph()
        proof = prove(graph, graph.result, policy, self.seat)
        if self._lost:
            return proof, None
        odds = game_odds(graph, policy, policy)
        return proof, odds if self.seat == "X" else Odds(*reversed(odds))

    def _subgraph(self) -> tuple[Graph, Floats]:
        """All that was walked, and a policy that is the agent's on its turns, else uniform."""
        walker, turns, results, links = self._walker, self._turns, self._results, self._links
        if self._lost:  # the last ply is a dead end, in which a forfeit counts as a lost game
            turns = [*turns, walker.turn]
            results = [*results, np.where(walker.forfeit > 0, -walker.side, walker.result)]
            none = walker.game.advance(walker.layer, walker.plies, np.zeros_like(walker.moves))
            links = [*links, none[0]]
        codes = np.zeros(self.positions, dtype=np.int64)  # these positions may not fit in one
        graph = Graph.of(walker.game, join_plies(codes, turns, results, links))
        policy = uniform_policy(graph)
        policy[graph.per_move(graph.turn == walker.side)] = np.concatenate([[], *self._chances])
        return graph, policy

"""Every player against every other, and the two bots' stat sheets."""

from itertools import product
from pathlib import Path

from noughts.arrays import Bools, Floats
from noughts.game.agent import Agent
from noughts.game.graph import Graph
from noughts.game.policy import greedy
from noughts.judging.matches import outcome, simulate, stat_sheet
from noughts.judging.odds import endings
from noughts.judging.records import proof_record
from noughts.learning.checkpoint import load_checkpoint
from noughts.pipeline.stages.arguments import MappedGraph, write_json
from noughts.players.catalog import TRAINED, hunt, player, split_hunters
from noughts.published import MATCH_GAMES
from noughts.randomness import stream


def round_robin(
    graph: MappedGraph,
    players: list[str],
    games: int,
    seed: int,
    checkpoint: list[Path],
    results: Path,
) -> None:
    def entrant(name: str) -> Agent:
        hunters, prey = split_hunters(name)
        if prey == TRAINED:
            return hunt(load_checkpoint(checkpoint[0], graph).agent(prey), hunters)
        return player(name, graph)

    # On the largest boards a policy takes 400 MB, so all wait their turn packed small.
    proofs, packed = [], {}
    for name in players:
        agent = entrant(name)
        proofs.append({"player": name, **proof_record(agent)})
        packed[name] = _pack(agent)
        del agent

    pairings = []
    for x, o in product(players, repeat=2):
        policies = _unpack(graph, packed[x]), _unpack(graph, packed[o])
        counts = simulate(graph, *policies, games, stream(seed, "tournament", x, o))
        pairings.append({"x": x, "o": o, **outcome(endings(graph, *policies, 0), counts)})
    write_json(results, {"players": proofs, "pairings": pairings})


def two_bots(graph: MappedGraph, seed: int, sheets: Path) -> None:
    """The published match, and the same with the best safe answer to `cpu2` in place of `cpu1`."""
    prey = player("cpu2", graph)
    challengers = [player(name, graph) for name in ("cpu1", "hunter:cpu2")]
    write_json(
        sheets, [stat_sheet(challenger, prey, MATCH_GAMES, seed) for challenger in challengers]
    )


def _pack(agent: Agent) -> Bools:
    return agent.policy > 0


def _unpack(graph: Graph, offered: Bools) -> Floats:
    return greedy(graph, offered.astype(float))

"""Every player against every other, and the two bots' stat sheets."""

from itertools import product
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from noughts.game.agent import Agent
from noughts.judging.matches import outcome, simulate, stat_sheet
from noughts.judging.odds import endings
from noughts.judging.records import proof_record
from noughts.learning.checkpoint import load_checkpoint
from noughts.pipeline.stages.arguments import MappedGraph, write_json
from noughts.players.catalog import TRAINED, hunt, player, split_hunters
from noughts.randomness import stream
from noughts.replication.published import MATCH_GAMES
from noughts.support.arrays import Floats


def round_robin(
    graph: MappedGraph,
    players: list[str],
    own_names: list[str],
    games: int,
    seed: int,
    checkpoint: list[Path],
    own_policies: list[Path],
    results: Path,
) -> None:
    def entrant(name: str) -> Agent:
        if name == TRAINED:
            return load_checkpoint(checkpoint[0], graph).agent(name)
        if name not in own_names:
            return player(name, graph)
        with np.load(own_policies[own_names.index(name)]) as saved:
            return Agent(name, graph, saved["policy"], saved["policy"], saved["known"])

    proofs, shelf = [], {}
    for name in players:
        hunters, prey = split_hunters(name)
        agent = hunt(entrant(prey), hunters)
        proofs.append({"player": name, **proof_record(agent)})
        shelf[name] = _shelve(agent.policy, results.parent)
        del agent

    pairings = []
    for x, o in product(players, repeat=2):
        policies = _take_down(shelf[x]), _take_down(shelf[o])
        counts = simulate(graph, *policies, games, stream(seed, "tournament", x, o))
        pairings.append({"x": x, "o": o, **outcome(endings(graph, *policies, 0), counts)})
    write_json(results, {"players": proofs, "pairings": pairings})


def two_bots(graph: MappedGraph, seed: int, sheets: Path) -> None:
    """The published match, and the same with the best safe answer to `cpu2` in place of `cpu1`."""
    prey = player("cpu2", graph)
    challengers = [player(name, graph) for name in ("cpu1", "hunter:cpu2")]
    write_json(sheets, [stat_sheet(agent, prey, MATCH_GAMES, seed) for agent in challengers])


def _shelve(policy: Floats, folder: Path) -> IO[bytes]:
    """On the largest boards a policy takes 400 MB, so each waits its turn on disk."""
    file = TemporaryFile(dir=folder)  # noqa: SIM115 (it goes when the job ends)
    policy.tofile(file)
    file.flush()
    return file


def _take_down(file: IO[bytes]) -> Floats:
    return np.asarray(np.memmap(file, dtype=np.float64, mode="c"))

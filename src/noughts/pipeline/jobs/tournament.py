"""Every player against every other."""

import json
from itertools import product
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from noughts.agents.agent import Basis, Doubt, TableAgent
from noughts.agents.catalog import TRAINED, hunt, player, split_hunters
from noughts.core.graph import Graph
from noughts.core.odds import endings
from noughts.games.catalog import GameSettings
from noughts.judging.judge import proof_record
from noughts.judging.matches import outcome, simulate
from noughts.learning.checkpoint import load_checkpoint
from noughts.pipeline.jobs.graph import open_graph
from noughts.randomness import stream
from noughts.support.arrays import Floats
from noughts.support.errors import InputError
from noughts.support.files import write_json


def round_robin(
    board: GameSettings,
    graph: Path,
    players: list[str],
    own_names: list[str],
    games: int,
    seed: int,
    checkpoint: list[Path],
    own_policies: list[Path],
    results: Path,
) -> None:
    game = open_graph(board, graph)

    def entrant(name: str) -> TableAgent | None:
        if name == TRAINED:
            return load_checkpoint(checkpoint[0], game).table(name)
        if name not in own_names:
            return player(name, game)
        return _own_agent(name, game, own_policies[own_names.index(name)])

    proofs, shelf = [], {}
    for name in players:
        hunters, prey = split_hunters(name)
        if agent := entrant(prey):
            agent = hunt(agent, hunters)
            proofs.append({"player": name, **proof_record(agent)})
            shelf[name] = _shelve(agent.policy, results.parent)
        del agent
    if not shelf:
        raise InputError("none of the tournament's players could be read. Try `noughts verify`.")

    pairings = []
    for x, o in product(shelf, repeat=2):
        policies = _take_down(shelf[x]), _take_down(shelf[o])
        counts = simulate(game, *policies, games, stream(seed, "tournament", x, o))
        pairings.append({"x": x, "o": o, **outcome(endings(game, *policies, 0), counts)})
    write_json(results, {"players": proofs, "pairings": pairings})


def _own_agent(name: str, game: Graph, file: Path) -> TableAgent | None:
    with np.load(file) as saved:
        if not saved.files:  # it failed
            return None
        agent = TableAgent(name, game, saved["policy"], saved["policy"], saved["known"])
        told = json.loads(str(saved["told"]))
    bases: dict[str, Basis] = dict.fromkeys(agent.seats, "data")
    agent.bases = bases | {seat: Doubt(stop, "", True) for seat, stop in told["stops"].items()}
    agent.histories = dict(told["histories"])
    return agent


def _shelve(policy: Floats, folder: Path) -> IO[bytes]:
    """On the largest boards a policy takes 400 MB, so each waits its turn on disk."""
    file = TemporaryFile(dir=folder)  # noqa: SIM115 (it goes when the job ends)
    try:
        file.write(np.ascontiguousarray(policy).data)  # `tofile` would lose the reason for an error
        file.flush()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from None
    return file


def _take_down(file: IO[bytes]) -> Floats:
    return np.asarray(np.memmap(file, dtype=np.float64, mode="c"))

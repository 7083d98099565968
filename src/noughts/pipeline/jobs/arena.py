"""The tournament on a board that is too large to list: a job for each pairing, and their tables."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from noughts.adapters.loading import load_agent
from noughts.adapters.options import flags_as_settings, make_reading
from noughts.agents.agent import Agent
from noughts.agents.catalog import TRAINED
from noughts.games.catalog import GameSettings
from noughts.judging.arena import Pairing, faults_of, play_pairing
from noughts.judging.matches import balanced_openings, outcome, usual_plies
from noughts.judging.ratings import standings
from noughts.learning.checkpoint import load_checkpoint
from noughts.learning.method import Method
from noughts.pipeline.jobs.graph import open_game
from noughts.randomness import stream
from noughts.reporting.csv_files import write_table
from noughts.support.errors import InputError
from noughts.support.files import read_json, write_arrays


def play(
    board: GameSettings,
    entrants: list[tuple[str, dict[str, Any]]],
    learner: Method | None,
    games: int,
    seed: int,
    graph: Path,
    checkpoint: list[Path],
    records: list[Path],
    pairing: Path,
) -> str:
    """An entrant is an agent's name and its options. `records` are those of a user's agents."""
    game = open_game(board, graph)

    def entered(spec: str, options: dict[str, Any]) -> Agent:
        if spec == TRAINED:
            return load_checkpoint(checkpoint[0], game, learner).agent(TRAINED)
        return load_agent(spec, game, make_reading(options))

    try:
        first, second = (entered(*entrant) for entrant in entrants)
    except InputError:
        if not any("error" in read_json(record) for record in records):
            raise
        write_arrays(pairing, {})
        return "not played: agent_errors.csv says why"
    openings = balanced_openings(game, games, usual_plies(game), stream(seed, "openings"))
    played = play_pairing(first, second, 2 * games, openings, seed)
    arrays = {"counts": played.counts, "points": played.points, "keys": played.keys}
    arrays["faults"] = json.dumps(played.faults)
    write_arrays(pairing, {name: np.array(part) for name, part in arrays.items()})
    return f"seconds a move: {played.seconds[0]:.3g} and {played.seconds[1]:.3g}"


def arena_tables(
    pairs: list[tuple[str, str]],
    results: list[Path],
    tournament: Path,
    players: Path,
) -> None:
    found = {pair: one for pair, file in zip(pairs, results, strict=True) if (one := _read(file))}
    if not found:
        raise InputError("a tournament needs two players that can be read. Try `noughts verify`.")
    names = list(dict.fromkeys(name for pair in found for name in pair))
    by_place = {
        (names.index(first), names.index(second)): found[first, second] for first, second in found
    }
    games = [
        {"x": x, "o": o, **outcome(None, counts)}
        for pair, one in found.items()
        for (x, o), counts in zip((pair, pair[::-1]), one.counts, strict=True)
    ]
    write_table(pd.DataFrame(games), tournament)
    rows, _, sentence = standings(names, by_place)
    table = pd.DataFrame(rows).drop(columns="seconds_per_move")  # so that it repeats exactly
    faults = [faults_of(names.index(name), by_place) for name in table["agent"]]
    table["forfeits"] = [one.total() for one in faults]
    table["error"] = [flags_as_settings(next(iter(one), "")) for one in faults]
    table["notes"] = [sentence, *[""] * (len(table) - 1)]
    write_table(table, players)


def _read(path: Path) -> Pairing | None:
    with np.load(path) as file:
        if not file.files:
            return None
        faults = [Counter(one) for one in json.loads(str(file["faults"]))]
        points, keys = (bytearray(file[name].tobytes()) for name in ("points", "keys"))
        return Pairing(file["counts"], points=points, keys=keys, faults=faults)

"""Make a champion from the last checkpoint of a config's run, in a clean checkout:

./run training --configfile examples/qubic.yaml
./run python benchmarks/champions.py examples/qubic.yaml src/noughts/champions/qubic.npz
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

from noughts.agents.corrected import own_walks
from noughts.agents.corrections import walk_seat
from noughts.agents.walk import Effort
from noughts.games.lines import position_table, rules
from noughts.learning.champions import read_champion
from noughts.learning.checkpoint import find_checkpoint, load_checkpoint
from noughts.learning.method import agent_of
from noughts.pipeline.config import load_settings

TABLE = ("table.mover", "table.other", "table.total")


def moves_in(agent, entries):
    """Return the agent's moves in the positions of a walk as X."""
    parts = np.array_split(entries, 1 + len(entries) // 100_000)
    boards = (rules.to_boards(agent.game, part["mover"], part["other"]) for part in parts)
    return np.concatenate([rules.pack(agent.answer(some) > 0) for some in boards])


def prune_table(run, proof):
    """Keep only the entries that decide a move of the proof, which therefore stays as it is."""
    state, table = dict(run.model.state()), run.model.table
    images, kept = run.model.network.shape.images, np.zeros(len(state[TABLE[0]]), np.bool_)
    while len(kept):
        run.model.restore(state | {name: state[name][kept] for name in TABLE})
        changed = proof.entries[
            moves_in(agent_of(run.model), proof.entries) != proof.entries["moves"][:, 0]
        ]
        if not len(changed):
            break
        boards = rules.to_boards(run.game, changed["mover"], changed["other"])
        children = position_table.lowest_images(images, *rules.children(run.game, boards)[2:])
        found = position_table.indices_of(table, *children)
        kept[found[found >= 0]] = True


def main(config, file):
    assert not subprocess.check_output(["git", "status", "--porcelain", "src/**.py", config])
    settings = load_settings([config], {})
    run = load_checkpoint(find_checkpoint(f"checkpoint:{settings.episodes}"))
    assert (run.learner, run.seed) == (settings.learners[settings.learner], settings.seed)
    proof = walk_seat(agent_of(run.model), "X", 1, Effort())
    if proof.is_complete:
        prune_table(run, proof)
    else:
        proof = own_walks(agent_of(run.model), Effort())["X"]
    stored = proof.entries[proof.entries["is_corrected"]]
    made = {
        "board": run.game.model_dump(),
        "learner": run.learner.model_dump(),
        "seed": run.seed,
        "played": run.played,
        "config": config.as_posix(),
        "config_text": config.read_text(),
        "commit": subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip(),
    }
    arrays = {name: array for name, array in run.model.state().items() if name != "coherence"}
    arrays |= {f"corrections.{name}": stored[name].ravel() for name in ("mover", "other", "moves")}
    np.savez_compressed(file, noughts_champion=json.dumps(made), **arrays)
    again = walk_seat(read_champion(file), "X", 1, Effort())
    assert (again.is_complete, again.positions) == (True, proof.positions)
    print(f"{file}: {file.stat().st_size / 1e6:.1f} MB, proved in {again.positions:,} positions,")
    print(f"with {len(arrays[TABLE[0]]):,} in its table and {len(stored):,} stored moves.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

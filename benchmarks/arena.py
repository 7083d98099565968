"""The environments and the arena beside their peers, in one run.

pip install --no-deps kaggle-environments && pip install jsonschema requests
python benchmarks/arena.py
"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import noughts

BOT = """
import random

def agent(obs, config):
    return random.choice([c for c in range(config.columns) if obs.board[c] == 0])
"""


def steps_per_second(env, seconds=3):
    steps, choose, began = 0, random.Random(0).choice, time.perf_counter()
    while time.perf_counter() < began + seconds:
        env.reset()
        for _ in env.agent_iter():
            seen, _, is_over, _, _ = env.last()
            env.step(None if is_over else choose(np.flatnonzero(seen["action_mask"])))
            steps += 1
    return steps / (time.perf_counter() - began)


def environments():
    from pettingzoo.classic import connect_four_v3

    ours, theirs = map(
        steps_per_second, (noughts.pettingzoo_env("connect4"), connect_four_v3.env())
    )
    print(f"Steps a second: {ours:,.0f}, beside {theirs:,.0f}: {ours / theirs:.1f}× (target 3×)")


def matches(bot, games=20_000, their_games=100):
    from kaggle_environments import evaluate

    agents = [f"{bot}:agent"] * 2
    noughts.match(*agents, board="connect4", games=2)  # which loads the compiled code
    began = time.perf_counter()
    noughts.match(*agents, board="connect4", games=games)
    ours, began = games / (time.perf_counter() - began), time.perf_counter()
    evaluate("connectx", [str(bot)] * 2, num_episodes=their_games)
    theirs = their_games / (time.perf_counter() - began)
    print(f"Games a second: {ours:,.0f}, beside {theirs:,.1f}: {ours / theirs:.0f}× (target 30×)")


def scaling(bot):
    for games in (10_000, 100_000):
        words = ["match", *[f"{bot}:agent"] * 2, "--board", "connect4", "--games", str(games)]
        began = time.perf_counter()
        subprocess.run([sys.executable, "-m", "noughts", *words], check=True, capture_output=True)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10
        print(f"{games:,} games: {time.perf_counter() - began:.1f} s, at most {peak} MB so far")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "bot.py")
        file.write_text(BOT)
        scaling(file)
        environments()
        matches(file)

"""The networks beside their targets: `python benchmarks/networks.py [PART...]`.

It needs the group `peers`. The parts are repair, 4x4, libraries and peer. The last two need
PyTorch, and the peer dm-tree too. Compiling is left out of every time but that of 4x4.
"""

import csv
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from noughts.core.graph import graph_of
from noughts.core.minimax import minimax
from noughts.core.odds import greedy
from noughts.core.proof import prove
from noughts.games.lines.board import STANDARD
from noughts.learning.catalog import make_learner
from noughts.learning.environment import reachable_ratings
from noughts.learning.networks.layers import forward
from noughts.learning.training import Training
from noughts.randomness import stream
from noughts.reporting.measures import first, lasting, median

SEEDS = range(1, 21)
GRID = np.arange(20, 3001, 20)
EXAMPLE = Path(__file__).parent.parent / "examples" / "4x4-network.yaml"
PEER_GOAL = 100  # the peer is stopped at this many times our seconds
GRAPH = graph_of(STANDARD)
VALUE = minimax(GRAPH)


def is_unbeatable(policy):
    return all(prove(GRAPH, VALUE, policy, seat, with_line=False).unbeatable for seat in "XO")


def alphazero(starts, seeds=SEEDS, until_first=False):
    """Per seed and point of the grid: whether it is unbeatable. Per seed: seconds until it was."""
    training = Training(GRAPH, make_learner({"method": "alphazero", "starts": starts}), 0)
    training.advance_to(40)
    safe, clock = np.zeros((len(seeds), len(GRID)), bool), np.full(len(seeds), np.inf)
    for row, seed in enumerate(seeds):
        training.restart(seed)
        seconds = 0.0
        for column, games in enumerate(GRID.tolist()):
            started = time.perf_counter()
            training.advance_to(games)
            seconds += time.perf_counter() - started
            safe[row, column] = is_unbeatable(training.policy())
            if safe[row, column]:
                clock[row] = min(clock[row], seconds)
                if until_first:
                    break
    return safe, clock


def repair():
    (safe, seconds), (control, _) = alphazero("mistakes"), alphazero("random")
    print(f"unbeatable at 1,500 games: {safe[:, GRID == 1500].sum()} of 20 (target: 19)")
    print(f"median games until unbeatable: {median(first(safe, GRID)):,.0f} (target: under 1,000)")
    print(f"median seconds until unbeatable: {median(seconds):.2f} (target: under 3)")
    ours, theirs = median(lasting(safe, GRID)), median(lasting(control, GRID))
    bound, theirs = "over " * np.isinf(theirs).item(), min(theirs, GRID[-1])
    print(
        f"median games until it stays so, of {GRID[-1]:,}: {ours:,.0f}, and {bound}{theirs:,.0f} "
        f"with random starts: {bound}{theirs / ours:.1f}× fewer (target: 3×)"
    )


def four_by_four():
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "noughts", "run", "training", "--configfile", EXAMPLE]
        started, peak = time.perf_counter(), 0
        run = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        while run.poll() is None:
            peak = max(peak, _memory(run))
            time.sleep(0.2)
        seconds = time.perf_counter() - started
        with Path(folder, "results/4x4-network/tables/checkpoints.csv").open() as table:
            last = list(csv.DictReader(table))[-1]
    print(
        f"4×4 after {last['games_played']} games: unbeatable is {last['unbeatable']}, in "
        f"{seconds:.0f} s and {peak / 1e9:.1f} GB (target: true, in about 60 s and under 3 GB)"
    )


def _memory(run):
    try:
        return sum(one.memory_full_info().pss for one in [run, *run.children(recursive=True)])
    except psutil.Error:  # one of them has just ended
        return 0


def libraries():
    """One board's outputs and one step of training, which must also agree with PyTorch's."""
    import torch

    torch.set_num_threads(1)
    training = Training(GRAPH, make_learner({"method": "alphazero"}), 1)
    training.advance_to(19)  # a replay, and no step yet
    model = training.model
    batch = model.replay.sample(128, stream(1))
    layers = [torch.tensor(layer, requires_grad=True) for layer in model.weights]
    optimiser = torch.optim.Adam(layers, lr=training.learner.learning_rate)
    planes = np.hstack([batch["view"] > 0, batch["view"] < 0]).astype(np.float32)
    inputs, given = torch.tensor(planes), {name: torch.tensor(batch[name]) for name in batch}

    def outputs(weights, units):
        for layer in weights[:-1]:
            sums = units @ layer[:-1] + layer[-1]
            units = sums.relu() if torch.is_tensor(sums) else np.maximum(sums, 0)
        return units @ weights[-1][:-1] + weights[-1][-1]

    def torch_step():
        found = outputs(layers, inputs)
        logs = found[:, :-1].masked_fill(~given["legal"], -1e9).log_softmax(1)
        losses = (found[:, -1].tanh() - given["result"]) ** 2 - (given["policy"] * logs).sum(1)
        optimiser.zero_grad()
        losses.mean().backward()
        optimiser.step()

    for _ in range(5):
        model.learn(batch)
        torch_step()
    gap = max(abs(a - b.detach().numpy()).max() for a, b in zip(model.weights, layers, strict=True))
    print(f"after five steps the weights are within {gap:.1e} of PyTorch's")
    assert gap < 1e-4

    frozen = [layer.detach() for layer in layers]
    work = {
        "one board, ours from Python": lambda: forward(model.weights, planes[:1]),
        "one board, numpy": lambda: outputs(model.weights, planes[:1]),
        "one board, PyTorch": lambda: outputs(frozen, inputs[:1]),
        "128 boards, ours": lambda: forward(model.weights, planes),
        "128 boards, numpy": lambda: outputs(model.weights, planes),
        "128 boards, PyTorch": lambda: outputs(frozen, inputs),
        "a step of training, ours": lambda: model.learn(batch),
        "a step of training, PyTorch": torch_step,
    }
    with threadpool_limits(1):
        for name, call in work.items():
            print(f"{name}: {min(timeit.repeat(call, number=50, repeat=9)) / 50 * 1e6:.0f} µs")


def peer():
    """OpenSpiel's DQN, one for each seat, with our layers, Adam, and a quicker fall of ε."""
    import torch
    from open_spiel.python import rl_environment
    from open_spiel.python.pytorch.dqn import DQN

    ours = median(alphazero("mistakes", until_first=True)[1])
    torch.set_num_threads(1)  # two are slower, on a network this small
    world = rl_environment.Environment("tic_tac_toe")
    size = world.observation_spec()["info_state"][0]
    changes = {"optimizer_str": "adam", "learning_rate": 0.002, "epsilon_decay_duration": 20_000}
    agents = [DQN(seat, size, 9, (64, 64), **changes) for seat in (0, 1)]

    def rate(boards):
        planes = torch.tensor(np.hstack([boards == 0, boards == -1, boards == 1])).float()
        as_x, as_o = (agent._q_network(planes).detach().numpy() for agent in agents)
        return np.where(boards.sum(axis=1, keepdims=True) == 0, as_x, as_o).astype(float)

    world.reset()
    seen = world.step([0])
    assert seen.observations["info_state"][0][18] == 1, "X's plane is no longer the third"
    seconds, games, there = 0.0, 0, False
    while not there and seconds < PEER_GOAL * ours:
        started = time.perf_counter()
        for _ in range(100):
            step = world.reset()
            while not step.last():
                step = world.step([agents[step.current_player()].step(step).action])
            for agent in agents:
                agent.step(step)
        seconds, games = seconds + time.perf_counter() - started, games + 100
        policy = greedy(GRAPH, reachable_ratings(GRAPH, rate))
        there = is_unbeatable(policy)
    left = sum(prove(GRAPH, VALUE, policy, seat).blunders for seat in "XO")
    print(
        f"ours: unbeatable in a median of {ours:.2f} s. OpenSpiel's DQN, one run: {left} blunders "
        f"after {games:,} games and {seconds:.0f} s. {'' if there else 'Over '}"
        f"{seconds / ours:.0f}× as fast (target: 30×, goal: 100×)"
    )


PARTS = {"repair": repair, "4x4": four_by_four, "libraries": libraries, "peer": peer}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()

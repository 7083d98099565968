"""Proofs in games too large to enumerate, each timed as a user would run it, beside its target.

python benchmarks/large_proofs.py
"""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

EXAMPLES = Path(__file__).parents[1] / "examples"
PAIRING = "--board", "5x5x5", "--seat", "O", "--deterministic"
CASES = [
    ("pairing.py:move", PAIRING, "unbeatable in 180 s, under 3,072 MB"),
    ("pairing.py:slipping", PAIRING, "beatable within the default 300 s"),
    ("four_plies.py:move", ("--board", "connect4"), "beatable in both seats within 300 s"),
]
OUTCOMES = {True: "unbeatable", False: "beatable", None: "undecided"}


def verify(agent: str, *options: str) -> tuple[dict, float, int]:
    """The verdict, the seconds that it took, and the most megabytes of all its processes."""
    command = [sys.executable, "-m", "noughts", "verify", agent, *options, "--json"]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.05)
        return json.load(process.stdout), time.perf_counter() - start, peak >> 20


def main() -> None:
    verify("random", "--board", "connect4")  # compiles, if that is still to do
    for agent, options, target in CASES:
        verdict, seconds, megabytes = verify(str(EXAMPLES / agent), *options)
        print(f"{agent}: {seconds:.0f} s, {megabytes:,} MB. Target: {target}.")
        for seat, found in verdict["seats"].items():
            loss = f", a loss in {len(line)} plies" if (line := found["losing_line"]) else ""
            walked = f"{found['positions_walked']:,} positions walked"
            print(f"  as {seat}: {OUTCOMES[found['unbeatable']]}{loss}; {walked}", flush=True)


if __name__ == "__main__":
    main()

"""How long `noughts verify` takes on a table, and what it costs to refuse a file that expands.

Run with `python benchmarks/tables.py`. Each figure is of a whole process, start-up included.
"""

import bz2
import gzip
import json
import os
import pickle
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

MB = 1 << 20
TARGETS = {
    "tables": "about 1 s, and a verdict (exit 0 or 1)",
    "bombs": "a refusal (exit 2) within seconds",
}


def tables() -> Iterator[tuple[str, bytes]]:
    """Values for every move of all 4,520 positions that have any, and for all 5,478 positions."""
    import numpy as np

    import noughts

    agent = noughts.load("perfect")
    graph, rng = agent.graph, np.random.default_rng(1)
    boards = graph.boards(np.arange(len(graph.turn))).astype(np.int64)
    values = agent.ratings + rng.random(len(agent.ratings)) / 10
    table = {
        position: {int(graph.action[move]): float(values[move]) for move in graph.moves(position)}
        for position in np.flatnonzero(graph.playable)
    }
    moves = [(boards[p], square, q) for p, entry in table.items() for square, q in entry.items()]
    text = list(map(graph.game.text, graph.boards(np.arange(len(graph.code)))))
    yield "map.json", json.dumps({text[p]: entry for p, entry in table.items()}).encode()
    lines = (f"{text[p]},{s},{q}\n" for p, entry in table.items() for s, q in entry.items())
    yield "rows.csv", ("state,action,q\n" + "".join(lines)).encode()
    yield "positions.pkl", pickle.dumps({str(board * 1.0): rng.random() for board in boards})
    nine = {p: np.array([entry.get(s, 0) for s in range(9)]) for p, entry in table.items()}
    yield "arrays.pkl", pickle.dumps({tuple(boards[p].tolist()): q for p, q in nine.items()})
    yield "tuples.pkl", pickle.dumps({(tuple(b.tolist()), s): q for b, s, q in moves})
    yield "numpy-scalars.pkl", pickle.dumps({(tuple(b), s): np.float64(q) for b, s, q in moves})


def bombs() -> Iterator[tuple[str, bytes]]:
    import io

    import numpy as np

    def written(write: Callable[[io.BytesIO], object]) -> bytes:
        write(file := io.BytesIO())
        return file.getvalue()

    def zeros(file: io.BytesIO) -> None:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("q.npy", bytes(300 * MB))

    rows = np.zeros((3_000_000, 9), np.int8)
    yield "rows.npz", written(lambda file: np.savez_compressed(file, keys=rows, values=rows))
    yield "zeros.npz", written(zeros)
    yield "lists.json", b"[" + b"[]," * 2_000_000 + b"[]]"
    yield "zeros.gz", gzip.compress(bytes(100 * MB)) * 20
    yield "zeros.bz2", bz2.compress(bytes(100 * MB))
    yield "rows.csv.gz", gzip.compress(b".........,1,0.5\n" * 3_000_000)
    yield "doubling.pkl", b"\x80\x02}K\0" + b"2\x86" * 60 + b"K\0s."
    for name, step in {
        "numbers": b"K\1",
        "dicts": b"}",
        "memo": b"\x94",
        "tuples": b"\x85",
    }.items():
        yield f"{name}.pkl.gz", gzip.compress(b"\x80\x04N" + step * 20_000_000 + b".")


def write(kind: str, folder: Path) -> list[Path]:
    files = dict({"tables": tables, "bombs": bombs}[kind]())
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return [folder / name for name in files]


def measure(agent: object) -> str:
    start = time.perf_counter()
    command = [sys.executable, "-m", "noughts", "verify", str(agent)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds, busy = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return (
        f"{seconds:5.2f} s ({busy:.2f} s of processor time)  {usage.ru_maxrss / 1024:4.0f} MB  "
        f"exit {os.waitstatus_to_exitcode(status)}"
    )


def main() -> None:
    measure("random")  # compiles
    print(f"{'no file at all':22}{measure('random')}")
    with tempfile.TemporaryDirectory() as folder:
        for kind, target in TARGETS.items():
            print(f"\nTarget: {target}")
            # In a process of its own, since a child's peak memory starts at its parent's.
            with ProcessPoolExecutor(1) as pool:
                paths = pool.submit(write, kind, Path(folder)).result()
            for path in paths:
                print(f"{path.name:22}{measure(path)}", flush=True)


if __name__ == "__main__":
    main()

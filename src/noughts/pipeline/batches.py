"""How the seeds of a study or a sweep are shared out among jobs."""

import re
from pathlib import Path

_SECONDS = 10  # of work in a job, where that is possible: enough to be worth sending to a cluster
_MOST_SEEDS, _MOST_BATCHES = 50, 20  # the second wins


def batch_size(seeds: int, seconds_each: float) -> int:
    return max(min(_MOST_SEEDS, int(_SECONDS / seconds_each)), -(-seeds // _MOST_BATCHES))


def saved_batches(folder: Path) -> list[tuple[int, int]]:
    """The first and last seed of each."""
    names = (re.fullmatch(r"(\d+)-(\d+)", file.stem) for file in folder.glob("*.npz"))
    return [(int(name[1]), int(name[2])) for name in names if name]


def batch_files(folder: Path, seeds: range, size: int) -> list[str]:
    """Files that cover the seeds: those already in `folder`, and new ones for the rest."""
    done = saved_batches(folder)
    files, seed = [], seeds.start
    while seed < seeds.stop:
        next_done = min((first for first, _ in done if first > seed), default=seeds.stop)
        new = seed, min(seed + size, next_done, seeds.stop) - 1
        first, last = min((span for span in done if span[0] <= seed <= span[1]), default=new)
        files.append(str(folder / f"{first}-{last}.npz"))
        seed = last + 1
    return files

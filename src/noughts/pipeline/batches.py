"""How a study's seeds are shared out among jobs."""

from pathlib import Path

_SMALLEST_BATCH = 50  # about ten seconds of work, beside a second to start the job
_MOST_BATCHES = 20


def batch_size(seeds: int) -> int:
    return max(_SMALLEST_BATCH, -(-seeds // _MOST_BATCHES))


def batch_files(folder: Path, seeds: int) -> list[str]:
    """Files that cover seeds 1 to `seeds`: those already in `folder`, and new ones for the rest."""
    size = batch_size(seeds)
    done = dict(sorted(_seed_range(file) for file in folder.glob("[0-9]*-*.npz")))
    files, first = [], 1
    while first <= seeds:
        next_done = min((start for start in done if start > first), default=seeds + 1)
        last = done.get(first, min(first + size - 1, next_done - 1, seeds))
        files.append(str(folder / f"{first}-{last}.npz"))
        first = last + 1
    return files


def _seed_range(file: Path) -> tuple[int, int]:
    first, last = file.stem.split("-")
    return int(first), int(last)

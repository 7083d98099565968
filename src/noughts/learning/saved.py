"""The checkpoints in the cache, and what `checkpoint:N` and `checkpoint:N@RUN` mean."""

from collections.abc import Collection
from pathlib import Path

from noughts.fields import whole_number
from noughts.learning.checkpoint import checkpoint_header
from noughts.support.errors import InputError
from noughts.support.files import CACHE, LATEST_RUN
from noughts.support.seals import checksum_file, is_intact

CHECKPOINT = "checkpoint:"
TRAINING_RUNS = CACHE / "train"


def saved_checkpoints(folder: Path) -> dict[int, Path]:
    files = (file for file in folder.glob("*.npz") if file.stem.isdecimal())
    return dict(sorted((int(file.stem), file) for file in files))


def latest_run() -> str | None:
    return LATEST_RUN.read_text("utf-8", "replace") if LATEST_RUN.is_file() else None


def run_id(folder: Path) -> str:
    """The start of the key that ends a folder's name."""
    return folder.name.rpartition("-")[2][:8]


def find_run(name: str, folders: Collection[Path]) -> Path:
    found = [f for f in folders if name == f.name or (name[3:] and run_id(f).startswith(name))]
    if len(found) != 1:
        problem = "several runs start with" if found else "the cache has no run"
        raise InputError(f"{problem} {name[:80]!r}. `noughts cache list` shows them all.")
    return found[0]


def find_checkpoint(name: str) -> Path:
    count, at, run = name.removeprefix(CHECKPOINT).partition("@")
    try:
        episodes = whole_number(count)
    except InputError as error:
        raise InputError(f"the N of {CHECKPOINT}N {error}") from None
    if at:
        saved = saved_checkpoints(find_run(run, list(TRAINING_RUNS.glob("*/"))))
    else:
        saved = saved_checkpoints(TRAINING_RUNS / (latest_run() or "none"))
    if not saved:
        raise InputError("no agent has been trained in this folder. Run `noughts run training`.")
    if episodes not in saved:
        which, counts = f"run {run}" if at else "the latest run", ", ".join(map(str, saved))
        raise InputError(f"{which} has no checkpoint at {episodes}. Choose from: {counts}.")
    _check_its_place(saved[episodes], episodes)
    return saved[episodes]


def _check_its_place(path: Path, episodes: int) -> None:
    """A file that was copied over another would be judged under the wrong name."""
    held = checkpoint_header(path)["episodes"]
    if held != episodes or (checksum_file(path).exists() and not is_intact(path)):
        problem = f"holds {held:,} games" if held != episodes else "is not the file that was saved"
        raise InputError(f"{path} {problem}, so it is damaged. `noughts run training` rebuilds it.")

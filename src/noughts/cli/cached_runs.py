"""The runs in the cache, for people to see and to remove."""

from collections.abc import Iterable
from pathlib import Path

from rich.filesize import decimal

from noughts.learning.catalog import settings_label
from noughts.learning.checkpoint import checkpoint_header, stored_name
from noughts.learning.saved import TRAINING_RUNS, find_run, latest_run, run_id, saved_checkpoints
from noughts.pipeline.cache import lock, our_files, our_folders, remove, unused_folders
from noughts.pipeline.needs import saved_batches
from noughts.support.errors import InputError
from noughts.support.files import CACHE, read_json
from noughts.support.wording import count

_STUDIED = CACHE / "seeds"
_HEADER = ["run", "learner", "seed", "board", "size", "checkpoints"]


def show_runs() -> None:
    trained = [row for folder in sorted(TRAINING_RUNS.glob("*/")) if (row := _trained(folder))]
    studied = [row for folder in sorted(_STUDIED.glob("*/")) if (row := _studied(folder))]
    if not trained and not studied:
        print(f"{CACHE}/ holds no runs. `noughts run training` makes one.")
        return
    rows = [_HEADER, *trained, *studied]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    print(
        f"\nThe cache holds {_size(our_folders())}, of which {_size(unused_folders())} is unused."
    )
    if trained:
        example = f"checkpoint:{trained[0][-1].split()[-1]}@{trained[0][0].rstrip('*')}"
        print(f"Name a checkpoint as {example}. Without the @ it is of the latest run, marked *.")


def remove_runs(names: list[str], unused: bool) -> None:
    runs = [folder for folder in our_folders() if folder.parent in (TRAINING_RUNS, _STUDIED)]
    folders = {find_run(name.rstrip("*"), runs) for name in names}
    if CACHE.is_dir():
        lock()
    folders |= set(unused_folders() if unused else [])
    size = _size(folders)
    for folder in folders:
        remove(folder)
    print(f"Removed {count(len(folders), 'folder')} of {CACHE}/, {size} in all.")


def _trained(folder: Path) -> list[str] | None:
    saved = saved_checkpoints(folder)
    if not saved:
        return None
    name = run_id(folder) + "*" * (folder.name == latest_run())
    try:
        header = checkpoint_header(saved[min(saved)])
        about = [settings_label(header["learner"]), header["seed"], stored_name(header)]
    except InputError:
        about = ["(damaged)", "", ""]
    return [name, *map(str, about), _size([folder]), " ".join(map(str, saved))]


def _studied(folder: Path) -> list[str] | None:
    """The runs of a study or a sweep keep their measures, but no checkpoints."""
    lengths = sorted(int(inner.name) for inner in folder.glob("[0-9]*/") if saved_batches(inner))
    homes = [folder, *(folder / str(length) for length in lengths)]
    seeds = [seed for home in homes for span in saved_batches(home) for seed in span]
    if not seeds or not (folder / "settings.json").is_file():
        return None
    recipe = read_json(folder / "settings.json")
    board = Path(recipe["after"][0]).name.rpartition("-")[0]
    about = [settings_label(recipe["settings"]["learner"]), f"{min(seeds)}-{max(seeds)}", board]
    longest = recipe["settings"].get("episodes") or lengths[-1]  # version 2 has one length a folder
    kept = f"none: measures up to {longest:,} games"
    return [run_id(folder), *about, _size([folder]), kept]


def _size(folders: Iterable[Path]) -> str:
    files = (path for folder in folders for path in our_files(folder) if path.is_file())
    return decimal(sum(path.stat().st_size for path in files))

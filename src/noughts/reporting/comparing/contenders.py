"""Finding the runs that a name stands for: a learner of the study, a sweep's cell or a folder."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from noughts.agents.catalog import YARDSTICKS
from noughts.fields import Real, checked
from noughts.reporting.csv_files import read_table
from noughts.reporting.findings import best_play
from noughts.reporting.measures import cell_name, spelt, varied
from noughts.support.errors import InputError, unknown
from noughts.support.files import typed_path

_MOST_NAMED = 12


class Contender(NamedTuple):
    """The runs of one learner or cell, a row for each seed."""

    name: str
    learner: str
    cell: dict[str, str]
    runs: pd.DataFrame
    episodes: int
    game: tuple[Any, ...]  # its result with best play, and its ceilings or else its name
    folder: str = ""  # as typed, if it was
    file: Path | None = None  # the table of runs, if they were read from one

    @property
    def label(self) -> str:
        return f"{self.folder.rstrip('/')}/{self.name}" if self.folder else self.name


def in_tables(summary: pd.DataFrame, runs: pd.DataFrame) -> Iterator[Contender]:
    settings = varied(runs)
    keys = ["learner", *settings]
    about = {cell_name(row, keys): row for row in summary.to_dict("records")}
    labels = [cell_name(row, keys) for row in runs[keys].to_dict("records")]
    for label, own in runs.groupby(pd.Series(labels, runs.index), sort=False):
        row = about[str(label)]
        yield Contender(
            name=cell_name(row, settings) or row["learner"],
            learner=row["learner"],
            cell={setting: spelt(row[setting]) for setting in settings},
            runs=own.sort_values("seed"),
            episodes=int(row["episodes"]),
            game=_game(row),
        )


def _game(row: dict[Any, Any]) -> tuple[Any, ...]:
    ceilings = [round(row[f"ceiling_{name}"], 6) for name in YARDSTICKS]
    return best_play(row), *(list(filter(pd.notna, ceilings)) or [row["board"]])


def in_folder(folder: Path) -> list[Contender]:
    found: list[Contender] = []
    for kind in ("study", "sweep"):
        files = [folder / "tables" / name for name in (f"{kind}.csv", f"{kind}_runs.csv")]
        try:
            if files[1].exists():
                found += [one._replace(file=files[1]) for one in in_tables(*map(read_table, files))]
        except (OSError, ValueError, KeyError, TypeError):
            raise InputError(
                f"can't read {files[0]} and {files[1].name} as a run wrote them. "
                f"`noughts run {kind}` writes them again."
            ) from None
    if not found:
        raise InputError(
            f"{folder} holds no study or sweep, and one training run can't show a difference. "
            "Run `noughts run study` or `noughts run sweep` first, or check the folder's name."
        )
    return found


def has_sweep(folder: Path) -> bool:
    return (folder / "tables/sweep_runs.csv").exists()


def holds(folder: Path, names: list[str]) -> bool:
    """Whether each name stands for one learner or cell of this folder."""
    try:
        found = in_folder(folder)
        return all(named(name, found) for name in names)
    except InputError:
        return False


def at_path(path: str) -> list[Contender]:
    """All that a folder holds, or what `FOLDER/NAME` picks from it."""
    folder, _, name = path.rpartition("/")
    if (whole := _as_folder(path)) is not None:
        return [one._replace(folder=path) for one in in_folder(whole)]
    if (parent := _as_folder(folder)) is not None and (parent / "tables").is_dir():
        return [named(name, in_folder(parent))._replace(folder=folder)]
    raise InputError(f"there is no folder {path[:200]}. Name the `output` folder of a run.")


def _as_folder(text: str) -> Path | None:
    try:
        path = typed_path(text)
        return path if path.is_dir() else None
    except (OSError, RuntimeError):  # too long a name, or the home of nobody
        return None


def named(name: str, contenders: list[Contender]) -> Contender:
    """A cell's settings may come in any order, and their values spelt in any usual way."""
    found = [one for one in contenders if one.name == name.strip()]
    if not found and "=" in name:
        pairs = [part.partition("=") for part in re.split(r"[,;]\s*(?=[\w.-]+\s*=)", name)]
        wanted = [(setting.strip(), _plain(value)) for setting, _, value in pairs]
        found = [
            one
            for one in contenders
            if all(key in one.cell and _plain(one.cell[key]) == value for key, value in wanted)
        ]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f"{name} fits {len(found)} cells. Give every varied setting, as in {found[0].name}."
        )
    raise _not_found(name, contenders)


def _not_found(name: str, contenders: list[Contender]) -> InputError:
    cells = [one.name for one in contenders if one.cell]
    learners = [one.name for one in contenders if not one.cell]
    if _as_folder(f"{name}/tables"):
        return InputError(f"{name} is no learner. To name the folder, write {name}/ with a slash.")
    if "=" in name and not cells:
        return InputError(
            f"{name[:200]} names a cell, but there is no sweep there. Run one, "
            "or name its folder, as in FOLDER/CELL."
        )
    if "=" not in name and learners:
        return unknown("learner", name, learners)
    some = "; ".join(cells[:_MOST_NAMED]) + ("; and more" if cells[_MOST_NAMED:] else "")
    return InputError(f"the sweep has no cell {name[:200]!r}. Choose from: {some}.")


def _plain(value: str) -> float | str:
    try:
        return float(checked("", Real, value))
    except InputError:
        return re.sub(r"""[\s"']""", "", value.lower())

"""Comparing learners over many seeds."""

import os
from pathlib import Path

import pandas as pd

from noughts.pipeline.publishing import is_older
from noughts.reporting.comparing import contenders, pairs
from noughts.reporting.measures import DEFAULT_MEASURE, MEASURES
from noughts.reporting.study import Results
from noughts.support.errors import InputError, unknown


def compare(
    *names: str | os.PathLike[str],
    measure: str = DEFAULT_MEASURE,
    results: Results | str | os.PathLike[str] | None = None,
) -> pd.DataFrame:
    """A row for each pair of learners of the study, cells of the sweep, or output folders.

    A name without a slash is looked up in `results`: what `noughts.sweep` returned, or an output
    folder. By default that is the config's `output`, or failing that, `noughts.sweep`'s.
    """
    if not all(isinstance(name, str | os.PathLike) for name in names):
        raise InputError('give each name as text, as in compare("epsilon=0.1", "epsilon=0.5").')
    if len(names) < 2:
        raise InputError("a comparison takes two names or more, such as published and td.")
    if measure not in MEASURES:
        raise unknown("measure", str(measure), MEASURES)

    bare = [name for name in names if isinstance(name, str) and "/" not in name]
    at_hand, caveats = _at_hand(bare, results) if bare else ([], [])
    sides = [
        [contenders.named(str(name), at_hand)]
        if name in bare
        else contenders.at_path(os.fspath(name))
        for name in names
    ]
    caveats += [
        f"{file} is from an earlier run, whose settings or code may have differed from today's."
        for file in dict.fromkeys(one.file for side in sides for one in side)
        if file and is_older(file.parent.parent, f"tables/{file.name}")
    ]
    return pairs.table(sides, measure, caveats)


def _at_hand(
    names: list[str], results: Results | str | os.PathLike[str] | None
) -> tuple[list[contenders.Contender], list[str]]:
    """Those among which the names are looked up, and a caveat if they might mean others."""
    if isinstance(results, Results):
        return list(contenders.in_tables(results.summary, results.runs)), []
    if results:
        return contenders.in_folder(Path(results)), []

    from noughts.api.sweeping import OUTPUT
    from noughts.pipeline.config import load_settings

    folders = list(dict.fromkeys([load_settings().folder, Path(OUTPUT)]))
    fitting = [folder for folder in folders if contenders.holds(folder, names)]
    caveats = [
        f"These runs are from {fitting[0]}. For those in {other}, write {other}/{names[0]}."
        for other in fitting[1:]
    ]
    # Where neither has them, a sweep's cells make the more useful message.
    swept = [folder for folder in folders if "=" in names[0] and contenders.has_sweep(folder)]
    return contenders.in_folder([*fitting, *swept, *folders][0]), caveats

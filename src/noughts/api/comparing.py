"""Comparing learners over many seeds."""

import os
from functools import cache
from pathlib import Path

import pandas as pd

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
    folder. By default that is the config's `output`.
    """
    if not all(isinstance(name, str | os.PathLike) for name in names):
        raise InputError('give each name as text, as in compare("epsilon=0.1", "epsilon=0.5").')
    if len(names) < 2:
        raise InputError("a comparison takes two names or more, such as published and td.")
    if measure not in MEASURES:
        raise unknown("measure", str(measure), MEASURES)

    @cache
    def at_hand() -> list[contenders.Contender]:
        if isinstance(results, Results):
            return list(contenders.in_tables(results.summary, results.runs))
        return contenders.in_folder(Path(results) if results else _configured_output())

    sides = [
        [contenders.named(name, at_hand())]
        if isinstance(name, str) and "/" not in name
        else contenders.at_path(os.fspath(name))
        for name in names
    ]
    return pairs.table(sides, measure)


def _configured_output() -> Path:
    from noughts.pipeline.config import load_settings

    return load_settings().folder

"""The tables, figure and README of the experiment on repair."""

from functools import partial
from pathlib import Path

import numpy as np

from noughts.core.graph import graph_of
from noughts.games.lines.board import STANDARD
from noughts.learning.method import Method
from noughts.pipeline.jobs.runs import read_runs
from noughts.pipeline.publishing import signed
from noughts.reporting import repair, study
from noughts.reporting.csv_files import read_table, write_table
from noughts.reporting.figures.study import repairs
from noughts.reporting.figures.style import save
from noughts.reporting.look import Look
from noughts.support.files import write_text


def repair_tables(
    arms: list[tuple[str, Method, str]],
    seeds: range,
    coarse: tuple[int, ...],
    batches: list[Path],
    clocks: list[Path],
    summary: Path,
    runs: Path,
    curves: Path,
    table: Path,
    comparisons: Path,
    seconds: Path,
) -> None:
    """An arm is a name, a learner and the folder of its runs."""
    groups = [study.Group(name, one, read_runs(batches, at, seeds)) for name, one, at in arms]
    found = study.tabulate(
        groups, study.yardsticks(graph_of(STANDARD)) | {"board": "3x3x3"}, coarse
    )
    # Written as a study is, so that `noughts compare` reads them.
    write_table(found.summary, summary)
    write_table(found.runs, runs)
    write_table(found.curves, curves)
    write_table(repair.table(groups, found.summary), table)
    write_table(repair.comparisons(found), comparisons)
    write_table(repair.seconds(found.summary, [dict(np.load(file)) for file in clocks]), seconds)


def repair_report(
    look: Look,
    names: list[str],
    table: Path,
    curves: Path,
    comparisons: Path,
    figure: list[Path],
    readme: Path,
    findings: Path,
) -> None:
    arms, pairs = read_table(table), read_table(comparisons)
    save(partial(repairs, arms, read_table(curves), pairs), figure, look)
    write_text(readme, signed(repair.readme(arms, pairs, look.formats), names))
    write_text(findings, "".join(f"{line}\n" for line in repair.findings(arms, pairs)))

"""Gather a study's batches into its tables, and judge the published claims."""

from pathlib import Path

import numpy as np
import pandas as pd

from noughts.pipeline.stages.arguments import AnyLearner, Json
from noughts.replication.claims import claims_table
from noughts.reporting import study as report
from noughts.reporting import tables
from noughts.reporting.csv_files import write_table
from noughts.support.arrays import Records


def study_tables(
    learners: dict[str, AnyLearner],
    keys: dict[str, str],
    as_built: list[str],
    seeds: int,
    batches: list[Path],
    facts: Json,
    replay: list[Json],
    study: Path,
    study_runs: Path,
    study_curves: Path,
    claims: Path | None = None,
) -> None:
    per_seed, summaries, curves, evidence = [], [], [], {}
    for name, learner in learners.items():
        runs = _load([file for file in batches if file.parent.name == keys[name]], seeds)
        about = {
            "learner": name,
            "method": learner.method,
            "afterstates": learner.shares_afterstates,
            "symmetry": learner.symmetry,
            "best_play": facts["best_play"],
        }
        per_seed.append(report.runs_table(name, runs, facts["ceilings"]))
        summaries.append(about | report.summary(runs, facts["ceilings"]))
        curves.append(report.curves_table(name, runs))
        if name in as_built:
            evidence[name] = report.on_published_checkpoints(runs)

    write_table(pd.concat(per_seed), study_runs)
    write_table(report.with_whole_counts(pd.DataFrame(summaries)), study)
    write_table(pd.concat(curves), study_curves)
    if claims:
        write_table(claims_table(facts, tables.random_games(replay[0]), evidence), claims)


def _load(files: list[Path], seeds: int) -> Records:
    """A cached batch may run past the last seed that is wanted."""
    return np.concatenate([np.load(file)["runs"] for file in files])[:seeds]

# Both networks with each kind of start, always on 3×3. Its results go in repair/.

from pathlib import Path

from noughts.pipeline import publishing
from noughts.pipeline.planning import batch_files, batch_size
from noughts.pipeline.settings import arms
from noughts.support.sources import PACKAGE

REPAIR_SEEDS, REPAIR_GAMES = range(1, settings.repair.seeds + 1), settings.repair.episodes
ARMS, CLOCKS = (
    [Keyed(job, name, learner=one, episodes=REPAIR_GAMES) for name, one in arms().items()]
    for job in ("runs.repair_seeds", "runs.repair_clock")
)
REPAIR_TABLES = Keyed(
    "tables.repair_tables",
    f"{len(REPAIR_SEEDS)}-seeds",
    after=[*ARMS, *CLOCKS],
    arms=[(arm.label, arm.settings["learner"], arm.name) for arm in ARMS],
    seeds=REPAIR_SEEDS,
)
REPAIR_FIGURES = keyed_figures(REPAIR_TABLES)
REPAIR_SUMMARY = Keyed(
    "summary.repair_summary",
    REPAIR_TABLES.label,
    after=[REPAIR_TABLES],
    files=[PACKAGE / "reporting/templates/repair.md.j2"],
    formats=settings.figures.formats,
)
REPAIR_SECONDS = 3e-3 * REPAIR_GAMES  # for one seed, generously
REPAIR_BATCH = batch_size(len(REPAIR_SEEDS), REPAIR_SECONDS)


def arm_named(name, among):
    return next(keyed for keyed in among if keyed.name == name)


rule repair_seeds:
    """Train one network on a batch of seeds, and judge it after every update."""
    output:
        batch=f"{CACHE}/repair_seeds/{{arm}}/{{first}}-{{last}}.npz",
    log:
        f"{CACHE}/repair_seeds/{{arm}}/{{first}}-{{last}}.log",
    resources:
        mem_mb=500,
        runtime=minutes(REPAIR_BATCH * REPAIR_SECONDS),
    run:
        seeds = {"first": int(wildcards.first), "last": int(wildcards.last)}
        arm_named(wildcards.arm, ARMS).call(input, output, log, **seeds)


rule repair_clock:
    output:
        clock=f"{CACHE}/repair_clock/{{arm}}/clock.npz",
    log:
        f"{CACHE}/repair_clock/{{arm}}/job.log",
    resources:
        mem_mb=500,
        runtime=minutes(REPAIR_SECONDS),
    run:
        arm_named(wildcards.arm, CLOCKS).call(input, output, log)


rule repair_tables:
    input:
        batches=lambda _: [
            file for arm in ARMS for file in batch_files(arm.folder, REPAIR_SEEDS, REPAIR_BATCH)
        ],
        clocks=[clock / "clock.npz" for clock in CLOCKS],
    output:
        summary=REPAIR_TABLES / "repair/tables/study.csv",
        runs=REPAIR_TABLES / "repair/tables/study_runs.csv",
        curves=REPAIR_TABLES / "repair/tables/study_curves.csv",
        table=REPAIR_TABLES / "repair/tables/repair.csv",
        comparisons=REPAIR_TABLES / "repair/tables/comparisons.csv",
        seconds=REPAIR_TABLES / "repair/seconds.csv",
    log:
        REPAIR_TABLES / "job.log",
    localrule: True
    run:
        REPAIR_TABLES.call(input, output, log)


rule repair_figures:
    input:
        tables=list(rules.repair_tables.output),
    output:
        figures=expand(REPAIR_FIGURES / "repair/figures/repair.{end}", end=settings.figures.formats),
    log:
        REPAIR_FIGURES / "job.log",
    localrule: True
    run:
        REPAIR_FIGURES.call(input, output, log)


rule repair_summary:
    input:
        table=rules.repair_tables.output.table,
        comparisons=rules.repair_tables.output.comparisons,
    output:
        readme=REPAIR_SUMMARY / "repair/README.md",
        findings=REPAIR_SUMMARY / "repair/findings.txt",
    log:
        REPAIR_SUMMARY / "job.log",
    localrule: True
    run:
        names = [name for name in REPAIR_FILES if name != "README.md"]
        REPAIR_SUMMARY.call(input, output, log, names=names)


REPAIR_OUTPUT = settings.folder / "repair"
REPAIR_FILES = {
    file.rpartition("/repair/")[2]: Path(file)
    for file in [
        *rules.repair_tables.output,
        *rules.repair_figures.output,
        *rules.repair_summary.output,
    ]
}


def repair_files(wildcards):
    with refusing_bad_input():  # before the work, if a file of the user's is in the way
        publishing.is_published(REPAIR_OUTPUT, REPAIR_FILES, kept=())
    return list(REPAIR_FILES.values())


rule repair:
    """No other setting bears on the experiment, so it is published apart, with its own README."""
    input:
        repair_files,
    localrule: True
    run:
        with refusing_bad_input():
            publishing.publish(REPAIR_OUTPUT, REPAIR_FILES, kept=())

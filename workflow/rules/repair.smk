# Both networks with each kind of start, always on 3×3. Its results go in repair/.

from pathlib import Path

from noughts.pipeline import publishing
from noughts.pipeline.needs import batch_files, batch_size
from noughts.pipeline.sections import arms
from noughts.replication.published import CHECKPOINTS as PUBLISHED_CHECKPOINTS
from noughts.support.sources import PACKAGE

REPAIR_SEEDS, REPAIR_GAMES = range(1, settings.repair.seeds + 1), settings.repair.episodes
ARMS, CLOCKS = (
    [Keyed(job, name, learner=one, episodes=REPAIR_GAMES) for name, one in arms().items()]
    for job in ("repair_runs.repair_seeds", "repair_runs.repair_clock")
)
REPAIR_TABLES = Keyed(
    "repair.repair_tables",
    f"{len(REPAIR_SEEDS)}-seeds",
    after=[*ARMS, *CLOCKS],
    arms=[(arm.label, arm.settings["learner"], arm.name) for arm in ARMS],
    seeds=REPAIR_SEEDS,
    coarse=PUBLISHED_CHECKPOINTS,
)
REPAIR_REPORT = Keyed(
    "repair.repair_report",
    REPAIR_TABLES.label,
    after=[REPAIR_TABLES],
    files=[PACKAGE / "reporting/templates/repair.md.j2", *filter(None, [settings.figures.style])],
    look=settings.figures,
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


rule repair_report:
    input:
        table=rules.repair_tables.output.table,
        curves=rules.repair_tables.output.curves,
        comparisons=rules.repair_tables.output.comparisons,
    output:
        figure=[REPAIR_REPORT / f"repair/figures/repair.{end}" for end in settings.figures.formats],
        readme=REPAIR_REPORT / "repair/README.md",
        findings=REPAIR_REPORT / "repair/findings.txt",
    log:
        REPAIR_REPORT / "job.log",
    localrule: True
    run:
        files = [*rules.repair_tables.output, *output.figure, output.findings]
        names = [file.rpartition("/repair/")[2] for file in files]
        REPAIR_REPORT.call(input, output, log, names=names)


REPAIR_OUTPUT = settings.folder / "repair"
REPAIR_FILES = {
    file.rpartition("/repair/")[2]: Path(file)
    for file in [*rules.repair_tables.output, *rules.repair_report.output]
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

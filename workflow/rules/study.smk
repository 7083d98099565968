from noughts.replication.published import CHECKPOINTS as PUBLISHED_CHECKPOINTS
from noughts.replication.published import SUBOPTIMAL

STUDY_SEEDS = range(1, settings.study.seeds + 1)
STUDIED = {name: keyed_runs(settings.learners[name]) for name in settings.study.learners}
AS_BUILT = {name: runs for name, runs in STUDIED.items() if settings.is_as_built(name)}
STUDY_TABLES = Keyed(
    "tables.runs_tables",
    f"study-{board.name}-{settings.study.seeds}-seeds",
    after=STUDIED.values(),
    groups=[(name, settings.learners[name], {}, runs.name) for name, runs in STUDIED.items()],
    seeds=STUDY_SEEDS,
    of=settings.study.episodes,
    coarse=PUBLISHED_CHECKPOINTS,
)
STUDY_FIGURES = keyed_figures(
    "figures.study_figures", STUDY_TABLES, published=SUBOPTIMAL if board.is_standard else None
)
CLAIMS = Keyed(
    "replication.claims",
    STUDY_TABLES.label,
    after=[REPLAY, *AS_BUILT.values()],
    folders={name: runs.name for name, runs in AS_BUILT.items()},
    seeds=STUDY_SEEDS,
    of=settings.study.episodes,
)


rule study_tables:
    input:
        graph=GRAPH_FILE,
        batches=batches_of(STUDIED.values(), STUDY_SEEDS, settings.study.episodes),
    output:
        summary=STUDY_TABLES / "tables/study.csv",
        runs=STUDY_TABLES / "tables/study_runs.csv",
        curves=STUDY_TABLES / "tables/study_curves.csv",
    log:
        STUDY_TABLES / "job.log",
    localrule: True
    run:
        STUDY_TABLES.call(input, output, log, process=LARGE)


rule study_figures:
    input:
        summary=rules.study_tables.output.summary,
        curves=rules.study_tables.output.curves,
    output:
        band=in_each_format(STUDY_FIGURES, "study_band"),
        share=in_each_format(STUDY_FIGURES, "study_share"),
        ablations=in_each_format(STUDY_FIGURES, "study_ablations"),
        trade_off=in_each_format(STUDY_FIGURES, "study_trade_off"),
    log:
        STUDY_FIGURES / "job.log",
    localrule: True
    run:
        STUDY_FIGURES.call(input, output, log)


rule claims:
    """Judge what the write-ups claim, from exact values and from the unchanged learners' runs."""
    input:
        graph=GRAPH_FILE,
        batches=batches_of(AS_BUILT.values(), STUDY_SEEDS, settings.study.episodes),
        replay=rules.replay.output.runs,
    output:
        table=CLAIMS / "tables/claims.csv",
    log:
        CLAIMS / "job.log",
    localrule: True
    run:
        CLAIMS.call(input, output, log)


rule study:
    input:
        rules.study_tables.output,
        rules.study_figures.output,
        on_3x3(rules.claims.output.table),
        published,

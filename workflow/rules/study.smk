from noughts.learning.grids import fine_grid
from noughts.pipeline.batches import batch_files, batch_size

STUDIED = {
    name: plan.cached(
        "study.seeds",
        learner=settings.learners[name],
        episodes=settings.study.episodes,
        key_also=[BUILD_GRAPH],
    )
    for name in settings.study.learners
}
FOLDERS = dict.fromkeys(job.folder for job in STUDIED.values())  # equal learners share one
BATCH = batch_size(settings.study.seeds)
FACTS = plan.cached("facts.facts", key_also=[BUILD_GRAPH])


rule seeds:
    """Train, prove and evaluate one learner on a batch of seeds."""
    input:
        graph=GRAPH,
    output:
        batch=f"{CACHE}/seeds/{{key}}/{{first}}-{{last}}.npz",
    log:
        f"{LOGS}/seeds/{{key}}/{{first}}-{{last}}.log",
    resources:
        **needs.of(
            BATCH * settings.study.episodes,
            judgements=BATCH * len(fine_grid(settings.study.episodes)),
        ),
    params:
        job=by_key(STUDIED.values()),
    shell:
        RUN


rule facts:
    """Compute the exact values that the study and the claims are measured against."""
    input:
        graph=GRAPH,
    output:
        found=FACTS.file("facts.json"),
    log:
        FACTS.log(),
    localrule: needs.is_tiny()
    resources:
        **needs.of(),
    params:
        job=FACTS,
    shell:
        RUN


rule study_tables:
    input:
        batches=[f for folder in FOLDERS for f in batch_files(folder, settings.study.seeds)],
        facts=rules.facts.output.found,
        replay=plan.on_standard_board(rules.replay.output.runs),
    output:
        **plan.tables("study", "study_runs", "study_curves", *plan.on_standard_board("claims")),
    log:
        plan.log("study_tables"),
    localrule: True
    params:
        job=Job(
            "study_tables.study_tables",
            learners={name: settings.learners[name] for name in STUDIED},
            keys={name: job.key for name, job in STUDIED.items()},
            as_built=[name for name in STUDIED if settings.is_as_built(name)],
            seeds=settings.study.seeds,
        ),
    shell:
        RUN


rule study_figures:
    input:
        **plan.tables("study", "study_curves"),
    output:
        **plan.figures("study_band", "study_share", "study_ablations", "study_trade_off"),
    log:
        plan.log("study_figures"),
    localrule: True
    params:
        job=Job("figures.study", board=settings.board),
    shell:
        RUN

from noughts.support.sources import PACKAGE

SITE = Keyed(
    "site.site_page" if LISTED else "site.searched_page",
    RUN,
    after=[TRAINING_TABLES],
    files=sorted(PACKAGE.glob("reporting/templates/site/**/*.*")),
    of=[learner.explanation, learner.rating_meaning, learner.trained_against],
    name=settings.learner,
    learner=learner,
    seed=settings.seed,
)


rule site_page:
    """Make the page on which a person plays the checkpoints."""
    input:
        **GRAPH_INPUT,
        saved=ancient(CHECKPOINTS) if LISTED else rules.training_tables.input.proofs,
        checkpoints=rules.training_tables.output.checkpoints,
        opponents=rules.training_tables.output.opponents,
    output:
        index=SITE / "site/index.html",
    log:
        SITE / "job.log",
    localrule: True
    resources:
        mem_mb=MEMORY_MB,
    run:
        SITE.call(input, output, log, process=LARGE)


rule site:
    input:
        rules.training.input,
        rules.site_page.output,
        published,

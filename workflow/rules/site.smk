from noughts.support.sources import PACKAGE

# On a large board the browser works out an n-tuple agent's moves, from weights beside the page.
HAS_WEIGHTS = not game.has_graph and learner.method == "n-tuple"
WEIGHTS = Keyed("site.site_weights", RUN, after=[TRAINING_TABLES], learner=learner, effort=EFFORT)
WEIGHTS_INPUT = {"playable": WEIGHTS / "playable.json"} if HAS_WEIGHTS else {}
SITE = keyed_on_game(
    "site.site_page",
    RUN,
    after=[TRAINING_TABLES, *([WEIGHTS] if HAS_WEIGHTS else [])],
    files=sorted(PACKAGE.glob("reporting/templates/site/**/*.*")),
    of=[learner.explanation, learner.rating_meaning, learner.trained_against],
    watch=GRAPH.watch,  # a user's game draws its own positions
    name=settings.learner,
    learner=learner,
    seed=settings.seed,
)


rule site_weights:
    """Export an early, a middle and the last checkpoint, and the last one's corrections."""
    input:
        saved=ancient(CHECKPOINTS),
        checkpoints=rules.training_tables.output.checkpoints,
    output:
        scripts=expand(WEIGHTS / "site/weights-{when}.js", when=["early", "middle", "last"]),
        playable=WEIGHTS / "playable.json",
    log:
        WEIGHTS / "job.log",
    resources:
        mem_mb=MEMORY_MB,
        runtime=minutes(ONE_PROOF),
    run:
        WEIGHTS.call(input, output, log, process=True)


rule site_page:
    """Make the page on which a person plays the checkpoints."""
    input:
        **WEIGHTS_INPUT,
        graph=GRAPH_FILE,
        saved=ancient(CHECKPOINTS) if game.has_graph else rules.training_tables.input.proofs,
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
        SITE.call(input, output, log, process=LARGE or bool(SITE.watch))


rule site:
    input:
        rules.training.input,
        rules.site_weights.output.scripts if HAS_WEIGHTS else [],
        rules.site_page.output,
        published,

from noughts.pipeline.chain import Checkpoints

TRAIN = plan.cached(
    "training.train",
    learner=settings.learners[settings.learner],
    seed=settings.seed,
    key_also=[BUILD_GRAPH],
)
VERIFY = plan.cached("judging.verify", key_also=[TRAIN])
EVALUATE = plan.cached("judging.evaluate", opponents=settings.opponents, key_also=[TRAIN])
CEILINGS = plan.cached("judging.ceilings", opponents=settings.opponents, key_also=[BUILD_GRAPH])
CHECKPOINTS = Checkpoints(TRAIN, settings.schedule)


rule train:
    """Train up to one checkpoint, from the nearest one below it."""
    input:
        graph=GRAPH,
        previous=ancient(CHECKPOINTS.before),
    output:
        checkpoint=CHECKPOINTS.pattern,
    log:
        TRAIN.log("{episodes}"),
    priority: 1  # the chain of checkpoints is the longest path
    localrule: needs.is_tiny(settings.episodes)
    resources:
        **needs.of(settings.episodes),
    params:
        job=TRAIN,
    shell:
        RUN


rule verify:
    """Prove one checkpoint unbeatable, or find how it loses."""
    input:
        graph=GRAPH,
        checkpoint=ancient(CHECKPOINTS.pattern),
    output:
        proof=VERIFY.file("{episodes}.json"),
    log:
        VERIFY.log("{episodes}"),
    localrule: needs.is_tiny()
    resources:
        **needs.of(),
    params:
        job=VERIFY,
    shell:
        RUN


rule evaluate:
    """Compute one checkpoint's exact odds against each opponent."""
    input:
        graph=GRAPH,
        checkpoint=ancient(CHECKPOINTS.pattern),
    output:
        odds=EVALUATE.file("{episodes}.json"),
    log:
        EVALUATE.log("{episodes}"),
    localrule: needs.is_tiny()
    resources:
        **needs.of(),
    params:
        job=EVALUATE,
    shell:
        RUN


rule ceilings:
    """Compute how often a player that never gives up value can beat each opponent."""
    input:
        graph=GRAPH,
    output:
        rows=CEILINGS.file("ceilings.json"),
    log:
        CEILINGS.log(),
    localrule: needs.is_tiny()
    resources:
        **needs.of(),
    params:
        job=CEILINGS,
    shell:
        RUN


rule training_tables:
    input:
        proofs=expand(rules.verify.output.proof, episodes=settings.schedule),
        odds=expand(rules.evaluate.output.odds, episodes=settings.schedule),
        ceilings=rules.ceilings.output.rows,
    output:
        **plan.tables("checkpoints", "opponents", "openings"),
    log:
        plan.log("training_tables"),
    localrule: True
    params:
        job=Job("tables.training"),
    shell:
        RUN


rule training_figures:
    input:
        **rules.training_tables.output,
    output:
        **plan.figures("suboptimal", "odds", "openings"),
    log:
        plan.log("training_figures"),
    localrule: True
    params:
        job=Job(
            "figures.training",
            board=settings.board,
            learner=settings.learner,
            rating_meaning=settings.learners[settings.learner].rating_meaning,
            as_published=settings.trains_as_published,
        ),
    shell:
        RUN

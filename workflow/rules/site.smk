from noughts.support.digests import templates_digest

PACK_CHECKPOINTS = plan.cached("packing.pack_checkpoints", key_also=[TRAIN, settings.schedule])
PACK_GAME = plan.cached("packing.pack_game", opponents=settings.opponents, key_also=[BUILD_GRAPH])


rule pack_checkpoints:
    """Write out every checkpoint's moves and ratings for the page."""
    input:
        graph=GRAPH,
        checkpoints=ancient(CHECKPOINTS.files(settings.schedule)),
    output:
        moves=PACK_CHECKPOINTS.file("moves.json"),
    log:
        PACK_CHECKPOINTS.log(),
    localrule: needs.is_tiny()
    resources:
        **needs.of(),
    params:
        job=PACK_CHECKPOINTS,
    shell:
        RUN


rule pack_game:
    """Write out the game for the page, and each fixed player's moves, proof and odds."""
    input:
        graph=GRAPH,
    output:
        game=PACK_GAME.file("game.json"),
        players=PACK_GAME.file("players.json"),
    log:
        PACK_GAME.log(),
    localrule: needs.is_tiny()
    resources:
        **needs.of(),
    params:
        job=PACK_GAME,
    shell:
        RUN


rule site_page:
    """Make the page on which a person plays the checkpoints."""
    input:
        **plan.tables("checkpoints", "opponents"),
        **rules.pack_checkpoints.output,
        **rules.pack_game.output,
    output:
        index=plan.file("site/index.html"),
    log:
        plan.log("site_page"),
    localrule: True
    params:
        job=Job(
            "site.page",
            name=settings.learner,
            learner=settings.learners[settings.learner],
            seed=settings.seed,
            key_also=[templates_digest("site/*")],
        ),
    shell:
        RUN

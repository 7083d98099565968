SIMULATE = plan.cached("simulation.simulate", seed=settings.seed, key_also=[BUILD_GRAPH])
REPLAY = plan.cached("simulation.replay", key_also=[BUILD_GRAPH])


rule simulate:
    """Play both variations of random game, at one size."""
    input:
        graph=GRAPH,
    output:
        runs=SIMULATE.file("{games}.json"),
    log:
        SIMULATE.log("{games}"),
    localrule: needs.is_tiny(max(settings.random_games))
    resources:
        **needs.of(max(settings.random_games)),
    params:
        job=SIMULATE,
    shell:
        RUN


rule replay:
    """Replay the post's own games with R's generator."""
    input:
        graph=GRAPH,
    output:
        runs=REPLAY.file("runs.json"),
    log:
        REPLAY.log(),
    localrule: needs.is_tiny()
    resources:
        **needs.of(),
    params:
        job=REPLAY,
    shell:
        RUN


rule simulation_tables:
    input:
        runs=expand(rules.simulate.output.runs, games=settings.random_games)
        + plan.on_standard_board(rules.replay.output.runs),
    output:
        **plan.tables("random_games", "convergence"),
    log:
        plan.log("simulation_tables"),
    localrule: True
    params:
        job=Job("tables.simulation"),
    shell:
        RUN


rule simulation_figures:
    input:
        **rules.simulation_tables.output,
    output:
        **plan.figures("random_games", "convergence"),
    log:
        plan.log("simulation_figures"),
    localrule: True
    params:
        job=Job("figures.simulation"),
    shell:
        RUN

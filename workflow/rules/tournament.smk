ENTERED = CHECKPOINTS.files([settings.episodes] if settings.enters_trained else [])
ROUND_ROBIN = plan.cached(
    "tournament.round_robin",
    players=settings.tournament_players,
    own_names=list(OWN_POLICIES),
    games=settings.tournament.games,
    seed=settings.seed,
    key_also=[BUILD_GRAPH, ENTERED, OWN_POLICIES],
)
PAIRINGS = len(settings.tournament_players) ** 2
TOURNAMENT_GAMES = PAIRINGS * settings.tournament.games
TWO_BOTS = plan.cached("tournament.two_bots", seed=settings.seed, key_also=[BUILD_GRAPH])


rule round_robin:
    """Prove every player, and play it against every other in both seats."""
    input:
        graph=GRAPH,
        checkpoint=ancient(ENTERED),
        own_policies=ancient(list(OWN_POLICIES.values())),
    output:
        results=ROUND_ROBIN.file("results.json"),
    log:
        ROUND_ROBIN.log(),
    localrule: needs.is_tiny(TOURNAMENT_GAMES)
    resources:
        **needs.of(TOURNAMENT_GAMES, judgements=PAIRINGS),
    params:
        job=ROUND_ROBIN,
    shell:
        RUN


rule two_bots:
    """Play the published 10,000-game match, and the same with the hunter of cpu2."""
    input:
        graph=GRAPH,
    output:
        sheets=TWO_BOTS.file("sheets.json"),
    log:
        TWO_BOTS.log(),
    localrule: needs.is_tiny()
    resources:
        **needs.of(),
    params:
        job=TWO_BOTS,
    shell:
        RUN


rule tournament_tables:
    input:
        results=rules.round_robin.output.results,
        sheets=plan.on_standard_board(rules.two_bots.output.sheets),
    output:
        **plan.tables("tournament", "players", *plan.on_standard_board("two_bots")),
    log:
        plan.log("tournament_tables"),
    localrule: True
    params:
        job=Job("tables.tournament"),
    shell:
        RUN


rule tournament_figures:
    input:
        **plan.tables("tournament", "players"),
    output:
        **plan.figures("tournament"),
    log:
        plan.log("tournament_figures"),
    localrule: True
    params:
        job=Job("figures.tournament"),
    shell:
        RUN

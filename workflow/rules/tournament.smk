ROUND_ROBIN = Keyed(
    "tournament.round_robin",
    SEEDED,
    after=[GRAPH, *LAST_SNAPSHOTS.values()],
    of=ENTERED,
    players=settings.tournament_players,
    own_names=list(LAST_SNAPSHOTS),
    games=settings.tournament.games,
    seed=settings.seed,
)
TWO_BOTS = Keyed("replication.two_bots_match", SEEDED, after=[GRAPH], seed=settings.seed)
TOURNAMENT_TABLES = Keyed("tables.tournament_tables", SEEDED, after=[ROUND_ROBIN])
TOURNAMENT_FIGURES = keyed_figures("figures.tournament_figures", TOURNAMENT_TABLES)
PAIRINGS = len(settings.tournament_players) ** 2
TOURNAMENT_SECONDS = PAIRINGS * needs.seconds(board, games=settings.tournament.games)


rule round_robin:
    """Prove every player, and play it against every other in both seats."""
    input:
        graph=GRAPH_FILE,
        checkpoint=ancient(ENTERED),
        own_policies=[keyed / "policy.npz" for keyed in LAST_SNAPSHOTS.values()],
    output:
        results=ROUND_ROBIN / "results.json",
    log:
        ROUND_ROBIN / "job.log",
    localrule: is_quick(TOURNAMENT_SECONDS)
    resources:
        mem_mb=MEMORY_MB,
        runtime=minutes(TOURNAMENT_SECONDS),
    run:
        ROUND_ROBIN.call(input, output, log, process=LARGE)


rule two_bots:
    """Play the published 10,000-game match, and the same with the hunter of cpu2."""
    input:
        graph=GRAPH_FILE,
    output:
        table=TWO_BOTS / "tables/two_bots.csv",
    log:
        TWO_BOTS / "job.log",
    localrule: True
    run:
        TWO_BOTS.call(input, output, log)


rule tournament_tables:
    input:
        results=rules.round_robin.output.results,
    output:
        tournament=TOURNAMENT_TABLES / "tables/tournament.csv",
        players=TOURNAMENT_TABLES / "tables/players.csv",
    log:
        TOURNAMENT_TABLES / "job.log",
    localrule: True
    run:
        TOURNAMENT_TABLES.call(input, output, log)


rule tournament_figures:
    input:
        pairings=rules.tournament_tables.output.tournament,
        players=rules.tournament_tables.output.players,
    output:
        heat_map=in_each_format(TOURNAMENT_FIGURES, "tournament"),
    log:
        TOURNAMENT_FIGURES / "job.log",
    localrule: True
    run:
        TOURNAMENT_FIGURES.call(input, output, log)


rule tournament:
    input:
        rules.agents.input,
        rules.tournament_tables.output if LISTED else rules.arena_tables.output,
        in_latex(TOURNAMENT_TABLES, rules.tournament_tables.output.players) if LISTED else [],
        [] if LISTED else in_latex(ARENA_TABLES, rules.arena_tables.output.ratings),
        rules.tournament_figures.output if LISTED else rules.arena_figures.output,
        on_3x3(rules.two_bots.output.table),
        published,

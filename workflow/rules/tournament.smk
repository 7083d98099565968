# With a graph, one job has every player as a table, and the odds are exact. Otherwise each pairing
# is a job, so that a new player costs only its own games.

from itertools import combinations

from noughts.agents.catalog import TRAINED
from noughts.pipeline.keys import Watch

ENTERED = CHECKPOINTS[-1:] if settings.enters_trained else []
PAIRS = [] if game.has_graph else list(combinations(settings.tournament_players, 2))


def keyed_pairing(pair):
    own = {name: LAST_SNAPSHOTS[name] for name in pair if name in LAST_SNAPSHOTS}
    earlier = [*own.values(), *([TRAIN] if TRAINED in pair else [])]
    watches = [keyed.watch for keyed in [GRAPH, *earlier] if keyed.watch]
    lacking = [watch.entry for watch in watches if not watch.is_declared]
    return keyed_on_game(
        "agents.play",
        "-".join(pair),
        after=earlier,
        of=ENTERED if TRAINED in pair else None,
        files=[file for keyed in earlier for file in keyed.files],
        watch=(
            Watch(" against ".join(pair), not lacking, min(lacking, default=""))
            if watches
            else None
        ),
        pair=[
            (
                (own[name].settings["spec"], own[name].settings["options"])
                if name in own
                else (name, {})
            )
            for name in pair
        ],
        learner=learner if TRAINED in pair else None,
        games=settings.tournament_games,
        seed=settings.seed,
    )


PLAYED = [keyed_pairing(pair) for pair in PAIRS]
PAIRING = {keyed.name: (keyed, pair) for keyed, pair in zip(PLAYED, PAIRS)}
ROUND_ROBIN = keyed_on_game(
    "agents.round_robin",
    SEEDED,
    after=LAST_SNAPSHOTS.values(),
    of=ENTERED,
    players=settings.tournament_players,
    own=list(LAST_SNAPSHOTS),
    games=settings.tournament.games,
    seed=settings.seed,
)
TWO_BOTS = Keyed("tables.two_bots_match", SEEDED, after=[GRAPH], seed=settings.seed)
if game.has_graph:
    TOURNAMENT_TABLES = Keyed("tables.tournament_tables", SEEDED, after=[ROUND_ROBIN])
    RESULTS, STANDINGS, CHART = [ROUND_ROBIN / "results.json"], "players", "tournament"
else:
    TOURNAMENT_TABLES = Keyed("tables.ratings_tables", SEEDED, after=PLAYED, pairs=PAIRS)
    RESULTS, STANDINGS, CHART = [keyed / "pairing.npz" for keyed in PLAYED], "ratings", "ratings"
TOURNAMENT_FIGURES = keyed_figures(TOURNAMENT_TABLES)
PAIRINGS = len(settings.tournament_players) ** 2
TOURNAMENT_SECONDS = PAIRINGS * planning.seconds(game, games=settings.tournament.games)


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


def its_records(wildcards):
    pair = PAIRING[wildcards.pair][1]
    return [LAST_SNAPSHOTS[name] / "record.json" for name in pair if name in LAST_SNAPSHOTS]


rule play:
    """Play each opening from both seats. Code that crashes or hangs forfeits that game."""
    input:
        graph=GRAPH_FILE,
        checkpoint=ancient(lambda w: ENTERED if TRAINED in PAIRING[w.pair][1] else []),
        records=its_records,
    output:
        pairing=f"{CACHE}/play/{{pair}}/pairing.npz",
    log:
        f"{CACHE}/play/{{pair}}/job.log",
    resources:
        mem_mb=MEMORY_MB,
        runtime=minutes(10 * ONE_PROOF),
    run:
        PAIRING[wildcards.pair][0].call(input, output, log, process=True)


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
        results=RESULTS,
    output:
        tournament=TOURNAMENT_TABLES / "tables/tournament.csv",
        players=TOURNAMENT_TABLES / f"tables/{STANDINGS}.csv",
    log:
        TOURNAMENT_TABLES / "job.log",
    localrule: True
    run:
        TOURNAMENT_TABLES.call(input, output, log)


rule tournament_figures:
    input:
        tables=list(rules.tournament_tables.output),
    output:
        figures=in_each_format(TOURNAMENT_FIGURES, CHART),
    log:
        TOURNAMENT_FIGURES / "job.log",
    localrule: True
    run:
        TOURNAMENT_FIGURES.call(input, output, log)


rule tournament:
    input:
        rules.agents.input,
        rules.tournament_tables.output,
        in_latex(TOURNAMENT_TABLES, rules.tournament_tables.output.players),
        rules.tournament_figures.output,
        on_3x3(rules.two_bots.output.table),
        published,

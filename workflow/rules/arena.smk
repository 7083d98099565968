# The tournament on a board that is too large to list. Each pairing is a job, so a new player costs
# only its own games.

from itertools import combinations

from noughts.agents.catalog import TRAINED
from noughts.pipeline.variants import Watch

ENTERED = CHECKPOINTS[-1:] if settings.enters_trained else []
PAIRS = [] if LISTED else list(combinations(settings.tournament_players, 2))


def keyed_pairing(pair):
    own = {name: LAST_SNAPSHOTS[name] for name in pair if name in LAST_SNAPSHOTS}
    earlier = [*own.values(), *([TRAIN] if TRAINED in pair else [])]
    watches = [keyed.watch for keyed in earlier if keyed.watch]
    lacking = [watch.entry for watch in watches if not watch.is_declared]
    return Keyed(
        "arena.play",
        "-".join(pair),
        after=earlier,
        of=ENTERED if TRAINED in pair else None,
        files=[file for keyed in earlier for file in keyed.files],
        watch=(
            Watch(" against ".join(pair), not lacking, min(lacking, default=""))
            if watches
            else None
        ),
        board=board,
        entrants=[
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
ARENA_TABLES = Keyed("arena.arena_tables", SEEDED, after=PLAYED, board=board, pairs=PAIRS)
ARENA_FIGURES = keyed_figures("figures.arena_figures", ARENA_TABLES)


def its_records(wildcards):
    pair = PAIRING[wildcards.pair][1]
    return [LAST_SNAPSHOTS[name] / "record.json" for name in pair if name in LAST_SNAPSHOTS]


rule play:
    """Play each opening from both seats. Code that crashes or hangs forfeits that game."""
    input:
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


rule arena_tables:
    input:
        pairings=[keyed / "pairing.npz" for keyed in PLAYED],
    output:
        tournament=ARENA_TABLES / "tables/tournament.csv",
        ratings=ARENA_TABLES / "tables/ratings.csv",
    log:
        ARENA_TABLES / "job.log",
    localrule: True
    run:
        ARENA_TABLES.call(input, output, log)


rule arena_figures:
    input:
        table=rules.arena_tables.output.ratings,
    output:
        ratings=in_each_format(ARENA_FIGURES, "ratings"),
    log:
        ARENA_FIGURES / "job.log",
    localrule: True
    run:
        ARENA_FIGURES.call(input, output, log)

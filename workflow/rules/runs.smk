# A study and a sweep are lists of runs. Equal learners share a folder, whichever asked for them.
# Where the game is listed a run is short, and one job takes a batch of seeds from start to end.
# Elsewhere each checkpoint of each run has its own jobs, those of training.smk.

from noughts.agents.catalog import YARDSTICKS, fitting
from noughts.learning.study import checkpoint_schedule
from noughts.pipeline.planning import batch_files, batch_size
from noughts.learning.catalog import learner_label
from noughts.replication.published import ODDS

RUNS = {}  # by the name of their folder


def keyed_runs(learner):
    """Its folder has one for each length of run."""
    keyed = keyed_learning(
        "runs.seeds",
        f"{learner_label(learner)}-{board.name}",
        learner,
        [SOLVED],
        in_full_at=sorted({games for games, _ in ODDS}),  # where the write-up gives its own
    )
    return RUNS.setdefault(keyed.name, keyed)


def seconds_per_seed(keyed, episodes):
    return planning.seconds_per_seed(game, keyed.settings["learner"], int(episodes))


def batches_of(all_runs, wanted, episodes):
    """An input function for the files that hold the wanted seeds."""
    sizes = {
        keyed.folder / str(episodes): batch_size(len(wanted), seconds_per_seed(keyed, episodes))
        for keyed in all_runs
    }
    return lambda _: [file for at, size in sizes.items() for file in batch_files(at, wanted, size)]


def keyed_tables(label, groups, seeds, episodes):
    """The tables of a study or a sweep, and their inputs.

    A group is a name, a learner and what was varied.
    """
    if game.has_graph:
        after = [keyed_runs(learner) for _, learner, _ in groups]
        given = {"of": episodes, "folders": [keyed.name for keyed in after]}
        inputs = {"graph": GRAPH_FILE, "batches": batches_of(after, seeds, episodes)}
    else:
        counts = checkpoint_schedule(settings.checkpoints, episodes)
        runs = [
            keyed_run(one, seed, counts, fitting(YARDSTICKS, game))
            for _, one, _ in groups
            for seed in seeds
        ]
        after, given = [step for run in runs for step in (run.verify, run.evaluate)], {"of": counts}
        inputs = {
            "proofs": [run.verify / f"{count}.json" for run in runs for count in counts],
            "odds": [run.evaluate / f"{count}.json" for run in runs for count in counts],
        }
    given["board"] = board
    tables = Keyed("tables.runs_tables", label, after=after, groups=groups, seeds=seeds, **given)
    return tables, inputs


def batch_minutes(wildcards):
    seeds = int(wildcards.last) - int(wildcards.first) + 1
    return minutes(seeds * seconds_per_seed(RUNS[wildcards.runs], wildcards.episodes))


rule seeds:
    """Train, prove and evaluate one learner on a batch of seeds."""
    input:
        graph=GRAPH_FILE,
        solved=SOLVED_FILE,
    output:
        batch=f"{CACHE}/seeds/{{runs}}/{{episodes}}/{{first}}-{{last}}.npz",
    log:
        f"{CACHE}/seeds/{{runs}}/{{episodes}}/{{first}}-{{last}}.log",
    resources:
        mem_mb=MEMORY_MB,
        runtime=batch_minutes,
    run:
        keyed = RUNS[wildcards.runs]
        span = {name: int(wildcards[name]) for name in ("episodes", "first", "last")}
        keyed.call(input, output, log, process=LARGE or bool(keyed.watch), **span)

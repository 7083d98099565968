# A study and a sweep are lists of runs. Equal learners share a folder, whichever asked for them.

from noughts.pipeline.batches import batch_files, batch_size
from noughts.pipeline.labels import learner_label
from noughts.replication.published import ODDS

RUNS = {}  # by the name of their folder


def keyed_runs(learner):
    """Its folder has one for each length of run."""
    keyed = keyed_learning(
        "runs.seeds",
        f"{learner_label(learner)}-{board.name}",
        learner,
        in_full_at=sorted({games for games, _ in ODDS}),  # where the write-up gives its own
    )
    return RUNS.setdefault(keyed.name, keyed)


def seconds_per_seed(keyed, episodes):
    return needs.seconds_per_seed(board, keyed.settings["learner"], int(episodes))


def batches_of(all_runs, wanted, episodes):
    """An input function for the files that hold the wanted seeds."""
    sizes = {
        keyed.folder / str(episodes): batch_size(len(wanted), seconds_per_seed(keyed, episodes))
        for keyed in all_runs
    }
    return lambda _: [file for at, size in sizes.items() for file in batch_files(at, wanted, size)]


def batch_minutes(wildcards):
    seeds = int(wildcards.last) - int(wildcards.first) + 1
    return minutes(seeds * seconds_per_seed(RUNS[wildcards.runs], wildcards.episodes))


rule seeds:
    """Train, prove and evaluate one learner on a batch of seeds."""
    input:
        graph=GRAPH_FILE,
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

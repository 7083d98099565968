# A study and a sweep are lists of runs. Equal learners share a folder, whichever asked for them.

from noughts.pipeline.batches import batch_files, batch_size
from noughts.pipeline.jobs.runs import seeds
from noughts.pipeline.labels import learner_label
from noughts.replication.published import ODDS

RUNS = {}  # by the name of their folder


def keyed_runs(learner, episodes):
    keyed = Keyed(
        seeds,
        f"{learner_label(learner)}-{board.name}-{episodes}",
        after=[GRAPH],
        files=learner.sources,
        learner=learner,
        episodes=episodes,
        in_full_at=sorted({games for games, _ in ODDS}),  # where the write-up gives its own
    )
    return RUNS.setdefault(keyed.name, keyed)


def seconds_per_seed(keyed):
    return needs.seconds_per_seed(board, keyed.settings["learner"], keyed.settings["episodes"])


def batches_of(all_runs, wanted):
    """An input function for the files that hold the wanted seeds."""
    sizes = {keyed.folder: batch_size(len(wanted), seconds_per_seed(keyed)) for keyed in all_runs}
    return lambda _: [file for at, size in sizes.items() for file in batch_files(at, wanted, size)]


rule seeds:
    """Train, prove and evaluate one learner on a batch of seeds."""
    input:
        graph=GRAPH_FILE,
    output:
        batch=f"{CACHE}/seeds/{{runs}}/{{first}}-{{last}}.npz",
    log:
        f"{CACHE}/seeds/{{runs}}/{{first}}-{{last}}.log",
    resources:
        mem_mb=MEMORY_MB,
        runtime=lambda w: minutes((int(w.last) - int(w.first) + 1) * seconds_per_seed(RUNS[w.runs])),
    run:
        keyed, first, last = RUNS[wildcards.runs], int(wildcards.first), int(wildcards.last)
        apart = LARGE or bool(keyed.settings["learner"].source)
        keyed.call(input, output, log, process=apart, first=first, last=last)

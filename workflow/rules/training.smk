from noughts.learning.saved import saved_checkpoints
from noughts.replication.published import SUBOPTIMAL

TRAIN = keyed_learning("training.train", RUN, learner, seed=settings.seed)
VERIFY = Keyed("judging.verify", RUN, after=[TRAIN])
EVALUATE = Keyed("judging.evaluate", RUN, after=[TRAIN], opponents=settings.opponents)
CEILINGS = Keyed("judging.ceilings", board.name, after=[GRAPH], opponents=settings.opponents)
TRAINING_TABLES = Keyed(
    "tables.training_tables", RUN, after=[VERIFY, EVALUATE, CEILINGS], of=settings.schedule
)
TRAINING_FIGURES = keyed_figures(
    "figures.training_figures",
    TRAINING_TABLES,
    board=board,
    learner=settings.learner,
    rating_meaning=learner.rating_meaning,
    published=SUBOPTIMAL if settings.trains_as_published else None,
)
CHECKPOINTS = expand(TRAIN / "{episodes}.npz", episodes=settings.schedule)
TRAINING_SECONDS = needs.seconds(board, games=settings.episodes, learner=learner)


def nearest_checkpoint_below(wildcards):
    """One that is cached or planned. A finished one doesn't wait for a new one below it."""
    episodes = int(wildcards.episodes)
    cached = set(saved_checkpoints(TRAIN.folder))
    usable = cached if episodes in cached else cached | set(settings.schedule)
    below = sorted(count for count in usable if count < episodes)
    return [TRAIN / f"{count}.npz" for count in below[-1:]]


rule train:
    """Train up to one checkpoint."""
    input:
        graph=GRAPH_FILE,
        previous=ancient(nearest_checkpoint_below),
    output:
        checkpoint=TRAIN / "{episodes}.npz",
    log:
        TRAIN / "{episodes}.log",
    priority: 1  # the chain of checkpoints is the longest path
    localrule: is_quick(TRAINING_SECONDS)
    resources:
        mem_mb=MEMORY_MB,
        runtime=minutes(TRAINING_SECONDS),
    run:
        apart = LARGE or bool(learner.source)
        TRAIN.call(input, output, log, process=apart, episodes=int(wildcards.episodes))


rule verify:
    """Prove one checkpoint unbeatable, or find how it loses."""
    input:
        graph=GRAPH_FILE,
        checkpoint=ancient(TRAIN / "{episodes}.npz"),
    output:
        proof=VERIFY / "{episodes}.json",
    log:
        VERIFY / "{episodes}.log",
    localrule: not LARGE
    resources:
        mem_mb=MEMORY_MB,
        runtime=minutes(ONE_PROOF),
    run:
        VERIFY.call(input, output, log, process=LARGE)


rule evaluate:
    """Compute one checkpoint's exact odds against each opponent."""
    input:
        graph=GRAPH_FILE,
        checkpoint=ancient(TRAIN / "{episodes}.npz"),
    output:
        odds=EVALUATE / "{episodes}.json",
    log:
        EVALUATE / "{episodes}.log",
    localrule: not LARGE
    resources:
        mem_mb=MEMORY_MB,
        runtime=minutes(ONE_PROOF * len(settings.opponents)),
    run:
        EVALUATE.call(input, output, log, process=LARGE)


rule ceilings:
    """Compute how often a player that never gives up value can beat each opponent."""
    input:
        graph=GRAPH_FILE,
    output:
        rows=CEILINGS / "ceilings.json",
    log:
        CEILINGS / "job.log",
    localrule: not LARGE
    resources:
        mem_mb=MEMORY_MB,
        runtime=minutes(ONE_PROOF * len(settings.opponents)),
    run:
        CEILINGS.call(input, output, log, process=LARGE)


rule training_tables:
    input:
        proofs=expand(rules.verify.output.proof, episodes=settings.schedule),
        odds=expand(rules.evaluate.output.odds, episodes=settings.schedule),
        ceilings=rules.ceilings.output.rows,
    output:
        checkpoints=TRAINING_TABLES / "tables/checkpoints.csv",
        opponents=TRAINING_TABLES / "tables/opponents.csv",
        openings=TRAINING_TABLES / "tables/openings.csv",
    log:
        TRAINING_TABLES / "job.log",
    localrule: True
    run:
        TRAINING_TABLES.call(input, output, log)


rule training_figures:
    input:
        **rules.training_tables.output,
    output:
        suboptimal=in_each_format(TRAINING_FIGURES, "suboptimal"),
        odds=in_each_format(TRAINING_FIGURES, "odds"),
        ratings=in_each_format(TRAINING_FIGURES, "openings"),
    log:
        TRAINING_FIGURES / "job.log",
    localrule: True
    run:
        TRAINING_FIGURES.call(input, output, log)


rule training:
    input:
        CHECKPOINTS,
        rules.training_tables.output,
        rules.training_figures.output,
        published,

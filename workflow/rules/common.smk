from noughts.learning.catalog import learner_label
from noughts.pipeline.variants import Watch

learner = settings.trained
SEEDED = f"{board.name}-seed{settings.seed}"  # these two start the names of folders
RUN = f"{learner_label(learner)}-{SEEDED}"

GRAPH = Keyed("graph.graph", board.name, board=board)
GRAPH_FILE = ancient(GRAPH / "graph.bin")
GRAPH_INPUT = {"graph": GRAPH_FILE} if LISTED else {}  # for the rules that can do without
SOLVED = Keyed("solved.solve_positions", board.name, after=[GRAPH], board=board)
SOLVED_FILE = ancient(SOLVED / "positions.npz")
OPPONENTS, EFFORT = settings.opponents_on_board, settings.limits.effort


rule graph:
    """Enumerate the positions, for every later job to map into memory."""
    output:
        arrays=GRAPH / "graph.bin",
    log:
        GRAPH / "job.log",
    localrule: not LARGE
    resources:
        mem_mb=MEMORY_MB,
        runtime=minutes(ONE_PROOF),
    run:
        GRAPH.call(input, output, log, process=LARGE)


rule solve_positions:
    """Solve the positions over which every agent's mistake rate is taken."""
    input:
        **GRAPH_INPUT,
    output:
        solved=SOLVED / "positions.npz",
    log:
        SOLVED / "job.log",
    localrule: not LARGE
    resources:
        mem_mb=MEMORY_MB,
        runtime=minutes(ONE_PROOF),
    run:
        SOLVED.call(input, output, log, process=LARGE)


def keyed_learning(function, label, learner, after=(), **more):
    """A user's learner stands on its files, and on all that it turns out to read."""
    name, entry = learner.method.rpartition("/")[2], f'method: "{learner.method}"'
    watch = Watch(name, learner.depends_on is not None, entry) if learner.source else None
    stands_on = {"after": [GRAPH, *after], "files": learner.sources, "watch": watch}
    return Keyed(function, label, **stands_on, learner=learner, **more)


def keyed_figures(function, tables, **more):
    """Figures stand on their tables and on the `figures` setting."""
    look = settings.figures
    style = [look.style] if look.style else []
    return Keyed(function, tables.label, after=[tables], files=style, look=look, **more)


def in_each_format(keyed, name):
    return [keyed / f"figures/{name}.{suffix}" for suffix in settings.figures.formats]


def on_3x3(*files):
    """The write-ups are about the standard board alone."""
    return list(files) if board.is_standard else []


def published(wildcards):
    """Every target has this input, which brings in the last step. See publish.smk."""
    return pending_publication()

from noughts.learning.catalog import learner_label
from noughts.pipeline.settings import keyed_graph
from noughts.pipeline.keys import Watch

learner = settings.trained
SEEDED = f"{board.name}-seed{settings.seed}"  # these two start the names of folders
RUN = f"{learner_label(learner)}-{SEEDED}"

GRID = (
    (board.layers, board.rows, board.columns, board.gravity) if isinstance(board, Board) else None
)
GRAPH = keyed_graph(board)
GRAPH_FILE = ancient(GRAPH / "graph.bin")
WATCH = None if game.has_graph else GRAPH.watch  # without a graph, jobs run a user's game


def keyed_on_game(function, label, after=(), **more):
    return Keyed(function, label, after=[GRAPH, *after], board=board, **more)


SOLVED = keyed_on_game("judging.solve_positions", board.name, watch=WATCH)
SOLVED_FILE = ancient(SOLVED / "positions.npz")
OPPONENTS, EFFORT = settings.opponents_in_game, settings.limits.effort
GAMES = 0 if game.has_graph else settings.limits.games  # with a graph, odds are exact


rule graph:
    """List the positions, if they are few enough, for every later job to share."""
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
        graph=GRAPH_FILE,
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
    stands_on = {"files": learner.sources, "watch": watch}
    return keyed_on_game(function, label, after, **stands_on, learner=learner, **more)


def keyed_figures(tables, **more):
    """Figures stand on their tables and on the `figures` setting."""
    look = settings.figures
    style = [look.style] if look.style else []
    return Keyed("figures.draw", tables.label, after=[tables], files=style, look=look, **more)


def in_each_format(keyed, *names):
    return expand(keyed / "figures/{name}.{end}", name=names, end=settings.figures.formats)


def on_3x3(*files):
    """The write-ups are about the standard board alone."""
    return list(files) if board == STANDARD else []


def published(wildcards):
    """Every target has this input, which brings in the last step. See publish.smk."""
    return pending_publication()

from noughts.game.storage import graph_files

BUILD_GRAPH = plan.cached("graph.graph", board=settings.board)
GRAPH = ancient([str(file) for file in graph_files(BUILD_GRAPH.folder)])


rule graph:
    """Enumerate the positions, for every later job to memory-map."""
    output:
        arrays=graph_files(BUILD_GRAPH.folder),
    log:
        BUILD_GRAPH.log(),
    localrule: needs.is_tiny()
    resources:
        **needs.of(),
    params:
        job=BUILD_GRAPH,
    shell:
        RUN

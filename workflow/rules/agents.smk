from noughts.adapters.names import split_suffix
from noughts.support.errors import InputError

LABELS, SNAPSHOTS = [], []  # a single agent is a series of one
LAST_SNAPSHOTS = {}  # these join the tournament
for name, agent in settings.agents.items():
    for episodes, spec in agent.series.items():
        files = agent.files(spec)
        snapshot = files[0].name + split_suffix(spec)[1] if files else spec
        LAST_SNAPSHOTS[name] = keyed_on_game(
            "agents.read_agent",
            snapshot,
            after=[SOLVED],
            files=files,
            watch=agent.watch(name, spec) or GRAPH.watch,
            spec=spec,
            options=agent.reading,
            opponents=OPPONENTS,
            effort=EFFORT,
            games=GAMES,
        )
        LABELS.append({"agent": name, "snapshot": snapshot, "episodes": episodes})
        SNAPSHOTS.append(LAST_SNAPSHOTS[name])

READ = {keyed.name: keyed for keyed in SNAPSHOTS}
AGENTS_TABLES = Keyed("tables.agents_tables", board.name, after=SNAPSHOTS, labels=LABELS)
AGENTS_FIGURES = keyed_figures(AGENTS_TABLES)


rule read_agent:
    """Read, prove and evaluate one of a user's files. Their code runs in a process of its own."""
    input:
        graph=GRAPH_FILE,
        solved=SOLVED_FILE,
    output:
        policy=f"{CACHE}/read_agent/{{agent}}/policy.npz",
        record=f"{CACHE}/read_agent/{{agent}}/record.json",
    log:
        f"{CACHE}/read_agent/{{agent}}/job.log",
    localrule: not LARGE
    resources:
        mem_mb=MEMORY_MB,
        runtime=minutes(10 * ONE_PROOF),
    run:
        keyed = READ[wildcards.agent]
        try:
            keyed.call(
                input, output, log, process=LARGE or GRAPH.watch or keyed.megabytes_read > 20
            )
        except InputError as error:
            from noughts.pipeline.jobs.agents import leave_out

            leave_out(error, **output)


rule agents_tables:
    input:
        records=[keyed / "record.json" for keyed in SNAPSHOTS],
    output:
        checkpoints=AGENTS_TABLES / "tables/agent_checkpoints.csv",
        opponents=AGENTS_TABLES / "tables/agent_opponents.csv",
        errors=AGENTS_TABLES / "tables/agent_errors.csv",
    log:
        AGENTS_TABLES / "job.log",
    localrule: True
    run:
        AGENTS_TABLES.call(input, output, log)


rule agents_figures:
    input:
        tables=[rules.agents_tables.output.checkpoints],
    output:
        figures=in_each_format(AGENTS_FIGURES, "agent_snapshots"),
    log:
        AGENTS_FIGURES / "job.log",
    localrule: True
    run:
        AGENTS_FIGURES.call(input, output, log)


rule agents:
    input:
        rules.agents_tables.input,
        rules.agents_tables.output if SNAPSHOTS else [],
        rules.agents_figures.output if len(SNAPSHOTS) > len(settings.agents) else [],
        published,

READ = {
    (name, number): plan.cached(
        "own_agents.read_agent",
        board=settings.board,
        spec=spec,
        reading=agent.reading,
        opponents=settings.opponents,
        key_also=agent.fingerprint(spec),
    )
    for name, agent in settings.agents.items()
    for number, spec in agent.series.items()
}
# Of a series, it is the last snapshot that joins the tournament.
OWN_POLICIES = {name: job.file("policy.npz") for (name, _), job in READ.items()}


rule read_agent:
    """Read, prove and evaluate one of a user's files."""
    output:
        policy=f"{CACHE}/read_agent/{{key}}/policy.npz",
        record=f"{CACHE}/read_agent/{{key}}/record.json",
    log:
        f"{LOGS}/read_agent/{{key}}/job.log",
    localrule: needs.is_tiny()
    resources:
        **needs.of(),
    params:
        job=by_key(READ.values()),
    shell:
        RUN


if settings.agents:

    rule agents_tables:
        input:
            records=[job.file("record.json") for job in READ.values()],
        output:
            **plan.tables("agent_checkpoints", "agent_opponents"),
        log:
            plan.log("agents_tables"),
        localrule: True
        params:
            job=Job("tables.agents", labels=list(READ)),
        shell:
            RUN


if len(READ) > len(settings.agents):

    rule agents_figures:
        input:
            **plan.tables("agent_checkpoints"),
        output:
            **plan.figures("agent_snapshots"),
        log:
            plan.log("agents_figures"),
        localrule: True
        params:
            job=Job("figures.agents"),
        shell:
            RUN

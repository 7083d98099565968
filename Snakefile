# Regenerates results/ from config.yaml. Each stage is a target, with a file in workflow/rules/.

from noughts.support.locations import CACHE, LOGS
from noughts.pipeline.job import RUN, Job, by_key
from noughts.pipeline.needs import Needs
from noughts.pipeline.plan import Plan

plan = Plan(workflow)
settings = plan.settings
needs = Needs(settings.board)


wildcard_constraints:
    episodes=r"\d+",
    games=r"\d+",


include: "workflow/rules/graph.smk"
include: "workflow/rules/simulation.smk"
include: "workflow/rules/training.smk"
include: "workflow/rules/agents.smk"
include: "workflow/rules/tournament.smk"
include: "workflow/rules/study.smk"
include: "workflow/rules/site.smk"
include: "workflow/rules/summary.smk"


plan.renew_unsealed_results()


def results(*stages):
    checkpoints = lambda _: CHECKPOINTS.of_latest_run(workflow.dryrun)
    trains = {"training", "site"} & set(stages)
    return [*plan.published_files(*stages), *SUMMARY.values(), *([checkpoints] if trains else [])]


rule all:
    default_target: True
    input:
        results(*plan.default_stages),


rule simulation:
    input:
        results("simulation"),


rule training:
    input:
        results("training"),


rule tournament:
    input:
        results("tournament", "agents"),


rule study:
    input:
        results("study"),


if settings.board.is_standard:

    rule site:
        input:
            results("site"),

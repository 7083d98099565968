from noughts.support.digests import templates_digest
from noughts.pipeline.output import findings_file
from noughts.pipeline.template import config_text

SUMMARY = {
    "readme": plan.file("README.md"),
    "settings": plan.file("settings.yaml"),
    "findings": str(findings_file(settings.folder)),
}


# Functions, because what the summary shows depends on the targets, which are known only later.
def shown_files(wildcards):
    return plan.published_files(*plan.shown_stages)


def summary_job():
    return Job(
        "summary.summary",
        run=plan.description(),
        config=config_text(settings),
        leftovers=plan.leftovers(),
        key_also=[templates_digest("*.md.j2")],
    )


# Shows the stages that are up to date, and keeps the settings beside them.
rule summary:
    input:
        lambda wildcards: plan.trigger(summary_job(), shown_files(wildcards), SUMMARY.values()),
        results=shown_files,
    output:
        **SUMMARY,
    log:
        plan.log("summary"),
    localrule: True
    params:
        job=lambda wildcards, input, output: summary_job()(wildcards, input, output),
    shell:
        RUN

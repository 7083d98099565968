"""`noughts run`."""

import typer

from noughts.cli.app import Version, app


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    options_metavar="[TARGET]... [--config NAME=VALUE...] [SNAKEMAKE OPTIONS]",
)
def run(context: typer.Context, version: Version = False) -> None:
    """Run the pipeline in this folder.

    The targets are simulation, training, agents, tournament, study, sweep and site, and the
    default is all of them. The target repair runs only when named. Settings come from config.yaml,
    then --configfile FILE, then --config. Other options go to Snakemake, such as --cores 1 or
    --dry-run.
    """
    from noughts.cli.run import run_pipeline

    raise typer.Exit(run_pipeline(context.args))

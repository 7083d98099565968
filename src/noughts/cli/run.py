"""`noughts run`: check the settings, hand over to Snakemake, and end with the findings."""

import argparse
import contextlib
import io
import json
import re
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from noughts.cli import commands
from noughts.cli.progress import RunDisplay
from noughts.game.board import STANDARD
from noughts.pipeline.config import load_settings, merge, parse_override, read_config
from noughts.pipeline.output import findings_file
from noughts.pipeline.plan import TARGETS
from noughts.pipeline.settings import Settings
from noughts.support.errors import InputError, unknown

_PACKAGE = Path(__file__).parent.parent
_TARGETS = (*TARGETS, "all")
_INTERRUPTED = 130
_NO_SLURM = (
    "Slurm needs the `slurm` extra. In the checkout, run `./run uv sync --frozen --inexact "
    '--extra slurm` or `pip install ".[slurm]"`.'
)


def run_pipeline(arguments: list[str]) -> int:
    overrides, for_snakemake = _split_settings(arguments)
    settings = load_settings(overrides=overrides)

    from snakemake.cli import args_to_api

    parser, options = _snakemake_options(for_snakemake)
    if "site" in options.targets and not settings.board.is_standard:
        raise InputError(f"the page exists only for {STANDARD}. Leave out the target `site`.")
    # Snakemake reads text as YAML, and JSON is the YAML that it can't misread.
    options.config = [f"{key}={_as_yaml(value)}" for key, value in overrides.items()]
    if options.executor in (None, "local"):
        # Only a cluster needs its submissions limited, and the limiter is costly: each finished
        # job adds a timer that wakes the scheduler every second for the rest of the run.
        options.max_jobs_per_timespan = None
    talkative = options.dryrun or options.verbose or options.printshellcmds
    with RunDisplay(passive=talkative) as display:
        succeeded = args_to_api(options, parser)
    if display.interrupted:
        return _INTERRUPTED
    if succeeded and display.started and not options.dryrun:
        _show_findings(settings.folder, display.jobs)
    return 0 if succeeded else 1


def _split_settings(arguments: list[str]) -> tuple[dict[str, Any], list[str]]:
    """Take out --config and --configfile, which we read more carefully than Snakemake does."""
    parser = argparse.ArgumentParser("noughts run", add_help=False, allow_abbrev=False)
    parser.add_argument("--config", "-C", nargs="+", action="extend", default=[])
    parser.add_argument("--configfile", "--configfiles", nargs="+", action="extend", default=[])
    given, rest = parser.parse_known_args(arguments)
    _check_mix_ups(rest)
    targets = [word for word in given.config + given.configfile if word in _TARGETS]
    files = [read_config(Path(word)) for word in given.configfile if word not in targets]
    entries = [parse_override(word) for word in given.config if word not in targets]
    return merge(*files, *entries), targets + rest


def _check_mix_ups(words: list[str]) -> None:
    if words and words[0] in {module.name for module in iter_modules(commands.__path__)}:
        raise InputError(f"{words[0]} is not a target. Write `./run noughts {words[0]} ...`.")
    for word in words:
        name = word.partition("=")[0].removeprefix("--")
        if word.startswith("--") and name.replace("-", "_") in Settings.model_fields:
            raise InputError(f"{name} is a setting. Write --config {name.replace('-', '_')}=VALUE.")


def _as_yaml(value: Any) -> str:
    return "" if value is None else json.dumps(value, ensure_ascii=False, default=str)


def _snakemake_options(arguments: list[str]) -> tuple[Any, Any]:
    from snakemake.cli import parse_args
    from snakemake.exceptions import CliException

    installed = _PACKAGE / "_workflow"
    home = installed if installed.is_dir() else _PACKAGE.parent.parent
    ours = ["--snakefile", home / "Snakefile", "--workflow-profile", home / "profiles/default"]
    # An installed package has no profiles/ in the working folder, so offer its own.
    words = [home / w if w == "profiles/slurm" and not Path(w).exists() else w for w in arguments]
    complaints = io.StringIO()
    try:
        with contextlib.redirect_stderr(complaints):  # it also announces each profile there
            parser, options = parse_args(list(map(str, ours + words)))
    except CliException as error:
        raise InputError(str(error)) from None
    except SystemExit as stop:
        if not stop.code:
            raise
        problem = complaints.getvalue().strip().splitlines()[-1].split("error: ")[-1]
        if "invalid choice: 'slurm'" in problem:
            raise InputError(_NO_SLURM) from None
        raise InputError(f"{problem}. `snakemake --help` lists the options.") from None
    for option in ("cores", "jobs"):
        if isinstance(number := getattr(options, option), int) and number < 1:
            raise InputError(f"--{option} must be at least 1, not {number}.")
    if options.directory:
        raise InputError("--directory isn't supported. Change to that folder and run there.")
    for target in options.targets:
        if "=" in target:
            raise InputError(f"{target} is not a target. Write --config {target}.")
        if target not in _TARGETS and not re.search(r"[/._]", target):  # a file, or a stage's rule
            raise unknown("target", target, _TARGETS)
    return parser, options


def _show_findings(folder: Path, jobs: int) -> None:
    findings = findings_file(folder)
    print("Everything was up to date.\n" if jobs == 0 else "")
    if findings.is_file():
        for line in findings.read_text("utf-8").splitlines():
            print(f"- {line}")
        print(f"\nThe results are in {folder}/. Start with {folder / 'README.md'}.")

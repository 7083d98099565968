"""results/README.md, and the headlines that a run ends with."""

import re
from typing import Any

import pandas as pd

from noughts.reporting import findings, stat_sheet, study_findings, tables
from noughts.reporting.templating import render
from noughts.support.wording import listed

Tables = dict[str, pd.DataFrame]


def headlines(found: Tables, run: dict[str, Any]) -> list[str]:
    lines = []
    if "random_games" in found:
        replay = f" {findings.replay(found['random_games'])}" if run["standard_board"] else ""
        lines.append(f"{findings.first_move(found['random_games'])}.{replay}")
    if "checkpoints" in found:
        lines.append(findings.training(found["checkpoints"], run["learner"]))
        lines.append(findings.odds(found["opponents"], found["checkpoints"]))
    if "agent_checkpoints" in found:
        by_agent = found["agent_checkpoints"].groupby("agent", sort=False)
        lines += [findings.own_agent(snapshots) for _, snapshots in by_agent]
    if "players" in found:
        lines.append(findings.tournament(found["players"]))
    if "study" in found:
        lines.append(study_findings.speed(found["study"]))
        lines.append(f"{study_findings.aggression(found['study'])}.")
    if "claims" in found:
        lines.append(study_findings.verdicts(found["claims"]))
    return lines + omissions(run)


def omissions(run: dict[str, Any]) -> list[str]:
    notes = []
    if not run["standard_board"]:
        notes.append(
            "Left out, as they exist only for 3×3: the published comparisons, cpu1, cpu2 and the "
            "page. On this board the tournament and the study run only when named as targets."
        )
    if run["not_run"]:
        notes.append(
            f"Not run with these settings: {listed(run['not_run'])}. "
            "Their files, if any, are from an earlier run."
        )
    return notes


def readme(found: Tables, run: dict[str, Any]) -> str:
    sheets = tables.sheets_from(found["two_bots"]) if "two_bots" in found else []
    return render(
        "results.md.j2",
        escape=_as_markdown_text,
        tables=found,
        run=run,
        say=findings,
        say_of_study=study_findings,
        omissions=omissions(run),
        matches=[(sheet, stat_sheet.sheet_tables(sheet)) for sheet in sheets],
        sheet_key=stat_sheet.KEY,
    )


def _as_markdown_text(value: object) -> str:
    """Names come from the config, and must not turn into markup."""
    text = re.sub(r"([\\`*_\[\]|~$])", r"\\\1", str(value))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

"""The README of an output folder, its settings, and the findings that a run ends with."""

from pathlib import Path
from typing import Any

from noughts.pipeline.publishing import signed
from noughts.replication import summary as report
from noughts.reporting.csv_files import read_table
from noughts.support.files import write_json, write_text
from noughts.support.wording import listed

FAILED = "Could not judge "  # starts a finding that is about an agent that couldn't be judged


def summary(
    run: dict[str, Any],
    config: str,
    origin: dict[str, Any],
    not_run: list[str],
    names: list[str],
    results: list[Path],
    readme: Path,
    settings: Path,
    findings: Path,
    provenance: Path,
) -> None:
    """`names` are those of the `results` in the output folder."""
    tables = {path.stem: read_table(path) for path in results if path.suffix == ".csv"}
    failures = tables["agent_errors"].itertuples() if "agent_errors" in tables else []
    notes = [" ".join(f"{FAILED}{row.agent}: {row.error!s}".split()) for row in failures]
    if not_run:
        notes.append(
            f"Not run with these settings: {listed(not_run)}. "
            "Their files, if any, are from an earlier run."
        )
    run = run | {"notes": [*notes, *run["notes"]]}
    tables = {name: table for name, table in tables.items() if len(table)}

    files = [*sorted(names), settings.name, findings.name, provenance.name]
    write_text(readme, signed(report.readme(tables, run), files))
    write_text(settings, config)
    write_text(findings, "".join(f"{line}\n" for line in report.headlines(tables, run)))
    write_json(provenance, origin)

"""The README of an output folder, its settings, and the findings that a run ends with."""

from pathlib import Path
from typing import Any

from noughts.pipeline.publishing import signed
from noughts.pipeline.variants import recorded
from noughts.replication import summary as report
from noughts.reporting.csv_files import read_table
from noughts.support.errors import FAILED
from noughts.support.files import short_name, write_json, write_text
from noughts.support.wording import listed
from noughts.worker.reads import Read


def summary(
    run: dict[str, Any],
    config: str,
    origin: dict[str, Any],
    watched: dict[str, str],
    not_run: list[str],
    has_older_files: bool,
    names: list[str],
    results: list[Path],
    readme: Path,
    settings: Path,
    findings: Path,
    provenance: Path,
) -> None:
    """`names` are those of the `results` in the output folder.

    `watched` names the user's code behind each folder that has any.
    """
    reads = [(who, read) for folder, who in watched.items() for read in recorded(Path(folder))]
    tables = {path.stem: read_table(path) for path in results if path.suffix == ".csv"}
    failures = tables["agent_errors"].itertuples() if "agent_errors" in tables else []
    notes = [" ".join(f"{FAILED}{row.agent}: {row.error!s}".split()) for row in failures]
    notes += _on_reruns({who: read.name for who, read in reads if read.kind == "unseen"})
    if not_run:
        older = " Any files of theirs here are from an earlier run." if has_older_files else ""
        notes.append(f"Not run with these settings: {listed(not_run)}.{older}")
    run = run | {"notes": [*notes, *run["notes"]]}
    tables = {name: table for name, table in tables.items() if len(table)}

    files = [*sorted(names), settings.name, findings.name, provenance.name]
    write_text(readme, signed(report.readme(tables, run), files))
    write_text(settings, config)
    write_text(findings, "".join(f"{line}\n" for line in report.headlines(tables, run)))
    write_json(provenance, _with_reads(origin, [read for _, read in reads]))


def _on_reruns(unseen: dict[str, str]) -> list[str]:
    if not unseen:
        return []
    reasons = listed(f"{who} {why}" for who, why in unseen.items())
    return [f"Done again on every run, as not all that is read can be seen: {reasons}."]


def _with_reads(origin: dict[str, Any], reads: list[Read]) -> dict[str, Any]:
    libraries = {name: state for kind, name, state in reads if kind == "library"}
    files = {
        short_name(Path(name)): state
        for kind, name, state in reads
        if kind == "file" and Path(name).is_file()
    }
    return origin | {
        "libraries": origin["libraries"] | libraries,
        "sha256_of_files": origin["sha256_of_files"] | files,
    }

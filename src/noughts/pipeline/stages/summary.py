"""The page that shows a run's results, its settings, and the headlines for the terminal."""

from pathlib import Path
from typing import Any

from noughts.pipeline.output import MARKER
from noughts.reporting import summary as report
from noughts.reporting.csv_files import read_table
from noughts.support.files import write_text


def summary(
    run: dict[str, Any],
    config: str,
    results: list[Path],
    leftovers: list[Path],
    readme: Path,
    settings: Path,
    findings: Path,
) -> None:
    tables = {path.stem: read_table(path) for path in results if path.suffix == ".csv"}
    write_text(readme, f"{MARKER}\n{report.readme(tables, run)}")
    write_text(settings, config)
    write_text(findings, "\n".join(report.headlines(tables, run)) + "\n")
    for path in leftovers:
        path.unlink(missing_ok=True)

"""Write a table for a paper."""

from pathlib import Path

from noughts.reporting.csv_files import read_table
from noughts.reporting.paper import TABLES
from noughts.support.files import write_text


def latex_table(table: Path, tex: Path) -> None:
    write_text(tex, TABLES[table.stem](read_table(table)))

"""`noughts compare`."""

import json
import math
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from noughts.cli.app import app
from noughts.cli.options import AsJson

_NAMES = (
    "Learners of the study, cells of the sweep such as epsilon=0.1,step_size=0.5, or output "
    "folders. A name with a slash is a folder, and FOLDER/NAME is one learner or cell in it."
)
_MEASURE = "A column of study_runs.csv, such as first_unbeatable, mistake_rate or win_random."


@app.command()
def compare(
    names: Annotated[list[str], typer.Argument(metavar="A B...", help=_NAMES, show_default=False)],
    measure: Annotated[str, typer.Option(metavar="COLUMN", help=_MEASURE)] = "stays_unbeatable",
    as_json: AsJson = False,
) -> None:
    """Say whether one learner beats another, over many seeds."""
    from noughts.api import comparing

    table = comparing.compare(*names, measure=measure)
    rows = [{str(k): _known(v) for k, v in row.items()} for row in table.to_dict("records")]
    if as_json:
        print(json.dumps({"measure": measure, "comparisons": rows}, indent=2))
        return
    caveats = dict.fromkeys(caveat for row in rows for caveat in row["caveats"])
    print(
        "\n\n".join(filter(None, [*("\n".join(_lines(row)) for row in rows), "\n".join(caveats)]))
    )


def _known(value: Any) -> Any:
    """JSON has no infinity. What the runs leave open is null."""
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _lines(row: dict[str, Any]) -> Iterator[str]:
    from noughts.support.wording import count

    is_share = row["measure"].startswith(("win_", "mistake_rate"))

    def shown(number: float, sign: str = "") -> str:
        return format(number, f"{sign}z.4f" if is_share else f"{sign}z,.0f")

    yield row["sentence"]
    for side in "ab":
        median, censored = row[f"median_{side}"], row[f"censored_{side}"]
        typical = "not reached" if median is None else shown(median)
        seeds = count(row[f"seeds_{side}"], "seed") + (f", {censored} censored" if censored else "")
        yield f"  {row[side]}: median {row['measure']} {typical} ({seeds})"
    value, low, high = (row[f"difference{end}"] for end in ("", "_low", "_high"))
    if low is None:
        interval = "no 95% interval" if high is None else f"95% interval {shown(high, '+')} or less"
    else:
        interval = f"95% interval {shown(low, '+')} "
        interval += "or more" if high is None else f"to {shown(high, '+')}"
    difference = "unknown" if value is None else shown(value, "+")
    yield f"  difference, the first less the second: {difference} ({interval})"

"""The page's HTML, from a run's tables and the encoded agents."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import escape

from noughts.learning.learner import Learner
from noughts.reporting import findings
from noughts.reporting.site.curve import Axis
from noughts.reporting.tables import Record
from noughts.reporting.templating import render

MOST_BYTES = 3_000_000


class Run(NamedTuple):
    name: str  # the learner's, from the config
    learner: Learner
    seed: int
    checkpoints: pd.DataFrame
    opponents: pd.DataFrame
    moves: dict[str, Any]  # per checkpoint, by its episodes


def page_html(run: Run, game: Record, players: list[Record]) -> str:
    """The page with every checkpoint, or else with as many as fit."""
    saved = _checkpoints(run)
    marks = _landmarks(run.checkpoints)
    room = len(saved)
    while True:
        offered = _spread(saved, room, also=set(marks.values()))
        html = _render(run, game, players, offered, marks)
        size = len(html.encode())
        if size < MOST_BYTES or room <= 1:
            return html
        room = min(room - 1, room * MOST_BYTES // size)


def _landmarks(checkpoints: pd.DataFrame) -> dict[str, int | None]:
    """The checkpoints that the prose points to, by their episodes."""
    episodes = checkpoints["episodes"].tolist()
    loses_to_x = checkpoints["episodes"][checkpoints["losing_line_o"] != ""].tolist()
    return {
        "first": episodes[0],
        "last": episodes[-1],
        # The reader starts as X, against the hardest opponent that X can still beat.
        "opening": (loses_to_x or episodes)[-1],
        "unbeatable": findings.lasting(checkpoints, "unbeatable"),
        "perfect": findings.lasting(checkpoints, "perfect"),
    }


def _checkpoints(run: Run) -> list[Record]:
    """Each checkpoint as a record with the same keys as a fixed player's, and its episodes."""
    odds = run.opponents[run.opponents["seat"] == "both"]
    return [
        {
            "id": f"checkpoint:{row['episodes']}",
            "moves": run.moves[str(row["episodes"])],
            "odds": odds[odds["episodes"] == row["episodes"]].to_dict("records"),
            **{str(column): value for column, value in row.items()},
        }
        for row in run.checkpoints.to_dict("records")
    ]


def _spread(saved: list[Record], room: int, also: set[int | None]) -> list[Record]:
    """`room` checkpoints from evenly along the list, and `also` those with these episodes."""
    places = set(np.linspace(0, len(saved) - 1, room).round())
    return [one for place, one in enumerate(saved) if place in places or one["episodes"] in also]


def _render(
    run: Run,
    game: Record,
    players: list[Record],
    offered: list[Record],
    marks: dict[str, int | None],
) -> str:
    agents = {agent["id"]: _for_scripts(agent) for agent in offered + players}
    return render(
        "site/index.html.j2",
        escape=escape,
        run=run,
        history=run.checkpoints.to_dict("records"),
        offered=offered,
        players=players,
        landmarks=marks,
        playable=game["playable"],
        across=Axis(run.checkpoints["episodes"]),
        up=Axis(run.checkpoints["suboptimal"]),
        data={"game": game, "agents": agents},
    )


def _for_scripts(agent: Record) -> Record:
    """An agent's moves, and its losing line in each seat with squares counted from 0."""
    lines = {seat: agent[f"losing_line_{seat.lower()}"].split() for seat in "XO"}
    return {
        "arrays": agent["moves"],
        "losingLines": {seat: [int(square) - 1 for square in line] for seat, line in lines.items()},
    }

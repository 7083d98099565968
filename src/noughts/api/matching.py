"""A match of two agents or many: every pair plays the same openings."""

import math
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from noughts.adapters.loading import load_rivals
from noughts.adapters.options import Reading, make_reading
from noughts.agents.agent import Agent
from noughts.core.graph import graph_of
from noughts.fields import Games, Seed, Whole, checked
from noughts.games.catalog import game_of
from noughts.games.lines.grid import MOST_SQUARES
from noughts.judging.arena import fault_notes, is_sampled, play_pairing, playing_notes, seatings
from noughts.judging.game_files import saver
from noughts.judging.matches import Played, balanced_openings, usual_plies
from noughts.judging.ratings import standings
from noughts.randomness import stream
from noughts.replication import published
from noughts.support.errors import InputError
from noughts.support.heartbeat import listening
from noughts.support.seals import renewing

if TYPE_CHECKING:
    import pandas as pd

GAMES_IF_LARGE = 100
_MOST_AGENTS = 32
_Plies = Annotated[Whole, Field(ge=0, lt=MOST_SQUARES)]


def match(
    *agents: Any,
    games: int | None = None,
    openings: int | None = None,
    seed: int = published.SEED,
    board: Any = None,
    save: str | os.PathLike[str] | None = None,
    **options: Any,
) -> "pd.DataFrame":
    """Play every pair of agents, and rate them. A row for each, best first.

    `games` is for each pair, and `openings` is their number of plies. `attrs` holds the rest of
    what `noughts match --json` gives, such as the `sentence` on which is better.
    """
    import pandas as pd

    given: dict[str, Any] = {"games": games, "openings": openings, "seed": seed, "board": board}
    sheet = matched(agents, make_reading(options), save=Path(save) if save else None, **given)
    table = pd.DataFrame(sheet.pop("ratings"))
    table.attrs = dict(sheet.items())
    return table


def matched(
    sources: Sequence[Any],
    reading: Reading,
    *,
    games: object,
    openings: object,
    seed: object,
    board: object,
    save: Path | None,
    dashes: str = "",
    watch: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """The stat sheet. Options come as they were typed, and `watch` hears of the games played."""
    if not 2 <= len(sources) <= _MOST_AGENTS:
        raise InputError(f"a match takes 2 to {_MOST_AGENTS} agents, and not {len(sources)}.")
    length, start = (
        checked(f"{dashes}games", Games | None, games),
        checked(f"{dashes}seed", Seed, seed),
    )
    plies = checked(f"{dashes}openings", _Plies | None, openings)
    shape = game_of(board)
    # Agents that were passed as objects may share their code's process.
    are_apart = all(isinstance(source, str | os.PathLike) for source in sources)
    with renewing(save):
        agents = load_rivals(sources, shape, reading)
        return _played(agents, length, plies, start, are_apart, save, watch)


def _played(
    agents: list[Agent],
    length: int | None,
    plies: int | None,
    start: int,
    are_apart: bool,
    save: Path | None,
    watch: Callable[[int, int], None],
) -> dict[str, Any]:
    shape, names = agents[0].game, _told_apart(agents)
    tables = [agent.tabulated() for agent in agents] if shape.has_graph and not plies else []
    is_exact = bool(tables) and not any(map(is_sampled, tables))
    agents = list(tables) if is_exact else [getattr(a, "source", None) or a for a in agents]
    length = length or (published.MATCH_GAMES if is_exact else GAMES_IF_LARGE)
    plies = (0 if tables else usual_plies(shape)) if plies is None else plies
    lines = balanced_openings(shape, (length + 1) // 2, plies, stream(start, "openings"))
    write = saver(save, shape) if save else None
    pairs, pairings, done = list(combinations(range(len(agents)), 2)), {}, 0

    def hear(pair: tuple[int, int], played: Played) -> None:
        nonlocal done
        done += len(played.results)
        watch(done, length * len(pairs))
        if write:
            write((names[pair[0]], names[pair[1]]), played)

    with _two_threads() if are_apart else nullcontext(map) as mapping:
        for pair in pairs:
            first, second = agents[pair[0]], agents[pair[1]]
            heard = partial(hear, pair)
            pairings[pair] = play_pairing(
                first, second, length, lines, start, heard, mapping, is_exact
            )
    rows, better, sentence = standings(names, pairings)
    notes = [note for agent in agents for note in playing_notes(agent, plies)]
    if not shape.is_layered and (not shape.has_graph or graph_of(shape).has_cycles):
        notes.append(f"A game that was played counts as drawn after {shape.most_plies:,} plies.")
    players = [agent.name for agent in agents]
    return {
        "players": players,
        "games": done,
        "seatings": [
            seating
            for (first, second), pairing in pairings.items()
            for seating in seatings(players[first], players[second], shape, pairing)
        ],
        "notes": [*dict.fromkeys(notes), *fault_notes(names, pairings)],
        "ratings": rows,
        "distinct_games": sum(pairing.distinct_games for pairing in pairings.values()),
        "better": better,
        "sentence": sentence,
        "opening_plies": plies,
    }


def for_json(sheet: dict[str, Any]) -> dict[str, Any]:
    """JSON has no infinity, so an open end of an interval is null."""

    def finite(value: Any) -> Any:
        return None if isinstance(value, float) and not math.isfinite(value) else value

    return sheet | {"ratings": [{key: finite(row[key]) for key in row} for row in sheet["ratings"]]}


def _told_apart(agents: list[Agent]) -> list[str]:
    names: list[str] = []
    for place, agent in enumerate(agents):
        earlier = [one.name for one in agents[:place]].count(agent.name)
        names.append(f"{agent.name} ({earlier + 1})" if earlier else agent.name)
    return names


@contextmanager
def _two_threads() -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` whose calls give up waiting for code once the match is left, as on Ctrl-C."""
    leaving = threading.Event()

    def carry_on(_: object) -> None:
        if leaving.is_set():
            raise CancelledError

    def call(function: Callable[..., Any], *arguments: Any) -> Any:
        with listening(carry_on):
            return function(*arguments)

    with ThreadPoolExecutor(2) as pool:
        try:
            yield lambda function, *columns: pool.map(partial(call, function), *columns)
        finally:
            leaving.set()

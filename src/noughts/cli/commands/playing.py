"""The commands that play and solve: `play`, `match` and `solve`."""

import csv
import json
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from noughts.adapters.options import Reading
from noughts.cli.app import AGENT_HELP, AsJson, BoardText, app, with_reading_options
from noughts.replication import published

_GAMES = f"Games for each pair: {published.MATCH_GAMES:,} where the odds are exact, or else 100."
_MOST_PLIES = "In a game of your own that may not end: the plies after which it is drawn (500)."
_OPENINGS = "Open each pair of games with so many random moves: 4 on a large board, or else 0."

UNDECIDED = 4
PATIENCE_SECONDS = 5
HINT = (
    "Still at work. The first run compiles the solver, and an opening on a large board can be out "
    "of reach. Ctrl-C stops it; --value-only is quicker, and --budget SECONDS sets a limit."
)


@app.command()
@with_reading_options
def play(
    opponent: Annotated[str, typer.Option(metavar="AGENT", help=AGENT_HELP)] = "random",
    seed: Annotated[
        str | None, typer.Option(metavar="S", help="Seeds the coin and the opponent.")
    ] = None,
    board: BoardText = None,
    *,
    reading: Reading,
) -> None:
    """Play against an agent in the terminal."""
    from noughts.adapters.loading import load_agent
    from noughts.cli.play import play as play_against
    from noughts.fields import Seed, checked
    from noughts.games.catalog import game_of
    from noughts.judging.arena import playing_notes

    start = None if seed is None else checked("--seed", Seed, seed)
    agent = load_agent(opponent, game_of(board), reading)
    for note in playing_notes(agent):
        print(note)
    play_against(agent, start)


@app.command()
@with_reading_options
def match(
    agents: Annotated[
        list[str], typer.Argument(metavar="A B [C...]", help=AGENT_HELP, show_default=False)
    ],
    games: Annotated[str | None, typer.Option(metavar="N", help=_GAMES)] = None,
    openings: Annotated[str | None, typer.Option(metavar="PLIES", help=_OPENINGS)] = None,
    seed: Annotated[str, typer.Option(metavar="S", help="Seeds them.")] = str(published.SEED),
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the games as CSV.")
    ] = None,
    as_json: AsJson = False,
    board: BoardText = None,
    most_plies: Annotated[str | None, typer.Option(metavar="N", help=_MOST_PLIES)] = None,
    *,
    reading: Reading,
) -> None:
    """Play agents against each other in both seats, rate them, and say which is better."""
    from noughts.api.matching import for_json, matched
    from noughts.cli.show import show_stat_sheet, status_line

    with status_line() as show:
        sheet = matched(
            agents,
            reading,
            games=games,
            openings=openings,
            seed=seed,
            board={"rules": board or "", "most_plies": most_plies} if most_plies else board,
            save=save,
            dashes="--",
            watch=lambda done, total: show(f"{done:,} of {total:,} games"),
        )
    if as_json:
        print(json.dumps(for_json(sheet), indent=2))
    else:
        show_stat_sheet(sheet)


@app.command()
def solve(
    typed: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[POSITION]...",
            help="A board such as XO..X...., or the moves played, such as 4453 or 13,7. "
            "In your own game, a JSON list of moves. The default is the start.",
            show_default=False,
        ),
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--positions", metavar="FILE", help="One position a line.")
    ] = None,
    board: BoardText = None,
    value_only: Annotated[
        bool, typer.Option("--value-only", help="Leave out the best moves, which is quicker.")
    ] = False,
    budget: Annotated[
        str | None, typer.Option(metavar="SECONDS", help="Give up on a position after so long.")
    ] = None,
    nodes: Annotated[
        str | None, typer.Option(metavar="N", help="Give up on a search after so many nodes.")
    ] = None,
) -> None:
    """Print the value and best moves of positions as CSV: position,value,best.

    The value is 1, 0 or -1 for the side to move. Exit code 4 means that a budget ran out.
    """
    from noughts.api.solving import Nodes, Seconds, solutions
    from noughts.fields import checked
    from noughts.games.catalog import game_of
    from noughts.games.lines.board import STANDARD, has_gravity
    from noughts.games.positions import parse_positions, read_positions
    from noughts.support.wording import count

    game = game_of(board, "--board") or STANDARD
    limits = checked("--budget", Seconds | None, budget), checked("--nodes", Nodes | None, nodes)
    sources = [parse_positions(typed or [""], game)] if typed or not file else []
    sources += [read_positions(file, game)] if file else []

    shown = {"best": True, "best_columns": has_gravity(game), "undecided": any(limits)}
    moves = [name for name in shown if shown[name] and not value_only]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["position", "value", *moves])
    unfinished = 0
    with _hint_if_slow(wanted=sys.stderr.isatty() and not any(limits)):
        for found in chain(
            *(solutions(given, game, *limits, value_only, game.moves) for given in sources)
        ):
            squares = [game.written(getattr(found, name)) for name in moves]
            writer.writerow([found.position, found.value, *squares])
            sys.stdout.flush()
            unfinished += found.value is None or bool(moves and found.undecided)
    if unfinished:
        raised = " or ".join(flag for flag, on in (("--budget", budget), ("--nodes", nodes)) if on)
        print(
            f"The budget ran out on {count(unfinished, 'position')}. "
            f"Raise {raised} to search further.",
            file=sys.stderr,
        )
        raise typer.Exit(UNDECIDED)


@contextmanager
def _hint_if_slow(wanted: bool) -> Iterator[None]:
    timer = threading.Timer(PATIENCE_SECONDS, print, [HINT], {"file": sys.stderr})
    if wanted:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()

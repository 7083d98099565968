"""The commands that play and solve: `play`, `match` and `solve`."""

import sys
import threading
from pathlib import Path
from typing import Annotated

import typer

from noughts.adapters.options import Reading
from noughts.cli.app import AGENT_HELP, AsJson, GameName, NamedGame, argument, command, option
from noughts.fields import Games, Plies, Positive, Seconds, Seed
from noughts.replication import published
from noughts.support.files import csv_printer, print_json
from noughts.support.seals import renewing
from noughts.support.wording import count

_GAMES = f"Games for each pair: {published.MATCH_GAMES:,} where the odds are exact, or else 100."
_MOST_PLIES = "In a game of your own that may not end: the plies after which it is drawn (500)."
_OPENINGS = "Open each pair of games with so many random moves: 4 on a large board, or else 0."
_POSITION = (
    "A board such as XO..X...., or the moves played, such as 4453 or 13,7. In your own game, a "
    "JSON list of moves. The default is the start."
)
_VALUE_ONLY = "Leave out the best moves, which is quicker."
_BUDGET = "Give up on a position after so long."
_NODES = "Give up on a search after so many nodes."

UNDECIDED = 4
PATIENCE_SECONDS = 5
HINT = (
    "Still at work. The first run compiles the solver, and an opening on a large board can be out "
    "of reach. Ctrl-C stops it; --value-only is quicker, and --budget SECONDS sets a limit."
)


@command
def play(
    reading: Reading,
    opponent: Annotated[str, option("AGENT", AGENT_HELP)] = "random",
    seed: Annotated[int | None, option("S", "Seeds the coin and the opponent.", Seed)] = None,
    board: NamedGame = None,
) -> None:
    """Play against an agent in the terminal."""
    from noughts.adapters.loading import load_agent
    from noughts.cli.play import play

    play(load_agent(opponent, board, reading), seed)


@command
def match(
    reading: Reading,
    agents: Annotated[list[str], argument("A B [C...]", AGENT_HELP)],
    games: Annotated[int | None, option("N", _GAMES, Games)] = None,
    openings: Annotated[int | None, option("PLIES", _OPENINGS, Plies)] = None,
    seed: Annotated[int, option("S", "Seeds them.", Seed)] = published.SEED,
    save: Annotated[Path | None, option("FILE", "Keep the games as CSV.")] = None,
    as_json: AsJson = False,
    board: GameName = None,
    most_plies: Annotated[str | None, option("N", _MOST_PLIES)] = None,
) -> None:
    """Play agents against each other in both seats, rate them, and say which is better."""
    from noughts.api.matching import matched
    from noughts.cli.show import show_stat_sheet, status_line
    from noughts.games.catalog import game_of

    game = game_of({"rules": board or "", "most_plies": most_plies} if most_plies else board)
    with status_line() as show, renewing(save):
        sheet = matched(agents, game, reading, games, openings, seed, save, show)
    (print_json if as_json else show_stat_sheet)(sheet)


@command
def solve(
    typed: Annotated[list[str] | None, argument("[POSITION]...", _POSITION)] = None,
    positions: Annotated[Path | None, option("FILE", "One position a line.")] = None,
    board: NamedGame = None,
    value_only: Annotated[bool, typer.Option("--value-only", help=_VALUE_ONLY)] = False,
    budget: Annotated[float | None, option("SECONDS", _BUDGET, Seconds)] = None,
    nodes: Annotated[int | None, option("N", _NODES, Positive)] = None,
) -> None:
    """Print the value and best moves of positions as CSV: position,value,best.

    The value is 1, 0 or -1 for the side to move. Exit code 4 means that a budget ran out.
    """
    from noughts.api.solving import solutions
    from noughts.games.lines.board import STANDARD, has_gravity
    from noughts.games.positions import parse_positions, read_positions

    game, unfinished = board or STANDARD, 0
    limits = [flag for flag, given in (("--budget", budget), ("--nodes", nodes)) if given]
    sources = [parse_positions(typed or [""], game)] if typed or not positions else []
    sources += [read_positions(positions, game)] if positions else []
    shown = {"best": True, "best_columns": has_gravity(game), "undecided": limits}
    columns = [name for name in shown if shown[name] and not value_only]
    write = csv_printer(["position", "value", *columns])
    hint = threading.Timer(PATIENCE_SECONDS, print, [HINT], {"file": sys.stderr})
    hint.daemon = True
    if sys.stderr.isatty() and not limits:
        hint.start()
    for given in sources:
        for found in solutions(given, game, budget, nodes, value_only, game.moves):
            moves = {name: game.written(getattr(found, name)) for name in columns}
            write({"position": found.position, "value": found.value, **moves})
            unfinished += found.value is None or bool(columns and found.undecided)
    if unfinished:
        advice = f"Raise {' or '.join(limits)} to search further."
        print(f"The budget ran out on {count(unfinished, 'position')}. {advice}", file=sys.stderr)
        raise typer.Exit(UNDECIDED)

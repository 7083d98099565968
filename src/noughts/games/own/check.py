"""`noughts check --board`: whether a user's class keeps the rules that every game must."""

from collections.abc import Iterator

from noughts.core.graph import graph_of
from noughts.games.catalog import OwnSettings
from noughts.games.own import slips
from noughts.games.own.game import ENDLESS
from noughts.games.own.host import Host
from noughts.games.own.listed import surveyed
from noughts.games.own.survey import recheck
from noughts.support.errors import InputError

_POSITIONS = 5000


def check_game(settings: object) -> Iterator[tuple[str, str | None]]:
    """Yield each claim, with the slip and its position if it fails. Each relies on those before."""
    if not isinstance(settings, OwnSettings):
        raise InputError(
            "name a learner to check, or a game of your own with --board file.py:Class."
        )
    host = Host(settings.source)
    extras = host.ask(slips.extras)  # which also shows that the class can be loaded
    claim = "Positions are immutable, moves have their own names, and the rules don't vary"
    try:
        host.ask(slips.check_positions, _POSITIONS)
        yield claim, None

        claim = "The game has an end to its positions"
        game = surveyed(host, settings.most_plies)
        if game.survey.is_endless:
            raise InputError(f"{game.name} has {ENDLESS}")
        if game.has_graph:
            host.ask(recheck, game.survey)
            repeats = ", and they can repeat" if graph_of(game).has_cycles else ""
            yield f"The game has {len(game.survey.states):,} positions{repeats}", None

            claim = "It is the same game in another process"
            if Host(settings.source, hash_seed=1).survey().digest != game.digest:
                raise InputError(
                    "The rules, or a move's name, go by the order of a set. Sort that set."
                )
            yield claim, None
        else:
            yield "The game is too large to list, if it has an end, so a sample was checked", None

        for name, (claim, check) in slips.OPTIONAL.items():
            if name in extras:
                host.ask(check, _POSITIONS)
                yield claim, None
    except InputError as error:
        yield claim, str(error)

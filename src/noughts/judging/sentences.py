"""A verdict in words, for the terminal, a notebook and a page alike."""

from collections.abc import Mapping

from noughts.core.game import Game, Move
from noughts.games.lines.board import Board, columns_of, has_gravity
from noughts.judging.seats import FatalMove, SeatVerdict
from noughts.support.wording import count, listed

_BEATEN, _UNDECIDED, _SAFE = "can be beaten", "is undecided", "is unbeatable"
_SHORT, _SECURE = "can fall short of the game's value", "always gets the game's value"
_MOST_NAMED = 12  # moves in a sentence


def headline(agent: str, seats: Mapping[str, SeatVerdict]) -> str:
    """Each seat's verdict, the worst first. A seat that every agent loses comes last."""
    lost = [
        name for name, found in seats.items() if found.is_lost_anyway and found.stopped_by is None
    ]
    by_outcome = {
        outcome: [name for name in seats if _outcome(seats[name]) == outcome and name not in lost]
        for outcome in (_BEATEN, _SHORT, _UNDECIDED, _SAFE, _SECURE)
    }
    *bad, safe, secure = (
        f"{outcome} as {' and as '.join(names)}" if names else ""
        for outcome, names in by_outcome.items()
    )
    said = ", but ".join(filter(None, [", and ".join(filter(None, bad)), safe or secure]))
    sentences = [f"{agent} {said}."] if said else []
    if lost:
        sentences.append(f"{'It' if said else agent} {_BEATEN} as {lost[0]}, like any agent.")
    if by_outcome[_BEATEN] and safe:
        seat = by_outcome[_SAFE][0]
        sentences.append(f"If it only ever plays {seat}, add --seat {seat}.")
    if by_outcome[_UNDECIDED]:
        sentences.append("A loss that wasn't found may still exist.")
    return " ".join(sentences)


def _outcome(found: SeatVerdict) -> str:
    if not found.unbeatable:
        return _UNDECIDED if found.unbeatable is None else _BEATEN
    if found.game_value == 1:
        return _SECURE if found.secures_value else _SHORT
    return _SAFE


def naming(game: Game) -> str:
    return f"The game is {game}."


def seat_outcome(found: SeatVerdict) -> str:
    outcome = {True: "unbeatable", False: "beatable", None: "undecided"}[found.unbeatable]
    if not found.game_value or found.unbeatable is None:
        return outcome
    if found.is_lost_anyway:
        return f"{outcome}, like any agent"
    return f"{'secures' if found.secures_value else 'does not secure'} the game's value; {outcome}"


def ending(found: SeatVerdict) -> str:
    """In a few words, which follow the name of the seat."""
    if found.unbeatable is None:
        depth = (
            "" if found.safe_plies is None else f", with no loss within {plies(found.safe_plies)}"
        )
        return f"undecided{depth} ({found.stopped_by})"
    if found.fatal_move and found.fatal_move.forfeit:
        return f"forfeits after {found.losing_line}"
    return "unbeatable" if found.unbeatable else f"loses by {found.losing_line}"


def coverage(found: SeatVerdict) -> list[str]:
    """How far a walk within a budget got."""
    if found.positions_walked is None or found.shortest or found.stopped_by == "erratic":
        return []
    positions = count(found.positions_walked, "position")
    if found.unbeatable:
        return [f"The walk is complete: it can reach {positions}, and none is a loss."]
    return [f"No loss within {plies(found.safe_plies or 0)} ({positions} walked)."]


def plies(number: int) -> str:
    return f"{number} {'ply' if number == 1 else 'plies'}"


def counts(found: SeatVerdict) -> list[str]:
    if found.blunders is None or found.missed_wins is None:
        return coverage(found)
    kinds = [count(found.blunders, "blunder"), count(found.missed_wins, "missed win")]
    kinds += [count(found.forfeits, "forfeit")] if found.forfeits else []
    title = "Sub-optimal positions" + (" found" if found.stopped_by else "")
    lines = [f"{title}: {found.suboptimal:,} ({', '.join(kinds)})"]
    if found.causes:
        shown = listed(f"{cause} in {number:,}" for cause, number in found.causes.items())
        lines.append(f"Of those, it {shown}.")
    if found.slow_wins:
        lines.append(f"Slow wins, where it could win at once and wins later: {found.slow_wins:,}")
    if found.no_opinion:
        lines.append(f"Positions it can reach with no opinion: {found.no_opinion:,}")
    return lines


def loss(found: SeatVerdict, game: Game) -> list[str]:
    """The losing game and its fatal move."""
    if found.losing_line is None:
        return []
    typed = found.losing_columns or found.losing_line
    moves = game.written(typed) if typed else "no move"
    fatal = found.fatal_move
    forfeit = ", then it forfeits" if fatal and fatal.forfeit else ""
    title = "Shortest loss" if found.shortest else "A loss, which may not be the shortest"
    line = f"{title}{', in columns' if has_gravity(game) else ''}: {moves}{forfeit}"
    return [line, fatal_move(fatal, game)] if fatal else [line]


def fatal_move(fatal: FatalMove, game: Game) -> str:
    def typed(moves: list[Move]) -> str:
        if isinstance(game, Board):
            return listed(sorted(columns_of(game, moves) or moves), "or")
        return listed((game.written([move])[1:-1] for move in moves[:_MOST_NAMED]), "or")

    unit, joint = ("column", "in") if has_gravity(game) else ("square", "on")
    played, right = (
        (f"{joint} {unit} ", f"{unit.title()} ") if isinstance(game, Board) else ("", "")
    )
    where = "" if fatal.square is None else f", {played}{typed([fatal.square])},"
    why = f": it {listed(fatal.causes)}" if fatal.causes else ""
    better = f" {right}{typed(fatal.better)} was right." if fatal.better else ""
    return f"Move {fatal.ply}{where} is fatal{why}.{better}"

"""A verdict in words, for the terminal, a notebook and a page alike."""

from noughts.game.board import Board
from noughts.judging.verdict import FatalMove, SeatVerdict, Verdict, columns_of
from noughts.support.wording import count, listed

_STOPS = {
    "budget": "The time ran out. A larger --budget goes further.",
    "memory": "The walk ran out of memory. A larger --memory-limit goes further.",
    "interrupt": "The proof was interrupted.",
    "erratic": "It doesn't always answer a board in the same way, so no walk proves anything.",
}


def is_won_game(verdict: Verdict) -> bool:
    """Whether best play is known to lose for one seat."""
    return verdict.best_play not in ("draw", None)


def is_good(found: SeatVerdict | Verdict, verdict: Verdict) -> bool | None:
    """Where best play loses for one seat, what counts is the game's value. None if undecided."""
    return found.secures_value if is_won_game(verdict) else found.unbeatable


def headline(verdict: Verdict) -> str:
    """Each seat's verdict, the worst first."""
    bad, undecided, good = (
        [seat for seat, found in verdict.seats.items() if is_good(found, verdict) is outcome]
        for outcome in (False, None, True)
    )
    praise, blame = "is unbeatable", "can be beaten"
    if is_won_game(verdict):
        praise, blame = "always gets the game's value", "can fall short of the game's value"
    worse = [_in_seats(blame, bad), _in_seats("is undecided", undecided)]
    parts = [", and ".join(filter(None, worse)), _in_seats(praise, good)]
    text = f"{verdict.agent} {', but '.join(filter(None, parts))}."
    if good and bad and not is_won_game(verdict):
        return f"{text} If it only ever plays {good[0]}, add --seat {good[0]}."
    if is_won_game(verdict):  # in a lost seat, any agent at all gets the game's value
        beaten = [seat for seat, found in verdict.seats.items() if found.unbeatable is False]
        text += f" It {_in_seats('can be beaten', beaten)}." * bool(beaten)
    if undecided:
        return f"{text} A loss that wasn't found may still exist."
    return f"{text} It never gives up value." if verdict.perfect else text


def _in_seats(outcome: str, seats: list[str]) -> str:
    return f"{outcome} as {' and as '.join(seats)}" if seats else ""


def seat_outcome(found: SeatVerdict, verdict: Verdict) -> str:
    outcome = {True: "unbeatable", False: "beatable", None: "undecided"}[found.unbeatable]
    if not is_won_game(verdict) or found.unbeatable is None:
        return outcome
    return f"{'secures' if found.secures_value else 'does not secure'} the game's value; {outcome}"


def coverage(found: SeatVerdict) -> list[str]:
    """How far the walk of a game that is not listed got."""
    if found.positions_walked is None or found.shortest:
        return []
    positions, safe = count(found.positions_walked, "position"), found.safe_plies
    if found.unbeatable:
        return [f"The walk is complete: it can reach {positions}, and none is a loss."]
    if found.stopped_by == "erratic":
        return [_STOPS["erratic"]]
    covered = [f"No loss within {plies(safe or 0)} ({positions} walked)."]
    return [*covered, _STOPS[found.stopped_by]] if found.stopped_by else covered


def plies(number: int) -> str:
    return f"{number} {'ply' if number == 1 else 'plies'}"


def counts(found: SeatVerdict) -> list[str]:
    if found.blunders is None or found.missed_wins is None:
        return coverage(found)
    kinds = [count(found.blunders, "blunder"), count(found.missed_wins, "missed win")]
    kinds += [count(found.forfeits, "forfeit")] if found.forfeits else []
    lines = [f"Sub-optimal positions: {found.suboptimal:,} ({', '.join(kinds)})"]
    if found.causes:
        shown = listed(f"{cause} in {number:,}" for cause, number in found.causes.items())
        lines.append(f"Of those, it {shown}.")
    if found.slow_wins:
        lines.append(f"Slow wins, where it could win at once and wins later: {found.slow_wins:,}")
    if found.no_opinion:
        lines.append(f"Positions it can reach with no opinion: {found.no_opinion:,}")
    return lines


def loss(found: SeatVerdict, board: Board) -> list[str]:
    """The losing game and its fatal move."""
    if found.losing_line is None:
        return []
    moves = " ".join(map(str, found.losing_columns or found.losing_line)) or "no move"
    fatal = found.fatal_move
    ending = ", then it forfeits" if fatal and fatal.forfeit else ""
    title = "Shortest loss" if found.shortest else "A loss, which may not be the shortest"
    line = f"{title}{', in columns' * board.gravity}: {moves}{ending}"
    return [line, _fatal(fatal, board)] if fatal else [line]


def _fatal(fatal: FatalMove, board: Board) -> str:
    def typed(squares: list[int]) -> str:
        return listed(sorted(columns_of(squares, board) or squares), "or")

    unit, joint = ("column", "in") if board.gravity else ("square", "on")
    where = f", {joint} {unit} {typed([fatal.square])}," if fatal.square else ""
    why = f": it {listed(fatal.causes)}" if fatal.causes else ""
    right = f" {unit.title()} {typed(fatal.better)} was right." if fatal.better else ""
    return f"Move {fatal.ply}{where} is fatal{why}.{right}"

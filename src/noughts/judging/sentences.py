"""A verdict in words, for the terminal, a notebook and a page alike."""

from noughts.game.board import Board
from noughts.judging.verdict import FatalMove, SeatVerdict, Verdict, columns_of
from noughts.support.wording import count, listed


def headline(verdict: Verdict) -> str:
    """Each seat's verdict. Where best play loses for one, what counts is the game's value."""
    good = [seat for seat, found in verdict.seats.items() if found.secures_value]
    bad = [seat for seat in verdict.seats if seat not in good]
    praise, blame = "is unbeatable", "can be beaten"
    if verdict.best_play != "draw":
        praise, blame = "always gets the game's value", "can fall short of the game's value"
    parts = [
        f"{outcome} as {' and as '.join(seats)}"
        for outcome, seats in ((blame, bad), (praise, good))
        if seats
    ]
    text = f"{verdict.agent} {', but '.join(parts)}."
    if good and bad and verdict.best_play == "draw":
        return f"{text} If it only ever plays {good[0]}, add --seat {good[0]}."
    return f"{text} It never gives up value." if verdict.perfect else text


def seat_outcome(found: SeatVerdict, verdict: Verdict) -> str:
    outcome = "unbeatable" if found.unbeatable else "beatable"
    if verdict.best_play == "draw":
        return outcome
    return f"{'secures' if found.secures_value else 'does not secure'} the game's value; {outcome}"


def counts(found: SeatVerdict) -> list[str]:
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
    line = f"Shortest loss{', in columns' * board.gravity}: {moves}{ending}"
    return [line, _fatal(fatal, board)] if fatal else [line]


def _fatal(fatal: FatalMove, board: Board) -> str:
    def typed(squares: list[int]) -> str:
        return listed(sorted(columns_of(squares, board) or squares), "or")

    unit, joint = ("column", "in") if board.gravity else ("square", "on")
    where = f", {joint} {unit} {typed([fatal.square])}," if fatal.square else ""
    why = f": it {listed(fatal.causes)}" if fatal.causes else ""
    return f"Move {fatal.ply}{where} is fatal{why}. {unit.title()} {typed(fatal.better)} was right."

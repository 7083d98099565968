"""How each fixed player chooses, and what its ratings mean."""

from noughts.core.game import Game
from noughts.games.lines.board import Board

_DESCRIPTIONS = {
    "random": "It makes any legal move. Every rating is 0.",
    "heuristic": "It wins if it can, blocks if it must, and otherwise makes any move. "
    "It rates a win 1 and a block 0.5.",
    "perfect": "It makes any move that keeps the best result still open to it. "
    "A rating is the result under best play: 1, 0 or −1.",
    "cpu1": "It plays three turns from an opening book, then wins or blocks where it can. "
    "Its choices are rated 1, and the rest 0.",
    "cpu2": "It blocks first, even with a win in hand, and otherwise builds on its best line. "
    "Its choices are rated 1, and the rest 0.",
    "blind": "The blind planner never sees the board, only actions and how games end. It plays "
    "for the likeliest win, and counts a draw as no better than a loss. A rating is its chance of "
    "winning, if you take every immediate win and otherwise play at random.",
    "blind-draws": "This is the blind planner with one change: a draw is worth half a win. "
    "A rating is the score that it expects.",
    "hunter:random": "Of the moves that give nothing away, it takes those most likely to beat a "
    "random player. A rating is that chance, or −1 for a move that it rules out.",
}
_UNDER_MISERE = {
    "heuristic": "It avoids completing a line if it can, and otherwise makes any move."
}


def description(name: str, board: Game) -> str:
    return (
        _DESCRIPTIONS | (_UNDER_MISERE if isinstance(board, Board) and board.misere else {})
    ).get(name, "")

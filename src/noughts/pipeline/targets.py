"""The targets, and which of them run when none is named."""

from noughts.game.board import Board
from noughts.pipeline.needs import is_large

TARGETS = ("simulation", "training", "agents", "tournament", "study", "sweep", "site")
OLDER = "older"  # among the targets in the name of a summary, if it lies beside older results


def default_targets(board: Board) -> list[str]:
    return [target for target in TARGETS if target not in _on_request(board)]


def left_out(board: Board) -> list[str]:
    """What the summary says of that."""
    if board.is_standard:
        return []
    return [
        "Left out, as they exist only for 3×3: the published comparisons, cpu1 and cpu2. "
        f"On this board these run only when named as targets: {', '.join(_on_request(board))}."
    ]


def _on_request(board: Board) -> list[str]:
    if board.is_standard:
        return []
    return ["tournament", "study", *(["site"] if is_large(board) else [])]

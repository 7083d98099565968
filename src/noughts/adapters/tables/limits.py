"""How large a table may be. A small file can claim any size, so sizes are checked before use."""

from noughts.core.graph import Graph
from noughts.support.errors import InputError

FILE_MB = 256
UNPACKED_MB = 64  # for gzip and the like, which tell their size only by being unpacked
ITEMS = 4_000_000
_ITEMS_PER_MOVE = 50


def most_items(graph: Graph) -> int:
    """How many numbers, strings and containers a table for this game may be made of."""
    return max(ITEMS, _ITEMS_PER_MOVE * len(graph.child))


def too_many_items(most: int) -> InputError:
    return InputError(
        f"holds over the limit of {most:,} items. Save the table alone, without any logs, "
        "or add --board if it is for a larger board."
    )


def check_items(items: int, most: int) -> None:
    if items > most:
        raise too_many_items(most)


def check_bytes(size: int, limit_mb: int = FILE_MB) -> None:
    if size > limit_mb << 20:
        raise InputError(f"comes to over the limit of {limit_mb} MB. Is it the right file?")

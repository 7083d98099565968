"""The shape of a game whose moves are squares. A game of any other kind has no grid."""

from collections.abc import Sequence
from typing import NamedTuple


class Grid(NamedTuple):
    """Squares count from 1, layer by layer and then row by row."""

    layers: int
    rows: int
    columns: int
    gravity: bool


def as_grid(given: Sequence[int] | None) -> Grid | None:
    """Accept a plain list too, which is what JSON makes of a grid."""
    return None if given is None else Grid._make(given)

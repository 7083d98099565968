"""Train tic-tac-toe agents, and prove whether they can be beaten. See docs/reference/api.md.

The names in `__all__` are public, and everything else in the package is private.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from noughts.api import (
        Agent,
        FatalMove,
        InputError,
        Odds,
        SeatVerdict,
        Verdict,
        load,
        odds,
        train,
        verify,
    )

__all__ = [
    "Agent",
    "FatalMove",
    "InputError",
    "Odds",
    "SeatVerdict",
    "Verdict",
    "load",
    "odds",
    "train",
    "verify",
]

if not TYPE_CHECKING:  # a type checker would take any misspelt name to exist

    def __getattr__(name: str) -> object:
        """Every job of the pipeline imports this file, so the API waits until it is used."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module("noughts.api"), name)

    def __dir__() -> list[str]:
        return __all__

"""What stands in for the classes, functions and objects that a pickle names."""

from dataclasses import dataclass, field
from typing import Any

from noughts.support.errors import InputError

# Their objects are of no use without their code, so only the name is kept.
MODEL_LIBRARIES = {
    "torch", "sklearn", "keras", "tensorflow", "jax", "flax", "xgboost", "lightgbm", "neat",
    "stable_baselines3", "pandas",
}  # fmt: skip


@dataclass(frozen=True, eq=False, slots=True)
class Name:
    """A class or a function, which is never looked up."""

    module: str
    name: str

    def __repr__(self) -> str:
        return f"{self.module}.{self.name}"[:80]

    @property
    def library(self) -> str:
        return self.module.partition(".")[0]


@dataclass(eq=False, slots=True, repr=False)
class Call:
    """A call that is never made, and what the pickle would have put into its result."""

    maker: Any
    arguments: tuple[Any, ...] = ()
    state: Any = None
    items: list[Any] = field(default_factory=list)  # as for a list or a set
    pairs: list[Any] = field(default_factory=list)  # as for a dict: keys and values in turn


DICT, LIST = Name("builtins", "dict"), Name("builtins", "list")


def needs_its_library(what: object) -> InputError:
    if isinstance(what, Name) and what.library == "pandas":
        return InputError(
            "holds an object of pandas, which only its own code can build. Save it with to_csv. "
            "Or, if you trust the file, add --reader reader.py:read with this in reader.py: "
            "def read(path): import pandas; return pandas.read_pickle(path)"
        )
    return InputError(
        f"holds a model ({what}), which only its own code can run, and a pickle is read as data "
        "only. If you trust it, load it in a Python file, write a function from a board to its "
        "move, and verify bot.py:move, with --batch if it takes many boards. Or export it to ONNX."
    )

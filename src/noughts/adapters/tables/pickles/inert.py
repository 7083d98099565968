"""What stands in for the classes, functions and objects that a pickle names."""

from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Self

from noughts.support.errors import InputError

# Their objects are of no use without their code, so only the name is kept.
MODEL_LIBRARIES = {
    "torch", "sklearn", "keras", "tensorflow", "jax", "flax", "xgboost", "lightgbm", "neat",
    "stable_baselines3", "pandas",
}  # fmt: skip


@dataclass(frozen=True)
class Name:
    """A class or a function, which is never looked up."""

    module: str
    name: str

    def __repr__(self) -> str:
        return f"{self.module}.{self.name}"[:80]

    @property
    def library(self) -> str:
        return self.module.partition(".")[0]


class Inert:
    """A call that is never made, and what the pickle would have put into its result."""

    maker: ClassVar[Name] = Name("", "")
    library: ClassVar[str] = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None
    items: Any = ()  # as for a list or a set
    pairs: Any = ()  # as for a dict

    def __new__(cls, *arguments: Any, **named: Any) -> Self:
        made = object.__new__(cls)
        made.arguments = arguments
        return made

    def __call__(self, *arguments: Any) -> "Inert":
        return Inert(*arguments)

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.pairs = self.pairs or []
        self.pairs.append((key, value))

    def append(self, item: Any) -> None:
        self.items = self.items or []
        self.items.append(item)

    add = append


@cache
def inert_class(module: str, name: str) -> type[Inert]:
    maker = Name(module, name)
    return type("Inert", (Inert,), {"maker": maker, "library": maker.library})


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

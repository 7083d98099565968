"""A replay: the latest moves played, from which batches are drawn."""

from abc import abstractmethod
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from noughts.compiled import kernel
from noughts.fields import Real, Whole
from noughts.games.lines import rules
from noughts.games.lines.bitboards import ONE
from noughts.games.lines.board import Board
from noughts.games.lines.tactics import Position
from noughts.learning.environment import Game
from noughts.learning.method import Model, StartsEvery, State, TakesStarts
from noughts.learning.moves import reachable_ratings
from noughts.learning.networks.layers import Matrix, adam, forward, gradients, new_weights
from noughts.randomness import Rng, uniforms
from noughts.support.arrays import Boards, Bools, Floats, Ints, Masks
from noughts.support.errors import InputError

Columns = dict[str, NDArray[Any]]

_DIVERGED = 1e6  # while every weight is smaller, no output can overflow
_BOARDS_AT_ONCE = 256  # so that the layers stay in the processor's cache

LearningRate = Annotated[Real, Field(ge=0, description="Adam's step size.")]
UpdateSteps = Annotated[Whole, Field(ge=1, le=10_000, description="Steps of Adam in an update.")]
ReplaySize = Annotated[Whole, Field(ge=1, le=10**7, description="The latest moves that it keeps.")]


class Replay:
    """Each column has a row per move, which is one number or else one for each square."""

    def __init__(self, capacity: int, symmetries: Ints) -> None:
        self._capacity, self._symmetries = capacity, symmetries
        self._columns: Columns = {}
        self._added = 0

    def add(self, **columns: NDArray[Any]) -> None:
        for name, rows in columns.items():
            if name not in self._columns:
                self._columns[name] = np.zeros((self._capacity, *rows.shape[1:]), rows.dtype)
            places = (self._added + np.arange(len(rows))) % self._capacity
            self._columns[name][places[-self._capacity :]] = rows[-self._capacity :]
        self._added += len(places)

    def sample(self, size: int, rng: Rng) -> Columns:
        """Moves drawn with replacement, each seen under one of the symmetries."""
        rows = (uniforms(rng, size) * min(self._added, self._capacity)).astype(np.int64)
        if len(self._symmetries) == 1:
            return {name: column[rows] for name, column in self._columns.items()}
        squares = self._symmetries[(uniforms(rng, size) * len(self._symmetries)).astype(np.int64)]
        return {
            name: column[rows] if column.ndim == 1 else column[rows[:, None], squares]
            for name, column in self._columns.items()
        }

    def state(self) -> State:
        held = {
            f"replay.{name}": rows[: self._added].copy() for name, rows in self._columns.items()
        }
        return {"moves_played": np.array(self._added), **held}

    def restore(self, state: State) -> None:
        self._columns, self._added = {}, 0
        held = {n.removeprefix("replay."): state[n] for n in state if n.startswith("replay.")}
        if held:
            self.add(**held)
        self._added = int(state["moves_played"])


class NetworkMethod(TakesStarts):
    symmetry: bool = Field(True, description="Learn from rotations and reflections too.")
    starts_every: StartsEvery = 20
    width: Whole = Field(64, ge=1, le=2048, description="Units in each of two hidden layers.")
    learning_rate: LearningRate = 0.005
    update_every: Whole = Field(20, ge=1, le=10**6, description="Games between updates.")
    update_steps: UpdateSteps = 20
    batch_size: Whole = Field(128, ge=1, le=2**14, description="Moves in each step.")
    replay_size: ReplaySize = 20_000

    @property
    def trained_against(self) -> str:
        return "itself"

    @property
    def seconds_per_game(self) -> float:
        samples = self.update_steps * self.batch_size / self.update_every
        return super().seconds_per_game + 1e-4 + samples * 3e-6 * max(self.width / 64, 1) ** 2


class Network(Model):
    """Its first outputs rate the squares. A subclass says how it plays and what it minimises."""

    notes = (
        "This is the network alone, with no search. Its outputs are computed in double precision "
        "and rounded to single, and the proof covers every move that then ties for the top.",
    )

    def __init__(self, settings: NetworkMethod, game: Game, rng: Rng, outputs: int) -> None:
        self.game, self.rng, self._settings = game, rng, settings
        self.weights = new_weights(game.squares, settings.width, outputs, rng)
        self.moments = tuple(np.zeros((2, *layer.shape), layer.dtype) for layer in self.weights)
        self.steps = 0
        self.replay = Replay(
            settings.replay_size, game.symmetries[: None if settings.symmetry else 1]
        )

    @abstractmethod
    def play(self, starts: Masks) -> None:
        """Play a game from each of these positions, and add its moves to the replay."""

    @abstractmethod
    def slope(self, batch: Columns, outputs: Matrix) -> Matrix:
        """The derivative of each move's loss in each of the outputs for its `view`."""

    def train(self, start: int, stop: int) -> None:
        every = self._settings.update_every
        while start < stop:
            end = min(stop, start - start % every + every)
            self.play(self.game.starts[np.arange(start, end) % len(self.game.starts)])
            if end % every == 0:
                for _ in range(self._settings.update_steps):
                    self.learn(self.replay.sample(self._settings.batch_size, self.rng))
                    if not self._is_sound():
                        raise InputError(
                            f"{self._settings.method} diverged after {end:,} games: its weights "
                            f"are heading for NaN. Lower `learning_rate`, now "
                            f"{self._settings.learning_rate:g}. Earlier checkpoints are kept."
                        )
            start = end

    def learn(self, batch: Columns) -> None:
        """One step down the batch's mean loss."""
        layers = forward(self.weights, batch["view"])
        slope = (self.slope(batch, layers[-1]) / len(layers[-1])).astype(np.float32)
        self.steps += 1
        found = gradients(self.weights, layers, slope)
        for layer, gradient, moments in zip(self.weights, found, self.moments, strict=True):
            adam(layer, gradient, moments, self.steps, self._settings.learning_rate)

    def rate(self, boards: Boards) -> Floats:
        return self._outputs(boards)[:, : self.game.squares].astype(np.float32).astype(np.float64)

    def values(self, boards: Boards) -> Floats | None:
        if self.weights[-1].shape[1] == self.game.squares:
            return None
        return np.tanh(self._outputs(boards)[:, -1]).astype(np.float32).astype(np.float64)

    def _outputs(self, boards: Boards) -> Floats:
        """In double precision, so that once rounded they don't depend on the order of a sum."""
        precise = tuple(layer.astype(np.float64) for layer in self.weights)
        views, outputs = movers_view(boards), np.empty((len(boards), precise[-1].shape[1]))
        for start in range(0, len(boards), _BOARDS_AT_ONCE):
            some = slice(start, start + _BOARDS_AT_ONCE)
            outputs[some] = forward(precise, views[some])[-1]
        return outputs

    def reachable_ratings(self) -> Floats:
        return reachable_ratings(self.game.graph, self.rate)

    def known(self) -> Bools:
        return self.game.graph.playable & (self.steps > 0)

    def state(self) -> State:
        arrays = {name: array.copy() for name, array in self._arrays().items()}
        return {**arrays, "steps": np.array(self.steps), **self.replay.state()}

    def restore(self, state: State) -> None:
        for name, array in self._arrays().items():
            array[:] = state[name].reshape(array.shape)
        self.steps = int(state["steps"])
        self.replay.restore(state)
        if not self._is_sound():
            raise ValueError("impossible weights")

    def _arrays(self) -> dict[str, Matrix]:
        return named("weights", self.weights) | named("moments", self.moments)

    def _is_sound(self) -> bool:
        return all(np.abs(layer).max() < _DIVERGED for layer in self.weights)


def named(name: str, layers: tuple[Matrix, ...]) -> dict[str, Matrix]:
    return {f"{name}.{depth}": layer for depth, layer in enumerate(layers)}


def movers_view(boards: Boards) -> Boards:
    """The same boards with 1 for the marks of the side to move, and -1 for the other's."""
    return (boards * rules.turns(boards)[:, None]).astype(np.int8)


def observe(board: Board, positions: Masks) -> tuple[Boards, Bools]:
    """From the marks of the mover and the other side: the mover's view, and its legal squares."""
    movers, others = positions.T
    legal = rules.unpack(board, rules.legal(board, movers, others))
    return rules.to_boards(board, movers, others), legal


@kernel
def fill_view(position: Position, view: Boards) -> None:
    """The same view for compiled code, in the first row."""
    for square in range(view.shape[1]):
        bit = ONE << np.uint64(square)
        view[0, square] = int(position[0] & bit != 0) - int(position[1] & bit != 0)

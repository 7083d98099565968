"""An n-tuple network, trained by TD(λ) in self-play, after Lucas (2008) and Thill (2012).

A tuple is a few neighbouring squares. What stands on them picks one weight from the tuple's table,
and the weights of all tuples add up to the value of a position for the side that has just moved.
The weights are integers, so the agent makes the same moves on every machine.

A weight serves many positions, so each step that mends one move may spoil another, and repair alone
levels off. So when few mistakes are left the weights are frozen. From then on it learns a table of
whole positions, whose values replace the network's.
"""

import math
from functools import partial
from typing import ClassVar, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from noughts.agents import depth_first
from noughts.compiled import kernel
from noughts.core.game import Game
from noughts.fields import Share, Whole
from noughts.games.lines import bitboards, lookahead, position_table, rules
from noughts.games.lines.bitboards import (
    NONE,
    Bits,
    Position,
    Record,
    Shape,
    any_of,
    best_of,
    count,
    first,
    legal_moves,
    on_lines,
    play,
    shape_of,
    sound_moves,
    square_of,
    winning_moves,
)
from noughts.games.lines.board import Board
from noughts.games.lines.grid import MOST_SQUARES
from noughts.games.lines.position_table import PositionTable, lowest_image
from noughts.games.lines.rules import symmetries
from noughts.games.lines.solver import Search
from noughts.learning.environment import Environment, reachable_ratings
from noughts.learning.method import Model, Starter, StartsEvery, State, TakesStarts
from noughts.randomness import Rng, below, uniform, uniforms
from noughts.support.arrays import Boards, Floats, Ints, Masks, Records
from noughts.support.errors import InputError
from noughts.support.wording import count as counted

# What a tuple can see, each a set of squares: X's marks, O's marks, those that may be played, those
# on which X would complete a line, those on which O would, and square 0 if O is to move.
Planes: TypeAlias = tuple[Bits, Bits, Bits, Bits, Bits, Bits]
_PLANES, _FIRST_OF_THREATS, _TURN = 6, 3, 5

_UNIT = 1 << 14  # a weight of 1
_MOST_WEIGHT = (1 << 15) - 1
_MOST_WEIGHTS = 1 << 27
_MOST_POSITIONS = 1 << 24  # in the table
_FIELDS = ("mover", "other", "total")
_ENTRY = np.dtype([("mover", Bits), ("other", Bits), ("total", np.int64)])
# The position after a move, its value, and the best value that another move had.
_PLY = np.dtype([("mover", Bits), ("other", Bits), ("value", np.float64), ("rival", np.float64)])


class NTuple(TakesStarts):
    trained_against: ClassVar = "itself"
    shares_afterstates: ClassVar = True
    rating_meaning: ClassVar = (
        "A rating estimates the result after the move, from −1 for a loss to 1 for a win. A win "
        "that it can see gets 2 more, and a move that loses at once 2 less."
    )

    symmetry: bool = Field(True, description="Rotations and reflections share weights.")
    starts_share: Share = Field(0.7, description="The share of games that start there.")
    starts_every: StartsEvery | None = Field(  # type: ignore[assignment]
        None, description="Games between such choices. If null, it suits the board."
    )
    starts_old_share: Share = Field(0.5, description="Of those, the share from earlier mistakes.")
    freeze_below: Whole | None = Field(
        None,
        ge=0,
        description="It freezes at fewer mistakes. If null, that suits the board.",
    )
    surprise: Share = Field(0.05, description="Once frozen, a larger error enters the table.")
    lookahead: Whole = Field(
        2, ge=0, le=bitboards.MOST_LOOKAHEAD, description="It sees wins so many moves ahead."
    )
    tuples: Whole = Field(48, ge=1, le=1000, description="Tuples that see marks and threats,")
    tuple_length: Whole = Field(8, ge=1, le=MOST_SQUARES, description="each of so many squares.")
    threat_tuples: Whole = Field(16, ge=0, le=1000, description="Of half the board: threats only.")
    table_bits: Whole = Field(16, ge=4, le=24, description="A tuple has 2 to this many weights.")
    step_size: Share = Field(0.02, description="The most that a weight moves, per unit of error.")
    least_step: Share = Field(0.07, description="The share of it left where errors cancel out.")
    tolerance: Share = Field(0.02, description="Smaller errors are let be.")
    epsilon: Share = Field(0.1, description="The chance of a random move.")
    trace_decay: Share = Field(0.6, description="λ: the weight of later plies in a target.")
    discount: Share = Field(0.99, description="Under 1, it prefers quick wins and slow losses.")
    opening_plies: Whole = Field(
        11,
        ge=0,
        le=MOST_SQUARES,
        description="Every second game opens with up to so many at random.",
    )

    @property
    def explanation(self) -> str:
        text = (
            "It looks at the board through many small groups of squares, and adds up a weight for "
            "what it sees in each: marks, and squares that would complete a line. It plays itself, "
            "and shifts the value of each position towards that of the positions which followed."
        )
        if self.repairs and self.freeze_below != 0:
            text += (
                " When few mistakes are left its weights are frozen, and it learns the values of "
                "whole positions in the same way."
            )
        return text

    @property
    def seconds_per_game(self) -> float:
        return 1e-6 * (self.tuples + self.threat_tuples) * (1 + self.repairs)

    def games_between_starts(self, game: Game) -> int:
        """By default about as long as a walk takes, which grows with the board."""
        return self.starts_every or min(int(float(f"{100 * 1.22**game.actions:.1g}")), 10**6)

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if (self.tuples + self.threat_tuples) << self.table_bits > _MOST_WEIGHTS:
            raise InputError(
                f"that is over {_MOST_WEIGHTS:,} weights. Use fewer tuples or `table_bits`."
            )
        return self

    def starter(self, env: Environment) -> Starter:
        return partial(NTupleModel, self, env)


class _Network(NamedTuple):
    """A *view* is a tuple or one of its images. Those of one tuple share its table."""

    shape: Shape
    lookahead: int
    codes: NDArray[np.uint32]  # per plane, square and view: random, or 0 if the view doesn't see it
    weights: NDArray[np.int16]  # the tables, one after another
    table_start: NDArray[np.uint32]  # per view
    table_mask: np.uint32
    # A view's hash is the sum of the codes that it sees. These are for one position, the held one.
    held: Masks  # per plane
    hashes: NDArray[np.uint32]  # per view
    places: NDArray[np.uint32]  # per view: the weight that was last looked up
    is_symmetric: bool
    table: PositionTable  # of whole positions, each as the least of its images


class _Rates(NamedTuple):
    step_size: float
    least_step: float
    tolerance: float
    epsilon: float
    trace_decay: float
    discount: float
    opening_plies: int
    surprise: float
    is_frozen: bool


class NTupleModel(Model):
    def __init__(self, settings: NTuple, env: Environment, rng: Rng) -> None:
        self.env, self._rng, self._settings = env, rng, settings
        assert isinstance(env.game, Board)
        self._board = env.game
        self.is_symmetric = settings.symmetry
        self.codes = _draw_codes(settings, env.game, rng)
        size = 1 << min(settings.table_bits, env.game.squares + 4)
        self.weights = np.zeros((len(self.codes), size), dtype=np.int16)
        # Per weight: the sum of its errors, and the sum of their sizes.
        self.coherence = np.zeros((self.weights.size, 2), dtype=np.float32)
        self.table, self.frozen_at = position_table.new_table(_ENTRY), -1
        self._assemble()

    @property
    def is_frozen(self) -> bool:
        return self.frozen_at >= 0

    @property
    def notes(self) -> tuple[str, ...]:
        moves = self._settings.lookahead
        wins = (
            f"that it can force within {counted(moves, 'move')} before the last"
            if moves
            else "at once"
        )
        search = (
            f"Its only search is a lookahead of {moves}: it takes any win {wins}, and avoids "
            "losing at once."
        )
        table = (
            f"Its weights were frozen after {counted(self.frozen_at, 'game')}, and it has since "
            f"learned a table of {counted(self.table.size[0], 'position')}."
        )
        return (search, table) if self.is_frozen else (search,)

    def hear_of_mistakes(self, mistakes: int, played: int) -> None:
        few = self._settings.freeze_below
        if few is None:  # each of them can then have a hundred games before the next walk
            few = self._settings.games_between_starts(self.game) // 100
        if mistakes < few and not self.is_frozen:
            self.frozen_at = played

    def train(self, start: int, stop: int) -> None:
        given = {**dict(self._settings), "is_frozen": self.is_frozen}
        rates = _Rates(*(given[name] for name in _Rates._fields))
        if self.is_frozen:
            more = min((stop - start) * self._board.squares, _MOST_POSITIONS - self.table.size[0])
            self.table = position_table.with_room(self.table, more)
            self._assemble()
        plies = np.zeros(self._board.squares, _PLY)
        places = np.zeros((self._board.squares, len(self._network.places)), dtype=np.uint32)
        scratch = plies, places, np.zeros(self._board.squares, dtype=np.int64)
        _train(
            self._network, self.coherence, rates, scratch, self.env.starts, self._rng, start, stop
        )

    def rate(self, boards: Boards) -> Floats:
        ratings = np.zeros(boards.shape)
        _rate(self._network, *rules.movers_first(*rules.to_masks(boards)), ratings)
        return ratings

    def reachable_ratings(self) -> Floats:
        return reachable_ratings(self.env.graph, self.rate)

    def state(self) -> State:
        arrays = {name: getattr(self, name) for name in ("codes", "weights", "coherence")}
        arrays |= {f"table.{name}": position_table.in_use(self.table)[name] for name in _FIELDS}
        arrays["frozen_at"] = self.frozen_at
        return {name: np.array(part) for name, part in arrays.items()}

    def restore(self, state: State) -> None:
        for name in ("codes", "weights", "coherence"):
            array = getattr(self, name)
            np.copyto(array, state[name].reshape(array.shape), casting="equiv")
        if (self.codes[:, _TURN] != self.codes[:, _TURN, :1]).any():
            raise ValueError("not symmetric, though its walk would trust it to be")
        entries = np.zeros(len(state["table.total"]), _ENTRY)
        for name in _FIELDS:
            np.copyto(entries[name], state[f"table.{name}"].reshape(len(entries)), casting="equiv")
        if (np.abs(entries["total"] / _UNIT) > 1000).any() or not np.isfinite(self.coherence).all():
            raise ValueError("impossible sums")
        self.table = position_table.table_of(entries, len(entries))
        self.frozen_at = int(state["frozen_at"])
        self._assemble()

    def _assemble(self) -> None:
        images = symmetries(self._board)[: None if self._settings.symmetry else 1]
        tuples, size = self.weights.shape
        codes = (
            self.codes[:, :, images].transpose(1, 3, 0, 2).reshape(_PLANES, self._board.squares, -1)
        )
        self._network = network = _Network(
            shape_of(self._board),
            self._settings.lookahead,
            np.ascontiguousarray(codes),
            self.weights.ravel(),
            np.repeat(np.arange(tuples, dtype=np.uint32) * size, len(images)),
            np.uint32(size - 1),
            np.zeros(_PLANES, dtype=np.uint64),
            np.zeros(tuples * len(images), dtype=np.uint32),
            np.zeros(tuples * len(images), dtype=np.uint32),
            self.is_symmetric,
            self.table,
        )
        self.compiled_walk = partial(_walk, network)
        self.search = partial(lookahead.search_moves, partial(_search, network), self._board)


def _draw_codes(settings: NTuple, board: Board, rng: Rng) -> NDArray[np.uint32]:
    """Shape (tuples, planes, squares)."""
    shape = (settings.tuples + settings.threat_tuples, _PLANES, board.squares)
    codes = (uniforms(rng, math.prod(shape)) * 2**32).astype(np.uint32).reshape(shape)
    for number, own in enumerate(codes):
        sees_marks = number < settings.tuples
        length = min(settings.tuple_length, board.squares) if sees_marks else board.squares // 2
        own[_TURN] = own[_TURN, 0]  # the same from every side
        own[:_TURN, ~_random_walk(board, length, rng)] = 0
        own[: 0 if sees_marks else _FIRST_OF_THREATS] = 0
    return codes


def _random_walk(board: Board, length: int, rng: Rng) -> NDArray[np.bool_]:
    """Per square: whether a king that wanders until it has seen so many gets there."""
    seen = np.zeros(board.dimensions, dtype=np.bool_)
    place = (uniforms(rng, seen.ndim) * seen.shape).astype(np.int64)
    while seen.sum() < length:
        seen[tuple(place)] = True
        step = place + (uniforms(rng, seen.ndim) * 3).astype(np.int64) - 1
        place = step if ((step >= 0) & (step < seen.shape)).all() else place
    return seen.ravel()


# The value of a position.


@kernel
def _planes(shape: Shape, position: Position) -> Planes:
    mover, other, mover_threats, other_threats = position
    playable = legal_moves(shape, position)
    if count(mover | other) & 1:
        return other, mover, playable, other_threats, mover_threats, Bits(1)
    return mover, other, playable, mover_threats, other_threats, NONE


@kernel
def _shift(network: _Network, planes: Planes, hashes: Ints) -> None:
    """Turn the hashes of the held position into those of another, which differs in few squares."""
    for plane in range(_PLANES):
        changed = network.held[plane] ^ planes[plane]
        while changed:
            square = first(changed)
            codes, changed = network.codes[plane, square_of(square)], changed ^ square
            if planes[plane] & square:
                for view in range(len(hashes)):
                    hashes[view] += codes[view]
            else:
                for view in range(len(hashes)):
                    hashes[view] -= codes[view]


@kernel
def _hold(network: _Network, position: Position) -> None:
    planes = _planes(network.shape, position)
    _shift(network, planes, network.hashes)
    for plane in range(_PLANES):
        network.held[plane] = planes[plane]


@kernel
def _look_up(network: _Network, position: Position, places: Ints) -> None:
    for view in range(len(places)):
        places[view] = network.hashes[view]
    _shift(network, _planes(network.shape, position), places)
    for view in range(len(places)):
        places[view] = network.table_start[view] + (places[view] & network.table_mask)


@kernel
def _total(network: _Network, places: Ints) -> int:
    total = 0
    for view in range(len(places)):
        total += network.weights[places[view]]
    return total


@kernel
def _value(total: int) -> float:
    """Like tanh, it lies between -1 and 1. Unlike tanh, every machine rounds it alike."""
    return total / math.sqrt(_UNIT * _UNIT + total * total)


@kernel
def _least_image(network: _Network, mover: Bits, other: Bits) -> tuple[Bits, Bits]:
    return lowest_image(network.shape, mover, other) if network.is_symmetric else (mover, other)


@kernel
def _total_of(network: _Network, position: Position) -> int:
    if network.table.size[0]:
        mover, other = _least_image(network, position[0], position[1])
        entry = position_table.index_of(network.table, mover, other)
        if entry >= 0:
            total: int = network.table.entries[entry]["total"]
            return total
    _look_up(network, position, network.places)
    return _total(network, network.places)


@kernel
def _total_moves(network: _Network, position: Position, moves: Bits, totals: Ints | Floats) -> None:
    _hold(network, position)
    while moves:
        after = play(network.shape, position, first(moves))
        totals[square_of(first(moves))] = _total_of(network, after)
        moves ^= first(moves)


# Playing.


@kernel
def _candidates(network: _Network, position: Position) -> tuple[Bits, Bits]:
    """The quickest wins that it can see, and the moves that don't lose at once."""
    shape = network.shape
    wins = winning_moves(shape, position)
    if wins:
        return wins, legal_moves(shape, position)
    sound = sound_moves(shape, position)
    has_choice = sound != first(sound)
    return bitboards.forced_wins(shape, position, network.lookahead) if has_choice else NONE, sound


@kernel
def _consider(network: _Network, position: Position, totals: Ints) -> Bits:
    wins, sound = _candidates(network, position)
    moves = wins or sound or legal_moves(network.shape, position)
    if moves != first(moves):
        _total_moves(network, position, moves, totals)
    return moves


@kernel
def _rate(network: _Network, movers: Masks, others: Masks, ratings: Floats) -> None:
    for row in range(len(ratings)):
        position = bitboards.position_of(network.shape, movers[row], others[row])
        (wins, sound), moves = _candidates(network, position), legal_moves(network.shape, position)
        _total_moves(network, position, moves, ratings[row])
        while moves:
            move = first(moves)
            bonus = 2 if move & wins else 0 if move & sound else -2
            ratings[row, square_of(move)] = _value(ratings[row, square_of(move)]) + bonus
            moves ^= move


@kernel
def _walk(network: _Network, trail: depth_first.Trail, search: Search, steps: int) -> None:
    depth_first.advance(_consider, network, network.shape, trail, search, steps)


@kernel
def _search(network: _Network, work: lookahead.Work, done: int, height: int) -> tuple[int, int]:
    return lookahead.advance(_expand, network, network.shape, work, done, height)


@kernel
def _expand(network: _Network, mover: Bits, other: Bits, depth: int) -> tuple[Bits, int, float]:
    shape, haste = network.shape, network.shape.squares - count(mover | other)
    if on_lines(shape, other):
        return NONE, 0, (1.0 if shape.misere else -1.0) * (haste + 2)
    if not haste:
        return NONE, 0, 0.0
    position = bitboards.position_of(shape, mover, other)
    if winning_moves(shape, position):
        return NONE, 0, haste + 1.0
    moves = sound_moves(shape, position)
    if moves == first(moves):  # none, or a forced one, which costs no depth
        return moves, depth, -float(haste)
    if depth:
        return moves, depth - 1, 0.0
    _hold(network, position)
    return NONE, 0, -_value(_total_of(network, position))


# Learning.


@kernel
def _train(
    network: _Network,
    coherence: NDArray[np.float32],
    rates: _Rates,
    scratch: tuple[Records, Ints, Ints],
    starts: Masks,
    rng: Rng,
    start: int,
    stop: int,
) -> None:
    shape, (plies, places, totals) = network.shape, scratch
    for episode in range(start, stop):
        x, o = starts[episode % len(starts), 0], starts[episode % len(starts), 1]
        position = bitboards.position_from_marks(shape, x, o)
        is_given = rates.is_frozen or (x | o) != NONE  # even the empty board may be a mistake
        if episode & 1 and not is_given:
            position = _random_opening(shape, position, rates.opening_plies, rng)

        played, (is_over, result) = 0, _outcome(network, position, rates.discount)
        while not is_over:
            moves = sound_moves(shape, position)
            _total_moves(network, position, moves, totals)
            best = best_of(moves, totals)
            explores = (is_given and not played) or uniform(rng) < rates.epsilon
            move = any_of(moves if explores else best, rng)
            position, ply = play(shape, position, move), plies[played]
            ply["mover"], ply["other"] = position[0], position[1]
            ply["value"] = _value(totals[square_of(move)])
            ply["rival"] = -1.0 if moves == move else _best_value(moves ^ move, totals)
            _look_up(network, position, places[played])
            played, (is_over, result) = played + 1, _outcome(network, position, rates.discount)

        # Backwards through the game, `result` is the λ-return for the side to move. That side
        # could have played otherwise, so a bad move counts for no less than its best rival.
        for number in range(played - 1, -1, -1):
            ply, target = plies[number], -rates.discount * result
            if rates.is_frozen:
                _remember(network, ply, target, rates.surprise)
            else:
                _learn(network, coherence, rates, places[number], target)
            trust = 1.0 if rates.is_frozen else rates.trace_decay
            result = max(trust * target + (1 - trust) * ply["value"], ply["rival"])


@kernel
def _best_value(moves: Bits, totals: Ints) -> float:
    return _value(totals[square_of(first(best_of(moves, totals)))])


@kernel
def _random_opening(shape: Shape, position: Position, most_plies: int, rng: Rng) -> Position:
    for _ in range(below(rng, most_plies + 1)):
        if winning_moves(shape, position) or not sound_moves(shape, position):
            break
        position = play(shape, position, any_of(sound_moves(shape, position), rng))
    return position


@kernel
def _outcome(network: _Network, position: Position, discount: float) -> tuple[bool, float]:
    """Whether the result is plain to see, and what it is for the side to move."""
    shape = network.shape
    if not legal_moves(shape, position):
        return True, 0.0
    if winning_moves(shape, position):
        return True, 1.0
    if not sound_moves(shape, position):
        return True, -discount
    # It needn't learn what it will see in play. Looking further than this costs more than it saves.
    wins = bitboards.forced_wins(shape, position, min(network.lookahead, 1))
    return wins != NONE, discount * discount


@kernel
def _learn(
    network: _Network, coherence: NDArray[np.float32], rates: _Rates, places: Ints, target: float
) -> None:
    """A weight whose errors have cancelled out takes smaller steps (Beal and Smith, 1999)."""
    value = _value(_total(network, places))
    if abs(target - value) <= rates.tolerance:
        return
    error = np.float32((target - value) * (1 - 0.95 * value * value))  # never quite flat
    step, least = np.float32(rates.step_size * _UNIT) * error, np.float32(rates.least_step)
    for view in range(len(places)):
        place = places[view]
        coherence[place, 0] += error
        coherence[place, 1] += abs(error)
        agreement = coherence[place, 0] / coherence[place, 1]
        share = least + (np.float32(1) - least) * agreement * agreement
        weight = network.weights[place] + np.int32(np.rint(step * share))
        network.weights[place] = min(max(weight, -_MOST_WEIGHT), _MOST_WEIGHT)


@kernel
def _remember(network: _Network, ply: Record, target: float, surprise: float) -> None:
    table, (mover, other) = network.table, _least_image(network, ply["mover"], ply["other"])
    entry = position_table.index_of(table, mover, other)
    if entry < 0 and abs(target - ply["value"]) > surprise and table.size[0] < _MOST_POSITIONS:
        entry = position_table.add(table, mover, other)
    if entry >= 0:
        table.entries[entry]["total"] = _UNIT * target / math.sqrt(1.0001 - target * target)


LEARNER = NTuple
PRESETS: dict[str, dict[str, object]] = {"n-tuple": {}}

"""A game as a network sees it, for compiled self-play: on bitboards, or on a user's graph.

An *output* is a square, or one of all the moves in the user's game. A *view* is what the replay
keeps of a position: the board with 1 for the mover's marks, or the position's `features`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from noughts.compiled import kernel
from noughts.core.game import Game
from noughts.core.graph import ranges
from noughts.games.lines import rules, tactics
from noughts.games.lines.bitboards import NONE, ONE, Bits, Shape, shape_of
from noughts.games.lines.board import STANDARD, Board
from noughts.games.lines.tactics import Position
from noughts.games.own.listed import ListedGame
from noughts.learning.networks.layers import Matrix
from noughts.support.arrays import Bools, Ints, Masks


class World(NamedTuple):
    """On a graph, the first word of a `Position` is its number."""

    is_board: bool
    inputs: int
    outputs: int
    most_plies: int
    shape: Shape
    first: Ints = np.zeros(0, np.int32)
    child: Ints = np.zeros(0, np.int32)
    turn: Ints = np.zeros(0, np.int8)
    result: Ints = np.zeros(0, np.int8)
    output: Ints = np.zeros(0, np.int32)  # per move
    features: Matrix = np.zeros((0, 0), np.float32)


def world_of(game: Game) -> World:
    if isinstance(game, Board):
        return World(True, 2 * game.squares, game.squares, game.most_plies, shape_of(game))
    assert isinstance(game, ListedGame)
    graph, (names, output) = game.listing(), game.labels
    arrays = graph.first.copy(), graph.child.copy(), graph.turn.copy(), graph.result.copy()
    sizes = game.features.shape[1], len(names), game.most_plies
    return World(False, *sizes, shape_of(STANDARD), *arrays, output, game.features)


def observe(game: Game, world: World, positions: Masks) -> tuple[NDArray[Any], Bools]:
    """Return the views and the legal outputs, from the first two words of some positions."""
    if isinstance(game, Board):
        legal = rules.unpack(game, rules.legal(game, *positions.T))
        return rules.to_boards(game, *positions.T), legal
    numbers = positions[:, 0].astype(np.int64)
    legal = np.zeros((len(positions), world.outputs), np.bool_)
    first, stop = world.first[numbers], world.first[numbers + 1]
    legal[np.arange(len(numbers)).repeat(stop - first), world.output[ranges(first, stop)]] = True
    return world.features[numbers], legal


def inputs_of(world: World, views: NDArray[Any], kind: Any = np.float32) -> Matrix:
    inputs: Matrix = (np.hstack([views > 0, views < 0]) if world.is_board else views).astype(kind)
    return inputs


@kernel
def started(world: World, x: Bits, o: Bits) -> Position:
    return tactics.position_from_marks(world.shape, x, o) if world.is_board else (x, o, NONE, NONE)


@kernel
def look(world: World, position: Position, inputs: Matrix, legal: Bools) -> None:
    """Fill in the first row of `inputs`, and which outputs are legal."""
    if world.is_board:
        moves = tactics.legal_moves(world.shape, position)
        for square in range(world.outputs):
            inputs[0, square] = position[0] >> Bits(square) & ONE
            inputs[0, world.outputs + square] = position[1] >> Bits(square) & ONE
            legal[square] = moves >> Bits(square) & ONE
        return
    for feature in range(world.inputs):
        inputs[0, feature] = world.features[position[0], feature]
    for output in range(world.outputs):
        legal[output] = False
    for move in range(world.first[position[0]], world.first[position[0] + ONE]):
        legal[world.output[move]] = True


@kernel
def step(world: World, position: Position, output: int) -> tuple[Position, bool, int, int]:
    """Make a move. Return what follows, whether that ends the game, and the mover's result.

    Last comes 1 if the same side is to move again, or else -1.
    """
    if world.is_board:
        is_over, result = tactics.ending(world.shape, position, ONE << Bits(output))
        return tactics.play(world.shape, position, ONE << Bits(output)), is_over, result, -1
    move = world.first[position[0]]
    while world.output[move] != output:
        move += 1
    side, child = int(world.turn[position[0]]), world.child[move]
    is_over = world.first[child] == world.first[child + 1]
    after = Bits(child), NONE, NONE, NONE
    return after, is_over, side * world.result[child], side * world.turn[child]

"""Rotations and reflections of the board."""

import numpy as np

from noughts.compiled import compiled
from noughts.game.board import O_SHIFT, X_MASK, Board
from noughts.game.graph import Graph
from noughts.support.arrays import Ints


def symmetries(board: Board) -> Ints:
    """Where each square goes under each symmetry, shape (symmetries, squares)."""
    grid = np.arange(board.squares).reshape(board.rows, board.columns)
    images = [grid, grid[::-1], grid[:, ::-1], grid[::-1, ::-1]]
    if board.rows == board.columns:
        images += [image.T for image in images]
    return np.array([image.ravel() for image in images])


def transform(codes: Ints, symmetry: Ints) -> Ints:
    """The codes of the positions after one symmetry."""
    images = _mask_images(symmetry)
    moved: Ints = images[codes & X_MASK] | images[codes >> O_SHIFT] << O_SHIFT
    return moved


def canonical_positions(graph: Graph) -> Ints:
    """Per position: the one with the lowest code among its images, which stands for them all."""
    images = np.stack([_mask_images(symmetry) for symmetry in symmetries(graph.board)], axis=1)
    return _lowest_images(graph, images.astype(np.uint16))


def afterstates(graph: Graph, symmetry: bool) -> Ints:
    """Per move: the position that it leads to or, with `symmetry`, the one that stands for it."""
    return canonical_positions(graph)[graph.child] if symmetry else graph.child


def canonical_moves(graph: Graph) -> Ints:
    """Per move: the lowest-numbered move among its images."""
    canonical = canonical_positions(graph)
    lowest = np.arange(len(graph.child), dtype=np.int32)
    for symmetry in symmetries(graph.board):
        onto_canonical = transform(graph.code, symmetry) == graph.code[canonical]
        _lower_to_images(graph, np.flatnonzero(onto_canonical), canonical, symmetry, lowest)
    return lowest


def _mask_images(symmetry: Ints) -> Ints:
    masks = np.arange(1 << len(symmetry))
    bits = masks[:, None] >> np.arange(len(symmetry)) & 1
    images: Ints = (bits << symmetry).sum(axis=1)
    return images


@compiled
def _lowest_images(graph: Graph, images: Ints) -> Ints:
    canonical = np.empty(len(graph.code), dtype=np.int32)
    for ply in range(len(graph.ply_start) - 1):
        # Codes ascend within a ply, so a class is met first at its lowest member. Searching only
        # those keeps the search within the processor's cache.
        start, stop = graph.ply_start[ply], graph.ply_start[ply + 1]
        codes, positions = np.empty((2, stop - start), dtype=np.int64)
        classes = 0
        for position in range(start, stop):
            lowest = code = graph.code[position]
            for symmetry in range(images.shape[1]):
                x, o = images[code & X_MASK, symmetry], images[code >> O_SHIFT, symmetry]
                lowest = min(lowest, np.int64(x) | np.int64(o) << O_SHIFT)
            if lowest == code:
                codes[classes], positions[classes] = code, position
                classes += 1
            canonical[position] = positions[np.searchsorted(codes[:classes], lowest)]
    return canonical


@compiled
def _lower_to_images(
    graph: Graph, positions: Ints, canonical: Ints, symmetry: Ints, lowest: Ints
) -> None:
    for position in positions:
        for move in range(graph.first[position], graph.first[position + 1]):
            image = graph.first[canonical[position]]
            while graph.square[image] != symmetry[graph.square[move]]:
                image += 1
            lowest[move] = min(lowest[move], image)

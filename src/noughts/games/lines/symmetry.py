"""Rotations and reflections of the board."""

from itertools import combinations, permutations

import numpy as np

from noughts.compiled import compiled
from noughts.core.game import Listing
from noughts.games.lines.grid import Grid, o_shift
from noughts.support.arrays import Ints

_PIECE = 11  # bits of a code that are looked up at once
_PIECE_MASK = (1 << _PIECE) - 1


def symmetries(board: Grid) -> Ints:
    """Where each square goes under each symmetry, shape (symmetries, squares)."""
    grid = np.arange(board.squares).reshape(board.dimensions)
    if board.gravity:
        return np.array([grid.ravel(), mirror(board)])
    axes = range(grid.ndim)
    flips = [np.flip(grid, some) for n in range(grid.ndim + 1) for some in combinations(axes, n)]
    images = (image.transpose(order) for order in permutations(axes) for image in flips)
    return np.array([image.ravel() for image in images if image.shape == grid.shape])


def mirror(board: Grid) -> Ints:
    """Where each square goes when left and right change places, which suits every board."""
    return np.arange(board.squares).reshape(-1, board.columns)[:, ::-1].ravel()


def transform(codes: Ints, symmetry: Ints) -> Ints:
    """The codes of the positions after one symmetry."""
    moved = np.zeros_like(codes)
    for piece, images in enumerate(_piece_images(symmetry)):
        moved |= images[codes >> _PIECE * piece & _PIECE_MASK]
    return moved


def canonical_positions(board: Grid, graph: Listing) -> Ints:
    """Per position: the one with the lowest code among its images, which stands for them all."""
    return _lowest_images(graph, np.array([_piece_images(s) for s in symmetries(board)]))


def canonical_moves(board: Grid, graph: Listing) -> Ints:
    """Per move: the lowest-numbered move among its images."""
    canonical = canonical_positions(board, graph)
    lowest = np.arange(len(graph.child), dtype=np.int32)
    for symmetry in symmetries(board):
        onto_canonical = transform(graph.code, symmetry) == graph.code[canonical]
        _lower_to_images(graph, np.flatnonzero(onto_canonical), canonical, symmetry, lowest)
    return lowest


def _piece_images(symmetry: Ints) -> Ints:
    """For each piece of a code and each value of it: the bits that it turns into."""
    squares, shift = len(symmetry), o_shift(len(symmetry))
    bit_images = np.zeros((-(-(shift + squares) // _PIECE), _PIECE), dtype=np.int64)
    bit_images.flat[:squares] = 1 << symmetry
    bit_images.flat[shift : shift + squares] = 1 << symmetry + shift
    images: Ints = bit_images @ (np.arange(1 << _PIECE) >> np.arange(_PIECE)[:, None] & 1)
    return images


@compiled
def _lowest_images(graph: Listing, images: Ints) -> Ints:
    canonical = np.empty(len(graph.code), dtype=np.int32)
    for ply in range(len(graph.ply_start) - 1):
        # Codes ascend within a ply, so a class is met first at its lowest member. Searching only
        # those keeps the search within the processor's cache.
        start, stop = graph.ply_start[ply], graph.ply_start[ply + 1]
        codes, positions = np.empty((2, stop - start), dtype=np.int64)
        classes = 0
        for position in range(start, stop):
            lowest = code = graph.code[position]
            for symmetry in range(1, len(images)):
                image = 0
                for piece in range(images.shape[1]):
                    image |= images[symmetry, piece, code >> _PIECE * piece & _PIECE_MASK]
                lowest = min(lowest, image)
            if lowest == code:
                codes[classes], positions[classes] = code, position
                classes += 1
            canonical[position] = positions[np.searchsorted(codes[:classes], lowest)]
    return canonical


@compiled
def _lower_to_images(
    graph: Listing, positions: Ints, canonical: Ints, symmetry: Ints, lowest: Ints
) -> None:
    for position in positions:
        for move in range(graph.first[position], graph.first[position + 1]):
            image = graph.first[canonical[position]]
            while graph.action[image] != symmetry[graph.action[move]]:
                image += 1
            lowest[move] = min(lowest[move], image)

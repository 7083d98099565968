"""Rotations and reflections of the board."""

import numpy as np

from noughts.compiled import compiled
from noughts.core.graph import Graph
from noughts.games.lines.board import Board, o_shift
from noughts.support.arrays import Ints

_PIECE = 11  # bits of a code that are looked up at once
_PIECE_MASK = (1 << _PIECE) - 1


def symmetries(board: Board) -> Ints:
    """Where each square goes under each symmetry, shape (symmetries, squares)."""
    grid = np.arange(board.squares).reshape(board.rows, board.columns)
    if board.gravity:
        return np.array([grid.ravel(), mirror(board)])
    images = [grid, grid[::-1], grid[:, ::-1], grid[::-1, ::-1]]
    if board.rows == board.columns:
        images += [image.T for image in images]
    return np.array([image.ravel() for image in images])


def mirror(board: Board) -> Ints:
    """Where each square goes when left and right change places, which suits every board."""
    return np.arange(board.squares).reshape(board.rows, board.columns)[:, ::-1].ravel()


def transform(codes: Ints, symmetry: Ints) -> Ints:
    """The codes of the positions after one symmetry."""
    moved = np.zeros_like(codes)
    for piece, images in enumerate(_piece_images(symmetry)):
        moved |= images[codes >> _PIECE * piece & _PIECE_MASK]
    return moved


def canonical_positions(graph: Graph) -> Ints:
    """Per position: the one with the lowest code among its images, which stands for them all."""
    return _lowest_images(graph, np.array([_piece_images(s) for s in symmetries(graph.board)]))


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


def _piece_images(symmetry: Ints) -> Ints:
    """For each piece of a code and each value of it: the bits that it turns into."""
    squares, shift = len(symmetry), o_shift(len(symmetry))
    bit_images = np.zeros((-(-(shift + squares) // _PIECE), _PIECE), dtype=np.int64)
    bit_images.flat[:squares] = 1 << symmetry
    bit_images.flat[shift : shift + squares] = 1 << symmetry + shift
    images: Ints = bit_images @ (np.arange(1 << _PIECE) >> np.arange(_PIECE)[:, None] & 1)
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
    graph: Graph, positions: Ints, canonical: Ints, symmetry: Ints, lowest: Ints
) -> None:
    for position in positions:
        for move in range(graph.first[position], graph.first[position + 1]):
            image = graph.first[canonical[position]]
            while graph.square[image] != symmetry[graph.square[move]]:
                image += 1
            lowest[move] = min(lowest[move], image)

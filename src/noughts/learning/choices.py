"""The pieces that training loops share."""

from noughts.compiled import kernel
from noughts.core.graph import Graph
from noughts.randomness import Rng, below
from noughts.support.arrays import Ints, Records


@kernel
def is_over(graph: Graph, position: int) -> bool:
    return bool(graph.first[position] == graph.first[position + 1])


@kernel
def start_of(starts: Ints, episode: int) -> int:
    """The position from which a game starts. See `Game.start_positions`."""
    return int(starts[episode % len(starts) if len(starts) > 1 else 0])


@kernel
def random_move(graph: Graph, position: int, rng: Rng) -> int:
    first: int = graph.first[position]
    return first + below(rng, graph.first[position + 1] - first)


@kernel
def one_of(graph: Graph, position: int, offered: int, rng: Rng) -> int:
    """A random move from the mask `offered`, in which bit k is the position's k-th move."""
    if offered & (offered - 1):
        for _ in range(below(rng, count_bits(offered))):
            offered &= offered - 1  # drop the lowest
    return int(graph.first[position] + count_bits((offered & -offered) - 1))


@kernel
def best_moves(graph: Graph, entry: Ints, table: Records, position: int) -> tuple[float, int]:
    """The highest value on offer, and the mask of the moves that have it."""
    first, stop = graph.first[position], graph.first[position + 1]
    best, tied = table[entry[first]].value, 0
    for move in range(first + 1, stop):
        best = max(best, table[entry[move]].value)
    for move in range(first, stop):
        tied |= (table[entry[move]].value == best) << (move - first)
    return best, tied


@kernel
def greedy_move(graph: Graph, entry: Ints, table: Records, position: int, rng: Rng) -> int:
    """A move of the highest value, with ties broken at random."""
    return one_of(graph, position, best_moves(graph, entry, table, position)[1], rng)


@kernel
def decayed(start: float, end: float, episode: int, decay_episodes: int) -> float:
    """A straight line from `start` to `end`, and level after that."""
    if episode >= decay_episodes:
        return end
    return start + (end - start) * (episode / decay_episodes)


@kernel
def count_bits(mask: int) -> int:
    count = 0
    while mask:  # the compiler knows this loop, and emits one instruction
        mask &= mask - 1
        count += 1
    return count

"""The usual slips in the class of a game. Each check runs beside it, and raises `InputError`."""

import math
import random
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import accumulate, islice
from typing import Any

from noughts.games.own.rules import Facts, Rules, shown

_LONGEST_TRIAL = 200  # plies
_IMMUTABLE = "Make it of tuples, frozensets, text and numbers, or a frozen dataclass of those."
_VARIES = (
    "Let them go by the position alone: draw nothing at random, keep nothing in `self`, and put "
    "all that matters, such as the turn, in the position and in its `==`."
)


def check_positions(rules: Rules, count: int) -> tuple[int, int]:
    """Check so many positions of random games. Return the most moves and the most plies seen."""
    seen, longest = dict[Any, tuple[Facts, list[Any]]](), 1
    for ply, position in islice(_random_positions(rules), count):
        found, longest = _examined(rules, position), max(longest, ply)
        if not ply and (found[0].turn != 1 or not found[0].moves):
            raise rules.slip("X has no move at the start", 'Let `turn` give "X" there, with moves.')
        has_other_start = not ply and rules.game.start() != position
        if has_other_start or seen.setdefault(position, found) != found:
            raise rules.slip("the rules gave two answers", _VARIES)
    for position in reversed(seen):
        if _examined(rules, position) != seen[position]:
            raise rules.slip("the rules gave two answers", _VARIES)
    return max(len(facts.moves) for facts, _ in seen.values()), longest


def _random_positions(rules: Rules) -> Iterator[tuple[int, Any]]:
    rng = random.Random(0)
    while True:
        position = rules.game.start()
        for ply in range(_LONGEST_TRIAL):
            yield ply, position
            if not (moves := rules.facts(position).moves):
                break
            position = rules.game.play(position, rng.choice(moves))


def _examined(rules: Rules, position: Any) -> tuple[Facts, list[Any]]:
    """Return a position's facts, and the positions that follow it."""
    before = _snapshot(rules, position)
    facts, following = rules.facts(position), []
    for move in facts.moves:
        following.append(rules.game.play(position, move))
        if position != before:
            rules.in_hand = before
            raise rules.slip(
                f"`play` changed its argument, at the move {str(move)[:80]!r}",
                "Return a new position, and leave the old one as it is.",
            )
        if following[-1] is None:
            raise rules.slip("`play` gave None", "Return the new position.")
        _check_hash(rules, following[-1])
    return facts, following


def _check_hash(rules: Rules, position: Any) -> None:
    try:
        hash(position)
    except TypeError:
        rules.in_hand = position
        raise rules.slip("a position is mutable, so it can't be hashed", _IMMUTABLE) from None


def _snapshot(rules: Rules, position: Any) -> Any:
    _check_hash(rules, position)
    rules.in_hand, copy = position, deepcopy(position)
    if copy != position or hash(copy) != hash(position):
        raise rules.slip("a position is mutable, or doesn't equal its own copy", _IMMUTABLE)
    return copy


def check_again(rules: Rules, numbers: dict[Any, int], arrays: Sequence[Any], every: int) -> None:
    """Check that no position of a `Survey` has changed, and that some give the same answers."""
    positions, (states, menu, menus, children) = rules.positions, arrays
    if len(numbers) != len(positions) or not all(map(numbers.__contains__, positions)):
        rules.in_hand = next((one for one in positions if one not in numbers), positions[0])
        raise rules.slip("a method changed its argument", "Leave each position as it is.")
    first = [0, *accumulate(len(menus[place]) for place in menu)]
    for place in range(len(positions) - 1, -1, -every):
        (turn, result, moves, names), following = _examined(rules, positions[place])
        now = turn if moves else 2 * result, names, [numbers.get(one) for one in following]
        then = states[place], menus[menu[place]], list(children[first[place] : first[place + 1]])
        if now != then:
            raise rules.slip("the rules gave two answers", _VARIES)


def check_symmetry(rules: Rules, count: int) -> None:
    """Check that a position and its `canonical` image have the same turn and the same futures."""

    def image(position: Any) -> Any:
        facts = rules.facts(position)
        return (facts.turn, rules.game.canonical(position)) if facts.moves else facts.result

    def outlook(position: Any) -> tuple[Any, ...]:
        facts = rules.facts(position)
        return facts[:2], {image(rules.game.play(position, move)) for move in facts.moves}

    for position in _unfinished(rules, count):
        other = rules.game.canonical(position)
        if outlook(position) != outlook(other):
            rules.in_hand = position
            raise rules.slip(
                f"`canonical` gave {shown(other)}, from which the game goes on differently",
                "Use only symmetries of the rules, and give one answer for all of the images.",
            )


def check_features(rules: Rules, count: int) -> None:
    width = None
    for position in _unfinished(rules, count):
        width = len(features_of(rules, position, width))


def features_of(rules: Rules, position: Any, width: int | None) -> list[float]:
    rules.in_hand, given = position, rules.game.features(position)
    try:
        found = [float(number) for number in (given.ravel() if hasattr(given, "ravel") else given)]
    except (TypeError, ValueError):
        found = []
    if not found or len(found) != (width or len(found)) or not all(map(math.isfinite, found)):
        raise rules.slip(
            f"`features` gave {shown(given)}",
            f"It must always give a flat list of {width or 'equally many'} finite numbers.",
        )
    return found


def _unfinished(rules: Rules, count: int) -> Iterator[Any]:
    """Yield about so many positions: spread over the listing, or else from random games."""
    listed = rules.positions[:: 1 + len(rules.positions) // (10 * count)]
    sampled = (position for _, position in islice(_random_positions(rules), count))
    return (position for position in listed or sampled if rules.facts(position).moves)


def check_show(rules: Rules, count: int) -> None:
    for _, position in islice(_random_positions(rules), count):
        rules.in_hand = position
        if not isinstance(text := rules.game.show(position), str):
            raise rules.slip(f"`show` gave {shown(text)}", "Return text, and don't print it.")


OPTIONAL = {
    "show": ("`show` gives text", check_show),
    "canonical": ("`canonical` is a symmetry of the game", check_symmetry),
    "features": ("`features` always gives equally many numbers", check_features),
}


def extras(rules: Rules) -> list[str]:
    return [name for name in OPTIONAL if hasattr(rules.game, name)]

"""Listing a user's game, or finding that it is too large. This runs beside its class."""

import hashlib
import json
import math
import random
from array import array
from collections import Counter
from typing import Any, NamedTuple

from noughts.games.own.rules import Given, Rules
from noughts.games.own.slips import check_again, check_positions, features_of

MOST_POSITIONS, _MOST_MOVES = 2_000_000, 30_000_000
LONGEST_GAME = 5000  # plies
_SECOND_THOUGHTS = 150_000  # positions, after which it is worth asking whether the rest will fit
_SAMPLE, _FEW_MEETINGS = 8000, 3  # in a game that fits, so many games meet 16 times or more
_GLANCE, _RECHECKED = 300, 1000  # positions


class Survey(NamedTuple):
    """A game's positions in the order of a breadth-first search, or none if there are too many."""

    digest: str
    most_moves: int
    long_game: int  # plies
    is_endless: bool
    states: Any = ()  # per position: 1 or -1 for the side to move, 2 or -2 for a winner, 0 if drawn
    menu: Any = ()  # per position: the place of its moves' names among the `menus`
    menus: Any = ()
    children: Any = ()  # per move


def survey(rules: Rules, may_list: bool = True) -> Survey:
    """A slip in the rules could make a proof false, so no game is taken without a check."""
    most_moves, long_game = check_positions(rules, _GLANCE)
    too_large = Survey(rules.source.digest(), most_moves, long_game, False)
    positions = rules.positions = [rules.game.start()]
    numbers, menus = {positions[0]: 0}, dict[tuple[str, ...], int]()
    states, menu, children = list[int](), list[int](), list[int]()
    play, facts_of, limit = rules.game.play, rules.facts, _SECOND_THOUGHTS * may_list
    for position in positions:
        if len(positions) > limit or len(children) > _MOST_MOVES:
            is_endless = _is_endless(rules)
            if limit != _SECOND_THOUGHTS or is_endless or _is_vast(rules):
                rules.positions = []
                return too_large._replace(is_endless=is_endless)
            limit = MOST_POSITIONS
        turn, result, moves, names = facts_of(position)
        states.append(turn if moves else 2 * result)
        menu.append(menus.setdefault(names, len(menus)))
        for move in moves:
            after = play(position, move)
            children.append(number := numbers.setdefault(after, len(positions)))
            if number == len(positions):
                positions.append(after)
    digest = hashlib.sha256(json.dumps([states, menu, list(menus), children]).encode()).hexdigest()
    arrays = array("b", states), array("i", menu), list(menus), array("i", children)
    found = Survey(digest, max(map(len, menus)), long_game, False, *arrays)
    check_again(rules, numbers, arrays, every=1 + len(positions) // _RECHECKED)
    return found


def recheck(rules: Rules, found: Survey) -> None:
    """Ask again about many more positions of a survey than it did itself."""
    numbers = {position: place for place, position in enumerate(rules.positions)}
    check_again(rules, numbers, found[4:], every=1 + len(numbers) // (50 * _RECHECKED))


def _is_vast(rules: Rules) -> bool:
    """Return whether random games so seldom meet that one ply alone must be past the limit."""
    rng, games = random.Random(0), Counter({rules.game.start(): _SAMPLE})
    for _ in range(40):
        following = Counter[Any]()
        for position, copies in games.items():
            if moves := rules.facts(position).moves:
                following.update(rules.game.play(position, m) for m in rng.choices(moves, k=copies))
        games = following
        if games.total() < 0.9 * _SAMPLE:
            break
        if sum(math.comb(copies, 2) for copies in games.values()) <= _FEW_MEETINGS:
            return True
    return False


def _is_endless(rules: Rules) -> bool:
    """Return whether a game that avoids its end goes on very long with no chance of a repeat."""
    for seed in range(20):
        rng, position, seen = random.Random(seed), rules.game.start(), set[Any]()
        while len(seen) < LONGEST_GAME:
            seen.add(position)
            following = [rules.game.play(position, move) for move in rules.facts(position).moves]
            unfinished = [one for one in following if rules.facts(one).moves]
            if not unfinished or not seen.isdisjoint(following):
                break
            position = rng.choice(unfinished)
        else:
            return True
    return False


def _all_positions(rules: Rules) -> list[Any]:
    if not rules.positions:
        survey(rules)
    return rules.positions


def place_of(rules: Rules, given: Given) -> int:
    """Return a position's place in the survey, or -1."""
    positions = _all_positions(rules)
    return positions.index(given.position) if given.position in positions else -1


def classes(rules: Rules) -> Any:
    """Return per position the place of the first with its turn and its `canonical` image."""
    canonical = getattr(rules.game, "canonical", None)
    if canonical is None:
        return None
    firsts, found = dict[Any, int](), array("i")
    for place, position in enumerate(_all_positions(rules)):
        turn, _, moves, _ = rules.facts(position)
        found.append(firsts.setdefault((turn, canonical(position)), place) if moves else place)
    return found


def features(rules: Rules) -> Any:
    """Return the `features` of all positions in one array, with zeros for a finished game."""
    if not hasattr(rules.game, "features"):
        return None
    positions, found = _all_positions(rules), array("f")
    width = len(features_of(rules, positions[0], None))
    for position in positions:
        is_over = not rules.facts(position).moves
        found.extend([0] * width if is_over else features_of(rules, position, width))
    return found

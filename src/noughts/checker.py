"""Check a certificate from `noughts verify --certificate`:

    python checker.py FILE [--game game.py:Class]

It needs only Python, and knows only the rules. It exits with 0 if every claim holds, and else 1.
A set of squares is an integer, in which the top left square is bit 0.
"""

import graphlib
import gzip
import hashlib
import importlib
import json
import math
import re
import sys
import zlib
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path
from typing import Any

_BOARD = re.compile(r"board((?: [1-9]\d?){3,4})( gravity)?( misere)?")
_GAME = re.compile(r"game (listing|source) (\w{64}) (.*)")
_CLAIM = re.compile(r"claim ([XO]) (wins|never-loses)( mirror)?( immediate-wins)?")
_ENTRY = re.compile(r"([XO.]+)((?: [1-9]\d?){1,64})")
_BITS = {mark: str.maketrans("XO.", "100" if mark == "X" else "010") for mark in "XO"}


class RejectedError(Exception):
    pass


class Rules:
    def __init__(self, header: str) -> None:
        found = _BOARD.fullmatch(header)
        *sizes, length = map(int, found[1].split() if found else ["65", "1"])
        if not found or math.prod(sizes) > 64 or (found[2] and len(sizes) > 2):
            raise RejectedError(f"expected a board of up to 64 squares, and found {header[:60]!r}")
        self.squares, self.columns = math.prod(sizes), sizes[-1]
        self.gravity, self.misere = found[2], found[3]
        variants = "".join(f",{word}" for word in found.group(2, 3) if word)
        self.name = f"{'x'.join(map(str, sizes))} ({length} in a row{variants})"
        bit = {cell: 1 << square for square, cell in enumerate(product(*map(range, sizes)))}
        self.image = {bit[cell]: bit[*cell[:-1], self.columns - 1 - cell[-1]] for cell in bit}
        self.lines: dict[int, list[int]] = {square: [] for square in self.image}
        steps = [
            step for step in product((-1, 0, 1), repeat=len(sizes)) if step > (0,) * len(sizes)
        ]
        for cell, step in product(bit, steps):
            run = (tuple(c + i * s for c, s in zip(cell, step, strict=True)) for i in range(length))
            line = [bit.get(place, 0) for place in run]
            for square in line if all(line) else []:
                self.lines[square].append(sum(line) - square)

    def moves(self, taken: int) -> Iterator[int]:
        free = ~taken & (1 << self.squares) - 1
        left = free & ~(free >> self.columns) if self.gravity else free
        while left:
            yield left & -left
            left &= left - 1

    def completes(self, marks: int, move: int) -> bool:
        for rest in self.lines[move]:  # noqa: SIM110 (twice as fast as `any`)
            if marks & rest == rest:
                return True
        return False

    def mirrored(self, text: str) -> str:
        return "".join(text[s : s + self.columns][::-1] for s in range(0, len(text), self.columns))


def check_claim(rules: Rules, claim: str, lines: Iterator[str], most_entries: float) -> str:
    """Go a move at a time. Each position that needs an entry is kept with a game to it."""
    if not (found := _CLAIM.fullmatch(claim)):
        raise RejectedError(f"expected a claim, and found {claim[:60]!r}")
    seat, result, mirror, takes_wins = found.groups()
    due: dict[int, bytes] = {}
    later: dict[int, bytes] = {}

    def fail(game: bytes, why: str) -> RejectedError:
        squares = " ".join(map(str, game)) or "(none)"
        return RejectedError(f"as {seat}, after the squares {squares}, {why}")

    def goes_on(marks: int, move: int, taken: int, is_own: bool, game: bytes) -> bool:
        if rules.completes(marks, move):
            if is_own == bool(rules.misere):
                raise fail(game, "it has lost")
            return False
        if (taken | move).bit_count() == rules.squares and result == "wins":
            raise fail(game, "the game is drawn")
        return (taken | move).bit_count() < rules.squares

    def reply(own: int, other: int, own_image: int, other_image: int, game: bytes) -> None:
        for move in rules.moves(own | other):
            longer = game + bytes([move.bit_length()])
            if goes_on(other, move, own | other, False, longer):
                key, image = (
                    own << 64 | other | move,
                    own_image << 64 | other_image | rules.image[move],
                )
                if key not in later and not (mirror and image in later):
                    wins = (rules.completes(own, m) for m in rules.moves(own | other | move))
                    if not (takes_wins and not rules.misere and any(wins)):
                        later[key] = longer

    if seat == "X":
        later[0] = b""
    else:
        reply(0, 0, 0, 0, b"")
    entries, marks = 0, (_BITS[seat], _BITS["O" if seat == "X" else "X"])
    while later:
        due, later, strays = later, {}, list[str]()
        while due:
            line = next(lines, "")
            entry = _ENTRY.fullmatch(line)
            if not entry or len(entry[1]) != rules.squares or len(strays) > 4096:
                raise fail(next(iter(due.values())), f"a move is missing before {line[:70]!r}")
            if len(due) + len(later) > most_entries:
                raise RejectedError("it is too short for the moves that it lists")
            texts = entry[1][::-1], rules.mirrored(entry[1])[::-1]
            own, other, own_image, other_image = (
                int(t.translate(m), 2) for t in texts for m in marks
            )
            moves = [1 << int(word) - 1 for word in entry[2].split()]
            if mirror and own << 64 | other not in due:
                own, other, own_image, other_image = own_image, other_image, own, other
                moves = [rules.image.get(move, 0) for move in moves]
            if (game := due.pop(own << 64 | other, None)) is None:
                strays.append(entry[1])  # read on, to see if some game lacks a move
                continue
            for move in moves:
                if move not in rules.moves(own | other):
                    raise fail(game, "its move is illegal")
                longer = game + bytes([move.bit_length()])
                if goes_on(own, move, own | other, True, longer):
                    reply(own | move, other, own_image | rules.image[move], other_image, longer)
            entries += 1
        if strays:
            raise RejectedError(f"the entry for {strays[0]} is repeated or never reached here")
    return _proved(rules.name, seat, result, entries)


class OwnGame:
    """The class that the user names. The file itself can run no code."""

    def __init__(self, header: str, name: str | None) -> None:
        if not (found := _GAME.fullmatch(header)):
            raise RejectedError(f"expected a board or a game, and found {header[:60]!r}")
        if name is None:
            raise RejectedError(f"it is for the game {found[3][:200]!r}. Name that with --game")
        file, _, member = name.rpartition(":")
        if file.startswith("openspiel"):  # noughts gives those the five methods
            self.game = importlib.import_module("noughts.games.own.source").OpenSpielGame(name)
            source = b""
        else:
            sys.path.insert(0, str(Path(file).parent))
            module = sys.modules["the_game"] = type(sys)("the_game")
            module.__file__, source = file, Path(file).read_bytes().replace(b"\r\n", b"\n")
            exec(compile(source, file, "exec"), vars(module))
            given = getattr(module, member)
            self.game = given() if isinstance(given, type) else given
        text = self.listing().encode() if found[1] == "listing" else source + member.encode()
        if hashlib.sha256(text).hexdigest() != found[2]:
            raise RejectedError(f"it was written for other rules than those of {name}")
        self.name = name

    def moves(self, position: Any) -> dict[str, Any]:
        moves = [] if self.game.winner(position) else self.game.moves(position)
        return {str(move): move for move in sorted(moves, key=str)}

    def listing(self) -> str:
        """Return the whole game as text, in the order of a breadth-first search."""
        positions, menus, states, menu, children = [self.game.start()], dict[Any, int](), [], [], []
        numbers = {positions[0]: 0}
        for position in positions:
            moves, winner = self.moves(position), self.game.winner(position)
            side = {"X": 1, "O": -1, None: 0}[self.game.turn(position) if moves else winner]
            states.append(side if moves else 2 * side)
            menu.append(menus.setdefault(tuple(moves), len(menus)))
            for after in (self.game.play(position, move) for move in moves.values()):
                children.append(numbers.setdefault(after, len(numbers)))
                positions += [after] * (len(numbers) > len(positions))
            if len(positions) > 3_000_000:
                break  # then it is no game that was listed
        return json.dumps([states, menu, list(menus), children])

    def check_claim(self, claim: str, entries: list[str]) -> str:
        """Follow every game. A claim to win must also leave no way to go round for ever."""
        if not (found := re.fullmatch("claim ([XO]) (wins|never-loses)", claim)):
            raise RejectedError(f"expected a claim, and found {claim[:60]!r}")
        (seat, result), game, strategy = found.groups(), self.game, {}
        for entry in entries:
            position, (line, chosen) = game.start(), json.loads(entry)
            for name in line:
                position = game.play(position, self.moves(position)[name])
            strategy[position] = chosen
        reached, following = [(game.start(), list[str]())], {game.start(): list[Any]()}
        unused = len(entries)
        for position, line in reached:
            moves, winner, why = self.moves(position), game.winner(position), ""
            if not moves and winner != seat and (winner or result == "wins"):
                why = "it has lost" if winner else "the game is drawn"
            elif moves and game.turn(position) == seat:
                chosen, unused = strategy.get(position), unused - 1
                is_legal = isinstance(chosen, list) and chosen and set(chosen) <= moves.keys()
                why = "" if is_legal else "a move is missing or illegal"
                moves = {name: moves[name] for name in chosen or () if is_legal}
            if why:
                raise RejectedError(f"as {seat}, after the moves {json.dumps(line)}, {why}")
            for name, move in moves.items():
                following[position].append(after := game.play(position, move))
                if after not in following:
                    following[after] = []
                    reached.append((after, [*line, name]))
        if unused:
            raise RejectedError("an entry is repeated or never reached")
        try:
            graphlib.TopologicalSorter(following if result == "wins" else {}).prepare()
        except graphlib.CycleError as cycle:
            line = json.dumps(dict(reached)[cycle.args[1][0]])
            raise RejectedError(
                f"as {seat}, after the moves {line}, play can go on for ever"
            ) from None
        return _proved(self.name, seat, result, len(entries))


def _proved(game: str, seat: str, result: str, entries: int) -> str:
    outcome, plural = result.replace("-", " "), "s" * (entries != 1)
    return f"On {game}, {seat} {outcome} against every defence ({entries:,} position{plural})."


def read_lines(path: str) -> Iterator[str]:
    with Path(path).open("rb") as raw:
        file = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
        comments = 0
        while line := file.readline(4096):
            comments += line.startswith(b"#")
            if line.startswith(b"[[") and not line.endswith(b"\n"):  # a line of play may be long
                line += file.readline(1 << 20)
            elif len(line) == 4096 or comments > 100:
                raise RejectedError("a line is over 4,095 bytes long, or over 100 are comments")
            if not line.startswith(b"#"):
                yield line.decode("utf-8-sig", "replace").rstrip()


def check(path: str, game: str | None = None) -> list[str]:
    lines = read_lines(path)
    if next(lines, "") not in ("noughts certificate 1", "noughts certificate 2"):
        raise RejectedError("it doesn't start with `noughts certificate 1` or 2")
    header, proved = next(lines, ""), list[str]()
    rules = OwnGame(header, game) if header.startswith("game") or game else Rules(header)
    most = Path(path).stat().st_size or math.inf  # even compressed, an entry takes over a byte
    line = next(lines, "")
    while not proved or (line.startswith("claim") and len(proved) < 2):
        if isinstance(rules, Rules):
            proved.append(check_claim(rules, line, lines, most))
            line = next(lines, "")
            continue
        claim, entries = line, list[str]()
        while (line := next(lines, "")).startswith("[") and len(entries) < most:
            entries.append(line)
        proved.append(rules.check_claim(claim, entries))
    if line != "end" or any(islice(lines, 100)) or next(lines, None) is not None:
        raise RejectedError(f"expected `end` and then no more, at the line {line[:60]!r}")
    return proved


if __name__ == "__main__":
    if len(sys.argv) != 2 and (len(sys.argv) != 4 or sys.argv[2] != "--game"):
        sys.exit("usage: python checker.py FILE [--game game.py:Class]")
    try:
        print("\n".join(["The certificate holds.", *check(*sys.argv[1::2])]))
    except (RejectedError, OSError, EOFError, zlib.error) as problem:
        sys.exit(f"The certificate is rejected: {problem}.")
    except ImportError as problem:
        sys.exit(f"The certificate was not checked: its game needs {problem.name}. Install that.")
    except MemoryError:
        sys.exit("The certificate is too large for this machine's memory, and was not checked.")
    except Exception as problem:
        sys.exit(f"The certificate is rejected: an entry or the game's class gave {problem!r}.")

"""Check a certificate from `noughts verify --certificate`: python checker.py FILE

It needs only Python, and knows only the rules. It exits with 0 if every claim holds, and else 1.
A set of squares is an integer, in which the top left square is bit 0.
"""

import gzip
import math
import re
import sys
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

_BOARD = re.compile(r"board ([1-9]\d?) ([1-9]\d?) ([1-9]\d?)( gravity)?( misere)?")
_CLAIM = re.compile(r"claim ([XO]) (wins|never-loses)( mirror)?( immediate-wins)?")
_ENTRY = re.compile(r"([XO.]+)((?: [1-9]\d?){1,64})")
_BITS = {mark: str.maketrans("XO.", "100" if mark == "X" else "010") for mark in "XO"}


class RejectedError(Exception):
    pass


class Rules:
    def __init__(self, header: str) -> None:
        if not (found := _BOARD.fullmatch(header)) or int(found[1]) * int(found[2]) > 64:
            raise RejectedError(f"expected a board of up to 64 squares, and found {header[:60]!r}")
        rows, self.columns, length = map(int, found.group(1, 2, 3))
        self.squares, self.gravity, self.misere = rows * self.columns, found[4], found[5]
        variants = "".join(f",{word}" for word in found.group(4, 5) if word)
        self.name = f"{rows}x{self.columns} ({length} in a row{variants})"
        cells = [(row, column) for row in range(rows) for column in range(self.columns)]
        bit = {cell: 1 << square for square, cell in enumerate(cells)}
        self.image = {bit[r, c]: bit[r, self.columns - 1 - c] for r, c in cells}
        self.lines: dict[int, list[int]] = {square: [] for square in self.image}
        for r, c in cells:
            for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
                line = [bit.get((r + i * down, c + i * right), 0) for i in range(length)]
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
    outcome = result.replace("-", " ")
    return f"On {rules.name}, {seat} {outcome} against every defence ({entries:,} positions)."


def read_lines(path: str) -> Iterator[str]:
    with Path(path).open("rb") as raw:
        file = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
        comments = 0
        while line := file.readline(4096):
            comments += line.startswith(b"#")
            if len(line) == 4096 or comments > 100:
                raise RejectedError("a line is over 4,095 bytes long, or over 100 are comments")
            if not line.startswith(b"#"):
                yield line.decode("utf-8-sig", "replace").rstrip()


def check(path: str) -> list[str]:
    lines = read_lines(path)
    if next(lines, "") != "noughts certificate 1":
        raise RejectedError("it doesn't start with `noughts certificate 1`")
    rules = Rules(next(lines, ""))
    most = Path(path).stat().st_size or math.inf  # even compressed, an entry takes over a byte
    proved = [check_claim(rules, next(lines, ""), lines, most)]
    if (line := next(lines, "")).startswith("claim"):
        proved.append(check_claim(rules, line, lines, most))
        line = next(lines, "")
    if line != "end" or any(islice(lines, 100)) or next(lines, None) is not None:
        raise RejectedError(f"expected `end` and then no more, at the line {line[:60]!r}")
    return proved


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python checker.py FILE")
    try:
        print("\n".join(["The certificate holds.", *check(sys.argv[1])]))
    except (RejectedError, OSError, EOFError, zlib.error) as problem:
        sys.exit(f"The certificate is rejected: {problem}.")
    except MemoryError:
        sys.exit("The certificate is too large for this machine's memory, and was not checked.")

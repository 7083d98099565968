"""The checker agrees with a naive referee, with and without symmetries."""

import random
from itertools import permutations, product

import pytest

from noughts import checker

from referee import Referee, after, mover


def turns(size, dimensions):
    """Return every rotation and reflection of a square or a cube, but the identity."""
    cells = list(product(range(size), repeat=dimensions))
    return [
        [cells.index(tuple(size - 1 - c[a] if flips[a] else c[a] for a in axes)) for c in cells]
        for axes in permutations(range(dimensions))
        for flips in product((False, True), repeat=dimensions)
    ][1:]


def stated(symmetries):
    return [" ".join(["symmetry", *(str(square + 1) for square in to)]) for to in symmetries]


def image(board, to):
    return "".join(board[to.index(square)] for square in range(len(board)))


def said(tmp_path, lines, version=2):
    """Return what the checker proves, or why it rejects the lines."""
    (tmp_path / "c").write_text("\n".join([f"noughts certificate {version}", *lines, "end"]))
    try:
        return checker.check(str(tmp_path / "c"))[0]
    except checker.RejectedError as error:
        return f"rejected: {error}"


class Claim:
    """A claim, with a naive way to write its entries and to judge them."""

    def __init__(self, referee, header, seat, result, sharing="", symmetries=(), takes_wins=False):
        self.referee, self.seat, self.takes_wins = referee, seat, takes_wins
        self.need = int(result == "wins")
        self.symmetries = [list(range(len(referee.empty))), *symmetries]
        words = ["claim", seat, result, sharing, "immediate-wins" * takes_wins]
        listed = stated(symmetries) if sharing == "symmetric" else []
        self.head = [header, *listed, " ".join(filter(None, words))]

    def lines(self, entries):
        texts = [" ".join([board, *(str(s + 1) for s in moves)]) for board, moves in entries]
        return [*self.head, *texts]

    def due(self, boards):
        """Return the positions that need entries, after those that the strategy has moved to."""
        free, winner = self.referee.free, self.referee.winner
        replies = sorted({after(board, square) for board in boards for square in free(board)})
        ends = [board for board in [*boards, *replies] if not free(board)]
        holds = all(self.referee.value(board, self.seat) >= self.need for board in ends)
        return holds, [
            board
            for board in replies
            if free(board)
            and not (
                self.takes_wins and self.seat in {winner(after(board, s)) for s in free(board)}
            )
        ]

    def start(self):
        empty = [self.referee.empty]
        return (True, empty) if self.seat == "X" else self.due(empty)

    def write(self, rng, choose):
        """Return entries for the moves that are chosen, each turned at random."""
        entries, due = [], self.start()[1]
        while due:
            moved = []
            while due:
                board = image(due[0], rng.choice(self.symmetries))
                due = [b for b in due if all(image(b, to) != board for to in self.symmetries)]
                entries.append((board, choose(board)))
                moved += [after(board, square) for square in entries[-1][1]]
            due = self.due(moved)[1]
        return entries

    def holds(self, entries):
        (holds, due), entries = self.start(), list(entries)
        while holds and due:
            moved = []
            while due:
                board, moves = entries.pop(0) if entries else ("", [])
                rest = [b for b in due if all(image(b, to) != board for to in self.symmetries)]
                if rest == due or not set(moves) <= set(self.referee.free(board)):
                    return False
                due, moved = rest, moved + [after(board, square) for square in moves]
            holds, due = self.due(moved)
        return holds and not entries

    def best(self, board):
        free = self.referee.free(board)
        return [max(free, key=lambda s: self.referee.value(after(board, s), self.seat))]


@pytest.fixture(scope="module")
def square():
    claim = Claim(Referee(), "board 3 3 3", "O", "never-loses", "symmetric", turns(3, 2))
    return claim, claim.write(random.Random(0), claim.best)


def test_a_symmetric_certificate_holds_and_needs_every_entry(tmp_path, square):
    claim, entries = square
    assert f"O never loses against every defence ({len(entries)} " in said(
        tmp_path, claim.lines(entries)
    )
    for n in range(0, len(entries), 5):
        assert "a move is missing" in said(tmp_path, claim.lines(entries[:n] + entries[n + 1 :]))


def test_a_spoiled_move_is_rejected_with_a_real_game(tmp_path, square):
    (claim, _), rng = square, random.Random(1)
    for _ in range(5):
        entries = claim.write(rng, lambda board: [rng.choice(claim.referee.free(board))])
        game, why = said(tmp_path, claim.lines(entries)).split("squares ")[1].split(", ")
        board = claim.referee.empty
        for number in game.split():
            assert int(number) - 1 in claim.referee.free(board)
            board = after(board, int(number) - 1)
        assert (why, claim.referee.winner(board), mover(board)) == ("it has lost", "X", "O")


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("symmetry 1 2 3 4 5 6 7 8 8", "each square once"),
        ("symmetry 1 2 3 4 5 6 7 8", "each square once"),
        ("symmetry 1 2 3 4 5 6 7 8 9 10", "each square once"),
        ("symmetry 0 1 2 3 4 5 6 7 8", "each square once"),
        ("symmetry 4 5 6 1 2 3 7 8 9", "map the lines"),  # it keeps the rows and the columns
    ],
)
def test_a_false_symmetry_is_rejected(tmp_path, square, line, why):
    header, *rest = square[0].lines(square[1])
    assert why in said(tmp_path, [header, line, *rest])


def test_symmetries_need_format_2_and_no_gravity_and_are_limited(tmp_path, square):
    header, *rest = square[0].lines(square[1])
    assert "only format 2" in said(tmp_path, [header, *rest], version=1)
    assert "without gravity" in said(tmp_path, [f"{header} gravity", *rest])
    assert "never loses" in said(tmp_path, [header, *rest[:1] * 993, *rest])
    assert "up to 1,000" in said(tmp_path, [header, *rest[:1] * 994, *rest])
    assert "its symmetries" in said(tmp_path, [header, *rest[7:]])
    unshared = [line.removesuffix(" symmetric") for line in rest]
    assert "rejected" in said(tmp_path, [header, *unshared])


def test_the_length_of_a_file_is_weighed_against_entries_and_not_their_images():
    rules, symmetries = checker.Rules("board 2 2 2 2"), turns(2, 3)
    for line in stated(symmetries):
        rules.add_symmetry(line, True)
    entries = ["........ 1 2 3 4 5 6 7 8", "XO...... 3", "X..O.... 2", "X......O 2"]
    assert "4 positions" in checker.check_claim(rules, "claim X wins symmetric", iter(entries), 4)


BOARDS = [
    ("board 3 3 3", {}),
    ("board 3 3 2", {"line": 2}),
    ("board 2 4 3", {"rows": 2, "columns": 4}),
    ("board 3 3 3 gravity", {"gravity": True}),
    ("board 4 2 3 gravity", {"rows": 4, "columns": 2, "gravity": True}),
    ("board 2 4 2 gravity", {"rows": 2, "columns": 4, "line": 2, "gravity": True}),
    ("board 2 2 2 2", {"layers": 2, "rows": 2, "columns": 2, "line": 2}),
    ("board 1 5 2", {"rows": 1, "columns": 5, "line": 2}),
    ("board 1 2 1", {"rows": 1, "columns": 2, "line": 1}),
    ("board 1 1 2", {"rows": 1, "columns": 1, "line": 2}),
]


@pytest.mark.parametrize("rounds", [1, pytest.param(8, marks=pytest.mark.slow)])
def test_a_changed_certificate_is_accepted_just_if_the_referee_accepts_it(tmp_path, rounds):
    rng, verdicts = random.Random(rounds), []
    for (header, rules), misere in product(BOARDS, (False, True)):
        referee = Referee(**rules, misere=misere)
        size, width = len(referee.empty), referee.columns
        mirror = [s + width - 1 - 2 * (s % width) for s in range(size)]
        group = [] if referee.gravity else {9: turns(3, 2)}.get(size, [mirror])
        for _ in range(rounds):
            some = rng.sample(group, rng.randint(min(1, len(group)), len(group)))  # seldom a group
            ways = [("", []), ("mirror", [mirror])] + [("symmetric", some)] * 2 * bool(some)
            seat, result = rng.choice("XO"), rng.choice(["wins", "never-loses", "never-loses"])
            head = header + " misere" * misere
            claim = Claim(referee, head, seat, result, *rng.choice(ways), rng.random() < 0.5)
            entries = claim.write(rng, claim.best)
            versions = [entries]
            if entries:
                board, moves = entries[n := rng.randrange(len(entries))]
                changes = [
                    [],
                    [(board, moves)] * 2,
                    [(board, [rng.randrange(size + 1)])],
                    [(board, [*moves, rng.randrange(size)])],
                    [(image(board, mirror), moves)],
                ]
                versions += [entries[:n] + c + entries[n + 1 :] for c in rng.sample(changes, 2)]
            for version in versions:
                verdicts.append("rejected" not in said(tmp_path, claim.lines(version)))
                assert verdicts[-1] == claim.holds(version), claim.lines(version)
                assert not verdicts[-1] or referee.value(referee.empty, seat) >= claim.need
    assert 0.1 < sum(verdicts) / len(verdicts) < 0.9

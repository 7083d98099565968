"""What code answers when it gets boards in one form, and which format its answers then have."""

from typing import Any

import numpy as np

from noughts.adapters.code import candidates
from noughts.adapters.code.formats import Format, Moves, on_squares, read
from noughts.adapters.code.session import FORFEIT_IT, Copy, Session
from noughts.adapters.options import Reading
from noughts.adapters.python.callee import Callee
from noughts.adapters.python.forms import FRAMEWORKS, Form
from noughts.adapters.python.replies import Failed, NotAnInt
from noughts.adapters.python.signatures import wrapper
from noughts.agents.heuristics import tactics
from noughts.games.lines import rules
from noughts.games.lines.board import Board
from noughts.support.arrays import Boards, Bools, Floats
from noughts.support.errors import InputError

_GAMES, _GAMES_IN_BATCHES = 16, 128  # for each seat
_HOPELESS = 0.6  # the share of faults, under every format, at which a trial gives up


def forced_moves(board: Board, boards: Boards) -> Bools:
    """Return per board and square: a win at once, or else a block, or else any legal move."""
    forced = legal = board.legal(boards)
    for liked in reversed(tactics(board, *rules.to_masks(boards))):
        better = legal & rules.unpack(board, liked)
        forced = np.where(better.any(axis=1, keepdims=True), better, forced)
    return forced


class Trial:
    def __init__(self, session: Session, form: Form, reading: Reading, seconds: float = 0) -> None:
        """`seconds`, if given, takes the place of the time limit."""
        self.session, self.form, self.board, self._seconds = session, form, session.board, seconds
        self.reading = reading.model_copy(update={"mask": None})
        self.formats = candidates.formats(session.about, form, reading, self.board)
        self.format = self.formats[0]
        self.answers: dict[bytes, Any] = {}
        self.earlier: dict[bytes, list[Boards]] = {}  # its turns in a game that led to a board
        self._boards: list[Boards] = []
        self._copies: dict[int, Copy] = {}  # by side, so that no other trial's boards linger
        self._is_unchanged = session.about.kind != "program" and not session.about.unseen

    def boards(self) -> Boards:
        return np.array(self._boards)

    def play(self, seats: tuple[str, ...]) -> None:
        """Play a random opponent by the likeliest format, until the answers favour no other."""
        empty = np.zeros((1, self.board.squares), dtype=np.int8)
        squares = np.flatnonzero(self.board.legal(empty))
        replies = self.board.after(empty.repeat(len(squares), axis=0), squares)
        openings, played = [empty if seat == "X" else replies for seat in seats], set()
        self.fit(np.concatenate(openings))
        games = _GAMES_IN_BATCHES if self.session.about.batch else _GAMES
        while self.format not in played and not self._is_hopeless():
            played.add(self.format)
            self._play(np.concatenate([np.resize(one, (games, one.shape[1])) for one in openings]))
            self.fit(empty[:0])

    def fit(self, boards: Boards) -> None:
        """Ask about these boards too, and take the likeliest format. Code has faults of its own,
        so a later format must do clearly better."""
        self.answers_to(boards)
        if all(isinstance(answer, Failed | None) for answer in self.answers.values()):
            return
        fewest = np.inf, 0, 0.0
        for form in self.formats:
            faults, moves = self._faults(form)
            found = faults.sum(), moves.unreadable, self.missed(form).sum()
            is_clearer = found[1] < fewest[1] or 2 * found[2] + 1 < fewest[2]
            if 2 * found[0] < fewest[0] or (found[0] <= fewest[0] and is_clearer):
                self.format, fewest = form, found

    def chances(self, boards: Boards, form: Format | None = None) -> Floats:
        """Return them per board and square. What is missing from a row's sum is a fault."""
        form = form or self.format
        moves = read(self.answers_to(boards), form, self.board, boards)
        found = on_squares(self._chances(moves, form), form, self.board, boards)
        return found * self.board.legal(boards)

    def missed(self, form: Format | None = None) -> Floats:
        """Return per board so far the chance that it overlooks a win or a block."""
        boards = self.boards()
        found = self.chances(boards, form) * forced_moves(self.board, boards)
        return np.asarray(1 - found.sum(axis=1))

    def fault_share(self) -> float:
        return float(self._faults(self.format)[0].mean())

    def is_blind(self) -> bool:
        """Return whether its answer is the same for every board."""
        return len(self.answers) > 4 and len(set(map(repr, self.answers.values()))) == 1

    def is_readable(self) -> bool:
        """Return whether it mostly names moves, legal or not."""
        named = sum(isinstance(answer, NotAnInt) for answer in self.answers.values())
        return 2 * (len(self._faults(self.format)[1].problems) - named) < len(self.answers)

    def progress(self) -> tuple[float, ...]:
        """Return how far its first call got. A wrong form tends to fail sooner than a real bug."""
        return getattr(next(iter(self.answers.values())), "progress", (np.inf,))

    def error(self) -> InputError:
        (faults, moves), about = self._faults(self.format), self.session.about
        marks = np.count_nonzero(self.boards(), axis=1)
        place = min(np.flatnonzero(faults).tolist(), key=marks.__getitem__)
        answer, advice = list(self.answers.values())[place], ""
        is_own_code = about.kind in ("function", "class") and self.form.receives not in FRAMEWORKS
        if is_own_code and (isinstance(answer, Failed) or not self.is_readable()):
            advice = wrapper(about.place)
            if about.method in ("predict", "forward") and not about.batch:
                advice = f"If it is a network that takes many boards, add --batch. {advice}"
        elif is_own_code and isinstance(answer, list) and not self.format.rates:
            advice = f"{FORFEIT_IT} Or, if that is more than a move: {wrapper(about.place)}"
        problem = moves.problems.get(place) or self.format.illegal
        return self.session.fault(self._boards[place], self.form, answer, problem, advice)

    def close(self) -> None:
        while self._copies:
            copy = self._copies.popitem()[1]
            if self._is_unchanged and not copy.is_closed:
                self.session.unchanged.append(copy)
            else:
                copy.close()

    def _play(self, boards: Boards) -> None:
        """Play on from each of these boards. After a fault it moves at random."""
        rng = np.random.default_rng(0)
        while len(boards) and not self._is_hopeless():
            before, played = boards, self.chances(boards) > 0
            for liked in (played, False):
                legal = self.board.legal(boards)
                squares = (legal * (1 + liked + rng.random(legal.shape))).argmax(axis=1)
                boards = self.board.after(boards, squares)
                going = self.board.legal(boards).any(axis=1)
                before, boards = before[going], boards[going]
            for one, last in zip(boards, before, strict=True):
                self.earlier.setdefault(
                    one.tobytes(), [*self.earlier.get(last.tobytes(), []), last]
                )

    def answers_to(self, boards: Boards) -> list[Any]:
        keys = [one.tobytes() for one in boards]
        new = {key: one for key, one in zip(keys, boards, strict=True) if key not in self.answers}
        for side in (1, -1):
            own = {key: one for key, one in new.items() if (one.sum() == 0) == (side == 1)}
            if self.reading.stateful:
                games = ([*self.earlier.get(key, []), one] for key, one in own.items())
                answers = [self._sample(side, game)[-1] for game in games]
            else:
                answers = self._sample(side, [*own.values()]) if own else []
            self.answers.update(zip(own, answers, strict=True))
            self._boards += own.values()
        return [self.answers[key] for key in keys]

    def _sample(self, side: int, boards: list[Boards]) -> list[Any]:
        if self.reading.stateful:
            self.close()
        if side not in self._copies:  # with one seed, so that chance tells no two forms apart
            spare = self.session.unchanged
            self._copies[side] = spare.pop() if spare else self.session.start()
            self._copies[side].ask(Callee.new_game, 0)
        copy, ask = self._copies[side], self.session.ask
        reply = ask(copy, Callee.sample, self.form, np.array(boards), seconds=self._seconds)
        self._is_unchanged &= reply.changes.keys() <= {"any"}
        return reply.answers

    def _chances(self, moves: Moves, form: Format) -> Floats:
        try:
            return moves.chances(form, self.reading)
        except InputError as error:
            raise InputError(f"{self.session.name} {error}") from None

    def _faults(self, form: Format) -> tuple[Bools, Moves]:
        moves = read(list(self.answers.values()), form, self.board, self.boards())
        return moves.faults(self._chances(moves, form)), moves

    def _is_hopeless(self) -> bool:
        if self.fault_share() <= _HOPELESS:
            return False
        return all(self._faults(form)[0].mean() > _HOPELESS for form in self.formats)

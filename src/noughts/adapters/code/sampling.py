"""Asking code about a board as often as it takes to see each move that it may make there."""

import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from noughts.adapters.code.calls import Calls, keys_of
from noughts.adapters.code.formats import legal_moves, read
from noughts.adapters.code.trials import Guess
from noughts.adapters.options import Reading
from noughts.support.arrays import Boards, Bools, Ints

SAMPLES = 64  # calls for a position where it draws random numbers, or where its move varies
PER_MOVE = 10  # or this many for each move seen, if it is slow: one as likely is missed 1 in 1,000
TRUSTED, SPOT_CHECK = 50_000, 16  # after so many steady positions, only one in so many is repeated
_SLOW, _AFFORDABLE = 0.002, 0.5  # it is slow past these seconds, for a call and for a batch
_REMEMBERED = 100_000  # positions whose answers are kept, for other readings of them

# The first answer for each board, and the later ones that held a new move, by the board's place.
Sample = tuple[list[Any], dict[int, list[Any]]]


@dataclass
class Sampler:
    calls: Calls
    guess: Guess
    reading: Reading
    positions: int = 0
    drew: bool = False  # whether it has drawn from a random generator that we watch
    varied: bool = False  # whether its move has differed between calls
    partial: bool = False  # whether a position where it varied has legal moves that weren't seen
    hurried: bool = False  # whether a random position got fewer than SAMPLES calls
    unexplained: list[Boards] = field(default_factory=list)  # where it varied without drawing
    _memory: dict[bytes, tuple[Any, list[Any] | None]] = field(default_factory=dict)

    @property
    def is_erratic(self) -> bool:
        """Whether it may vary anywhere unannounced. A random opening is common, and no sign."""
        return any(np.count_nonzero(one) > 1 for one in self.unexplained)

    def forget(self) -> None:
        self._memory.clear()

    def sample(self, boards: Boards) -> Sample:
        if self.positions > 10 * _REMEMBERED:  # by now the memory would seldom help
            return self._sample(boards)
        keys = keys_of(boards)
        found = {key: self._memory[key] for key in keys if key in self._memory}
        if new := [place for place, key in enumerate(keys) if key not in found]:
            first, later = self._sample(boards[new])
            fresh = {keys[place]: (first[n], later.get(n)) for n, place in enumerate(new)}
            found |= fresh
            if len(self._memory) < _REMEMBERED:
                self._memory |= fresh
        pairs = [found[key] for key in keys]
        return [one for one, _ in pairs], {n: more for n, (_, more) in enumerate(pairs) if more}

    def _sample(self, boards: Boards) -> Sample:
        began = time.perf_counter()
        first, draws = self._first_answers(boards)
        later: dict[int, list[Any]] = {}
        is_trusted = self.positions > TRUSTED and not self.varied
        self.positions += len(boards)
        pending = np.flatnonzero(
            draws | (np.arange(len(boards)) % (SPOT_CHECK * is_trusted or 1) == 0)
        )
        seen = np.zeros((len(boards), self._moves([], boards[:0]).shape[1]), dtype=np.bool_)
        seen[pending] = self._moves([first[place] for place in pending.tolist()], boards[pending])
        varies, calls, seconds = np.zeros_like(draws), 1, np.inf
        while len(pending):
            # Backwards, so that code with a memory meets each board after another than before.
            pending, calls, start = pending[::-1], calls + 1, time.perf_counter()
            answers, drew, _ = self.calls.ask(boards[pending], self.guess.form)
            seconds = min(seconds, (time.perf_counter() - start) / len(pending))
            draws[pending[drew]] = True
            odd = [n for n, place in enumerate(pending.tolist()) if answers[n] != first[place]]
            moves = self._moves([answers[n] for n in odd], boards[pending[odd]])
            is_new = (moves & ~seen[pending[odd]]).any(axis=1)
            for n in np.array(odd, dtype=int)[is_new].tolist():
                later.setdefault(int(pending[n]), []).append(answers[n])
            seen[pending[odd]] |= moves
            varies[pending[odd][is_new]] = True
            chancy = draws[pending] | varies[pending] | self.is_erratic
            is_slow = seconds > _SLOW and time.perf_counter() - began > _AFFORDABLE
            wanted = self._calls_wanted(boards[pending], seen[pending], chancy, is_slow)
            pending = pending[calls < np.where(chancy | (not is_trusted), wanted, 2)]
        self.drew |= bool(draws.any())
        self.varied |= bool(later)
        unseen = legal_moves(self.calls.board, boards[varies]) & ~seen[varies, :-1]
        self.partial |= bool(unseen.any())
        if not self.is_erratic:
            self.unexplained += list(boards[varies & ~draws][:8])
        return first, later

    def _first_answers(self, boards: Boards) -> tuple[list[Any], Bools]:
        """Those of the trial games count, so that a slow search isn't repeated for nothing."""
        draws, known = np.zeros(len(boards), dtype=np.bool_), self.guess.answers
        if self.positions > TRUSTED:
            answers, drew, _ = self.calls.ask(boards, self.guess.form)
            draws[drew] = True
            return answers, draws
        keys = keys_of(boards)
        new = np.array([place for place, key in enumerate(keys) if key not in known], dtype=int)
        answers, drew, _ = self.calls.ask(boards[new], self.guess.form) if len(new) else ([], [], 0)
        draws[new[drew]] = True
        rest = iter(answers)
        return [known[key] if key in known else next(rest) for key in keys], draws

    def _moves(self, answers: list[Any], boards: Boards) -> Bools:
        """Per answer: the moves that it may make, and in one more column whether it has none."""
        moves = read(answers, self.guess.format, self.calls.board, boards)
        played = moves.chances(self.guess.format, self.reading) > 0
        return np.column_stack([played, ~played.any(axis=1)])

    def _calls_wanted(self, boards: Boards, seen: Bools, chancy: Bools, is_slow: bool) -> Ints:
        board, moves_seen = self.calls.board, seen.sum(axis=1)
        free = legal_moves(board, boards).sum(axis=1)
        # Randomness that we can't watch shows only by repeating, and is often kept for the opening.
        is_doubtful = self.calls.about.get("unwatched", False) | (np.count_nonzero(boards, 1) < 2)
        if is_slow:
            steady = np.full(len(boards), 4 if self.calls.about["kind"] == "program" else 2)
            sampled = np.minimum(PER_MOVE * moves_seen, SAMPLES)
            self.hurried |= bool((chancy & (sampled < SAMPLES) & (moves_seen < free)).any())
        else:
            steady, sampled = np.where(is_doubtful, 16, 4), np.full(len(boards), SAMPLES)
        return np.where(chancy & (moves_seen < free), sampled, steady)

"""Asking an agent of unknown speed without overrunning a deadline."""

from time import monotonic

import numpy as np

from noughts.agents.walk import BATCH, Answer
from noughts.support.arrays import Boards, Floats
from noughts.support.heartbeat import beat

SLOW_SECONDS = 0.002  # an answer. Past that, questions are what is scarce.
_SECONDS_A_BATCH = 0.2


class OutOfTimeError(Exception):
    """The budget is spent."""


class Paced:
    """An `Answer` that passes boards on in batches that each take a fraction of a second."""

    def __init__(self, answer: Answer, deadline: float = np.inf) -> None:
        self._answer, self._deadline = answer, deadline
        self.batch, self.asked, self.per_second = 1, 0, 0.0

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._deadline - monotonic())

    def check_time(self) -> None:
        beat(0)
        self.stop_if_late()

    def stop_if_late(self, _: object = None) -> None:
        if not self.seconds_left:
            raise OutOfTimeError

    def __call__(self, boards: Boards) -> Floats:
        answers = []
        while len(boards):
            self.check_time()
            now, boards = boards[: self.batch], boards[self.batch :]
            start = monotonic()
            answers.append(self._answer(now))
            self.asked += len(now)
            self.per_second = len(now) / max(monotonic() - start, 1e-6)
            fitting = self.per_second * _SECONDS_A_BATCH
            # A quick answer may be luck, so a batch is never more than twice any before it.
            self.batch = max(1, int(min(fitting, max(self.batch, 2 * len(now)), BATCH)))
        return np.concatenate(answers)


class Rationed(Paced):
    """Its limit is a count of questions, and its batches have one size, so no clock decides."""

    def __init__(self, answer: Answer, questions: int, batch: int) -> None:
        super().__init__(answer)
        self._questions, self.batch = questions, batch

    def __call__(self, boards: Boards) -> Floats:
        self.asked += len(boards)
        if self.asked > self._questions:
            raise OutOfTimeError
        return self._answer(boards)

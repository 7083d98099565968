"""Where things go on the page's sub-optimal curve, in percent of its width and height."""

import math
from collections.abc import Iterable

from noughts.support.wording import short

_MOST_TICKS = 7


class Axis:
    """A logarithmic axis that straightens out below its first power of ten, to make room for 0."""

    def __init__(self, counts: Iterable[int]) -> None:
        positive = [count for count in counts if count > 0] or [1]
        self._end = max(positive)
        self._powers = range(len(str(min(positive))) - 1, len(str(self._end)))

    def place(self, count: int) -> float:
        unit = 10 ** self._powers[0]
        return round(100 * math.log1p(count / unit) / math.log1p(self._end / unit), 2)

    def ticks(self) -> dict[str, float]:
        """Each label and its place."""
        powers = self._powers[:: math.ceil(len(self._powers) / _MOST_TICKS)]
        return {"0": 0} | {short(10**p): self.place(10**p) for p in powers}

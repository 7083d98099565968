"""Where things go on the page's curve, in percent of its width and height."""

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

    def ticks(self, gap: float) -> dict[str, float]:
        """Each label and its place. Both ends have one, and no other is within `gap` of them."""
        powers = self._powers[:: math.ceil(len(self._powers) / _MOST_TICKS)]
        places = {short(10**p): self.place(10**p) for p in powers}
        inner = {label: place for label, place in places.items() if gap < place < 100 - gap}
        end = f"{self._end:,}" if self._end < 10_000 else short(float(f"{self._end:.3g}"))
        return {"0": 0} | inner | {end: 100}


class ShareAxis:
    """A straight axis from 0 to the next tenth above the greatest share."""

    def __init__(self, shares: Iterable[float]) -> None:
        self._tenths = max(1, math.ceil(10 * max(shares)))

    def place(self, share: float) -> float:
        return round(1000 * share / self._tenths, 2)

    def ticks(self, gap: float) -> dict[str, float]:
        return {f"{10 * n}%": self.place(n / 10) for n in range(self._tenths + 1)}

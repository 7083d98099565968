"""Names for the kinds of array that the library passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Bools: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.float64]
# Shape (boards, squares), row by row: 1 for X, -1 for O and 0 for a blank.
Boards: TypeAlias = NDArray[np.int8]
# Sets of squares: bit 0 is the top left square.
Masks: TypeAlias = NDArray[np.uint64]
Records: TypeAlias = NDArray[Any]

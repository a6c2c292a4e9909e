"""Names for the kinds of array that pass between modules."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Floats = NDArray[np.floating[Any]]
type Integers = NDArray[np.integer[Any]]
type Mask = NDArray[np.bool_]

# Node and arc numbers. Unsigned, so that Numba emits no test for negative indices.
INDEX = np.uint32
# Positions in lists and products of node numbers, unsigned for the same reason.
if TYPE_CHECKING:
    Count = int
else:
    Count = np.uint64

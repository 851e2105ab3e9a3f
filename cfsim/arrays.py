"""Arrays, and memory for them that is used again and again."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


class Scratch:
    """Memory that serves one array after another.

    A fresh large array is paged in as it is written. On Dask's workers, which hand freed memory
    straight back to the system, that can cost half as much as the games.
    """

    def __init__(self, dtype: DTypeLike) -> None:
        self._cells = np.empty(0, dtype)

    def array(self, *shape: int) -> Array:
        """An array of any content, which shares its memory with the last one."""
        size = math.prod(shape)
        if size > len(self._cells):
            self._cells = np.empty(size, self._cells.dtype)
        return self._cells[:size].reshape(shape)

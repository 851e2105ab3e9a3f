"""An instance's own copy for each seat of each game, so that none can read another's notes."""

import copy
import pickle
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import TypeVar

import numpy as np

from cfsim.errors import CfsimError

T = TypeVar("T")


def own_copy(instance: T) -> T:
    """Copy an instance whole. Only modules and read-only arrays are shared."""
    try:
        return copy.deepcopy(instance, dict(_Contents(instance).shared))
    except (TypeError, pickle.PickleError) as error:
        raise CfsimError(
            f"Each seat of each game plays a copy of the {type(instance).__name__}, and it cannot "
            f"be copied ({error}). Move that part to a global variable of its file."
        ) from error


def bytes_in_copy(instance: object) -> int:
    """Estimate how much memory each copy takes."""
    return _Contents(instance).size


class _Contents(pickle.Pickler):
    """The size of an instance, and the parts of it that its copies may share.

    It is found by pickling, which reaches whatever copying would, libraries' objects included.
    """

    def __init__(self, instance: object) -> None:
        self.shared: dict[int, object] = {}
        self.size = 0
        super().__init__(self, protocol=5, buffer_callback=self._count_buffer)
        with suppress(Exception):  # it may have a `__deepcopy__` all the same
            self.dump(instance)

    def write(self, pickled: bytes) -> None:
        self.size += len(pickled)

    def _count_buffer(self, buffer: pickle.PickleBuffer) -> None:
        self.size += memoryview(buffer).nbytes

    def persistent_id(self, part: object) -> str | None:
        if isinstance(part, type | FunctionType | ModuleType) or _is_read_only(part):
            self.shared[id(part)] = part
            return "shared"
        return None


def _is_read_only(part: object) -> bool:
    return isinstance(part, np.ndarray) and not part.flags.writeable and not part.dtype.hasobject

"""A network's weights, and its file: numpy's `.npz`, holding arrays of ints and nothing else."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cfsim.arrays import Array
from cfsim.errors import CfsimError
from cfsim.files.formats import NETWORK

ONE = 256  # inputs and hidden values are in units of 1/ONE
WEIGHT_BITS = 11  # weights are in units of 1/2**WEIGHT_BITS
PER_NUMBER = 44  # inputs about each number
OVERALL = 44  # inputs about the whole position
POOL_BITS = 2  # the numbers' rows are summed, and divided by two this many times
LARGEST_VALUE = 2**15 - 1
_MOST_BYTES_UNPACKED = 20_000_000
_WIDEST_LAYER = 512


class Shape(NamedTuple):
    """The widths of the hidden layers, each a multiple of 16."""

    number: int = 64
    lower: int = 96
    upper: int = 32

    @property
    def arrays(self) -> dict[str, tuple[int, ...]]:
        """The shape of each array, by its name. Weights are by input and output."""
        return {
            "number": (PER_NUMBER, self.number),
            "context": (OVERALL, self.number),
            "context_bias": (self.number,),
            "lower": (self.number, self.lower),
            "direct": (OVERALL, self.lower),
            "lower_bias": (self.lower,),
            "upper": (self.lower, self.upper),
            "upper_bias": (self.upper,),
            "last": (self.upper,),
        }


@dataclass(frozen=True, eq=False)
class Network:
    """A network's weights, as arrays of 16-bit ints."""

    arrays: Mapping[str, Array]

    @classmethod
    def rounded(cls, floats: Mapping[str, Array]) -> "Network":
        whole = {name: np.rint(np.asarray(each) * 2**WEIGHT_BITS) for name, each in floats.items()}
        limits = -LARGEST_VALUE, LARGEST_VALUE
        return cls({name: each.clip(*limits).astype(np.int16) for name, each in whole.items()})

    @property
    def floats(self) -> dict[str, Array]:
        return {name: each / np.float32(2**WEIGHT_BITS) for name, each in self.arrays.items()}

    @property
    def shape(self) -> Shape:
        return Shape(*(len(self.arrays[f"{name}_bias"]) for name in ("context", "lower", "upper")))

    @cached_property
    def digest(self) -> str:
        parts = (self.arrays[name].astype("<i2").tobytes() for name in self.shape.arrays)
        return hashlib.sha256(b"".join(parts)).hexdigest()

    def to_bytes(self) -> bytes:
        return npz_bytes({"cfsim_network": np.array(NETWORK.version), **self.arrays})


def npz_bytes(arrays: Mapping[str, Array]) -> bytes:
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)  # type: ignore[arg-type]
    return buffer.getvalue()


def read_npz(path: Path, what: str) -> dict[str, Array]:
    """Read a file's arrays, without ever running code from it."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES_UNPACKED:
                raise ValueError
        with np.load(path, allow_pickle=False) as stored:
            return {name: np.asarray(stored[name]) for name in stored}
    except OSError as error:
        problem = f"cannot be read ({error.strerror or 'it is damaged'})"
    except (ValueError, EOFError, MemoryError, RuntimeError, zipfile.BadZipFile, zlib.error):
        problem = f"is damaged, or is not {what}"
    raise CfsimError(f"{path} {problem}. Give a file that `cfsim train` wrote.")


def read_network(path: Path) -> Network:
    arrays = read_npz(path, "a cfsim network")
    version = arrays.pop("cfsim_network", np.array(None))
    if version.shape or version.dtype.kind != "i":
        raise CfsimError(f"{path} is not a cfsim network. Give a file that `cfsim train` wrote.")
    NETWORK.contents({"version": int(version)}, path)
    widths = [np.size(arrays.get(f"{name}_bias", ())) for name in ("context", "lower", "upper")]
    layers = {name: each for name, each in arrays.items() if name in Shape().arrays}
    found = {name: each.shape for name, each in layers.items() if each.dtype == np.int16}
    are_widths = all(width % 16 == 0 and 0 < width <= _WIDEST_LAYER for width in widths)
    if not are_widths or found != Shape(*widths).arrays:
        raise CfsimError(f"{path} is damaged: its layers do not fit together. Train it again.")
    return Network(layers)

"""Pickling users' code by value, for a process that cannot import it."""

import copyreg
import io
import linecache
import marshal
from types import CodeType
from typing import Any

import cloudpickle


def packed(value: Any) -> bytes:
    """For `pickle.loads`. Code goes with its file's text, which errors and the compiler need."""
    _Packer(buffer := io.BytesIO()).dump(value)
    return buffer.getvalue()


class _Packer(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return _code_from, (marshal.dumps(value), linecache.getlines(value.co_filename))
        if getattr(type(value), "_packs_itself", False) and not value._is_built_in:
            return copyreg.__newobj__, (type(value),), vars(value)  # type: ignore[attr-defined]
        return super().reducer_override(value)


def _code_from(marshalled: bytes, lines: list[str]) -> CodeType:
    code: CodeType = marshal.loads(marshalled)
    linecache.cache[code.co_filename] = 0, None, lines, code.co_filename
    return code

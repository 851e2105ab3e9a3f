"""numba kernels that work on the engine's state, one lane at a time."""

from collections.abc import Callable
from typing import Any

from cfsim.engine.layout import layout
from cfsim.simd.kernels import compiled
from cfsim.simd.scalars import record_at

state_at: Any = None
"""In a `set_kernel`, the state at an address."""


def set_kernel(function: Callable[..., Any], signature: Any, highest: int, **options: Any) -> Any:
    at = record_at(layout(highest).numba_type)
    return compiled(function, signature, f"double-{highest}", state_at=at, **options)

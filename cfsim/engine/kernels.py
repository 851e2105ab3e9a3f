"""numba kernels that work on the engine's state, one lane at a time."""

from collections.abc import Callable

from numba.core.typing import Signature

from cfsim.engine.layout import layout
from cfsim.simd.kernels import Kernel, compiled
from cfsim.simd.memory import KernelStruct
from cfsim.simd.scalars import struct_at


def state_at(address: int) -> KernelStruct:
    """The state at an address. `set_kernel` puts that of its set in this function's place."""
    raise NotImplementedError


def set_kernel(
    function: Callable[..., object],
    signature: Signature,
    highest: int,
    *,
    as_c: bool = False,
    **names: object,
) -> Kernel:
    """Compile a kernel for one set, with `state_at` and `names` among its globals."""
    at = struct_at(layout(highest).numba_type)
    return compiled(function, signature, f"double-{highest}", as_c=as_c, state_at=at, **names)

"""Machine code for a function that is written wholly on `Lanes`. It needs no typing by numba."""

import ctypes
import hashlib
import sys
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from llvmlite import binding, ir

from cfsim.errors import CfsimError
from cfsim.files.writing import write_whole
from cfsim.simd import target
from cfsim.simd.disk_cache import announce, cache_folder, policies_digest
from cfsim.simd.emitter import POINTER, emitting
from cfsim.simd.memory import CACHE_LINE, Block, Schema

_NAME = "run"
_lock = threading.RLock()


class MachineFunction:
    """It takes the addresses of some records, and returns nothing."""

    def __init__(self, object_code: bytes) -> None:
        with _lock:
            self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), _machine())
            self._engine.add_object_file(binding.ObjectFileRef.from_data(object_code))
            self._engine.finalize_object()
            self.address: int = self._engine.get_function_address(_NAME)

    def __call__(self, *addresses: int) -> None:
        c_function(self.address, len(addresses))(*addresses)


@cache
def c_function(address: int, pointers: int) -> Any:
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * pointers)(address)


def described(describe: Callable[..., None], *schemas: Schema) -> str:
    """As LLVM's text. `describe` is given a `Block` of a record for each schema."""
    function = ir.Function(
        ir.Module(), ir.FunctionType(ir.VoidType(), [POINTER] * len(schemas)), _NAME
    )
    function.attributes.add("nounwind")
    # A spilled register that straddles two pages can alone take a fifth of the time.
    function.attributes.alignstack = CACHE_LINE
    with emitting(builder := ir.IRBuilder(function.append_basic_block())):
        for argument in function.args:
            argument.add_attribute("noalias")
        describe(*map(Block, schemas, function.args))
        builder.ret_void()
    return str(function.module)


@lru_cache(maxsize=256)
def machine_function(text: str) -> MachineFunction:
    return MachineFunction(_target_code(text))


def kept_on_disk(variant: str, text_of: Callable[[], str]) -> MachineFunction:
    """For cfsim's own code, which `variant` tells from any other."""
    if variant in _loaded:
        return _loaded[variant]
    made_for = variant, policies_digest(), target.cpu(), binding.llvm_version_info, sys.version
    name = hashlib.sha256(repr(made_for).encode())
    path = (folder := cache_folder()) and folder / f"{name.hexdigest()[:32]}.code"
    stored = b""
    with suppress(OSError):
        stored = path.read_bytes() if path else b""
    if not stored[4:] or stored[:4] != zlib.crc32(code := stored[4:]).to_bytes(4):
        announce()
        code = _target_code(text_of())
        with suppress(CfsimError):
            if path:
                write_whole(path, zlib.crc32(code).to_bytes(4) + code)
    return _loaded.setdefault(variant, MachineFunction(code))


_loaded: dict[str, MachineFunction] = {}


def assembly_of(text: str) -> str:
    return str(_target_code(text, "emit_assembly"))


def _target_code(text: str, emit: str = "emit_object") -> Any:
    with _lock:
        machine = _machine()
        context = binding.create_context()
        module = binding.parse_assembly(text, context)
        module.triple = machine.triple
        module.data_layout = str(machine.target_data)
        tuning = binding.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = False
        passes = binding.create_pass_builder(machine, tuning)
        passes.getModulePassManager().run(module, passes)
        code = getattr(machine, emit)(module)
        module.close()
        return code


def _machine() -> Any:
    name, features = target.cpu()
    family = binding.Target.from_triple(target.TRIPLE)
    reloc = "static" if family.name.startswith("x86") else "default"
    return family.create_target_machine(name, features, 2, reloc, "jitdefault", jit=True)

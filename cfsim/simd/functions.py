"""Machine code for a function that is written wholly on `Lanes`. It needs no typing by numba."""

import ctypes
import hashlib
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from llvmlite import binding, ir
from numba import config
from numba.core import codegen
from numba.core.compiler_lock import global_compiler_lock

from cfsim.errors import CfsimError
from cfsim.files.writing import write_whole
from cfsim.simd import emitter
from cfsim.simd.emitter import POINTER, emitting
from cfsim.simd.machine_code import announce, cache_folder, policies_digest
from cfsim.simd.memory import Block, Schema

_NAME = "run"


class MachineFunction:
    """It takes the addresses of some records, and returns nothing."""

    def __init__(self, object_code: bytes) -> None:
        with global_compiler_lock:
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
    name = hashlib.sha256(
        repr((variant, policies_digest(), _cpu(), binding.llvm_version_info, sys.version)).encode()
    )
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
    with global_compiler_lock:
        machine, context = _machine(), binding.create_context()
        module = binding.parse_assembly(text, context)
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        tuning = binding.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = False
        passes = binding.create_pass_builder(machine, tuning)
        passes.getModulePassManager().run(module, passes)
        code = getattr(machine, emit)(module)
        module.close()
        return code


@cache
def _cpu() -> tuple[str, str]:
    """As numba's settings have it."""
    name, features = getattr(config, "CPU_NAME", None), getattr(config, "CPU_FEATURES", None)
    codegen.initialize_llvm()
    return (
        name or binding.get_host_cpu_name(),
        codegen.get_host_cpu_features() if features is None else features,
    )


def _machine() -> Any:
    name, features = _cpu()
    target = binding.Target.from_triple(emitter.TRIPLE)
    reloc = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(name, features, 2, reloc, "jitdefault", jit=True)

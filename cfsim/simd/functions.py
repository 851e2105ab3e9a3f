"""Machine code for a function that is written wholly on `Lanes`. It needs no typing by numba."""

import ctypes
import gc
import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from llvmlite import binding, ir

from cfsim.simd import target
from cfsim.simd.disk_cache import announce, code_path, compiling, keep_newest, read_code, write_code
from cfsim.simd.emitter import POINTER, emitting
from cfsim.simd.memory import CACHE_LINE, Block, Schema

_NAME = "run"
_MOST_USERS_FILES = 300
_MOST_USERS_FUNCTIONS = 256  # that stay loaded when no strategy holds them
_lock = threading.RLock()
_loaded: dict[str, "MachineFunction"] = {}
_users_functions: dict[str, "MachineFunction"] = {}  # the least recently used is first


class MachineFunction:
    """Loaded machine code, which takes the addresses of some structs and returns nothing."""

    def __init__(self, object_code: bytes) -> None:
        with _lock:
            self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), _machine())
            self._engine.add_object_file(binding.ObjectFileRef.from_data(object_code))
            self._engine.finalize_object()
            self.address: int = self._engine.get_function_address(_NAME)

    def __call__(self, *addresses: int) -> None:
        c_function(self.address, len(addresses))(*addresses)


@lru_cache(maxsize=1024)
def c_function(address: int, pointers: int) -> Callable[..., None]:
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * pointers)(address)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Pause the garbage collector, which would scan the instructions again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collecting()
def described(describe: Callable[..., None], *schemas: Schema) -> str:
    """Write a function as LLVM's text. `describe` is given a `Block` for each schema."""
    signature = ir.FunctionType(ir.VoidType(), [POINTER] * len(schemas))
    function = ir.Function(ir.Module(), signature, _NAME)
    function.attributes.add("nounwind")
    # A spilled register that straddles two pages can alone take a fifth of the time.
    function.attributes.alignstack = CACHE_LINE
    builder = ir.IRBuilder(function.append_basic_block())
    with emitting(builder):
        for argument in function.args:
            argument.add_attribute("noalias")
        describe(*map(Block, schemas, function.args))
        builder.ret_void()
    return str(function.module)


def machine_function(text: str) -> MachineFunction:
    """Compile LLVM's text, or load its code. The text is the cache key, so it is never stale."""
    digest = hashlib.sha256(text.encode()).hexdigest()  # the text may be megabytes long
    with _lock:
        function = _users_functions.pop(digest, None) or _users_function(digest, text)
        _users_functions[digest] = function
        if len(_users_functions) > _MOST_USERS_FUNCTIONS:
            del _users_functions[next(iter(_users_functions))]
    return function


def _users_function(digest: str, text: str) -> MachineFunction:
    path = code_path(digest, ".user")
    if path and not path.exists():
        keep_newest(path.parent.glob("*.user"), _MOST_USERS_FILES)
    return MachineFunction(_code_at(path, lambda: text))


def kept_on_disk(variant: str, text_of: Callable[[], str]) -> MachineFunction:
    """Load some of cfsim's own code, or compile and keep it. `variant` is its cache key."""
    if variant in _loaded:
        return _loaded[variant]

    def announced() -> str:
        announce()
        return text_of()

    with compiling():
        code = _code_at(code_path(variant, ".code"), announced)
    return _loaded.setdefault(variant, MachineFunction(code))


def _code_at(path: Path | None, text_of: Callable[[], str]) -> bytes:
    code = read_code(path)
    if code is None:
        code = _object_code(text_of())
        write_code(path, code)
    return code


def assembly_of(text: str) -> str:
    with _optimised(text) as (machine, module):
        return str(machine.emit_assembly(module))


def _object_code(text: str) -> bytes:
    with _optimised(text) as (machine, module):
        return bytes(machine.emit_object(module))


@contextmanager
def _optimised(text: str) -> Iterator[tuple[binding.TargetMachine, binding.ModuleRef]]:
    with (
        _lock,
        _machine() as machine,
        binding.create_context() as context,
        binding.parse_assembly(text, context) as module,
    ):
        module.triple = machine.triple
        module.data_layout = str(machine.target_data)
        _optimise(module, machine)
        yield machine, module


def _optimise(module: binding.ModuleRef, machine: binding.TargetMachine) -> None:
    tuning = binding.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = False
    passes = binding.create_pass_builder(machine, tuning)
    manager = passes.getModulePassManager()
    try:
        manager.run(module, passes)
    finally:
        # llvmlite never frees a pass manager: its `close` inherits a method that does nothing.
        binding.ffi.lib.LLVMPY_DisposeNewModulePassManger(manager)
        manager.detach()


def _machine() -> binding.TargetMachine:
    name, features = target.cpu()
    family = binding.Target.from_triple(target.TRIPLE)
    reloc = "static" if family.name.startswith("x86") else "default"
    return family.create_target_machine(name, features, 2, reloc, "jitdefault", jit=True)

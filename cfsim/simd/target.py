"""The CPU that code is made for. numba's settings hold for all of it, compiled by numba or not."""

import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from llvmlite import binding

TRIPLE: str = binding.get_process_triple()
_MISREPORTED = "nocona"  # by some virtual machines, on which numba turns AVX off


class Cpu(NamedTuple):
    name: str
    features: str


def _numba_has_settings() -> bool:
    """Asking numba itself means importing it, which takes as long as a million games."""
    is_set = any(name.startswith("NUMBA_") and name != "NUMBA_CACHE_DIR" for name in os.environ)
    return is_set or "numba" in sys.modules or Path(".numba_config.yaml").exists()


def is_jit_disabled() -> bool:
    if not _numba_has_settings():
        return False
    from numba import config

    return bool(getattr(config, "DISABLE_JIT", False))


@cache
def cpu() -> Cpu:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    name = binding.get_host_cpu_name()
    if name != _MISREPORTED and not _numba_has_settings():
        with suppress(RuntimeError):  # LLVM cannot tell on every system
            return Cpu(name, binding.get_host_cpu_features().flatten())
    from numba.core import codegen, config

    chosen = getattr(config, "CPU_FEATURES", None)
    features = codegen.get_host_cpu_features() if chosen is None else chosen
    return Cpu(getattr(config, "CPU_NAME", None) or name, features)


@cache
def cpu_has(feature: str) -> bool:
    return f"+{feature}" in cpu().features.split(",")


def has_neon() -> bool:
    return TRIPLE.startswith(("aarch64", "arm64"))


def cpu_path() -> str:
    named = {"avx512bw": "AVX-512", "avx2": "AVX2", "ssse3": "SSSE3"}
    found = (name for feature, name in named.items() if cpu_has(feature))
    return "NEON" if has_neon() else next(found, "no special instructions")

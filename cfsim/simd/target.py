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
    """Whether numba may have settings. Importing it to ask takes as long as a million games."""
    is_set = any(name.startswith("NUMBA_") and name != "NUMBA_CACHE_DIR" for name in os.environ)
    return is_set or "numba" in sys.modules or Path(".numba_config.yaml").exists()


def _is_beyond_doubt(host: Cpu) -> bool:
    """Whether numba would accept the CPU as LLVM reports it. If there is any doubt, numba is asked.

    numba turns AVX off on CPUs from before AVX2, and wherever Linux does not list it.
    """
    if "+avx" not in host.features.split(","):
        return True
    if "+avx2" not in host.features.split(",") or host.name == _MISREPORTED:
        return False
    try:
        with open("/proc/cpuinfo", encoding="utf-8") as lines:  # noqa: PTH123, as numba reads it
            return any(line.startswith("flags") and "avx" in line.split() for line in lines)
    except OSError:
        return True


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
    if not _numba_has_settings():
        with suppress(RuntimeError):  # LLVM cannot tell on every system
            host = Cpu(name, binding.get_host_cpu_features().flatten())
            if _is_beyond_doubt(host):
                return host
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
    """Name the instructions that the code is made with."""
    named = {"avx512bw": "AVX-512", "avx2": "AVX2", "ssse3": "SSSE3"}
    found = (name for feature, name in named.items() if cpu_has(feature))
    return "NEON" if has_neon() else next(found, "no special instructions")

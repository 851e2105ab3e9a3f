"""The cache on disk, and other instruction sets. Each needs processes of its own."""

import json
import os
import platform
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

import cfsim
from cfsim.compiler import policies
from cfsim.engine import games
from cfsim.engine.layout import layout
from cfsim.simd.functions import assembly_of, described, machine_function
from cfsim.simd.target import cpu_has

# numba compiles the rollouts' kernel, and llvmlite the rest.
PROGRAM = """
import cfsim

def total(highest):
    rules = cfsim.Rules(set=highest)
    run = cfsim.simulate("greedy,show-scarce", 600, seed=1, rules=rules)
    margins = cfsim.rollouts(run.replay(0).view(move=2), "greedy", samples=64, seed=1).margin
    return int(run.games.score.sum() + 64 * margins.sum())
"""


@cache
def expected(*sets):
    names = {}
    exec(PROGRAM, names)
    return [names["total"](highest) for highest in sets]


def without_numbas_settings():
    """The environment, but for numba's settings. It keeps the cache, so as to share its code."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("NUMBA_") or name == "NUMBA_CACHE_DIR"
    }


def in_new_process(folder, *sets, **settings):
    done = subprocess.run(
        [sys.executable, "-c", f"{PROGRAM}\nprint(*map(total, {sets}))"],
        env=os.environ | {"NUMBA_CACHE_DIR": str(folder)} | settings,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return list(map(int, done.stdout.split())), "Compiling" in done.stderr


@pytest.mark.slow
def test_variants_cached_apart_do_not_mix_and_a_damaged_cache_is_survived(tmp_path):
    assert in_new_process(tmp_path, 6) == (expected(6), True)
    assert in_new_process(tmp_path, 9) == (expected(9), True)
    assert in_new_process(tmp_path, 6, 9) == (expected(6, 9), False)
    for path in [*tmp_path.rglob("*.kernel"), *tmp_path.rglob("*.code")]:
        stored = path.read_bytes()
        path.write_bytes(stored[:1024] + bytes(512) + stored[1536:])
    assert in_new_process(tmp_path, 6) == (expected(6), True)
    assert in_new_process(tmp_path, 6) == (expected(6), False)


@pytest.mark.slow
def test_with_no_cache_folder_on_a_cpu_with_no_special_instructions(tmp_path):
    (tmp_path / "file").touch()
    found, _ = in_new_process(tmp_path / "file" / "cache", 9, NUMBA_CPU_NAME="generic")
    assert found == expected(9)


@pytest.mark.slow
def test_a_plain_run_needs_no_numba_and_no_scipy():
    program = (
        "import sys, cfsim; print(cfsim.simulate('greedy,doubles-first', 1000, seed=1));"
        "assert 'scipy' not in sys.modules;"
        "print(cfsim.simulate([lambda view, move: -move.cost, 'expert'], 10));"
        "assert 'numba' not in sys.modules"
    )
    settings = without_numbas_settings()
    subprocess.run([sys.executable, "-c", program], env=settings, check=True, capture_output=True)


@pytest.mark.slow
@pytest.mark.skipif(not cpu_has("avx2"), reason="needs an x86 CPU with AVX2")
@pytest.mark.parametrize(
    ("cpu", "features", "highest"), [("haswell", "+ssse3,+avx,+avx2", 12), ("nehalem", "+ssse3", 9)]
)
def test_older_x86_gives_the_same_games(tmp_path, cpu, features, highest):
    found, _ = in_new_process(tmp_path, highest, NUMBA_CPU_NAME=cpu, NUMBA_CPU_FEATURES=features)
    assert found == expected(highest)


@pytest.mark.skipif(platform.machine() != "x86_64" or not cpu_has("avx2"), reason="reads x86 code")
@pytest.mark.slow
def test_the_hot_code_stays_in_vector_registers(monkeypatch):
    @cfsim.strategy
    def five_lines(view, move):
        return move.cost + 4 * view.held(move.shows)

    texts = []

    def noting_text(text):
        texts.append(text)
        return machine_function(text)

    monkeypatch.setattr(policies, "machine_function", noting_text)
    five_lines.policy(cfsim.Rules(), 2)
    engine, policy = map(assembly_of, [described(games.play_deals, layout(9)), texts[0]])
    for code in engine, policy:
        assert len(re.findall(r"%[yz]mm", code)) > 300
    lane_by_lane = r"vp(?:extr|insr)[bw]"
    assert len(re.findall(lane_by_lane, engine)) < 20
    # Without AVX-512, a policy's sorted lanes are fetched one by one, for some ten fields.
    assert len(re.findall(lane_by_lane, policy)) < (20 if cpu_has("avx512bw") else 10 * 16)


@pytest.mark.slow
def test_code_for_arm_looks_up_whole_registers():
    program = Path(__file__).with_name("arm_code.py")
    generic = os.environ | {"NUMBA_CPU_NAME": "generic"}
    code = json.loads(subprocess.check_output([sys.executable, program], env=generic))
    assert "smull" in code.pop("layer")
    assert "cnt" in code["five_lines"]
    for name, text in code.items():
        assert "tbl" in text, name
        # The valuing loop reads each lane's position once, as it regroups the lanes.
        assert name == "five_lines" or not re.findall(r"\b(?:ld1|umov)\b.*\[\d+\]", text), name


HIDDEN_AVX = """
import builtins, io
real_open = builtins.open
builtins.open = lambda path, *more, **named: (
    io.StringIO("flags : fpu sse2") if path == "/proc/cpuinfo" else real_open(path, *more, **named)
)
from cfsim.simd.target import cpu
ours = cpu().features
from numba.core.codegen import get_host_cpu_features
print(ours == get_host_cpu_features())
"""


@pytest.mark.slow
def test_we_and_numba_agree_on_a_cpu_whose_avx_is_hidden():
    settings = without_numbas_settings()
    printed = subprocess.check_output([sys.executable, "-c", HIDDEN_AVX], env=settings, text=True)
    assert printed == "True\n"

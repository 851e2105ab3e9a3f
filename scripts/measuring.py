"""What the scripts share: measuring one seat, and writing figures into Markdown."""

import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import cfsim
from cfsim.reports.grids import percent, points
from cfsim.stats.intervals import estimate_in

Row = dict[str, Any]

ROOT = Path(__file__).parent.parent
FRESH_SEED = 2026  # no player was trained or chosen on it
# For each older instruction set: its CPU, numba's features, and what it lacks.
_SSE = "+sse2,+sse3,+ssse3,+sse4.1,+sse4.2,+popcnt"
OLDER_CPUS = {
    "AVX2": ("haswell", f"{_SSE},+avx,+avx2,+bmi,+bmi2,+lzcnt", "avx512bw"),
    "no AVX": ("nehalem", _SSE, "avx2"),
}


def as_cpu(title: str) -> dict[str, str]:
    """Give the environment variables that limit numba to an older instruction set."""
    name, features, _ = OLDER_CPUS[title]
    return {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features}


def measure(
    player: Any,
    field: Any,
    players: int,
    games: int,
    *,
    rules: cfsim.Rules | str | None = None,
    seed: int = FRESH_SEED,
    threads: int | None = None,
) -> Row:
    """Measure `player` in one seat, with `field` in all the other seats."""
    table = [player, *[field] * (players - 1)]
    games += -games % players
    result = cfsim.simulate(table, games, seed=seed, rules=rules, threads=threads)
    if result.interrupted:
        raise KeyboardInterrupt
    first: Row = result.to_dict()["strategies"][0]
    figures = {name: value for name, value in first.items() if name != "way"}
    return figures | {"players": players, "games": games}


def wins(row: Mapping[str, Any]) -> str:
    return percent(estimate_in(row, "win_rate"))


def margin(row: Mapping[str, Any]) -> str:
    return points(estimate_in(row, "margin"), "+")


def rounded(value: float) -> str:
    """Write a timing or a ratio with no more digits than a benchmark can support."""
    if value >= 100:
        return f"{value:,.0f}"
    return f"{value:.1f}" if value >= 1 else f"{value:.2g}"


def markdown_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def fill(page: Path, name: str, text: str) -> None:
    """Replace the text between <!-- name --> and <!-- /name -->."""
    pattern = re.compile(f"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    filled, count = pattern.subn(lambda m: f"{m[1]}{text}\n{m[2]}", page.read_text("utf-8"))
    if count != 1:
        raise SystemExit(f"{page} needs one block marked <!-- {name} -->.")
    page.write_text(filled, encoding="utf-8")


def machine() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = named[1] if named else platform.processor()
    return f"{processor}, {platform.system()}, Python {platform.python_version()}"

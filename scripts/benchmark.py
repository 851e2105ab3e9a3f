"""Speed and memory beside the C yardstick, as ratios measured in one run.

    python scripts/benchmark.py [--write | --only SECTION ...]

It needs a C compiler and a quiet machine, and takes about ten minutes. Our time includes the
statistics. Each ratio is the median over pairs of timings taken back to back.
--write puts the table into docs/performance.md.
"""

import argparse
import compileall
import importlib
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean, mean, median
from typing import Any

from measuring import OLDER_CPUS, ROOT, as_cpu, fill, machine, markdown_table

import cfsim
from cfsim.advice.serving import Server
from cfsim.features import FEATURES
from cfsim.simd.target import cpu_has
from cfsim.strategies.builtin.superseded.sampled_search import SampledSearch
from cfsim.strategies.kinds.weights import WeightsStrategy

Line = tuple[str, str, str]

MAIN_JOB = "greedy,doubles-first"
PAIRS = 15
# In the order of `engine_lines`.
TARGETS = {
    "AVX-512": ["12×", "4×", "3.5×", "0.4×"],
    "AVX2": ["5×", "2×", "1.2×", "0.4×"],
    "no AVX": [""] * 4,
}
_SHARE = 1 if cpu_has("avx512bw") else 0.5  # of the targets that go with the number of lanes
_PEAK = "import resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"


def heavy_but_flexible(view: cfsim.View, move: cfsim.Move) -> int:
    return move.cost + 4 * view.held(move.shows)


class FirstMove:
    """It counts its turns, and so plays as Python."""

    turns = 0

    def choose(self, view: cfsim.View) -> cfsim.Move:
        self.turns += 1
        return view.moves[0]


@cfsim.batch_strategy(columns=["cost", "double", "held", "unseen"])
def four_columns(x: Any) -> Any:
    return x @ [1.0, 100.0, 3.0, -2.0]


class Yardstick:
    def __init__(self, folder: Path, players: int = 2, cpu: str = "native") -> None:
        if (compiler := shutil.which("cc") or shutil.which("gcc") or shutil.which("clang")) is None:
            raise SystemExit("The yardstick needs a C compiler. Install gcc or clang.")
        self._program = folder / f"yardstick-{players}-{cpu}"
        target = f"-mcpu={cpu}" if platform.machine() in ("arm64", "aarch64") else f"-march={cpu}"
        source = Path(__file__).with_name("yardstick.c")
        flags = ["-O3", target, f"-DPLAYERS={players}", "-o", str(self._program)]
        subprocess.run([compiler, str(source), *flags], check=True)

    def run(self, games: int = 20_000) -> dict[str, Any]:
        return dict(json.loads(subprocess.check_output([self._program, str(games)])))

    def rate(self) -> float:
        return float(self.run()["games_per_s"])


def rate(strategies: Any, games: int, threads: int = 1, **options: Any) -> float:
    result = cfsim.simulate(strategies, games, threads=threads, **options)
    return result.game_count / result.seconds


def ratio(ours: Callable[[], float], theirs: Callable[[], float], pairs: int = PAIRS) -> float:
    ours()
    return median(ours() / theirs() for _ in range(pairs))


def engine_lines(folder: Path, cpu: str = "native") -> Iterator[tuple[str, float]]:
    two = Yardstick(folder, 2, cpu)
    four = Yardstick(folder, 4, cpu)
    table_of_four = f"{MAIN_JOB},{MAIN_JOB}"
    yield "main job, two players", ratio(lambda: rate(MAIN_JOB, 200_000), two.rate)
    yield "four players", ratio(lambda: rate(table_of_four, 200_000), four.rate)
    five_lines = [heavy_but_flexible, "doubles-first"]
    yield "the five-line strategy", ratio(lambda: rate(five_lines, 60_000), two.rate)
    weights = dict.fromkeys(list(FEATURES)[:10], 0.5) | {"double": 50.5}
    ten = [WeightsStrategy("ten", weights), "doubles-first"]
    yield "a weights file of ten features", ratio(lambda: rate(ten, 20_000), two.rate)


def _times(value: float) -> str:
    return f"{value:.1f}×" if value >= 1 else f"{value:.2g}×"


def compiler_lines(folder: Path, cpu: str = "native") -> Iterator[Line]:
    sys.path.append(str(ROOT / "tests"))
    two = Yardstick(folder, 2, cpu)
    compiling = []
    speeds = []
    for function in importlib.import_module("ordinary_strategies").COMPILED:
        table = [function, "doubles-first"]
        started = time.perf_counter()
        cfsim.simulate(table, 2)
        compiling.append(time.perf_counter() - started)
        speeds.append(ratio(partial(rate, table, 10_000), two.rate, 3))
    yield (
        "18 ordinary functions: geometric mean",
        _times(geometric_mean(speeds)),
        f"{0.3 * _SHARE}×",
    )
    yield "the slowest of them", _times(min(speeds)), f"{0.02 * _SHARE}×"
    yield "the longest that one takes to compile", f"{max(compiling):.1f} s", "under 3 s"
    started = time.perf_counter()
    cfsim.find_strategy("expert").way(cfsim.Rules(set=18), 12)
    seconds = time.perf_counter() - started
    yield "compiling `expert` for twelve on double-eighteen", f"{seconds:.1f} s", "under 10 s"


def looping_lines(folder: Path, cpu: str = "native") -> Iterator[Line]:
    sys.path.append(str(ROOT / "tests"))
    two = Yardstick(folder, 2, cpu)
    speeds = [
        ratio(partial(rate, [strategy, "doubles-first"], 1024), two.rate, 1)
        for strategy in importlib.import_module("looping_strategies").ALL
    ]
    title = f"{len(speeds)} with nested loops, events or a class: geometric mean"
    yield title, _times(geometric_mean(speeds)), f"{0.1 * _SHARE}×"
    yield "the slowest of them", _times(min(speeds)), f"{0.005 * _SHARE}×"


def stepping_lines(folder: Path) -> Iterator[Line]:
    two = Yardstick(folder)
    in_python = [FirstMove, "doubles-first"]
    times = ratio(partial(rate, [four_columns, "doubles-first"], 8192), two.rate, 5)
    yield "a batch strategy of four columns", _times(times), "0.03×"
    times = ratio(partial(rate, in_python, 1024), two.rate, 5)
    yield "a class with memory", _times(times), "0.003×"
    times = ratio(partial(rate, in_python, 16_384, 2), partial(rate, in_python, 4096), 3)
    yield "the same, two processes against one", f"{times:.2f}×", "1.7×"


def _a_second(count: int, work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return count / (time.perf_counter() - started)


def analysis_lines(folder: Path) -> Iterator[Line]:
    two = Yardstick(folder)
    result = cfsim.simulate(MAIN_JOB, 2048, threads=1)

    def explained(games: int) -> float:
        found = cfsim.explain("doubles-first", "greedy", games=games, tips=0, threads=1)
        return games / found.seconds

    for games, pairs in (50_000, 3), (250_000, 1):
        times = ratio(partial(explained, games), two.rate, pairs)
        yield f"`explain doubles-first greedy --tips 0`, {games:,} games", _times(times), "0.1×"
    frames = partial(result.moves, ["cost", "held", "unseen"])
    times = ratio(partial(_a_second, 2048, frames), two.rate, 3)
    yield "move frames with three columns", _times(times), "0.02×"
    view = result.replay(0).view(move=12)
    samples = 16_384
    champions = SampledSearch(samples, learns=False, win_bonus=0)

    def as_champion_does() -> None:
        worlds, rollouts = champions.prepare(view)
        rollouts.play(worlds.decks(samples), view.moves)

    public = partial(cfsim.rollouts, view, samples=samples)
    times = ratio(partial(_a_second, 1, public), partial(_a_second, 1, as_champion_does), 5)
    yield "`cfsim.rollouts` against `champion`'s own", f"{times:.2f}×", "1×"


def master_lines(folder: Path, cpu: str = "native") -> Iterator[Line]:
    times = ratio(partial(rate, "master,doubles-first", 1024), Yardstick(folder, 2, cpu).rate, 5)
    yield "`master`", _times(times), f"{0.025 * _SHARE}×"


def network_lines(folder: Path) -> Iterator[Line]:
    two = Yardstick(folder)
    yield from master_lines(folder)
    games = ratio(partial(_seconds_a_choice, "grandmaster", "master"), lambda: 1 / two.rate(), 3)
    yield "a choice by `grandmaster` against `master`", f"{games:,.0f} games' time", "900"
    env = cfsim.envs.vector_env(4096, "greedy")
    env.reset(seed=1)

    def steps() -> None:
        for _ in range(100):
            env.step(env.action_masks().argmax(axis=1))

    times = ratio(partial(_a_second, 100 * env.num_envs, steps), two.rate, 5)
    yield "steps of the vector environment, against `greedy`", _times(times), "10×"
    line = json.dumps({"hand": "9-4 6-6 3-0 0-0", "ends": "6 4 4 0", "opponents": [3, 5]})
    for name in "expert", "master", "level:n=5":
        server = Server(name, None, (), ())
        seconds = median(1 / _a_second(1, partial(server.answer, line)) for _ in range(99))
        yield f"an answer by `cfsim engine`, as `{name}`", f"{1000 * seconds:.1f} ms", "2 ms"


def speed_lines(folder: Path) -> Iterator[Line]:
    targets = TARGETS["AVX-512" if cpu_has("avx512bw") else "AVX2"]
    for (name, times), target in zip(engine_lines(folder), targets, strict=True):
        yield name, _times(times), target
    two = Yardstick(folder)
    yield (
        "`expert`",
        _times(ratio(partial(rate, "expert,doubles-first", 20_000), two.rate)),
        "0.56×",
    )
    tiles = _tiles_a_game(cfsim.Rules(set=12))
    times = ratio(
        lambda: tiles * rate(MAIN_JOB, 40_000, rules=cfsim.Rules(set=12)),
        lambda: 1e9 / two.run()["ns_per_tile"],
    )
    yield "double-twelve, in tiles a second", f"{times:.1f}×", "6×"
    for opponent in "doubles-first", "expert":
        games = ratio(partial(_seconds_a_choice, "champion", opponent), lambda: 1 / two.rate(), 3)
        yield f"a choice by `champion` against `{opponent}`", f"{games:,.0f} games' time", "2,000"


def _tiles_a_game(rules: cfsim.Rules) -> float:
    result = cfsim.simulate(MAIN_JOB, 100, seed=1, rules=rules)
    games = (result.replay(number).rounds for number in range(100))
    return mean(sum(e.on is not None for each in rounds for e in each.events) for rounds in games)


def _seconds_a_choice(searcher: str, opponent: str) -> float:
    game = cfsim.Game(2)
    seconds = []
    players = [cfsim.find_strategy(name).player() for name in (searcher, opponent)]
    while not game.is_over:
        view = game.view()
        started = time.perf_counter()
        move = players[view.seat](view)
        if view.seat == 0 and len(view.moves) > 1:
            seconds.append(time.perf_counter() - started)
        game.play(move)
    return mean(seconds)


def older_cpu_lines(folder: Path) -> Iterator[Line]:
    for title, (cpu, _, lacks) in OLDER_CPUS.items():
        if not cpu_has(lacks):
            continue
        settings = os.environ | as_cpu(title)
        printed = subprocess.check_output([sys.executable, __file__, "--as-cpu", cpu], env=settings)
        engine, rest = json.loads(printed)
        for (name, times), target in zip(engine, TARGETS[title], strict=True):
            yield f"{title}: {name}", _times(times), target
        for name, measured, target in rest:
            yield f"{title}: {name}", measured, target


def scaling_lines(folder: Path) -> Iterator[Line]:
    times = ratio(lambda: rate(MAIN_JOB, 2_000_000, 2), lambda: rate(MAIN_JOB, 1_000_000))
    yield "two threads against one", f"{times:.2f}×", "1.8×"

    def writing() -> float:
        with tempfile.TemporaryDirectory(dir=folder) as out:
            return rate(MAIN_JOB, 3_000_000, 2, out=out)

    times = ratio(writing, lambda: rate(MAIN_JOB, 3_000_000, 2), 7)
    yield "with `--out` against without, two threads", f"{times:.2f}×", "0.67×"
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        return
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        games = 15_000_000
        times = ratio(
            lambda: rate(MAIN_JOB, games, client=client), lambda: rate(MAIN_JOB, games, 2), 7
        )
    yield "two Dask workers against two threads", f"{times:.2f}×", "0.8×"


def command_lines(folder: Path) -> Iterator[Line]:
    settings = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    compileall.compile_dir(Path(cfsim.__file__).parent, quiet=1)  # as pip does when it installs

    def seconds(*words: str) -> float:
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "cfsim", *words], env=settings, check=True, capture_output=True
        )
        return time.perf_counter() - started

    job = ("run", "--strategies", MAIN_JOB, "--games")
    two = Yardstick(folder)
    yield "the whole command, first time", f"{seconds(*job, '1M'):.1f} s", "under 25 s"
    times = ratio(lambda: seconds(*job, "1M"), lambda: 1e6 / two.run(200_000)["games_per_s"], 7)
    yield "the whole command, later", f"{times:.2f} of the yardstick's time", "0.11"
    yield "`cfsim --help`", f"{median(seconds('--help') for _ in range(7)):.2f} s", "under 0.3 s"
    advise = "advise", "--hand", "9-4 6-6 3-0 0-0", "--ends", "6 4 4 0", "--opponents", "3,5"
    yield "`cfsim advise`", f"{median(seconds(*advise) for _ in range(7)):.1f} s", "under 2 s"
    if sys.platform == "win32":
        return

    def peak(*words: str) -> str:
        script = f"from cfsim.cli.main import execute; assert not execute({list(words)}); {_PEAK}"
        done = subprocess.run(
            [sys.executable, "-c", script], env=settings, check=True, capture_output=True
        )
        return f"{int(done.stdout.split()[-1]) / (1e6 if sys.platform == 'darwin' else 1e3):.0f} MB"

    for games in "1M", "10M", "100M":
        yield f"peak memory, {games} games", peak(*job, games), "under 200 MB"
    stored = str(folder / "stored")
    yield "writing 100M games", peak(*job, "100M", "--out", stored), ""
    yield "`cfsim show` on them", peak("show", stored), "under 500 MB"
    explain = "explain", "doubles-first", "greedy", "--threads", "1", "--games"
    peak(*explain, "100")  # compiling takes memory of its own
    yield "`cfsim explain`, 500,000 games", peak(*explain, "500k"), "under 500 MB"


SECTIONS: dict[str, Callable[[Path], Iterator[Line]]] = {
    "command": command_lines,
    "engine": speed_lines,
    "compiler": compiler_lines,
    "looping": looping_lines,
    "stepping": stepping_lines,
    "analysis": analysis_lines,
    "network": network_lines,
    "older": older_cpu_lines,
    "scaling": scaling_lines,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--write", action="store_true")
    what.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--as-cpu", help=argparse.SUPPRESS)
    options = parser.parse_args()
    lines = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["NUMBA_CACHE_DIR"] = str(folder / "code")  # so that compiling is really timed
        if options.as_cpu:
            further = (compiler_lines, looping_lines, master_lines) if cpu_has("avx2") else ()
            rest = [line for section in further for line in section(folder, options.as_cpu)]
            print(json.dumps([list(engine_lines(folder, options.as_cpu)), rest]))
            return
        two = Yardstick(folder)
        yardstick = median(two.rate() for _ in range(3))
        for section in options.only:
            for line in SECTIONS[section](folder):
                print("{:<68}{:<32}{}".format(*line), flush=True)
                lines.append(line)
    about = (
        f"{machine()}, {os.cpu_count()} cores, {'with' if cpu_has('avx512bw') else 'no'} AVX-512. "
    )
    about += f"The yardstick played {yardstick:,.0f} games a second."
    print(about)
    if options.write:
        table = markdown_table(["", "measured", "target"], lines)
        fill(ROOT / "docs" / "performance.md", "benchmark", f"{about}\n\n{table}")


if __name__ == "__main__":
    main()

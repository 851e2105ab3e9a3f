"""Speed and memory beside the C yardstick, as ratios measured in one run.

    python scripts/benchmark.py [--only SECTION ...] [--write]

It needs a C compiler and a quiet machine, and all sections take about fifteen minutes. Our time
includes the statistics. Each ratio is the median over pairs of timings taken back to back.
It prints every figure beside our target for it. --write stores the figures in results/speed.json,
and rewrites the speeds in the README and docs/performance.md.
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
from statistics import geometric_mean, mean, median, quantiles
from typing import Any, NamedTuple

import speed_pages
import web_timing
from measuring import OLDER_CPUS, ROOT, as_cpu, machine, rounded

import cfsim
from cfsim.advice.serving import Server
from cfsim.features import FEATURES
from cfsim.simd.target import cpu_has
from cfsim.strategies.builtin.superseded.sampled_search import SampledSearch
from cfsim.strategies.kinds.weights import WeightsStrategy
from cfsim.strategies.lookup.finder import find_strategy

MAIN_JOB = "greedy,doubles-first"
PAIRS = 15
# In the order of `engine_figures`.
TARGETS = {
    "AVX-512": ["12×", "4×", "3.5×", "0.4×"],
    "AVX2": ["5.5×", "2×", "1.2×", "0.4×"],
    "no AVX": [""] * 4,
}
_SHARE = 1 if cpu_has("avx512bw") else 0.5  # of the targets that go with the number of lanes
_PEAK = "import resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"


class Figure(NamedTuple):
    name: str
    value: float
    target: str
    unit: str = "×"

    def __str__(self) -> str:
        return f"{self.name:<72}{rounded(self.value) + self.unit:<32}{self.target}"


def heavy_but_flexible(view: cfsim.View, move: cfsim.Move) -> int:
    return move.cost + 4 * view.held(move.shows)


class FirstMove:
    """It remembers a view, and so plays as Python."""

    def choose(self, view: cfsim.View) -> cfsim.Move:
        self.latest = view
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


def engine_figures(folder: Path, cpu: str = "native") -> Iterator[tuple[str, float]]:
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


def compiler_figures(folder: Path, cpu: str = "native") -> Iterator[Figure]:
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
    title = f"{len(speeds)} ordinary functions"
    yield Figure(f"{title}: geometric mean", geometric_mean(speeds), f"{0.3 * _SHARE}×")
    yield Figure(f"{title}: the slowest", min(speeds), f"{0.02 * _SHARE}×")
    yield Figure("the longest that one takes to compile", max(compiling), "under 3 s", " s")
    started = time.perf_counter()
    find_strategy("expert").way(cfsim.Rules(set=18), 12)
    seconds = time.perf_counter() - started
    yield Figure("compiling `expert` for twelve on double-eighteen", seconds, "under 10 s", " s")


def looping_figures(folder: Path, cpu: str = "native") -> Iterator[Figure]:
    sys.path.append(str(ROOT / "tests"))
    two = Yardstick(folder, 2, cpu)
    speeds = [
        ratio(partial(rate, [strategy, "doubles-first"], 1024), two.rate, 1)
        for strategy in importlib.import_module("looping_strategies").ALL
    ]
    title = f"{len(speeds)} with nested loops, events or a class"
    yield Figure(f"{title}: geometric mean", geometric_mean(speeds), f"{0.1 * _SHARE}×")
    yield Figure(f"{title}: the slowest", min(speeds), f"{0.005 * _SHARE}×")


def numpy_and_class_figures(folder: Path, cpu: str = "native") -> Iterator[Figure]:
    sys.path.append(str(ROOT / "tests"))
    two = Yardstick(folder, 2, cpu)
    strategies = [
        *importlib.import_module("array_strategies").ALL,
        *importlib.import_module("remembering_strategies").ALL,
        importlib.import_module("looping_strategies").longest_chain,
    ]
    speeds = [
        ratio(partial(rate, [strategy, "doubles-first"], 4096), two.rate, 3)
        for strategy in strategies
    ]
    title = f"{len(speeds)} with numpy, memory or three nested loops"
    yield Figure(f"{title}: geometric mean", geometric_mean(speeds), "0.1×")
    yield Figure(f"{title}: the slowest", min(speeds), "0.01×")


def stepping_figures(folder: Path) -> Iterator[Figure]:
    two = Yardstick(folder)
    in_python = [FirstMove, "doubles-first"]
    times = ratio(partial(rate, [four_columns, "doubles-first"], 8192), two.rate, 5)
    yield Figure("a batch strategy of four columns", times, "0.03×")
    times = ratio(partial(rate, in_python, 1024), two.rate, 5)
    yield Figure("a class that plays as Python", times, "0.003×")
    times = ratio(partial(rate, in_python, 16_384, 2), partial(rate, in_python, 4096), 3)
    yield Figure("the same, two processes against one", times, "1.7×")


def program_figures(folder: Path) -> Iterator[Figure]:
    """Our cost is this process's CPU time, which leaves out the program's own and any waiting."""
    if shutil.which("node"):
        table = [str(ROOT / "examples" / "javascript-bot" / "bot.toml"), "doubles-first"]
        cfsim.simulate(table, 2)
        started = time.process_time()
        result = cfsim.simulate(table, 1024, seed=1, threads=1)
        seconds = time.process_time() - started
        choices = sum(
            (rows["chosen"] & (rows["strategy"] == "bot")).sum() for rows in result.move_chunks()
        )
        title = "our CPU time for a choice by the example bot"
        yield Figure(title, 1e6 * seconds / choices, "100 µs", " µs")
    games = 4096

    def stored() -> float:
        with tempfile.TemporaryDirectory(dir=folder) as out:
            return rate([four_columns, "doubles-first"], games, out=out)

    in_memory = partial(rate, [four_columns, "doubles-first"], games)
    times = ratio(stored, in_memory, 3)
    yield Figure("a batch strategy, storing its choices against not storing", times, "")
    for title, entrant in ("with choices", four_columns), ("without", "greedy"):
        cfsim.simulate([entrant, "doubles-first"], games, seed=1, threads=1, out=folder / title)
        size = sum(part.stat().st_size for part in (folder / title).glob("*.parquet"))
        yield Figure(f"a stored game, {title}", size / games, "", " bytes")
    loaded = cfsim.load(folder / "with choices")
    times = ratio(partial(_a_second, games, lambda: list(loaded.round_chunks())), in_memory, 3)
    yield Figure("playing its rounds back, against playing them", times, "")


def _a_second(count: int, work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return count / (time.perf_counter() - started)


def analysis_figures(folder: Path) -> Iterator[Figure]:
    two = Yardstick(folder)
    result = cfsim.simulate(MAIN_JOB, 2048, threads=1)

    def explained(games: int) -> float:
        found = cfsim.explain("doubles-first", "greedy", games=games, tips=0, threads=1)
        return games / found.seconds

    for games, pairs in (50_000, 3), (250_000, 1):
        times = ratio(partial(explained, games), two.rate, pairs)
        yield Figure(f"`explain doubles-first greedy --tips 0`, {games:,} games", times, "0.1×")
    frames = partial(result.moves, ["cost", "held", "unseen"])
    times = ratio(partial(_a_second, 2048, frames), two.rate, 3)
    yield Figure("move frames with three columns", times, "0.02×")
    view = result.replay(0).view(move=12)
    samples = 16_384
    champions = SampledSearch(samples, learns=False, win_bonus=0)

    def as_champion_does() -> None:
        worlds, rollouts = champions.prepare(view)
        rollouts.play(worlds.decks(samples), view.moves)

    public = partial(cfsim.rollouts, view, samples=samples)
    times = ratio(partial(_a_second, 1, public), partial(_a_second, 1, as_champion_does), 5)
    yield Figure("`cfsim.rollouts` against `champion`'s own", times, "1×")


def master_figures(folder: Path, cpu: str = "native") -> Iterator[Figure]:
    times = ratio(partial(rate, "master,doubles-first", 1024), Yardstick(folder, 2, cpu).rate, 5)
    yield Figure("`master`", times, f"{0.025 * _SHARE}×")


def network_figures(folder: Path) -> Iterator[Figure]:
    two = Yardstick(folder)
    yield from master_figures(folder)
    games = ratio(partial(_seconds_a_choice, "grandmaster", "master"), lambda: 1 / two.rate(), 3)
    yield Figure("a choice by `grandmaster` against `master`", games, "900", " games' time")
    env = cfsim.envs.vector_env(4096, "greedy")
    env.reset(seed=1)

    def steps() -> None:
        for _ in range(100):
            env.step(env.action_masks().argmax(axis=1))

    times = ratio(partial(_a_second, 100 * env.num_envs, steps), two.rate, 5)
    yield Figure("steps of the vector environment, against `greedy`", times, "10×")
    line = json.dumps({"hand": "9-4 6-6 3-0 0-0", "ends": "6 4 4 0", "opponents": [3, 5]})
    for name in "expert", "master", "level:n=5":
        server = Server(name, None, (), ())
        seconds = median(1 / _a_second(1, partial(server.answer, line)) for _ in range(99))
        yield Figure(f"an answer by `cfsim engine`, as `{name}`", 1000 * seconds, "2 ms", " ms")


def speed_figures(folder: Path) -> Iterator[Figure]:
    targets = TARGETS["AVX-512" if cpu_has("avx512bw") else "AVX2"]
    for (name, times), target in zip(engine_figures(folder), targets, strict=True):
        yield Figure(name, times, target)
    two = Yardstick(folder)
    times = ratio(partial(rate, "expert,doubles-first", 20_000), two.rate)
    yield Figure("`expert`", times, "0.56×")
    tiles = _tiles_a_game(cfsim.Rules(set=12))
    times = ratio(
        lambda: tiles * rate(MAIN_JOB, 40_000, rules=cfsim.Rules(set=12)),
        lambda: 1e9 / two.run()["ns_per_tile"],
    )
    yield Figure("double-twelve, in tiles a second", times, "6×")
    for opponent in "doubles-first", "expert":
        games = ratio(partial(_seconds_a_choice, "champion", opponent), lambda: 1 / two.rate(), 3)
        yield Figure(f"a choice by `champion` against `{opponent}`", games, "2,000", " games' time")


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


def older_cpu_figures(folder: Path) -> Iterator[Figure]:
    for title, (cpu, _, lacks) in OLDER_CPUS.items():
        if not cpu_has(lacks):
            continue
        settings = os.environ | as_cpu(title)
        printed = subprocess.check_output([sys.executable, __file__, "--as-cpu", cpu], env=settings)
        engine, rest = json.loads(printed)
        for (name, times), target in zip(engine, TARGETS[title], strict=True):
            yield Figure(f"{title}: {name}", times, target)
        for name, *measured in rest:
            yield Figure(f"{title}: {name}", *measured)


def scaling_figures(folder: Path) -> Iterator[Figure]:
    times = ratio(lambda: rate(MAIN_JOB, 2_000_000, 2), lambda: rate(MAIN_JOB, 1_000_000))
    yield Figure("two threads against one", times, "1.8×")

    def writing() -> float:
        with tempfile.TemporaryDirectory(dir=folder) as out:
            return rate(MAIN_JOB, 3_000_000, 2, out=out)

    times = ratio(writing, lambda: rate(MAIN_JOB, 3_000_000, 2), 7)
    yield Figure("with `--out` against without, two threads", times, "0.67×")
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
    yield Figure("two Dask workers against two threads", times, "0.8×")


def _seconds_to_import_numpy() -> float:
    return 1 / _a_second(1, partial(subprocess.check_call, [sys.executable, "-c", "import numpy"]))


def command_figures(folder: Path) -> Iterator[Figure]:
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
    yield Figure("the whole command, first time", seconds(*job, "1M"), "under 25 s", " s")
    times = ratio(lambda: seconds(*job, "1M"), lambda: 1e6 / two.run(200_000)["games_per_s"], 7)
    yield Figure("the whole command, later", times, "0.11", " of the yardstick's time")
    times = ratio(lambda: seconds(*job, "1000"), _seconds_to_import_numpy)
    yield Figure("the command for a thousand games, over importing numpy", times, "3.5×")
    yield Figure("`cfsim --help`", median(seconds("--help") for _ in range(7)), "under 0.3 s", " s")
    advise = "advise", "--hand", "9-4 6-6 3-0 0-0", "--ends", "6 4 4 0", "--opponents", "3,5"
    yield Figure("`cfsim advise`", median(seconds(*advise) for _ in range(7)), "under 2 s", " s")
    if sys.platform == "win32":
        return

    def peak(*words: str) -> float:
        script = f"from cfsim.cli.main import execute; assert not execute({list(words)}); {_PEAK}"
        done = subprocess.run(
            [sys.executable, "-c", script], env=settings, check=True, capture_output=True
        )
        return int(done.stdout.split()[-1]) / (1e6 if sys.platform == "darwin" else 1e3)

    for games in "1M", "10M", "100M":
        yield Figure(f"peak memory, {games} games", peak(*job, games), "under 200 MB", " MB")
    stored = str(folder / "stored")
    yield Figure("writing 100M games", peak(*job, "100M", "--out", stored), "", " MB")
    yield Figure("`cfsim show` on them", peak("show", stored), "under 500 MB", " MB")
    explain = "explain", "doubles-first", "greedy", "--threads", "1", "--games"
    peak(*explain, "100")  # compiling takes memory of its own
    yield Figure("`cfsim explain`, 500,000 games", peak(*explain, "500k"), "under 500 MB", " MB")


def web_figures(folder: Path) -> Iterator[Figure]:
    for name, times, target in web_timing.timings(folder):
        slow = quantiles(times, n=20, method="inclusive")[-1]
        for kind, value in zip(speed_pages.WEB_COLUMNS, (median(times), slow), strict=True):
            yield Figure(f"{name}: {kind}", value, f"under {target:,} ms", " ms")


SECTIONS: dict[str, Callable[[Path], Iterator[Figure]]] = {
    "command": command_figures,
    "engine": speed_figures,
    "compiler": compiler_figures,
    "looping": looping_figures,
    "numpy": numpy_and_class_figures,
    "stepping": stepping_figures,
    "programs": program_figures,
    "analysis": analysis_figures,
    "network": network_figures,
    "older": older_cpu_figures,
    "scaling": scaling_figures,
    "web": web_figures,
}


def _print_as_cpu(folder: Path, cpu: str) -> None:
    """Measure for `older_cpu_figures`, which started this process with an older instruction set."""
    sections = compiler_figures, looping_figures, numpy_and_class_figures, master_figures
    further = sections if cpu_has("avx2") else ()
    rest = [figure for section in further for figure in section(folder, cpu)]
    print(json.dumps([list(engine_figures(folder, cpu)), rest]))


def _measure(folder: Path, sections: list[str]) -> speed_pages.Sections:
    avx512 = "with" if cpu_has("avx512bw") else "without"
    about = f"{machine()}, {os.cpu_count()} cores, {avx512} AVX-512"
    two = Yardstick(folder)
    yardstick = round(median(two.rate() for _ in range(3)))
    print(f"{about}. The yardstick plays {yardstick:,} games a second.")
    print(f"{'':<72}{'measured':<32}target")
    measured: speed_pages.Sections = {}
    for section in sections:
        figures = {}
        for figure in SECTIONS[section](folder):
            print(figure, flush=True)
            figures[figure.name] = float(f"{figure.value:.4g}")
        measured[section] = {"machine": about, "yardstick": yardstick, "figures": figures}
    return measured


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--as-cpu", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write and "command" in options.only and sys.platform == "win32":
        parser.error("Peak memory is not measured on Windows. Leave `command` out of --only.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["NUMBA_CACHE_DIR"] = str(folder / "code")  # so that compiling is really timed
        if options.as_cpu:
            _print_as_cpu(folder, options.as_cpu)
            return
        measured = _measure(folder, options.only)
    if options.write:
        speed_pages.store(measured)


if __name__ == "__main__":
    main()

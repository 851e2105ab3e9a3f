import hashlib
import platform

import cfsim
from cfsim.cli.options import Json
from cfsim.cli.output import emit

_TABLE = "greedy,doubles-first"
_TIMED_GAMES = 200_000
_TIMINGS = 5
_CHECKED_TABLE = "random,greedy,expert,master"
_CHECKED_GAMES = 256


def checksum() -> str:
    scores = cfsim.simulate(_CHECKED_TABLE, _CHECKED_GAMES, seed=1).games["score"].to_numpy("<i4")
    return hashlib.sha256(scores.tobytes()).hexdigest()[:16]


def bench(as_json: Json = False) -> None:
    """Measure this machine's speed, and print a checksum of its play.

    \b
    For example: cfsim bench
    """
    from cfsim.simd.target import cpu_path

    runs = [cfsim.simulate(_TABLE, _TIMED_GAMES, seed=1, threads=1) for _ in range(_TIMINGS)]
    speed = round(max(run.game_count / run.seconds for run in runs))
    games = checksum()
    text = (
        f"cfsim {cfsim.__version__} on {platform.machine()}, with {cpu_path()}.\n"
        f"{speed:,} games a second on one thread, of {_TABLE}.\n"
        f"Checksum {games}, which should be the same on every machine."
    )
    emit(as_json, {"path": cpu_path(), "games_a_second": speed, "checksum": games}, text)

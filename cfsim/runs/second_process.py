"""Playing games in a second process, to find play that depends on how Python hashes text.

Python orders a set of strings differently in each process, so only a new process can reveal it.
"""

import json
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from cfsim.errors import StrategyError, notice_once
from cfsim.runs import readable
from cfsim.runs.match import Match
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.users_code.packing import packed
from cfsim.words import listed

HASH_SEED = {"PYTHONHASHSEED": "0"}
"""A run's games are those that Python gives under this setting, whatever this process has."""

Totals = list[int]
Comparison = Callable[[list[Totals], frozenset[str]], None]
"""Takes this process's game totals, and the names of the values that play has changed."""

_MOST_SECONDS = 120


@contextmanager
def second_process(
    match: Match, suspects: Sequence[BaseStrategy], games: int
) -> Iterator[Comparison]:
    """Start the match's first games in a fresh process, and yield a function to compare them."""
    is_needed = not all(suspect.cache.was_tried_elsewhere for suspect in suspects)
    if not (is_needed and _is_hashing_random()):
        yield lambda totals, changing: None
        return
    for suspect in suspects:
        suspect.cache.was_tried_elsewhere = True
    who = listed([suspect.label for suspect in suspects], "or")
    try:
        process = _started(match, games)
    except Exception as error:  # pickling can raise anything
        _say_unchecked(who, str(error))
        yield lambda totals, changing: None
        return

    def compare(totals: list[Totals], changing: frozenset[str]) -> None:
        try:
            printed, complaint = process.communicate(timeout=_MOST_SECONDS)
        except subprocess.TimeoutExpired:
            return _say_unchecked(who, "it took too long")
        if process.returncode:
            return _say_unchecked(who, complaint.strip().rpartition("\n")[2])
        totals_there, parts_there = json.loads(printed.splitlines()[-1])
        if totals_there == totals:
            return None
        if not match.imported_parts(changing) <= set(map(tuple, parts_there)):
            return _say_unchecked(who, "a value that it reads is different there")
        raise StrategyError(
            f"{who} plays differently in another process, so its games could not be replayed. "
            "It may depend on hash() or on the order of a set of strings, which Python varies. "
            "Use a list, or sort the set."
        )

    with process:
        try:
            yield compare
        finally:
            process.kill()


def _is_hashing_random() -> bool:
    return bool(sys.flags.hash_randomization)


def _say_unchecked(who: str, cause: str) -> None:
    notice_once(
        f"{who} cannot be tried in a second process ({cause:.120}), so cfsim cannot check "
        "whether its games depend on the order of a set."
    )


def _started(match: Match, games: int) -> subprocess.Popen[str]:
    program = f"from {__name__} import play_from_input; play_from_input()"
    paths = {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    with tempfile.TemporaryFile() as given:  # a pipe would fill, and hold this process up
        given.write(packed((match, games)))
        given.seek(0)
        return subprocess.Popen(
            [sys.executable, "-P", "-c", program],
            stdin=given,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | HASH_SEED | paths,
            errors="replace",
        )


def play_from_input() -> None:
    """Run as the second process: read a match from standard input, and play it."""
    match, games = pickle.load(sys.stdin.buffer)
    totals = [readable.play_game(match, game).totals for game in range(games)]
    print(f"\n{json.dumps([totals, list(match.parts())])}")

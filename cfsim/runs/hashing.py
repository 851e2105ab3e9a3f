"""Playing games in a second process, to find play that depends on how Python hashes text.

Python orders a set of texts differently in each process, which no repeat within one can show.
"""

import json
import os
import pickle
import subprocess
import sys
from collections.abc import Sequence

from cfsim.errors import StrategyError
from cfsim.runs import readable
from cfsim.runs.match import Match
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.packing import packed
from cfsim.words import listed

HASH_SEED = {"PYTHONHASHSEED": "0"}
"""A run's games are those that Python gives under this setting, whatever this process has."""

Totals = list[int]

_SECONDS_FOR_ANOTHER_PROCESS = 120
_free_of_hashing: set[str] = set()  # the hashes of sources that have passed


def check_hashing(match: Match, suspects: Sequence[BaseStrategy], totals: list[Totals]) -> None:
    """Stop unless the match's first games have these totals in another process too."""
    sources = {suspect.stored().sha256 for suspect in suspects}
    if sources <= _free_of_hashing or HASH_SEED.items() <= os.environ.items():
        return
    elsewhere = _totals_elsewhere(match, len(totals))
    if elsewhere not in (None, totals):
        raise StrategyError(
            f"{listed([suspect.label for suspect in suspects], 'or')} plays differently in another "
            "process, so its games could not be replayed. It may depend on hash() or on the order "
            "of a set of texts, which Python varies. Use a list, or sort the set."
        )
    _free_of_hashing.update(sources)


def _totals_elsewhere(match: Match, games: int) -> list[Totals] | None:
    """Play the first games in a fresh process. None if the match cannot go there whole."""
    program = f"from {__name__} import play_from_input; play_from_input()"
    settings = os.environ | HASH_SEED | {"PYTHONPATH": os.pathsep.join(sys.path)}
    try:
        printed = subprocess.run(
            [sys.executable, "-c", program],
            input=packed((match, games, match.sources())),
            env=settings,
            capture_output=True,
            check=True,
            timeout=_SECONDS_FOR_ANOTHER_PROCESS,
        ).stdout
        totals: list[Totals] = json.loads(printed.splitlines()[-1])
    except Exception:  # pickling raises all sorts
        return None
    return totals


def play_from_input() -> None:
    """Be the other process of `_totals_elsewhere`."""
    match, games, sources = pickle.load(sys.stdin.buffer)
    if match.sources() != sources:
        sys.exit(1)
    totals = [readable.play_game(match, game).totals for game in range(games)]
    print(f"\n{json.dumps(totals)}")

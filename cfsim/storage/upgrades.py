"""Bringing what earlier releases stored to today's formats. No other module knows theirs.

cfsim 1.0 and 2.0.0 both wrote version 1, the later with more fields. Nothing here writes a file.
"""

import ast
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cfsim.errors import CfsimError
from cfsim.files.documents import checksum
from cfsim.game.rules import Rules, finish_penalty
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Detail, play_batch
from cfsim.runs.measures import FINISH_POINTS, PIPS
from cfsim.runs.setup import Setup
from cfsim.runs.tally import Tally

Plain = dict[str, Any]

_HASH_LENGTH = 64
_MOST_PLAYED_AGAIN = 5_000_000  # games


def _is_first_version(stored: Plain) -> bool:
    return bool(stored.get("version", 1) == 1)


def _identity(strategy: Plain) -> list[Any]:
    """Version 1 knew a strategy by this, in its stamps and checksums."""
    known_by = {"built-in": strategy["name"], "weights": list(strategy["parameters"])}
    return [known_by.get(strategy["kind"], strategy["sha256"]), strategy["parameters"]]


def manifest(stored: Plain) -> Plain:
    """Version 1 did not store its stamp, but worked it out."""
    if not _is_first_version(stored):
        return stored
    players = [[each["label"], _identity(each)] for each in stored["strategies"]]
    facts = [stored[key] for key in ("seed", "rules", "keep_order", "table")]
    return stored | {"stamp": checksum([*facts, players])}


def footer(stored: Plain, stamp: str, first_deal: int, seems_ours: Callable[[], bool]) -> Plain:
    """The parts of 1.0 have no stamp, so one gets its folder's if its games seem to belong."""
    if "run" in stored:
        return stored
    return stored | {"run": stamp if seems_ours() else "", "first_deal": first_deal}


def experiment(stored: Plain, folder: Path, stamp_of: Callable[[int, int], str]) -> Plain:
    """`stamp_of(number, seed)` gives a table's stamp, or "" if no such table has that seed."""
    if not _is_first_version(stored):
        return stored
    upgraded = {"same_deals": True} | stored
    finding = stored["finding"]
    if "tables" not in stored:  # 1.0 gave every table the same deals, and did not list them
        count = _table_count(finding, folder)
        upgraded["tables"] = [stamp_of(number, stored["seed"]) for number in range(count)]
    if finding and stored["kind"] == "tournament":
        upgraded["finding"] = {"same_deals": True} | finding
    return upgraded


def _table_count(finding: Plain | None, folder: Path) -> int:
    present = len(list(folder.glob("table-*")))
    if finding is None:
        return present
    if "points" in finding:  # an interrupted sweep has more tables than points
        return max(len(finding["points"]), present)
    return int(finding.get("tables", 2 if finding.get("field") else 1))


def tuning_header(stored: Plain) -> Plain:
    """Version 1 tied each line to its question, and did not note what it wrote to `--out`."""
    if not _is_first_version(stored):
        return stored
    question = stored["question"]
    players = {
        "strategy": _identity(question["strategy"]),
        "field": [_identity(each) for each in question["field"]],
    }
    return stored | {"stamp": question | players, "written": None}


def training_state(stored: Plain) -> Plain:
    """Version 1 kept the rules as Python's text, and only a name or a hash of each opponent."""
    if not _is_first_version(stored):
        return stored
    question = dict(stored["question"])
    with suppress(SyntaxError, AttributeError, CfsimError):
        call = ast.parse(question["rules"], mode="eval").body
        assert isinstance(call, ast.Call)
        settings = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
        question["rules"] = Rules(**settings).to_dict()
    field = [_opponent(*each) for each in question.pop("field") or []]
    return stored | {"question": question | {"field": field, "sample": []}, "written": []}


def _opponent(known_by: object, parameters: Plain) -> Plain:
    is_name = isinstance(known_by, str) and len(known_by) != _HASH_LENGTH
    source = f"built-in = {known_by}, revision 1" if is_name else ""
    return {"name": "", "kind": "", "parameters": parameters, "source": source, "sha256": ""}


def tally(tally: Tally, setup: Setup, backend_at_hand: Callable[[], Backend | None]) -> Tally:
    """1.0 took points for ending on a double out of the pips, even where the rules charge none."""
    if finish_penalty(setup.rules) or not tally.sums[:, FINISH_POINTS].any():
        return tally
    is_short = tally.deals * setup.players <= _MOST_PLAYED_AGAIN
    if is_short and (backend := backend_at_hand()) and backend.is_quick:
        again = play_batch(backend, range(tally.deals), Detail.SUMS).tally
        if again.has_games_of(tally):
            return again
    # The sums can be mended exactly. The pips' spread cannot, so it gets an upper bound.
    sums = tally.sums.copy()
    squares = tally.squares.copy()
    for entrant in np.flatnonzero(sums[:, FINISH_POINTS]).tolist():
        parts = [tally.moments(entrant, part, 1) for part in (PIPS, FINISH_POINTS)]
        total = sum(p.total for p in parts)
        scatter = sum(p.scatter**0.5 for p in parts) ** 2
        sums[entrant, PIPS] = total
        squares[entrant, PIPS] = total**2 // tally.deals + int(scatter) + 2
    sums[:, FINISH_POINTS] = squares[:, FINISH_POINTS] = 0
    return replace(tally, sums=sums, squares=squares)

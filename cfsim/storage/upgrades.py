"""Converts what earlier releases stored to today's formats. No other module knows the old ones.

cfsim 1.0 and 2.0.0 both wrote version 1, the later with more fields, and 3.0.0 wrote version 2.
Version 4 of a run added programs, and the choices of slow entrants. Both are optional, so a run of
version 3 needs no change, and one that is extended has parts with and without choices.
Nothing here writes a file.
"""

import ast
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cfsim.errors import CfsimError
from cfsim.files.documents import checksum
from cfsim.files.values import plain_name
from cfsim.game.rules import Rules, finish_penalty
from cfsim.notation.commands import quoted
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


def _identity(strategy: Plain) -> list[object]:
    """Return what identified a strategy in the stamps and checksums of version 1."""
    known_by = {"built-in": strategy["name"], "weights": list(strategy["parameters"])}
    return [known_by.get(strategy["kind"], strategy["sha256"]), strategy["parameters"]]


def _strategy(stored: Plain) -> Plain:
    """Parse the typed fields out of the single text in which versions 1 and 2 kept them.

    Their hash of the code could miss a change, so such a strategy gets no fingerprint.
    """
    lines = stored["source"].splitlines() or [""]
    fields: Plain = {}
    if lines[0].startswith("built-in = "):
        name, _, revision = lines[0].removeprefix("built-in = ").partition(", revision ")
        fields = {"built_on": name, "revision": int(revision)}
    elif stored["kind"] == "built-in":
        fields = {"built_on": stored["name"], "revision": 1}
    elif stored["kind"] == "card":
        fields = {"lines": lines[1:]}
    elif stored["kind"] == "network":
        fields = {"network": lines[-1].removeprefix("network ")}
    if fields.get("built_on") == "block-with-chickie":  # this value plays as it did without one
        fields["parameters"] = stored["parameters"] | {"release": 0}
    return stored | fields


def _is_current(stored: Plain) -> bool:
    return bool(stored.get("version", 1) not in (1, 2))


def manifest(stored: Plain) -> Plain:
    """Add the stamp, which version 1 computed when needed and did not store."""
    if _is_current(stored):
        return stored
    if _is_first_version(stored):
        players = [[each["label"], _identity(each)] for each in stored["strategies"]]
        facts = [stored[key] for key in ("seed", "rules", "keep_order", "table")]
        stored = stored | {"stamp": checksum([*facts, players])}
    return stored | {"strategies": list(map(_strategy, stored["strategies"]))}


def footer(stored: Plain, stamp: str, first_deal: int, seems_to_match: Callable[[], bool]) -> Plain:
    """Add the run's hash to a Parquet footer from cfsim 1.0, if the file's games match the run."""
    if "run" in stored:
        return stored
    return stored | {"run": stamp if seems_to_match() else "", "first_deal": first_deal}


def experiment(stored: Plain, folder: Path, stamp_of: Callable[[int, int], str]) -> Plain:
    """Add how a sweep was seated, and what the finding counts of each table.

    `stamp_of(number, seed)` gives a table's stamp, or "" if no such table has that seed.
    """
    if _is_current(stored):
        return stored
    if _is_first_version(stored):
        stored = _with_tables(stored, folder, stamp_of)
    return stored | {"one_table_a_setting": stored["kind"] == "sweep", "counted": _counted(stored)}


def _counted(stored: Plain) -> list[Plain]:
    finding = stored["finding"]
    if finding is None:
        return []
    if stored["kind"] == "sweep":
        return [
            {"games": point["games"], "at": point["at"]}
            | {"names": [row["name"] for row in point["strategies"]]}
            for point in finding["points"]
        ]
    tables = len(stored["tables"])
    games = finding["games"] if stored["kind"] == "explain" else finding["games"] // max(tables, 1)
    return [{"games": games}] * tables


def _with_tables(stored: Plain, folder: Path, stamp_of: Callable[[int, int], str]) -> Plain:
    """Add the list of tables, and whether they share their deals."""
    upgraded = {"same_deals": True} | stored
    finding = stored["finding"]
    if "tables" not in stored:  # 1.0 gave every table the same deals, and did not list them
        count = _table_count(finding, folder)
        upgraded["tables"] = [stamp_of(number, stored["seed"]) for number in range(count)]
    if finding and stored["kind"] == "tournament":
        upgraded["finding"] = {"same_deals": True} | finding
    return upgraded


def tournament_seeds(seeds: list[int], stored_with_same_deals: bool) -> list[int]:
    """Return the tables' seeds for resuming a tournament, given those that a new one would use.

    Tournaments once played the same deals at every table, and such a one must continue that way.
    """
    return [seeds[0]] * len(seeds) if stored_with_same_deals else seeds


def command(finding: Plain, folder: Path, one_table_a_setting: bool = False) -> str:
    """Return the command that reproduces a stored finding.

    A tournament with the same deals at every table can be reproduced only by resuming it.
    So can a sweep that seated its field, or filled its larger tables, at one table a setting.
    """
    is_seated_differently = one_table_a_setting and (
        " --field " in finding["command"] or "players" in map(plain_name, finding["over"])
    )
    if finding.get("same_deals") or is_seated_differently:
        return f"{finding['command']} --out {quoted(str(folder))} --resume"
    return str(finding["command"])


def _table_count(finding: Plain | None, folder: Path) -> int:
    present = len(list(folder.glob("table-*")))
    if finding is None:
        return present
    if "points" in finding:  # an interrupted sweep has more tables than points
        return max(len(finding["points"]), present)
    if "tables" in finding:
        return int(finding["tables"])
    return 2 if finding.get("field") else 1  # a comparison


def tuning_header(stored: Plain) -> Plain:
    """Add the stamp, which in version 1 was the settings themselves."""
    if _is_current(stored):
        return stored
    question = stored["question"]
    if _is_first_version(stored):
        stamp = question | _with_players(question, _identity)
        stored = stored | {"stamp": stamp, "written": []}
    return stored | {"question": question | _with_players(question, _strategy)}


def tuned_parameters(built_on: str, stored: list[str] | None) -> list[str] | None:
    """Return what to tune by default. None means all, but block-with-chickie has gained one."""
    return stored if built_on == "block-with-chickie" else None


def tuning_outputs(stored_header: Plain, on_disk: str | None, texts: Iterable[str]) -> list[str]:
    """Return the checksums of strategy files that a tuning wrote but did not record.

    Version 1 recorded none. The file `on_disk` counts as its own if it has one of the `texts` that
    its generations would have written.
    """
    # The file of a tuned block-with-chickie did not have `release` yet.
    versions = (each for text in texts for each in (text, text.replace("release = 0\n", "")))
    if on_disk and "written" not in stored_header and on_disk in map(checksum, versions):
        return [on_disk]
    return []


def generation(stored: object) -> object:
    """Mark a tuning generation from 1.0, which has no checksum, as still to be verified."""
    if isinstance(stored, dict) and not stored.get("checksum"):
        return stored | {"checksum": "", "is_verified": False}
    return stored


def _with_players(question: Plain, convert: Callable[[Plain], object]) -> Plain:
    return {
        "strategy": convert(question["strategy"]),
        "field": list(map(convert, question["field"])),
    }


def training_state(stored: Plain) -> Plain:
    """Rebuild the settings. Version 1 stored the rules as Python, and the opponents as text."""
    if _is_current(stored):
        return stored
    question = dict(stored["question"])
    if _is_first_version(stored):
        question["rules"] = _rules_in(question["rules"])
        question["field"] = [_opponent(*each) for each in question["field"] or []]
        question["sample"] = []
        stored = stored | {"written": []}
    return stored | {"question": question | {"field": list(map(_strategy, question["field"]))}}


def _rules_in(text: str) -> Plain | str:
    """Read text such as `Rules(set=6)`. Other text is kept, and later refused as damaged."""
    with suppress(SyntaxError, CfsimError):
        call = ast.parse(text, mode="eval").body
        if isinstance(call, ast.Call):
            settings = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
            return Rules(**settings).to_dict()
    return text


def _opponent(known_by: object, parameters: Plain) -> Plain:
    is_name = isinstance(known_by, str) and len(known_by) != _HASH_LENGTH
    source = f"built-in = {known_by}, revision 1" if is_name else ""
    return {"name": "", "kind": "", "parameters": parameters, "source": source}


def tally(tally: Tally, setup: Setup, available_backend: Callable[[], Backend | None]) -> Tally:
    """Correct a tally from 1.0, which counted some pips as a penalty that the rules lack."""
    if finish_penalty(setup.rules) or not tally.sums[:, FINISH_POINTS].any():
        return tally
    is_short = tally.deals * setup.players <= _MOST_PLAYED_AGAIN
    backend = available_backend() if is_short else None
    if backend and backend.is_quick:
        again = play_batch(backend, range(tally.deals), Detail.SUMS).tally
        if again.has_games_of(tally):
            return again
    return _with_pips_corrected(tally)


def _with_pips_corrected(tally: Tally) -> Tally:
    """Correct the sums exactly. The pips' variance is lost, so it gets an upper bound."""
    sums = tally.sums.copy()
    squares = tally.squares.copy()
    for entrant in np.flatnonzero(sums[:, FINISH_POINTS]).tolist():
        parts = [tally.moments(entrant, part, 1) for part in (PIPS, FINISH_POINTS)]
        total = sum(part.total for part in parts)
        scatter = sum(part.scatter**0.5 for part in parts) ** 2
        sums[entrant, PIPS] = total
        squares[entrant, PIPS] = total**2 // tally.deals + int(scatter) + 2  # both round down
    sums[:, FINISH_POINTS] = 0
    squares[:, FINISH_POINTS] = 0
    return replace(tally, sums=sums, squares=squares)

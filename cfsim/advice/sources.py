"""A position or a game, from wherever it was given: keywords, a file, a scoresheet or a record."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from cfsim.advice.sheets import Sheet
from cfsim.errors import CfsimError
from cfsim.files.settings import json_in, toml_in
from cfsim.files.text import FilePath, read_text
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.record import Record
from cfsim.game.view import View
from cfsim.notation.position_files import view_from_facts
from cfsim.notation.record_files import record_from
from cfsim.notation.rule_files import override
from cfsim.notation.scoresheets import is_scoresheet


def view_of(
    source: Any,
    move: Any,
    rules: RulesLike,
    facts: Mapping[str, Any],
    changes: Sequence[str] = (),
    seed: Any = 0,
) -> View:
    """`rules` replace those of a file; `facts` and `changes` amend it."""
    if isinstance(source, str | PathLike):
        source = _read(source, rules, changes)
    if isinstance(source, Sheet):
        if facts.get("scores") is not None:
            raise CfsimError(
                "With a scoresheet, write the totals in the sheet itself, as in scores: 10, 25."
            )
        if move is None:
            source = source.own_turn()
        else:
            source = _view_before(source, move)
            move = None
    return view_from_facts(source, move, rules, facts, changes, seed)


def _view_before(sheet: Sheet, move: object) -> View:
    views = {str(each.number): each.view for each in sheet.choices}
    if str(move) not in views:
        raise CfsimError(f"Move {move} is not one of your own. `cfsim review` numbers them.")
    return views[str(move)]


def game_in(path: FilePath, rules: RulesLike, changes: Sequence[str] = ()) -> Record | Sheet:
    found = _read(path, rules, changes, is_game=True)
    if isinstance(found, dict):
        raise CfsimError(f"{path} is not a game. Give a scoresheet, or a record that cfsim saved.")
    return found


def _read(
    path: FilePath, rules: RulesLike, changes: Sequence[str], *, is_game: bool = False
) -> dict[str, Any] | Record | Sheet:
    text = read_text(path)
    if not text.strip():
        raise CfsimError(f"{'The input' if path == '-' else path} is empty. Is it the right file?")
    suffix = Path(path).suffix.lower()
    is_json = text.lstrip().startswith("{") or suffix == ".json"
    if not is_json and (is_game or is_scoresheet(text)):
        return Sheet(text, "The input" if path == "-" else path, rules, changes)
    stored = json_in(text, path) if is_json else toml_in(text, path)
    if "rounds" in stored and "seats" in stored:
        is_asked = rules is not None or changes
        return record_from(stored, override(find_rules(rules), changes) if is_asked else None, path)
    if isinstance(named := stored.get("rules"), str) and named.lower().endswith(".toml"):
        stored["rules"] = Path(path).parent / named
    return stored

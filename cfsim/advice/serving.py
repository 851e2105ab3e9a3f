"""One request from another program, and its answer."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from cfsim.advice.sheets import Sheet
from cfsim.advice.sources import view_of
from cfsim.errors import CfsimError
from cfsim.files.settings import json_in
from cfsim.game.presets import RulesLike, rules_from_table
from cfsim.game.tiles import KEEP
from cfsim.game.view import View
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.failures import move_of
from cfsim.strategies.lookup import find_strategy


@lru_cache(maxsize=64)
def _player(name: str) -> BaseStrategy:
    (found := find_strategy(name)).check()
    return found


def forced_action(view: View) -> str:
    return "draw" if view.yard_size > view.rules.yard_reserve else "pass"


def answer(line: str, strategy: str, rules: RulesLike, changes: Sequence[str]) -> dict[str, Any]:
    """`strategy`, `rules` and `changes` serve a request that names none."""
    reply: dict[str, Any] = {"id": None}
    try:
        if not line.strip():
            raise CfsimError("The line is empty. Send one JSON object on each line.")
        request = json_in(line, "The line")
        reply["id"] = json.loads(json.dumps(request.pop("id", None)), parse_constant=str)
        player = _player(str(request.pop("strategy", None) or strategy))
        if request.get("rules") is not None:
            rules, changes = None, ()
        view = _view_in(request, rules, changes)
        if not view.moves:
            return reply | {"action": forced_action(view)}
        if (move := move_of(player, view, player.choose)) == KEEP:
            return reply | {"action": "keep"}
        return reply | {"action": "play", "tile": str(move.tile), "on": move.covers}
    except CfsimError as error:
        return reply | {"error": " ".join(str(error).split())}
    except Exception as error:  # whatever one line holds, the next is still owed an answer
        return reply | {"error": f"The line cannot be used ({error!r:.100}). Check its values."}


def _view_in(request: dict[str, Any], rules: RulesLike, changes: Sequence[str]) -> View:
    if (history := request.pop("history", None)) is None:
        return view_of(request, None, rules, {}, changes)
    if (own := request.pop("rules", None)) is not None:
        rules = rules_from_table(own) if isinstance(own, dict) else own
    lines = list(map(str, history)) if isinstance(history, list) else str(history).split("\n")
    for name in "hand", "players":
        if (given := request.pop(name, None)) is not None:
            lines.insert(
                0, f"{name}: {', '.join(map(str, given)) if isinstance(given, list) else given}"
            )
    changes = [*changes, *([f"set={request.pop('set')}"] if "set" in request else [])]
    if extra := request.keys() - {"version", "seed"}:
        raise CfsimError(f"A history tells the whole position. Leave out {min(extra)}.")
    return Sheet("\n".join(lines), "The history", rules, changes).own_turn()

"""Requests from another program, and their answers.

A request may come from a stranger, so it can name only built-ins, presets, and what the server
was started with. It never makes the server open a file.
"""

import json
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cfsim.advice.advise import Advice, advise, explanation_of, judgement_of
from cfsim.advice.judge import is_late
from cfsim.advice.outcomes import Outcome
from cfsim.advice.request_limits import RequestLimits
from cfsim.advice.sheet_rounds import RoundStart
from cfsim.advice.sheets import Sheet
from cfsim.advice.sources import view_of
from cfsim.errors import Argument, CfsimError, StrategyError, suggestion, worded
from cfsim.files.formats import POSITION
from cfsim.files.settings import json_in, read_toml
from cfsim.files.values import plain_name, whole_number
from cfsim.game.chance import checked_seed
from cfsim.game.openings import has_schedule, scheduled_doubles
from cfsim.game.position import known_facts
from cfsim.game.presets import PRESETS, find_rules, rules_from_table
from cfsim.game.rules import SETTINGS, Rules
from cfsim.game.tiles import KEEP
from cfsim.game.view import View, seed_from, with_seed
from cfsim.notation.positions import forced_action
from cfsim.notation.requests import request_of
from cfsim.notation.rule_files import override
from cfsim.notation.scoresheets import has_players_heading
from cfsim.notation.tiles import move_fields, parse_tiles
from cfsim.strategies.builtin.catalogue import built_ins
from cfsim.strategies.builtin.coach import coach
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.failures import move_of
from cfsim.strategies.lookup.addresses import address_in
from cfsim.strategies.lookup.finder import built_in_at, find_strategy


class _RefusedError(Exception):
    """A request that gets an error. Its code is part of the protocol, and never changes."""

    def __init__(self, code: str, error: CfsimError) -> None:
        super().__init__(" ".join(worded(error, _as_key).split()))
        self.code = code


def _as_key(argument: Argument) -> str:
    key = json.dumps(argument.name)
    return key if argument.example is None else f"{key}: {json.dumps(argument.example)}"


@contextmanager
def _coded(code: str) -> Iterator[None]:
    """Attach this code to any error that does not have one yet."""
    try:
        yield
    except _RefusedError:
        raise
    except StrategyError as error:
        raise _RefusedError("strategy_failed", error) from error
    except CfsimError as error:
        raise _RefusedError(code, error) from error
    except Exception as error:  # whatever one line holds, the next must still be answered
        message = f"The line cannot be used ({error!r:.100}). Check its values."
        raise _RefusedError(code, CfsimError(message)) from error


class Server:
    """Answers requests. `strategy`, `rules` and `changes` apply to a request that names none.

    `allowed` are further strategies and rules files that a request may name.
    """

    def __init__(
        self, strategy: str, rules: str | None, changes: Sequence[str], allowed: Sequence[str]
    ) -> None:
        self._rules = None if rules is None else find_rules(rules)
        self._changes = changes
        self._usual_rules = override(find_rules(self._rules), changes)  # fails early if invalid
        self._strategies: dict[tuple[Path, str | None], BaseStrategy] = {}
        self._rule_files = {} if rules is None else {Path(rules): find_rules(self._rules)}
        self._offered: set[Hashable] = set()
        for name in allowed:
            if is_rules_file(name):
                self._rule_files[Path(name)] = find_rules(name)
            else:
                self._offer(name)
        self._usual = self._offer(strategy)
        self._limits = RequestLimits([self._usual_rules, *self._rule_files.values()])

    def _offer(self, name: str) -> BaseStrategy:
        found = find_strategy(name)
        if found.program:
            raise CfsimError(
                f"{name} is a program, and a request never starts one. Run it directly."
            )
        found.check()
        self._offered.add(found.identity)
        address = address_in(name)
        if not found.is_built_in:
            self._strategies[Path(address.name), address.member] = found
            self._strategies.setdefault((Path(address.name), found.name), found)
        return found

    def answer(self, line: str) -> dict[str, Any]:
        reply: dict[str, Any] = {"id": None}
        try:
            with _coded("bad_line"):
                if not line.strip():
                    raise CfsimError("The line is empty. Send one JSON object on each line.")
                request = json_in(line, "The line")
                reply["id"] = json.loads(json.dumps(request.pop("id", None)), parse_constant=str)
                wants_values = _pop_flag(request, "values")
                wants_reason = _pop_flag(request, "reason")
            with _coded("bad_strategy"):
                player = self._strategy_named(request.pop("strategy", None))
            with _coded("bad_position" if request.get("history") is None else "bad_history"):
                view = self._view_in(request)
                with _coded("too_costly"):
                    is_offered = player.identity in self._offered
                    self._limits.check_search(player, view, is_offered=is_offered)
                    if wants_values or wants_reason or player.built_on == coach.name:
                        self._limits.check_values(view)
                advice = advise(view) if wants_values or wants_reason else None
                values = _values(advice) if advice and wants_values else {}
                reason = explanation_of(advice) if advice and wants_reason else {}
                warning = {} if known_facts(view).is_reachable else {"reachable": False}
                return reply | _action(player, view) | values | reason | warning
        except _RefusedError as error:
            return reply | {"error": str(error), "code": error.code}

    def _strategy_named(self, name: object) -> BaseStrategy:
        if not name:
            return self._usual
        address = address_in(str(name))
        offered = self._strategies.get((Path(address.name), address.member))
        if offered is not None:
            if any(isinstance(value, str) for value in address.settings.values()):
                raise CfsimError(
                    "A request can set a parameter only to a number, or true or false."
                )
            return offered.with_params(**address.settings)
        if found := built_in_at(str(name)):
            return found
        hint = "To use a strategy of your own, start the engine with --allow."
        if not address.is_file:
            hint = suggestion(plain_name(address.name), built_ins())
        raise CfsimError(
            f"The strategy '{name!s:.60}' is not a built-in, and is not allowed. {hint}"
        )

    @_coded("bad_rules")
    def _rules_named(self, name: object) -> Rules:
        if isinstance(name, dict):
            return rules_from_table(name)
        if not isinstance(name, str):
            raise CfsimError("Give rules as a preset's name, or as an object of settings.")
        if plain_name(name) in PRESETS:
            return PRESETS[plain_name(name)]
        if Path(name) in self._rule_files:
            return self._rule_files[Path(name)]
        raise CfsimError(
            f"The rules '{name:.60}' are not a preset, and are not allowed. Choose from "
            f"{', '.join(PRESETS)}, or start the engine with --allow FILE."
        )

    def _view_in(self, request: dict[str, Any]) -> View:
        rules = self._rules
        changes = self._changes
        if (own := request.pop("rules", None)) is not None:
            rules = self._rules_named(own)
            changes = ()
        history = request.pop("history", None)
        if history is None:
            said = {name: request.pop(name, None) for name in ("legal", "can_keep")}
            return _agreeing(view_of(request, None, rules, {}, changes), said, "The position")
        request = POSITION.contents(request, "The request")
        lines = list(map(str, history)) if isinstance(history, list) else str(history).split("\n")
        is_whole = has_players_heading("\n".join(lines))
        for name in () if is_whole else ("hand", "players"):
            if (given := request.pop(name, None)) is not None:
                text = ", ".join(map(str, given)) if isinstance(given, list) else given
                lines.insert(0, f"{name}: {text}")
        changes = [f"set={request.pop('set')}"] if "set" in request else []
        seed = checked_seed(request.pop("seed", None) or 0)
        # The request's rules replace the history's, but the command line's are only a default.
        replacing = None if own is None else rules
        text = "\n".join(lines)
        start = _round_start(request, replacing)
        sheet = Sheet(
            text, "The history", replacing, changes, self._rules_named, self._usual_rules, start
        )
        view = _agreeing(sheet.own_turn(), request, "A history")
        return with_seed(view, seed or seed_from(view))


def _round_start(request: dict[str, Any], rules: Rules | None) -> RoundStart | None:
    """Read which round a history is, if the request gives the round's number and the rules."""
    if rules is None or not isinstance(request.get("round"), int):
        return None
    number = whole_number(request["round"], "The round", 0, rules.round_count - 1)
    if has_schedule(rules):
        return RoundStart(number, scheduled_doubles(rules, number))
    way_down = scheduled_doubles(rules, rules.set + 1) if number > rules.set else ()
    opened = parse_tiles(request.get("opened_before") or [], rules.set)
    return RoundStart(number, (*way_down, *opened))


def _agreeing(view: View, said: dict[str, Any], source: str) -> View:
    """Accept keys that only repeat what is known, as those of a request to a program do."""
    said = {name: value for name, value in said.items() if value is not None}
    known = request_of(view) if said else {}
    for name, value in sorted(said.items()):
        if known.get(name) != value:
            raise CfsimError(f"{source} already gives the whole position. Leave out {name}.")
    return view


def _pop_flag(request: dict[str, Any], name: str) -> bool:
    flag = request.pop(name, None) or False
    if not isinstance(flag, bool):
        raise CfsimError(f'Give "{name}" as true or false.')
    return flag


def _action(player: BaseStrategy, view: View) -> dict[str, Any]:
    if not view.moves:
        action = forced_action(view)
        if action is None:
            raise _RefusedError(
                "needs_yard",
                CfsimError(
                    "Nothing in the hand can be played, so the answer depends on the yard. Add ",
                    Argument("yard"),
                    ", with how many tiles it holds.",
                ),
            )
        return {"action": action}
    move = move_of(player, view, player.choose)
    if move == KEEP:
        return {"action": "keep"}
    return {"action": "play"} | move_fields(move)


def _values(advice: Advice) -> dict[str, Any]:
    """Give the judge's figures for each move, best first, and what they are ranked by."""
    judged = judgement_of(advice)
    if judged is None:
        return {"moves": []}
    rows = []
    for move in judged.moves:
        row = move_fields(move) | judged.figure(move).named("value")
        if is_late(advice.view):
            row |= judged.figure(move, Outcome.WIN_CHANCE).named("win_chance")
        rows.append(row)
    return {"moves": rows, "ranked_by": str(judged.goal)}


def is_rules_file(name: str) -> bool:
    """Rules and strategies may both be TOML, but they share no key other than `version`."""
    if not name.lower().endswith(".toml"):
        return False
    return not read_toml(name).keys().isdisjoint([*SETTINGS, "preset", "rules"])

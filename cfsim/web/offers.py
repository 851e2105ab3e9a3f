"""The opponents and rules that a page may choose from. A request can name nothing else."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec

from cfsim.advice.request_limits import LARGEST_DEAL
from cfsim.advice.serving import is_rules_file
from cfsim.errors import Argument, CfsimError
from cfsim.game.presets import PRESETS, find_rules
from cfsim.game.record import YOU, Record
from cfsim.game.rules import SETTINGS, Rules
from cfsim.reports.rule_words import in_words
from cfsim.reports.scenes import Json
from cfsim.strategies.builtin.coach import coach
from cfsim.strategies.builtin.levels import HALVINGS, level
from cfsim.strategies.interface.base import CHEAT, BaseStrategy
from cfsim.strategies.lookup.finder import built_in_at, find_strategy
from cfsim.web import rule_form

NAMES = (
    "Hazel",
    "Pepper",
    "Olive",
    "Rusty",
    "Maple",
    "Clover",
    "Basil",
    "Ginger",
    "Ivy",
    "Sage",
    "Fern",
)
MOST_PLAYERS = 6
_LEVELS = [level.with_params(n=n) for n in HALVINGS]
_TITLES = {each.label: f"Level {each.params['n']}" for each in _LEVELS}
_TITLES[coach.label] = "Coach"

Text = Annotated[str, msgspec.Meta(max_length=200)]
Players = Annotated[int, msgspec.Meta(ge=2, le=MOST_PLAYERS)]


class RulesChoice(msgspec.Struct):
    """A preset, and the settings that were changed in the form."""

    preset: Text = "standard"
    changes: Annotated[dict[Text, Text], msgspec.Meta(max_length=len(SETTINGS))] = {}


class TableChoice(msgspec.Struct):
    rules: RulesChoice
    players: Players


class Offers:
    """The levels, the coach, the presets, and the strategies and rules files that are `allowed`."""

    def __init__(self, allowed: Sequence[str] = ()) -> None:
        self._opponents: dict[str, BaseStrategy] = {each.label: each for each in (*_LEVELS, coach)}
        self._presets = dict(PRESETS)
        for name in allowed:
            if is_rules_file(name):
                self._presets[Path(name).name] = find_rules(name)
            else:
                self._allow(find_strategy(name))

    def _allow(self, strategy: BaseStrategy) -> None:
        strategy.check()
        earlier = self._opponents.setdefault(strategy.label, strategy)
        if earlier.identity != strategy.identity or strategy.label == YOU:
            raise CfsimError(
                f"The name '{strategy.label}' is taken. Give the strategy another, as in ",
                Argument("allow", "amy=bot.py"),
                ".",
            )

    def described(self) -> Json:
        return {
            "names": NAMES[: MOST_PLAYERS - 1],
            "opponents": [(label, title_of(label)) for label in self._opponents],
            "presets": {name: rules.to_dict() for name, rules in self._presets.items()},
            "fields": rule_form.fields(),
        }

    def opponent(self, label: str) -> BaseStrategy:
        if label not in self._opponents:
            raise CfsimError(
                f"The opponent '{label:.60}' is not on offer. Choose a level, or offer your own "
                "strategy with ",
                Argument("allow"),
                ".",
            )
        return self._opponents[label]

    def saved_opponent(self, label: str) -> BaseStrategy:
        """Find the opponent of a saved game, which may also be any built-in."""
        if label in self._opponents:
            return self._opponents[label]
        return built_in_at(label.removesuffix(CHEAT)) or self.opponent(label)

    def rules(self, choice: RulesChoice, players: int) -> Rules:
        """Make the chosen rules, which must be able to deal to so many players."""
        if choice.preset not in self._presets:
            raise CfsimError(f"The rules '{choice.preset:.60}' are not on offer. Choose a preset.")
        try:
            rules = self._presets[choice.preset].replace(**choice.changes)
            rules.tiles_dealt(players)
        except CfsimError as error:
            raise CfsimError(*map(rule_form.with_labels, error.args)) from None
        return rules

    def rules_in_words(self, request: TableChoice) -> Json:
        rules = self.rules(request.rules, request.players)
        return {
            "title": rule_form.title_in_words(rules),
            "words": in_words(rules),
            "dealt": rules.tiles_dealt(request.players),
            "rounds": rules.round_count,
        }


def check_table(opponents: Sequence[str], rules: Rules) -> None:
    if coach.label in opponents and rules.tiles_dealt(len(opponents) + 1) > LARGEST_DEAL:
        raise CfsimError(
            f"The coach would think too long with over {LARGEST_DEAL} tiles in a hand. "
            "Deal fewer tiles, or choose a level."
        )


def title_of(label: str) -> str:
    return _TITLES.get(label, label)


def details_of(record: Record) -> list[str]:
    """Say who is behind each seat's name."""
    return ["", *map(title_of, record.seats[1:])]


def names_for(players: int) -> list[str]:
    return [YOU, *NAMES[: players - 1]]

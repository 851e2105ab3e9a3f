"""The table that is studied: its opponents, and how many games stand behind each figure."""

from collections.abc import Sequence
from typing import Any, cast

from cfsim.errors import CfsimError
from cfsim.experiments.driver import Driver
from cfsim.experiments.fitting.racing import Evaluator, Speed
from cfsim.experiments.options import Options, PlayOptions
from cfsim.files.values import whole_number
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS
from cfsim.results.finding import ExperimentData
from cfsim.storage.keepers import Keeper
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.lookup.finder import Strategies, find_strategies
from cfsim.strategies.lookup.names import addresses

Field = Sequence[BaseStrategy]

DEFAULT_GAMES = 80_000
_MOST_GAMES = 10_000_000
_DEFAULT_GAMES_IN_A_FIELD = {Speed.FAST: 24_000, Speed.NETWORK: 1000, Speed.PYTHON: 240}
_DEFAULT_PLAYERS = 4
_DEFAULT_OPPONENT = "doubles-first"


class TableData(ExperimentData, kw_only=True):
    players: int
    field: str


class StudiedTable:
    """Checks the arguments that the experiments share, and holds their driver."""

    def __init__(
        self,
        players: int | str | None,
        field: Strategies | None,
        games: int | float | str | None,
        options: PlayOptions,
    ) -> None:
        self.opponents = _opponents(field, players)
        self.has_own_field = field is not None
        self.players = len(self.opponents) + 1
        self.games_given = None if games is None else whole_number(games, "games", 1, _MOST_GAMES)
        self.driver = Driver[Keeper](cast(Options, options))
        self.deals = -(-(self.games_given or self._default_games()) // self.players)

    def _default_games(self) -> int:
        if not self.has_own_field:
            return DEFAULT_GAMES
        return _DEFAULT_GAMES_IN_A_FIELD[Evaluator(self.driver, [self.opponents]).speed]

    def facts(self, *own_options: object) -> dict[str, Any]:
        """Return the fields of `TableData`, for a command with these options of its own."""
        words = ["study", "--players", self.players, *own_options]
        if self.has_own_field:
            words += ["--field", addresses(self.opponents)]
        if self.games_given is not None:
            words += ["--games", self.games_given]
        shared = self.driver.facts(self.deals * self.players, *words)
        return shared | {"players": self.players, "field": field_name(self.opponents)}


def field_name(field: Field) -> str:
    return ", ".join(dict.fromkeys(each.label for each in field))


def _opponents(field: Strategies | None, players: int | str | None) -> list[BaseStrategy]:
    named = find_strategies(_DEFAULT_OPPONENT if field is None else field)
    if players is None:
        players = len(named) + 1 if len(named) > 1 else _DEFAULT_PLAYERS
    seats = whole_number(players, "players", FEWEST_PLAYERS, MOST_PLAYERS) - 1
    if len(named) not in (1, seats):
        raise CfsimError(
            f"The field has {len(named)} players, but the table has {seats} other seats. "
            "Give one strategy for all the seats, or one for each."
        )
    return named * (seats // len(named))

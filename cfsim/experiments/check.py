"""`check`: which way a strategy plays, why, and about how fast."""

from dataclasses import dataclass

from cfsim.files.values import whole_number
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Detail, play_batch
from cfsim.runs.choosing import backend_for
from cfsim.runs.match import Match
from cfsim.runs.measures import tally_code
from cfsim.strategies.interface.ways import Way
from cfsim.strategies.lookup.finder import StrategyLike, find_strategy

_SECONDS_TO_TIME = 0.4


@dataclass(frozen=True)
class Checked:
    strategy: str
    way: Way
    games_per_second: float
    """Measured on one core, against `doubles-first`."""


def check(wanted: StrategyLike, players: object, rules: RulesLike) -> Checked:
    """Find how a strategy plays, and time it. A strategy that fails early raises here."""
    strategy = find_strategy(wanted)
    rules = find_rules(rules)
    size = whole_number(players, "players", FEWEST_PLAYERS, MOST_PLAYERS)
    field = [find_strategy("doubles-first")] * (size - 1)
    match = Match.seat([strategy, *field], rules, 0, apart=1)
    way = strategy.way(rules, size)
    return Checked(strategy.label, way, _games_per_second(backend_for(match, tell=lambda _: None)))


def _games_per_second(backend: Backend) -> float:
    tally_code()  # so that play is timed without compiling
    deals = backend.deals_together
    while True:
        seconds = play_batch(backend, range(deals), Detail.SUMS).seconds
        if seconds >= _SECONDS_TO_TIME:
            return deals * backend.setup.players / seconds
        deals *= 3

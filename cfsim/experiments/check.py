"""`check`: which way a strategy plays, why, and about how fast."""

import msgspec

from cfsim.files.values import whole_number
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS
from cfsim.runs.backends import backend_for
from cfsim.runs.batches import Detail, play_batch
from cfsim.runs.match import Match
from cfsim.runs.measures import tally_code
from cfsim.strategies.lookup import StrategyLike, find_strategy

_SECONDS = 0.4
_REASONS = {
    "vector": "It compiles, so the engine makes its choices in many games at once.",
    "batch": "The engine works out its columns, and its model values many positions in each call.",
    "python": "It searches, and each of its choices plays thousands of rounds out on the engine.",
}


class Checked(msgspec.Struct):
    strategy: str
    way: str
    reason: str
    line: int | None
    games_per_second: float
    """On one core, against `doubles-first`."""

    def __str__(self) -> str:
        way = {"vector": "vector code", "batch": "a batch strategy", "python": "Python"}[self.way]
        speed = f"{float(f'{self.games_per_second:.2g}'):,.10g}"
        first = f"{self.strategy} plays as {way}, at about {speed} games a second on one core."
        return f"{first}\n{self.reason}"


def check(wanted: StrategyLike, players: object, rules: RulesLike) -> Checked:
    """It plays some games too, so a strategy that soon fails does so here."""
    strategy = find_strategy(wanted)
    rules = find_rules(rules)
    size = whole_number(players, "players", FEWEST_PLAYERS, MOST_PLAYERS)
    match = Match.seat(
        [strategy, *[find_strategy("doubles-first")] * (size - 1)], rules, 0, apart=1
    )
    way = strategy.way(rules, size)
    backend = backend_for(match, tell=lambda _: None)
    deals = backend.deals_together
    tally_code()
    while (batch := play_batch(backend, range(deals), Detail.SUMS)).seconds < _SECONDS:
        deals *= 3
    reason = _REASONS[way.name]
    if way.obstacle:
        what = "A column is worked out in Python" if way.name == "batch" else "It is not compiled"
        reason = f"{what} because of {way.obstacle}"
    return Checked(
        strategy.label,
        way.name,
        reason,
        way.obstacle.line if way.obstacle else None,
        deals * size / batch.seconds,
    )

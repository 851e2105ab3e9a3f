"""What one request may ask of the engine, while other requests wait."""

from collections.abc import Iterable

from cfsim.advice.judge import is_late
from cfsim.errors import CfsimError
from cfsim.game.presets import PRESETS
from cfsim.game.rules import Rules
from cfsim.game.view import View
from cfsim.strategies.interface.base import BaseStrategy

MOST_SAMPLES = {6: 10_000, 9: 10_000, 12: 4000, 15: 2000, 18: 1000}
"""By set, for a strategy that searches."""
MOST_BREADTH = 1500
"""The limit on legal moves times the largest hand. The cost of a search grows with that product."""
MOST_OTHER_TABLES = 8
"""For how many combinations of custom rules and table size whole games may be simulated."""
LARGEST_DEAL = 30
"""The largest dealt hand for which they may be simulated."""


class RequestLimits:
    """`own_rules` are those that the engine was started with."""

    def __init__(self, own_rules: Iterable[Rules]) -> None:
        self._trusted_rules = {*PRESETS.values(), *own_rules}
        self._other_tables: set[tuple[Rules, int]] = set()

    def check_search(self, player: BaseStrategy, view: View, *, is_offered: bool) -> None:
        """Refuse a costly search. A strategy that the engine was started with keeps its samples."""
        if not player.searches:
            return
        most = MOST_SAMPLES[view.highest]
        samples = player.params.get("samples", 0)
        if not is_offered and isinstance(samples, int) and samples > most:
            raise CfsimError(
                f"A request may ask for at most {most:,} samples on a double-{view.highest} set. "
                f"Ask for fewer, or start the engine with --allow {player.label}."
            )
        _check_breadth(view, "Name a strategy that does not search, such as master.")

    def check_values(self, view: View) -> None:
        if not view.moves:
            return
        _check_breadth(view, 'Leave out "values" and "reason".')
        if is_late(view) and view.rounds_left and view.rules not in self._trusted_rules:
            self._admit_table(view.rules, view.players)

    def _admit_table(self, rules: Rules, players: int) -> None:
        """Count a table whose last round must be played many times, for the chance of winning."""
        tables = self._other_tables | {(rules, players)}
        if len(tables) > MOST_OTHER_TABLES or rules.tiles_dealt(players) > LARGEST_DEAL:
            raise CfsimError(
                "Values in the second-to-last round need whole games to be simulated. Requests may "
                f"ask for that under {MOST_OTHER_TABLES} combinations of custom rules and table "
                f"size, with hands of up to {LARGEST_DEAL} tiles. Leave out the scores, or start "
                "the engine with --allow RULES.toml."
            )
        self._other_tables = tables


def breadth_of(view: View) -> int:
    return len(view.moves) * max(view.hand_sizes)


def _check_breadth(view: View, way_out: str) -> None:
    largest = max(view.hand_sizes)
    if breadth_of(view) > MOST_BREADTH:
        raise CfsimError(
            f"The search is too large for one request: {len(view.moves)} moves times a hand of "
            f"{largest} tiles is over the limit of {MOST_BREADTH:,}. {way_out}"
        )

from pathlib import Path
from typing import Annotated, Any

import cfsim
from cfsim.cli.options import GameFlags, KeepOrder, Output, Strategies, Why, shared
from cfsim.cli.output import present
from cfsim.errors import CfsimError

NO_STRATEGIES = "Name a strategy for each seat, as in --strategies greedy,doubles-first."


def run(
    how: GameFlags,
    output: Output,
    strategies: Strategies = None,
    games: Annotated[str | None, shared("--games", "Such as 1M.", "100,000")] = None,
    keep_order: KeepOrder = False,
    why: Why = False,
) -> None:
    """Play many games, and say which strategy wins most.

    The margin is the other seats' mean score minus the strategy's own, so higher is better.

    \b
    For example: cfsim run --strategies greedy,doubles-first --games 1M
    """
    seated: Any = strategies
    options: dict[str, Any] = how.keywords() | {"keep_order": keep_order}
    if strategies is None:
        if not (how.resume and how.out):
            raise CfsimError(NO_STRATEGIES)
        from cfsim.storage.store import Store

        match = Store.open(Path(how.out).expanduser()).manifest.match(None)
        seated = [match.entrants[entrant] for entrant in match.setup.table]
        options["rules"] = options["rules"] or match.setup.rules
        options["keep_order"] |= match.setup.keep_order
    present(lambda: cfsim.simulate(seated, games, **options), output, why)

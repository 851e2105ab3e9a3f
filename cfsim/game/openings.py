"""Which double opens which round."""

from collections.abc import Sequence

from cfsim.game.rules import Rules
from cfsim.game.tiles import Tile


def has_schedule(rules: Rules) -> bool:
    """Say whether each round's double is known before the deal."""
    return rules.opening != "highest-held"


def scheduled_double(rules: Rules, round_number: int) -> Tile:
    """Give a round's double: from the highest down to the blank, and then up again."""
    number = abs(rules.set - round_number)
    return Tile(number, number)


def scheduled_doubles(rules: Rules, rounds: int) -> tuple[Tile, ...]:
    """Give the doubles of the first so many rounds."""
    return tuple(scheduled_double(rules, number) for number in range(rounds))


def scheduled_round(rules: Rules, double: Tile, *, is_on_way_up: bool = False) -> int:
    """Give the number of the round that a double opens."""
    return rules.set + double.high if is_on_way_up else rules.set - double.high


def opening_doubles(rules: Rules, earlier: Sequence[Tile]) -> list[Tile]:
    """List the doubles that may open the next round, given those that opened the `earlier` ones."""
    if has_schedule(rules):
        return [scheduled_double(rules, len(earlier))]
    doubles = [Tile(number, number) for number in range(rules.set + 1)]
    # Once every double has opened a round, they are all free again.
    used = earlier if len(earlier) < len(doubles) else earlier[len(doubles) :]
    return [double for double in doubles if double not in used]

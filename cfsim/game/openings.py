"""Which double opens which round."""

from collections.abc import Sequence

from cfsim.game.rules import Rules
from cfsim.game.tiles import Tile


def has_schedule(rules: Rules) -> bool:
    """Say whether each round has a double of its own, which opens it if anybody was dealt it."""
    return rules.opening != "highest-held"


def is_opening_fixed(rules: Rules) -> bool:
    """Say whether no double but the round's own can open it."""
    return rules.opening not in ("highest-held", "next-lower")


def is_double_set_aside(rules: Rules) -> bool:
    """Say whether the opening double is taken out before the shuffle, so that nobody holds it."""
    return rules.opening == "set-aside"


def scheduled_double(rules: Rules, round_number: int) -> Tile:
    """Give a round's double: from the highest down to the blank, and then up again."""
    number = abs(rules.set - round_number)
    return Tile(number, number)


def round_double(rules: Rules, round_number: int, opening: Tile) -> Tile:
    """Give the double that a round is named after, though another may have opened it."""
    return scheduled_double(rules, round_number) if has_schedule(rules) else opening


def scheduled_doubles(rules: Rules, rounds: int) -> tuple[Tile, ...]:
    """Give the doubles of the first `rounds` rounds."""
    return tuple(scheduled_double(rules, number) for number in range(rounds))


def scheduled_round(rules: Rules, double: Tile, *, is_on_way_up: bool = False) -> int:
    """Give the number of the round that a double opens."""
    return rules.set + double.high if is_on_way_up else rules.set - double.high


def opening_doubles(rules: Rules, earlier: Sequence[Tile]) -> list[Tile]:
    """List the doubles that may open the next round. The first that anybody holds does.

    `earlier` are those that opened the rounds before it.
    """
    scheduled = scheduled_double(rules, len(earlier))
    if is_opening_fixed(rules):
        return [scheduled]
    doubles = [Tile(number, number) for number in range(rules.set, -1, -1)]
    if rules.opening == "next-lower":
        place = doubles.index(scheduled)
        return doubles[place:] + doubles[:place]
    # Once every double has opened a round, they are all free again.
    used = earlier if len(earlier) < len(doubles) else earlier[len(doubles) :]
    return [double for double in doubles if double not in used]


def passed_over(rules: Rules, openings: Sequence[Tile], *, was_drawn_for: bool) -> list[Tile]:
    """List the doubles that nobody can have held, since the last of `openings` opened instead."""
    *earlier, opening = openings
    doubles = opening_doubles(rules, earlier)
    if was_drawn_for:
        return [double for double in doubles if double != opening]
    return doubles[: doubles.index(opening)] if opening in doubles else []

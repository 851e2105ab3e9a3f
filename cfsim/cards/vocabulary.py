"""The parts that lines are made of. Each is some words, and the code that means the same.

These words are a line's short form, which people type and earlier releases stored. `phrasing.py`
has the full sentences that cfsim prints. A released part's meaning never changes, and a change to
its words needs an entry in `rewording.py`.
"""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from cfsim.cards.outlook import HIGH_SCORING, Amount, Numbers, Outlook

Test = Callable[[Outlook], Numbers]
"""Returns the set of numbers that pass the test."""

CONDITIONS: dict[str, Callable[[Outlook], Amount]] = {
    "": lambda o: o.hand_size > 0,
    "holding over twelve tiles": lambda o: o.hand_size > 12,
    "holding over six tiles": lambda o: o.hand_size > 6,
    "holding over three tiles": lambda o: o.hand_size > 3,
    "holding under thirteen tiles": lambda o: o.hand_size < 13,
    "holding under seven tiles": lambda o: o.hand_size < 7,
    "holding under four tiles": lambda o: o.hand_size < 4,
    "while the yard lasts": lambda o: o.yard_size > 0,
    "with the yard empty": lambda o: o.yard_size == 0,
    "unless somebody holds fewer": lambda o: o.hand_size <= o.shortest_other,
    "if somebody holds fewer": lambda o: o.hand_size > o.shortest_other,
}
"""When a line applies."""

DOUBLE_TESTS: dict[str, Test] = {
    "": lambda o: o.every_number,
    "whose double is unseen": lambda o: o.unseen_doubles,
    "whose double you keep": lambda o: o.own_doubles,
    "whose double is played": lambda o: o.others(o.unseen_doubles | o.own_doubles),
    "whose double is unplayed": lambda o: o.unseen_doubles | o.own_doubles,
    "whose double is high-scoring and unseen": lambda o: o.unseen_doubles & o.high_scoring,
    "whose high-scoring double you keep": lambda o: o.own_doubles & o.high_scoring,
}
HAND_TESTS: dict[str, Test] = {
    "": lambda o: o.every_number,
    "you keep no tile": lambda o: o.at_most(0, o.kept),
    "you keep a tile": lambda o: o.at_least(1, o.kept),
    "you keep just one": lambda o: o.at_least(1, o.kept) & o.at_most(1, o.kept),
    "you keep under two": lambda o: o.at_most(1, o.kept),
    "you keep two or more": lambda o: o.at_least(2, o.kept),
    "you keep under three": lambda o: o.at_most(2, o.kept),
    "you keep three or more": lambda o: o.at_least(3, o.kept),
}
SUPPLY_TESTS: dict[str, Test] = {
    "": lambda o: o.every_number,
    "no tile is unseen": lambda o: o.at_most(0, o.unseen),
    "under two are unseen": lambda o: o.at_most(1, o.unseen),
    "under three are unseen": lambda o: o.at_most(2, o.unseen),
    "under four are unseen": lambda o: o.at_most(3, o.unseen),
    "two or more are unseen": lambda o: o.at_least(2, o.unseen),
    "three or more are unseen": lambda o: o.at_least(3, o.unseen),
    "four or more are unseen": lambda o: o.at_least(4, o.unseen),
    "under three are unplayed": lambda o: o.at_most(2, o.unplayed),
    "under four are unplayed": lambda o: o.at_most(3, o.unplayed),
    "you keep more than are unseen": lambda o: o.mostly_kept,
}
"""In a sentence, these and the `HAND_TESTS` come after "of which"."""


class Sum(Enum):
    """What is added up, over the numbers that pass a line's tests."""

    NUMBERS = 0
    ENDS = 1
    KEPT = 2
    UNSEEN = 3
    PRICE = 4
    COST = 5
    ANY = 6

    def over(self, numbers: Numbers, outlook: Outlook) -> Amount:
        match self:
            case Sum.NUMBERS:
                return outlook.size_of(numbers)
            case Sum.ENDS:
                return outlook.total(outlook.ends, numbers)
            case Sum.KEPT:
                return outlook.total(outlook.kept, numbers)
            case Sum.UNSEEN:
                return outlook.total(outlook.unseen, numbers)
            case Sum.PRICE:
                return outlook.price(numbers)
            case Sum.COST:
                return (numbers != 0) * outlook.cost
            case Sum.ANY:
                return (numbers != 0) * 1


class Form(NamedTuple):
    """What a line looks at, and the templates of its sentences. {} stands for its tests."""

    numbers: Test
    more: str
    """The sentence that asks for more of it, on a card without points."""
    less: str
    each: str
    """The words after "add 5" or "take off 5", on a card with points."""
    sum: Sum = Sum.NUMBERS
    tests: range = range(3)
    """How many tests it takes."""
    asks_about_doubles: bool = True
    asks_about_the_hand: bool = True
    complexity: int = 0
    """The effort that it takes a person, where 0 is a glance at the tile."""


def _action(numbers: Test, verb: str, doing: str, what: str, tests: range = range(1, 3)) -> Form:
    """Make the form of something that a move either does or does not."""
    templates = f"{verb} {what}", f"do not {verb} {what}", f"for {doing} {what}"
    return Form(numbers, *templates, Sum.ANY, tests)


def _costing(least: int) -> Form:
    what = f"a tile that costs {least} or more"
    return _action(lambda o: (o.cost >= least) * o.shown, "play", "playing", what, range(1))


def _double(numbers: Test, what: str, tests: range) -> Form:
    return _action(numbers, "play", "playing", what, tests)._replace(asks_about_doubles=False)


def _last(count: int, tiles: str, only_if_cheap: str = "") -> Form:
    """Make the form of playing one of the hand's last `count` tiles of a number."""

    def numbers(outlook: Outlook) -> Numbers:
        found = (outlook.shown | outlook.covered) & outlook.at_most(count - 1, outlook.kept)
        return (outlook.cost < HIGH_SCORING) * found if only_if_cheap else found

    what = f"{tiles} of a number{{}} {only_if_cheap}".strip()
    form = _action(numbers, "play", "playing", what, range(1 if only_if_cheap else 3))
    return form._replace(asks_about_the_hand=False, complexity=1)


def _tally(numbers: Test, many: str, one: str, sum_: Sum = Sum.NUMBERS) -> Form:
    """Make the form of something that is counted over the whole table."""
    templates = f"leave the most {many}", f"leave the fewest {many}", f"for each {one}"
    return Form(numbers, *templates, sum_, range(1, 3), complexity=1)


def _supply(numbers: Test, verb: str, which: str, sum_: Sum) -> Form:
    """Make the form that counts the tiles of one of the move's numbers."""
    amount = "you keep the {}" if sum_ is Sum.KEPT else "the {} are unseen"
    more, less = (f"{verb} the number of which {amount.format(e)}" for e in ("most", "fewest"))
    tiles = "kept" if sum_ is Sum.KEPT else "unseen"
    return Form(numbers, more, less, f"for each {tiles} tile of the number {which}", sum_, range(1))


def _prices(numbers: Test, double: str, place: str) -> Form:
    each = f"for each point on {double} of {place} number{{}}"
    return Form(numbers, "", "", each, Sum.PRICE, range(2), asks_about_doubles=False, complexity=2)


COST_FORMS: dict[str, Form] = {
    "cost": Form(
        lambda o: o.shown,
        "play the highest-scoring tile",
        "play the lowest-scoring tile",
        "for each point on the tile",
        Sum.COST,
        range(1),
    ),
    **{f"cost {least}": _costing(least) for least in (6, 8, 10, 12, 14, 20)},
}
FORMS: dict[str, Form] = {
    **COST_FORMS,
    "any double": _double(lambda o: o.doubled, "a double", range(1)),
    "high double": _double(lambda o: o.doubled & o.high_scoring, "a high-scoring double", range(1)),
    "low double": _double(
        lambda o: o.doubled & o.others(o.high_scoring), "a low-scoring double", range(1)
    ),
    "double": _double(lambda o: o.doubled, "a double{}", range(1, 3)),
    "last": _last(1, "your last tile"),
    "last cheap": _last(1, "your last tile", "if it costs under 10"),
    "last two": _last(2, "one of your last two tiles"),
    "last three": _last(3, "one of your last three tiles"),
    "tile": _action(lambda o: o.shown | o.covered, "play", "playing", "a tile with a number{}"),
    "show": _action(lambda o: o.shown, "show", "showing", "a number{}"),
    "cover": _action(lambda o: o.covered, "play on", "playing on", "a number{}"),
    "open": _action(
        lambda o: o.open & o.others(o.was_open), "open", "opening", "a new number{}", range(3)
    ),
    "close": _action(
        lambda o: o.was_open & o.others(o.open), "close", "closing", "a number{}", range(3)
    ),
    "kept of shown": _supply(lambda o: o.shown, "show", "shown", Sum.KEPT),
    "unseen of shown": _supply(lambda o: o.shown, "show", "shown", Sum.UNSEEN),
    "kept of covered": _supply(lambda o: o.covered, "play on", "played on", Sum.KEPT),
    "unseen of covered": _supply(lambda o: o.covered, "play on", "played on", Sum.UNSEEN),
    "blank": _action(
        lambda o: o.open & o.unseen_doubles & 1,
        "leave",
        "leaving",
        "a blank open when 0-0 is unseen",
        range(1),
    ),
    "on the tile": Form(
        lambda o: o.shown | o.covered,
        "",
        "",
        "for each number on the tile{}",
        tests=range(1, 3),
        complexity=1,
    ),
    "open numbers": _tally(lambda o: o.open, "open numbers{}", "open number{}"),
    "open ends": _tally(lambda o: o.open, "ends of numbers{}", "end of a number{}", Sum.ENDS),
    "closed numbers": _tally(lambda o: o.others(o.open), "closed numbers{}", "closed number{}"),
    "numbers": Form(
        lambda o: o.every_number, "", "", "for each number{}", tests=range(1, 3), complexity=2
    ),
    "their open": _prices(lambda o: o.unseen_doubles & o.open, "an unseen double", "an open"),
    "their closed": _prices(
        lambda o: o.unseen_doubles & o.others(o.open), "an unseen double", "a closed"
    ),
    "own open": _prices(lambda o: o.own_doubles & o.open, "a kept double", "an open"),
}
"""The simplest come first."""

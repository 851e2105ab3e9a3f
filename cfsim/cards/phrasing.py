"""How a line is printed: in full, so that a new player needs no glossary.

The tables follow those of `vocabulary.py`, whose short forms are for typing. Cards are stored as
these sentences, so a change to their words needs an entry in `rewording.py`.
"""

from typing import NamedTuple

from cfsim.cards.outlook import HIGH_SCORING

_UNSEEN = "in another hand or the yard"
_OTHERS = "the other hands and the yard"
_IS_HIGH = f"that number's double scores {HIGH_SCORING} or more and"

CONDITIONS_IN_FULL = {
    "": "",
    "holding over twelve tiles": "when you hold thirteen or more tiles",
    "holding over six tiles": "when you hold seven or more tiles",
    "holding over three tiles": "when you hold four or more tiles",
    "holding under thirteen tiles": "when you hold twelve tiles or fewer",
    "holding under seven tiles": "when you hold six tiles or fewer",
    "holding under four tiles": "when you hold three tiles or fewer",
    "while the yard lasts": "when the yard has tiles",
    "with the yard empty": "when the yard is empty",
    "unless somebody holds fewer": "when nobody holds fewer tiles than you",
    "if somebody holds fewer": "when somebody holds fewer tiles than you",
}


def _kept(tiles: str) -> str:
    return f"you will have {tiles} left with that number"


def _unseen(tiles: str) -> str:
    verb = "are" if tiles.endswith("s") else "is"
    return f"{tiles} with that number {verb} in other hands or the yard"


def _unplayed(tiles: str) -> str:
    return f"{tiles} with that number are still unplayed after your move (your own tiles count)"


_TESTS = {
    "whose double is unseen": f"that number's double is {_UNSEEN}",
    "whose double you keep": "that number's double stays in your hand",
    "whose double is played": "that number's double is on the table after your move",
    "whose double is unplayed": (
        "that number's double is still unplayed after your move (your own doubles count)"
    ),
    "whose double is high-scoring and unseen": f"{_IS_HIGH} is {_UNSEEN}",
    "whose high-scoring double you keep": f"{_IS_HIGH} stays in your hand",
    "you keep no tile": _kept("no tile"),
    "you keep a tile": _kept("at least one tile"),
    "you keep just one": _kept("exactly one tile"),
    "you keep under two": _kept("at most one tile"),
    "you keep two or more": _kept("at least two tiles"),
    "you keep under three": _kept("at most two tiles"),
    "you keep three or more": _kept("at least three tiles"),
    "no tile is unseen": _unseen("no tile"),
    "under two are unseen": _unseen("at most one tile"),
    "under three are unseen": _unseen("at most two tiles"),
    "under four are unseen": _unseen("at most three tiles"),
    "two or more are unseen": _unseen("at least two tiles"),
    "three or more are unseen": _unseen("at least three tiles"),
    "four or more are unseen": _unseen("at least four tiles"),
    "under three are unplayed": _unplayed("at most two tiles"),
    "under four are unplayed": _unplayed("at most three tiles"),
    "you keep more than are unseen": f"{_kept('more tiles')} than {_OTHERS} together",
}
_TESTS_THAT_ALLOW_A_PLAYED_DOUBLE = "", "whose double is played"


class Phrasing(NamedTuple):
    """The templates of one form's sentences, as in `Form`. {} stands for "if" and its tests."""

    more: str
    less: str
    each: str
    about_doubles: str = ""
    """How a double on the table counts. It is said only where the tests allow one."""
    number: str = "that number"

    def filled(self, template: str, double: str, hand: str, supply: str) -> str:
        tests = ", and ".join(_TESTS[test] for test in (double, hand, supply) if test)
        words = template.format(tests and f" if {tests}".replace("that number", self.number))
        if self.about_doubles and double in _TESTS_THAT_ALLOW_A_PLAYED_DOUBLE:
            return f"{words} ({self.about_doubles})"
        return words


def _action(verb: str, doing: str, what: str, about_doubles: str = "") -> Phrasing:
    return Phrasing(f"{verb} {what}", f"do not {verb} {what}", f"for {doing} {what}", about_doubles)


def _playing(what: str, about_doubles: str = "") -> Phrasing:
    return _action("play", "playing", what, about_doubles)


def _extreme(template: str, each: str, about_doubles: str = "") -> Phrasing:
    """Make the phrasing of a count. In the template, MOST stands for "most" or "fewest"."""
    return Phrasing(
        template.replace("MOST", "most"), template.replace("MOST", "fewest"), each, about_doubles
    )


def _only_with_points(each: str) -> Phrasing:
    return Phrasing("", "", each)


def _prices(double: str, ends: str) -> Phrasing:
    which = f"whose number shows on {ends} after your move"
    return _only_with_points(f"for each point scored by a double {double} {which}{{}}")


_SHOWS_ITS_OWN = "a double shows its own number"
_IS_NO_END = "a double is not an end"
_FREE_END = "play so that your tile's free end shows the number"

PHRASINGS = {
    "cost": Phrasing(
        "play the highest-scoring tile",
        "play the lowest-scoring tile",
        "for each point that the tile would score against you",
    ),
    **{
        f"cost {least}": _playing(f"a tile that would score {least} or more against you")
        for least in (6, 8, 10, 12, 14, 20)
    },
    "any double": _playing("a double"),
    "high double": _playing(f"a double that would score {HIGH_SCORING} or more against you"),
    "low double": _playing(f"a double that would score under {HIGH_SCORING} against you"),
    "double": _playing("a double{}")._replace(number="its number"),
    "last": _playing("your last tile with a number{}"),
    "last cheap": _playing(
        f"your last tile with a number if the tile would score under {HIGH_SCORING} against you"
    ),
    "last two": _playing("your last or second-last tile with a number{}"),
    "last three": _playing("your last, second-last or third-last tile with a number{}"),
    "tile": _playing("a tile with a number{}"),
    "show": _action("leave", "leaving", "a number on your tile's free end{}", _SHOWS_ITS_OWN),
    "cover": _playing("on a number{}"),
    "open": _action("make", "making", "an end with a number that no end shows yet{}", _IS_NO_END),
    "close": _action(
        "cover",
        "covering",
        "an end whose number shows on no other end{}",
        "a double counts, but filling a toe does not",
    ),
    "kept of shown": _extreme(
        f"{_FREE_END} with the MOST tiles left in your hand",
        "for each tile left in your hand with the number on your tile's free end",
        _SHOWS_ITS_OWN,
    ),
    "unseen of shown": _extreme(
        f"{_FREE_END} with the MOST tiles in {_OTHERS}",
        f"for each tile {_UNSEEN} with the number on your tile's free end",
        _SHOWS_ITS_OWN,
    ),
    "kept of covered": _extreme(
        "play on the number with the MOST tiles left in your hand after your move",
        "for each tile left in your hand with the number that you play on",
    ),
    "unseen of covered": _extreme(
        f"play on the number with the MOST tiles in {_OTHERS}",
        f"for each tile {_UNSEEN} with the number that you play on",
    ),
    "blank": _action("leave", "leaving", f"a blank on any end, old or new, if 0-0 is {_UNSEEN}"),
    "on the tile": _only_with_points("for each different number on the tile{}"),
    "open numbers": _extreme(
        "leave the MOST different numbers on the ends, old and new, counting a number only{}",
        "for each different number that you leave on the ends, old and new,{}",
        _IS_NO_END,
    ),
    "open ends": _extreme(
        "leave the MOST ends, old and new, counting an end only{}",
        "for each end that you leave, old or new,{}",
        _IS_NO_END,
    )._replace(number="its number"),
    "closed numbers": _extreme(
        "leave the MOST numbers that no end shows, counting a number only{}",
        "for each number that no end shows after your move{}",
        _IS_NO_END,
    ),
    "numbers": _only_with_points("for each number in the set{}"),
    "their open": _prices(_UNSEEN, "any end"),
    "their closed": _prices(_UNSEEN, "no end"),
    "own open": _prices("left in your hand", "any end"),
}

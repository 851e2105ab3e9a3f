"""A line: one thing to look for in a move, as a sentence and as a number."""

import difflib
import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from cfsim.cards.outlook import Amount, Numbers, Outlook
from cfsim.cards.vocabulary import DOUBLE_TESTS, FORMS, HAND_TESTS, MOMENTS, SUPPLY_TESTS
from cfsim.errors import CfsimError
from cfsim.files.values import plain_punctuation

MOST_WORDS = 20
MOST_POINTS = 999
_LONGEST_SENTENCE = 300  # characters
_NEAREST_COMPARED = 200  # of the sentences that share most words with one that is not known
_POINTS = re.compile(r"(add|take off) (\d{1,3}) (.*)")


class Concern(NamedTuple):
    """What a line counts. Each field is a key in the vocabulary."""

    form: str
    double: str = ""
    hand: str = ""
    supply: str = ""

    def numbers(self, outlook: Outlook) -> Numbers:
        """Give the numbers that it looks at, and that pass its tests."""
        return (
            outlook.passing(FORMS[self.form].numbers)
            & outlook.passing(DOUBLE_TESTS[self.double])
            & outlook.passing(HAND_TESTS[self.hand])
            & outlook.passing(SUPPLY_TESTS[self.supply])
        )

    def amount(self, outlook: Outlook) -> Amount:
        return FORMS[self.form].sum.over(self.numbers(outlook), outlook)

    @property
    def test_count(self) -> int:
        return sum(map(bool, (self.double, self.hand, self.supply)))

    def in_frame(self, frame: str) -> str:
        counts = [f"of which {each}" for each in (self.hand, self.supply) if each]
        tests = " and ".join([self.double, *counts] if self.double else counts)
        if self.form == "double":
            tests = f"of a number {tests}"
        return frame.format(tests and f" {tests}")


class Line(NamedTuple):
    concern: Concern
    weight: int
    """Its points. On a card that is read in order, 1 asks for more and -1 for less."""
    moment: str = ""
    has_points: bool = False

    def value(self, outlook: Outlook) -> Amount:
        """Say how well a move follows it, before its points are counted. More is better."""
        amount = self.concern.amount(outlook) * MOMENTS[self.moment](outlook)
        return amount if self.weight > 0 else -amount

    @property
    def trouble(self) -> int:
        """How much it asks of a person."""
        concern = self.concern
        return FORMS[concern.form].trouble + concern.test_count + bool(self.moment)

    @property
    def is_sayable(self) -> bool:
        has_words = self.has_points or bool(FORMS[self.concern.form].more)
        return has_words and len(str(self).split()) <= MOST_WORDS

    def __str__(self) -> str:
        form = FORMS[self.concern.form]
        frame = form.more if self.weight > 0 else form.less
        if self.has_points:
            frame = f"{'add' if self.weight > 0 else 'take off'} {abs(self.weight)} {form.each}"
        words = self.concern.in_frame(frame)
        return _as_sentence(f"{self.moment}, {words}" if self.moment else words)


@cache
def concerns() -> tuple[Concern, ...]:
    """List all that a line can count, the plainest first."""
    found = [
        concern
        for concern in map(Concern._make, product(FORMS, DOUBLE_TESTS, HAND_TESTS, SUPPLY_TESTS))
        if concern.test_count in FORMS[concern.form].tests
        and (FORMS[concern.form].asks_about_doubles or not concern.double)
        and (FORMS[concern.form].asks_about_the_hand or not concern.hand)
    ]
    return tuple(sorted(found, key=lambda concern: Line(concern, 1).trouble))


def line_from(sentence: str) -> Line:
    """Read a line. Case, spacing and punctuation do not matter."""
    if len(sentence) > _LONGEST_SENTENCE:
        raise CfsimError(f"A line has at most {MOST_WORDS} words. Shorten '{sentence:.40}...'.")
    line = known_line(sentence)
    if line is None:
        nearest = _nearest(_plain(sentence))
        raise CfsimError(f"'{sentence}' is not a line that cfsim knows. {nearest}")
    return line


def known_line(sentence: str) -> Line | None:
    words = _plain(sentence)
    moment = next((each for each in MOMENTS if each and words.startswith(f"{each} ")), "")
    line = _line_without_moment(words.removeprefix(moment).strip())
    return line._replace(moment=moment) if line and line.weight else None


def _line_without_moment(words: str) -> Line | None:
    scored = _POINTS.fullmatch(words)
    if scored is None:
        return _lines_in_order().get(words)
    verb, points, each = scored.groups()
    concern = _concerns_with_points().get(each)
    weight = int(points) if verb == "add" else -int(points)
    return concern and Line(concern, weight, has_points=True)


@cache
def _lines_in_order() -> dict[str, Line]:
    lines = (Line(concern, weight) for concern in concerns() for weight in (1, -1))
    return {str(line).lower().rstrip("."): line for line in lines if FORMS[line.concern.form].more}


@cache
def _concerns_with_points() -> dict[str, Concern]:
    return {concern.in_frame(FORMS[concern.form].each): concern for concern in concerns()}


def _nearest(words: str) -> str:
    typed = set(words.split())
    by_words = sorted(_lines_like(words), key=lambda line: len(typed ^ set(_words_of(line))))
    sentences = {_plain(str(line)): line for line in by_words[:_NEAREST_COMPARED]}
    [nearest] = difflib.get_close_matches(words, sentences, n=1, cutoff=0)
    return f"The nearest is '{sentences[nearest]}'"


def _lines_like(words: str) -> Iterator[Line]:
    """Yield the lines of the same kind, with and without the moment that is most like its start."""
    [moment] = difflib.get_close_matches(" ".join(words.split()[:4]), MOMENTS, n=1, cutoff=0)
    points = re.search(r"(?<![\d-])[1-9]\d*(?![\d-])", words)
    lines = list(_lines_in_order().values())
    if points:
        size = min(int(points[0]), MOST_POINTS)
        lines += [Line(c, w, has_points=True) for c in concerns() for w in (size, -size)]
    for line in lines:
        yield line
        yield line._replace(moment=moment)


def _words_of(line: Line) -> list[str]:
    return str(line).lower().replace(",", "").rstrip(".").split()


def _plain(sentence: str) -> str:
    words = plain_punctuation(sentence).lower().replace("’", "'").replace("don't", "do not")
    return " ".join(re.sub(r"[.,;:!]", " ", words).split())


def _as_sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."

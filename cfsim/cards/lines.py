"""A line: one thing to look for in a move, as a sentence and as a number."""

import difflib
import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from cfsim.cards.outlook import Amount, Numbers, Outlook
from cfsim.cards.rewording import in_current_words
from cfsim.cards.vocabulary import CONDITIONS, DOUBLE_TESTS, FORMS, HAND_TESTS, SUPPLY_TESTS
from cfsim.errors import CfsimError
from cfsim.files.values import plain_punctuation

MOST_WORDS = 20
MOST_POINTS = 999
_LONGEST_SENTENCE = 300  # characters
_NEAREST_COMPARED = 200  # known sentences to compare closely with an unknown one
_POINTS = re.compile(r"(add|take off) (\d{1,3}) (.*)")


class Feature(NamedTuple):
    """What a line counts. Each field is a key in the vocabulary."""

    form: str
    double: str = ""
    hand: str = ""
    supply: str = ""

    def numbers(self, outlook: Outlook) -> Numbers:
        """Return the numbers that it looks at, and that pass its tests."""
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

    def in_template(self, template: str) -> str:
        counts = [f"of which {each}" for each in (self.hand, self.supply) if each]
        tests = " and ".join([self.double, *counts] if self.double else counts)
        if self.form == "double":
            tests = f"of a number {tests}"
        return template.format(tests and f" {tests}")


class Line(NamedTuple):
    feature: Feature
    weight: int
    """Its points. On a card that is read in order, 1 asks for more and -1 for less."""
    condition: str = ""
    has_points: bool = False

    def value(self, outlook: Outlook) -> Amount:
        """Rate how well a move follows the line, ignoring its points. Higher is better."""
        amount = self.feature.amount(outlook) * CONDITIONS[self.condition](outlook)
        return amount if self.weight > 0 else -amount

    @property
    def complexity(self) -> int:
        """How hard the line is for a person to follow."""
        feature = self.feature
        return FORMS[feature.form].complexity + feature.test_count + bool(self.condition)

    @property
    def has_sentence(self) -> bool:
        """Whether the line can be written as a sentence of at most `MOST_WORDS` words."""
        has_words = self.has_points or bool(FORMS[self.feature.form].more)
        return has_words and len(str(self).split()) <= MOST_WORDS

    def __str__(self) -> str:
        form = FORMS[self.feature.form]
        template = form.more if self.weight > 0 else form.less
        if self.has_points:
            template = f"{'add' if self.weight > 0 else 'take off'} {abs(self.weight)} {form.each}"
        words = self.feature.in_template(template)
        return _as_sentence(f"{self.condition}, {words}" if self.condition else words)


@cache
def all_features() -> tuple[Feature, ...]:
    """List every feature that a line can count, the simplest first."""
    found = [
        feature
        for feature in map(Feature._make, product(FORMS, DOUBLE_TESTS, HAND_TESTS, SUPPLY_TESTS))
        if feature.test_count in FORMS[feature.form].tests
        and (FORMS[feature.form].asks_about_doubles or not feature.double)
        and (FORMS[feature.form].asks_about_the_hand or not feature.hand)
    ]
    return tuple(sorted(found, key=lambda feature: Line(feature, 1).complexity))


def line_from(sentence: str) -> Line:
    """Read a line. Case, spacing and punctuation do not matter, and older wordings are accepted."""
    if len(sentence) > _LONGEST_SENTENCE:
        raise CfsimError(f"A line has at most {MOST_WORDS} words. Shorten '{sentence:.40}...'.")
    line = known_line(sentence)
    if line is None:
        nearest = _nearest(_plain(sentence))
        raise CfsimError(f"'{sentence}' is not a line that cfsim knows. {nearest}")
    return line


def known_line(sentence: str) -> Line | None:
    words = _plain(sentence)
    condition = next((each for each in CONDITIONS if each and words.startswith(f"{each} ")), "")
    line = _line_without_condition(words.removeprefix(condition).strip())
    return line._replace(condition=condition) if line and line.weight else None


def reworded(sentence: str) -> str:
    """Write a stored line as this release words it. An unknown sentence is returned unchanged."""
    return str(known_line(sentence) or sentence)


def _line_without_condition(words: str) -> Line | None:
    scored = _POINTS.fullmatch(words)
    if scored is None:
        return _lines_in_order().get(words)
    verb, points, each = scored.groups()
    feature = _features_with_points().get(each)
    weight = int(points) if verb == "add" else -int(points)
    return feature and Line(feature, weight, has_points=True)


@cache
def _lines_in_order() -> dict[str, Line]:
    lines = (Line(feature, weight) for feature in all_features() for weight in (1, -1))
    return {str(line).lower().rstrip("."): line for line in lines if FORMS[line.feature.form].more}


@cache
def _features_with_points() -> dict[str, Feature]:
    return {feature.in_template(FORMS[feature.form].each): feature for feature in all_features()}


def _nearest(words: str) -> str:
    typed = set(words.split())
    by_words = sorted(_lines_like(words), key=lambda line: len(typed ^ set(_words_of(line))))
    sentences = {_plain(str(line)): line for line in by_words[:_NEAREST_COMPARED]}
    [nearest] = difflib.get_close_matches(words, sentences, n=1, cutoff=0)
    return f"The nearest is '{sentences[nearest]}'"


def _lines_like(words: str) -> Iterator[Line]:
    """Yield lines of the same kind as `words`, with and without the closest condition."""
    [condition] = difflib.get_close_matches(" ".join(words.split()[:4]), CONDITIONS, n=1, cutoff=0)
    points = re.search(r"(?<![\d-])[1-9]\d*(?![\d-])", words)
    lines = list(_lines_in_order().values())
    if points:
        size = min(int(points[0]), MOST_POINTS)
        lines += [Line(c, w, has_points=True) for c in all_features() for w in (size, -size)]
    for line in lines:
        yield line
        yield line._replace(condition=condition)


def _words_of(line: Line) -> list[str]:
    return str(line).lower().replace(",", "").rstrip(".").split()


def _plain(sentence: str) -> str:
    words = plain_punctuation(sentence).lower().replace("’", "'").replace("don't", "do not")
    words = re.sub(r"\b(high|low)(est)?[\s-]+scoring", r"\1\2-scoring", words)
    return in_current_words(" ".join(re.sub(r"[.,;:!]", " ", words).split()))


def _as_sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."

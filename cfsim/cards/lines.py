"""A line: one thing to look for in a move, as a sentence and as a number."""

import difflib
import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from cfsim.cards.outlook import Amount, Numbers, Outlook
from cfsim.cards.phrasing import CONDITIONS_IN_FULL, PHRASINGS, Phrasing
from cfsim.cards.rewording import in_current_words
from cfsim.cards.vocabulary import CONDITIONS, DOUBLE_TESTS, FORMS, HAND_TESTS, SUPPLY_TESTS, Form
from cfsim.errors import CfsimError
from cfsim.files.values import plain_punctuation

MOST_WORDS = 20
MOST_POINTS = 999
_LONGEST_SENTENCE = 400  # characters
_NEAREST_COMPARED = 200  # known sentences to compare closely with an unknown one
_PUNCTUATION = str.maketrans(dict.fromkeys(".,;:!()", " "))
_CONDITION_WORDS = {
    words: each for each, full in CONDITIONS_IN_FULL.items() if each for words in (each, full)
}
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

    def in_full(self, template: str) -> str:
        return PHRASINGS[self.form].filled(template, self.double, self.hand, self.supply)

    def in_short(self, template: str) -> str:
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
        """Whether the line has a short form of at most `MOST_WORDS` words, as searches need."""
        has_words = self.has_points or bool(FORMS[self.feature.form].more)
        return has_words and len(self.short_form.split()) <= MOST_WORDS

    @property
    def short_form(self) -> str:
        """The line in the vocabulary's own terms, which is quicker to type."""
        template = self._template(FORMS[self.feature.form])
        return _as_sentence(self.condition, self.feature.in_short(template))

    def __str__(self) -> str:
        template = self._template(PHRASINGS[self.feature.form])
        return _as_sentence(CONDITIONS_IN_FULL[self.condition], self.feature.in_full(template))

    def _template(self, form: Form | Phrasing) -> str:
        if self.has_points:
            return f"{'add' if self.weight > 0 else 'take off'} {abs(self.weight)} {form.each}"
        return form.more if self.weight > 0 else form.less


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
    """Read a line in full, in short or in older words. Case and punctuation do not matter."""
    if len(sentence) > _LONGEST_SENTENCE:
        raise CfsimError(
            f"A line has at most {_LONGEST_SENTENCE} characters. Shorten '{sentence:.40}...'."
        )
    line = known_line(sentence)
    if line is None:
        nearest = _nearest(_plain(sentence))
        raise CfsimError(f"'{sentence}' is not a line that cfsim knows. {nearest}")
    return line


def known_line(sentence: str) -> Line | None:
    words = _plain(sentence)
    start = next((each for each in _CONDITION_WORDS if words.startswith(f"{each} ")), "")
    line = _line_without_condition(words.removeprefix(start).strip())
    condition = _CONDITION_WORDS.get(start, "")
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
    return {
        _unpunctuated(sentence): line
        for line in lines
        if FORMS[line.feature.form].more
        for sentence in (line.short_form, str(line))
    }


@cache
def _features_with_points() -> dict[str, Feature]:
    short = {each.in_short(FORMS[each.form].each): each for each in all_features()}
    full = {each.in_full(PHRASINGS[each.form].each): each for each in all_features()}
    return {_unpunctuated(words): feature for words, feature in (short | full).items()}


def _nearest(words: str) -> str:
    typed = set(words.split())
    known = {
        _unpunctuated(sentence): sentence
        for line in _lines_like(words)
        for sentence in (line.short_form, str(line))
    }
    by_words = sorted(known, key=lambda each: len(typed ^ set(each.split())))
    [nearest] = difflib.get_close_matches(words, by_words[:_NEAREST_COMPARED], n=1, cutoff=0)
    return f"The nearest is '{known[nearest]}'"


def _lines_like(words: str) -> Iterator[Line]:
    """Yield lines of the same kind as `words`, with and without the closest condition."""
    start = max(
        _CONDITION_WORDS,
        key=lambda each: difflib.SequenceMatcher(a=each, b=words[: len(each)]).ratio(),
    )
    condition = _CONDITION_WORDS[start]
    points = re.search(r"(?<![\d-])[1-9]\d*(?![\d-])", words)
    lines = list(_lines_in_order().values())
    if points:
        size = min(int(points[0]), MOST_POINTS)
        lines += [Line(c, w, has_points=True) for c in all_features() for w in (size, -size)]
    for line in lines:
        yield line
        yield line._replace(condition=condition)


def _plain(sentence: str) -> str:
    words = plain_punctuation(sentence).lower().replace("’", "'").replace("don't", "do not")
    words = re.sub(r"\b(high|low)(est)?[\s-]+scoring", r"\1\2-scoring", words)
    return in_current_words(_unpunctuated(words))


def _unpunctuated(sentence: str) -> str:
    return " ".join(sentence.lower().translate(_PUNCTUATION).split())


def _as_sentence(condition: str, action: str) -> str:
    words = f"{condition}, {action}" if condition else action
    return f"{words[0].upper()}{words[1:]}."

"""Rules that would make B choose as A does where that pays, and change little else.

This is only a lead. Each rule is then really played.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np

from cfsim.arrays import Array
from cfsim.experiments.explain.rules import Rule
from cfsim.experiments.explain.situations import fitted_tree, seen_in
from cfsim.experiments.explain.traits import (
    NO,
    OF_MOVE,
    OF_POSITION,
    TRAITS,
    YES,
    Span,
    move_words,
    position_words,
)
from cfsim.experiments.explain.worths import Choices, Decisions

_BEAM = 4  # of the best rules about one trait, each tried with a second
_WORTH_A_CONDITION = 1.04  # times the gain without it
_STRAY = 0.3  # of the harm of spoiling a good choice, for changing one that was wrong already
_AMOUNTS = {  # the most of it, the least of it, and one of it
    "cost": ("the dearest tile", "the cheapest tile", "point that the tile costs"),
    "held": (
        "showing its longest number",
        "showing its shortest number",
        "tile held of the number shown",
    ),
    "unseen": (
        "the number with most tiles unseen",
        "the number with fewest tiles unseen",
        "unseen tile of the number shown",
    ),
    "replies": (
        "leaving most replies",
        "leaving fewest replies",
        "reply that the next player may have",
    ),
    "shows": ("showing the highest number", "showing the lowest number", "pip shown"),
    "covers": ("covering the highest number", "covering the lowest number", "pip covered"),
}


@dataclass(frozen=True)
class _Score:
    """A number for each move."""

    words: str
    code: str
    values: Array
    spans: dict[str, Span] | None = None


@dataclass(frozen=True)
class _Lead:
    gain: float
    rule: Rule
    score: _Score


def proposals(decisions: Decisions, count: int) -> list[Rule]:
    """The most promising few. Any columns past the traits are the parts of B's own value."""
    if (decisions.a == decisions.b).all():
        return []
    search = _Search(decisions)
    kinds = (
        [search.first_rules(), search.bonuses()] if search.knows_values else [search.first_rules()]
    )
    found: dict[float, Rule] = {}  # rules with the same gain make the same moves
    for leads in kinds:
        ranked = sorted(leads, key=lambda lead: (-lead.gain, len(lead.rule.code)))
        distinct: dict[float, Rule] = {}
        for lead in ranked:
            distinct.setdefault(lead.gain, lead.rule)
        found = {gain: distinct[gain] for gain in list(distinct)[:count] if gain > 0} | found
    return [found[gain] for gain in sorted(found, reverse=True)]


class _Search:
    def __init__(self, decisions: Decisions) -> None:
        self._counts = decisions.counts
        self._values = np.asfortranarray(decisions.values)
        self._starts = np.cumsum(self._counts) - self._counts
        self._a, self._b = self._starts + decisions.a, self._starts + decisions.b
        self._position = {n: self._trait(n)[self._starts].astype(int) for n in OF_POSITION}
        differs = self._a != self._b
        self._if_mended = np.zeros(len(differs))
        self._if_mended[differs] = self._usual_worth(differs, decisions.worth[differs])
        harm = np.abs(self._if_mended[differs]).mean()
        self._if_spoilt = harm * decisions.weight * np.where(differs, _STRAY, 1)
        parts = self._values[:, len(TRAITS) :].T
        self.knows_values = len(parts) > 0
        self._last_part = parts[-1] if self.knows_values else np.zeros(len(self._values))
        choice = np.arange(len(differs)).repeat(self._counts)
        rows = np.arange(len(self._values))
        order = np.lexsort([rows != self._b[choice], *-parts[::-1], choice])
        self._rank = np.empty(len(rows))
        self._rank[order] = rows - self._starts[choice]
        self._ties_until_last = (parts[:-1] == parts[:-1, self._b[choice]]).all(axis=0)

    def _trait(self, name: str) -> Array:
        return self._values[:, list(TRAITS).index(name)]

    def _usual_worth(self, differs: Array, worth: Array) -> Array:
        """One choice's own worth is mostly luck."""
        values = self._values[self._a[differs]], self._values[self._b[differs]]
        seen = seen_in(Choices(worth, worth, worth, worth, worth, worth, *values))
        return np.asarray(fitted_tree(seen, worth, 12, 5).predict(seen))

    def first_rules(self) -> list[_Lead]:
        tests = list(self._tests())
        singles = [self._first(self._liking(spans, sign)) for spans in tests for sign in (1, -1)]
        leads = [*singles, *map(self._first, self._amounts())]
        for lead in sorted(singles, key=lambda lead: -lead.gain)[:_BEAM] + singles[:2]:
            first = lead.score.spans or {}
            sign = lead.score.values.min() + lead.score.values.max()
            for second in tests:
                both = first | {k: first.get(k, Span()) & span for k, span in second.items()}
                if all(span.least <= span.most for span in both.values()):
                    pair = self._first(self._liking(both, int(sign) or 1))
                    leads.append(replace(pair, gain=pair.gain / _WORTH_A_CONDITION))
        truths = [
            lead.score
            for lead in singles[: 2 * len(list(self._truths()))]
            if lead.score.values.min() == 0
        ]
        for truth, amount in product(truths, self._amounts()):
            words = f"{truth.words}, and then {amount.words}"
            code = f"10_000 * ({truth.code}) + {amount.code}"
            pair = self._first(
                _Score(words, code.replace("+ -", "- "), 10_000 * truth.values + amount.values)
            )
            leads.append(replace(pair, gain=pair.gain / _WORTH_A_CONDITION))
        return leads

    def bonuses(self) -> Iterator[_Lead]:
        gaps = np.abs(self._last_part - self._last_part[self._b].repeat(self._counts))
        gaps = gaps[self._ties_until_last & (gaps > 0) & np.isfinite(gaps)]
        usual = 10 ** math.floor(math.log10(np.median(gaps))) if len(gaps) else 1
        sizes = [usual * size for size in (0.1, 0.2, 0.5, 1, 2, 3, 4, 6, 10, 20, 50, 100, 200)]
        for (name, trait), size, sign in product(OF_MOVE.items(), sizes, (1, -1)):
            amount = f"{sign * size:g}"
            values = self._trait(name)
            code = f"{amount} * ({trait.code})" if trait.is_truth else f"{amount} * {trait.code}"
            what = move_words({name: YES}) if trait.is_truth else f"each {_AMOUNTS[name][2]}"
            words = f"{'add' if sign > 0 else 'take off'} {size:g} for {what}"
            key = self._last_part + sign * size * values - 1e-7 * usual * self._rank
            key = np.where(self._ties_until_last, key, -np.inf)
            yield self._lead(key, _Score(words, code, values), is_bonus=True)

    def _truths(self) -> Iterator[dict[str, Span]]:
        return ({n: span} for n, trait in OF_MOVE.items() if trait.is_truth for span in (YES, NO))

    def _tests(self) -> Iterator[dict[str, Span]]:
        yield from self._truths()
        for name in _AMOUNTS:
            neighbours = list(pairwise(np.unique(self._trait(name)).tolist()))
            for below, above in neighbours[:: len(neighbours) // 24 + 1]:
                yield from ({name: span} for span in (Span(most=below), Span(above)))

    def _liking(self, spans: dict[str, Span], sign: int) -> _Score:
        holds = np.logical_and.reduce([span.holds(self._trait(n)) for n, span in spans.items()])
        code = " and ".join(span.code(OF_MOVE[name]) for name, span in spans.items())
        if sign > 0:
            return _Score(f"prefer {move_words(spans)}", code, holds.astype(float), spans)
        return _Score(f"avoid {move_words(spans)}", f"not ({code})", -holds.astype(float), spans)

    def _amounts(self) -> Iterator[_Score]:
        for name, (most, least, _) in _AMOUNTS.items():
            yield _Score(f"prefer {most}", OF_MOVE[name].code, self._trait(name))
            yield _Score(f"prefer {least}", f"-{OF_MOVE[name].code}", -self._trait(name))

    def _first(self, score: _Score) -> _Lead:
        return self._lead(1000 * score.values - self._rank, score, is_bonus=False)

    def _lead(self, key: Array, score: _Score, *, is_bonus: bool) -> _Lead:
        best = np.maximum.reduceat(key, self._starts)
        changed = np.flatnonzero(key[self._b] < best)
        is_mended = key[self._a[changed]] == best[changed]
        gains = np.where(is_mended, self._if_mended[changed], -self._if_spoilt[changed])
        spans: dict[str, Span] = {}
        for _ in range(2):
            options = [(*_best_span(each[changed], gains), n) for n, each in self._position.items()]
            gain, span, name = max(options, key=lambda option: option[0])
            if gain <= _WORTH_A_CONDITION * max(gains.sum(), 0):
                break
            spans[name] = spans.get(name, Span()) & span
            inside = span.holds(self._position[name][changed])
            changed = changed[inside]
            gains = gains[inside]
        words = position_words(spans) + score.words
        condition = " and ".join(span.code(OF_POSITION[name]) for name, span in spans.items())
        rule = Rule(f"{words[0].upper()}{words[1:]}.", score.code, condition, is_bonus)
        return _Lead(float(gains.sum()), rule, score)


def _best_span(values: Array, gains: Array) -> tuple[float, Span]:
    """The run of values with the greatest sum of gains."""
    if not len(values):
        return 0.0, Span()
    least = int(values.min())
    sums = np.concatenate([[0], np.bincount(values - least, gains).cumsum()])
    end = int((sums - np.minimum.accumulate(sums)).argmax())
    start = int(sums[: end + 1].argmin())
    span = Span(
        least + start if start else -math.inf, least + end - 1 if end < len(sums) - 1 else math.inf
    )
    return float(sums[end] - sums[start]), span

"""A sweep's pattern, in a sentence or two."""

import re
from collections import defaultdict
from collections.abc import Sequence

from cfsim.experiments.best_values import BestValue
from cfsim.experiments.sweep import AtSetting, SweepData
from cfsim.reports.sweep_regions import Cell, Regions
from cfsim.words import counted, listed

_MOST_WINNERS_NAMED = 3
_MOST_VALUES_NAMED = 2
_TOO_CLOSE = "it is too close to call"
_NO_DIFFERENCE = "no deal differed"
_IS_BEST = " is best"
_VERSUS_EVEN_SHARE = re.compile("(?P<subject>.+ wins )(?P<side>more|less) than an even share")


def sweep_verdict(data: SweepData) -> str:
    by_strategy = defaultdict(list)
    for contest in data.best_values or []:
        by_strategy[contest.name].append(contest)
    sentences = [_pattern(data)]
    if by_strategy:
        sentences.append("; ".join(map(_best_value, by_strategy.values())) + ".")
    return "\n".join(sentences)


def _pattern(data: SweepData) -> str:
    regions = Regions([point.at for point in data.points])
    cells: dict[str, set[Cell]] = defaultdict(set)
    for point in data.points:
        cells[_outcome_at(point)].add(tuple(point.at.values()))
    if len(cells) == 1:
        everywhere = "at every setting" + (" that was played" if data.interrupted else "")
        return _sentence([f"{next(iter(cells))} {everywhere}"])
    undecided = [outcome for outcome in (_NO_DIFFERENCE, _TOO_CLOSE) if outcome in cells]
    decided = {outcome: its for outcome, its in cells.items() if outcome not in undecided}
    clauses = [_decided(decided, regions)] if decided else []
    for outcome in undecided:
        where = regions.exactly(cells[outcome]) or f"at {counted(len(cells[outcome]), 'setting')}"
        clauses.append(f"{outcome} {where}")
    return _sentence(clauses)


def _sentence(clauses: Sequence[str]) -> str:
    """Join clauses. A strategy's name keeps its case, even at the start."""
    text = "; ".join(clauses) + "."
    starts_with_our_word = text.startswith((_TOO_CLOSE, _NO_DIFFERENCE, "all seats play "))
    return text[0].upper() + text[1:] if starts_with_our_word else text


def _outcome_at(point: AtSetting) -> str:
    name = point.strategies[0].name
    if point.versus_even_share:
        return f"{name} wins {'more' if point.versus_even_share > 0 else 'less'} than an even share"
    if len(point.strategies) == 1 and point.versus_even_share is None:
        return f"all seats play {name}"
    if not point.differed:
        return _NO_DIFFERENCE
    return _TOO_CLOSE if point.best is None else point.best + _IS_BEST


def _decided(cells: dict[str, set[Cell]], regions: Regions) -> str:
    commonest = sorted(cells, key=lambda outcome: -len(cells[outcome]))
    named = commonest if len(cells) <= _MOST_WINNERS_NAMED else commonest[: _MOST_WINNERS_NAMED - 1]
    clauses: list[str] = []
    for outcome in filter(named.__contains__, cells):
        where = regions.exactly(cells[outcome]) or regions.roughly(cells[outcome])
        clauses.append(f"{_shortened(outcome, clauses[0]) if clauses else outcome} {where}")
    others = commonest[len(named) :]
    if others:
        settings = sum(len(cells[outcome]) for outcome in others)
        clauses.append(f"{len(others)} other strategies at {settings} settings")
    *first, last = clauses
    return ", ".join([*first, f"and {last}"]) if first else last


def _shortened(outcome: str, first_clause: str) -> str:
    """Leave out the words that the sentence's first clause has already said."""
    if even := _VERSUS_EVEN_SHARE.fullmatch(outcome):
        return even["side"] if first_clause.startswith(even["subject"]) else outcome
    return outcome.removesuffix(_IS_BEST) if _IS_BEST in first_clause else outcome


def _best_value(contests: Sequence[BestValue]) -> str:
    """Sum up one strategy's best values, at each setting of the other axes."""
    first = contests[0]
    if len(contests) == 1:
        who = f"{first.name} at {first.at}" if first.at else first.name
        return f"{who} {_in_one_contest(first)}"
    if all(each.best == first.best and not each.as_good for each in contests):
        return f"{first.name} wins most with {first.best}, whatever the other settings"
    if not any(each.worse for each in contests):
        return f"{first.name} does not differ significantly between its values"
    never_worse = [
        value
        for value in (first.best, *first.as_good)
        if not any(value in each.worse for each in contests)
    ]
    if not never_worse:
        return f"{first.name}'s best value depends on the other settings"
    value = max(never_worse, key=[each.best for each in contests].count)
    return f"{first.name} never does significantly better than with {value}"


def _in_one_contest(contest: BestValue) -> str:
    if not contest.as_good:
        return f"wins most with {contest.best}, and significantly less with every other value"
    if not contest.worse:
        return "does not differ significantly between its values"
    close = listed(contest.as_good, "or")
    if len(contest.as_good) > _MOST_VALUES_NAMED:
        close = f"{len(contest.as_good)} other values"
    return f"wins most with {contest.best}, but not significantly more than with {close}"

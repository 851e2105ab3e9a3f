"""Why a line of a card helps, in one sentence, from what it was measured to change in play."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cfsim.experiments.fitting.changes_in_play import Change
from cfsim.game.rules import Rules, finish_penalty

_SMALLEST_RELATIVE_CHANGE = 0.02
_SMALLEST_CHANGE_IN_BLOCKING = 0.1  # which is neither good nor bad, so a small one explains nothing
_OFFSET_WORTH_SAYING = 0.5  # the share of one side's gain that the other side takes back
_COURSE_OF_PLAY = "own_draws", "their_draws", "own_out", "their_out", "blocked"


class _Words(NamedTuple):
    template: str
    """It takes the figure with the line, and then the figure without it."""
    helpful_sign: int
    """Whether more or less of it is good for the player. 0 means that it can be either."""
    is_share: bool = False


_OF_ROUNDS = "in {}% of rounds instead of {}%"
_WORDS = {
    "own_pips": _Words("you are left with {} pips a round instead of {}", -1),
    "their_pips": _Words("an opponent is left with {} pips a round instead of {}", 1),
    "own_double_blank": _Words(f"you are left with 0-0 {_OF_ROUNDS}", -1, is_share=True),
    "their_double_blank": _Words(f"an opponent is left with 0-0 {_OF_ROUNDS}", 1, is_share=True),
    "own_double_finish": _Words(f"you pay for ending on a double {_OF_ROUNDS}", -1, is_share=True),
    "their_double_finish": _Words(
        f"an opponent pays for ending on a double {_OF_ROUNDS}", 1, is_share=True
    ),
    "own_draws": _Words("you draw {} tiles a round instead of {}", -1),
    "their_draws": _Words("an opponent draws {} tiles a round instead of {}", 1),
    "own_out": _Words(f"you go out {_OF_ROUNDS}", 1, is_share=True),
    "their_out": _Words(f"an opponent goes out {_OF_ROUNDS}", -1, is_share=True),
    "blocked": _Words(f"play is blocked {_OF_ROUNDS}", 0, is_share=True),
}


def line_reason(changes: Sequence[Change], rules: Rules, players: int) -> str:
    """Name the largest change in how rounds go, and the largest source of the points gained.

    Only changes that are statistically significant, and in the player's favour, are named.
    """
    by_measure = {change.measure: change for change in changes}
    clauses = [_course_of_play(by_measure, players), _source_of_points(by_measure, rules, players)]
    if not any(clauses):
        return "No single change in play was large enough to measure."
    return f"With this line, {', and '.join(filter(None, clauses))}."


def _course_of_play(changes: Mapping[str, Change], players: int) -> str:
    def relative_size(change: Change) -> float:
        return abs(change.difference.value) / max(change.with_line, change.without_line)

    def is_worth_saying(change: Change) -> bool:
        is_blocking = change.measure == "blocked"
        least = _SMALLEST_CHANGE_IN_BLOCKING if is_blocking else _SMALLEST_RELATIVE_CHANGE
        return _helps(change) and relative_size(change) >= least

    candidates = [changes[name] for name in _COURSE_OF_PLAY if is_worth_saying(changes[name])]
    return _clause(max(candidates, key=relative_size), players) if candidates else ""


def _source_of_points(changes: Mapping[str, Change], rules: Rules, players: int) -> str:
    """Of pips, 0-0 and the penalty for a last double, describe the one that adds most margin."""
    prices = {"pips": 1, "double_blank": rules.double_blank, "double_finish": finish_penalty(rules)}

    def gain(measure: str) -> float:
        whose, _, source = measure.partition("_")
        points = changes[measure].difference.value * prices[source]
        return -points if whose == "own" else points / (players - 1)

    sides = max(
        ([f"own_{each}", f"their_{each}"] for each in prices), key=lambda s: sum(map(gain, s))
    )
    main, other = sorted(sides, key=gain, reverse=True)
    if gain(main) + gain(other) <= 0 or not _helps(changes[main]):
        return ""
    clause = _clause(changes[main], players)
    if -gain(other) < _OFFSET_WORTH_SAYING * gain(main):
        return clause
    who = "you" if other.startswith("own") else "an opponent"
    unit = "%" if _WORDS[other].is_share else ""
    with_line, without_line = _figures(changes[other], players)
    return f"{clause} ({who}: {with_line}{unit} instead of {without_line}{unit})"


def _helps(change: Change) -> bool:
    sign = change.difference.sign
    return sign != 0 and sign != -_WORDS[change.measure].helpful_sign


def _clause(change: Change, players: int) -> str:
    return _WORDS[change.measure].template.format(*_figures(change, players))


def _figures(change: Change, players: int) -> list[str]:
    """A share is of the rounds in which it happens to any opponent; an amount is per opponent."""
    scale = 1 / (players - 1) if change.measure.startswith("their") else 1
    if _WORDS[change.measure].is_share:
        scale = 100
    gap = abs(change.difference.value) * scale
    digits = max(math.ceil(math.log10(2 / gap)), 0)  # so that rounding hides little of the gap
    return [f"{each * scale:.{digits}f}" for each in (change.with_line, change.without_line)]

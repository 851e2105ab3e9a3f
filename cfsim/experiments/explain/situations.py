"""A handful of situations that part the differing choices, found by a regression tree."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from cfsim.arrays import Array
from cfsim.experiments.explain.traits import (
    COMPARED,
    NO,
    OF_MOVE,
    OF_POSITION,
    YES,
    Span,
    move_words,
    position_words,
)
from cfsim.experiments.explain.worths import SEEN, Choices
from cfsim.words import listed

_MOST_SITUATIONS = 6
_MOST_TESTS = 3
_LEAST_SHARE = 0.01  # of the choices
_SURE = 4.0  # standard errors, between the two sides of a split; the tree tries hundreds


@dataclass(frozen=True)
class Situation:
    spans: dict[str, Span]
    words: str
    typical: int | None
    """Among the choices that it was found in."""

    def holds(self, choices: Choices) -> Array:
        return _within(self.spans, choices)


def _within(spans: dict[str, Span], choices: Choices) -> Array:
    found = np.ones(len(choices), bool)
    for name, span in spans.items():
        found &= span.holds(choices[name])
    return found


def fitted_tree(seen: Array, worth: Array, leaves: int, depth: int) -> Any:
    from sklearn.tree import DecisionTreeRegressor

    return DecisionTreeRegressor(
        max_leaf_nodes=leaves,
        max_depth=depth,
        min_samples_leaf=max(math.ceil(_LEAST_SHARE * len(worth)), 30),
        min_impurity_decrease=_SURE**2 * worth.var() / len(worth),
        random_state=0,
    ).fit(seen, worth)


def seen_in(choices: Choices) -> Array:
    return np.stack([choices[name] for name in SEEN], axis=1, dtype=np.float32)


def situations_in(choices: Choices) -> list[Situation]:
    if not len(choices):
        return [Situation({}, _words({}), None)]
    seen = seen_in(choices)
    found = []
    tree = fitted_tree(seen, choices.worth, _MOST_SITUATIONS, _MOST_TESTS).tree_
    for spans in _leaves(tree, 0, {}):
        members = np.flatnonzero(_within(spans, choices))
        met = {name: span.drawn_in(choices[name][members]) for name, span in spans.items()}
        words = _words(_contrasts(seen[members]) | met)
        found.append(Situation(spans, words, _typical(seen, choices.worth, members)))
    return found


def _leaves(tree: Any, node: int, spans: dict[str, Span]) -> Iterator[dict[str, Span]]:
    if tree.children_left[node] < 0:
        yield spans
        return
    name = SEEN[tree.feature[node]]
    limit = math.floor(tree.threshold[node])
    sides = {tree.children_left[node]: Span(most=limit), tree.children_right[node]: Span(limit + 1)}
    for child, side in sides.items():
        yield from _leaves(tree, child, spans | {name: spans.get(name, Span()) & side})


def _contrasts(seen: Array) -> dict[str, Span]:
    """The first truth that always tells A's move from B's here. The tree had no need to ask it."""
    for name in (name for name, trait in OF_MOVE.items() if trait.is_truth):
        a, b = (seen[:, SEEN.index(f"{side}_{name}")] for side in "ab")
        if len(a) >= 30 and (a == a[0]).all() and (a != b).all():
            return {f"a_{name}": YES if a[0] else NO, f"b_{name}": NO if a[0] else YES}
    return {}


def _words(spans: dict[str, Span]) -> str:
    def of(prefix: str) -> dict[str, Span]:
        return {k.removeprefix(prefix): v for k, v in spans.items() if k.startswith(prefix)}

    a = of("a_")
    b = of("b_")
    clauses = [COMPARED[name].format(span.as_difference()) for name, span in of("more_").items()]
    if a or b:
        theirs = f"plays {move_words(b)}" if b else "chooses otherwise"
        clauses.insert(0, f"A plays {move_words(a)} where B {theirs}")
    start = position_words({name: span for name, span in spans.items() if name in OF_POSITION})
    return start + listed(clauses or ["A and B choose differently"])


def _typical(seen: Array, worth: Array, members: Array) -> int:
    """Near the middle of the situation, in all that can be seen and in its worth."""
    both = np.column_stack([seen[members], worth[members]])
    distance = np.abs(both - np.median(both, axis=0)) / (both.std(axis=0) + 1e-9)
    return int(members[distance.sum(axis=1).argmin()])

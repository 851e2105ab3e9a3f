"""Some of a sweep's settings, in a few words such as "with 4 to 6 players under family rules"."""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import product
from typing import Any

from cfsim.experiments.sweep_axes import FIELD, PLAYERS, RULES
from cfsim.words import listed

Cell = tuple[Any, ...]
"""A setting, as its value on each axis."""
Box = tuple[tuple[Any, ...], ...]
"""Some values on each axis. It stands for all their combinations."""

_MOST_BOXES = 2
_MOST_LETTERS = 80


def values_by_axis(settings: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """List each axis's values: numbers in rising order, and words as they were given."""
    axes = {key: list(dict.fromkeys(at[key] for at in settings)) for key in settings[0]}
    return {key: sorted(values) if are_numbers(values) else values for key, values in axes.items()}


def are_numbers(values: Iterable[object]) -> bool:
    return all(type(value) in (int, float) for value in values)


class Regions:
    def __init__(self, settings: Sequence[Mapping[str, Any]]) -> None:
        self._axes = values_by_axis(settings)
        self.count = len({tuple(at.values()) for at in settings})

    def exactly(self, cells: Set[Cell]) -> str | None:
        """Describe just these settings, or return None if that takes too many words."""
        boxes = self._boxes(cells)
        left = set(cells)
        phrases: list[str] = []
        while left and len(phrases) < _MOST_BOXES:
            box = max(boxes, key=lambda box: len(left.intersection(product(*box))))
            left.difference_update(product(*box))
            phrases.append(self._phrase(box))
        words = " and also ".join(phrases)
        return None if left or len(words) > _MOST_LETTERS else words

    def roughly(self, cells: Set[Cell]) -> str:
        """Count these settings, and describe the largest group of them."""
        words = f"at {len(cells)} of the {self.count} settings"
        box = max(self._boxes(cells), key=lambda box: len(list(product(*box))))
        phrase = self._phrase(box)
        is_telling = len(list(product(*box))) > 1 and len(phrase) <= _MOST_LETTERS
        return f"{words} (including every one {phrase})" if is_telling else words

    def _boxes(self, cells: Set[Cell]) -> list[Box]:
        """Find boxes that hold only these settings, cannot grow, and together cover them all."""
        count = len(self._axes)
        boxes: dict[Box, None] = {}
        for first in range(count):
            covered: set[Cell] = set()
            for cell in product(*self._axes.values()):
                if cell in cells and cell not in covered:
                    box = tuple((value,) for value in cell)
                    for axis in range(first, first + count):
                        box = self._widened(box, axis % count, cells)
                    boxes[box] = None
                    covered.update(product(*box))
        return list(boxes)

    def _widened(self, box: Box, axis: int, cells: Set[Cell]) -> Box:
        """Widen a box that has one value on an axis. Numbers must be neighbours, to be a range."""
        values = list(self._axes.values())[axis]

        def spanning(chosen: Iterable[Any]) -> Box:
            return (*box[:axis], tuple(chosen), *box[axis + 1 :])

        fits = [cells >= set(product(*spanning([value]))) for value in values]
        if not are_numbers(values):
            return spanning(value for value, fit in zip(values, fits, strict=True) if fit)
        start = stop = values.index(box[axis][0])
        while start > 0 and fits[start - 1]:
            start -= 1
        while stop < len(values) and fits[stop]:
            stop += 1
        return spanning(values[start:stop])

    def _phrase(self, box: Box) -> str:
        narrowed = {
            key: _values_in_words(chosen, is_range=are_numbers(values))
            for (key, values), chosen in zip(self._axes.items(), box, strict=True)
            if len(chosen) < len(values)
        }
        return setting_in_words(narrowed)


def setting_in_words(at: Mapping[str, object]) -> str:
    forms = {PLAYERS: "with {} players", FIELD: "against {}", RULES: "under {} rules"}
    parts = [form.format(at[key]) for key, form in forms.items() if key in at]
    others = [f"{key}={words}" for key, words in at.items() if key not in forms]
    if others:
        parts.append(f"at {' with '.join(others)}")
    return " ".join(parts)


def _values_in_words(values: Sequence[Any], *, is_range: bool) -> str:
    if is_range and len(values) > 2:
        return f"{values[0]} to {values[-1]}"
    return listed(list(map(str, values)), "or")

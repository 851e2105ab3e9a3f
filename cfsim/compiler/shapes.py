"""The shape of a value: all that must be known to keep it in memory, and to read it back.

A real loop stores its variables in this way, as does a list that is built in one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, TypeAlias

from cfsim.compiler.flow import Mask, both, either, flow, in_any
from cfsim.compiler.lookups import Listed, TooLargeError, split_into_cases
from cfsim.compiler.values import (
    BOOLS,
    EXACT_IN_A_FLOAT,
    FLOATS,
    TYPES,
    Case,
    Cases,
    Num,
    Symbolic,
    Value,
    as_num,
    from_cases,
    number,
)
from cfsim.simd.lanes import Lanes, Number, Range, lift, where

_MOST_FORMS = 12
_FURTHEST_GUESS = 2**40


class NoShapeError(Exception):
    """A value cannot be kept in memory."""


class Packable(Symbolic):
    """A value that never changes, and that one int for each lane describes."""

    packed: Lanes

    def unpacked(self, packed: Lanes) -> "Packable":
        """Make a value of the same kind from another packed int."""
        raise NotImplementedError


@dataclass(frozen=True)
class _AsNumber:
    types: frozenset[type]
    whole: Range | None


@dataclass(frozen=True)
class _AsTuple:
    kind: type
    parts: tuple["Shape", ...]


@dataclass(frozen=True)
class _AsPacked:
    kind: type
    limits: Range
    model: Packable = field(compare=False)


@dataclass(frozen=True, eq=False)
class _AsItself:
    value: Value


_Form: TypeAlias = _AsNumber | _AsTuple | _AsPacked | _AsItself
Shape: TypeAlias = tuple[_Form, ...]
"""The forms that a value takes, of which each lane has one."""
Leaf = Range | None
"""One machine number of a shape: an int's range, or None for a float."""


def plain(value: Value) -> Value:
    """Turn whatever is listed within a value into cases, as the other functions here need it."""
    if isinstance(value, Listed):
        try:
            return plain(split_into_cases(value))
        except TooLargeError:
            return value
    if isinstance(value, Cases):
        cases = [
            (both(outer, inner), each)
            for outer, case in value.cases
            for inner, each in _cases_in(plain(case))
        ]
        return Cases(cases)
    if _is_plain_tuple(value):
        assert isinstance(value, tuple)
        return tuple.__new__(type(value), map(plain, value))
    return value


def _cases_in(value: Value) -> list[Case]:
    return value.cases if isinstance(value, Cases) else [(True, value)]


def _is_plain_tuple(value: Value) -> bool:
    return isinstance(value, tuple) and not hasattr(value, "__dict__")


def widened(shape: Shape, value: Value) -> Shape:
    """Return the least shape that holds a value too. New forms come after the old."""
    forms = list(shape)
    for _, case in _cases_in(value):
        place = _place_of(forms, case)
        if place is None:
            forms.append(_wider(None, case))
        else:
            forms[place] = _wider(forms[place], case)
    if len(forms) > _MOST_FORMS:
        raise NoShapeError
    return tuple(forms)


def _place_of(forms: Sequence[_Form], case: Value) -> int | None:
    return next((place for place, form in enumerate(forms) if _is_of(form, case)), None)


def _is_of(form: _Form, case: Value) -> bool:
    match form:
        case _AsNumber():
            return as_num(case) is not None
        case _AsTuple(kind, parts):
            return type(case) is kind and isinstance(case, tuple) and len(case) == len(parts)
        case _AsPacked(kind, limits):
            return type(case) is kind and isinstance(case, Packable) and case.packed.range == limits
        case _AsItself(value):
            return case is value or (type(case) is type(value) is str and case == value)


def _wider(form: _Form | None, case: Value) -> _Form:
    found = as_num(case)
    if found is not None:
        old = form if isinstance(form, _AsNumber) else _AsNumber(frozenset(), None)
        ends = [*(old.whole or ()), *(found.whole or ())]
        wider = _AsNumber(old.types | found.types, (min(ends), max(ends)) if ends else None)
        if wider.types & FLOATS and max(map(abs, ends), default=0) > EXACT_IN_A_FLOAT:
            raise NoShapeError
        return wider
    if _is_plain_tuple(case):
        assert isinstance(case, tuple)
        parts = form.parts if isinstance(form, _AsTuple) else ((),) * len(case)
        return _AsTuple(type(case), tuple(map(widened, parts, case)))
    if form is not None:
        return form
    if isinstance(case, Packable):
        return _AsPacked(type(case), case.packed.range, case)
    return _AsItself(case)


def made_objects(shape: Shape) -> Iterator[Value]:
    """List the lists, functions and the like that a shape knows only as themselves."""
    for form in shape:
        if isinstance(form, _AsItself) and isinstance(form.value, Symbolic):
            yield form.value
        elif isinstance(form, _AsTuple):
            for part in form.parts:
                yield from made_objects(part)


def extended(before: Shape, after: Shape, times: int) -> Shape:
    """Guess the shape after some more steps like the one from `before` to `after`."""
    forms = list(after)
    for place, (old, new) in enumerate(zip(before, after, strict=False)):
        if isinstance(old, _AsTuple) and isinstance(new, _AsTuple):
            parts = (extended(a, b, times) for a, b in zip(old.parts, new.parts, strict=True))
            forms[place] = replace(new, parts=tuple(parts))
        elif isinstance(old, _AsNumber) and isinstance(new, _AsNumber) and old.whole and new.whole:
            if new.types <= BOOLS:
                continue
            least, most = (b + times * (b - a) for a, b in zip(old.whole, new.whole, strict=True))
            least = min(max(least, -_FURTHEST_GUESS), new.whole[0])
            most = max(min(most, _FURTHEST_GUESS), new.whole[1])
            forms[place] = replace(new, whole=(least, most))
    return tuple(forms)


def differs_only_in_ranges(narrow: Shape, wide: Shape) -> bool:
    def are_alike(a: _Form, b: _Form) -> bool:
        if isinstance(a, _AsTuple) and isinstance(b, _AsTuple):
            return all(map(differs_only_in_ranges, a.parts, b.parts))
        if isinstance(a, _AsNumber) and isinstance(b, _AsNumber):
            return a.types == b.types
        return True

    return len(narrow) == len(wide) and all(map(are_alike, narrow, wide))


def leaves_of(shape: Shape) -> list[Leaf]:
    """List a shape's machine numbers: which form it has, and then those of each form."""
    leaves: list[Leaf] = [(0, len(shape) - 1)] if len(shape) > 1 else []
    for form in shape:
        match form:
            case _AsNumber(types, whole):
                leaves.append(None if types & FLOATS else whole)
                leaves += [(0, len(TYPES) - 1)] if len(types) > 1 else []
            case _AsTuple(_, parts):
                leaves += [leaf for part in parts for leaf in leaves_of(part)]
            case _AsPacked(_, limits):
                leaves.append(limits)
    return leaves


def flattened(shape: Shape, value: Value, lanes: Mask = True) -> list[Number]:
    """Return a value's leaves. Any of `lanes` faults if an int is out of its range."""
    leaves: list[Number] = [0.0 if leaf is None else leaf[0] for leaf in leaves_of(shape)]
    first = 1 if len(shape) > 1 else 0
    cases = _cases_in(value)
    for place, form in enumerate(shape):
        own = slice(first, first + len(leaves_of((form,))))
        first = own.stop
        members = [(guard, case) for guard, case in cases if _place_of(shape, case) == place]
        for count, (guard, case) in enumerate(members):
            new = _form_apart(form, case, both(lanes, guard))
            leaves[own] = new if not count else map(where, [guard] * len(new), new, leaves[own])
        if len(shape) > 1:
            leaves[0] = where(in_any(guard for guard, _ in members), place, leaves[0])
    return leaves


def _form_apart(form: _Form, case: Value, lanes: Mask) -> list[Number]:
    match form:
        case _AsNumber(types):
            found = as_num(case)
            assert found is not None
            return [_held_to(form, found, lanes), *([found.tag] if len(types) > 1 else [])]
        case _AsTuple(_, parts):
            assert isinstance(case, tuple)
            pairs = zip(parts, case, strict=True)
            return [leaf for part, each in pairs for leaf in flattened(part, each, lanes)]
        case _AsPacked():
            assert isinstance(case, Packable)
            return [case.packed]
    return []


def _held_to(form: _AsNumber, found: Num, lanes: Mask) -> Number:
    is_real = bool(form.types & FLOATS)
    value = Lanes(found.lanes.real()) if is_real else found.lanes
    if form.whole is None or found.whole is None:
        return value
    least, most = form.whole
    if least <= found.whole[0] and found.whole[1] <= most:
        return value
    is_whole = in_any(found.tag == TYPES.index(kind) for kind in found.types - FLOATS)
    is_outside = both(is_whole, either(found.lanes < least, found.lanes > most))
    flow().fail(both(lanes, is_outside))
    return where(is_outside, least, value)


def unflattened(shape: Shape, leaves: Iterator[Lanes]) -> Value:
    """Make the value whose leaves come next."""
    if len(shape) == 1:
        return _form_together(shape[0], leaves)
    which = next(leaves)
    return from_cases([(which == k, _form_together(form, leaves)) for k, form in enumerate(shape)])


def _form_together(form: _Form, leaves: Iterator[Lanes]) -> Value:
    match form:
        case _AsNumber(types, whole):
            lanes = next(leaves)
            if len(types) == 1:
                return number(lanes, *types)
            return Num(lift(lanes), types, next(leaves), whole)
        case _AsTuple(kind, parts):
            return tuple.__new__(kind, [unflattened(part, leaves) for part in parts])
        case _AsPacked(_, _, model):
            return model.unpacked(next(leaves))
        case _AsItself(value):
            return value


def in_one_lane(shape: Shape, numbers: Iterator[Any]) -> Value:
    """Make the real value whose leaves come next, given as Python's numbers."""
    which = next(numbers) if len(shape) > 1 else 0
    by_form = [list(islice(numbers, len(leaves_of((form,))))) for form in shape]
    own = iter(by_form[which])
    match shape[which]:
        case _AsNumber(types):
            value = next(own)
            [kind] = types if len(types) == 1 else [TYPES[next(own)]]
            return kind(value)
        case _AsTuple(kind, parts):
            return tuple.__new__(kind, [in_one_lane(part, own) for part in parts])
        case form:
            assert isinstance(form, _AsItself)
            return form.value

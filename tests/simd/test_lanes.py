"""Arithmetic on lanes is Python's, at whatever width it chooses."""

import operator

import numpy as np
import pytest

from cfsim.simd.emitter import NoExactForm
from cfsim.simd.functions import described, machine_function
from cfsim.simd.lanes import larger, lift, smaller, sum_of_products
from cfsim.simd.memory import LANES, Field, Schema


def total(terms):
    return sum(a * b for a, b in terms) if type(terms[0][0]) is int else sum_of_products(terms)


RANGES = (0, 9), (-128, 127), (0, 2**16 - 1), (-(2**15), 2**15 - 1), (-(2**30), 2**30)
OPERATIONS = [
    *(operator.add, operator.sub, operator.mul, operator.and_, operator.or_, operator.xor),
    *(operator.lt, operator.eq, operator.ge, smaller, larger),
    lambda a, b: a // (b | 1),
    lambda a, b: a % (b | 1),
    lambda a, b: a / (b | 1),
    lambda a, b: total([(a, 3), (b, -4095), (a > 2, 7), (b & 1023, a & 63), (a & 31, -5)]),
    lambda a, b: a // 7 + b % 5 - abs(a) + ~b,
    lambda a, b: (a >> (b & 15)) + (a << (b & 7)),
    lambda a, b: (a > 3) - (b < 2) * 0.5 + (a & 255) * 2,
]
CASES = [(f, a, b) for f in OPERATIONS for a in range(len(RANGES)) for b in range(len(RANGES))]


def _compute(state):
    for block in state.blocks():
        for index, (operation, a, b) in enumerate(CASES):
            block.results[index] = operation(getattr(block, f"a{a}"), getattr(block, f"b{b}"))


def test_every_operator_at_every_width():
    fields = {f"{side}{k}": Field(limits) for side in "ab" for k, limits in enumerate(RANGES)}
    schema = Schema(fields | {"results": Field(None, (len(CASES),))})
    state, generator = schema.new_struct(), np.random.default_rng(1)
    for name, field in fields.items():
        least, most = field.range
        state[name] = generator.integers(least, most, LANES, endpoint=True)
        state[name][:4] = (least, least, most, most) if name[0] == "a" else (least, most) * 2
    machine_function(described(_compute, schema))(state.address)
    for (operation, a, b), found in zip(CASES, state["results"], strict=True):
        expected = map(operation, state[f"a{a}"].tolist(), state[f"b{b}"].tolist())
        assert found.tolist() == list(map(float, expected)), (OPERATIONS.index(operation), a, b)


@pytest.mark.parametrize("value", ["text", None, 2**64, [1]])
def test_what_is_not_a_machine_number_is_refused(value):
    with pytest.raises(NoExactForm):
        lift(value)

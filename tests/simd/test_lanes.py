"""Arithmetic on lanes is Python's, at whatever width it chooses."""

import operator
from itertools import product

import numpy as np
import pytest

from cfsim.simd.emitter import NoExactForm
from cfsim.simd.functions import described, machine_function
from cfsim.simd.lanes import larger, lift, smaller, sum_of_products
from cfsim.simd.memory import LANES, Field, Schema


def products(a, b):
    return [(a, 3), (b, -4095), (a > 2, 7), (b & 1023, a & 63), (a & 31, -5)]


RANGES = (0, 9), (-128, 127), (0, 2**16 - 1), (-(2**15), 2**15 - 1), (-(2**30), 2**30)
WRITTEN_ALIKE = [
    *(operator.add, operator.sub, operator.mul, operator.and_, operator.or_, operator.xor),
    *(operator.lt, operator.eq, operator.ge),
    lambda a, b: a // (b | 1),
    lambda a, b: a % (b | 1),
    lambda a, b: a / (b | 1),
    lambda a, b: a // 7 + b % 5 - abs(a) + ~b,
    lambda a, b: (a >> (b & 15)) + (a << (b & 7)),
    lambda a, b: (a > 3) - (b < 2) * 0.5 + (a & 255) * 2,
]
IN_PYTHON = {operation: operation for operation in WRITTEN_ALIKE} | {
    smaller: min,
    larger: max,
    lambda a, b: sum_of_products(products(a, b)): lambda a, b: sum(
        x * y for x, y in products(a, b)
    ),
}
OPERATIONS = list(IN_PYTHON)
EVERY_PAIR = list(product(range(len(RANGES)), repeat=2))
EACH_RANGE_ON_EACH_SIDE = [(0, 0), (1, 2), (2, 3), (3, 4), (4, 1)]


@pytest.mark.parametrize(
    "pairs",
    [
        pytest.param(EACH_RANGE_ON_EACH_SIDE, id="some pairs"),
        pytest.param(EVERY_PAIR, id="every pair", marks=pytest.mark.slow),
    ],
)
def test_every_operator_at_every_width(pairs):
    cases = [(operation, a, b) for operation in OPERATIONS for a, b in pairs]

    def compute(state):
        for block in state.blocks():
            for index, (operation, a, b) in enumerate(cases):
                block.results[index] = operation(getattr(block, f"a{a}"), getattr(block, f"b{b}"))

    fields = {f"{side}{k}": Field(limits) for side in "ab" for k, limits in enumerate(RANGES)}
    schema = Schema(fields | {"results": Field(None, (len(cases),))})
    state = schema.new_struct()
    generator = np.random.default_rng(1)
    for name, field in fields.items():
        least, most = field.range
        state[name] = generator.integers(least, most, LANES, endpoint=True)
        state[name][:4] = (least, least, most, most) if name[0] == "a" else (least, most) * 2
    machine_function(described(compute, schema))(state.address)
    for (operation, a, b), found in zip(cases, state["results"], strict=True):
        expected = map(IN_PYTHON[operation], state[f"a{a}"].tolist(), state[f"b{b}"].tolist())
        assert found.tolist() == list(map(float, expected)), (OPERATIONS.index(operation), a, b)


@pytest.mark.parametrize("value", ["text", None, 2**64, [1]])
def test_what_is_not_a_machine_number_is_refused(value):
    with pytest.raises(NoExactForm):
        lift(value)

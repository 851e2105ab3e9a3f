import numpy as np
import pytest

from cfsim.simd import dense
from cfsim.simd.emitter import builder
from cfsim.simd.functions import described, machine_function
from cfsim.simd.memory import Field, Schema


def layer(block):
    dense.store_pairs(block.pairs, dense.registers_of(block.inputs))
    sums = dense.worked_out(dense.Product(block.bias, block.pairs.__getitem__, block.weights))
    for place, register in enumerate(sums):
        builder().store(register.value, block.sums[place].address, align=1)


@pytest.mark.parametrize("outputs", [16, 336])  # few, and too many for the registers
def test_a_layer_is_numpys_matrix_product_wrapped_at_32_bits(outputs):
    generator = np.random.default_rng(1)
    inputs = generator.integers(-(2**15), 2**15, 32)
    weights = generator.integers(-(2**15), 2**15, (32, outputs))
    bias = generator.integers(-(2**31), 2**31, outputs)
    schema = Schema(
        {
            "inputs": Field(dense.SUMS, (32,), shared=True),
            "pairs": Field(dense.SUMS, (16,), shared=True),
            "weights": Field((-(2**15), 2**15 - 1), (16, outputs, 2), shared=True),
            "bias": Field(dense.SUMS, (outputs,), shared=True),
            "sums": Field(dense.SUMS, (outputs // dense.OUTPUTS, dense.OUTPUTS), shared=True),
        }
    )
    struct = schema.new_struct()
    struct["inputs"] = inputs
    struct["weights"] = np.stack([weights[0::2], weights[1::2]], axis=-1)
    struct["bias"] = bias
    machine_function(described(layer, schema))(struct.address)
    assert np.array_equal(struct["sums"].ravel(), (bias + inputs @ weights).astype(np.int32))

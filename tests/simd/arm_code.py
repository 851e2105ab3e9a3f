"""Prints, as JSON, the aarch64 assembly of each hot piece of code.

    NUMBA_CPU_NAME=generic python tests/simd/arm_code.py [--counts] [--portable]

--counts prints only how many instructions each has. --portable leaves out our code for NEON.
"""

import json
import re
import sys

from llvmlite import binding

from cfsim.simd import emitter, target


def pieces():
    import cfsim
    from cfsim.compiler import policies
    from cfsim.compiler.calls import call
    from cfsim.compiler.flow import Flow, Plan
    from cfsim.engine import byte_turns, dealing, turns
    from cfsim.engine.layout import layout
    from cfsim.simd import dense
    from cfsim.simd.functions import described
    from cfsim.simd.memory import Field, Schema

    def five_lines(view, move):
        return move.cost + 4 * view.held(move.shows)

    def layer(record):
        dense.store_pairs(record.pairs, dense.registers_of(record.sums))
        product = dense.Product(record.sums, record.pairs.__getitem__, record.weights)
        for k, total in enumerate(dense.worked_out(product)):
            emitter.builder().store(total.value, record.results[k].address, align=1)

    for phase in dealing.shuffle, turns.begin_turn, turns.finish_turn, turns.score_round:
        yield phase.__name__, described(phase, layout(9))
    if target.has_neon():
        yield "play_in_bytes", described(byte_turns.play_in_bytes, layout(9))
    request = policies.Request(five_lines, 2, {}, 9, 2, cfsim.Rules())
    yield "five_lines", policies._policy_text(request, Flow(Plan(), request.place, call))
    fields = {
        "sums": Field(dense.SUMS, (32,), shared=True),
        "pairs": Field(dense.SUMS, (16,), shared=True),
        "results": Field(dense.SUMS, (8, 4), shared=True),
        "weights": Field((-(2**15), 2**15 - 1), (16, 32, 2), shared=True),
    }
    yield "layer", described(layer, Schema(fields))


if __name__ == "__main__":
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    target.TRIPLE = "aarch64-unknown-linux-gnu"
    if "--portable" in sys.argv:
        target.has_neon = lambda: False
    from cfsim.simd.functions import assembly_of

    code = {name: assembly_of(text) for name, text in pieces()}
    counts = {name: len(re.findall(r"\n\t[a-z]", text)) for name, text in code.items()}
    print(json.dumps(counts if "--counts" in sys.argv else code))

"""Packing what was worked out lane by lane into a row for each move. numba compiles this."""

from cfsim.arrays import Array

LANE, COUNT, CHOSEN, FAULTED, MOVE = range(5)
"""The rows of packed ints. FAULTED lists positions; MOVE is by move, and the rest by position."""


def pack_rows(
    counts: Array,
    faults: Array,
    chosen: Array,
    moves: Array,
    values: Array,
    ints: Array,
    rows: Array,
) -> tuple[Array, Array, int, int]:
    """Pack the lanes that have moves, working in `ints` and `rows`.

    It returns the ints, the values by move, and how many positions and faults there are.
    """
    positions = row = faulted = 0
    for lane in range(len(counts)):
        if not counts[lane]:
            continue
        ints[LANE, positions] = lane
        ints[COUNT, positions] = counts[lane]
        ints[CHOSEN, positions] = chosen[lane]
        ints[FAULTED, faulted] = positions
        positions += 1
        faulted += faults[lane] != 0
        for place in range(counts[lane]):
            ints[MOVE, row] = moves[place, lane]
            for column in range(rows.shape[1]):
                rows[row, column] = values[place, column, lane]
            row += 1
    return ints[:, :row].copy(), rows[:row].copy(), positions, faulted

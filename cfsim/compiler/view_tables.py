"""The view's lists in memory: its hand, the tiles played, its moves and its events."""

from collections.abc import Callable, Iterator

from cfsim.compiler.loops import Sequenced
from cfsim.compiler.rows import Table
from cfsim.compiler.values import Value, lanes_of, number
from cfsim.simd.control import Variable, when
from cfsim.simd.lanes import Number, negated

LaneRow = tuple[Number, Number, Number]
"""The lanes that have a row, and the two ints that describe it."""


class TableForAllMoves:
    """A table that is filled when the first move asks for it. Make it before the moves' loop."""

    def __init__(self) -> None:
        self._is_filled = Variable.holding(False, 1)

    def rows(
        self,
        fill: Callable[[], Iterator[LaneRow]],
        capacity: int,
        decoded: Callable[[Number, Number], Value],
    ) -> Sequenced:
        with when(negated(self._is_filled.get())):
            self._is_filled.set(True)
            table = Table(capacity)
            for lanes, *pair in fill():
                table.add(lanes, tuple(number(each, int) for each in pair))

        def element(pair: Value) -> Value:
            assert isinstance(pair, tuple)
            return decoded(*map(lanes_of, pair))

        return table.rows(element)

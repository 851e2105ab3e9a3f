"""The hook through which a contest's worker process learns whose code is running.

Whatever calls a strategy tells the current `monitor`. Outside a contest, that does nothing.
"""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cfsim.arrays import Array
    from cfsim.game.view import View
    from cfsim.strategies.interface.base import BaseStrategy
    from cfsim.strategies.interface.ways import Answerer

_NOTHING = nullcontext()


class Monitor:
    discards_output = False
    """Whether nobody will see what strategies print."""

    def choosing(
        self, strategy: BaseStrategy | None, view: View | None, game: int | None
    ) -> AbstractContextManager[None]:
        """Surround one choice. A strategy of None means the one that is being compiled."""
        return _NOTHING

    def answering(self, strategy: BaseStrategy, answerer: Answerer, deals: Array) -> Answerer:
        """Wrap a strategy's answerer, for a call to the engine that plays these deals."""
        return answerer

    def next_answer(self, view: View, index: int, rotation: int) -> None:
        """Note that an answerer begins a choice, in the deal that has this index."""


monitor = Monitor()

"""Ordinary `View`s of a turn's lanes. Most of a view is worked out only if it is looked at."""

from functools import cache
from itertools import compress
from typing import Any

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.history import numbers_in
from cfsim.engine.layout import HALF
from cfsim.engine.stepping import Turn, numbered_moves, tile_bits
from cfsim.game import chance
from cfsim.game.events import Event
from cfsim.game.tiles import Tile
from cfsim.game.view import Dice, Facts, Lacking, Supplier, View, supplied_view


class MissingHistoryError(BaseException):
    """Compiled code had no need of the round's history, and Python has. Users must not catch it."""


def views_in(turn: Turn, lanes: Array) -> list[View]:
    rows, numbers = np.nonzero(turn.legal(lanes))
    moves = numbered_moves(turn.rules)[numbers].tolist()
    ends = np.cumsum(np.bincount(rows, minlength=len(lanes))).tolist()
    seen = _Seen(turn, lanes)
    known = {"rules": turn.rules, "seat": turn.seat, "round": turn.round}
    return [
        supplied_view(View, known | {"moves": tuple(moves[start:end])}, _Lane(seen, index))
        for index, (start, end) in enumerate(zip([0, *ends], ends, strict=False))
    ]


class _Seen:
    """A copy of what the seat to move knows, in some lanes. It holds no hidden tile."""

    def __init__(self, turn: Turn, lanes: Array) -> None:
        state = turn.state
        players = int(turn.state["players"])
        self.rules = turn.rules
        self.seat = turn.seat
        self.round = turn.round
        self.lanes = lanes
        self.past = turn.history and turn.history.so_far(turn.seat)
        hands = state["hands"][:players].take(lanes, axis=-1)
        self._arrays = {name: state[name].take(lanes, axis=-1) for name in _COPIED} | {
            "hand": hands[turn.seat].copy(),
            "sizes": np.bitwise_count(hands).sum(axis=1, dtype=int),
            "totals": state["totals"][turn.rotation, :players].take(lanes, axis=-1)
            * (turn.round > 0),
            "yard_size": state["deck_size"] - state["drawn"].take(lanes),
        }
        laid = len(turn.rules.tiles) - np.bitwise_count(self._arrays["unplayed"]).sum(
            axis=0, dtype=np.uint64
        )
        self._arrays["luck"] = chance.luck_key(
            state["deal_key"].take(lanes), turn.rotation, turn.round, laid
        )
        if state["keeps_order"]:
            self._arrays["latest"] = state["latest"].take(lanes, axis=-1)
        self._lists: dict[str, list[Any]] = {}

    def __getitem__(self, name: str) -> list[Any]:
        """By lane."""
        if name not in self._lists:
            if name not in self._arrays:
                raise MissingHistoryError
            array = self._arrays[name]
            is_tile_set = name in ("hand", "unplayed")
            self._lists[name] = (tile_bits(array, self.rules) if is_tile_set else array.T).tolist()
        return self._lists[name]


_COPIED = (
    "unplayed",
    "open",
    "ends",
    "toes_left",
    "lacked",
    "still_lacked",
    "just_lacked",
    "opening",
    "opened_before",
)


class _Lane(Supplier):
    __slots__ = ("_index", "_seen")

    def __init__(self, seen: _Seen, index: int) -> None:
        self._seen = seen
        self._index = index

    def supply(self, name: str) -> Any:
        return getattr(self, name.lstrip("_"))()

    def _own(self, name: str) -> Any:
        return self._seen[name][self._index]

    def hand(self) -> tuple[Tile, ...]:
        return tuple(compress(self._seen.rules.tiles, self._own("hand")))

    def played(self) -> tuple[Tile, ...]:
        count = self._own("unplayed").count(False)
        return tuple(Tile(*divmod(halves, HALF)) for halves in self._own("latest")[count - 1 :: -1])

    def can_keep(self) -> bool:
        return self._seen.rules.drawn_tile == "optional" and bool(self._own("just_lacked"))

    def toes_left(self) -> int:
        return int(self._own("toes_left"))

    def foot(self) -> int:
        return int(self._own("open")).bit_length() - 1 if self.toes_left() else -1

    def yard_size(self) -> int:
        return int(self._own("yard_size"))

    def events(self) -> tuple[Event, ...]:
        if not self._seen.past:
            raise MissingHistoryError
        return self._seen.past.events(self._seen.lanes.item(self._index))

    def facts(self) -> Facts:
        seen = self._seen
        planes = self._own("ends")
        ends = [0] * (seen.rules.set + 1)
        for power, plane in enumerate(planes):
            for number in numbers_in(plane):
                ends[number] += 1 << power
        sizes = tuple(self._own("sizes"))
        totals = tuple(self._own("totals"))
        return Facts(
            tuple(ends), sizes, totals, seen.seat, self._openings(), Dice(self._own("luck"))
        )

    def _openings(self) -> tuple[Tile, ...]:
        """Under `highest-held`, the earlier ones are not in their order."""
        rules = self._seen.rules
        number = self._seen.round
        opening = self._own("opening")
        if rules.opening != "highest-held":
            return _scheduled(rules.set, number)
        first_pass = range(rules.set + 1) if number > rules.set else []
        earlier = numbers_in(self._own("opened_before")) - {opening}
        return tuple(Tile(n, n) for n in (*first_pass, *earlier, opening))

    def unseen_tiles(self) -> frozenset[Tile]:
        return frozenset(compress(self._seen.rules.tiles, self._own("unplayed"))).difference(
            self.hand()
        )

    def lacking_once_played(self) -> Lacking:
        players = len(self._own("sizes"))
        ever, still = (
            [numbers_in(bits) for bits in self._own(name)[:players]]
            for name in ("lacked", "still_lacked")
        )
        return ever, still

    def lacking(self) -> Lacking:
        ever, still = self.lacking_once_played()
        if just_now := self._own("just_lacked"):
            still[self._seen.seat] = numbers_in(just_now)
        return ever, still


@cache
def _scheduled(highest: int, number: int) -> tuple[Tile, ...]:
    return tuple(Tile(abs(highest - k), abs(highest - k)) for k in range(number + 1))

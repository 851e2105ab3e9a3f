"""What the opponents probably hold, and which fact about their hands matters most."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cfsim.advice.causes import opponents_of
from cfsim.advice.playouts import Playouts
from cfsim.arrays import Array
from cfsim.game.rules import Rules, ranking
from cfsim.game.tiles import Tile
from cfsim.game.view import View
from cfsim.stats.batches import is_clear

_LEAST_UNCERTAINTY = 0.05  # a fact that is closer than this to true or false is hardly hidden
_STANDARD_ERRORS = 4.0  # many facts are tried, so the usual 2 would often find one in noise


class LikelyTile(NamedTuple):
    seat: int
    tile: Tile
    chance: float


class LikelyLack(NamedTuple):
    seat: int
    number: int
    chance: float


class Fact(NamedTuple):
    """That an opponent holds a double, or that they hold no tile with a number."""

    seat: int | None
    """None for any opponent."""
    number: int
    is_lack: bool = False

    def is_true(self, rules: Rules, hands: Array) -> Array:
        """Test it on many deals. The first axes of `hands` are the seat and the rank."""
        held = hands.max(axis=0) if self.seat is None else hands[self.seat]
        if self.is_lack:
            return np.asarray(~held[[self.number in tile for tile in rules.tiles]].any(axis=0))
        return np.asarray(held[ranking(rules)(Tile(self.number, self.number))])


class HiddenFact(NamedTuple):
    fact: Fact
    chance: float
    gap_if_true: float
    """The better move's lead where the fact is true, or 0 if the samples show none."""
    gap_if_false: float

    def to_dict(self) -> dict[str, object]:
        seat, number, is_lack = self.fact
        about = {"lacks": number} if is_lack else {"holds": str(Tile(number, number))}
        figures = self._asdict()
        del figures["fact"]
        return {"seat": seat, **about, **figures}


class SampledHands:
    """The opponents' hands in the deals that the judge sampled."""

    def __init__(self, playouts: Playouts) -> None:
        self._view = playouts.view
        self._hands, self._chances = playouts.hands()

    def chance_of(self, fact: Fact) -> float:
        is_true = fact.is_true(self._view.rules, self._hands)
        return round(float(self._chances[is_true].sum()), 6)

    def doubles(self) -> list[LikelyTile]:
        found = [
            LikelyTile(seat, Tile(n, n), self.chance_of(Fact(seat, n)))
            for seat in opponents_of(self._view)
            for n in _unseen_doubles(self._view)
        ]
        return sorted(found, key=lambda each: -each.chance)

    def lacks(self) -> list[LikelyLack]:
        found = [
            LikelyLack(seat, n, self.chance_of(Fact(seat, n, is_lack=True)))
            for seat in opponents_of(self._view)
            for n in range(self._view.highest + 1)
        ]
        return sorted(found, key=lambda each: -each.chance)


def most_important_fact(
    playouts: Playouts, hands: Array, gaps: Array, least_effect: float
) -> HiddenFact | None:
    """Find the fact that best explains how the gap varies between deals, if one clearly does.

    `gaps` is by batch and deal, and `hands` by seat, rank, batch and deal. The fact must change the
    gap by at least `least_effect`.
    """
    view = playouts.view
    explained = {}
    for fact in _facts(view):
        is_true = fact.is_true(view.rules, hands)
        share = is_true.mean()
        if min(share, 1 - share) < _LEAST_UNCERTAINTY:
            continue
        covariances = ((is_true - share) * (gaps - gaps.mean())).mean(axis=-1)
        effect = covariances.mean() / (share * (1 - share))
        if abs(effect) >= least_effect and is_clear(covariances, _STANDARD_ERRORS):
            explained[fact] = effect * covariances.mean()
    if not explained:
        return None
    fact = max(explained, key=explained.__getitem__)
    is_true = fact.is_true(view.rules, hands)
    if_true, if_false = (
        float(each.mean()) if is_clear(each, 2.0) else 0.0
        for each in (gaps[is_true], gaps[~is_true])
    )
    if if_true == if_false:
        return None
    return HiddenFact(fact, SampledHands(playouts).chance_of(fact), if_true, if_false)


def _unseen_doubles(view: View) -> list[int]:
    return [n for n in reversed(range(view.highest + 1)) if view.is_unseen(n, n)]


def _facts(view: View) -> Iterator[Fact]:
    opponents = opponents_of(view)
    for n in _unseen_doubles(view):
        yield from (Fact(seat, n) for seat in [*opponents, None])
    # Whether a player has a number decides their next turn, and matters less after that.
    shortest = min(opponents, key=view.hand_sizes.__getitem__)
    for seat in dict.fromkeys([opponents[0], shortest]):
        yield from (Fact(seat, n, is_lack=True) for n in range(view.highest + 1))

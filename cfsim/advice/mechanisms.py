"""How a part of the gap comes about: who draws, who goes out, and which foot cannot be filled.

Each mechanism is something that can be counted in a rollout. It is credited with the points that
go with the difference in its count between the two moves, by regression over the deals.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np

from cfsim.advice.causes import Cause, opponents_of
from cfsim.arrays import Array
from cfsim.engine.layout import WENT_OUT
from cfsim.game.rules import ranking, total_cost
from cfsim.game.tiles import DOUBLE_BLANK, KEEP, Move, Tile
from cfsim.game.view import View
from cfsim.search.traces import Traces
from cfsim.stats.batches import is_clear

_MUCH_OF_THE_PART = 0.4
_SOME_OF_THE_PART = 0.25
_A_LITTLE_OF_THE_GAP = 0.15
_DISCOUNT_WITHOUT_CONTRAST = 0.4  # what a player can see on the table teaches more
_DISCOUNT_IF_RARE = 0.7  # for what follows at once, but only in a few deals
_STANDARD_ERRORS = 2.5  # more than the usual 2, since many mechanisms are tried
_SMALLEST_CHANGE = 0.04  # in a chance, or in a mean count
_LARGE_CHANGE = 0.2
_USUAL_CHANGE = 0.4
_TILES_A_MISSED_TURN = 2  # the one that is drawn, and the one that is not played


class Kind(Enum):
    """What the better move brings about. Where two explain as much, the earlier one is named."""

    BLOCKS_AT_ONCE = auto()
    AVOIDS_BLOCK_AT_ONCE = auto()
    NEXT_PLAYER_IS_STUCK = auto()
    AVOIDS_FOOT = auto()
    SHEDS_TILE = auto()
    HAS_NEXT_MOVE = auto()
    BLOCKS_ON_FOOT = auto()
    AVOIDS_BLOCK_ON_FOOT = auto()
    THEY_ARE_STUCK_ON_FOOT = auto()
    STRANDS_DOUBLE = auto()
    DRAWS_LESS = auto()
    THEY_DRAW_MORE = auto()
    GOES_OUT = auto()
    STOPS_GOING_OUT = auto()


class Contrast(Enum):
    """What the better move visibly does with some number, and the worse move does not."""

    PLAYS_DOUBLE = auto()
    SAVES_DOUBLE = auto()
    KEEPS = auto()
    SPENDS = auto()
    CLOSES = auto()
    OPENS = auto()
    FEWER_ENDS = auto()
    MORE_ENDS = auto()
    PLAYS_TILE = auto()
    PLAYS_DOUBLE_BEFORE_TOE = auto()


ENDINGS = Kind.GOES_OUT, Kind.STOPS_GOING_OUT
_LESS_IS_BETTER = {
    Kind.AVOIDS_BLOCK_AT_ONCE,
    Kind.AVOIDS_FOOT,
    Kind.SHEDS_TILE,
    Kind.HAS_NEXT_MOVE,
    Kind.AVOIDS_BLOCK_ON_FOOT,
    Kind.DRAWS_LESS,
    Kind.STOPS_GOING_OUT,
}
_TOWARDS_A_FOOT = [
    Contrast.PLAYS_DOUBLE,
    Contrast.SAVES_DOUBLE,
    Contrast.OPENS,
    Contrast.SPENDS,
    Contrast.KEEPS,
    Contrast.MORE_ENDS,
]
_AWAY_FROM_A_FOOT = [
    Contrast.PLAYS_DOUBLE_BEFORE_TOE,
    Contrast.SAVES_DOUBLE,
    Contrast.KEEPS,
    Contrast.CLOSES,
    Contrast.FEWER_ENDS,
]
_CONTRASTS = {
    Kind.AVOIDS_FOOT: _AWAY_FROM_A_FOOT,
    Kind.AVOIDS_BLOCK_ON_FOOT: _AWAY_FROM_A_FOOT,
    Kind.BLOCKS_ON_FOOT: _TOWARDS_A_FOOT,
    Kind.THEY_ARE_STUCK_ON_FOOT: _TOWARDS_A_FOOT,
    Kind.SHEDS_TILE: [Contrast.OPENS, Contrast.MORE_ENDS],
    Kind.STRANDS_DOUBLE: [Contrast.CLOSES, Contrast.FEWER_ENDS],
}
"""The contrasts that can bring a mechanism about, the most direct first."""
_IMMEDIATE = {
    Kind.BLOCKS_AT_ONCE,
    Kind.AVOIDS_BLOCK_AT_ONCE,
    Kind.NEXT_PLAYER_IS_STUCK,
}
_OF_OWN_HAND = {Kind.AVOIDS_FOOT, Kind.SHEDS_TILE, Kind.HAS_NEXT_MOVE, Kind.DRAWS_LESS}
_OF_THEIR_HANDS = {Kind.THEY_ARE_STUCK_ON_FOOT, Kind.STRANDS_DOUBLE, Kind.THEY_DRAW_MORE}


@dataclass(frozen=True, eq=False)
class Mechanism:
    kind: Kind
    counts: Array = field(repr=False)
    """By move, batch and deal: how many times it happened."""
    tile: Tile | None = None
    """The tile that is left in a hand, or the double of the foot."""
    contrast: Contrast | None = None
    number: int = 0
    """The number that the contrast is about."""
    is_passing: bool = False
    """Whether the player who is stuck passes, and does not draw."""

    @property
    def means(self) -> tuple[float, float]:
        """The mean count after the better move, and after the worse."""
        return float(self.counts[0].mean()), float(self.counts[1].mean())

    @property
    def chances(self) -> tuple[float, float]:
        """How often it happens at all after the better move, and after the worse."""
        return float((self.counts[0] > 0).mean()), float((self.counts[1] > 0).mean())

    @property
    def success_rate(self) -> float:
        """How often the better move brings it about, or prevents it if that is the aim."""
        return 1 - self.chances[0] if self.kind in _LESS_IS_BETTER else self.chances[0]

    @property
    def changes(self) -> Array:
        """By batch and deal, how far the count changes in the better move's favour."""
        change = self.counts[0].astype(float) - self.counts[1]
        return np.asarray(-change if self.kind in _LESS_IS_BETTER else change)

    @property
    def is_visible(self) -> bool:
        return self.contrast is not None or self.kind in _IMMEDIATE

    @property
    def is_shown_by_samples(self) -> bool:
        by_batch = self.changes.mean(axis=-1)
        return by_batch.mean() >= _SMALLEST_CHANGE and is_clear(by_batch, _STANDARD_ERRORS)

    def credit(self, gaps: Array) -> float:
        """Estimate how much of the mean gap comes from it, by regression through the origin."""
        changes = self.changes
        return float(changes.mean() * (changes * gaps).sum() / (changes**2).sum())


class Mechanisms:
    """The ways in which the round clearly goes differently after the better of two moves."""

    def __init__(self, view: View, better: Move, worse: Move, traces: Traces) -> None:
        self._view = view
        self._moves = better, worse
        self._traces = traces
        self._is_out: Array = traces.flags & WENT_OUT != 0
        self._is_blocked = ~self._is_out.any(axis=0)
        candidates = [*self._of_ending(), *self._of_turns(), *self._of_feet(), *self._of_tiles()]
        self._found = [each for each in candidates if each.is_shown_by_samples]

    def behind(self, cause: Cause | None, gaps: Array) -> list[Mechanism]:
        """Name at most two: what starts the gain, and how it changes who goes out.

        `gaps` are that cause's, in points. Without a cause, they are in the chance of winning.
        """
        if gaps.mean() <= 0:
            return []
        shares = {
            each: min(
                (self._credit(each, cause, gaps) if cause else each.credit(gaps)) / gaps.mean(), 1.0
            )
            for each in self._found
            if _can_explain(each, cause)
        }
        shares = {
            each: share
            for each, share in shares.items()
            if share >= (_SOME_OF_THE_PART if each.is_visible else _MUCH_OF_THE_PART)
        }

        def rank(each: Mechanism) -> tuple[float, int]:
            return round(_score(each, shares[each]), 1), -each.kind.value

        start = max((each for each in shares if each.kind not in ENDINGS), key=rank, default=None)
        ending = max((each for each in shares if each.kind in ENDINGS), key=rank, default=None)
        if start and ending and ending.changes.mean() < _LARGE_CHANGE:
            ending = None
        return [each for each in (start, ending) if each]

    def most_visible(self, gaps: Array) -> Mechanism | None:
        """Find the one with a contrast that goes with most of the whole gap, in points."""
        credits = {each: self._credit(each, None, gaps) for each in self._found if each.contrast}
        best = max(credits, key=credits.__getitem__, default=None)
        return best if best and credits[best] >= _A_LITTLE_OF_THE_GAP * gaps.mean() > 0 else None

    def _credit(self, mechanism: Mechanism, cause: Cause | None, gaps: Array) -> float:
        """Credit it with points. Regression alone gives them all to a count that always differs."""
        credit = mechanism.credit(gaps)
        rules = self._view.rules
        change = float(mechanism.changes.mean())
        opponents = self._view.players - 1
        missed_turn = _TILES_A_MISSED_TURN * total_cost(rules) / len(rules.tiles)
        endings = [each.credit(gaps) for each in self._found if each.kind in ENDINGS]
        through_ending = max([0.0, *endings])
        match mechanism.kind, mechanism.tile:
            case Kind.SHEDS_TILE, Tile() as tile:
                instead = 0.0 if cause is Cause.OWN_DOUBLE_BLANK else self._left_instead()
                return change * rules.cost(tile) - instead
            case Kind.STRANDS_DOUBLE, Tile() as tile:
                return change * rules.cost(tile) / opponents
            case Kind.NEXT_PLAYER_IS_STUCK, _:
                direct = change * missed_turn / opponents if cause is Cause.THEIR_PIPS else 0.0
                return min(credit, direct + through_ending)
            case Kind.HAS_NEXT_MOVE, _:
                return min(credit, change * missed_turn + through_ending)
        return credit

    def _left_instead(self) -> float:
        """Return the mean pips of the worse move's tile that the better move leaves in the hand."""
        view = self._view
        worse = self._moves[1]
        if worse == KEEP or worse.tile == DOUBLE_BLANK:
            return 0.0
        is_left = self._traces.last_hands[view.seat, ranking(view.rules)(worse.tile), 0]
        return float(is_left.mean() * worse.cost)

    def _of_ending(self) -> Iterator[Mechanism]:
        view = self._view
        yield Mechanism(Kind.GOES_OUT, self._is_out[view.seat])
        yield Mechanism(Kind.STOPS_GOING_OUT, self._is_out[opponents_of(view)].max(axis=0))
        later_moves = (self._traces.choices != 0).sum(axis=0)
        toes = [(view.board if m == KEEP else view.board.after(m)).toes_left for m in self._moves]
        at_once = self._is_blocked & (later_moves < np.maximum(toes, 1)[:, None, None])
        yield Mechanism(Kind.BLOCKS_AT_ONCE, at_once)
        yield Mechanism(Kind.AVOIDS_BLOCK_AT_ONCE, at_once)

    def _of_turns(self) -> Iterator[Mechanism]:
        traces = self._traces
        own = self._own_turns()
        for is_passing, counts in (False, traces.draws), (True, traces.passes):
            for kind, turn in (Kind.NEXT_PLAYER_IS_STUCK, 0), (Kind.HAS_NEXT_MOVE, own.start):
                is_stuck = counts[turn : turn + 1].sum(axis=0) > 0
                yield Mechanism(kind, is_stuck, is_passing=is_passing)
        own_draws = traces.draws[own].sum(axis=0)
        yield Mechanism(Kind.DRAWS_LESS, own_draws)
        yield Mechanism(Kind.THEY_DRAW_MORE, traces.draws.sum(axis=0) - own_draws)

    def _of_feet(self) -> Iterator[Mechanism]:
        traces = self._traces
        view = self._view
        for n in range(view.highest + 1):
            double = Tile(n, n)
            if double in view.played and n != view.foot:
                continue
            is_dead = self._is_blocked & (traces.last_foot == n)
            yield self._about(Kind.BLOCKS_ON_FOOT, is_dead, double)
            yield self._about(Kind.AVOIDS_BLOCK_ON_FOOT, is_dead, double)
            is_on_foot = traces.feet == n
            for is_passing, counts in (False, traces.draws), (True, traces.passes):
                on_foot = counts * is_on_foot
                own = on_foot[self._own_turns()].sum(axis=0)
                theirs = on_foot.sum(axis=0) - own
                yield self._about(Kind.AVOIDS_FOOT, own, double, is_passing=is_passing)
                yield self._about(
                    Kind.THEY_ARE_STUCK_ON_FOOT, theirs, double, is_passing=is_passing
                )

    def _of_tiles(self) -> Iterator[Mechanism]:
        view = self._view
        rank = ranking(view.rules)
        left = self._traces.last_hands
        for tile in dict.fromkeys([*view.hand, DOUBLE_BLANK]):
            is_left = left[view.seat, rank(tile)]
            if tile == self._moves[0].tile:
                yield Mechanism(Kind.SHEDS_TILE, is_left, tile, Contrast.PLAYS_TILE)
            else:
                yield self._about(Kind.SHEDS_TILE, is_left, tile)
        for tile in sorted(each for each in view.unseen_tiles if each.is_double):
            is_left = left[opponents_of(view), rank(tile)].max(axis=0)
            yield self._about(Kind.STRANDS_DOUBLE, is_left, tile)

    def _own_turns(self) -> slice:
        return slice(self._view.players - 1, None, self._view.players)

    def _about(
        self, kind: Kind, counts: Array, tile: Tile, *, is_passing: bool = False
    ) -> Mechanism:
        """Make a mechanism, with the first contrast on the tile's numbers that can explain it."""
        view = self._view
        contrasts = _CONTRASTS[kind]
        has_spare_toes = view.held(tile.high) - (tile in view.hand) > view.toes
        if contrasts is _AWAY_FROM_A_FOOT and has_spare_toes:
            contrasts = [each for each in contrasts if each is not Contrast.KEEPS]
        for contrast in contrasts:
            for number in tile:
                if contrast in _contrasts_on(number, view, *self._moves):
                    return Mechanism(kind, counts, tile, contrast, number, is_passing)
        return Mechanism(kind, counts, tile, is_passing=is_passing)


def _score(mechanism: Mechanism, share: float) -> float:
    """Rate a mechanism by the share that it explains, and by how plainly a player can see it."""
    if mechanism.kind not in _IMMEDIATE:
        return share if mechanism.is_visible else _DISCOUNT_WITHOUT_CONTRAST * share
    is_usual = mechanism.changes.mean() >= _USUAL_CHANGE
    return 1.0 if is_usual and share >= _MUCH_OF_THE_PART else _DISCOUNT_IF_RARE * share


def _contrasts_on(n: int, view: View, better: Move, worse: Move) -> set[Contrast]:
    double = Tile(n, n)
    if better.tile == double:
        spends_a_toe = n in worse.tile
        return {Contrast.PLAYS_DOUBLE, *[Contrast.PLAYS_DOUBLE_BEFORE_TOE] * spends_a_toe}
    if worse.tile == double:
        return {Contrast.SAVES_DOUBLE}
    found = set()
    if (n in better.tile) != (n in worse.tile):
        found.add(Contrast.SPENDS if n in better.tile else Contrast.KEEPS)
    ends, rival_ends = (
        (view.board if move == KEEP else view.board.after(move)).ends[n] for move in (better, worse)
    )
    if ends < rival_ends:
        found.add(Contrast.FEWER_ENDS if ends else Contrast.CLOSES)
    if ends > rival_ends:
        found.add(Contrast.MORE_ENDS if rival_ends else Contrast.OPENS)
    return found


def _can_explain(mechanism: Mechanism, cause: Cause | None) -> bool:
    """Rule out a mechanism that only happens alongside a cause, such as one about other hands."""
    kind = mechanism.kind
    is_about_a_tile = kind in (Kind.SHEDS_TILE, Kind.STRANDS_DOUBLE)
    is_about_blank = is_about_a_tile and mechanism.tile == DOUBLE_BLANK
    match cause:
        case None:
            return True
        case Cause.OWN_DOUBLE_FINISH | Cause.THEIR_DOUBLE_FINISH:
            return False
        case Cause.OWN_DOUBLE_BLANK | Cause.OWN_PIPS if kind in _OF_THEIR_HANDS:
            return False
        case Cause.THEIR_DOUBLE_BLANK | Cause.THEIR_PIPS if kind in _OF_OWN_HAND:
            return False
        case Cause.OWN_PIPS | Cause.THEIR_PIPS:
            return not is_about_blank
        case _ if mechanism.tile == DOUBLE_BLANK and not is_about_a_tile:
            return False  # the foot of 0-0 is a result of playing it
        case _:
            return not is_about_a_tile or (is_about_blank and mechanism.is_visible)

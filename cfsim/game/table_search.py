"""Searching for the played tiles that a view leaves out, such that legal moves can produce them."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import NamedTuple, TypeVar

from cfsim.game.board import Board
from cfsim.game.board_counts import feet_on_table, missing_ends, possible_yards, unexplained_ends
from cfsim.game.layouts import Layout
from cfsim.game.openings import is_opening_fixed, scheduled_doubles
from cfsim.game.position import known_facts
from cfsim.game.tiles import Tile
from cfsim.game.view import View, numbers_lacked

T = TypeVar("T")

_ATTEMPTS = 100
_NEAR_ATTEMPTS = 10  # after which any possible yard may be tried
_STEPS = 250  # of one attempt
_CHANCE_OF_A_WORSE_STEP = 0.02  # lets the search escape a local minimum
_PRIORITY_OF_LACKED = 0.3  # subtracted from a tile's random sort key, which is from 0 to 1
_PRIORITY_OF_NAMED = 0.7  # the same, for a toe that the view names


class GuessedTable(NamedTuple):
    view: View
    """With every tile on the table named."""
    is_reachable: bool
    """False if the search failed. The table then has the right number of tiles, and no more."""
    attempts: int


def guess_table(
    view: View, likely_yard: int, rng: random.Random, *, is_yard_known: bool
) -> GuessedTable:
    """Guess the tiles on the table. An unknown yard stays as close to `likely_yard` as it can."""
    unseen = _shuffled_unseen(view, rng)
    openings = [each for each in _possible_openings(view) if each not in view.hand]
    openings.sort(key=lambda _: rng.random())
    has_failed_before = not known_facts(view).is_reachable
    attempts = 0 if has_failed_before else _ATTEMPTS
    for attempt, opening in enumerate(islice(cycle(openings), attempts)):
        whole = replace(view, board=_whole_board(view, likely_yard, rng))
        yards = _yards_to_try(whole, likely_yard if is_yard_known else None)
        if not yards:
            continue
        # Each attempt may stray further from the likely yard.
        by_nearness = sorted(yards, key=lambda yard: abs(yard - likely_yard))
        near = by_nearness[: 1 + attempt * len(yards) // _NEAR_ATTEMPTS]
        yards = range(min(near), max(near) + 1)
        tiles = _tiles_for(whole, opening, unseen, yards, _pick(near, rng), rng)
        if tiles is not None:
            return GuessedTable(
                _with_played(whole, [t for t in unseen if t in tiles]), True, attempt + 1
            )
        unseen = _shuffled_unseen(view, rng)
    return GuessedTable(
        _with_played(view, _rough_guess(view, unseen, likely_yard)), False, attempts
    )


def _lacks_its_ends(view: View) -> bool:
    """Say whether a view gives only a foot, which cannot be all that is open."""
    return not any(view.board.ends) and view.toes_left != view.rules.opening_arms


def _yards_to_try(view: View, known: int | None) -> range:
    yards = possible_yards(view.rules, view.board, view.hand_sizes)
    if known is not None:
        return range(known, known + 1) if known in yards else range(0)
    largest = min(yards.stop - 1, _outside_hands(view) - len(view.played))
    reserve = min(view.rules.yard_reserve, largest)  # the reserve is hardly ever drawn
    return range(max(yards.start, reserve), largest + 1)


def _outside_hands(view: View) -> int:
    return len(view.rules.tiles) - sum(view.hand_sizes)


def _with_played(view: View, more: Sequence[Tile]) -> View:
    played = (*view.played, *more)
    return replace(view, played=played, yard_size=_outside_hands(view) - len(played))


def _shuffled_unseen(view: View, rng: random.Random) -> list[Tile]:
    """Shuffle the unseen tiles, so that those that an opponent lacks tend to come first.

    Putting those on the table leaves that opponent enough others.
    """
    lacked = frozenset().union(*numbers_lacked(view).still)

    def place(tile: Tile) -> float:
        return rng.random() if lacked.isdisjoint(tile) else rng.random() - _PRIORITY_OF_LACKED

    return sorted(sorted(view.unseen_tiles), key=place)


def _possible_openings(view: View) -> list[Tile]:
    rules = view.rules
    if not is_opening_fixed(rules):
        return [tile for tile in rules.tiles if tile.is_double]
    if not known_facts(view).has_round:
        return sorted(set(scheduled_doubles(rules, rules.round_count)))
    return [view.opening_doubles[-1]]


def _whole_board(view: View, yard: int, rng: random.Random) -> Board:
    """Add the ends that a view must have left out: repeats, or all those behind a foot."""
    rules = view.rules
    if not _lacks_its_ends(view):
        listed = sorted(view.board.open_numbers)
        repeats = [_pick(listed, rng) for _ in range(missing_ends(rules, view.board.places))]
        return _with_ends(view.board, repeats)
    most_feet = min((_outside_hands(view) - yard) // (rules.toes + 1), rules.set)
    feet = _pick(range(most_feet + 1), rng)
    showing = [n for tile in rules.tiles if tile not in view.hand for n in tile if n != view.foot]
    count = rules.opening_arms + feet * (rules.toes - 1) - view.toes_left
    return _with_ends(view.board, [_pick(showing, rng) for _ in range(count)])


def _with_ends(board: Board, more: list[int]) -> Board:
    return replace(board, ends=tuple(count + more.count(n) for n, count in enumerate(board.ends)))


def _tiles_for(
    view: View,
    opening: Tile,
    unseen: Sequence[Tile],
    yards: range,
    first_yard: int,
    rng: random.Random,
) -> set[Tile] | None:
    """Make one attempt at the tiles of a table that opened with a given double."""
    rules = view.rules
    feet = feet_on_table(rules, view.board.places)
    outside_hands = _outside_hands(view)
    sizes = range(outside_hands - yards.stop + 1, outside_hands - yards.start + 1)
    if feet is None:
        return None
    may_be_laid = unseen if sizes[-1] > len(view.played) else []
    foot = _unfinished_foot(view, opening, may_be_laid, rng)
    if foot is None:
        return None
    known = {*view.played, opening, *foot}
    if opening in foot:
        is_all = len(known) == len(foot) and view.board.places == rules.opening_arms
        return known if is_all and len(known) in sizes else None
    free = [tile for tile in may_be_laid if tile not in known]
    doubles = None if rules.toes == 1 else 1 + feet - sum(tile.is_double for tile in known)
    first_guess = _first_guess(free, outside_hands - first_yard - len(known), doubles)
    if first_guess is None or len(known) + len(first_guess) not in sizes:
        return None
    # An unfinished foot was laid last, so the rest is a table on which its number was open.
    ends = list(view.board.ends)
    for tile in foot:
        ends[tile.other_half(view.foot)] += 1 if tile.is_double else -1
    layout = Layout(rules, opening, ends, [*known.difference(foot), *first_guess])
    sizes = range(sizes.start - len(foot), sizes.stop - len(foot))
    search = _LocalSearch(layout, free, sizes, rng, keeps_doubles=doubles is not None)
    return layout.tiles.union(foot) if search.succeeds() else None


def _unfinished_foot(
    view: View, opening: Tile, unseen: Sequence[Tile], rng: random.Random
) -> list[Tile] | None:
    """Choose the tiles of the foot that is being filled: its double, and toes that show ends."""
    if not view.toes_left:
        return []
    double = Tile(view.foot, view.foot)
    filled = (view.rules.opening_arms if double == opening else view.toes) - view.toes_left
    fitting = [Tile.of(view.foot, n) for n in sorted(view.board.open_numbers - {view.foot})]
    toes = [tile for tile in fitting if tile in view.played or tile in unseen]
    toes.sort(key=lambda tile: rng.random() - _PRIORITY_OF_NAMED * (tile in view.played))
    return [double, *toes[:filled]] if 0 <= filled <= len(toes) else None


def _first_guess(free: Sequence[Tile], count: int, doubles: int | None) -> list[Tile] | None:
    """Take about `count` tiles, with exactly `doubles` doubles if that number is known."""
    if doubles is None:
        return list(free[: max(count, 0)])
    taken = [tile for tile in free if tile.is_double][:doubles]
    if len(taken) != doubles:
        return None
    return taken + [tile for tile in free if not tile.is_double][: max(count - doubles, 0)]


def _rough_guess(view: View, unseen: Sequence[Tile], yard: int) -> list[Tile]:
    """Take as many tiles as the counts need, starting with some that show the open ends."""
    showing: list[Tile] = []
    for number in unexplained_ends(view.board, view.played):
        fitting = (t for t in unseen if number in t and not t.is_double and t not in showing)
        showing += islice(fitting, 1)
    count = _outside_hands(view) - yard - len(view.played)
    return list(dict.fromkeys([*showing, *unseen]))[:count]


class _LocalSearch:
    """Changes which of the `free` tiles a layout has, until it can be laid.

    Its size stays among `sizes`. With `keeps_doubles`, so does its number of doubles.
    """

    def __init__(
        self,
        layout: Layout,
        free: Sequence[Tile],
        sizes: range,
        rng: random.Random,
        *,
        keeps_doubles: bool,
    ) -> None:
        self._layout = layout
        self._free = free
        self._sizes = sizes
        self._rng = rng
        self._keeps_doubles = keeps_doubles
        self._showing: defaultdict[int, list[Tile]] = defaultdict(list)
        for tile in free:
            for number in set(tile):
                self._showing[number].append(tile)

    def succeeds(self) -> bool:
        for step in range(_STEPS if self._free else 0):
            if self._layout.can_be_laid():
                return True
            self._step(may_resize=step > _STEPS // 2)
        return self._layout.can_be_laid()

    def _step(self, *, may_resize: bool) -> None:
        layout = self._layout
        rng = self._rng
        before = layout.mismatch
        numbers = layout.mismatched_numbers() or list(self._showing)
        tile = _pick(self._showing[_pick(numbers, rng)] or self._free, rng)
        near = self._showing[_pick([*tile, _pick(numbers, rng)], rng)]
        choices = self._partners(tile, near), self._partners(tile, self._free)
        layout.toggle(tile)
        is_size_allowed = len(layout.tiles) in self._sizes and not self._is_counted(tile)
        if may_resize and is_size_allowed and layout.mismatch < before:
            return
        partners = [_pick(each, rng) for each in choices if each]
        if partners:
            partner = min(partners, key=self._mismatch_with)
            layout.toggle(partner)
            if layout.mismatch <= before or not before or rng.random() < _CHANCE_OF_A_WORSE_STEP:
                return
            layout.toggle(partner)
        layout.toggle(tile)

    def _mismatch_with(self, toggled: Tile) -> int:
        self._layout.toggle(toggled)
        mismatch = self._layout.mismatch
        self._layout.toggle(toggled)
        return mismatch

    def _partners(self, tile: Tile, among: Sequence[Tile]) -> list[Tile]:
        """List the tiles that can change places with one."""
        laid = self._layout.tiles
        kind = self._is_counted(tile)
        return [t for t in among if (t in laid) != (tile in laid) and self._is_counted(t) == kind]

    def _is_counted(self, tile: Tile) -> bool:
        return self._keeps_doubles and tile.is_double


def _pick(items: Sequence[T], rng: random.Random) -> T:
    """Choose one. Only `random()` gives the same numbers in every version of Python."""
    return items[int(rng.random() * len(items))]

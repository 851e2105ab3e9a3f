"""Rounds that each go on to one seat's next real choice, and are dealt afresh when they end.

The learner has seat 0. A lane whose choice has come is held, by making its round look finished,
while the others go round the table again.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numba
import numpy as np

from cfsim.arrays import Array
from cfsim.engine.dealing import deal, shuffle
from cfsim.engine.games import round_code
from cfsim.engine.kernels import set_kernel, state_at
from cfsim.engine.layout import layout
from cfsim.engine.policies import asking_code
from cfsim.engine.state import Policy, new_state
from cfsim.engine.stepping import Turn, answer_all, plays_to_a_wait
from cfsim.engine.turns import score_round, start_round
from cfsim.errors import CfsimError
from cfsim.game.rules import Rules
from cfsim.simd.memory import EVERY_BLOCK, LANES, Block, State
from cfsim.simd.phases import phase
from cfsim.simd.scalars import bit_count, lowest_place, unchecked

_OF_A_ROUND = "open ends toes_left passes_left first_seat drawn last_double unplayed"
_OF_A_ROUND += " yard_pairs deal_key hands lacked still_lacked declined latest"
_BY_SEAT = "hands", "lacked", "still_lacked", "declined"
WAIT = -1
"""In place of an action, it leaves a round as it stands."""
_MOST_CIRCUITS = 100_000
_CURSOR, _DEALS, _SEED = range(3)  # of the spare state


class Episodes:
    """Its arrays have a row for each round in play, and are overwritten by each step."""

    def __init__(
        self,
        rules: Rules,
        opponents: Sequence[Policy],
        answerers: Sequence[Any],
        count: int,
        size: int,
    ) -> None:
        """An observation has `size` numbers."""
        players = len(opponents) + 1
        states = -(-count // LANES)
        self._policies = [Policy(asking_code(rules.set, sees_forced_moves=False)), *opponents]
        self._rules = rules
        self._answerers = [None, *answerers]
        self._count = count
        self._spare, *self._states = (
            new_state(rules, players, self._policies) for _ in range(states + 1)
        )
        for state in self._spare, *self._states:
            state["hand_sizes"] = rules.tiles_dealt(players)
            state["stops_at"] = 1
            state["is_used"] = 1
            state["yard_start"] = players * rules.tiles_dealt(players)
            state["policy_at"][:players] = np.arange(players)[:, None]
            state["policies_at"][:players] = 1 << np.arange(players)
        self._cells = _cells_of_a_lane(rules.set, players)
        self._held = np.zeros(count, np.int64)
        self._supply = np.zeros(3, np.uint64)
        self.observations, self.final_observations = np.zeros((2, count, size), np.float32)
        self.masks = np.zeros((count, (rules.set + 1) ** 2), bool)
        self.rewards = np.zeros(count, np.float32)
        self.ended = np.zeros(count, bool)

    def reset(self, seed: int) -> None:
        self.deal_afresh(np.ones(self._count, bool), seed)

    def deal_afresh(self, chosen: Array, seed: int | None = None) -> None:
        """Abandon the chosen rounds for new ones, which a `seed` fixes."""
        if seed is not None:
            self._supply[:] = LANES, 0, seed
        self._held[chosen] = 0  # and a lane that is not held looks finished
        self._advance(is_first=True)

    def saved(self) -> list[Array]:
        """Copy all that changes in play, for `restore`."""
        return [array.copy() for array in self._changing()]

    def restore(self, saved: Sequence[Array]) -> None:
        """Take up what other episodes of the same kind `saved`, perhaps in another process."""
        states = self._spare, *self._states
        addresses = [(state["policies"].copy(), state["parameters"].copy()) for state in states]
        for array, contents in zip(self._changing(), saved, strict=True):
            array[:] = contents
        for state, (policies, parameters) in zip(states, addresses, strict=True):
            state["policies"] = policies
            state["parameters"] = parameters

    def _changing(self) -> list[Array]:
        memory = [state.bytes for state in (self._spare, *self._states)]
        return [
            *memory,
            self._held,
            self._supply,
            self.observations,
            self.final_observations,
            self.masks,
        ]

    def step(self, actions: Array) -> None:
        """Each is the number covered times the count of numbers, plus the number shown."""
        act = _kernels(self._rules.set)[0]
        for first, state in zip(range(0, self._count, LANES), self._states, strict=True):
            act(state.address, actions[first : first + LANES], self._held[first : first + LANES])
        self._advance(is_first=False)

    def _advance(self, *, is_first: bool) -> None:
        settle = _kernels(self._rules.set)[1]
        play = round_code(self._rules.set)
        self.rewards[:] = 0
        self.ended[:] = is_first
        by_lane = (
            self._held,
            self.observations,
            self.final_observations,
            self.masks,
            self.rewards,
            self.ended,
        )
        for first, state in zip(range(0, self._count, LANES), self._states, strict=True):
            own = [each[first : first + LANES] for each in by_lane]
            memory = state.bytes, self._spare.bytes, self._cells
            for circuit in range(_MOST_CIRCUITS):
                while (circuit or not is_first) and plays_to_a_wait(play, state) and state["place"]:
                    answer_all([turn := Turn(state, self._rules, None)], self._answerers)
                    turn.close()
                if settle(state.address, self._spare.address, self._supply, *memory, *own):
                    break
            else:
                raise CfsimError("These rules never leave the learner a choice. Deal more tiles.")


def _cells_of_a_lane(highest: int, players: int) -> Array:
    """For each byte of lane 0 that a round needs: its offset, and how far on the next lane's is."""
    schema = layout(highest)
    cells = []
    for name in _OF_A_ROUND.split():
        field = schema.fields[name]
        shape = (
            (players, *field.shape[1:])
            if name in _BY_SEAT
            else ()
            if name == "latest"
            else field.shape
        )
        size = field.dtype.itemsize
        starts = schema.offsets[name] + size * LANES * np.arange(np.prod(shape, dtype=int))
        cells += [(start + byte, size) for start in starts for byte in range(size)]
    return np.array(cells, np.int64)


def _act(address: int, actions: Array, held: Array) -> None:
    state = state_at(address)
    for lane in range(len(actions)):
        if actions[lane] == WAIT:
            continue
        covers, shows = divmod(actions[lane], len(state.numbers))
        high = max(covers, shows)
        low = min(covers, shows)
        state.tile[lane] = state.rank_of[high * (high + 1) // 2 + low]
        state.covers[lane] = 1 << covers
        state.passes_left[lane] = held[lane]
        held[lane] = 0


@phase
def _deal_and_start(state: Block) -> None:
    shuffle(state)
    deal(state)
    start_round(state)


_score_round = phase(score_round)


@unchecked
def _deal_spare(spare: State, supply: Array) -> None:
    """Its rounds follow each other as a game's do, and the first seat takes turns."""
    dealt = np.int64(supply[_DEALS])
    for lane in range(LANES):
        # Any key will do, since the shuffle mixes it.
        spare.deal_key[lane] = supply[_SEED] + np.uint64(dealt * LANES + lane) * np.uint64(
            0xD1342543DE82EF95
        )
    spare.round = dealt % spare.round_count
    spare.lead_seat = (
        dealt + dealt // spare.round_count * (spare.round_count % spare.players == 0)
    ) % spare.players
    _deal_and_start(spare)
    supply[_CURSOR] = 0
    supply[_DEALS] = dealt + 1


@unchecked
def _observe(state: State, lane: int, out: Array) -> None:
    """As `envs.observations.observation` does, for a round that stands alone."""
    tiles = len(state.latest)
    numbers = len(state.numbers)
    players = np.int64(state.players)
    for place in range(len(out)):
        out[place] = 0
    for word in range(len(state.all_tiles)):
        played = np.int64(state.all_tiles[word]) & ~np.int64(state.unplayed[word, lane])
        for start, bits in (0, np.int64(state.hands[0, word, lane])), (tiles, played):
            while bits:
                rank = 16 * word + lowest_place(bits)
                bits = bits & bits - 1
                high = np.int64(state.high[rank])
                out[start + high * (high + 1) // 2 + state.low[rank]] = 1
    at: Any = 2 * tiles
    for plane in range(len(state.ends)):
        _add_bits(out, at, state.ends[plane, lane], 1 << plane)
    _add_bits(out, at + numbers, state.open[lane], 1)
    at += 2 * numbers
    out[at] = state.toes_left[lane]
    out[at + 1] = state.deck_size - state.drawn[lane]
    for seat in range(players):
        for word in range(len(state.all_tiles)):
            out[at + 2 + seat] += bit_count(state.hands[seat, word, lane])
    for seat in range(1, players):
        start = at + 2 + players + 2 * numbers * (seat - 1)
        _add_bits(out, start, state.lacked[seat, lane], 1)
        _add_bits(out, start + numbers, state.still_lacked[seat, lane], 1)


@unchecked
def _add_bits(out: Array, start: int, numbers: int, amount: int) -> None:
    bits = np.int64(numbers)
    while bits:
        out[start + lowest_place(bits)] += amount
        bits &= bits - 1


@unchecked
def _mask(state: State, lane: int, out: Array) -> None:
    numbers = len(state.numbers)
    playable = np.int64(state.open[lane])
    for place in range(len(out)):
        out[place] = False
    for word in range(len(state.all_tiles)):
        bits = np.int64(state.legal[word, lane])
        while bits:
            rank = 16 * word + lowest_place(bits)
            bits = bits & bits - 1
            high = np.int64(state.high[rank])
            low = np.int64(state.low[rank])
            out[high * numbers + low] = playable >> high & 1
            out[low * numbers + high] = playable >> low & 1


def _settle(
    address: int,
    spare_address: int,
    supply: Array,
    memory: Array,
    spare_memory: Array,
    cells: Array,
    held: Array,
    observations: Array,
    final_observations: Array,
    masks: Array,
    rewards: Array,
    ended: Array,
) -> bool:
    """At the learner's turn. True once every lane is held."""
    state = state_at(address)
    spare = state_at(spare_address)
    all_held = True
    players = np.int64(state.players)
    no_tile = len(state.latest)
    _score_round(state)
    for lane in range(len(held)):
        state.first_seat[lane] = 0
        if held[lane] or state.asked[lane] or not state.passes_left[lane]:
            state.tile[lane] = no_tile
        if not held[lane] and state.asked[lane] and state.passes_left[lane]:
            _observe(state, lane, observations[lane])
            _mask(state, lane, masks[lane])
            held[lane] = state.passes_left[lane]
            state.passes_left[lane] = 0
        elif not held[lane] and not state.passes_left[lane]:
            if not ended[lane]:  # or it was dealt, and ended, with no choice for the learner
                ended[lane] = True
                total = np.int64(0)
                for seat in range(players):
                    total += np.int64(state.points[seat, lane]) - np.int64(state.points[0, lane])
                rewards[lane] = total / (players - 1)
                _observe(state, lane, final_observations[lane])
            if supply[_CURSOR] == LANES:
                _deal_spare(spare, supply)
            source = np.int64(supply[_CURSOR])
            supply[_CURSOR] = source + 1
            for cell in range(len(cells)):
                offset = cells[cell, 0]
                size = cells[cell, 1]
                memory[offset + lane * size] = spare_memory[offset + source * size]
            state.first_seat[lane] = spare.first_seat[source] or players  # this turn is past
        state.asked[lane] = 0
        all_held &= held[lane] != 0
    state.seat = state.place = state.step = state.turns_in_sight = 0
    state.any_asked = False
    state.busy = EVERY_BLOCK
    state.is_waiting = True
    return all_held


@cache
def _kernels(highest: int) -> tuple[Any, Any]:
    number = numba.int64
    ints = numba.int64[::1]
    bytes_ = numba.uint8[::1]
    floats = numba.float32
    memory = numba.uint64[::1], bytes_, bytes_, number[:, ::1]
    by_lane = (
        ints,
        floats[:, ::1],
        floats[:, ::1],
        numba.bool_[:, ::1],
        floats[::1],
        numba.bool_[::1],
    )
    return (
        set_kernel(_act, numba.void(number, ints, ints), highest),
        set_kernel(_settle, numba.bool_(number, number, *memory, *by_lane), highest),
    )

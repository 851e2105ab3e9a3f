"""Playing rounds out from a position: each lane has its own hidden tiles and its own first move."""

import math
from collections.abc import Iterator, Sequence
from typing import Protocol

import numba
import numpy as np

from cfsim.arrays import Array
from cfsim.engine.dealing import deal_hands, tiles_in_deck
from cfsim.engine.games import round_code
from cfsim.engine.kernels import set_kernel, state_at
from cfsim.engine.layout import HALF
from cfsim.engine.state import EVERY_PLACE, Policy, bits_of, new_state
from cfsim.engine.stepping import Answerer, Turn, answer_all, finish_round, plays_to_a_wait
from cfsim.game.rules import Rules, ranking
from cfsim.game.tiles import KEEP, Move
from cfsim.game.view import View, numbers_declined, numbers_lacked
from cfsim.simd.control import loop, when
from cfsim.simd.lanes import where
from cfsim.simd.memory import BLOCK, LANES, Block, Struct, rounded_up
from cfsim.simd.phases import phase

_TILE, _COVERS, _LUCK = range(3)  # the rows of what each lane starts with


@phase
def _take_up_position(state: Block) -> None:
    for block in state.blocks():
        deal_hands(block, 0, block.first_dealt)
        block.unplayed = block.all_tiles - tiles_in_deck(block, 0, block.first_dealt)
        for seat in loop(0, block.players):
            block.hands[seat] = block.dealt[seat]
            block.lacked[seat] = block.from_lacked[seat]
            block.still_lacked[seat] = block.from_still_lacked[seat]
            block.declined[seat] = block.from_declined[seat]
            block.totals[0][seat] = block.from_totals[seat]
        with when(block.keeps_order):
            for place in loop(0, block.tile_count):
                block.latest[place] = block.from_latest[place]
        block.open = block.from_open
        block.ends = block.from_ends
        toes_left = block.from_toes_left
        drawn = block.first_draw
        block.toes_left = toes_left
        block.drawn = drawn
        block.passes_left = where(block.first < block.lanes_used, block.passes_to_block, 0)
        block.worth = math.nan
    state.busy = (1 << (state.lanes_used + BLOCK - 1) // BLOCK) - 1


def _load(address: int, seat: int, decks: Array, starts: Array, start: int) -> None:
    """Fill the lanes from column `start` on, and leave the state waiting with their moves."""
    state = state_at(address)
    used = min(decks.shape[1] - start, LANES)
    state.lanes_used = used
    for k in range(len(decks)):
        for lane in range(used):
            state.deck[k, lane] = decks[k, np.uint64(start + lane)]
    for lane in range(used):
        state.tile[lane] = starts[_TILE, start + lane]
        state.covers[lane] = starts[_COVERS, start + lane]
        state.deal_key[lane] = starts[_LUCK, start + lane]
    state.seat = state.place = seat
    state.step = 0
    state.is_waiting = True
    _take_up_position(state)
    for lane in range(used):
        if state.covers[lane] == 0:  # whoever keeps a tile may hold anything
            state.still_lacked[seat, lane] = 0


class RolloutObserver(Protocol):
    """Follows rollouts, which are played in groups of up to `LANES`, one move after another."""

    def note_turn(self, turn: Turn, /) -> None:
        """See a turn after the first, once its tiles are drawn and its moves are chosen."""

    def note_end(self, state: Struct, /) -> None:
        """See a group's rounds once they are scored."""


class Rollouts:
    """Plays a position out on many decks. `answerers` make the choices that policies leave.

    `luck` picks the numbers behind `view.random()`.
    """

    def __init__(
        self,
        rules: Rules,
        players: int,
        policies: Sequence[Policy],
        answerers: Sequence[Answerer] = (),
        luck: int = 0,
    ) -> None:
        self._rules = rules
        self._policies = policies
        self._answerers = answerers
        self._next_luck = luck % 2**30
        state = new_state(rules, players, policies)
        self._state = state
        # A double that was set aside is in these decks, among the tiles that are out of play.
        state["deck_size"] = len(rules.tiles)
        state["drawable"] = max(len(rules.tiles) - rules.yard_reserve, 0)
        arrays = numba.uint8[:, ::1], numba.int32[:, ::1]
        signature = numba.void(numba.int64, numba.int64, *arrays, numba.int64)
        self._load = set_kernel(_load, signature, rules.set)

    def start_from(self, view: View, policy_of_seat: Sequence[int] | Array) -> None:
        """A seat may have a row of policies, each of which plays an equal run of the decks."""
        state = self._state
        seats = view.players
        self._seat = view.seat
        state["hand_sizes"][:seats] = view.hand_sizes
        state["first_dealt"] = len(self._rules.tiles) - sum(view.hand_sizes) - view.yard_size
        state["from_open"] = bits_of(view.playable)
        state["from_toes_left"] = view.toes_left
        for plane in range(len(state["from_ends"])):
            state["from_ends"][plane] = bits_of(
                n for n, c in enumerate(view.board.ends) if c >> plane & 1
            )
        shown = *numbers_lacked(view), numbers_declined(view)
        for name, by_seat in zip(("lacked", "still_lacked", "declined"), shown, strict=True):
            state[f"from_{name}"][:seats] = [bits_of(numbers) for numbers in by_seat]
        state["round"] = view.round
        state["from_totals"][:seats] = view.totals
        if state["keeps_order"]:
            latest = [high * HALF + low for high, low in reversed(view.played)]
            state["from_latest"][: len(latest)] = latest
        self._policy_of_seat = np.reshape(policy_of_seat, (seats, -1))
        state["policies_at"][:seats] = np.bitwise_or.reduce(1 << self._policy_of_seat, axis=1)

    def parameters_of(self, policy: int) -> Array:
        """A policy's parameters, which may be changed in place."""
        return np.asarray(self._state["parameters"][policy])

    def play(
        self, decks: Array, moves: Sequence[Move], observer: RolloutObserver | None = None
    ) -> Array:
        """Play each move out on each deck, and give points and flags by seat, move and deck.

        A deck is a column of ranks: the tiles out of play, each seat's hand, and the yard.
        """
        samples = decks.shape[1]
        count = len(moves) * samples
        lanes = np.arange(rounded_up(count, BLOCK)) % count
        choices = np.array([self._as_answer(move) for move in moves], np.int32)
        results = np.empty((2, self._state["players"], len(lanes)), np.int16)
        starts = np.vstack([choices.T.take(lanes // samples, axis=1), self._luck(lanes, samples)])
        state = self._state
        state["stops_at"] = EVERY_PLACE if observer or state["keeps_history"] else 0
        observe = observer.note_turn if observer else None
        worths = np.empty(len(lanes))
        for start in self._loaded(decks, lanes % samples, starts):
            finish_round(Turn(state, self._rules, None), self._answerers, observe)
            if observer:
                observer.note_end(state)
            part = slice(start, start + LANES)
            used = min(len(lanes) - start, LANES)
            for plane, name in zip(results, ("points", "flags"), strict=True):
                plane[:, part] = state[name][: len(plane), :used]
            worths[part] = state["worth"][:used]
        self.worths = worths[:count].reshape(len(moves), samples)
        """The result that a policy expected where it ended the round early, or else NaN."""
        return results[..., :count].reshape(2, -1, len(moves), samples)

    def choices(self, decks: Array) -> Array:
        """Give the number of the move that the seat to move chooses on each deck."""
        samples = decks.shape[1]
        lanes = np.arange(rounded_up(samples, BLOCK)) % samples
        starts = np.ones((3, len(lanes)), np.int32)  # any move but keeping; it is not made
        starts[_LUCK] = self._luck(lanes, samples)
        state = self._state
        state["stops_at"] = EVERY_PLACE
        chosen = []
        for _ in self._loaded(decks, lanes, starts):
            state["is_waiting"] = False
            plays_to_a_wait(round_code(self._rules.set), state)
            turn = Turn(state, self._rules, None)
            answer_all([turn], self._answerers)
            chosen.append(turn.chosen(np.arange(state["lanes_used"])))
            turn.close()
        return np.asarray(np.concatenate(chosen)[:samples])

    def _luck(self, lanes: Array, samples: int) -> Array:
        """Give each deck new luck, which is the same for every move."""
        luck = np.asarray(self._next_luck + lanes % samples, np.int32)
        self._next_luck += samples
        return luck

    def _loaded(self, decks: Array, deck_of_lane: Array, starts: Array) -> Iterator[int]:
        """Load one group of lanes after another, and yield the index of its first."""
        decks_by_lane = decks.take(deck_of_lane, axis=1)
        seats, runs = self._policy_of_seat.shape
        policy_at = self._policy_of_seat.take(deck_of_lane * runs // decks.shape[1], axis=1)
        for start in range(0, len(deck_of_lane), LANES):
            group = policy_at[:, start : start + LANES]
            self._state["policy_at"][:seats, : group.shape[1]] = group
            self._load(self._state.address, self._seat, decks_by_lane, starts, start)
            yield start

    def _as_answer(self, move: Move) -> tuple[int, int]:
        """Return a move as the state's `tile` and `covers`."""
        if move == KEEP:
            return len(self._rules.tiles), 0
        return ranking(self._rules)(move.tile), 1 << move.covers

"""Drawing whole deals that agree with a view, each as likely as any other."""

from __future__ import annotations

import numba
import numpy as np
from numba.extending import register_jitable

from cfsim.arrays import Array
from cfsim.errors import CfsimError
from cfsim.game import chance
from cfsim.game.game import Game, game_from
from cfsim.game.round import Round
from cfsim.game.rules import ranking
from cfsim.game.view import View, checked_view
from cfsim.search.evidence import Slots, slots_of
from cfsim.simd.kernels import compiled

_BURN_IN = 30  # draws that are discarded, so that the chain's start does not matter
_SWAPS_PER_SLOT = 4
RANKS = 256  # the length of a slot's row in `admits`: room for any set


class Worlds:
    """A Markov chain over the fillings of the slots. Its moves are symmetric, so it is uniform."""

    def __init__(self, view: View, slots: Slots, key: int) -> None:
        filling = slots.checked_filling()
        self._view = view
        self._slots = slots
        packed = b"".join(bits.to_bytes(RANKS // 8, "little") for bits in slots.admits)
        self.admits = np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little")
        self._filling = np.array(filling, np.uint8)
        self._state = np.array([key], np.uint64)
        bytes_ = numba.uint8[::1]
        self._walk = compiled(
            _walk, numba.void(bytes_, bytes_, numba.uint64[::1], numba.uint8[:, ::1])
        )
        self.fillings(_BURN_IN)

    def fillings(self, count: int) -> Array:
        """Draw `count` fillings, as ranks by draw and slot."""
        found = np.empty((count, len(self._filling)), np.uint8)
        self._walk(self.admits, self._filling, self._state, found)
        return found

    def decks(self, count: int) -> Array:
        """Draw `count` decks, as columns of ranks for `Rollouts.play`."""
        return self.decks_of(self.fillings(count))

    def decks_of(self, fillings: Array) -> Array:
        """Lay fillings out as decks: the played tiles, each hand in turn, and the yard."""
        count = len(fillings)
        view = self._view
        rank = ranking(view.rules)
        played = list(map(rank, view.played))
        hand = list(map(rank, view.hand))
        is_unseen = np.ones(len(view.rules.tiles), bool)
        is_unseen[played] = False
        hidden = fillings[is_unseen[fillings]].reshape(count, -1).T
        after_hand = sum(view.hand_sizes[view.seat + 1 :]) + view.yard_size
        cut = len(hidden) - after_hand
        known = np.array(played + hand, np.uint8)[:, None].repeat(count, axis=1)
        return np.concatenate(
            [known[: len(played)], hidden[:cut], known[len(played) :], hidden[cut:]]
        )

    def hands_of(self, fillings: Array) -> Array:
        """Say whether a seat holds a tile, by seat, rank and filling. Only opponents hold any."""
        view = self._view
        held = np.zeros((view.players, len(view.rules.tiles), len(fillings)), bool)
        for seat, slots in self._slots.of_seat.items():
            held[seat, fillings[:, slots].T, np.arange(len(fillings))] = True
        held[:, list(map(ranking(view.rules), view.played))] = False
        return held

    def round(self) -> Round:
        """Draw one deal, as a round that has reached the view."""
        return self.round_of(self.fillings(1)[0])

    def round_of(self, ranks: Array) -> Round:
        """Lay one filling out as a round that has reached the view."""
        view = self._view
        filling = [view.rules.tiles[rank] for rank in ranks]
        received = {
            seat: [filling[s] for s in slots] for seat, slots in self._slots.of_seat.items()
        }
        hands = [
            [tile for tile in received.get(seat, view.hand) if tile not in view.played]
            for seat in range(view.players)
        ]
        events = list(view.events)
        for index, event in reversed(list(enumerate(events))):  # a seat's last slots are its draws
            if event.action == "draw" and event.seat in received:
                events[index] = event._replace(tile=received[event.seat].pop())
        round_ = Round(view.rules, hands, filling[len(filling) - view.yard_size :])
        mover = view.seat if view.mover is None else view.mover
        round_.resume(view.board, events, view.played, mover)
        return round_


def redeal(view: View, seed: int | None = None) -> Game:
    """Make a game that looks the same to one player, with the hidden tiles dealt again at random.

    The new deal is consistent with every draw and pass that the player saw, and each such deal is
    equally likely. Use it to write a search of your own.

    Parameters
    ----------
    view : View
        What the player knows.
    seed : int, optional
        Fixes the hidden tiles and the later rounds. By default a new one is chosen.

    Returns
    -------
    Game
        A game in that position. It has a `Game.record` only if the view is from the first round of
        a real game.

    See Also
    --------
    rollouts : Play every move out on many such deals, far faster.

    Examples
    --------
    >>> view = cfsim.Game(seed=1).view()
    >>> other = cfsim.redeal(view, seed=2)
    >>> other.view() == view
    True
    """
    if checked_view(view).mover is None:
        raise CfsimError("The game is over, so there is nothing to deal again.")
    if view.mover == view.seat and not view.moves:
        raise CfsimError("Nothing in the hand can be played. Give the position after the draw.")
    seed = chance.checked_seed(seed)
    worlds = Worlds(view, slots_of(view, {}), chance.split(seed, 1))
    round_ = worlds.round()
    while not round_.moves:  # the seat to move is known to have a move
        round_ = worlds.round()
    return game_from(view, round_, seed)


@register_jitable(inline="always")
def two_slots(state: Array, count: int) -> tuple[int, int]:
    """Pick two slots by a step of Knuth's 64-bit linear congruential generator."""
    bits = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    state[0] = bits
    bits ^= bits >> np.uint64(32)
    size = np.uint64(count)
    half = np.uint64(32)
    return (bits >> half) * size >> half, (bits & np.uint64(2**32 - 1)) * size >> half


def _walk(admits: Array, filling: Array, state: Array, found: Array) -> None:
    """Run the chain on from `filling`, and note where it stands in each row of `found`."""
    count = len(filling)
    row = np.uint64(RANKS)
    path = np.empty(count + 2, np.uint64)
    for draw in range(len(found)):
        for _ in range(_SWAPS_PER_SLOT * count):
            i, j = two_slots(state, count)
            a = filling[i]
            b = filling[j]
            # Swap if both slots admit it. A branch here would be mispredicted too often.
            change = (a ^ b) * (admits[i * row + b] & admits[j * row + a])
            filling[i] = a ^ change
            filling[j] = b ^ change
        # With three or more hands, some fillings are joined only by longer cycles.
        for _ in range(count // 2):
            path[0] = two_slots(state, count)[0]
            length = 1
            while length < len(path):
                path[length], coin = two_slots(state, count)
                i = path[length - 1]
                j = path[length]
                filling[i], filling[j] = filling[j], filling[i]
                length += 1
                if length > 2 and 3 * coin < 2 * count:
                    break
            is_admitted = 1
            for step in range(length):
                is_admitted &= admits[path[step] * row + filling[path[step]]]
            if is_admitted:
                continue
            for step in range(length - 1, 0, -1):  # undo the cycle
                i = path[step - 1]
                j = path[step]
                filling[i], filling[j] = filling[j], filling[i]
        for slot in range(count):
            found[draw, slot] = filling[slot]

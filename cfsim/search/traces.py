"""Rollouts that are followed turn by turn, so that what happened in them can be counted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.rollouts import Rollouts
from cfsim.engine.stepping import Turn, move_numbers, numbered_moves, tile_bits
from cfsim.game.board import NO_FOOT
from cfsim.game.round import Round
from cfsim.game.rules import Rules
from cfsim.game.tiles import KEEP, Move
from cfsim.search.weighed_deals import WeighedDeals
from cfsim.search.worlds import Worlds
from cfsim.simd.memory import LANES, Struct

_EVERY_LANE = np.arange(LANES)


class Traces(NamedTuple):
    """What happened after some moves. Each array's last axes are the move, and then the deal.

    Turn 0 is the next player's. Turns after the end of a round hold zeros.
    """

    choices: Array
    """By turn: 1 plus the number of the move that was made, or 0 if there was none to make."""
    draws: Array
    """By turn: how many tiles were drawn."""
    passes: Array
    """By turn: whether the player passed, in a round that then continued."""
    feet: Array
    """By turn: the number of the double whose toes were being filled, or `NO_FOOT`."""
    points: Array
    """By seat."""
    flags: Array
    """By seat."""
    first_hands: Array
    """By seat and rank: whether the tile was in that hand before the move."""
    last_hands: Array
    """By seat and rank: whether the tile was in that hand at the end."""
    last_foot: Array
    """The foot that was unfinished at the end, or `NO_FOOT`."""
    deals: Array
    """A `Deal` object. This array has no axis for the move."""


_BY_TURN = 4  # the first fields of `Traces`


class Deal:
    """One sampled deal, which the readable game can play."""

    def __init__(self, worlds: Worlds, filling: Array) -> None:
        self._worlds = worlds
        self._filling = filling

    def round(self) -> Round:
        return self._worlds.round_of(self._filling)


def traces_of(
    rollouts: Rollouts,
    deals: WeighedDeals,
    draws: int,
    moves: Sequence[Move],
    scripts: Sequence[Sequence[Move]] = (),
) -> Traces:
    """Play each move out on `draws` deals from each pool.

    `scripts` may list, for each move, all the later moves. They then replace the policies' choices.
    """
    fillings = deals.fillings(draws)
    recorder = _Recorder(deals.view.rules, scripts, len(fillings))
    rollouts.play(deals.worlds.decks_of(fillings), moves, recorder)
    shape = len(moves), len(fillings)
    by_lane = _concatenated(recorder.groups)
    fields = [
        each[..., : shape[0] * shape[1]].reshape(*each.shape[:-1], *shape) for each in by_lane
    ]
    return Traces._make([*fields, np.array([Deal(deals.worlds, each) for each in fillings])])


def joined(parts: Sequence[Traces]) -> Traces:
    """Join the traces of the same moves along their last axis."""
    return Traces._make(_concatenated(parts))


def moves_in(choices: Array, rules: Rules) -> list[Move]:
    """List the moves of one rollout, given its column of `Traces.choices`."""
    moves = [*numbered_moves(rules), KEEP]
    return [moves[choice - 1] for choice in choices if choice]


def _concatenated(parts: Sequence[Sequence[Array]]) -> list[Array]:
    turns = max(len(part[0]) for part in parts)

    def padded(by_turn: Array) -> Array:
        missing = np.zeros((turns - len(by_turn), *by_turn.shape[1:]), by_turn.dtype)
        return np.concatenate([by_turn, missing])

    whole = [[*map(padded, part[:_BY_TURN]), *part[_BY_TURN:]] for part in parts]
    return [np.concatenate(field, axis=-1) for field in zip(*whole, strict=True)]


class _Recorder:
    """Keeps, for each group of lanes, the fields of `Traces` other than `deals`."""

    _COPIED = "passes_left", "just_lacked", "drawn", "open", "toes_left"

    def __init__(self, rules: Rules, scripts: Sequence[Sequence[Move]], decks: int) -> None:
        self._rules = rules
        self._scripts = [iter(script) for script in scripts for _ in range(decks)]
        self._turns: list[list[Array]] = []
        self.groups: list[list[Array]] = []

    def note_turn(self, turn: Turn) -> None:
        state = turn.state
        has_move = state["legal"].any(axis=0) & (state["passes_left"] != 0)
        if self._scripts:
            self._follow_scripts(turn, np.flatnonzero(has_move))
        choices = (turn.chosen(_EVERY_LANE) + 1) * has_move
        self._turns.append([choices, *(state[name].copy() for name in self._COPIED)])

    def _follow_scripts(self, turn: Turn, lanes: Array) -> None:
        first = len(self.groups) * LANES
        lanes = lanes[first + lanes < len(self._scripts)]
        numbers = move_numbers(self._rules)
        moves = [numbers[next(self._scripts[first + lane])] for lane in lanes]
        turn.answer(lanes, np.array(moves, int))

    def note_end(self, state: Struct) -> None:
        used = int(state["lanes_used"])
        seats = int(state["players"])
        copied = np.array(self._turns, np.int32).reshape(-1, 1 + len(self._COPIED), LANES)
        self._turns = []
        choices, passes_left, lacked, drawn, playable, toes_left = copied.transpose(1, 0, 2)
        choices = np.minimum(choices, move_numbers(self._rules)[KEEP] + 1)
        draws = np.diff(drawn, axis=0, prepend=state["first_draw"][None])
        # The engine ends a blocked round with a circuit of passes, which are not real turns.
        is_continued = np.cumsum(choices[::-1], axis=0)[::-1] > 0
        passes = (passes_left != 0) & (lacked != 0) & (draws == 0) & is_continued
        by_turn = choices, draws, passes, _foot_of(playable, toes_left)
        results = state["points"][:seats], state["flags"][:seats]
        hands = [
            np.array([tile_bits(words[:, :used], self._rules).T for words in state[name][:seats]])
            for name in ("dealt", "hands")
        ]
        last_foot = _foot_of(state["open"], state["toes_left"])
        fields = *by_turn, *results, *hands, last_foot
        self.groups.append([each[..., :used].copy() for each in fields])


def _foot_of(playable: Array, toes_left: Array) -> Array:
    """While a foot is being filled, its number is the only bit of `playable`."""
    return np.where(toes_left != 0, np.bitwise_count(playable - 1).astype(np.int8), NO_FOOT)

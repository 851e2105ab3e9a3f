"""Playing deals on the engine, which hands out the turns at which somebody outside must choose."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np

from cfsim.arrays import Array, Scratch
from cfsim.engine.games import game_code, round_code
from cfsim.engine.history import History
from cfsim.engine.layout import COUNTS
from cfsim.engine.state import Policy, new_state
from cfsim.game.round import legal_moves
from cfsim.game.rules import Rules
from cfsim.game.tiles import KEEP, Move
from cfsim.simd.functions import MachineFunction
from cfsim.simd.memory import LANES, State
from cfsim.simd.outside import place_of


class AnswerError(Exception):
    """A strategy failed at this turn, in this lane."""

    def __init__(self, turn: "Turn", lane: int) -> None:
        self.deal = turn.first_deal + lane
        self.rotation = turn.rotation
        self.seat = turn.seat
        self.policy = int(turn.policy_of_lane[lane])


@contextmanager
def blaming(turn: "Turn", lane: int) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise AnswerError(turn, int(lane)) from error


class Engine:
    """For one thread. With a `breadth`, that many states play side by side, and wait together."""

    def __init__(
        self,
        rules: Rules,
        players: int,
        policies: Sequence[Policy],
        breadth: int = 1,
        *,
        keeps_counts: bool = False,
        stops_at: int = 0,
    ) -> None:
        """It also waits at every turn of the places in `stops_at`, a bit for each."""
        self._rules = rules
        self._policies = policies
        self._breadth = breadth
        self._keeps_counts = keeps_counts
        self._stops_at = stops_at
        self._code = game_code(rules.set)
        self._shape = (rules.round_count, players, players)
        self._states: list[State] = []
        self._scratch = Scratch(np.int16)

    def play(
        self, keys: Array, policy_at: Array, answer: Callable[[list["Turn"]], None] = list.clear
    ) -> Array:
        """Points, flags and any counts, by round, rotation, seat and deal, until the next call.

        `policy_at[place, deal]` indexes the policies. In rotation r, seat s has place s + r.
        """
        for turns in self.steps(keys, policy_at):
            answer(turns)
        return np.ascontiguousarray(self.outcomes[..., : len(keys)])

    def steps(self, keys: Array, policy_at: Array) -> Iterator[list["Turn"]]:
        """The turns that wait. Whatever was asked in them must be answered before the next step."""
        deals = len(keys)
        spare = -len(keys) % LANES
        if spare:
            keys = np.pad(keys, (0, spare))
            policy_at = np.pad(policy_at, ((0, 0), (0, spare)), "edge")
        planes = 2 + len(COUNTS) * self._keeps_counts
        self.outcomes = self._scratch.array(planes, *self._shape, len(keys))
        self._arrays: dict[str, Array] = {
            "all_keys": np.ascontiguousarray(keys, np.uint64),
            "all_policy_at": np.ascontiguousarray(policy_at, np.int16),
            "all_outcomes": self.outcomes,
        }
        share = -(-len(keys) // (LANES * self._breadth)) * LANES
        running: list[tuple[State, History | None]] = [
            (self._state(k, first, min(first + share, deals)), None)
            for k, first in enumerate(range(0, deals, share))
        ]
        while turns := [
            next_turn(state, self._rules, before)
            for state, before in running
            if plays_to_a_wait(self._code, state)
        ]:
            yield turns
            running = [(turn.state, turn.close()) for turn in turns]

    def _state(self, number: int, first: int, end: int) -> State:
        players = self._shape[1]
        if number == len(self._states):
            state = new_state(self._rules, players, self._policies, keeps_counts=self._keeps_counts)
            state["stops_at"] |= self._stops_at
            state["hand_sizes"] = self._rules.tiles_dealt(players)
            self._states.append(state)
        state = self._states[number]
        state["first_deal"] = first
        state["end_deal"] = end
        for name, array in self._arrays.items():
            state[name] = place_of(array)
        return state


def plays_to_a_wait(code: MachineFunction, state: State) -> bool:
    """Play on. False if the code came to its end instead."""
    code(state.address)
    return bool(state["is_waiting"])


class Turn:
    """One seat's turn in every lane of a state that waits.

    A move is known by its number: twice its tile's rank, plus 1 if it covers with the lower half.
    """

    def __init__(self, state: State, rules: Rules, history: History | None) -> None:
        self.state = state
        self.rules = rules
        self.history = history
        self.seat = state["seat"]
        self.rotation = state["rotation"]
        self.round = state["round"]
        self.first_deal = state["first_deal"]
        """Lane k plays the deal that is this far on in the keys, plus k."""

    def asked(self, policy: int) -> Array:
        """The lanes in which a policy needs an answer."""
        return np.asarray(self.state["asked"] * (self.policy_of_lane == policy)).nonzero()[0]

    @property
    def policy_of_lane(self) -> Array:
        return np.asarray(self.state["policy_at"][self.state["place"]])

    def legal(self, lanes: Array) -> Array:
        """Truth values by lane and move, the moves being in greedy's order."""
        tiles = tile_bits(self.state["legal"][:, lanes], self.rules).repeat(2, axis=1)
        return np.asarray(
            tiles & (self.state["open"][lanes, None] & _covered_bits(self.rules)[:-1] != 0)
        )

    def chosen(self, lanes: Array) -> Array:
        """The moves that stand to be made."""
        tile = self.state["tile"].take(lanes)
        state = self.state
        allowed = (state["covers"] & state["open"]).take(lanes)
        return np.asarray(2 * tile + (allowed >> state["high"].take(tile) & 1 == 0))

    def answer(self, lanes: Array, moves: Array) -> None:
        state = self.state
        state["tile"][lanes] = moves // 2
        state["covers"][lanes] = _covered_bits(self.rules)[moves]
        if state["drawn_tile_optional"]:  # whoever keeps a tile may hold anything
            state["still_lacked"][self.seat, lanes[moves // 2 == len(self.rules.tiles)]] = 0

    def end_round(self) -> None:
        """In every lane, without its other rotations. Its scores then mean nothing."""
        self.state["rotation"] = self.state["players"] - 1
        self.state["passes_left"], self.state["tile"] = 0, len(self.rules.tiles)

    def close(self) -> History | None:
        if self.state["any_asked"]:
            self.state["asked"] = 0
            self.state["any_asked"] = False
        if self.history:
            self.history.note_moves(self.state)
        return self.history


def next_turn(state: State, rules: Rules, history: History | None) -> Turn:
    """`history` is that of the turn before."""
    if state["keeps_history"]:
        history = History(state, rules) if history is None or not state["step"] else history
        history.note_draws(state)
    return Turn(state, rules, history)


def finish_round(turn: Turn, answerers: Sequence[Any]) -> None:
    """Play on from a turn that has its answers, until the round is scored in every lane."""
    code = round_code(turn.rules.set)
    history = turn.close()
    while plays_to_a_wait(code, turn.state):
        answer_all([turn := next_turn(turn.state, turn.rules, history)], answerers)
        history = turn.close()


def answer_all(turns: Sequence[Turn], answerers: Sequence[Any]) -> None:
    """There is an answerer for each policy, or None where the caller answers."""
    turns = [turn for turn in turns if turn.state["any_asked"]]
    for policy, answerer in enumerate(answerers if turns else []):
        if answerer and (asked := [(t, lanes) for t in turns if len(lanes := t.asked(policy))]):
            answerer(asked)


def tile_bits(words: Array, rules: Rules) -> Array:
    """From a tile set's words by lane, truth values by lane and rank."""
    as_bytes = np.ascontiguousarray(words.T, "<u2").view(np.uint8)
    return np.unpackbits(as_bytes, axis=1, count=len(rules.tiles), bitorder="little").view(bool)


@lru_cache(maxsize=64)
def numbered_moves(rules: Rules) -> Array:
    """The `Move` of each number. A double has no second one."""
    moves = np.empty(2 * len(rules.tiles), object)
    for rank, tile in enumerate(rules.tiles):
        for side, move in enumerate(legal_moves(rules, [tile], frozenset(tile))):
            moves[2 * rank + side] = move
    return moves


@lru_cache(maxsize=64)
def move_numbers(rules: Rules) -> dict[Move, int]:
    return {move: number for number, move in enumerate([*numbered_moves(rules), KEEP])}


@lru_cache(maxsize=64)
def halves_of_moves(rules: Rules) -> Array:
    """High, low and covers, each by a move's number."""
    halves = [(*tile, covers) for tile in rules.tiles for covers in tile]
    return np.array(halves, np.int8).T.copy()


@lru_cache(maxsize=64)
def _covered_bits(rules: Rules) -> Array:
    moves = [*numbered_moves(rules), None]
    return np.array([1 << move.covers if move else 0 for move in moves], np.uint32)

"""Playing deals on the engine, which yields each turn at which Python must choose."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Protocol

import numpy as np

from cfsim.arrays import Array, Scratch
from cfsim.engine.games import game_code, round_code
from cfsim.engine.history import History
from cfsim.engine.layout import COUNTS
from cfsim.engine.state import Policy, new_state
from cfsim.game.round import legal_moves
from cfsim.game.rules import Rules
from cfsim.game.tiles import KEEP, Move
from cfsim.game.view import View
from cfsim.simd.functions import MachineFunction
from cfsim.simd.memory import LANES, Struct
from cfsim.simd.outside import place_of


class Answerer(Protocol):
    """Makes the choices that one policy leaves to Python."""

    def __call__(self, questions: Sequence[tuple["Turn", Array]], /) -> None:
        """Answer in these lanes of each of these turns."""


class AnswerError(Exception):
    """A strategy failed at this turn, in this lane."""

    def __init__(self, turn: "Turn", lane: int, view: View | None = None) -> None:
        self.view = view
        self.deal = turn.first_deal + lane
        self.rotation = turn.rotation
        self.seat = turn.seat
        self.policy = int(turn.policy_of_lane[lane])


@contextmanager
def blaming(turn: "Turn", lane: int) -> Iterator[None]:
    """Turn any failure into an `AnswerError` for this lane."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise AnswerError(turn, int(lane)) from error


class Engine:
    """Plays whole games, for one thread.

    With a `breadth`, that many states play side by side, and wait together. It also waits at every
    turn of the places in `stops_at`, which has a bit for each. Unless it `rotates`, it plays only
    the first game of each deal.
    """

    def __init__(
        self,
        rules: Rules,
        players: int,
        policies: Sequence[Policy],
        breadth: int = 1,
        *,
        keeps_counts: bool = False,
        stops_at: int = 0,
        rotates: bool = True,
    ) -> None:
        self._rules = rules
        self._players = players
        self._policies = policies
        self._breadth = breadth
        self._keeps_counts = keeps_counts
        self._stops_at = stops_at
        self._rotations = players if rotates else 1
        self._code = game_code(rules.set)
        self._states: list[Struct] = []
        self._scratch = Scratch(np.int16)

    def play(
        self, keys: Array, policy_at: Array, answer: Callable[[list["Turn"]], None] = list.clear
    ) -> Array:
        """Play the deals, and give points, flags and any counts by round, rotation, seat and deal.

        The array lasts until the next call.
        `policy_at[place, deal]` indexes the policies. In rotation r, seat s has place s + r.
        """
        for turns in self.steps(keys, policy_at):
            answer(turns)
        return np.ascontiguousarray(self.outcomes[..., : len(keys)])

    def steps(self, keys: Array, policy_at: Array) -> Iterator[list["Turn"]]:
        """Play the deals, yielding the turns that wait. Answer them before the next step."""
        deals = len(keys)
        spare = -len(keys) % LANES
        if spare:
            keys = np.pad(keys, (0, spare))
            policy_at = np.pad(policy_at, ((0, 0), (0, spare)), "edge")
        planes = 2  # points and flags
        if self._keeps_counts:
            planes += len(COUNTS)
        self.outcomes = self._scratch.array(
            planes, self._rules.round_count, self._rotations, self._players, len(keys)
        )
        self._arrays: dict[str, Array] = {
            "all_keys": np.ascontiguousarray(keys, np.uint64),
            "all_policy_at": np.ascontiguousarray(policy_at, np.int16),
            "all_outcomes": self.outcomes,
        }
        share = math.ceil(len(keys) / (LANES * self._breadth)) * LANES
        running: list[tuple[Struct, History | None]] = [
            (self._state(k, first, min(first + share, deals)), None)
            for k, first in enumerate(range(0, deals, share))
        ]
        recalls_rounds = any(policy.needs_earlier_rounds for policy in self._policies)
        latest_rounds: dict[tuple[int, int], History] = {}
        while True:
            turns = [
                next_turn(state, self._rules, history)
                for state, history in running
                if plays_to_a_wait(self._code, state)
            ]
            if not turns:
                return
            if recalls_rounds:
                _link_rounds(turns, latest_rounds)
            yield turns
            running = [(turn.state, turn.close()) for turn in turns]

    def _state(self, number: int, first: int, end: int) -> Struct:
        players = self._players
        if number == len(self._states):
            state = new_state(self._rules, players, self._policies, keeps_counts=self._keeps_counts)
            state["stops_at"] |= self._stops_at
            state["rotations"] = self._rotations
            state["hand_sizes"] = self._rules.tiles_dealt(players)
            self._states.append(state)
        state = self._states[number]
        for index, policy in enumerate(self._policies):
            if policy.memory:
                policy.memory.clear(state.beside[index])
        state["first_deal"] = first
        state["end_deal"] = end
        for name, array in self._arrays.items():
            state[name] = place_of(array)
        return state


def _link_rounds(turns: Sequence["Turn"], latest: dict[tuple[int, int], History]) -> None:
    """Give each round that has just begun its earlier ones. `latest` is by state and rotation."""
    for turn in turns:
        if turn.history and turn.state["step"] == 0:
            game = turn.state.address, turn.rotation
            if turn.round > 0:
                turn.history.earlier = (*latest[game].earlier, latest[game])
            latest[game] = turn.history


def plays_to_a_wait(code: MachineFunction, state: Struct) -> bool:
    """Play until a turn waits. Return False if the deals ended first."""
    code(state.address)
    return bool(state["is_waiting"])


class Turn:
    """One seat's turn in every lane of a state that waits.

    A move is known by its number: twice its tile's rank, plus 1 if it covers with the lower half.
    """

    def __init__(self, state: Struct, rules: Rules, history: History | None) -> None:
        self.state = state
        self.rules = rules
        self.history = history
        self.seat: int = state["seat"]
        self.rotation: int = state["rotation"]
        self.round: int = state["round"]
        self.first_deal: int = state["first_deal"]
        """Lane k plays the deal whose index in the keys is this plus k."""

    def asked(self, policy: int) -> Array:
        """The lanes in which a policy needs an answer."""
        return np.flatnonzero((self.state["asked"] != 0) & (self.policy_of_lane == policy))

    @property
    def policy_of_lane(self) -> Array:
        return np.asarray(self.state["policy_at"][self.state["place"]])

    def legal(self, lanes: Array) -> Array:
        """Which moves are legal, by lane and by the move's number."""
        tiles = tile_bits(self.state["legal"][:, lanes], self.rules).repeat(2, axis=1)
        fits = (self.state["open"][lanes, None] & _covered_bits(self.rules)[:-1]) != 0
        return np.asarray(tiles & fits)

    def totals(self, lanes: Array) -> Array:
        """The points from earlier rounds, by seat and lane."""
        totals = self.state["totals"][self.rotation, : self.state["players"]].take(lanes, axis=-1)
        # In the first round, the state still holds the totals of an earlier game.
        return np.asarray(totals if self.round > 0 else np.zeros_like(totals))

    def chosen(self, lanes: Array) -> Array:
        """The moves that have been chosen."""
        state = self.state
        tile = state["tile"].take(lanes)
        allowed = (state["covers"] & state["open"]).take(lanes)
        covers_low = (allowed >> state["high"].take(tile)) & 1 == 0
        return np.asarray(2 * tile + covers_low)

    def answer(self, lanes: Array, moves: Array) -> None:
        """Choose these moves, given by their numbers, in these lanes."""
        state = self.state
        state["tile"][lanes] = moves // 2
        state["covers"][lanes] = _covered_bits(self.rules)[moves]
        if state["drawn_tile_optional"]:  # whoever keeps a tile may hold anything
            state["still_lacked"][self.seat, lanes[moves // 2 == len(self.rules.tiles)]] = 0

    def end_round(self) -> None:
        """End the round in every lane, and skip its other rotations. Its scores mean nothing."""
        self.state["rotation"] = self.state["players"] - 1
        self.state["passes_left"] = 0
        self.state["tile"] = len(self.rules.tiles)

    def close(self) -> History | None:
        """Take the answers as final, and give the history for the next turn."""
        if self.state["any_asked"]:
            self.state["asked"] = 0
            self.state["any_asked"] = False
        if self.history:
            self.history.note_moves(self.state)
        return self.history


def next_turn(state: Struct, rules: Rules, history: History | None) -> Turn:
    """The turn at which a state waits. `history` is that of the turn before."""
    if state["keeps_history"]:
        if history is None or state["step"] == 0:
            history = History(state, rules)
        history.note_draws(state)
    return Turn(state, rules, history)


def finish_round(
    turn: Turn,
    answerers: Sequence[Answerer | None],
    observe: Callable[[Turn], None] | None = None,
) -> None:
    """Play on from a turn that has its answers, until the round is scored in every lane.

    `observe` is called at each later turn that waits, once its moves are chosen.
    """
    code = round_code(turn.rules.set)
    history = turn.close()
    while plays_to_a_wait(code, turn.state):
        turn = next_turn(turn.state, turn.rules, history)
        answer_all([turn], answerers)
        if observe:
            observe(turn)
        history = turn.close()


def answer_all(turns: Sequence[Turn], answerers: Sequence[Answerer | None]) -> None:
    """Pass each policy's questions to its answerer, which is None if the caller answers them."""
    asking = [turn for turn in turns if turn.state["any_asked"]]
    if not asking:
        return
    for policy, answerer in enumerate(answerers):
        if answerer is None:
            continue
        asked = [(turn, turn.asked(policy)) for turn in asking]
        questions = [(turn, lanes) for turn, lanes in asked if len(lanes)]
        if questions:
            answerer(questions)


def answer_in_order(questions: Sequence[tuple[Turn, Array]], moves: Array) -> None:
    """Hand out the moves, by their numbers, to the lanes of one question after another."""
    done = 0
    for turn, lanes in questions:
        turn.answer(lanes, moves[done : done + len(lanes)])
        done += len(lanes)


def tile_bits(words: Array, rules: Rules) -> Array:
    """Unpack a tile set's words, by lane, into truth values by lane and rank."""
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

"""A check of new machine code against Python, on positions from early, late and lopsided games."""

import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from cfsim import supervision
from cfsim.arrays import Array
from cfsim.engine.python_views import views_in
from cfsim.engine.state import Policy
from cfsim.engine.stepping import Engine, Turn, numbered_moves
from cfsim.game import chance
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.simd.memory import LANES

PASSES = 0
DIFFERS = -1
_POSITIONS = 160  # roughly how many are checked against Python
_FOLLOWED = np.array([0, 2])  # the lanes that are checked for a class with memory
_MOST_SECONDS = 2.0  # so that slow code does not hold up the first game
_MOST_LEFT_TO_PYTHON = 0.02  # if more of its choices fault, the code is of little use
_MOST_LONG = 0.0005  # the same limit, for a `while` that could be unrolled further


def trial_turns(policy: Policy, rules: Rules, players: int) -> Iterator[tuple[Turn, Array, Array]]:
    """Play a game in each lane with this policy in every seat, and stop at each turn.

    Return the turn, the lanes that have a choice, and those of them to check. Whatever the policy
    asks of Python is answered afterwards. Slow code is stopped early, and checked more often.
    """
    lanes = np.arange(LANES)
    watched = replace(policy, needs_order=True, needs_history=True)
    keys = chance.deal_key(0, lanes.astype(np.uint64))
    policy_at = np.zeros((players, LANES), np.int16)
    stride = max(rules.round_count * len(rules.tiles) // _POSITIONS, 1)
    started = time.monotonic()
    checked = 0
    for count, (turn,) in enumerate(Engine(rules, players, [watched]).steps(keys, policy_at)):
        share_of_time = (time.monotonic() - started) / _MOST_SECONDS
        if share_of_time > 1 and checked:
            return
        if turn.rotation:  # the other rotations would deal the same tiles
            turn.end_round()
            continue
        legal = _legal_moves(turn, lanes)
        choosing = np.flatnonzero(legal.sum(axis=1) > 1)
        is_due = count % stride == 0 or checked < share_of_time * _POSITIONS
        sample = np.roll(choosing, count)[: 1 if is_due else 0]
        checked += len(sample)
        yield turn, choosing, sample
        # In two lanes of three, one side always plays its lowest-scoring tile and falls far behind.
        is_poor = lanes % 3 == np.where(turn.seat == 0, 1, 0)
        overruled = np.flatnonzero((is_poor | (turn.state["asked"] != 0)) & legal.any(axis=1))
        last_legal = legal.shape[1] - 1 - legal[overruled, ::-1].argmax(axis=1)
        turn.answer(overruled, last_legal)


def _legal_moves(turn: Turn, lanes: Array) -> Array:
    """A lane whose round is over may still show the moves of its last turn."""
    return np.asarray(turn.legal(lanes) & (turn.state["passes_left"][lanes, None] != 0))


def try_out(
    policy: Policy, rules: Rules, players: int, choose: Callable[[View], Move], long_loops: set[int]
) -> int:
    """Compare a policy's moves with those of `choose`.

    Return PASSES, DIFFERS, or the reason of a fault for which it asks Python too often.
    """
    reasons: Counter[int] = Counter()
    choices = 0
    really_raises = False
    by_seat: dict[tuple[int, int], Callable[[View], Move]] = defaultdict(
        policy.memory.new_player if policy.memory else lambda: choose
    )
    for turn, choosing, sample in trial_turns(policy, rules, players):
        asked = turn.state["asked"]
        choices += len(choosing)
        reasons.update(asked[asked != 0].tolist())
        if policy.memory:  # an instance must see every turn of its seat
            lanes = _FOLLOWED[_legal_moves(turn, _FOLLOWED).any(axis=1)]
        else:
            lanes = np.union1d(sample, np.flatnonzero(asked)[:1]) if len(sample) else sample
        if not len(lanes):
            continue
        for lane, view in zip(lanes, views_in(turn, lanes), strict=True):
            move = _choice_or_none(by_seat[lane, turn.seat], view)
            if not asked[lane] and move != numbered_moves(rules)[turn.chosen(lane[None])[0]]:
                return DIFFERS
            really_raises |= move is None
    if really_raises:  # the faults are then the function's own, and the run will say where
        return PASSES
    for reason, times in reasons.most_common():
        allowed = _MOST_LONG if reason in long_loops else _MOST_LEFT_TO_PYTHON
        if times > choices * allowed:
            return reason
    return PASSES


def _choice_or_none(choose: Callable[[View], Move], view: View) -> Move | None:
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            supervision.monitor.choosing(None, view, None),
        ):
            return choose(view)
    except (Exception, SystemExit):
        return None

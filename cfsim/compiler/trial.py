"""A check of new machine code against Python, on positions from early, late and lopsided games."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from cfsim.arrays import Array
from cfsim.engine.python_views import views_in
from cfsim.engine.state import Policy
from cfsim.engine.stepping import Engine, Turn, numbered_moves
from cfsim.game import chance
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.simd.memory import LANES

DIFFERS = -1
_POSITIONS = 160
_MOST_LEFT_TO_PYTHON = 0.02  # of its choices; past that, the code is of little use
_MOST_LONG = 0.0005


def trial_turns(policy: Policy, rules: Rules, players: int) -> Iterator[tuple[Turn, Array, Array]]:
    """Each turn of 256 games in which every seat has this policy; with the lanes that have a
    choice, and those of them to check. Whatever the policy asks is answered afterwards."""
    lanes = np.arange(LANES)
    watched = replace(policy, needs_order=True, needs_history=True)
    keys = chance.deal_key(0, lanes.astype(np.uint64))
    policy_at = np.zeros((players, LANES), np.int16)
    stride = max(rules.round_count * len(rules.tiles) // _POSITIONS, 1)
    for count, (turn,) in enumerate(Engine(rules, players, [watched]).steps(keys, policy_at)):
        if turn.rotation:  # the other rotations would deal the same tiles
            turn.end_round()
            continue
        legal = turn.legal(lanes) & (turn.state["passes_left"][:, None] != 0)
        choosing = np.flatnonzero(legal.sum(axis=1) > 1)
        yield turn, choosing, np.roll(choosing, count)[: count % stride == 0]
        # In two lanes of three, one side always lays its cheapest tile, and falls far behind.
        is_poor = lanes % 3 == (turn.seat == 0)
        overruled = np.flatnonzero((is_poor | (turn.state["asked"] != 0)) & legal.any(axis=1))
        turn.answer(overruled, legal.shape[1] - 1 - legal[overruled, ::-1].argmax(axis=1))


def try_out(
    policy: Policy, rules: Rules, players: int, choose: Callable[[View], Move], long_loops: set[int]
) -> int:
    """0 if it passes. Else DIFFERS, or a reason for which it asks Python too often."""
    reasons: Counter[int] = Counter()
    choices = 0
    really_raises = False
    for turn, choosing, sample in trial_turns(policy, rules, players):
        asked = turn.state["asked"]
        choices = choices + len(choosing)
        reasons.update(asked[asked != 0].tolist())
        if len(sample):
            lanes = np.union1d(sample, np.flatnonzero(asked)[:1])
            for lane, view in zip(lanes, views_in(turn, lanes), strict=True):
                move = _choice_or_none(choose, view)
                if not asked[lane] and move != numbered_moves(rules)[turn.chosen(lane[None])[0]]:
                    return DIFFERS
                really_raises |= move is None
    for reason, times in reasons.most_common():
        if not really_raises and times > choices * (
            _MOST_LONG if reason in long_loops else _MOST_LEFT_TO_PYTHON
        ):
            return reason
    return 0


def _choice_or_none(choose: Callable[[View], Move], view: View) -> Move | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return choose(view)
    except (Exception, SystemExit):
        return None

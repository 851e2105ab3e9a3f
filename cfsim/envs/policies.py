"""A learner's policy as a strategy."""

import inspect
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from cfsim.arrays import Array
from cfsim.engine.observing import observe_lanes
from cfsim.engine.policies import asking_code
from cfsim.engine.state import Policy
from cfsim.engine.stepping import Turn, answer_in_order, blaming, move_numbers
from cfsim.envs.observations import (
    action_count,
    action_mask,
    action_of,
    move_of_action,
    observation,
    observation_limits,
)
from cfsim.errors import CfsimError, described
from cfsim.game.rules import Rules
from cfsim.game.tiles import KEEP, Move
from cfsim.game.view import View
from cfsim.strategies.interface.base import UNNAMED
from cfsim.strategies.interface.failures import BadAnswerError
from cfsim.strategies.interface.strategy import Player
from cfsim.strategies.interface.ways import Way
from cfsim.strategies.kinds.defined import DefinedStrategy

LearnersPolicy = Callable[[Array, Array], ArrayLike]
"""Takes observations and action masks, with a row for each position, and returns their actions."""

# A network's last digits depend on the size of its batch, and a seed must keep its games.
ROWS_A_CALL = 384


class PolicyStrategy(DefinedStrategy):
    """A strategy that shows its policy what an environment would."""

    skips_forced_moves = True
    adds_to_definition = True
    instead_of_chance = "have it take its likeliest action, as with deterministic=True"

    def __init__(self, policy: LearnersPolicy, name: str | None, sees_scores: bool) -> None:
        if not callable(policy):
            raise CfsimError(
                f"{described(policy)} cannot be called. Give a function "
                "(observations, action_masks) that returns an action for each row."
            )
        kind = inspect.Parameter.KEYWORD_ONLY
        super().__init__(policy, [inspect.Parameter("sees_scores", kind, default=sees_scores)], "")
        self._policy = policy
        if name is not None:
            self.name = name
            self.home = UNNAMED

    def player(self) -> Player:
        def choose(view: View) -> Move:
            if len(view.moves) == 1:
                return view.moves[0]
            seen = observation(view, sees_scores=self.params["sees_scores"])
            (action,) = self._actions(seen[None], action_mask(view)[None])
            return move_of_action(view, action)

        return choose

    def way(self, rules: Rules, players: int) -> Way:
        policy = Policy(asking_code(rules.set, sees_forced_moves=False))
        return Way("batch", policy, lambda: self._answer)

    def _answer(self, questions: Sequence[tuple[Turn, Array]]) -> None:
        seen, masks = zip(*(self._seen_in(*question) for question in questions), strict=True)
        first_turn, first_lanes = questions[0]
        with blaming(first_turn, first_lanes[0]):
            actions = self._actions(np.concatenate(seen), np.concatenate(masks))
        answer_in_order(questions, _moves_by_action(first_turn.rules)[actions])

    def _seen_in(self, turn: Turn, lanes: Array) -> tuple[Array, Array]:
        players = int(turn.state["players"])
        seen = np.empty((len(lanes), len(observation_limits(turn.rules, players))), np.float32)
        masks = np.empty((len(lanes), action_count(turn.rules)), bool)
        observe_lanes(turn, lanes, seen, masks)
        if self.params["sees_scores"]:
            seen[:, -players - 1] = turn.rules.round_count - 1 - turn.round
            seen[:, -players:] = np.roll(turn.totals(lanes), -turn.seat, axis=0).T
        return seen, masks

    def _actions(self, seen: Array, masks: Array) -> Array:
        """Ask the policy in calls of one size, the last of which is filled with repeated rows."""
        found = []
        for first in range(0, len(seen), ROWS_A_CALL):
            count = min(len(seen) - first, ROWS_A_CALL)
            rows = first + np.arange(ROWS_A_CALL) % count
            found.append(_checked(self._asked(seen[rows], masks[rows]), masks[rows])[:count])
        return np.concatenate(found)

    def _asked(self, seen: Array, masks: Array) -> ArrayLike:
        try:
            return self._policy(seen, masks)
        except (ValueError, RuntimeError) as error:  # as numpy and torch say that shapes differ
            raise BadAnswerError(
                f"{type(error).__name__}: {error}. An observation has {seen.shape[1]} numbers "
                "here. If it expects another size, use the set and the number of players "
                "that it was trained on"
            ).with_traceback(error.__traceback__) from error


def _checked(answer: ArrayLike, masks: Array) -> Array:
    if isinstance(answer, tuple):
        raise BadAnswerError("it returned a tuple: return only the actions, as in predict(...)[0]")
    actions = np.asarray(answer)
    if actions.shape not in ((len(masks),), (len(masks), 1)) or actions.dtype.kind not in "iu":
        raise BadAnswerError(
            f"it returned {actions.dtype} of shape {actions.shape} for {len(masks)} rows: "
            "return one whole number for each row"
        )
    actions = actions.ravel().astype(np.int64)
    known = actions.clip(0, masks.shape[1] - 1)
    is_legal = masks[np.arange(len(masks)), known] & (known == actions)
    if not is_legal.all():
        wrong = actions[is_legal.argmin()]
        raise BadAnswerError(f"it chose action {wrong}, which its mask forbids")
    return actions


@lru_cache(maxsize=16)
def _moves_by_action(rules: Rules) -> Array:
    """Give the engine's number for the move of each action."""
    numbers = np.zeros(action_count(rules), np.int64)
    for move, number in move_numbers(rules).items():
        if move not in (None, KEEP):
            numbers[action_of(move, rules)] = number
    return numbers

"""The search that `champion` runs during one game."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from cfsim.arrays import Array
from cfsim.engine.rollouts import Rollouts
from cfsim.game import chance
from cfsim.game.rules import ranking
from cfsim.game.tiles import Move, Tile
from cfsim.game.view import View, random_stream
from cfsim.search import racing
from cfsim.search.evidence import Habit, Slots, slots_of
from cfsim.search.worlds import Worlds
from cfsim.strategies.builtin import basic
from cfsim.strategies.builtin.expert import expert
from cfsim.strategies.kinds.functions import FunctionStrategy

Hands = Sequence[Sequence[Tile]]

# Opponents who follow one of these give away much of their hand with every move.
_HABITS: dict[Habit, FunctionStrategy] = {
    lambda tile: tile.is_double: basic.doubles_first,
    lambda tile: 0: basic.greedy,
}
_PLAYS_TO_BELIEVE = 10


class SampledSearch:
    def __init__(self, samples: int, learns: bool, win_bonus: float) -> None:
        self._models = [expert, expert, *_HABITS.values()]  # itself, a stranger, and each habit
        self._samples = samples
        self._learns = learns
        self._win_bonus = win_bonus
        self._rollouts: Rollouts | None = None
        self._unrefuted: dict[int, list[Habit]] = {}
        self._plays_seen: dict[int, Counter[int | None]] = {}  # by round

    def choose(self, view: View, hands: Hands | None = None) -> Move:
        if len(view.moves) == 1:
            return view.moves[0]
        worlds, rollouts = self.prepare(view, hands)

        def values_of(moves: Sequence[Move], count: int) -> Array:
            points, _ = rollouts.play(worlds.decks(count), moves)
            values = racing.margins(view, points)
            if self._win_bonus:
                values += self._win_bonus * racing.win_chances(view, points)
            return values

        best = racing.race(view.moves, self._samples, values_of)
        if len(best) == 1:
            return best[0]
        return max(best, key=lambda move: expert(view, move))

    def prepare(self, view: View, hands: Hands | None = None) -> tuple[Worlds, Rollouts]:
        """Deals that fit the view, and rollouts in which each seat plays as it is believed to."""
        if self._rollouts is None:
            policies = [model.policy(view.rules, view.players) for model in self._models]
            self._rollouts = Rollouts(view.rules, view.players, policies)
        habits = self._habits(view, hands) if self._learns else {}
        slots = _slots(view, habits, hands)
        if len(habits) > 1 and slots.filling() is None:  # each could be true, but not all
            habits = {}
            slots = _slots(view, {}, hands)
        model_of = {seat: 2 + list(_HABITS).index(habit) for seat, habit in habits.items()}
        model_of[view.seat] = 0
        self._rollouts.start_from(view, [model_of.get(seat, 1) for seat in range(view.players)])
        return Worlds(view, slots, chance.split(random_stream(view).key, 0)), self._rollouts

    def _habits(self, view: View, hands: Hands | None) -> dict[int, Habit]:
        """For each opponent, a habit that has explained all of a good many moves."""
        self._plays_seen[view.round] = Counter(e.seat for e in view.events if e.on is not None)
        believed = {}
        for seat in set(range(view.players)) - {view.seat}:
            unrefuted = self._unrefuted.setdefault(seat, list(_HABITS))
            while unrefuted and _slots(view, {seat: unrefuted[0]}, hands).filling() is None:
                del unrefuted[0]
            plays = sum(counts[seat] for counts in self._plays_seen.values())
            if unrefuted and plays >= _PLAYS_TO_BELIEVE:
                believed[seat] = unrefuted[0]
        return believed


def _slots(view: View, habits: dict[int, Habit], hands: Hands | None) -> Slots:
    slots = slots_of(view, habits)
    if hands is None:
        return slots
    admits = list(slots.admits)
    for seat, places in slots.of_seat.items():
        theirs = sum(1 << ranking(view.rules)(tile) for tile in (*hands[seat], *view.played))
        for slot in places:
            admits[slot] &= theirs
    return replace(slots, admits=admits)

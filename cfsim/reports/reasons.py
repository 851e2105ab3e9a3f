"""Why one move is better than another, in a player's words."""

from cfsim.advice.causes import Cause, Part
from cfsim.advice.mechanisms import Mechanism
from cfsim.advice.reasons import Closeness, Reason
from cfsim.game.tiles import DOUBLE_BLANK, KEEP, Move, Tile
from cfsim.reports.grids import Grid
from cfsim.reports.mechanisms import (
    action_words,
    count_words,
    event_words,
    is_better_counted,
    one_of,
    opponent_words,
    table_words,
)

_TOO_CLOSE_TO_ROUND = 0.15  # the difference between two chances, for rounding them to 5%
_WORTH_MENTIONING = 0.25  # of the largest part
_SMALLEST_PART = 1.0  # points

_TITLES = {
    Cause.OWN_PIPS: "your pips",
    Cause.OWN_DOUBLE_BLANK: "you are left with 0-0",
    Cause.OWN_DOUBLE_FINISH: "you end on a double",
    Cause.THEIR_PIPS: "the others' pips",
    Cause.THEIR_DOUBLE_BLANK: "an opponent is left with 0-0",
    Cause.THEIR_DOUBLE_FINISH: "an opponent ends on a double",
}
_CAUSES = {
    Cause.OWN_PIPS: "you are left with {fewer} {pips}",
    Cause.OWN_DOUBLE_BLANK: "you are {less} often left with 0-0",
    Cause.OWN_DOUBLE_FINISH: "you {less} often pay the penalty for ending on a double",
    Cause.THEIR_PIPS: "{they_are} left with {more_of} {pips}",
    Cause.THEIR_DOUBLE_BLANK: "{one_of_them} is {more} often left with 0-0",
    Cause.THEIR_DOUBLE_FINISH: "{one_of_them} {more} often pays the penalty for ending on a double",
}
_FOR_THE_BETTER = {"fewer": "fewer", "less": "less", "more": "more", "more_of": "more"}
_FOR_THE_WORSE = {"fewer": "more", "less": "more", "more": "less", "more_of": "fewer"}
_FREQUENCIES = {
    Cause.OWN_DOUBLE_BLANK: "you are left with it",
    Cause.OWN_DOUBLE_FINISH: "you pay those {penalty} points",
    Cause.THEIR_DOUBLE_BLANK: "that happens",
    Cause.THEIR_DOUBLE_FINISH: "that happens",
}


def move_words(move: Move) -> str:
    return "keeping the tile" if move == KEEP else str(move)


def chance_words(chance: float) -> str:
    """Round a sampled chance to 5%, but never to a certainty."""
    if 0 < chance < 1 and round(20 * chance) in (0, 20):
        return f"{min(max(chance, 0.01), 0.99):.0%}"
    return f"{round(20 * chance) / 20:.0%}"


def points_words(points: float, gap: float | None = None) -> str:
    """Write some points without their sign, as precisely as the gap that they are a part of."""
    amount = _amount(points, points if gap is None or abs(points) < 1 else gap)
    return f"{amount} point" if amount == "1" else f"{amount} points"


def close_call(better: Move, worse: Move, closeness: Closeness) -> str:
    how = "is about" if closeness == "about equal" else "may be"
    return f"It is close: {move_words(worse)} {how} as good as {move_words(better)}."


def reason_text(reason: Reason) -> str:
    """Name the largest cause and how it comes about, and add at most three short sentences."""
    if reason.better is None:
        return "Nothing in the hand can be played."
    if reason.worse is None:
        return f"{reason.better} is the only legal move."
    if reason.closeness != "worse":
        return close_call(reason.better, reason.worse, reason.closeness)
    sentences = _Wording(reason, reason.better, reason.worse).sentences()
    return " ".join(each[0].upper() + each[1:] for each in sentences if each)


def parts_grid(reason: Reason) -> Grid:
    assert reason.better and reason.worse
    rows = [[_TITLES[Cause(cause)], f"{points:+z.1f}"] for cause, points in reason.parts]
    title = f"What {move_words(reason.better)} gains over {move_words(reason.worse)}"
    return Grid(["cause", "points"], [*rows, ["in all", f"{reason.gap:+z.1f}"]], title)


def leading_mechanisms(reason: Reason) -> list[Mechanism]:
    """List those that the first sentence names."""
    return next(iter(reason.mechanisms.values()), [])


def _amount(points: float, gap: float) -> str:
    """Write whole points, unless the whole gap is small."""
    return f"{abs(points):.0f}" if abs(gap) >= 3 else f"{abs(points):.1f}".removesuffix(".0")


class _Wording:
    """The sentences of a reason for a move that is clearly better."""

    def __init__(self, reason: Reason, better: Move, worse: Move) -> None:
        self._reason = reason
        self._view = reason.view
        self._better = better
        self._worse = worse
        self._largest = reason.parts[0]
        self._cause = Cause(self._largest.cause)
        self._is_cause_clear = self._cause in reason.mechanisms
        self._words = table_words(reason.view)
        self._also = "Besides," if reason.visible_effect else "Also,"

    def sentences(self) -> list[str]:
        return [self._lead(), self._evidence(), self._rest_of_gap(), self._hidden_fact()]

    def _lead(self) -> str:
        reason = self._reason
        better = move_words(self._better)
        actions = [self._action(each) for each in leading_mechanisms(reason)]
        if self._is_cause_clear:
            if self._cause is Cause.OWN_DOUBLE_BLANK and self._better.tile == DOUBLE_BLANK:
                return f"{better} gets rid of the double blank while you can ({self._share()})."
            if self._cause is Cause.OWN_DOUBLE_FINISH and self._better.is_double:
                actions = ["plays the double now"]
            effect = self._effect_on(self._largest)
            if not reason.frequencies[0]:
                effect = effect.replace("less often pay", "do not pay")
            result = f"{effect} ({self._share()})"
        elif reason.win_chances:
            result = f"you win the game {self._both_chances(*reason.win_chances)}"
        else:
            return f"{better} gains {points_words(reason.gap)}, but no single cause stands out."
        if not actions:
            return f"After {better}, {result}."
        them = self._words["them"]
        if them in actions[0]:
            actions[1:] = [each.replace(them, "them") for each in actions[1:]]
        is_long = any(" and " in each or "," in each for each in actions)
        does = (", and " if is_long else " and ").join(actions)
        return f"{better} {does}, so {self._with_pronoun(result, does)}."

    def _with_pronoun(self, clause: str, before: str) -> str:
        if self._words["them"] not in before:
            return clause
        return clause.replace(self._words["they_are"], "they are")

    def _share(self) -> str:
        part = self._largest.points
        gap = self._reason.gap
        gains = sum(each.points for each in self._reason.parts if each.points > 0)
        is_offset = gains > (1 + _WORTH_MENTIONING) * gap
        if part > gap or is_offset or _amount(part, gap) == _amount(gap, gap):
            return f"worth {points_words(part, gap)}"
        return f"{_amount(part, gap)} of the {points_words(gap)}"

    def _effect_on(self, part: Part) -> str:
        """Say how the better move changes a cause, which may be for the worse."""
        direction = _FOR_THE_BETTER if part.points > 0 else _FOR_THE_WORSE
        return _CAUSES[Cause(part.cause)].format_map(self._words | direction)

    def _action(self, mechanism: Mechanism) -> str:
        return action_words(mechanism, self._view, self._better, self._worse)

    def _evidence(self) -> str:
        reason = self._reason
        if effect := reason.visible_effect:
            return f"It also {self._action(effect)}."
        if self._is_cause_clear and self._cause in _FREQUENCIES:
            clause = _FREQUENCIES[self._cause].format_map(self._words)
            return self._how_often(clause, *reason.frequencies)
        leading = leading_mechanisms(reason)
        return self._figures_of(leading[0]) if leading else ""

    def _figures_of(self, mechanism: Mechanism) -> str:
        if is_better_counted(mechanism):
            clause = count_words(mechanism, self._view)
            after_worse = f"{mechanism.means[1]:.1f} after {move_words(self._worse)}"
            return f"on average {clause}, against {after_worse}."
        return self._how_often(event_words(mechanism, self._view), *mechanism.chances)

    def _how_often(self, clause: str, chance: float, rival_chance: float) -> str:
        if chance:
            return f"{clause} {self._both_chances(chance, rival_chance)}."
        return f"after {move_words(self._worse)}, {clause} {_times(rival_chance)}."

    def _both_chances(self, chance: float, rival_chance: float) -> str:
        words, rival_words = chance_words(chance), chance_words(rival_chance)
        if abs(chance - rival_chance) < _TOO_CLOSE_TO_ROUND:
            words, rival_words = f"{chance:.0%}", f"{rival_chance:.0%}"
        is_false_certainty = words in ("0%", "100%") and 0 < chance < 1
        if words == rival_words or is_false_certainty:
            words, rival_words = f"{chance:.1%}", f"{rival_chance:.1%}"
        return f"{words} of the time, against {rival_words} after {move_words(self._worse)}"

    def _rest_of_gap(self) -> str:
        reason = self._reason
        if not self._is_cause_clear:
            if reason.win_chances and reason.gap <= -_SMALLEST_PART:
                return f"That is worth giving up {points_words(reason.gap)} in the average round."
            return ""
        if reason.win_chances:
            return f"You win the game {self._both_chances(*reason.win_chances)}."
        least = max(_WORTH_MENTIONING * self._largest.points, _SMALLEST_PART)
        gain = next((part for part in reason.clear_parts[1:] if part.points >= least), None)
        price = reason.clear_parts[-1] if reason.clear_parts[-1].points <= -least else None
        if gain and price:
            return f"{self._also} {self._with_points(gain)}, though {self._with_points(price)}."
        if price:
            return f"The price is that {self._with_points(price)}."
        return self._second_gain(gain) if gain else ""

    def _second_gain(self, part: Part) -> str:
        reason = self._reason
        named = [each.tile for each in leading_mechanisms(reason)]
        for mechanism in reason.mechanisms[part.cause]:
            if mechanism.contrast and mechanism.tile not in named and not reason.visible_effect:
                does = self._action(mechanism)
                return f"It also {does}, so {self._with_pronoun(self._with_points(part), does)}."
        return f"{self._also} {self._with_points(part)}."

    def _with_points(self, part: Part) -> str:
        return f"{self._effect_on(part)} ({points_words(part.points, self._reason.gap)})"

    def _hidden_fact(self) -> str:
        hidden = self._reason.hidden_fact
        if hidden is None:
            return ""
        seat, n, is_lack = hidden.fact
        who = "an opponent" if seat is None else opponent_words(self._view, seat)
        _, chance, if_so, if_not = hidden
        what = f"holds {Tile(n, n)}"
        if is_lack:  # a positive question is easier to read
            what = f"has {one_of(n)}"
            chance, if_so, if_not = 1 - chance, if_not, if_so
        gain = "the gain in your chance of winning" if self._reason.win_chances else "the gain"
        return (
            f"It matters whether {who} {what} ({chance_words(chance)} likely): {gain} is "
            f"{self._gain(if_so)} if so, and {self._gain(if_not)} if not."
        )

    def _gain(self, gap: float) -> str:
        if not gap:
            return "doubtful"
        amount = points_words(gap, self._reason.gap)
        if self._reason.win_chances:
            amount = points_words(100 * gap).replace("point", "percentage point")
        return amount if gap > 0 else f"minus {amount}"


def _times(chance: float) -> str:
    return "every time" if chance == 1 else f"{chance_words(chance)} of the time"

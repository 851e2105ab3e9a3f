"""Advice on one position, in words."""

from collections.abc import Callable

from cfsim.advice.advise import Advice, doubt_of, judgement_of
from cfsim.advice.doubts import MissingFact
from cfsim.advice.judge import SMALLEST_LEAD, Judgement
from cfsim.advice.outcomes import Outcome
from cfsim.advice.reasons import closeness_of
from cfsim.errors import printable
from cfsim.game.tiles import KEEP, Move
from cfsim.notation.positions import forced_action
from cfsim.notation.rule_files import house_rules
from cfsim.reports.base import Report
from cfsim.reports.continuations import continuation_picture, typical_deal_text
from cfsim.reports.dominoes import position_svg
from cfsim.reports.grids import Grid, odds, percent, points
from cfsim.reports.holdings import holdings_grids
from cfsim.reports.opponents import whose_play
from cfsim.reports.pages import page
from cfsim.reports.reasons import close_call, move_words, parts_grid, points_words
from cfsim.stats.intervals import Estimate

_NO_TABLE_FITS = (
    "No legal sequence of moves was found that leads to this position, so this is only a rough "
    "guide. Check the open ends, including repeats, and the numbers of tiles."
)
_NOT_CLOSE = 6.0  # points
_CLEARLY_BETTER = 2.0
_NARROWEST_INTERVAL = 0.2
_MISSING = {
    "yard": "how many tiles the yard holds",
    "double": "whether {0}-{0} is on the table",
    "number": "which tiles with a {0} are on the table",
    "table": "more of the tiles on the table",
}


class AdviceReport(Report[Advice]):
    def verdict(self) -> str:
        advice = self.result
        is_in_doubt = not advice.is_reachable and advice.rival is not None
        return self._recommendation() + (f"\n{_NO_TABLE_FITS}" if is_in_doubt else "")

    def _recommendation(self) -> str:
        advice = self.result
        judged = judgement_of(advice)
        rival = advice.rival
        if judged is None:
            unless = "" if forced_action(advice.view) else ", or pass if the yard is empty"
            return f"Nothing in the hand can be played: {advice.action}{unless}."
        best = judged.best
        if rival is None:
            return f"Play {best}: it is the only legal move."
        if not self._is_a_real_choice:
            return f"Play {best}: you go out on either end."
        sentences = [
            "Keep the tile that you drew." if best == KEEP else f"Play {best}.",
            self._how_close(judged, rival),
        ]
        if doubt := doubt_of(advice):
            sentences.append(f"It would help most to know {_fact(doubt.most_useful)}.")
        if judged.is_settled:
            fate = "won" if judged.figure(best, Outcome.WIN_CHANCE).value > 0.5 else "lost"
            sentences.append(f"The game is almost certainly {fate}, so moves are ranked by points.")
        return " ".join(sentences) + ("" if advice.as_good else f"\n{advice.reason}")

    @property
    def _is_a_real_choice(self) -> bool:
        advice = self.result
        return advice.rival is not None and (advice.view.hand_size > 1 or KEEP in advice.moves)

    def _how_close(self, judged: Judgement, rival: Move) -> str:
        if self.result.as_good:
            return close_call(judged.best, rival, closeness_of(judged, rival))
        if doubt_of(self.result):
            return f"It depends on what you left out: {move_words(rival)} may be better."
        if judged.goal is Outcome.WIN_CHANCE:
            if judged.surely_leads(judged.best, rival, judged.goal):
                return f"It wins the game more often than {move_words(rival)}."
            return f"It is better on points than {move_words(rival)}, which may win just as often."
        lead = judged.lead(judged.best, rival).value
        how_much = (
            "far" if lead >= _NOT_CLOSE else "clearly" if lead >= _CLEARLY_BETTER else "a little"
        )
        return f"It is {how_much} better than {move_words(rival)}, by {points_words(lead)}."

    def text(self, *, with_details: bool = False) -> str:
        advice = self.result
        parts = [self.verdict(), *house_rules(advice.view.rules), *map(str, self.holdings())]
        if with_details:
            parts += [*map(str, self.details()), *self._typical_deal()]
        parts.append("\n".join(self.notes()))
        if advice.assumptions:
            parts.append("\n".join(["Assumed:", *(f"  {text}" for text in advice.assumptions)]))
        return printable("\n\n".join(filter(None, parts)))

    def html(self) -> str:
        advice = self.result
        continuations = advice.reason.continuations if self._is_a_real_choice else ()
        return page(
            "advice.html",
            report=self,
            position=position_svg(advice.view, advice.moves[0].tile if advice.moves else None),
            rules=house_rules(advice.view.rules),
            continuations=[continuation_picture(advice.view, each) for each in continuations],
        )

    def holdings(self) -> list[Grid]:
        """Return what the others probably hold, where there is a choice that it could affect."""
        return holdings_grids(self.result) if self._is_a_real_choice else []

    def details(self) -> list[Grid]:
        judged = judgement_of(self.result)
        if judged is None:
            return []
        parts = [parts_grid(self.result.reason)] if self._is_a_real_choice else []
        return [_grid(judged), *parts]

    def notes(self) -> list[str]:
        advice = self.result
        judged = judgement_of(advice)
        if judged is None or not self._is_a_real_choice:
            return []
        notes = []
        if not advice.as_good and advice.reason.footnote:
            notes.append(f"The pocket card picks this move too: {advice.reason.footnote}")
        if judged.is_exact:
            notes.append(
                "Nothing is hidden, so the points are exact, if both sides play perfectly."
            )
        if not judged.is_exact or judged.knows_scores:
            notes.append(whose_play(judged))
        return notes

    def _typical_deal(self) -> list[str]:
        return [typical_deal_text(self.result.reason)] if self._is_a_real_choice else []


def cost_words(judged: Judgement, move: Move) -> str:
    """Say what a move gives up, in the measure that it is graded by."""
    cost = judged.cost(move, judged.goal)
    if judged.goal is Outcome.WIN_CHANCE:
        return f"{percent(cost, unit='')} percentage points of the chance of winning"
    return f"{points(cost)} points"


def warning(advice: Advice, move: Move, cost: Callable[[Judgement, Move], str] = cost_words) -> str:
    """Say what a move would cost, before it is made."""
    judged = judgement_of(advice)
    assert judged is not None
    return (
        f"{move_words(move)} would cost {cost(judged, move)}. "
        f"Better is {move_words(judged.best)}.\n{advice.why_not(move)}"
    )


def _fact(fact: MissingFact) -> str:
    return _MISSING[fact.about].format(fact.number)


def gap_text(gap: Estimate, goal: Outcome) -> str:
    """Say how far a move is behind the best, in words if that is certainly too little to matter."""
    if max(map(abs, gap)) < SMALLEST_LEAD[goal]:
        return "about the same"
    return odds(gap) if goal is Outcome.WIN_CHANCE else _points_text(gap)


def _points_text(estimate: Estimate, sign: str = "") -> str:
    """Leave out an interval that is too narrow to show with one decimal."""
    width = estimate.high - estimate.low
    if width >= _NARROWEST_INTERVAL:
        return points(estimate, sign)
    about = "about " if round(width, 6) else ""
    return f"{about}{estimate.value:{sign}z.1f}"


def _grid(judged: Judgement) -> Grid:
    moves = judged.moves
    columns = {"move": ["keep" if move == KEEP else str(move) for move in moves]}
    if judged.knows_scores:
        columns["win the game"] = [odds(judged.figure(move, Outcome.WIN_CHANCE)) for move in moves]
    columns["margin"] = [_points_text(judged.figure(move), "+") for move in moves]
    columns["go out"] = [f"{judged.figure(move, Outcome.OUT_CHANCE).value:.0%}" for move in moves]
    gaps = [
        gap_text(judged.lead(judged.best, move, judged.goal), judged.goal) for move in moves[1:]
    ]
    columns["behind the best"] = ["", *gaps]
    notes = ["Margin is the others' mean points in this round minus yours."]
    if judged.goal is Outcome.WIN_CHANCE:
        notes.append(
            "Moves are ranked by the chance of winning, and where that is close, by margin."
        )
    if not judged.is_exact:
        notes.append(f"Brackets hold 95% intervals, from {judged.samples:,} sampled deals.")
    return Grid.of(columns, note="\n".join(notes))


REPORT = AdviceReport

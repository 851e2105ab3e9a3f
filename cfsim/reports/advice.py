"""Advice on one position, in words."""

from cfsim.advice.advise import Advice, doubt_of, judgement_of
from cfsim.advice.doubts import MissingFact
from cfsim.advice.judge import SMALLEST_LEAD, Judgement
from cfsim.advice.lineups import Lineup
from cfsim.advice.outcomes import Outcome
from cfsim.errors import printable
from cfsim.game.rules import Rules, finish_penalty
from cfsim.game.tiles import KEEP, Move
from cfsim.notation.positions import forced_action
from cfsim.notation.rule_files import house_rules
from cfsim.reports.base import Report
from cfsim.reports.grids import Grid, odds, percent, points
from cfsim.reports.reasons import reason
from cfsim.stats.intervals import Estimate
from cfsim.words import listed

_NO_TABLE_FITS = (
    "No legal sequence of moves was found that leads to this position, so this is only a rough "
    "guide. Check the open ends, including repeats, and the numbers of tiles."
)
_NOT_CLOSE = 6.0  # points
_CLEARLY_BETTER = 2.0
_NARROWEST_INTERVAL = 0.2
_SMALLEST_DIFFERENCE = 0.25  # in points; smaller differences are not mentioned
_DIFFERENCES_SHOWN = 3
_MORE_IS_BETTER = {Outcome.THEIR_POINTS, Outcome.OUT_CHANCE, Outcome.THEIR_DOUBLE_BLANK}
_DIFFERENCES = {
    Outcome.OWN_POINTS: "you take {:.1f} points instead of {:.1f}",
    Outcome.THEIR_POINTS: "an opponent takes {:.1f} points instead of {:.1f}",
    Outcome.OUT_CHANCE: "you go out {:.0%} of the time instead of {:.0%}",
    Outcome.THEY_GO_OUT: "an opponent goes out {:.0%} of the time instead of {:.0%}",
    Outcome.BLOCKED: "the round is blocked {:.0%} of the time instead of {:.0%}",
    Outcome.OWN_DOUBLE_BLANK: "you are left with 0-0 {:.0%} of the time instead of {:.0%}",
    Outcome.THEIR_DOUBLE_BLANK: "an opponent is left with 0-0 {:.0%} of the time instead of {:.0%}",
    Outcome.OWN_DOUBLE_FINISH: "you end on a double {:.0%} of the time instead of {:.0%}",
}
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
        if advice.view.hand_size == 1 and KEEP not in advice.moves:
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
        lines = [" ".join(sentences)]
        if not advice.as_good:
            lines.append(reason(judged, rival))
        return "\n".join([*lines, comparison(judged, best, rival)])

    def _how_close(self, judged: Judgement, rival: Move) -> str:
        if self.result.as_good:
            most = judged.lead(judged.best, rival).high
            is_shown = judged.goal is Outcome.MARGIN and most < _CLEARLY_BETTER
            how = "is about" if is_shown else "may be"
            return f"It is close: {move_words(rival)} {how} as good."
        if doubt_of(self.result):
            return f"It depends on what you left out: {move_words(rival)} may be better."
        if judged.goal is Outcome.WIN_CHANCE:
            if judged.surely_leads(judged.best, rival, judged.goal):
                return f"It wins the game more often than {move_words(rival)}."
            return f"It is better on points than {move_words(rival)}, which may win just as often."
        lead = judged.lead(judged.best, rival).value
        if lead >= _NOT_CLOSE:
            return f"It is far better than {move_words(rival)}."
        how_much = "clearly" if lead >= _CLEARLY_BETTER else "a little"
        return f"It is {how_much} better than {move_words(rival)}."

    def text(self) -> str:
        advice = self.result
        parts = [self.verdict(), *house_rules(advice.view.rules)]
        if judged := judgement_of(advice):
            parts.append(str(_grid(judged)))
        if advice.assumptions:
            parts.append("\n".join(["Assumed:", *(f"  {text}" for text in advice.assumptions)]))
        return printable("\n\n".join(parts))


def move_words(move: Move) -> str:
    return "keeping the tile" if move == KEEP else str(move)


def cost_words(judged: Judgement, move: Move) -> str:
    """Say what a move gives up, in the measure that it is graded by."""
    cost = judged.cost(move, judged.goal)
    if judged.goal is Outcome.WIN_CHANCE:
        return f"{percent(cost, unit='')} percentage points of the chance of winning"
    return f"{points(cost)} points"


def warning(judged: Judgement, move: Move) -> str:
    """Say what a move would cost, before it is made."""
    return (
        f"{move_words(move)} would cost {cost_words(judged, move)}. "
        f"Better is {move_words(judged.best)}.\n{reason(judged, move)}"
    )


def whose_play(lineup: Lineup) -> str:
    """Say whose play the figures assume."""
    own, *others = (each.label for each in lineup.strategies)
    if lineup.is_uniform:
        return f"The figures assume that everybody then plays like {own}."
    names = listed(others[:1] if len(set(others)) == 1 else others)
    return f"The figures assume that you then play like {own}, against {names}."


def comparison(judged: Judgement, move: Move, rival: Move) -> str:
    """Give the largest real differences in how the round goes after two moves."""
    leads = {outcome: judged.lead(move, rival, outcome) for outcome in _DIFFERENCES}
    worths = _worths(judged.view.rules)
    sizes = {each: abs(lead.value) * worths[each] for each, lead in leads.items() if lead.sign}
    gains = []
    drawbacks = []
    for outcome in sorted(sizes, key=sizes.__getitem__, reverse=True)[:_DIFFERENCES_SHOWN]:
        if sizes[outcome] < _SMALLEST_DIFFERENCE:
            continue
        figures = (judged.figure(each, outcome).value for each in (move, rival))
        words = _DIFFERENCES[outcome].format(*figures)
        is_more = leads[outcome].sign > 0
        if outcome is Outcome.BLOCKED or is_more == (outcome in _MORE_IS_BETTER):
            gains.append(words)
        else:
            drawbacks.append(words)
    start = f"Compared with {move_words(rival)}"
    if gains and drawbacks:
        return f"{start}: {'; '.join(gains)}. On the other hand: {'; '.join(drawbacks)}."
    return f"{start}: {'; '.join(gains or drawbacks) or 'no clear difference was found'}."


def _worths(rules: Rules) -> dict[Outcome, int]:
    """Say roughly how many points a change of 1 in each outcome is worth."""
    return {
        Outcome.OWN_POINTS: 1,
        Outcome.THEIR_POINTS: 1,
        Outcome.OUT_CHANCE: 25,
        Outcome.THEY_GO_OUT: 20,
        Outcome.BLOCKED: 15,
        Outcome.OWN_DOUBLE_BLANK: rules.double_blank,
        Outcome.THEIR_DOUBLE_BLANK: rules.double_blank,
        Outcome.OWN_DOUBLE_FINISH: finish_penalty(rules),
    }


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
    if judged.is_exact:
        notes.append("Nothing is hidden, so the points are exact, if both sides play perfectly.")
    else:
        notes.append(f"Brackets hold 95% intervals, from {judged.samples:,} sampled deals.")
    if not judged.is_exact or judged.knows_scores:
        notes.append(whose_play(judged.lineup))
    return Grid.of(columns, note="\n".join(notes))


REPORT = AdviceReport

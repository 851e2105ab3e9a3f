"""Why one move is better than another."""

from cfsim.advice.judge import Judgement
from cfsim.advice.reasons import line_between
from cfsim.cards.lines import Line
from cfsim.cards.outlook import outlook_of
from cfsim.cards.vocabulary import COST_FORMS, FORMS, Sum
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.words import listed


def reason(judged: Judgement, worse: Move) -> str:
    line = line_between(judged.view, judged.best, worse)
    if line is None:
        return "None of our rules of thumb explains the difference."
    return f"A rule of thumb: {line} {contrast(line, judged.view, judged.best, worse)}"


def contrast(line: Line, view: View, better: Move, worse: Move) -> str:
    """Say how a line tells two moves apart in this position."""
    feature = line.feature
    good = outlook_of(view, better)
    bad = outlook_of(view, worse)
    counts = feature.amount(good), feature.amount(bad)
    differing = feature.numbers(good) ^ feature.numbers(bad)
    numbers = [str(n) if n else "blank" for n in range(view.highest + 1) if differing >> n & 1]
    is_about_numbers = feature.form not in COST_FORMS and not feature.form.endswith("double")
    cause = f" (the {listed(numbers)})" if numbers and is_about_numbers else ""
    match FORMS[feature.form].sum:
        case Sum.COST:
            return f"{better.tile} costs {counts[0]}, and {worse.tile} costs {counts[1]}."
        case Sum.ANY if line.weight > 0:
            return f"{better} does that{cause}, and {worse} does not."
        case Sum.ANY:
            return f"{worse} breaks that rule{cause}, and {better} does not."
        case Sum.KEPT | Sum.UNSEEN:
            return f"The count is {counts[0]} for {better}, and {counts[1]} for {worse}."
        case _:
            return f"The count is {counts[0]} after {better}, and {counts[1]} after {worse}{cause}."

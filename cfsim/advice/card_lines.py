"""What the pocket card says about two moves, when its lines are read in their order."""

from cfsim.cards.lines import Feature, Line
from cfsim.cards.outlook import HIGH_SCORING, Outlook, outlook_of
from cfsim.cards.standard import standard_card
from cfsim.game.rules import Rules
from cfsim.game.tiles import KEEP, Move
from cfsim.game.view import View

_BLANK = 1 << 0  # as a set of numbers
_TIE_BREAK = Line(Feature("cost"), 1)  # every card ends by playing the highest-scoring tile


def line_between(view: View, better: Move, worse: Move) -> Line | None:
    """Find the line by which the card prefers the better move.

    Only the first line that tells the two apart counts, since it overrides the later ones.
    """
    if KEEP in (better, worse):
        return None
    good = outlook_of(view, better)
    bad = outlook_of(view, worse)
    for line in *standard_card("pocket", view.players).lines, _TIE_BREAK:
        if line.value(good) != line.value(bad):
            is_for_better = line.value(good) > line.value(bad)
            return line if is_for_better and not _is_void(line, view.rules, good, bad) else None
    return None


def cards_move(view: View) -> Move:
    """Return the card's move. `view.moves` is already in the order of its tie-break."""
    card = standard_card("pocket", view.players)
    return max(view.moves, key=lambda move: card.key(outlook_of(view, move)))


def _is_void(line: Line, rules: Rules, good: Outlook, bad: Outlook) -> bool:
    """Say whether house rules take away the point that a line has in the standard game."""
    feature = line.feature
    if feature.form == "double":  # counting a number's tiles is about who can fill the foot
        return rules.toes == 1
    is_only_the_blank = feature.numbers(good) ^ feature.numbers(bad) == _BLANK
    strands_a_double = feature.form == "blank" or "unseen" in feature.double
    return strands_a_double and is_only_the_blank and rules.double_blank < HIGH_SCORING

"""Why one move is better than another."""

from cfsim.advice.judge import Judgement
from cfsim.advice.reasons import reason_for
from cfsim.game.tiles import KEEP, Move


def reason(judged: Judgement, worse: Move) -> str:
    if KEEP in (judged.best, worse):
        return "No simple rule sets them apart."
    words = reason_for(judged.view, judged.best, worse).words
    return f"{words[0].upper()}{words[1:]}."

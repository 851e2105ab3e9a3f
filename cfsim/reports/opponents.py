"""Whose play the judge's figures assume."""

from cfsim.advice.judge import Judgement
from cfsim.advice.lineups import Lineup
from cfsim.reports.mechanisms import opponent_words
from cfsim.words import listed

_STYLES = {
    "strong": "plays very well",
    "good": "plays fairly well",
    "casual": "plays casually",
    "erratic": "plays almost at random",
    "high_tiles": "plays high tiles first",
    "doubles_first": "plays doubles first",
    "doubles_last": "holds doubles back",
}
_SURE = 0.8
_AS_SO_FAR = "The figures assume that you then play like master, and the others as they have so far"


def whose_play(judged: Judgement) -> str:
    """Say whose play the figures assume."""
    if judged.opponents:
        return f"{_AS_SO_FAR}: {_reading(judged)}."
    return _named_play(judged.lineup)


def whose_play_in_review(lineup: Lineup) -> str:
    return _named_play(lineup) if lineup.are_opponents_named else f"{_AS_SO_FAR}."


def _named_play(lineup: Lineup) -> str:
    own, *others = (each.label for each in lineup.strategies)
    if lineup.is_uniform:
        return f"The figures assume that everybody then plays like {own}."
    names = listed(others[:1] if len(set(others)) == 1 else others)
    return f"The figures assume that you then play like {own}, against {names}."


def _reading(judged: Judgement) -> str:
    styles = {}
    for seat, style, chance in judged.opponents:
        doubt = "" if chance >= _SURE else "probably "
        styles[opponent_words(judged.view, seat)] = doubt + _STYLES[style]
    if len(styles) < judged.view.players - 1:
        styles["anybody who has had no choice yet"] = "is taken to play like master"
    if len(styles) > 1 and len(set(styles.values())) == 1:
        return f"each of them {styles.popitem()[1]}"
    return "; ".join(f"{who} {style}" for who, style in styles.items())

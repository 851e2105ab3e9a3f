"""The rules in force, in plain words."""

import textwrap
from collections.abc import Mapping

from cfsim.game.presets import PRESETS
from cfsim.game.rules import Rules, finish_penalty
from cfsim.notation.rule_files import rules_title, settings_title
from cfsim.reports.pages import page
from cfsim.words import counted

_OPENINGS = {
    "draw-in-turn": "Whoever holds the round's double lays it. If nobody does, players draw in "
    "turn until it is found.",
    "draw-together": "Whoever holds the round's double lays it. If nobody does, players draw in "
    "turn until it is found, and everybody draws equally often before it is laid.",
    "set-aside": "The round's double is set aside before the shuffle and laid by nobody. The "
    "first turn moves on by one seat in each round.",
    "highest-held": "The highest double in any hand that has not yet opened a round is laid. If "
    "there is none, players draw in turn until one turns up.",
    "next-lower": "Whoever was dealt the round's double lays it. If nobody was, the next double "
    "down that anybody holds is laid, or failing that the highest. If no hand has a double, "
    "players draw in turn until one turns up.",
}
_ENDINGS = {
    "blocked": "when the yard is empty and nobody can play",
    "first-pass": "at the first pass",
    "dead-table": "when the yard is empty and nobody can play, or no unplayed tile fits",
}


def rules_text(rules: Rules) -> str:
    """Give what `cfsim rules` prints."""
    lines = [_wrapped(rules), "", "Presets, for --rules:"]
    lines += [f"  {preset:<14} {settings_title(each)}" for preset, each in PRESETS.items()]
    return "\n".join(lines)


def titled_text(rules: Rules) -> str:
    return f"{rules_title(rules)}\n{_wrapped(rules)}"


def rules_html(rules: Rules) -> str:
    return page("definitions.html", title=rules_title(rules), paragraphs=[], rows=in_words(rules))


def _wrapped(rules: Rules) -> str:
    return "\n".join(
        textwrap.fill(f"{part:<9}{text}", 88, subsequent_indent=" " * 9)
        for part, text in in_words(rules).items()
    )


def in_words(rules: Rules) -> dict[str, str]:
    """Give a sentence or two for each part of the game."""
    return {
        "Tiles": f"A double-{rules.set} set of {len(rules.tiles)} tiles. {_hands(rules)}",
        "Rounds": f"{_rounds(rules)} The lowest total wins; a tie shares the win.",
        "Opening": f"{_OPENINGS[rules.opening]} The opening double takes "
        f"{counted(rules.opening_arms, 'tile')} before any other move.",
        "Turn": f"A player who can play must do so. A double makes a chicken foot, and its "
        f"{counted(rules.toes, 'toe')} must be filled first.",
        "Drawing": _drawing(rules),
        "Ending": f"A round ends when a player is out, or {_ENDINGS[rules.round_ends]}.",
        "Scoring": _scoring(rules),
    }


def _hands(rules: Rules) -> str:
    if isinstance(rules.hand_size, int):
        return f"Each player is dealt {rules.hand_size}."
    standard = range(2, 4 if rules.set == 6 else 7)
    sizes = rules.hand_size
    if not isinstance(sizes, Mapping):
        sizes = {players: rules.tiles_dealt(players) for players in standard}
    listed = ", ".join(f"{size} for {players} players" for players, size in sizes.items())
    return f"Hands hold {listed}."


def _rounds(rules: Rules) -> str:
    rounds = counted(rules.round_count, "round")
    top = f"{rules.set}-{rules.set}"
    if rules.opening == "highest-held":
        return f"{rounds}."
    return {
        "down": f"{rounds}, from {top} down to 0-0.",
        "down-and-up": f"{rounds}, from {top} down to 0-0 and back up.",
        "one": f"{rounds}, on {top}.",
    }[rules.rounds]


def _drawing(rules: Rules) -> str:
    amount = "one tile" if rules.draw == "one" else "until a tile fits"
    plays = "must play it if it fits" if rules.draw == "one" else "must play it"
    others = {"wait": "the turn ends there", "optional": "may play it if it fits, or keep it"}
    then = others.get(rules.drawn_tile, plays)
    text = f"Whoever cannot play draws {amount}, and {then}. With an empty yard they pass."
    if rules.yard_reserve:
        text += f" The yard counts as empty with {counted(rules.yard_reserve, 'tile')} left."
    return text


def _scoring(rules: Rules) -> str:
    text = f"Tiles left in the hand cost their pips, and 0-0 costs {rules.double_blank}."
    if rules.blank_half:
        text += f" A tile with one blank half costs {rules.blank_half} more."
    if not finish_penalty(rules):
        return text + " Going out on a double costs nothing."
    text += f" Going out on a double costs {rules.double_finish}"
    if rules.double_finish_on == "last-tile-played":
        text += ", and so does laying a double as the last tile of a blocked round"
    return text + "."

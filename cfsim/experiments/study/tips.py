"""Players' tips as experiments: each is one change to a player that is otherwise sensible."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any

from cfsim.game.rules import Rules

_WEIGHTS = 0.5, 1, 2, 4, 8, 20

_RIVALS = {"dump-doubles": ("hold-doubles", "block-last-tile", "dead-foot")}
"""A tip's rivals contradict it, and their baseline follows it. So a rival that helps is better."""


@dataclass(frozen=True)
class Tip:
    """A player with the tip is the best of `candidates`, and one without it is `baseline`."""

    name: str
    words: str
    candidates: list[str]
    baseline: str = "doubles-first"
    setting: str = ""
    """How a person applies it, with the best candidate's parameters to be filled in."""


def better_rival(name: str, helpful: Collection[str]) -> str | None:
    """Name a tip that says the opposite of a helpful one, and does better still."""
    rivals = _RIVALS.get(name, ()) if name in helpful else ()
    return next((rival for rival in rivals if rival in helpful), None)


def _grid(name: str, **values: Iterable[Any]) -> list[str]:
    settings = product(*([f":{key}={value}" for value in each] for key, each in values.items()))
    return [name + "".join(setting) for setting in settings]


def _weighted(name: str, words: str, setting: str, weights: Iterable[float] = _WEIGHTS) -> Tip:
    return Tip(name, words, _grid(name, weight=weights), setting=setting)


def tips_for(rules: Rules, players: int) -> list[Tip]:
    """List the tips, leaving out those that depend on a rule which is not in force."""
    dealt = rules.tiles_dealt(players)
    keeps = (1, 2, "all")
    moments = sorted({max(dealt * sevenths // 7, 2) for sevenths in (1, 3, 5)})
    tips = [
        Tip("dump-doubles", "Play your doubles as early as you can", ["doubles-first"], "greedy"),
        Tip(
            "block-last-tile",
            "Keep a double to play when someone is down to one tile",
            _grid("block-with-chickie", keep=keeps),
            setting="Keep {keep} of your doubles.",
        ),
        Tip(
            "hold-doubles",
            "Hold doubles back for a while",
            _grid("block-with-chickie", keep=keeps, threshold=moments),
            setting="Keep {keep} of them until an opponent is down to {threshold} tiles.",
        ),
        Tip("shed-heavy", "Shed your heaviest tile first", ["doubles-first"], "easy"),
        _weighted(
            "cover-high",
            "Cover the high ends, to strand the high doubles",
            "Count {weight} for each pip by which the end falls.",
            (0.1, 0.25, 0.5, 1),
        ),
        _weighted(
            "dead-foot",
            "Use up your double's number, then end the round with a foot that nobody can fill",
            "Count {weight} extra for a tile of that number.",
            (0, 4, 20),
        ),
        _weighted(
            "exploit-draws",
            "Leave open the numbers that an opponent had to draw on",
            "Count {weight} extra for showing one.",
        ),
        _weighted(
            "show-scarce",
            "Show numbers of which few tiles are left",
            "Count {weight} less for each tile of the number that you cannot see.",
        ),
        _weighted(
            "long-suit",
            "Build on the number that you hold most of",
            "Count {weight} extra for each tile of it in your hand.",
        ),
        _weighted(
            "keep-variety",
            "Keep as many different numbers in hand as you can",
            "Count {weight} less for your last tile of a number.",
        ),
        _weighted(
            "own-score",
            "Open an end for your own doubles",
            "Count {weight} times the double's cost extra.",
            (0.25, 0.5, 1, 4),
        ),
        Tip(
            "block-when-light",
            "Block the round only when your hand is lighter than the others'",
            _grid("block-when-light", lead=(-40, -20, -10, 0, 10)),
            setting="Block when you look at least {lead} points lighter.",
        ),
        Tip(
            "endgame-switch",
            "Leave the next player few replies once somebody is close to going out",
            _grid("endgame-switch", threshold=(1, 3), weight=(1, 4, 20)),
            setting="From {threshold} tiles, count {weight} less for each reply.",
        ),
    ]
    if rules.double_blank:
        words = "Leave no blank end open while somebody else may hold 0-0"
        tips.append(_weighted("close-blanks", words, "Count {weight} less for showing a blank."))
    if rules.blank_half:
        by_pips = f"blanks-first:weight={-rules.blank_half}"
        shares = (-0.75, -0.5, -0.25, 0, 0.5)
        candidates = _grid("blanks-first", weight=[share * rules.blank_half for share in shares])
        setting = "Count {weight} on top of what a blank costs."
        tips.append(Tip("blanks-first", "Shed blanks first", candidates, by_pips, setting))
    if players > 2:
        words = "Show the numbers that the leader drew on, and not the next player"
        candidates = _grid("chase-leader", weight=_WEIGHTS[2:])
        tips.append(
            Tip("chase-leader", words, candidates, "exploit-draws", "Count {weight} extra.")
        )
    return tips

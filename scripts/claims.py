"""Players' claims as experiments: each is one change to a player that is otherwise sensible."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import cfsim

_expert: Any = cfsim.find_strategy("expert")


@cfsim.strategy
def expert_with_doubles_first(view: cfsim.View, move: cfsim.Move) -> Any:
    return move.is_double, _expert(view, move)


@dataclass(frozen=True)
class Claim:
    """One seat takes the advice, as the best of `candidates`. The others play `baseline`."""

    number: str
    words: str
    how: str
    candidates: list[Any]
    baseline: str = "doubles-first"
    house_rules: list[dict[str, Any]] = field(default_factory=list)
    """Those that could change the answer."""
    rules: dict[str, Any] = field(default_factory=dict)
    """Those that the claim itself assumes."""


def grid(name: str, **values: Iterable[Any]) -> list[str]:
    settings = product(*([f":{key}={value}" for value in each] for key, each in values.items()))
    return [name + "".join(setting) for setting in settings]


KEEPS, THRESHOLDS = (1, 2, 3, 4, "all"), (1, 2, 3, 5, 7, 9, 12, 15, 18)
_WEIGHTS = 0.5, 1, 2, 4, 8, 20
_ABOUT_DOUBLES: list[dict[str, Any]] = [{"double_finish_on": "none"}, {"toes": 2}, {"set": 12}]
_ABOUT_DRAWS: list[dict[str, Any]] = [{"draw": "until-fits"}, {"set": 12}]

CLAIMS = [
    Claim(
        "1",
        "Play your doubles as early as you can",
        "`doubles-first` among players who shed their dearest tile, double or not.",
        ["doubles-first"],
        "greedy",
        _ABOUT_DOUBLES,
    ),
    Claim(
        "1b",
        "…even if you are an expert",
        "`expert`, made to play a double whenever it can, among experts who choose freely.",
        [expert_with_doubles_first],
        "expert",
    ),
    Claim(
        "2",
        "Keep a double to play when someone is down to one tile",
        "`block-with-chickie`, saving some or all of its doubles.",
        grid("block-with-chickie", keep=KEEPS),
        house_rules=_ABOUT_DOUBLES,
    ),
    Claim(
        "2b",
        "…or until the best moment",
        "`block-with-chickie`, which plays its saved doubles once an opponent is down to "
        "`threshold` tiles.",
        grid("block-with-chickie", keep=KEEPS, threshold=THRESHOLDS),
        house_rules=_ABOUT_DOUBLES,
    ),
    Claim(
        "3",
        "Shed your heaviest tile first",
        "`doubles-first` among `easy` players, who also play doubles first but ignore cost.",
        ["doubles-first"],
        "easy",
        [{"double_blank": 0}],
    ),
    Claim(
        "4",
        "Cover the high ends, to strand the high doubles",
        "`cover-high`.",
        grid("cover-high", weight=(0.1, 0.25, 0.5, 1, 2)),
        house_rules=[{"double_blank": 0}, {"set": 12}],
    ),
    Claim(
        "5",
        "Use up your double's number, then end the round with a foot that nobody can fill",
        "`dead-foot`.",
        grid("dead-foot", weight=(0, 2, 4, 8, 20)),
        house_rules=[{"toes": 5}, {"double_finish_on": "none"}],
    ),
    Claim(
        "6",
        "Leave no blank end open while somebody else may hold 0-0",
        "`close-blanks`.",
        grid("close-blanks", weight=_WEIGHTS),
        house_rules=[{"double_blank": 0}, {"blank_half": 25}],
    ),
    Claim(
        "7",
        "Shed blanks first where each costs 25",
        "`blanks-first`, among players who go by the pips alone. At weight 0 it simply counts the "
        "25 in a tile's cost; below 0 it counts only part.",
        grid("blanks-first", weight=(-20, -15, -10, 0, 10, 25)),
        "blanks-first:weight=-25",
        [{"double_blank": 0}],
        rules={"blank_half": 25},
    ),
    Claim(
        "8",
        "Leave open the numbers that an opponent had to draw on",
        "`exploit-draws`.",
        grid("exploit-draws", weight=_WEIGHTS[1:]),
        house_rules=_ABOUT_DRAWS,
    ),
    Claim(
        "9",
        "Show numbers of which few tiles are left",
        "`show-scarce`.",
        grid("show-scarce", weight=_WEIGHTS),
        house_rules=_ABOUT_DRAWS,
    ),
    Claim(
        "10",
        "Build on the number you hold most of",
        "`long-suit`.",
        grid("long-suit", weight=_WEIGHTS),
        house_rules=_ABOUT_DRAWS,
    ),
    Claim(
        "11",
        "Keep as many different numbers in hand as you can",
        "`keep-variety`.",
        grid("keep-variety", weight=_WEIGHTS),
        house_rules=_ABOUT_DRAWS,
    ),
    Claim(
        "12",
        "Block only when your hand is lighter than the others'",
        "`block-when-light`, which otherwise holds back a double whose foot could not be filled.",
        grid("block-when-light", lead=(-40, -20, -10, 0, 10)),
        house_rules=[{"toes": 5}],
    ),
    Claim(
        "13",
        "Play against whoever leads the game",
        "`chase-leader`, which shows the numbers that the leader drew on, among players who do "
        "that to the next player, leader or not.",
        grid("chase-leader", weight=_WEIGHTS[1:]),
        "exploit-draws",
        _ABOUT_DRAWS[:1],
    ),
    Claim(
        "14",
        "Change your play when somebody is close to going out",
        "`endgame-switch`, which then leaves the next player as few replies as it can.",
        grid("endgame-switch", threshold=(1, 2, 3), weight=(1, 4, 20)),
        house_rules=_ABOUT_DRAWS[:1],
    ),
    Claim(
        "14b",
        "…rather than play that way all the time",
        "`endgame-switch`, among players who always leave the next player few replies.",
        grid("endgame-switch", threshold=(1, 2, 3), weight=(1, 4, 20)),
        "endgame-switch:threshold=99",
    ),
]

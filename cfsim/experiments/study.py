"""`study`: what players' tips are worth at one table, and a card of rules fitted to it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

from cfsim.experiments.cards import MOST_RULES, card_player, fitted_card
from cfsim.experiments.contest import Contest
from cfsim.experiments.driver import Driver
from cfsim.experiments.options import PlayOptions, checked
from cfsim.experiments.tips import Tip, tips_for
from cfsim.files.values import whole_number
from cfsim.game import chance
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS
from cfsim.results.figures import Standing
from cfsim.results.finding import Experiment, ExperimentData, frame_of
from cfsim.runs.scores import Measure
from cfsim.stats.intervals import Estimate
from cfsim.storage.keepers import Keeper
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.lookup import find_strategy

if TYPE_CHECKING:
    import pandas as pd

MATTERS = 0.005  # of win rate: less than this is not worth a player's attention
MOST_GAMES = 10_000_000
_CHOOSING_SEED = 1
_CHOOSING_SHARE = 6
_FITTING_SHARE = 6
_AMONG = {
    "greedy": "players who treat a double like any tile",
    "easy": "players who ignore a tile's cost",
    "exploit-draws": "players who mind the next player's draws",
    "blanks-first": "players who go by the pips alone",
}


class TestedTip(Standing):
    words: str
    effect: str
    """"helps", "hurts" or "no gain"."""
    setting: str
    strategy: str
    baseline: str
    among: str
    """The baseline in words, unless it is the usual one."""


class Card(Standing):
    rules: list[str]


class StudyData(ExperimentData, kw_only=True):
    players: int
    tips: list[TestedTip]
    card: Card | None


class Study(Experiment[StudyData]):
    """Made by `cfsim.study`. `cfsim.report` writes its page."""

    reported_in = "study"

    def __init__(self, data: StudyData, card: BaseStrategy | None) -> None:
        super().__init__(data)
        self.card = card
        """The strategy that follows the card."""

    def summary(self) -> pd.DataFrame:
        """By tip, best first: win_rate and margin with intervals, and the strategy that took it."""
        rows = [{"tip": row.pop("name")} | row for row in self.to_dict()["tips"]]
        return frame_of(rows, "tip")


def study(
    *, players: int | str = 4, games: int | float | str = 80_000, **options: Unpack[PlayOptions]
) -> Study:
    """Give each tip its best parameter, measure it on `games` fresh games, and fit a card."""
    size = whole_number(players, "players", FEWEST_PLAYERS, MOST_PLAYERS)
    deals = -(-whole_number(games, "games", 1, MOST_GAMES) // size)
    driver = Driver[Keeper](checked(options, PlayOptions))
    tips = tips_for(driver.rules, size)
    tested = list[TestedTip]()
    card = None
    player = None
    with driver.working(), driver.until_stopped(len(tips) + MOST_RULES, lambda: tested, "steps"):
        bar = driver.bar
        for tip in tips:
            tested.append(_tested(driver, tip, size, deals))
            bar.advance(1)
        field = [find_strategy("doubles-first")] * (size - 1)
        rules = fitted_card(driver, field, deals // _FITTING_SHARE, lambda: bar.advance(1))
        player = card_player(rules)
        figures = _measured(driver, player, field, deals)
        card = Card("card", *figures, [rule.words for rule in rules])
    data = StudyData(
        **driver.facts(deals * size, "study", "--players", size, "--games", deals * size),
        players=size,
        tips=sorted(tested, key=lambda tip: -tip.win_rate.value),
        card=card,
    )
    return Study(data, player)


def _measured(
    driver: Driver[Any], player: BaseStrategy, field: list[BaseStrategy], deals: int
) -> tuple[Estimate, Estimate]:
    contest = Contest(driver, [player], field)
    contest.play_to(deals)
    return contest.figure(Measure.WINS), contest.figure(Measure.MARGIN)


def _tested(driver: Driver[Any], tip: Tip, players: int, deals: int) -> TestedTip:
    best, *others = candidates = list(map(find_strategy, tip.candidates))
    field = [find_strategy(tip.baseline)] * (players - 1)
    if others:
        seed = chance.sub_seed(driver.seed, _CHOOSING_SEED)
        contest = Contest(driver, candidates, field, seed=seed)
        contest.play_to(deals // _CHOOSING_SHARE + 1)
        best = candidates[contest.ranked(Measure.WINS)[0]]
    wins, margin = _measured(driver, best, field, deals)
    effect = "no gain"
    par = 1 / players
    if not wins.low <= par <= wins.high and abs(wins.value - par) >= MATTERS:
        effect = "helps" if wins.value > par else "hurts"
    values = {name: "all" if v is None else f"{v:g}" for name, v in best.params.items()}
    about = tip.words, effect, tip.setting.format(**values), best.address, tip.baseline
    return TestedTip(tip.name, wins, margin, *about, _AMONG.get(field[0].name, ""))

"""`study`: the card for one table, and what players' tips are worth there."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Unpack

from cfsim.cards.card import MOST_IN_ORDER, MOST_WITH_POINTS
from cfsim.errors import CfsimError
from cfsim.experiments.contest import Contest
from cfsim.experiments.driver import Driver
from cfsim.experiments.fitting.races import Pace, Track
from cfsim.experiments.fitting.search import Brief
from cfsim.experiments.fitting.table_cards import (
    FoundCard,
    field_name,
    fitted_card,
    measured_card,
    usual_fields,
)
from cfsim.experiments.fitting.worths import gain_in
from cfsim.experiments.options import Options, PlayOptions, takes
from cfsim.experiments.tips import Tip, tips_for
from cfsim.files.text import FilePath
from cfsim.files.values import whole_number
from cfsim.files.writing import writable, write_whole
from cfsim.game import chance
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS
from cfsim.reporting import from_reports
from cfsim.results.figures import Standing
from cfsim.results.finding import Experiment, ExperimentData, frame_of
from cfsim.runs.scores import Measure
from cfsim.stats.intervals import Estimate
from cfsim.storage.keepers import Keeper
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.kinds.cards import CardStrategy
from cfsim.strategies.lookup.finder import Strategies, find_strategies, find_strategy
from cfsim.strategies.lookup.names import addresses

if TYPE_CHECKING:
    import pandas as pd

MATTERS = 0.005  # of win rate: less than this is not worth a player's attention
MOST_GAMES = 10_000_000
_USUAL_PLAYERS = 4
_USUAL_GAMES = 80_000
_GAMES_IN_A_FIELD = {Pace.QUICK: 24_000, Pace.NETWORK: 1000, Pace.PYTHON: 240}
_SEARCH_GAMES_A_LINE = 10  # for each of `games`
_MOST_LINES_PAID_FOR = 6
_POCKET_LINES = 5
_LINES_WITH_POINTS = 12
_CHOOSING_SEED = 1
_CHOOSING_SHARE = 6


class TestedTip(Standing):
    """Its gains are over the same player without the tip, among the same opponents."""

    gain: Estimate
    win_rate_gain: Estimate
    words: str
    effect: str
    """One of "helps", "hurts" and "no gain"."""
    setting: str
    strategy: str
    baseline: str


class StudyData(ExperimentData, kw_only=True):
    players: int
    field: str
    tips: list[TestedTip]
    card: FoundCard | None


class Study(Experiment[StudyData]):
    """Made by `cfsim.study`. `cfsim.report` writes its page."""

    _reported_in = "study"

    def __init__(self, data: StudyData, card: BaseStrategy | None) -> None:
        super().__init__(data)
        self.card = card
        """The strategy that follows the card."""

    def summary(self) -> pd.DataFrame:
        """By tip, best first: its gain, win_rate and margin, and the strategy that took it."""
        rows = [{"tip": row.pop("name")} | row for row in self.to_dict()["tips"]]
        return frame_of(rows, "tip")

    def save_card(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the card as a TOML file, which plays wherever a strategy may."""
        if self._data.card is None:
            raise CfsimError("The study was stopped before it had a card. Run it again.")
        write_whole(writable(path, overwrite=overwrite), from_reports("cards", "card_file")(self))


@takes(PlayOptions)
def study(
    *,
    players: int | str | None = None,
    field: Strategies | None = None,
    lines: int | str | None = None,
    points: bool = False,
    games: int | float | str | None = None,
    **options: Unpack[PlayOptions],
) -> Study:
    """Find the card for a table, and measure it and players' tips on fresh games.

    players: 4 by default, or one more than a `field` of several.
    field: the people that you play with, one for all or one for each.
    lines: at most; 5 by default, or 12 with `points`, which are added up and not tried in order.
    games: for each figure; 80,000 by default, and fewer in a `field`. More lengthen the search.
    """
    others = _seats_of(field, players)
    size = len(others) + 1
    given = None if games is None else whole_number(games, "games", 1, MOST_GAMES)
    driver = Driver[Keeper](Options(**options))
    tips = tips_for(driver.rules, size)
    brief = _brief(lines, points, given or _USUAL_GAMES).for_rules(driver.rules)
    fields = usual_fields(size) if field is None else [others]
    usual_games = _USUAL_GAMES if field is None else _GAMES_IN_A_FIELD[Track(driver, fields).pace]
    deals = -(-(given or usual_games) // size)
    tested = list[TestedTip]()
    found = None
    player = None
    steps = len(tips) + brief.races + 1
    with driver.working(), driver.until_stopped(steps, lambda: tested, "steps"):
        for tip in tips:
            tested.append(_tested(driver, tip, others, deals))
            driver.bar.advance(1)
        card = fitted_card(driver, fields, brief)
        found = measured_card(driver, card, fields, others, deals)
        player = CardStrategy(card)
    words: list[object] = ["study", "--players", size, "--lines", brief.lines]
    words += ["--points"] if points else []
    words += [] if field is None else ["--field", addresses(others)]
    words += [] if given is None else ["--games", given]
    data = StudyData(
        **driver.facts(deals * size, *words),
        players=size,
        field=field_name(others),
        tips=sorted(tested, key=lambda tip: -tip.win_rate_gain.value),
        card=found,
    )
    return Study(data, player)


def _seats_of(field: Strategies | None, players: int | str | None) -> list[BaseStrategy]:
    named = find_strategies("doubles-first" if field is None else field)
    if players is None:
        players = len(named) + 1 if len(named) > 1 else _USUAL_PLAYERS
    seats = whole_number(players, "players", FEWEST_PLAYERS, MOST_PLAYERS) - 1
    if len(named) not in (1, seats):
        raise CfsimError(
            f"The field has {len(named)} players, and the table has {seats} other seats. "
            "Give one strategy for them all, or one for each."
        )
    return named * (seats // len(named))


def _brief(lines: int | str | None, has_points: bool, games: int) -> Brief:
    usual = _LINES_WITH_POINTS if has_points else _POCKET_LINES
    most = MOST_WITH_POINTS if has_points else MOST_IN_ORDER
    count = usual if lines is None else whole_number(lines, "lines", 1, most)
    search_games = games * _SEARCH_GAMES_A_LINE * min(count, _MOST_LINES_PAID_FOR)
    return Brief(count, has_points, search_games).with_passes()


def _tested(driver: Driver[Any], tip: Tip, field: Sequence[BaseStrategy], deals: int) -> TestedTip:
    best, *others = candidates = list(map(find_strategy, tip.candidates))
    if others:
        seed = chance.sub_seed(driver.seed, _CHOOSING_SEED)
        choosing = Contest(driver, candidates, field, seed=seed)
        choosing.play_to(deals // _CHOOSING_SHARE + 1)
        best = candidates[choosing.ranked(Measure.WINS)[0]]
    contest = Contest(driver, [best, find_strategy(tip.baseline)], field)
    contest.play_to(deals)
    gain, wins = gain_in(contest, 0, 1)
    effect = "no gain"
    if wins.sign and abs(wins.value) >= MATTERS:
        effect = "helps" if wins.sign > 0 else "hurts"
    values = {name: "all" if v is None else f"{v:g}" for name, v in best.params.items()}
    return TestedTip(
        name=tip.name,
        win_rate=contest.figure(Measure.WINS),
        margin=contest.figure(Measure.MARGIN),
        gain=gain,
        win_rate_gain=wins,
        words=tip.words,
        effect=effect,
        setting=tip.setting.format(**values),
        strategy=best.address,
        baseline=tip.baseline,
    )

"""`measure_tips`: what common players' tips are worth at a table."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from cfsim.experiments.fitting.ablation import gain_in
from cfsim.experiments.matchup import Matchup
from cfsim.experiments.options import PlayOptions, takes
from cfsim.experiments.study.table import StudiedTable, TableData
from cfsim.experiments.study.tips import Tip, tips_for
from cfsim.game import chance
from cfsim.results.figures import Standing
from cfsim.results.finding import Experiment, frame_of
from cfsim.runs.scores import Measure
from cfsim.stats.intervals import Estimate
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.lookup.finder import Strategies, find_strategy

if TYPE_CHECKING:
    import pandas as pd

SMALLEST_EFFECT = 0.005
"""A smaller change in win rate is not worth a player's attention."""
_TUNING_SEED = 1
_DEALS_PER_TUNING_DEAL = 6


class MeasuredTip(Standing):
    """Its gains are over the same player without the tip, against the same opponents."""

    gain: Estimate
    win_rate_gain: Estimate
    words: str
    effect: str
    """One of "helps", "hurts" and "no gain"."""
    setting: str
    strategy: str
    baseline: str


class TipsData(TableData, kw_only=True):
    tips: list[MeasuredTip]


class MeasuredTips(Experiment[TipsData]):
    """What each of the players' tips is worth at one table, as `measure_tips` found.

    `report` writes it as a page that lists what helps and what hurts.

    Attributes
    ----------
    verdict : str
        How many of the tips help, in a sentence.
    rules : Rules
        The rules that were played.
    seed : int
        The seed. The same arguments and seed give the same result.
    game_count : int
        How many games stand behind each figure.
    interrupted : bool
        Whether Ctrl-C stopped it, so that it holds only the tips that were finished.
    command : str
        The command that reproduces this result.
    unrepeatable : list of str
        The programs that were seen not to repeat themselves. If there are any, the seed fixes the
        deals but not the games.

    Examples
    --------
    >>> tips = cfsim.measure_tips(players=2, games=400, rules="quick", seed=1)
    >>> tips.plot().savefig("tips.png")
    """

    _reported_in = "tips"

    def summary(self) -> pd.DataFrame:
        """Return what each tip is worth, with the most helpful first.

        Returns
        -------
        pandas.DataFrame
            Indexed by ``tip``, the tip's short name. Each of the first four columns comes with
            ``_low`` and ``_high`` columns, the ends of its 95% interval.

            - ``win_rate``: the share of games won by the player who follows the tip.
            - ``margin``: the opponents' mean score minus that player's, in points a game.
            - ``gain``: how much the tip raises that player's margin.
            - ``win_rate_gain``: how much the tip raises that player's win rate.
            - ``words``: the tip as a sentence.
            - ``effect``: ``"helps"`` or ``"hurts"`` if the change in win rate is significant and
              at least half a percentage point, and otherwise ``"no gain"``.
            - ``setting``: how to apply the tip, with the best parameters that were found.
            - ``strategy``: the strategy that follows the tip, as `find_strategy` accepts it.
            - ``baseline``: the same player without the tip.

        Examples
        --------
        >>> tips = cfsim.measure_tips(players=2, games=400, rules="quick", seed=1)
        >>> tips.summary().loc["dump-doubles", ["strategy", "baseline"]].tolist()
        ['doubles-first', 'greedy']
        """
        rows = [{"tip": row.pop("name")} | row for row in self.to_dict()["tips"]]
        return frame_of(rows, "tip")


@takes(PlayOptions)
def measure_tips(
    *,
    players: int | str | None = None,
    field: Strategies | None = None,
    games: int | float | str | None = None,
    **options: Unpack[PlayOptions],
) -> MeasuredTips:
    """Measure about fifteen common tips, such as "play your doubles early", at your table.

    One seat follows the tip, and is compared on the same deals with the same player without it.
    A tip's parameters are chosen on one set of deals, and the tip is then measured on another.

    Parameters
    ----------
    players : int, optional
        How many sit at the table, including you. By default it is 4, or one more than the length
        of `field` if that lists several opponents.
    field : str, Strategy or list, optional
        Your opponents: one strategy for all the other seats, or one for each.
        By default they all play ``doubles-first``.
    games : int, optional
        How many games stand behind each figure. By default it is 80,000. With a `field` it is
        24,000, or fewer if the field is slow.
    **options
        seed, rules, threads, progress and client; see `Options`.

    Returns
    -------
    MeasuredTips
        Each tip's gain in margin and in win rate, with intervals.

    See Also
    --------
    study : Find a card and measure players' tips in one call.

    Examples
    --------
    >>> tips = cfsim.measure_tips(players=2, games=2000, rules="quick", seed=1)
    >>> tips.summary().loc["shed-heavy", ["words", "effect"]].tolist()
    ['Shed your heaviest tile first', 'helps']
    """
    table = StudiedTable(players, field, games, options)
    with table.driver.working():
        return MeasuredTips(tips_at(table))


def tips_at(table: StudiedTable) -> TipsData:
    """Run the experiment, at a table whose driver is already working."""
    driver = table.driver
    tips = tips_for(driver.rules, table.players)
    measured = list[MeasuredTip]()
    with driver.until_stopped(len(tips), lambda: measured, "tips"):
        for tip in tips:
            measured.append(_measured(table, tip))
            driver.bar.advance(1)
    measured.sort(key=lambda tip: -tip.win_rate_gain.value)
    return TipsData(**table.facts("--only", "tips"), tips=measured)


def _measured(table: StudiedTable, tip: Tip) -> MeasuredTip:
    best = _best_candidate(table, tip)
    matchup = Matchup(table.driver, [best, find_strategy(tip.baseline)], table.opponents)
    matchup.play_to(table.deals)
    gain, wins = gain_in(matchup, 0, 1)
    effect = "no gain"
    if wins.sign and abs(wins.value) >= SMALLEST_EFFECT:
        effect = "helps" if wins.sign > 0 else "hurts"
    values = {name: "all" if v is None else f"{v:g}" for name, v in best.params.items()}
    return MeasuredTip(
        name=tip.name,
        win_rate=matchup.figure(Measure.WINS),
        margin=matchup.figure(Measure.MARGIN),
        gain=gain,
        win_rate_gain=wins,
        words=tip.words,
        effect=effect,
        setting=tip.setting.format(**values),
        strategy=best.address,
        baseline=tip.baseline,
    )


def _best_candidate(table: StudiedTable, tip: Tip) -> BaseStrategy:
    """Choose the tip's parameters, on deals that are not used to measure it."""
    candidates = list(map(find_strategy, tip.candidates))
    if len(candidates) == 1:
        return candidates[0]
    seed = chance.sub_seed(table.driver.seed, _TUNING_SEED)
    matchup = Matchup(table.driver, candidates, table.opponents, seed=seed)
    matchup.play_to(table.deals // _DEALS_PER_TUNING_DEAL + 1)
    return candidates[matchup.ranked(Measure.WINS)[0]]

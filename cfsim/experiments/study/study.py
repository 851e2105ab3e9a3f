"""`study`: run `measure_tips` and `find_card` for the same table."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from cfsim.errors import CfsimError
from cfsim.experiments.options import PlayOptions, takes
from cfsim.experiments.study.find_card import (
    FoundCard,
    budget_for,
    budget_options,
    card_for,
)
from cfsim.experiments.study.measure_card import MeasuredCard
from cfsim.experiments.study.measure_tips import MeasuredTip, MeasuredTips, tips_at
from cfsim.experiments.study.table import StudiedTable, TableData
from cfsim.files.text import FilePath
from cfsim.results.finding import Experiment
from cfsim.strategies.lookup.finder import Strategies

if TYPE_CHECKING:
    import pandas as pd


class StudyData(TableData, kw_only=True):
    tips: list[MeasuredTip]
    card: MeasuredCard | None


class Study(Experiment[StudyData]):
    """The results of `find_card` and `measure_tips` for one table, as `study` returns them.

    `summary` and `plot` show the tips. ``cfsim.report(study, path)`` writes the card's page, and
    ``cfsim.report(study.measured_tips, path)`` writes the page of tips.

    Attributes
    ----------
    card : Strategy or None
        The strategy that follows the card. It is None if Ctrl-C stopped the study before then.
    found_card : FoundCard or None
        The card's own result, with what each line is worth.
    measured_tips : MeasuredTips
        The tips' own result.
    verdict : str
        How often the card wins, and how many of the tips help.
    rules : Rules
        The rules that were played.
    seed : int
        The seed. The same arguments and seed give the same result.
    game_count : int
        How many games stand behind each figure.
    interrupted : bool
        Whether Ctrl-C stopped it. It then has no card, and may lack some tips.
    command : str
        The command that reproduces this result.
    unrepeatable : list of str
        The programs that were seen not to repeat themselves. If there are any, the seed fixes the
        deals but not the games.

    Examples
    --------
    >>> found = cfsim.study(players=2, lines=1, games=400, rules="quick", seed=1)
    >>> cfsim.report(found, "card.html")
    >>> cfsim.report(found.measured_tips, "tips.html")
    """

    _reported_in = "study"

    def __init__(self, data: StudyData, tips: MeasuredTips, found: FoundCard | None) -> None:
        super().__init__(data)
        self.measured_tips = tips
        self.found_card = found
        self.card = found.card if found else None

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
        >>> found = cfsim.study(players=2, lines=1, games=400, rules="quick", seed=1)
        >>> found.summary().loc["dump-doubles", "words"]
        'Play your doubles as early as you can'
        """
        return self.measured_tips.summary()

    def save_card(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the card as a TOML file, which can be edited and used as a strategy.

        Parameters
        ----------
        path : str or path
            Where to write it. The name should end in ``.toml``.
        overwrite : bool, default False
            Replace the file if it exists.

        Examples
        --------
        >>> found = cfsim.study(players=2, lines=1, games=400, rules="quick", seed=1)
        >>> found.save_card("ours.toml")
        >>> cfsim.find_strategy("ours.toml").description == found.card.description
        True
        """
        if self.found_card is None:
            raise CfsimError("The study was stopped before it had found a card. Run it again.")
        self.found_card.save_card(path, overwrite=overwrite)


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
    """Find a card of advice for your table, and measure common players' tips there.

    This runs `measure_tips` and then `find_card`, and gives the same results as they do with the
    same seed. With the default settings it takes about two minutes.

    Parameters
    ----------
    players : int, optional
        How many sit at the table, including you. By default it is 4, or one more than the length
        of `field` if that lists several opponents.
    field : str, Strategy or list, optional
        Your opponents: one strategy for all the other seats, or one for each.
        By default, the card must do well against both ``expert`` and ``table-card``, and the tips
        are measured against ``doubles-first``.
    lines : int, optional
        The most lines that the card may have. By default it is 5, or 12 with `points`.
    points : bool, default False
        Give each line points to add up, instead of trying the lines in order. Such a card is
        stronger, but slower to use.
    games : int, optional
        How many games stand behind each figure. By default it is 80,000. With a `field` it is
        24,000, or fewer if the field is slow. More games also lengthen the search for the card.
    **options
        seed, rules, threads, progress and client; see `Options`.

    Returns
    -------
    Study
        The card as a strategy, and the results of both experiments.

    See Also
    --------
    find_card : Only find the card.
    measure_tips : Only measure the tips.

    Examples
    --------
    >>> found = cfsim.study(players=2, lines=2, games=1000, rules="quick", seed=1)
    >>> print(found.card.description)
    Play a double.
    Make an end with a number that no end shows yet if that number's double stays in your hand.
    """
    table = StudiedTable(players, field, games, options)
    budget = budget_for(table, lines, has_points=points)
    driver = table.driver
    found = None
    with driver.working():
        tips = tips_at(table)
        if not tips.interrupted:
            with driver.until_stopped(budget.races, lambda: True, "steps"):
                found = card_for(table, budget)
    facts = table.facts(*budget_options(budget))
    data = StudyData(**facts, tips=tips.tips, card=found.card if found else None)
    return Study(data, MeasuredTips(tips), FoundCard(found) if found else None)

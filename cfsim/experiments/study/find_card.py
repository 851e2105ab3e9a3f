"""`find_card`: search for the best card for a table, and measure it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from cfsim.cards.card import MOST_IN_ORDER, MOST_WITH_POINTS, Card
from cfsim.experiments.fitting.racing import Evaluator, Speed
from cfsim.experiments.fitting.search import CardSearch, SearchBudget
from cfsim.experiments.options import PlayOptions, takes
from cfsim.experiments.study.measure_card import MeasuredCard, measured_card
from cfsim.experiments.study.table import DEFAULT_GAMES, Field, StudiedTable, TableData
from cfsim.files.text import FilePath
from cfsim.files.values import whole_number
from cfsim.files.writing import writable, write_whole
from cfsim.reporting import from_reports
from cfsim.results.finding import Experiment, frame_of
from cfsim.strategies.interface.strategy import Strategy
from cfsim.strategies.kinds.cards import CardStrategy
from cfsim.strategies.lookup.finder import Strategies, find_strategy

if TYPE_CHECKING:
    import pandas as pd

# A card that is fitted against only one kind of player learns that player's weaknesses.
_DEFAULT_OPPONENTS = "expert", "table-card"
_DEFAULT_LINES_IN_ORDER = 5
_DEFAULT_LINES_WITH_POINTS = 12
_SEARCH_GAMES_PER_LINE = 10  # for each of `games`
_MOST_LINES_BUDGETED = 6  # a longer card gets no more games
_FINALISTS = 6
_FINAL_GAMES = {Speed.NETWORK: 24_000, Speed.PYTHON: 2400}


class CardData(TableData, kw_only=True):
    card: MeasuredCard


class FoundCard(Experiment[CardData]):
    """The card that `find_card` found, and what each of its lines is worth.

    `report` writes it as a page that prints on one sheet: the most valuable line, a card of three
    lines for a beginner, and the whole card with a reason for each line.

    Attributes
    ----------
    card : Strategy
        The strategy that follows the card. Its ``description`` has the lines.
    verdict : str
        How often the card wins, in a sentence or two.
    rules : Rules
        The rules that were played.
    seed : int
        The seed. The same arguments and seed give the same result.
    game_count : int
        How many games stand behind each figure.
    interrupted : bool
        Always False, because a search that Ctrl-C stops has no result.
    command : str
        The command that reproduces this result.
    unrepeatable : list of str
        The programs that were seen not to repeat themselves. If there are any, the seed fixes the
        deals but not the games.

    Examples
    --------
    >>> found = cfsim.find_card(players=2, lines=1, games=400, rules="quick", seed=1)
    >>> result = cfsim.simulate([found.card, "random"], games=1000, rules="quick", seed=2)
    >>> result.summary()["win_rate"].idxmax()
    'card'
    """

    _reported_in = "found_card"

    def __init__(self, data: CardData) -> None:
        super().__init__(data)
        self.card: Strategy = CardStrategy(Card.read(data.card.rules))

    def summary(self) -> pd.DataFrame:
        """Return what each line is worth, in the card's order.

        Returns
        -------
        pandas.DataFrame
            Indexed by ``line``, the line's sentence. Each figure comes with ``_low`` and ``_high``
            columns, the ends of its 95% interval. Lines are measured on half of ``game_count``
            games, against your field or else against ``expert``.

            - ``gain``: the margin that is lost by leaving the line out, in points a game.
            - ``win_rate_gain``: the win rate that is lost by leaving the line out.

            The last column, ``reason``, says in a sentence what the line changes in play.

        Examples
        --------
        >>> found = cfsim.find_card(players=2, lines=1, games=400, rules="quick", seed=1)
        >>> list(found.summary().columns[:3])
        ['gain', 'gain_low', 'gain_high']
        """
        names = [name + end for name in ("gain", "win_rate_gain") for end in ("", "_low", "_high")]
        frame = frame_of(self._data.card.lines, "text").reindex(columns=names).rename_axis("line")
        return frame.assign(reason=from_reports("found_card", "reasons_in")(self._data))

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
        >>> found = cfsim.find_card(players=2, lines=1, games=400, rules="quick", seed=1)
        >>> found.save_card("ours.toml")
        >>> cfsim.find_strategy("ours.toml").description == found.card.description
        True
        """
        text = from_reports("found_card", "card_file")(self._data)
        write_whole(writable(path, overwrite=overwrite), text)


@takes(PlayOptions)
def find_card(
    *,
    players: int | str | None = None,
    field: Strategies | None = None,
    lines: int | str | None = None,
    points: bool = False,
    games: int | float | str | None = None,
    **options: Unpack[PlayOptions],
) -> FoundCard:
    """Search for the card that wins most at your table, and measure it on fresh games.

    A card is a few sentences of advice that a person can follow. With the default settings, the
    search takes a minute or two.

    Parameters
    ----------
    players : int, optional
        How many sit at the table, including you. By default it is 4, or one more than the length
        of `field` if that lists several opponents.
    field : str, Strategy or list, optional
        Your opponents: one strategy for all the other seats, or one for each.
        By default, the card must do well against both ``expert`` and ``table-card``.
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
    FoundCard
        The card as a strategy, how often it wins, and what each line is worth.

    See Also
    --------
    card : Write a card of your own.
    study : Find a card and measure players' tips in one call.

    Examples
    --------
    >>> found = cfsim.find_card(players=2, lines=2, games=1000, rules="quick", seed=1)
    >>> print(found.card.description)
    Play a double.
    Make an end with a number that no end shows yet if that number's double stays in your hand.
    """
    table = StudiedTable(players, field, games, options)
    budget = budget_for(table, lines, has_points=points)
    with table.driver.working(), table.driver.until_stopped(budget.races, lambda: False, "steps"):
        return FoundCard(card_for(table, budget))


def budget_for(table: StudiedTable, lines: int | str | None, *, has_points: bool) -> SearchBudget:
    default = _DEFAULT_LINES_WITH_POINTS if has_points else _DEFAULT_LINES_IN_ORDER
    most = MOST_WITH_POINTS if has_points else MOST_IN_ORDER
    count = default if lines is None else whole_number(lines, "lines", 1, most)
    per_line = (table.games_given or DEFAULT_GAMES) * _SEARCH_GAMES_PER_LINE
    budget = SearchBudget(count, has_points, per_line * min(count, _MOST_LINES_BUDGETED))
    return budget.with_affordable_passes().for_rules(table.driver.rules)


def budget_options(budget: SearchBudget) -> list[object]:
    """Return the command-line options that ask for this kind of card."""
    return ["--lines", budget.lines, *(["--points"] if budget.has_points else [])]


def card_for(table: StudiedTable, budget: SearchBudget, known: Card | None = None) -> CardData:
    """Run the experiment, at a table whose driver is already working.

    `known` is the card that this search found before, to be measured without searching again.
    """
    fields = [table.opponents] if table.has_own_field else _default_fields(table.players)
    card = measured_card(table, known or _fitted(table, fields, budget), fields)
    return CardData(**table.facts("--only", "card", *budget_options(budget)), card=card)


def _default_fields(players: int) -> list[Field]:
    return [[find_strategy(name)] * (players - 1) for name in _DEFAULT_OPPONENTS]


def _fitted(table: StudiedTable, fields: Sequence[Field], budget: SearchBudget) -> Card:
    """Search for a card. A slow field only picks among finalists from the default fields."""
    driver = table.driver
    evaluator = Evaluator(driver, fields)
    is_fast = evaluator.speed is Speed.FAST
    fast_evaluator = evaluator if is_fast else Evaluator(driver, _default_fields(table.players))
    teacher = find_strategy("master")
    tie_breaker = find_strategy("greedy")
    search = CardSearch(fast_evaluator, budget, teacher, tie_breaker, driver.bar.advance)
    card = search.run()
    if is_fast:
        return card
    finalists = [*search.local_optima, *dict.fromkeys(reversed(search.history))][:_FINALISTS]
    winner, _ = evaluator.race(card, finalists, min(_FINAL_GAMES[evaluator.speed], budget.games))
    return winner

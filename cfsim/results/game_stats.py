"""What the game itself is like under some rules: how long, how fair and how skilful."""

import math
from collections.abc import Sequence

import msgspec
import numpy as np

from cfsim.arrays import Array
from cfsim.engine.layout import CHOICES, DRAWS, OPENED, TURNS, WENT_OUT
from cfsim.files.values import whole_number
from cfsim.game.openings import is_double_set_aside
from cfsim.results.figures import Figures
from cfsim.results.luck import skill_share
from cfsim.results.sources import Source
from cfsim.runs.scores import round_margins, win_units
from cfsim.runs.setup import Setup
from cfsim.runs.tally import Tally
from cfsim.stats.intervals import Estimate, Moments, mean_interval, rate_interval

_MOST_GAMES = 100_000_000  # a few numbers for each deal are held in memory


class GameStats(msgspec.Struct):
    games: int
    turns: Estimate
    blocked_share: Estimate
    draws: Estimate
    choices: Estimate
    opener_margin: Estimate
    comeback_share: Estimate
    """NaN if a game has only one round."""
    skill_share: Estimate


def game_stats(tables: Sequence[tuple[Source, Tally]], deals: int, games: object) -> GameStats:
    """Pool tables that played the same `deals` under the same rules, with equally many seats.

    At most `games` games are counted. If that is None, the limit depends on the strategies' speed.
    """
    setup = tables[0][0].setup
    players = setup.players
    rounds = setup.rules.round_count
    if games is None:
        limit = min(source.games_for_a_mean() for source, _ in tables)
    else:
        limit = whole_number(games, "games", 1, _MOST_GAMES)
    games_a_deal = players * len(tables)
    deals = min(deals, math.ceil(limit / games_a_deal))
    sums = np.sum([_counted(source, deals) for source, _ in tables], axis=0)
    turns, blocked, draws, choices, opener, comebacks = sums
    most_turns = 2 * players * rounds * len(setup.rules.tiles)
    most_points = setup.largest_score

    def mean(by_deal: Array, per_game: int, least: int, most: int) -> Estimate:
        return mean_interval(Moments.of(by_deal, games_a_deal * per_game), least, most, step=1)

    def share(by_deal: Array, per_game: int, events: int) -> Estimate:
        return rate_interval(Moments.of(by_deal, games_a_deal * per_game), events=events)

    comeback_share = share(comebacks, setup.win_unit**2, players)
    return GameStats(
        games=deals * games_a_deal,
        turns=mean(turns, 1, 0, most_turns),
        blocked_share=share(blocked, rounds, players * rounds),
        draws=mean(draws, players, 0, most_turns),
        choices=mean(choices, players, 0, most_turns),
        opener_margin=mean(opener, rounds * (players - 1), -most_points, most_points),
        comeback_share=comeback_share if rounds > 1 else Estimate.exactly(math.nan),
        skill_share=_mean_skill_share([Figures(source.setup, tally) for source, tally in tables]),
    )


def _counted(source: Source, deals: int) -> Array:
    """Return each statistic's sum over the games of a deal. The axes are statistic and deal."""
    parts = [_by_deal(source.setup, rounds) for rounds in source.rounds_of_first(deals)]
    return np.concatenate(parts, axis=-1)[:, :deals]


def _by_deal(setup: Setup, rounds: Array) -> Array:
    points, flags, *counts = rounds  # each is by round, rotation, seat and deal
    statistics = [
        counts[TURNS],
        ~(flags & WENT_OUT).any(axis=2),
        counts[DRAWS],
        counts[CHOICES],
        round_margins(points) * _openers(setup, counts[OPENED]),
        _comebacks(setup, points),
    ]
    deals = points.shape[-1]
    return np.array([each.reshape(-1, deals).sum(axis=0, dtype=np.int64) for each in statistics])


def _openers(setup: Setup, opened: Array) -> Array:
    """Mark who laid the opening double or, if it is set aside, who had the first turn."""
    if not is_double_set_aside(setup.rules):
        return opened
    first_seats = np.arange(len(opened)) % setup.players
    return np.eye(setup.players, dtype=bool)[first_seats][:, None, :, None]


def _comebacks(setup: Setup, points: Array) -> Array:
    """Return the wins of whoever is last at half time, in units of `win_unit` squared.

    Seats that tie for last share the place, just as seats that tie for first share the win.
    """
    at_half_time = points[: len(points) // 2].sum(axis=0, dtype=np.int64)
    last_place = win_units(setup, -at_half_time).astype(np.int64)
    return np.asarray(last_place * win_units(setup, points.sum(axis=0, dtype=np.int64)))


def _mean_skill_share(tables: Sequence[Figures]) -> Estimate:
    """Average over all seats. The mean of their intervals is at least as wide as it need be."""
    shares = [skill_share(table, entrant) for table in tables for entrant in table.setup.table]
    return Estimate(*np.mean(shares, axis=0).tolist())

"""What the game itself is like, as grids and a sentence."""

import math
from collections.abc import Mapping, Sequence

from cfsim.reports.grids import Grid, percent, points
from cfsim.results.game_stats import GameStats
from cfsim.stats.intervals import Estimate
from cfsim.words import listed

_MOST_TIES_NAMED = 3


def _cells(stats: GameStats) -> dict[tuple[str, str], str]:
    """Key each statistic by its heading for a column, and by its meaning."""
    has_half_time = not math.isnan(stats.comeback_share.value)
    comebacks = percent(stats.comeback_share) if has_half_time else "-"
    opener = points(stats.opener_margin, "+")
    return {
        ("turns", "turns in a game"): points(stats.turns),
        ("blocked", "rounds that are blocked"): percent(stats.blocked_share),
        ("draws", "tiles that a player draws in a game"): points(stats.draws),
        ("choices", "real choices that a player has in a game"): points(stats.choices),
        ("opener", "the opener's margin in a round"): opener,
        ("comebacks", "games won by whoever is last at half time"): comebacks,
        ("skill", "skill's share of the variance"): percent(stats.skill_share),
    }


def run_grid(stats: GameStats) -> Grid:
    rows = [[meaning, cell] for (_, meaning), cell in _cells(stats).items()]
    note = f"From the first {stats.games:,} games."
    return Grid(["statistic", "mean"], rows, "What the game is like", note)


def settings_grid(by_setting: Mapping[str, GameStats]) -> Grid:
    cells = [_cells(stats) for stats in by_setting.values()]
    columns = {"setting": list(by_setting)} | {
        key[0]: [each[key] for each in cells] for key in cells[0]
    }
    fewest = min(stats.games for stats in by_setting.values())
    notes = [
        f"From at least {fewest:,} games at each setting. Turns, draws and choices are per game.",
        "Draws and choices are one player's. Opener is what opening a round adds to its margin.",
        "Comebacks are the games won by whoever is last at half time.",
        *(_extremes(by_setting) if len(by_setting) > 1 else []),
    ]
    return Grid.of(columns, "What each setting does to the game", "\n".join(notes))


def _extremes(by_setting: Mapping[str, GameStats]) -> list[str]:
    titles = list(by_setting)
    found = by_setting.values()
    orders = {
        "Shortest": [stats.turns for stats in found],
        "Fairest, in that opening a round matters least": [_size(s.opener_margin) for s in found],
        "Most skilful, for these strategies": [-stats.skill_share for stats in found],
    }
    return [f"{words}: {_lowest(titles, estimates)}." for words, estimates in orders.items()]


def _size(estimate: Estimate) -> Estimate:
    nearer, further = sorted([abs(estimate.low), abs(estimate.high)])
    return Estimate(abs(estimate.value), nearer if estimate.sign else 0.0, further)


def _lowest(titles: Sequence[str], estimates: Sequence[Estimate]) -> str:
    """Name the lowest, together with those whose intervals overlap its own."""
    ranked = sorted(zip(estimates, titles, strict=True))
    lowest, first = ranked[0]
    tied = [title for estimate, title in ranked if estimate.low <= lowest.high]
    if len(tied) == 1:
        return first
    if len(tied) == len(titles):
        return "too close to call"
    if len(tied) > _MOST_TIES_NAMED:
        return f"too close to call between {first} and {len(tied) - 1} other settings"
    named = [f"({title})" if "," in title else title for title in tied]
    return f"too close to call between {listed(named)}"

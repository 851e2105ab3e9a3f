"""The report of a run."""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from cfsim.arrays import Array
from cfsim.files.documents import as_json_values, as_plain
from cfsim.game.rules import Rules
from cfsim.reports import style
from cfsim.reports.base import FigureWords, FindingReport
from cfsim.reports.colours import colours_of
from cfsim.reports.game_stats import run_grid
from cfsim.reports.grids import (
    INTERVALS,
    TERMS,
    Grid,
    percent,
    points,
    size_of,
    standing_columns,
)
from cfsim.reports.luck import luck_grids, neighbour_grids
from cfsim.results.figures import ScoredStanding
from cfsim.results.finding import Panels
from cfsim.results.game_stats import GameStats
from cfsim.results.neighbours import SIDES
from cfsim.results.result import Result
from cfsim.runs.measures import SCORE_BIN
from cfsim.stats.intervals import Estimate
from cfsim.words import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CAUSE_COLOURS = {"pips": "#bbbbbb", "double_blank": "#333333", "double_finish": "#E69F00"}
_SHARE_OF_SCORES_DRAWN = 0.9995


class RunReport(FindingReport[Result]):
    detailed_figure_words = FigureWords("Why", "Points by cause and round; wins by seat")

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self._figures = result._figures
        self._setup = result._figures.setup

    def conditions(self) -> str:
        deals = counted(self.result.deal_count, "deal")
        return self.usual_conditions(f"{self._setup.players} players", of_games=f" ({deals})")

    def verdict(self) -> str:
        figures = self._figures
        labels = self._setup.labels
        if len(labels) == 1:
            return f"Every seat plays {labels[0]}. {self._seat_verdict()}"
        best, second, *_ = figures.by_win_rate()
        rival = figures.closest_rival()
        if rival is not None:
            return self._too_close(best, rival)
        if len(labels) == 2:
            opening = f"{labels[best]} is better than {labels[second]}"
        else:
            opening = f"{labels[best]} is best, ahead of {labels[second]}"
        wins = f"it wins {figures.win_rate(best).value:.1%} of games"
        if self._setup.seats_of(best) > 1:
            wins += " per seat"
        return f"{opening}: {wins}{points_clause(figures.points_lead(best, second))}"

    def _too_close(self, best: int, rival: int) -> str:
        a = self._setup.labels[best]
        b = self._setup.labels[rival]
        if not self._figures.differed(best, rival):
            return f"No deal differed: {a} and {b} scored the same on every one."
        text = f"Too close to call: the win rates of {a} and {b} are within chance of each other."
        lead = self._figures.points_lead(best, rival)
        if lead.sign:
            text += f" {a if lead.sign > 0 else b} does score {size_of(lead)} fewer points a game."
        return text

    def _seat_verdict(self) -> str:
        seats = range(self._setup.players)
        rates = [self._figures.seat_win_rate(0, seat) for seat in seats]
        best = max(seats, key=lambda seat: rates[seat].value)
        worst = min(seats, key=lambda seat: rates[seat].value)
        most = percent(rates[best])
        least = percent(rates[worst])
        even = f"{1 / len(seats):.1%}"
        if self._figures.is_even_by_seat(0):
            return (
                f"No seat differs significantly from an even share of {even}. "
                f"Their win rates range from {least} to {most}."
            )
        return (
            f"The seat matters: seat {best} wins {most} and seat {worst} wins {least}, "
            f"where an even share is {even}."
        )

    def grids(self) -> list[Grid]:
        rows = sorted(self._figures.summary(), key=lambda row: -row.win_rate.value)
        columns = standing_columns(rows) | {"mean score": [points(row.mean_score) for row in rows]}
        per_seat = " Results are per seat." if len(rows) < self._setup.players else ""
        return [Grid.of(columns, note=f"{INTERVALS}{per_seat} {TERMS}")]

    def details(self) -> list[Grid]:
        by_round = [points(row.mean_score) for row in self._figures.by_round()]
        by_seat = [percent(row.win_rate) for row in self._figures.by_seat()]
        return [
            *self._breakdown_grids(),
            self._across("round", by_round, "Points by round"),
            self._across("seat", by_seat, "Win rate by seat"),
            *neighbour_grids(self.result),
            *luck_grids(self.result),
            *self._play_grids(),
        ]

    def details_dict(self) -> dict[str, Any]:
        details = {
            "luck": as_plain(self.result._luck_figures),
            "by_neighbours": self.result._neighbour_rows(SIDES),
            "game_stats": as_plain(self._game_stats) if self.result._source.has_rounds else None,
        }
        return dict(as_json_values(details))

    def _causes(self) -> dict[str, str]:
        words = cause_words(self._setup.rules)
        return {cause: words[cause] for cause in self._figures.causes}

    def _breakdown_grids(self) -> list[Grid]:
        parts = self._figures.breakdown()
        names = {"strategy": [part.name for part in parts]}
        by_cause = {
            words: [points(getattr(part, cause)) for part in parts]
            for cause, words in self._causes().items()
        }
        by_ending = {
            "lowest score alone": [percent(part.rounds_won) for part in parts],
            "went out": [percent(part.rounds_out) for part in parts],
            "blocked": [percent(part.rounds_blocked) for part in parts],
        }
        return [
            Grid.of(names | by_cause, "Points a game, by cause"),
            Grid.of(names | by_ending, "Share of rounds"),
        ]

    def _across(self, what: str, cells: list[str], title: str) -> Grid:
        """Give each strategy a column, from cells that are listed strategy by strategy."""
        labels = self._setup.labels
        count = len(cells) // len(labels)
        return Grid([what, *labels], [[str(k), *cells[k::count]] for k in range(count)], title)

    def _play_grids(self) -> list[Grid]:
        counts = self.result._play_counts()
        title = "In the average round"
        headers = ["strategy", "tiles drawn", "passes", "tiles left"]
        if counts is None:
            note = "These need your strategies' code. See cfsim.load(folder, strategies).rounds."
            return [Grid(headers, [], title, note)]
        rows = [
            [row.name, points(row.draws), points(row.passes), points(row.tiles_left)]
            for row in counts.strategies
        ]
        grid = Grid(headers, rows, title, f"From the first {counts.games:,} games.")
        return [grid, run_grid(self._game_stats)]

    @cached_property
    def _game_stats(self) -> GameStats:
        return self.result._game_stats()

    def figure(self, on: Panels = None) -> Figure:
        rows = self._figures.summary()
        names = self._setup.labels
        heights = 1.3 + style.rows_height(names), 2.8 + style.legend_height(names)
        figure, (rates, scores) = style.stacked(*heights, caption=self.conditions(), on=on)
        _draw_win_rates(rates, rows, self._setup.players)
        _draw_scores(scores, rows, self._figures.tally.histogram)
        return figure

    def detailed_figure(self, on: Panels = None) -> Figure:
        names = self._setup.labels
        heights = 1.5 + style.rows_height(names), 2.6 + style.legend_height(names), 2.2
        figure, (causes, rounds, seats) = style.stacked(*heights, caption=self.conditions(), on=on)
        self._draw_causes(causes)
        scores: dict[str, dict[int, Estimate]] = {name: {} for name in names}
        for in_round in self._figures.by_round():
            scores[in_round.name][in_round.round] = in_round.mean_score
        win_rates: dict[str, dict[int, Estimate]] = {name: {} for name in names}
        for in_seat in self._figures.by_seat():
            win_rates[in_seat.name][in_seat.seat] = in_seat.win_rate
        style.strategy_lines(rounds, scores)
        style.strategy_lines(seats, win_rates)
        for ax, across, up in (rounds, "round", "mean score"), (seats, "seat", "win rate"):
            ax.set(xlabel=across, ylabel=up, ylim=(0, 1.1 * ax.get_ylim()[1]))
            style.whole_ticks(ax.xaxis)
        style.legend(rounds, names)
        style.mark_even_share(seats, self._setup.players, is_upright=False)
        style.as_percent(seats.yaxis)
        style.title(rounds, "Points by round")
        style.title(seats, "Win rate by seat")
        return figure

    def _draw_causes(self, ax: Axes) -> None:
        parts = self._figures.breakdown()
        places = range(len(parts))
        left = np.zeros(len(parts))
        for cause, words in self._causes().items():
            widths = [getattr(part, cause).value for part in parts]
            colour = _CAUSE_COLOURS[cause]
            ax.barh(places, widths, style.BAR_WIDTH, left=left, color=colour, label=words)
            left = left + widths
        ax.set_yticks(places, style.labels(self._setup.labels))
        ax.set(ylim=(len(parts) - 0.5, -0.5), xlabel="points a game")
        ax.legend(
            frameon=False,
            fontsize=9,
            ncols=3,
            handlelength=1,
            columnspacing=1,
            loc="lower right",
            bbox_to_anchor=(1, 1),
            borderaxespad=0,
        )
        style.title(ax, "Points by cause")


REPORT = RunReport


def cause_words(rules: Rules) -> dict[str, str]:
    return {
        "pips": "pips and blank halves" if rules.blank_half else "pips",
        "double_blank": "holding 0-0",
        "double_finish": "ending on a double",
    }


def points_clause(lead: Estimate) -> str:
    """Finish a sentence on a lead in win rate by saying whether the margin agrees."""
    if lead.sign > 0:
        return f", and is ahead by {size_of(lead)} points a game."
    if lead.sign < 0:
        return f". The margin disagrees: it is behind by {size_of(lead)} points a game."
    return ", although the difference in points is within chance."


def _draw_win_rates(ax: Axes, rows: list[ScoredStanding], players: int) -> None:
    drawn = style.strategy_bars(ax, {row.name: row.win_rate for row in rows})
    clear = {"facecolor": ax.get_facecolor(), "edgecolor": "none", "pad": 2}  # hides the line
    ax.bar_label(drawn, [f"{row.win_rate.value:.1%}" for row in rows], padding=6, bbox=clear)
    style.mark_even_share(ax, players, is_upright=True)
    ax.set_xlim(0, 1.15 * max(row.win_rate.high for row in rows))
    ax.set_xlabel("games won, per seat")
    style.as_percent(ax.xaxis)
    style.title(ax, "Win rate, with 95% intervals")


def _draw_scores(ax: Axes, rows: list[ScoredStanding], histogram: Array) -> None:
    pooled = histogram.sum(axis=0).cumsum()
    used = int(np.searchsorted(pooled, _SHARE_OF_SCORES_DRAWN * pooled[-1])) + 1
    steps = int(np.clip(pooled[-1] ** 0.5 / 3, 8, 70))
    merged = math.ceil(used / steps)
    starts = np.arange(0, used, merged)
    edges = np.append(starts, starts[-1] + merged) * SCORE_BIN
    colours = colours_of(row.name for row in rows)
    for index, (row, counts) in enumerate(zip(rows, histogram, strict=True)):
        shares = np.add.reduceat(counts[: starts[-1] + merged], starts) / counts.sum()
        look = style.series(index, colours[row.name])
        ax.stairs(shares, edges, label=style.text(row.name), lw=1.8, **look)
    ax.set(xlabel="points in a game (fewer is better)", xlim=(0, edges[-1]))
    ax.set_ylabel(f"games, per {merged * SCORE_BIN} points")
    style.legend(ax, [row.name for row in rows])
    style.as_percent(ax.yaxis)
    style.title(ax, "Scores")

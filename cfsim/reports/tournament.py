"""The report of a tournament."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from cfsim.experiments.standings import Rated
from cfsim.experiments.tournament import Tournament, TournamentData
from cfsim.reports import style
from cfsim.reports.contest import NoRankingReport, StandingsReport, place_words
from cfsim.reports.grids import (
    INTERVALS,
    Grid,
    figure_columns,
    percent,
    points,
    rank_range,
)
from cfsim.results.finding import Panels
from cfsim.stats.intervals import Estimate
from cfsim.stats.ratings import cycles as cycles_in
from cfsim.words import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_CYCLES_NAMED = 3


class TournamentReport(StandingsReport[TournamentData]):
    def conditions(self) -> str:
        data = self.data
        deals = counted(data.deals, "deal")
        if data.tables > 1 and data.same_deals:
            deals = f"all on the same {deals}"
        elif data.tables > 1:
            deals = f"each with {deals} of its own"
        tables = f" at {counted(data.tables, 'table')} of {data.players}"
        return self.usual_conditions(deals, of_games=tables)

    def grids(self) -> list[Grid]:
        rows = self.data.strategies
        columns = {
            "strategy": [row.name for row in rows],
            "rank": [rank_range(row.best_rank, row.worst_rank) for row in rows],
            "rating": [_elo(row.rating) for row in rows],
            **figure_columns(rows),
        }
        note = f"{INTERVALS} Ranks allow for the many comparisons.\n{self._about_ratings()}"
        return [Grid.of(columns, note=note), self._matrix()]

    def _about_ratings(self) -> str:
        rated = self.data.strategies
        measured = [each.name for each in rated if not each.rating.is_bound]
        zero = self.data.anchor or (measured[0] if len(measured) == 1 else "the average")
        text = f"Ratings are in Elo, with {zero} at 0."
        if len(measured) < len(rated):
            text += (
                " A strategy that never lost, or never won, has only a bound, and does not affect "
                "the other ratings."
            )
        return text

    def _decided_pairs(self) -> set[frozenset[str]]:
        return {
            frozenset([each.name, each.against]) for each in self.data.head_to_head if each.beats
        }

    def _matrix(self) -> Grid:
        names = [each.name for each in self.data.strategies]
        decided = self._decided_pairs()
        cells = {(name, name): "-" for name in names}
        for each in self.data.head_to_head:
            doubt = "" if {each.name, each.against} in decided else "?"
            cells[each.name, each.against] = f"{100 * each.share.value:.0f}{doubt}"
        return Grid(
            ["", *(str(number) for number in range(1, len(names) + 1))],
            [[f"{n} {a}", *(cells[a, b] for b in names)] for n, a in enumerate(names, 1)],
            "Head to head: the row's percentage of the games that either of the two won",
            "A ? marks a pair that is too close to call at the tables that they shared. "
            "Ranks use all tables.",
        )

    def standing_of(self, name: str) -> str:
        rows = self.data.strategies
        row = next(each for each in rows if each.name == name)
        place = place_words(rows.index(row) + 1, row.best_rank, row.worst_rank, len(rows))
        return f"{place} It won {percent(row.win_rate)} of its games. Rating: {_elo(row.rating)}."

    def record_of(self, name: str) -> Grid:
        beats = {(each.name, each.against) for each in self.data.head_to_head if each.beats}
        rows = []
        for each in self.data.head_to_head:
            if each.name == name:
                result = "you are ahead" if each.beats else "too close to call"
                result = "you are behind" if (each.against, name) in beats else result
                rows.append([each.against, percent(each.share), result])
        note = (
            "The best rival is first. A share counts the games that either of you won. A result "
            "allows for the many pairs that are compared, so it needs more than its interval shows."
        )
        return Grid(["rival", "your share of the wins", "result"], rows, note=note)

    def verdict(self) -> str:
        if len(self.data.strategies) < 3:
            return self._about_first_place()
        return f"{self._about_first_place()} {self._about_cycles()}"

    def _about_first_place(self) -> str:
        rated = self.data.strategies
        leaders = [each.name for each in rated if each.best_rank == 1]
        if len(leaders) > 1:
            return f"Too close to call for first place: {', '.join(leaders)}."
        text = f"{leaders[0]} is best."
        largest = max(rated, key=lambda each: each.margin)
        if largest.margin.low > rated[0].margin.high:
            text += f" The margin disagrees: {largest.name} has the largest."
        return text

    def _about_cycles(self) -> str:
        cycles = self.data.cycles
        if not cycles and self._may_hide_a_cycle():
            return (
                "No three strategies were found to beat each other in a cycle, but the pairs that "
                "are too close to call could make one."
            )
        if not cycles:
            return "No three strategies beat each other in a cycle."
        named = cycles[:_MOST_CYCLES_NAMED]
        text = "; ".join(f"{a} beats {b} beats {c} beats {a}" for a, b, c in named)
        if len(cycles) > len(named):
            text += f" (and {len(cycles) - len(named)} more)"
        return f"Rock, paper, scissors: {text}."

    def _may_hide_a_cycle(self) -> bool:
        """Return whether the undecided pairs could turn out to make a cycle of three."""
        names = [each.name for each in self.data.strategies]
        beats = {(each.name, each.against) for each in self.data.head_to_head if each.beats}
        may_beat = np.array([[(b, a) not in beats for b in names] for a in names])
        return bool(cycles_in(may_beat))

    def figure(self, on: Panels = None) -> Figure:
        """Draw the ratings with their intervals, and the head-to-head matrix."""
        rows = style.rows_height([each.name for each in self.data.strategies])
        heights = 1.1 + rows, 1.3 + rows
        figure, (ratings, matrix) = style.stacked(*heights, caption=self.caption, on=on)
        _draw_ratings(ratings, self.data.strategies)
        style.title(ratings, f"Ratings at a table of {self.data.players}")
        self._draw_matrix(matrix)
        return figure

    def _draw_matrix(self, ax: Axes) -> None:
        names = [each.name for each in self.data.strategies]
        count = len(names)
        shares = np.full((count, count), np.nan)
        decided = self._decided_pairs()
        for each in self.data.head_to_head:
            row = names.index(each.name)
            column = names.index(each.against)
            label = f"{100 * each.share.value:.0f}"
            if {each.name, each.against} in decided:
                shares[row, column] = each.share.value
                ink = "white" if abs(each.share.value - 0.5) > 0.3 else "black"
            else:
                label += "?"
                ink = "#777777"
            size = min(10, 140 / count)
            ax.text(column, row, label, ha="center", va="center", color=ink, size=size)
        ax.imshow(shares, cmap="RdBu", vmin=0, vmax=1, aspect="auto")
        numbered = [f"({k}) {label}" for k, label in enumerate(style.labels(names), 1)]
        ax.set_yticks(range(count), numbered)
        ax.set_xticks(range(count), [str(k + 1) for k in range(count)], size=min(10, 160 / count))
        ax.set_xlabel("opponent (? and no colour: too close to call)")
        ax.grid(visible=False)
        style.title(ax, "The row's share of wins, in percent")


def _report_of(result: Tournament) -> TournamentReport | NoRankingReport:
    return TournamentReport(result) if result.game_count else NoRankingReport(result)


REPORT = _report_of


def _elo(rating: Estimate) -> str:
    if rating.is_bound:
        if rating.low < rating.value < rating.high:
            return "unknown"
        return f"at {'least' if rating.high > rating.value else 'most'} {rating.value:+z.0f}"
    if rating.low == rating.high:
        return "0"
    is_wide = rating.high - rating.low > 2
    return "{:+z.0f} [{:+z.0f}, {:+z.0f}]".format(*rating) if is_wide else points(rating, "+")


def _draw_ratings(ax: Axes, rows: Sequence[Rated]) -> None:
    """Draw a bar for each rating. A bound gets a pale one, and an arrow towards the truth."""
    drawn = {
        row.name: Estimate.exactly(row.rating.value) if row.rating.is_bound else row.rating
        for row in rows
    }
    bars = style.strategy_bars(ax, drawn)
    for place, row in enumerate(rows):
        if row.rating.is_bound:
            bars[place].set_alpha(0.4)
        for end, arrow in (row.rating.low, "<"), (row.rating.high, ">"):
            if math.isinf(end):
                ax.plot(row.rating.value, place, marker=arrow, color="black")
    has_bound = any(row.rating.is_bound for row in rows)
    ax.set_xlabel("Elo, with 95% intervals" + ("; an arrow marks a bound" if has_bound else ""))

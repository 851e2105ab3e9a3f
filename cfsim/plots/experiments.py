"""The figures of comparisons, tournaments, sweeps and tuning, from their data."""

import math
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cfsim.experiments.compare import ComparisonData
from cfsim.experiments.ranking import RankingData
from cfsim.experiments.standings import Rated
from cfsim.experiments.study import StudyData
from cfsim.experiments.sweep import SweepData
from cfsim.experiments.tournament import TournamentData
from cfsim.experiments.unfinished import UnfinishedData
from cfsim.game.rules import Rules
from cfsim.notation.rule_words import rules_title
from cfsim.plots import style
from cfsim.results.finding import ExperimentData, Panels
from cfsim.stats.intervals import Estimate
from cfsim.training.train import TrainingData
from cfsim.training.tune import TuningData

_MOST_TABLES_DRAWN = 20


def caption_of(data: ExperimentData) -> str:
    return f"{data.games:,} games, {rules_title(Rules(**data.rules))}, seed {data.seed}"


def comparison_figure(data: ComparisonData, on: Panels) -> Figure:
    figure, (ax,) = style.stacked(3.6, caption=caption_of(data), on=on)
    games = [look.games for look in data.looks]
    leads = [look.lead for look in data.looks]
    lead, low, high = zip(*leads, strict=True)
    colour = style.COLOURS[0]
    tolerance = data.tolerance
    ax.axhspan(-tolerance, tolerance, color="#cccccc", label="within the tolerance")
    ax.axhline(0, color="#555555", linewidth=1)
    ax.fill_between(games, low, high, color=colour, alpha=0.15)
    spread = style.errors(leads)
    ax.errorbar(games, lead, spread, color=colour, marker="o", capsize=3, label="at each look")
    a, b = (style.text(side.name) for side in data.strategies)
    ax.set(xscale="log", xlabel="games played", ylabel="lead in win rate")
    # The last interval is the answer, so the first ones may run off the edge.
    least = min(low[-1], -tolerance)
    most = max(high[-1], tolerance)
    ax.set_ylim(max(1.6 * least - 0.6 * most, -1.05), min(1.6 * most - 0.6 * least, 1.05))
    ax.minorticks_off()
    ax.set_xticks(ticks := games[::-1][:: len(games) // 6 + 1], [f"{count:,}" for count in ticks])
    ax.legend(frameon=False, fontsize=9, loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2)
    style.as_percent(ax.yaxis)
    style.title(ax, f"{a} minus {b}")
    return figure


def _rating_bars(ax: Axes, rows: Sequence[Rated]) -> None:
    """A rating that is only a bound gets a pale bar, and an arrow towards the truth."""
    drawn = {
        row.name: Estimate(*[row.rating.value] * 3) if row.rating.is_bound else row.rating
        for row in rows
    }
    style.bars(ax, drawn, [style.COLOURS[5 if row.rating.is_bound else 0] for row in rows])
    for place, row in enumerate(rows):
        for end, arrow in (row.rating.low, "<"), (row.rating.high, ">"):
            if math.isinf(end):
                ax.plot(row.rating.value, place, marker=arrow, color="black")
    has_bound = any(row.rating.is_bound for row in rows)
    ax.set_xlabel("Elo, with 95% intervals" + ("; an arrow marks a bound" if has_bound else ""))


def tournament_figure(data: TournamentData, on: Panels) -> Figure:
    rows = data.strategies
    count = len(rows)
    names = [row.name for row in rows]
    heights = 1.1 + 0.24 * count, 1.6 + 0.24 * count
    figure, (ratings, matrix) = style.stacked(*heights, caption=caption_of(data), on=on)
    _rating_bars(ratings, rows)
    style.title(ratings, f"Ratings at a table of {data.players}")

    shares = np.full((count, count), np.nan)
    decided = {frozenset([c.name, c.against]) for c in data.head_to_head if c.beats}
    for cell in data.head_to_head:
        row = names.index(cell.name)
        column = names.index(cell.against)
        label = f"{100 * cell.share.value:.0f}?"
        ink = "#777777"
        if {cell.name, cell.against} in decided:
            shares[row, column] = cell.share.value
            label = label[:-1]
            ink = "white" if abs(cell.share.value - 0.5) > 0.3 else "black"
        size = min(10, 140 / count)
        matrix.text(column, row, label, ha="center", va="center", color=ink, size=size)
    matrix.imshow(shares, cmap="RdBu", vmin=0, vmax=1, aspect="auto")
    matrix.set_yticks(range(count), [f"{style.text(n)}  {k}" for k, n in enumerate(names, 1)])
    matrix.set_xticks(range(count), [str(k + 1) for k in range(count)], size=min(10, 160 / count))
    matrix.set_xlabel("opponent (? and no colour: too close to call)")
    matrix.grid(visible=False)
    style.title(matrix, "The row's share of wins, in percent")
    return figure


def ranking_figure(data: RankingData, on: Panels) -> Figure:
    height = 1.1 + 0.26 * len(data.strategies)
    rows = data.strategies
    figure, (wins, behind) = style.stacked(height, height, caption=caption_of(data), on=on)
    style.bars(wins, {row.name: row.win_rate for row in rows}, style.COLOURS[0])
    style.bars(behind, {row.name: row.win_rate_behind for row in rows}, style.COLOURS[1])
    style.title(wins, "Win rate against the field")
    style.title(behind, "Behind the first, on the same deals")
    for ax in wins, behind:
        style.as_percent(ax.xaxis)
    return figure


def sweep_figure(data: SweepData, on: Panels) -> Figure:
    found = data.points
    figure, axes = style.stacked(2.9, 2.9, caption=caption_of(data), on=on)
    ticks = [style.text(", ".join(map(str, point.at.values()))) for point in found]
    shown = range(0, len(ticks), -(-len(ticks) // 20))
    names = list(dict.fromkeys(row.name for point in found for row in point.strategies))
    for ax, measure in zip(axes, ("win_rate", "margin"), strict=True):
        for index, name in enumerate(names):
            rows = {x: r for x, p in enumerate(found) for r in p.strategies if r.name == name}
            style.line(ax, index, name, {x: getattr(row, measure) for x, row in rows.items()})
            if len(data.over) > 1:  # neighbours on the axis need not be neighbours in the grid
                for line in ax.lines:
                    line.set_linestyle("none")
        tilt = {"rotation": 35, "ha": "right"} if sum(map(len, ticks)) > 55 else {}
        ax.set_xticks(shown, [ticks[x] for x in shown], **tilt)  # type: ignore[arg-type]
        ax.set_xlabel(style.text(", ".join(data.over), 80))
    axes[0].legend(frameon=False, fontsize=9)
    axes[0].set_ylabel("games won, per seat")
    axes[1].set_ylabel("points a game")
    style.as_percent(axes[0].yaxis)
    style.title(axes[0], "Win rate, with 95% intervals")
    style.title(axes[1], "Margin")
    return figure


def unfinished_figure(data: UnfinishedData, on: Panels) -> Figure:
    rates = {
        f"{table.table.removeprefix('table-')} {row.name}": row.win_rate
        for table in data.tables[:_MOST_TABLES_DRAWN]
        for row in table.strategies
    }
    figure, (ax,) = style.stacked(1.1 + 0.26 * len(rates), caption=caption_of(data), on=on)
    style.bars(ax, rates, style.COLOURS[0])
    style.as_percent(ax.xaxis)
    style.title(ax, f"Win rates at the first tables of a partial {data.kind}")
    return figure


def tuning_figure(data: TuningData, on: Panels) -> Figure:
    figure, (ax,) = style.stacked(3.2, on=on)
    ax.plot(range(1, len(data.history) + 1), data.history, color=style.COLOURS[0])
    measure = {"margin": "margin", "wins": "win rate, in percent", "score": "minus own score"}
    ax.set(xlabel="generation", ylabel=measure[data.objective])
    style.title(ax, "The average candidate, on its training deals")
    return figure


def training_figure(data: TrainingData, on: Panels) -> Figure:
    figure, (ax,) = style.stacked(3.2, caption=caption_of(data), on=on)
    style.line(ax, 0, "margin", {point.seconds / 60: point.margin for point in data.curve})
    ax.axhline(0, color="#555555", linewidth=1)
    ax.set(xlabel="minutes", ylabel="margin, points a game")
    style.title(ax, f"Against {style.text(', '.join(dict.fromkeys(data.field)))}, as it learnt")
    return figure


def study_figure(data: StudyData, on: Panels) -> Figure:
    figure, (ax,) = style.stacked(1 + 0.42 * len(data.tips), caption=caption_of(data), on=on)
    gains = {t.name: Estimate(*(x - 1 / data.players for x in t.win_rate)) for t in data.tips}
    colours = {"helps": style.COLOURS[0], "hurts": style.COLOURS[1], "no gain": "#999999"}
    style.bars(ax, gains, [colours[tip.effect] for tip in data.tips])
    ax.set_yticks(range(len(gains)), [textwrap.fill(tip.words, 44) for tip in data.tips], size=9)
    ax.set_xlabel("change in the share of games won")
    style.as_percent(ax.xaxis)
    style.title(ax, "What each tip is worth")
    return figure

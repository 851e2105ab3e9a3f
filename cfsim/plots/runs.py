"""The figures of a run."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cfsim.plots import style
from cfsim.results.figures import Figures, ScoredStanding
from cfsim.results.finding import Panels
from cfsim.runs.measures import SCORE_BIN

_CAUSE_COLOURS = {"pips": "#bbbbbb", "double_blank": "#333333", "double_finish": "#E69F00"}


def result_figure(figures: Figures, caption: str, on: Panels) -> Figure:
    rows = figures.summary()
    figure, (rates, scores) = style.stacked(1.1 + 0.4 * len(rows), 3, caption=caption, on=on)
    _win_rates(rates, rows, figures.setup.players)
    _distributions(scores, rows, figures.tally.histogram)
    return figure


def _win_rates(ax: Axes, rows: list[ScoredStanding], players: int) -> None:
    colours = [style.series(index)["color"] for index in range(len(rows))]
    drawn = style.bars(ax, {row.name: row.win_rate for row in rows}, colours)
    clear = {"facecolor": ax.get_facecolor(), "edgecolor": "none", "pad": 2}  # hides the line
    ax.bar_label(drawn, [f"{row.win_rate.value:.1%}" for row in rows], padding=6, bbox=clear)
    ax.axvline(1 / players, color="#555555", linestyle=":")
    ax.set_xlim(0, 1.15 * max(row.win_rate.high for row in rows))
    ax.set_xlabel("games won, per seat (dotted: an even share)")
    style.as_percent(ax.xaxis)
    style.title(ax, "Win rate, with 95% intervals")


def _distributions(ax: Axes, rows: list[ScoredStanding], histogram: Any) -> None:
    pooled = histogram.sum(axis=0).cumsum()
    used = int(np.searchsorted(pooled, 0.9995 * pooled[-1])) + 1
    merged = -(-used // int(np.clip(pooled[-1] ** 0.5 / 3, 8, 70)))
    starts = np.arange(0, used, merged)
    edges = np.append(starts, starts[-1] + merged) * SCORE_BIN
    for index, (row, counts) in enumerate(zip(rows, histogram, strict=True)):
        shares = np.add.reduceat(counts[: starts[-1] + merged], starts) / counts.sum()
        ax.stairs(shares, edges, label=style.text(row.name), lw=1.8, **style.series(index))
    ax.set(xlabel="points in a game (fewer is better)", xlim=(0, edges[-1]))
    ax.set_ylabel(f"games, per {merged * SCORE_BIN} points")
    ax.legend(frameon=False, fontsize=9)
    style.as_percent(ax.yaxis)
    style.title(ax, "Scores")


def breakdown_figure(figures: Figures, caption: str, on: Panels) -> Figure:
    parts = figures.breakdown()
    heights = 1.5 + 0.4 * len(parts), 2.6, 2.2
    figure, (causes, rounds, seats) = style.stacked(*heights, caption=caption, on=on)
    left = np.zeros(len(parts))
    for name, label in figures.causes.items():
        colour = _CAUSE_COLOURS[name]
        widths = [getattr(row, name).value for row in parts]
        causes.barh(range(len(parts)), widths, 0.62, left=left, color=colour, label=label)
        left = left + widths
    causes.set_yticks(range(len(parts)), [style.text(row.name) for row in parts])
    causes.set(ylim=(len(parts) - 0.5, -1.2), xlabel="points a game")
    causes.legend(frameon=False, fontsize=9, ncols=3, loc="upper left")
    style.title(causes, "Points by cause")
    by_round = figures.by_round()
    by_seat = figures.by_seat()
    for index, name in enumerate(figures.setup.labels):
        style.line(rounds, index, name, {r.round: r.mean_score for r in by_round if r.name == name})
        style.line(seats, index, name, {s.seat: s.win_rate for s in by_seat if s.name == name})
    for ax, across, up in (rounds, "round", "mean score"), (seats, "seat", "win rate"):
        ax.set(xlabel=across, ylabel=up, ylim=(0, 1.1 * ax.get_ylim()[1]))
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    rounds.legend(frameon=False, fontsize=9)
    style.as_percent(seats.yaxis)
    style.title(rounds, "Points by round")
    style.title(seats, "Win rate by seat")
    return figure

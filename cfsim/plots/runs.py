"""The figures of a run."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cfsim.plots import style
from cfsim.runs.presenting import Panels
from cfsim.runs.result import Result
from cfsim.runs.tally import SCORE_BIN

_CAUSE_COLOURS = {"pips": "#bbbbbb", "double_blank": "#333333", "double_finish": "#E69F00"}


def result_figure(result: Result, on: Panels) -> Figure:
    rows = result._figures.summary()
    heights = 1.1 + 0.4 * len(rows), 3
    figure, (rates, scores) = style.stacked(*heights, caption=result._conditions(), on=on)
    _win_rates(rates, rows, result._setup.players)
    _distributions(scores, rows, result._figures.tally.histogram)
    return figure


def _win_rates(ax: Axes, rows: list[dict[str, Any]], players: int) -> None:
    drawn = style.bars(ax, rows, "win_rate", [style.series(i)["color"] for i in range(len(rows))])
    clear = {"facecolor": ax.get_facecolor(), "edgecolor": "none", "pad": 2}  # hides the line
    ax.bar_label(drawn, [f"{row['win_rate']:.1%}" for row in rows], padding=6, bbox=clear)
    ax.axvline(1 / players, color="#555555", linestyle=":")
    ax.set_xlim(0, 1.15 * max(row["win_rate_high"] for row in rows))
    ax.set_xlabel("games won, per seat (dotted: an even share)")
    style.as_percent(ax.xaxis)
    style.title(ax, "Win rate, with 95% intervals")


def _distributions(ax: Axes, rows: list[dict[str, Any]], histogram: Any) -> None:
    pooled = histogram.sum(axis=0).cumsum()
    used = int(np.searchsorted(pooled, 0.9995 * pooled[-1])) + 1
    merged = -(-used // int(np.clip(pooled[-1] ** 0.5 / 3, 8, 70)))
    starts = np.arange(0, used, merged)
    edges = np.append(starts, starts[-1] + merged) * SCORE_BIN
    for index, (row, counts) in enumerate(zip(rows, histogram, strict=True)):
        shares = np.add.reduceat(counts[: starts[-1] + merged], starts) / counts.sum()
        ax.stairs(shares, edges, label=style.text(row["name"]), lw=1.8, **style.series(index))
    ax.set(xlabel="points in a game (fewer is better)", xlim=(0, edges[-1]))
    ax.set_ylabel(f"games, per {merged * SCORE_BIN} points")
    ax.legend(frameon=False, fontsize=9)
    style.as_percent(ax.yaxis)
    style.title(ax, "Scores")


def breakdown_figure(result: Result, on: Panels) -> Figure:
    figures = result._figures
    parts = figures.breakdown()
    heights = 1.5 + 0.4 * len(parts), 2.6, 2.2
    figure, (causes, rounds, seats) = style.stacked(*heights, caption=result._conditions(), on=on)
    left = np.zeros(len(parts))
    for name, label in figures.causes.items():
        colour = _CAUSE_COLOURS[name]
        widths = [row[name] for row in parts]
        causes.barh(range(len(parts)), widths, 0.62, left=left, color=colour, label=label)
        left = left + widths
    causes.set_yticks(range(len(parts)), [style.text(row["name"]) for row in parts])
    causes.set(ylim=(len(parts) - 0.5, -1.2), xlabel="points a game")
    causes.legend(frameon=False, fontsize=9, ncols=3, loc="upper left")
    style.title(causes, "Points by cause")
    for ax, rows, key, name in (
        (rounds, figures.by_round(), "round", "mean_score"),
        (seats, figures.by_seat(), "seat", "win_rate"),
    ):
        for index, part in enumerate(parts):
            own = [row for row in rows if row["name"] == part["name"]]
            style.line(ax, index, [row[key] for row in own], own, name)
        ax.set(xlabel=key, ylabel=name.replace("_", " "), ylim=(0, 1.1 * ax.get_ylim()[1]))
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    rounds.legend(frameon=False, fontsize=9)
    style.as_percent(seats.yaxis)
    style.title(rounds, "Points by round")
    style.title(seats, "Win rate by seat")
    return figure

"""The report of tuning."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from cfsim.notation.rule_files import rules_title
from cfsim.reports import style
from cfsim.reports.grids import (
    percent,
    points,
)
from cfsim.reports.improvement import ImprovementReport
from cfsim.results.finding import Panels
from cfsim.training.sensitivity import Probe
from cfsim.training.tune import TuningData
from cfsim.words import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_OBJECTIVES = {"margin": "margin", "wins": "win rate, in percent", "score": "minus own score"}
_MOST_ROWS = 60
_MOST_TALL_ROWS = 8  # which have room for more labels


class TuningReport(ImprovementReport[TuningData]):
    def _work_done(self) -> str:
        return counted(len(self.data.history), "generation")

    def verdict(self) -> str:
        data = self.data
        wins = percent(data.win_rate_lead, "+", "")
        margin = points(data.margin_lead, "+")
        text = (
            f"Tuning changed the win rate by {wins} percentage points, and the margin by {margin}."
        )
        tuned = self.result.strategy
        if tuned.label != tuned.name:
            text += f" The result is {tuned.label}."
        is_worse = data.margin_lead.sign < 0 and data.win_rate_lead.value < 0
        remedy = "tune with more games and generations"
        return text + self._next_steps(is_worse=is_worse, remedy=remedy)

    @property
    def caption(self) -> str:
        facts = [self._work_done(), rules_title(self.result.rules), f"seed {self.data.seed}"]
        if probes := self.data.sensitivity:
            facts.insert(1, f"then {probes[0].games:,} games for each change")
        return ", ".join(facts)

    def figure(self, on: Panels = None) -> Figure:
        """Draw the candidates' mean fitness, and each parameter's path and importance."""
        data = self.data
        names = self._by_importance()[:_MOST_ROWS]
        row_height = 0.62 if len(names) <= _MOST_TALL_ROWS else 0.21
        heights = 2.6, 1.7 + row_height * len(names)
        figure, (fitness, parameters) = style.stacked(*heights, caption=self.caption, on=on)
        fitness.plot(range(1, len(data.history) + 1), data.history, color=style.BLUE, marker=".")
        fitness.set(xlabel="generation", ylabel=_OBJECTIVES[data.objective])
        style.whole_ticks(fitness.xaxis)
        style.title(fitness, "The average candidate, on its training deals")
        self._draw_parameters(parameters, names)
        return figure

    def _by_importance(self) -> list[str]:
        """Put first the parameters whose change has the largest effect."""
        effects = dict.fromkeys(self.data.paths, 0.0)
        for probe in self.data.sensitivity:
            effects[probe.parameter] = max(effects[probe.parameter], abs(probe.change.value))
        return sorted(effects, key=lambda name: -effects[name])

    def _draw_parameters(self, ax: Axes, names: Sequence[str]) -> None:
        """Give each parameter a row, with its path on the left and its effect on the right."""
        paths = {name: self.data.paths[name] for name in names}
        is_tall = len(names) <= _MOST_TALL_ROWS
        gap = "\n" if is_tall else ": "
        labels = [
            f"{style.text(name, 26)}{gap}{path[0]:.4g} → {path[-1]:.4g}"
            for name, path in paths.items()
        ]
        left = ax.inset_axes((0, 0, 0.42, 1))
        right = ax.inset_axes((0.48, 0, 0.52, 1))
        for each in ax, left, right:
            each.set(yticks=[], ylim=(len(names) - 0.5, -0.5))
            each.spines[["top", "right", "left"]].set_visible(False)
        ax.set_yticks(range(len(names)), labels, fontsize=9 if is_tall else 8)
        ax.tick_params(left=False)
        ax.xaxis.set_visible(False)
        ax.spines["bottom"].set_visible(False)
        ax.grid(visible=False)
        for row in range(0, len(names), 2):
            for each in left, right:
                each.axhspan(row - 0.5, row + 0.5, color="#999999", alpha=0.12, linewidth=0)
        _draw_paths(left, paths)
        _draw_probes(right, names, self.data.sensitivity, has_values=is_tall)
        right.set_xlabel(f"change in {_OBJECTIVES[self.data.objective]},\nwith 95% intervals")
        total = len(self.data.paths)
        some = f" (the top {len(names)} of {total:,})" if len(names) < total else ""
        style.title(ax, f"Each parameter's path, and how much it matters{some}")


def _draw_paths(ax: Axes, paths: Mapping[str, list[float]]) -> None:
    for row, path in enumerate(paths.values()):
        from_middle = np.array(path) - (min(path) + max(path)) / 2
        ax.plot(row - 0.8 * from_middle / (np.ptp(path) or 1), color=style.GREY, linewidth=1.2)
    ax.set_xlabel("generation\n(each on its own scale)")
    style.whole_ticks(ax.xaxis)
    ax.locator_params(axis="x", nbins=4)


def _draw_probes(
    ax: Axes, names: Sequence[str], probes: Sequence[Probe], *, has_values: bool
) -> None:
    if not probes:
        ax.text(0.5, 0.5, "not measured", ha="center", va="center", transform=ax.transAxes)
        ax.set_xticks([])
        return
    drawn = [probe for probe in probes if probe.parameter in names]
    lowered = [probe for probe in drawn if probe.tried < probe.tuned]
    raised = [probe for probe in drawn if probe.tried > probe.tuned]
    sides = ("lowered", lowered, "v", style.BLUE, -0.2), ("raised", raised, "^", style.RED, 0.2)
    for label, side, marker, colour, offset in sides:
        rows = [names.index(probe.parameter) + offset for probe in side]
        changes = [probe.change for probe in side]
        values = [change.value for change in changes]
        spread = style.errors(changes)
        ax.errorbar(values, rows, xerr=spread, fmt=marker, color=colour, ms=4, label=label)
        for row, probe in zip(rows, side, strict=True) if has_values else ():
            ax.annotate(
                f"at {probe.tried:.4g}",
                (1, row),
                (3, 0),
                xycoords=ax.get_yaxis_transform(),
                textcoords="offset points",
                va="center",
                color=colour,
                fontsize=8,
            )
    ax.axvline(0, color=style.GREY, linestyle=":")
    ax.legend(
        ncols=2,
        frameon=False,
        fontsize=8.5,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        borderaxespad=0,
        borderpad=0.2,
    )


REPORT = TuningReport

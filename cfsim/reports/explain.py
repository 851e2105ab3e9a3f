"""The report of an explanation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cfsim.cards.lines import reworded
from cfsim.experiments.examples import Example
from cfsim.experiments.explain.explanation import ExplanationData, Group, Share
from cfsim.experiments.explain.suggesting import Suggestion
from cfsim.game.rules import Rules
from cfsim.notation.tiles import parse_tiles
from cfsim.reports import style
from cfsim.reports.base import ExperimentReport, Listing, Picture
from cfsim.reports.cards import lines_grid
from cfsim.reports.examples import position_drawing, position_text
from cfsim.reports.grids import (
    INTERVALS,
    NO_DEAL_DIFFERED,
    Grid,
    figure_columns,
    percent,
    points,
    size_of,
)
from cfsim.results.finding import Panels
from cfsim.stats.intervals import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_TILES_SHOWN = 10
_SPLITS = {"tile": "A's tile", "hand_size": "hand size", "round": "round"}


class ExplanationReport(ExperimentReport[ExplanationData]):
    def conditions(self) -> str:
        return self.usual_conditions(f"each against {', '.join(self.data.field)}")

    def grids(self) -> list[Grid]:
        data = self.data
        a, b = data.strategies
        sides = {"strategy": [f"A: {a.name}", f"B: {b.name}"]} | figure_columns(data.strategies)
        rows = [
            [f"{number}. {reworded(group.when)}", points(group.times), _worth_text(group)]
            for number, group in enumerate(data.groups, 1)
        ]
        if any(data.unexplained):
            rows.append([f"unexplained: {self._other_causes}", "", points(data.unexplained, "+")])
        rows.append(["the gap: A's margin minus B's", "", points(data.gap, "+")])
        note = (
            f"{INTERVALS} A choice counts under the first line on which A's move beats B's.\n"
            "Each part is measured in A's games, with B finishing the round."
        )
        headers = ["where A does this, and B does not", "times a game", "points a game"]
        parts = Grid(headers, rows, "The gap, in parts", note)
        return [*self._tips_grids(), Grid.of(sides), parts]

    def _tips_grids(self) -> list[Grid]:
        tips = self.data.tips
        if not tips:
            return []
        b = self.data.strategies[1].name
        notes = [
            f"Earlier tips take priority, and {b} breaks any remaining tie. Each gain is what is "
            "lost by leaving that tip out, measured on new deals. Terms: docs/explain.md",
        ]
        return [lines_grid(tips, f"Tips for {b}", notes)]

    def details(self) -> list[Grid]:
        return [
            Grid(
                [name.replace("_", " "), "times a game", "points a game"],
                [
                    [str(row.value), points(row.times), _worth_text(row)]
                    for row in self.data.by[name]
                ],
                f"By {words}",
            )
            for name, words in _SPLITS.items()
            if self.data.by[name]
        ]

    def listing(self) -> Listing:
        lines = [
            f"{number}. {_example_text(group.example)}"
            for number, group in enumerate(self.data.groups, 1)
            if group.example
        ]
        return Listing("A position from each part", lines)

    def pictures(self) -> list[Picture]:
        return [
            Picture(
                f"{number}. {group.when[0].upper()}{group.when[1:]}",
                _example_svg(group.example, self.result.rules),
            )
            for number, group in enumerate(self.data.groups, 1)
            if group.example
        ]

    @property
    def _other_causes(self) -> str:
        keeping = "keeping drawn tiles, " if self.result.rules.drawn_tile == "optional" else ""
        return f"{keeping}memory, the scores or search"

    def verdict(self) -> str:
        text = self._about_the_gap()
        b = self.data.strategies[1].name
        if self.data.suggestion is not None:
            return f"{text}\n{_suggested(self.data.suggestion, b)}"
        return text

    def _about_the_gap(self) -> str:
        data = self.data
        a, b = (side.name for side in data.strategies)
        gap = data.gap
        if not data.groups and any(data.unexplained):
            return (
                f"{a} and {b} chose the same tiles and ends in all these games. The gap, "
                f"{points(gap, '+')} points a game, comes from {self._other_causes}."
            )
        if not data.groups:
            return f"{a} and {b} made the same choices in all these games."
        if not gap.sign:
            return (
                f"The gap between {a} and {b} is within chance: {points(gap, '+')} points a game."
            )
        side = "ahead of" if gap.sign > 0 else "behind"
        text = f"{a} is {side} {b} by {size_of(gap)} points a game."
        if data.with_tips is not None:
            best = max(data.tips, key=lambda tip: tip.gain.value)
            them = "the tip" if len(data.tips) == 1 else f"the {len(data.tips)} tips"
            gain = points(data.with_tips.gain, "+")
            return f"{text} With {them}, {b} gains {gain}. Most useful: {best.text}"
        largest = max(data.groups, key=lambda group: group.worth.value * gap.sign)
        words = largest.when.rstrip(".")
        return f"{text} The largest part, {abs(largest.worth.value):.1f}, is this: {words}."

    def figure(self, on: Panels = None) -> Figure:
        """Draw the worth by situation, by A's tile and by hand size."""
        data = self.data
        worths = {
            f"{k}. {reworded(group.when)}": group.worth for k, group in enumerate(data.groups, 1)
        }
        if any(data.unexplained):
            worths["unexplained"] = data.unexplained
        heights = 1.1 + style.sentences_height(worths), 2.9, 2.5
        figure, (groups, tiles, sizes) = style.stacked(*heights, caption=self.caption, on=on)

        _draw_worths(groups, worths)
        style.label_with_sentences(groups, worths)
        a, b = (style.text(side.name) for side in data.strategies)
        style.title(groups, f"Where {a} (A) gains on {b} (B)")

        largest = sorted(data.by["tile"], key=lambda share: -abs(share.worth.value))
        _draw_worths(tiles, {str(share.value): share.worth for share in largest[:_TILES_SHOWN]})
        style.title(tiles, "By A's tile: those that matter most")

        style.line(sizes, 0, "worth", {share.value: share.worth for share in data.by["hand_size"]})
        sizes.axhline(0, color=style.GREY, linewidth=1)
        sizes.set(xlabel="tiles in hand", ylabel="points a game")
        style.whole_ticks(sizes.xaxis)
        style.title(sizes, "By hand size")
        return figure


REPORT = ExplanationReport


def _worth_text(row: Share | Group) -> str:
    return points(row.worth, "+") if row.differed else NO_DEAL_DIFFERED


def _suggested(found: Suggestion, b: str) -> str:
    if not found.rules:
        return f"No tip was found that clearly helps {b}, so {found.file} plays the same way."
    return (
        f"{found.file} is {b} with these tips. It wins {percent(found.win_rate_gain, '+', '')} "
        "more games in 100."
    )


def _draw_worths(ax: Axes, worths: dict[str, Estimate]) -> None:
    colours = [style.RED if each.value < 0 else style.BLUE for each in worths.values()]
    style.bars(ax, worths, colours or None)
    ax.axvline(0, color=style.GREY, linewidth=1)
    ax.set_xlabel("points a game")


def _example_text(example: Example) -> str:
    return f"{position_text(example)}. A plays {example.a}, and B {example.b}."


def _example_svg(example: Example, rules: Rules) -> str:
    drawing = position_drawing(example, rules)
    for side, move in ("A", example.a), ("B", example.b):
        drawing.caption(f"{side} plays {move}:")
        drawing.row(parse_tiles(move.partition(" on ")[0], rules.set))
    return drawing.svg(rules.set)

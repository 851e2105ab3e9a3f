"""A sweep's figures: lines along one axis, in a panel for each other setting, or heat maps."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from cfsim.errors import CfsimError
from cfsim.experiments.sweep import AtSetting
from cfsim.experiments.sweep_axes import PLAYERS
from cfsim.reports import style
from cfsim.reports.colours import colours_of
from cfsim.reports.sweep_regions import are_numbers, setting_in_words, values_by_axis
from cfsim.results.finding import Panels
from cfsim.results.game_stats import GameStats
from cfsim.stats.intervals import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

_MOST_PANELS = 4
_MOST_BARS = 8
_MOST_MAP_ROWS = 250  # in all of a figure's heat maps together
_MOST_WRITTEN_COLUMNS = 12  # a wider heat map has no room for numbers in its cells
_MOST_TICKS = 20
_MOST_LEVEL_LETTERS = 64  # tick labels with more letters than this in total are tilted
_INCHES_A_TILTED_LETTER = 0.05
_INCHES_A_MAP_ROW = 0.22
_WIDTH_OF_A_GROUP = 0.4  # of the points that stand side by side above a word


class Layout:
    """Puts one axis across the page. Each combination of the others is a group of settings."""

    def __init__(self, points: Sequence[AtSetting]) -> None:
        axes = values_by_axis([point.at for point in points])
        self.across = max(
            axes, key=lambda key: (len(axes[key]) > 2 and are_numbers(axes[key]), len(axes[key]))
        )
        self.values = axes.pop(self.across)
        self.is_numeric = are_numbers(self.values)
        self.groups: dict[str, dict[int, int]] = {}
        """By a group's title and a place across the page, the index of the setting."""
        for index, point in enumerate(points):
            title = ", ".join(f"{key}={point.at[key]}" for key in axes)
            self.groups.setdefault(title, {})[self.values.index(point.at[self.across])] = index
        step = math.ceil(len(self.values) / _MOST_TICKS)
        places = range(0, len(self.values), step)
        self._ticks = {place: style.text(self.values[place], 40) for place in places}
        lengths = list(map(len, self._ticks.values()))
        is_tilted = max(lengths) * len(lengths) > _MOST_LEVEL_LETTERS
        self.tilt_height = _INCHES_A_TILTED_LETTER * max(lengths) if is_tilted else 0

    def label(self, ax: Axes) -> None:
        tilt: dict[str, Any] = {"rotation": 35, "ha": "right"} if self.tilt_height else {}
        ax.set_xticks(list(self._ticks), list(self._ticks.values()), **tilt)
        ax.set_xlabel(style.text(self.across, 80))
        ax.set_xlim(-0.5, len(self.values) - 0.5)

    def draw_lines(
        self,
        ax: Axes,
        lines: Mapping[str, Mapping[int, Estimate]],
        colours: Mapping[str, str] | None = None,
    ) -> None:
        """Join numbers by lines. Words have no order, so their points stand side by side."""
        step = 0 if self.is_numeric else _WIDTH_OF_A_GROUP / len(lines)
        for index, (name, by_place) in enumerate(lines.items()):
            shift = step * (index - (len(lines) - 1) / 2)
            shifted = {place + shift: by_place[place] for place in sorted(by_place)}
            style.line(ax, index, name, shifted, colours[name] if colours else None)
        if not self.is_numeric:
            for line in ax.lines:
                line.set_linestyle("none")
        self.label(ax)

    def map_heights(self, maps: int) -> list[float]:
        if maps * len(self.groups) > _MOST_MAP_ROWS:
            raise CfsimError(
                "This sweep has too many combinations to draw legibly. Vary fewer things at once, "
                "or plot a part of its summary."
            )
        lines = max(label.count("\n") + 1 for label in style.labels(self.groups))
        return [1.5 + self.tilt_height + _INCHES_A_MAP_ROW * lines * len(self.groups)] * maps

    def draw_map(self, ax: Axes, shades: Sequence[float], texts: Sequence[str], **look: Any) -> Any:
        """Draw a cell for each setting, and return the colour bar."""
        cells = np.full((len(self.groups), len(self.values)), np.nan)
        for row, group in enumerate(self.groups.values()):
            cells[row, list(group)] = [shades[index] for index in group.values()]
        image = ax.imshow(cells, aspect="auto", interpolation="nearest", **look)
        if len(self.values) <= _MOST_WRITTEN_COLUMNS:
            size = 8.5 if len(self.values) <= _MOST_WRITTEN_COLUMNS // 2 else 7
            for row, group in enumerate(self.groups.values()):
                for place, index in group.items():
                    is_dark = np.mean(image.to_rgba(cells[row, place : place + 1])[0, :3]) < 0.5
                    ink = "white" if is_dark and not np.isnan(shades[index]) else "black"
                    ax.text(place, row, texts[index], ha="center", va="center", size=size, c=ink)
        self.label(ax)
        ax.set_yticks(range(len(self.groups)), style.labels(self.groups), size=8.5)
        ax.grid(visible=False)
        return ax.figure.colorbar(image, ax=ax, aspect=max(2 * len(self.groups), 10))


def win_rate_figure(points: Sequence[AtSetting], caption: str, on: Panels) -> Figure:
    layout = Layout(points)
    names = list(dict.fromkeys(row.name for point in points for row in point.strategies))
    # Where two strategies fill the tables, one's heat map is the mirror of the other's.
    is_duel = len(names) == 2 and all(map(_reports_every_seat, points))
    mapped = names[:1] if is_duel else names
    if len(layout.groups) > max(_MOST_PANELS, len(mapped)):
        return _win_rate_maps(points, layout, mapped, caption, on)
    panels = [(title, "win_rate") for title in layout.groups]
    if len(panels) == 1:
        panels.append((panels[0][0], "margin"))
    heights = [2.7 + layout.tilt_height] * len(panels)
    heights[0] += style.legend_height(names)
    figure, axes = style.stacked(*heights, caption=caption, on=on)
    colours = colours_of(names)
    for ax, (title, measure) in zip(axes, panels, strict=True):
        group = {place: points[index] for place, index in layout.groups[title].items()}
        lines: dict[str, dict[int, Estimate]] = {name: {} for name in names}
        for place, point in group.items():
            for row in point.strategies:
                lines[row.name][place] = getattr(row, measure)
        layout.draw_lines(ax, lines, colours)
        if measure == "margin":
            ax.axhline(0, color=style.GREY, linestyle=":")
            ax.set_ylabel("points a game")
            style.title(ax, "Margin")
            continue
        _mark_even_shares(ax, group, layout)
        ax.set_ylabel("games won, per seat")
        style.as_percent(ax.yaxis)
        shared = next(iter(group.values())).at
        where = setting_in_words({key: shared[key] for key in shared if key != layout.across})
        style.title(ax, f"Win rate {style.text(where)}".rstrip() + " (95% intervals)")
    if len(layout.groups) > 1:
        ends = [end for ax in axes for end in ax.get_ylim()]
        for ax in axes:
            ax.set_ylim(min(ends), max(ends))
    style.legend(axes[0], names, inches_lower=layout.tilt_height)
    return figure


def _reports_every_seat(point: AtSetting) -> bool:
    return not point.seats or sum(point.seats.values()) == _players_at(point) * point.tables


def _players_at(point: AtSetting) -> int:
    if point.players or PLAYERS in point.at:
        return int(point.players or point.at[PLAYERS])
    return sum(point.seats.values()) if point.seats else len(point.strategies)


def _mark_even_shares(ax: Axes, group: Mapping[int, AtSetting], layout: Layout) -> None:
    places = sorted(group)
    sizes = [_players_at(group[place]) for place in places]
    if len(set(sizes)) == 1:
        style.mark_even_share(ax, sizes[0], is_upright=False)
        return
    shares = 1 / np.array(sizes)
    if layout.is_numeric:
        ax.plot(places, shares, color=style.GREY, linestyle=":")
    else:
        ax.hlines(shares, np.add(places, -0.4), np.add(places, 0.4), style.GREY, ":")
    style.name_even_share(ax, shares[-1])


def _win_rate_maps(
    points: Sequence[AtSetting], layout: Layout, names: Sequence[str], caption: str, on: Panels
) -> Figure:
    """Colour each win rate by its distance from an even share, if that is significant."""
    from matplotlib import colormaps
    from matplotlib.ticker import FuncFormatter

    caption += "\nGrey cells are within chance of an even share (95% intervals)."
    figure, axes = style.stacked(*layout.map_heights(len(names)), caption=caption, on=on)
    rates = {
        name: [{row.name: row.win_rate for row in point.strategies}.get(name) for point in points]
        for name in names
    }
    leads = np.array([list(map(_lead_over_even, points, rates[name])) for name in names])
    widest = np.abs(np.nan_to_num(leads)).max() or 0.01
    palette = colormaps["RdBu"].with_extremes(bad="#d0d0d0")
    digits = 0 if widest > 0.05 and len(layout.values) > _MOST_WRITTEN_COLUMNS // 2 else 1
    for ax, name, shades in zip(axes, names, leads, strict=True):
        texts = [f"{rate.value:.{digits}%}" if rate else "" for rate in rates[name]]
        bar = layout.draw_map(ax, shades, texts, cmap=palette, vmin=-widest, vmax=widest)
        bar.formatter = FuncFormatter(lambda lead, _: f"{100 * lead:+g}" if lead else "even")
        bar.set_label("percentage points\nfrom an even share", size=8.5)
        style.title(ax, f"Win rate of {style.text(name)}")
    return figure


def _lead_over_even(point: AtSetting, rate: Estimate | None) -> float:
    even = 1 / _players_at(point)
    return math.nan if rate is None or rate.low <= even <= rate.high else rate.value - even


_GAME_PANELS: dict[str, tuple[str, str, Callable[[float], str]]] = {
    "turns": ("Length", "turns in a game", "{:,.0f}".format),
    "opener_margin": ("Fairness: what opening a round is worth", "points", "{:+z.1f}".format),
    "skill_share": ("Skill: the rest is luck", "share of the variance", "{:.1%}".format),
}


def game_stats_figure(
    points: Sequence[AtSetting], stats: Sequence[GameStats], caption: str, on: Panels
) -> Figure:
    layout = Layout(points)
    titles = [point.title for point in points]
    has_bars = len(points) <= _MOST_BARS and (len(layout.groups) > 1 or not layout.is_numeric)
    has_maps = not has_bars and len(layout.groups) > _MOST_PANELS
    if has_maps:
        heights = layout.map_heights(len(_GAME_PANELS))
    else:
        height = 1.2 + style.rows_height(titles) if has_bars else 2.4 + layout.tilt_height
        heights = [height] * len(_GAME_PANELS)
    has_legend = not has_bars and not has_maps and len(layout.groups) > 1
    if has_legend:
        heights[0] += style.legend_height(layout.groups)
    figure, axes = style.stacked(*heights, caption=caption, on=on)
    for ax, (measure, (title, unit, as_text)) in zip(axes, _GAME_PANELS.items(), strict=True):
        estimates: list[Estimate] = [getattr(each, measure) for each in stats]
        values = [each.value for each in estimates]
        if has_bars:
            drawn = style.bars(ax, dict(zip(titles, estimates, strict=True)), style.BLUE)
            ax.bar_label(drawn, [as_text(bar.get_width()) for bar in drawn], padding=4, size=9)
            ax.margins(x=0.15)
            scale: Axis = ax.xaxis
        elif has_maps:
            scale = layout.draw_map(ax, values, list(map(as_text, values)), cmap="Blues").ax.yaxis
        else:
            lines = {
                name: {place: estimates[index] for place, index in group.items()}
                for name, group in layout.groups.items()
            }
            layout.draw_lines(ax, lines)
            scale = ax.yaxis
        scale.set_label_text(unit)
        if measure == "skill_share":
            style.as_percent(scale)
        style.title(ax, title)
    if has_legend:
        style.legend(axes[0], list(layout.groups), inches_lower=layout.tilt_height)
    return figure

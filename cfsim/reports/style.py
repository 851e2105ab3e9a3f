"""What all figures share. matplotlib is slow to load, so it waits until something is drawn."""

from __future__ import annotations

import base64
import os
import sys
import textwrap
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from cfsim.errors import CfsimError, printable
from cfsim.files.streams import is_standard_output, is_stream, standard_output
from cfsim.files.text import FilePath
from cfsim.files.writing import writable, write_whole
from cfsim.reports.colours import COLOURS, colours_of
from cfsim.results.finding import Panels
from cfsim.stats.intervals import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.container import BarContainer
    from matplotlib.figure import Figure

BLUE = COLOURS[0]
RED = COLOURS[1]
GREY = "#555555"
BAR_WIDTH = 0.62
_REMARK: dict[str, Any] = {"textcoords": "offset points", "color": GREY, "fontsize": 8.5}
_LINES = ("-", "--", ":", "-.")
_MARKS = "osD^vP"
_INCHES_WIDE = 6.6  # panels are stacked, so that a figure reads on a phone
_LONGEST_LABEL = 90
_LETTERS_A_LINE = 32
_LETTERS_A_LEGEND_LINE = 70
_INCHES_A_LINE = 0.18
_LETTERS_A_SENTENCE_LINE = 54
_INCHES_A_SENTENCE_LINE = 0.15
_TITLE_LETTERS_AN_INCH = 10
_TITLE_PAD = 18  # points, which leave room for a label above the axes
_WIDTH_LEFT_BY_LAYOUT = 0.75  # the share of a user's axes that is left beside its labels


def _load_matplotlib() -> None:
    """Import matplotlib, which fails if MPLBACKEND names a backend that is not installed.

    Jupyter sets that for every program that it starts, in any environment. Our figures need none.
    """
    if "matplotlib" in sys.modules or not os.environ.get("MPLBACKEND"):
        return
    backend = os.environ.pop("MPLBACKEND")
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = backend
    with suppress(ValueError):
        matplotlib.rcParams["backend"] = backend  # for the user's own plots


def stacked(*heights: float, caption: str = "", on: Panels = None) -> tuple[Figure, list[Axes]]:
    """Make a figure with a panel of each height. Axes given as `on` replace the first panels."""
    _load_matplotlib()
    from matplotlib.axes import Axes

    from cfsim.reports.canvas import NotebookFigure

    figure = NotebookFigure((_INCHES_WIDE, sum(heights) + 0.3), layout="constrained")
    panels = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    axes = [panel.subplots() for panel in panels]
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(color="#e4e4e4")
        ax.set_axisbelow(True)
    if caption:
        figure.supxlabel(text(caption, 300), fontsize=8.5, color=GREY, wrap=True)
    if on is None:
        return figure, axes
    given = list(np.array(on, object).ravel())
    if not (1 <= len(given) <= len(axes) and all(isinstance(ax, Axes) for ax in given)):
        raise CfsimError(f"ax must be a matplotlib Axes, or a list of up to {len(axes)}.")
    return given[0].figure.figure, given + axes[len(given) :]


def text(label: object, longest: int = _LONGEST_LABEL) -> str:
    """Keep users' text as text: matplotlib would read $…$ as mathematics, and hide _names."""
    plain = printable(str(label))
    if len(plain) > longest:  # names that are alike differ most at their ends
        plain = f"{plain[: longest // 2]}…{plain[1 - longest // 2 :]}"
    if plain.startswith("_"):
        plain = f" {plain}"
    return plain.replace("$", r"\$")


def labels(names: Iterable[object], letters: int = _LETTERS_A_LINE) -> list[str]:
    """Wrap names at `letters` characters, and number any that are equal once shortened."""
    cut = [text(name) for name in names]
    numbered = [
        f"{name} ({place})" if cut.count(name) > 1 else name for place, name in enumerate(cut, 1)
    ]
    return [_wrapped(name, letters) for name in numbered]


def _wrapped(words: str, letters: int) -> str:
    """Break lines at spaces, or before a strategy's parameters."""
    return textwrap.fill(words.replace(":", " :"), letters).replace(" :", ":")


def _sentence_labels(sentences: Iterable[str]) -> list[str]:
    return [textwrap.fill(text(each, 300), _LETTERS_A_SENTENCE_LINE) for each in sentences]


def rows_height(names: Collection[object]) -> float:
    """Return the inches that a bar for each name needs."""
    return _bars_height(labels(names), _INCHES_A_LINE)


def sentences_height(sentences: Iterable[str]) -> float:
    """Return the inches that a bar for each sentence needs."""
    return _bars_height(_sentence_labels(sentences), _INCHES_A_SENTENCE_LINE)


def _bars_height(wrapped: Collection[str], inches_a_line: float) -> float:
    lines = max((label.count("\n") + 1 for label in wrapped), default=1)
    return len(wrapped) * (0.12 + inches_a_line * lines)


def label_with_sentences(ax: Axes, sentences: Collection[str]) -> None:
    wrapped = _sentence_labels(sentences)
    ax.set_yticks(range(len(wrapped)), wrapped, size=8.5)


def legend_height(names: Collection[object]) -> float:
    lines = sum(label.count("\n") + 1 for label in labels(names, _LETTERS_A_LEGEND_LINE))
    return 0.2 + _INCHES_A_LINE * lines / _legend_columns(names)


def legend(ax: Axes, names: Collection[object], *, inches_lower: float = 0) -> None:
    """Put a legend below the axes, where it hides no data."""
    from matplotlib.transforms import offset_copy

    handles, _ = ax.get_legend_handles_labels()
    below_ticks = offset_copy(ax.transAxes, ax.figure.figure, y=-0.45 - inches_lower)
    ax.legend(
        handles,
        labels(names, _LETTERS_A_LEGEND_LINE),
        ncols=_legend_columns(names),
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=below_ticks,
        frameon=False,
        fontsize=9,
    )


def _legend_columns(names: Collection[object]) -> int:
    longest = max(len(str(name)) for name in names)
    return min(max(_LETTERS_A_LEGEND_LINE // (longest + 8), 1), len(names))


def series(index: int, colour: str | None = None) -> dict[str, Any]:
    """Style a figure's line by its place. For a strategy, pass its colour from `colours_of`."""
    colour = colour or COLOURS[index % len(COLOURS)]
    return {"color": colour, "linestyle": _LINES[index % len(_LINES)]}


def title(ax: Axes, words: str) -> None:
    """Give a panel its title, which keeps within the panel's width."""
    from matplotlib.transforms import blended_transform_factory

    from cfsim.reports.canvas import NotebookFigure

    is_ours = isinstance(ax.figure.figure, NotebookFigure)  # and so has the whole width
    inches = _INCHES_WIDE if is_ours else _WIDTH_LEFT_BY_LAYOUT * ax.bbox.width / ax.figure.dpi
    wrapped = _wrapped(words, int(max(inches, 1) * _TITLE_LETTERS_AN_INCH))
    drawn = ax.set_title(wrapped, loc="left", pad=_TITLE_PAD, fontweight="bold", fontsize=11)
    if is_ours:  # it starts at the figure's edge, however long the labels are
        place = blended_transform_factory(ax.figure.figure.transFigure, drawn.get_transform())
        drawn.set(x=0.01, transform=place)


def mark_even_share(ax: Axes, players: int, *, is_upright: bool) -> None:
    """Draw the win rate of one player among equals, and name it just outside the axes."""
    share = 1 / players
    if is_upright:
        ax.axvline(share, color=GREY, linestyle=":")
        top = ax.get_xaxis_transform()
        ax.annotate("an even share", (share, 1), (0, 2), xycoords=top, ha="center", **_REMARK)
    else:
        ax.axhline(share, color=GREY, linestyle=":")
        name_even_share(ax, share)


def name_even_share(ax: Axes, share: float) -> None:
    right = ax.get_yaxis_transform()
    ax.annotate("an even\nshare", (1, share), (3, 0), xycoords=right, va="center", **_REMARK)


def as_percent(axis: Axis) -> None:
    from matplotlib.ticker import FuncFormatter, MaxNLocator

    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(_percent_tick))


def _percent_tick(share: float, _place: int) -> str:
    """Write only the digits that are needed. matplotlib's own formatter gives "70.0%"."""
    return f"{round(100 * share, 9):zg}%".replace("-", "−")


def whole_ticks(axis: Axis) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def errors(estimates: Sequence[Estimate]) -> list[list[float]]:
    below = [max(each.value - each.low, 0) for each in estimates]
    above = [max(each.high - each.value, 0) for each in estimates]
    return [below, above]


def bars(
    ax: Axes, estimates: Mapping[str, Estimate], colours: str | Sequence[str] | None
) -> BarContainer:
    """Draw a bar and its interval for each name, with the first on top."""
    places = range(len(estimates))
    values = [each.value for each in estimates.values()]
    spread = errors(list(estimates.values()))
    drawn = ax.barh(places, values, BAR_WIDTH, xerr=spread, color=colours, capsize=3)
    ax.set_yticks(places, labels(estimates))
    ax.invert_yaxis()
    ax.grid(visible=False, axis="y")
    return drawn


def line(
    ax: Axes, index: int, name: str, by_x: Mapping[Any, Estimate], colour: str | None = None
) -> None:
    """Draw one line with its intervals. For strategies, use `strategy_lines`."""
    values = [each.value for each in by_x.values()]
    spread = errors(list(by_x.values()))
    marker = _MARKS[index % len(_MARKS)]
    look = series(index, colour)
    ax.errorbar(list(by_x), values, spread, label=text(name), marker=marker, ms=4, **look)


def strategy_lines(ax: Axes, by_name: Mapping[str, Mapping[Any, Estimate]]) -> None:
    """Draw a line for each strategy, in the colour that it has in every figure."""
    for index, (name, colour) in enumerate(colours_of(by_name).items()):
        line(ax, index, name, by_name[name], colour)


def strategy_bars(ax: Axes, by_name: Mapping[str, Estimate]) -> BarContainer:
    """Draw a bar for each strategy, in the colour that it has in every figure."""
    return bars(ax, by_name, list(colours_of(by_name).values()))


def plot_path(path: FilePath, *, overwrite: bool) -> Path:
    """Check that a figure can be saved there."""
    _load_matplotlib()
    from matplotlib.backend_bases import FigureCanvasBase

    kinds = FigureCanvasBase.get_supported_filetypes().keys() - {"pgf"}  # that one needs LaTeX
    if _picture_kind(path) not in kinds:
        raise CfsimError(
            f"The picture format of {path} is unknown. End its name in .png, .svg or .pdf."
        )
    if is_standard_output(path) and standard_output().isatty():
        raise CfsimError(
            "A terminal cannot show a picture. Pipe it to a program, or give a file name."
        )
    return writable(path, overwrite=overwrite)


def _picture_kind(path: FilePath) -> str:
    """Infer the format from the name. A stream without an extension gets PNG."""
    ending = Path(path).suffix[1:].lower()
    return ending or ("png" if is_stream(path) else "")


def save(figure: Figure, path: Path) -> None:
    from cfsim.reports.canvas import rendered

    write_whole(path, rendered(figure, _picture_kind(path)))


def embedded(figure: Figure) -> str:
    """Encode a figure as a PNG to embed in a page."""
    from cfsim.reports.canvas import rendered

    return base64.b64encode(rendered(figure, "png")).decode()

"""Dominoes with pips, as SVG."""

import cmath
import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from cfsim.game.position import assumptions_of
from cfsim.game.view import View
from cfsim.notation.rule_files import house_rules
from cfsim.reports.arranging import Placed, arrange
from cfsim.words import spaced

FELT = "#1f5c45"
IVORY = "#fbf7ec"
_HIGHLIGHT = "#ffb000"
# Large sets colour their pips by number, since twelve are hard to tell from eleven.
_INKS = [
    "#222",
    "#0072b2",
    "#007a59",
    "#c23b00",
    "#6b4423",
    "#1a2f8f",
    "#a07400",
    "#8e3a8e",
    "#005f66",
    "#333",
]
# For each number, the cells of a 3 by 3 grid that hold a pip.
_DIE = "", "4", "26", "246", "0268", "02468", "023568", "0234568", "01235678", "012345678"
_PER_ROW = 10  # tiles, where a hand is drawn
# Lengths are in tile widths.
_BORDER = 0.6
_COLUMN_STEP = 2.2
_ROW_STEP = 1.2
_MOVE = re.compile(r"\d+-\d+ on \d+")
_NO_BREAK_SPACE = "\xa0"
_LETTERS_A_WIDTH = 2.9
_PIXELS_A_WIDTH = 26
_MOST_PIXELS = 760


def _pips(number: int) -> tuple[list[tuple[float, float]], float]:
    """Give the centres of a number's pips in a unit square about the origin, and their radius."""
    if number <= 9:
        cells = (divmod(int(cell), 3) for cell in _DIE[number])
        return [(0.27 * (column - 1), 0.27 * (row - 1)) for row, column in cells], 0.095
    rows = 3 if number <= 12 else 4
    columns = 4 if number <= 16 else 5
    grid = [
        (0.66 * (column / (columns - 1) - 0.5), 0.6 * (row / (rows - 1) - 0.5))
        for row in range(rows)
        for column in range(columns)
    ]
    return sorted(grid, key=lambda pip: -round(math.hypot(*pip), 6))[:number], 0.33 / columns


def faces(highest: int) -> list[dict[str, object]]:
    """Describe how each number looks, for the web pages to draw."""
    return [
        {
            "pips": [[round(100 * x), round(100 * y)] for x, y in centres],
            "radius": round(100 * radius, 1),
            "ink": _INKS[number % len(_INKS)],
        }
        for number, (centres, radius) in enumerate(map(_pips, range(highest + 1)))
    ]


def _definitions(highest: int) -> str:
    """Define the blank tile and the halves, which `domino` refers to."""
    parts = [
        f'<g id="cf-tile"><rect x="-1" y="-.5" width="2" height="1" rx=".13" fill="{IVORY}"/>'
        '<path d="M0 -.4V.4" stroke="#8a8574" stroke-width=".04"/></g>'
    ]
    for number in range(highest + 1):
        centres, radius = _pips(number)
        circles = "".join(
            f'<circle cx="{x:.3f}" cy="{y:.3f}" r="{radius:.3f}"/>' for x, y in centres
        )
        parts.append(f'<g id="cf-{number}" fill="{_INKS[number % len(_INKS)]}">{circles}</g>')
    return f"<defs>{''.join(parts)}</defs>"


def domino(near: int, far: int, centre: complex, axis: complex = 1) -> str:
    angle = math.degrees(cmath.phase(axis))
    return (
        f'<g class="tile" transform="translate({centre.real:.3f} {centre.imag:.3f}) '
        f'rotate({angle:.2f})"><title>{max(near, far)}-{min(near, far)}</title>'
        f'<use href="#cf-tile"/><use href="#cf-{near}" x="-.5"/><use href="#cf-{far}" x=".5"/></g>'
    )


def _outline(centre: complex) -> str:
    place = f'x="{centre.real - 1.1:.3f}" y="{centre.imag - 0.6:.3f}"'
    return f'<rect {place} width="2.2" height="1.2" rx=".2" fill="{_HIGHLIGHT}"/>'


def _table_layers(tiles: Sequence[Placed]) -> str:
    """Draw the tiles, over the lines that join them."""
    lines = [
        f'<path d="M{tile.anchor.real:.2f} {tile.anchor.imag:.2f}L{tile.centre.real:.2f} '
        f'{tile.centre.imag:.2f}" stroke="#b9d4c5" stroke-width=".1" stroke-linecap="round"/>'
        for tile in tiles
    ]
    return "".join(lines + [domino(tile.near, tile.far, tile.centre, tile.axis) for tile in tiles])


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


def bounds(tiles: Iterable[Placed]) -> Box:
    """Find a box round the tiles, with a border, and not so small that a tile looks huge."""
    corners = [-8 - 4j, 8 + 4j, *(corner for tile in tiles for corner in tile.corners)]
    xs = [corner.real for corner in corners]
    ys = [corner.imag for corner in corners]
    return Box(
        left=min(xs) - _BORDER,
        top=min(ys) - _BORDER,
        width=max(xs) - min(xs) + 2 * _BORDER,
        height=max(ys) - min(ys) + 2 * _BORDER,
    )


class Drawing:
    """A table, with captions and rows of tiles under it."""

    def __init__(self, table: Sequence[Placed]) -> None:
        box = bounds(table) if table else Box(0.0, 0.0, 0.0, 0.2)
        self._left = box.left
        self._top = box.top
        self._y = box.top + box.height
        self._width = max(box.width, _COLUMN_STEP * _PER_ROW + 1)
        self._parts = [_table_layers(table)]

    def caption(self, words: str) -> None:
        letters = int(_LETTERS_A_WIDTH * self._width)
        unbroken = _MOVE.sub(lambda move: move[0].replace(" ", _NO_BREAK_SPACE), words)
        for wrapped in textwrap.wrap(unbroken, letters, break_on_hyphens=False):
            line = wrapped.replace(_NO_BREAK_SPACE, " ")
            place = f'x="{self._left + _BORDER:.2f}" y="{self._y + 0.6:.2f}"'
            self._parts.append(f"<text {place}>{escape(line)}</text>")
            self._y += 1

    def row(self, tiles: Sequence[tuple[int, int]], marked: tuple[int, int] | None = None) -> None:
        for index, tile in enumerate(tiles):
            row, column = divmod(index, _PER_ROW)
            centre = complex(
                self._left + 1.6 + _COLUMN_STEP * column, self._y + 0.5 + _ROW_STEP * row
            )
            if tile == marked:
                self._parts.append(_outline(centre))
            self._parts.append(domino(*tile, centre))
        self._y += _ROW_STEP * math.ceil(len(tiles) / _PER_ROW) + 0.2

    def svg(self, highest: int) -> str:
        x = f"{self._left:.2f}"
        y = f"{self._top:.2f}"
        width = f"{self._width:.2f}"
        height = f"{self._y - self._top:.2f}"
        pixels = min(_PIXELS_A_WIDTH * self._width, _MOST_PIXELS)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{x} {y} {width} {height}" '
            f'width="{pixels:.0f}" font-size=".62" font-family="sans-serif" '
            f'fill="{IVORY}">{_definitions(highest)}'
            f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{FELT}"/>'
            f"{''.join(self._parts)}</svg>"
        )


def position_svg(view: View, marked: tuple[int, int] | None = None) -> str:
    return _position_drawing(view, marked).svg(view.highest)


def view_svg(view: View) -> str:
    """Draw a position that is shown by itself, with the facts that no text beside it gives."""
    drawing = _position_drawing(view, None)
    if view.moves:
        drawing.caption(f"Legal moves: {', '.join(map(str, view.moves))}")
    if assumed := assumptions_of(view):
        drawing.caption(f"Assumed: {' '.join(assumed)}")
    for line in house_rules(view.rules):
        drawing.caption(line)
    return drawing.svg(view.highest)


def _position_drawing(view: View, marked: tuple[int, int] | None) -> Drawing:
    """Draw the table if its plays are known, or else its ends; and under it the hand."""
    drawing = Drawing(arrange(view.events, view.rules))
    drawing.caption(f"Open ends: {view.board.listed_ends}")
    if view.toes_left:
        drawing.caption(f"{view.foot}-{view.foot} needs {view.toes_left} more")
    others = spaced(view.tiles_of(k) for k in range(1, view.players))
    drawing.caption(
        f"Others hold {others}; the yard holds {view.yard_size}. Seat {view.seat} holds:"
    )
    drawing.row(view.hand, marked)
    return drawing

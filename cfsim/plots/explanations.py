"""An explanation's figure, and its typical positions."""

import textwrap

from matplotlib.figure import Figure

from cfsim.experiments.explanation import ExplanationData
from cfsim.explaining.examples import Example
from cfsim.game.events import Event
from cfsim.game.rules import Rules
from cfsim.notation.tiles import parse_tiles
from cfsim.plots import style
from cfsim.plots.arranging import arrange
from cfsim.plots.dominoes import Drawing
from cfsim.plots.experiments import caption_of
from cfsim.results.finding import Panels

_TILES_SHOWN = 10


def worth_figure(data: ExplanationData, on: Panels) -> Figure:
    worths = {f"{k}. {group.when}": group.worth for k, group in enumerate(data.groups, 1)}
    worths |= {"unexplained": data.unexplained} if any(data.unexplained) else {}
    heights = 1.1 + 0.62 * len(worths), 2.9, 2.5
    figure, (groups, tiles, sizes) = style.stacked(*heights, caption=caption_of(data), on=on)
    largest = sorted(data.by["tile"], key=lambda share: -abs(share.worth.value))[:_TILES_SHOWN]
    for ax, shown in (groups, worths), (tiles, {str(each.value): each.worth for each in largest}):
        style.bars(ax, shown, [style.COLOURS[each.value < 0] for each in shown.values()] or None)
        ax.axvline(0, color="#555555", linewidth=1)
        ax.set_xlabel("points a game")
    labels = [textwrap.fill(style.text(words, 170), 46) for words in worths]
    groups.set_yticks(range(len(worths)), labels, size=8.5)
    a, b = (style.text(side.name, 22) for side in data.strategies)
    groups.figure.suptitle(f"Where {a} (A) gains on {b} (B)", fontweight="bold", fontsize=11)
    style.title(tiles, "By A's tile: those that matter most")
    style.line(sizes, 0, "worth", {share.value: share.worth for share in data.by["hand_size"]})
    sizes.axhline(0, color="#555555", linewidth=1)
    sizes.set(xlabel="tiles in hand", ylabel="points a game")
    sizes.locator_params(axis="x", integer=True)
    style.title(sizes, "By hand size")
    return figure


def example_svg(example: Example, rules: Rules) -> str:
    events = []
    for tile, _, on in (play.partition(" on ") for play in example.plays):
        events.append(Event(None, "play", parse_tiles(tile, rules.set)[0], int(on) if on else None))
    drawing = Drawing(arrange(events, rules))
    drawing.caption(f"Open ends: {example.ends}")
    if example.toes:
        drawing.caption(f"{example.foot}-{example.foot} needs {example.toes} more")
    others = " ".join(map(str, example.opponents))
    drawing.caption(f"Others hold {others}; the yard holds {example.yard}. The hand:")
    drawing.row(parse_tiles(example.hand, rules.set))
    for side, move in ("A", example.a), ("B", example.b):
        drawing.caption(f"{side} plays {move}:")
        drawing.row(parse_tiles(move.partition(" on ")[0], rules.set))
    return drawing.svg(rules.set)

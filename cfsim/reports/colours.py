"""The palette, and which of its colours each strategy has."""

import colorsys
import zlib
from collections import Counter
from collections.abc import Collection, Iterable

# Okabe and Ito's colour-blind safe palette, with wine and grey for its black and yellow. Indigo,
# olive, brown and violet follow, for crowded figures.
COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#882255", "#999999"),
    *("#332288", "#999933", "#8C510A", "#9467DB"),
)
_GOLDEN_TURN = 0.381966  # of the colour wheel, which keeps successive hues far apart

_assigned = {
    "doubles-first": COLOURS[0],
    "greedy": COLOURS[1],
    "expert": COLOURS[2],
    "block-with-chickie": COLOURS[3],
    "master": COLOURS[6],
    "random": COLOURS[7],
}
"""The colour of each strategy that this process has drawn. The most used built-ins' are fixed."""


def colours_of(names: Iterable[str]) -> dict[str, str]:
    """Give each strategy of one figure a different colour: its earlier one, if that is free."""
    names = list(dict.fromkeys(names))
    chosen: dict[str, str] = {}
    for name, colour in _assigned.items():
        if name in names and colour not in chosen.values():
            chosen[name] = colour
    for name in names:
        if name not in chosen:
            chosen[name] = _free_colour(name, chosen.values())
            _assigned.setdefault(name, chosen[name])
    return {name: chosen[name] for name in names}


def _free_colour(name: str, taken: Collection[str]) -> str:
    """Pick the least used colour. The name breaks ties, so that separate commands mostly agree."""
    free = [colour for colour in COLOURS if colour not in taken]
    if not free:
        shares = colorsys.hsv_to_rgb(len(taken) * _GOLDEN_TURN % 1, 0.65, 0.85)
        return "#" + bytes(round(255 * share) for share in shares).hex()
    uses = Counter(_assigned.values())
    return min(free, key=lambda colour: (uses[colour], zlib.crc32(ascii((name, colour)).encode())))

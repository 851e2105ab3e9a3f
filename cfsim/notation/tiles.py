"""Tiles and numbers, however people write them."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping

from cfsim.errors import Argument, CfsimError
from cfsim.files.values import plain_punctuation
from cfsim.game.rules import SETS
from cfsim.game.tiles import KEEP, Move, Tile

_NAMES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen"
)
_WORDS = {word: number for number, word in enumerate(_NAMES.split())} | {"blank": 0, "nil": 0}
_NUMBER = rf"(?:[0-9]{{1,3}}(?![0-9])|(?:{'|'.join(_WORDS)})(?:e?s)?(?![a-z]))"
_TILE = re.compile(
    rf"""double[\s\-]*(?P<double>{_NUMBER})
    | (?P<a>{_NUMBER}) \s*[-/:|‐‑‒—―│¦]\s* (?P<b>{_NUMBER})
    | (?P<run>[0-9]{{2}})(?![0-9])
    | (?P<c>{_NUMBER}) [ \t]+ (?P<d>{_NUMBER}) (?!\s*[-/:|‐‑‒—―│¦])""",
    re.VERBOSE,
)
# In a large set, "12 10" is one tile if a comma or the end comes next.
_SPACED = re.compile(rf"(?P<c>{_NUMBER})[ \t]+(?P<d>{_NUMBER})(?=\s*(?:[,;\n]|$))")
_BRACKETED_PAIR = re.compile(rf"[\[({{]\s*({_NUMBER})(?:\s*,\s*|\s+)({_NUMBER})\s*[\])}}]")
_BETWEEN = re.compile(r"""(?:[\s,;\[\](){}"']|\band\b)*""")
# Unicode has every tile of a double-six set, lying down and then standing up.
_CHARACTERS = {
    first + 7 * a + b: f" {a}-{b} "
    for first in (0x1F031, 0x1F063)
    for a in range(7)
    for b in range(7)
} | {0xFE0E: "", 0xFE0F: ""}
_PADDED_GROUP = re.compile(r"(?<![\d.])([1-9]\d{0,2})[, '](0\d\d)(?![\d.])")
# Such as 1,140, where the list's other numbers are separated by more than a comma.
_LONE_GROUP = re.compile(r"(?<![\d.])(?<!\d,)([1-9]\d?),(\d{3})(?!,?\d|\.)")
_OTHER_SEPARATOR = re.compile(r"\d,?[\s;]+\d")
LONGEST_TEXT = 20_000
_HIGHEST_HALF = max(SETS)


def parse_tiles(tiles: object, highest: int = 9) -> list[Tile]:
    """Read tiles, in any of the ways that people write them.

    Parameters
    ----------
    tiles : str or list
        Text, or a list of texts or pairs of numbers. A tile may be written as ``9-4``, ``[9|4]``,
        ``9/4``, ``9:4``, ``(9, 4)``, ``94`` (up to double-nine), ``nine-four``, ``double blank``
        or a Unicode domino, with either half first.
    highest : int, default 9
        The highest number in the set. A tile with a higher number is an error.

    Returns
    -------
    list of Tile
        The tiles, in the order given.

    Examples
    --------
    >>> cfsim.parse_tiles("4-9 [6|6], double blank")
    [9-4, 6-6, 0-0]
    >>> cfsim.parse_tiles([(3, 12), "10-0"], highest=12)
    [12-3, 10-0]
    """
    if isinstance(tiles, str):
        return _tiles_in_text(tiles, highest)
    if type(tiles) is int:
        return _tiles_in_text(f"{tiles:02}", highest)
    if not isinstance(tiles, Iterable):
        return _tiles_in_text(str(tiles), highest)
    items = list(tiles)
    if len(items) == 2 and all(type(item) is int and item <= _HIGHEST_HALF for item in items):
        return [_in_set(Tile.of(*items), highest)]
    return [tile for item in items for tile in parse_tiles(item, highest)]


def _tiles_in_text(typed: str, highest: int) -> list[Tile]:
    text = _BRACKETED_PAIR.sub(_as_pair, _tidy(typed))
    found = []
    place = _skip(text, 0)
    while place < len(text):
        written = (highest > 9 and _SPACED.match(text, place)) or _TILE.match(text, place)
        if not written:
            word = re.split(r"[\s,;]", text[place:])[0][:20]
            raise CfsimError(f"Cannot read '{word}' as a tile. Write tiles like 9-4 or 6-6.")
        found.append(_in_set(_tile(written, highest), highest))
        place = _skip(text, written.end())
    return found


def parse_numbers(numbers: object, what: str) -> list[int]:
    """Read whole numbers from text such as "6 4, blank", or from a list."""
    words = _number_words(numbers, what)
    for word in words:
        if re.fullmatch(r"0\d+", word):
            raise CfsimError(
                f"'{word}' in {what} could be one number or several. "
                f"Write {int(word)}, or {' '.join(word)}."
            )
    return list(map(_number, words))


def parse_scores(scores: object) -> list[int]:
    """Read totals as `parse_numbers` does. They may be padded, as in 05."""
    return list(map(_number, _number_words(scores, "the scores")))


def refuse_thousands(text: str, what: str) -> None:
    """Refuse a list in which a comma or a space may group thousands, as in "1,040, 980"."""
    grouped = _PADDED_GROUP.search(text)
    if not grouped and _OTHER_SEPARATOR.search(text):
        grouped = _LONE_GROUP.search(text)
    if grouped:
        thousands, rest = grouped.groups()
        raise CfsimError(
            f"'{grouped[0]}' in {what} could be one number or two. "
            f"Write {thousands}{rest} for one, or {thousands}, {int(rest)} for two."
        )


def _number_words(numbers: object, what: str) -> list[str]:
    if isinstance(numbers, Mapping):
        raise CfsimError(f"Give {what} as a list of whole numbers, as in [6, 4, 4], not a table.")
    if isinstance(numbers, Iterable) and not isinstance(numbers, str):
        numbers = " ".join(map(str, numbers))
    text = re.sub(r"(?<=\d)\.0\b", "", _tidy(str(numbers)))  # 6.0 is 6
    refuse_thousands(text, what)
    words = re.findall(r"""[^\s,;\[\](){}"']+""", text)
    for word in words:
        if not re.fullmatch(rf"[0-9]{{1,7}}|{_NUMBER}", word):
            raise CfsimError(
                f"Cannot read '{word:.20}' in {what}. List whole numbers, as in 6 4 0."
            )
    return words


def refuse_repeats(tiles: Iterable[Tile]) -> None:
    for tile, count in Counter(tiles).items():
        if count > 1:
            raise CfsimError(f"{tile} is listed twice, and a set has only one. Remove one.")


def is_number_word(word: str) -> bool:
    return bool(re.fullmatch(_NUMBER, word))


def _tidy(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise CfsimError(f"That list is over the limit of {LONGEST_TEXT:,} characters.")
    return plain_punctuation(unicodedata.normalize("NFKC", text)).translate(_CHARACTERS).lower()


def _skip(text: str, place: int) -> int:
    between = _BETWEEN.match(text, place)
    return between.end() if between else place


def _as_pair(pair: re.Match[str]) -> str:
    """Rewrite a bracketed pair such as [6, 4] as a tile. [64, 32] is two tiles, and stays."""
    halves = pair.groups()
    is_list = all(len(half) == 2 for half in halves) and max(map(_number, halves)) > _HIGHEST_HALF
    return pair[0] if is_list else f" {pair[1]}-{pair[2]} "


def _number(word: str) -> int:
    if word.isdigit():
        return int(word)
    return next(_WORDS[stem] for stem in (word, word[:-1], word[:-2]) if stem in _WORDS)


def _tile(written: re.Match[str], highest: int) -> Tile:
    if written["c"]:
        return Tile.of(_number(written["c"]), _number(written["d"]))
    run = written["run"]
    if run:
        if highest > 9:
            raise CfsimError(
                f"'{run}' is ambiguous in a double-{highest} set. "
                f"Separate the halves, as in {run[0]}-{run[1]}."
            )
        return Tile.of(int(run[0]), int(run[1]))
    if written["double"]:
        number = _number(written["double"])
        return Tile(number, number)
    return Tile.of(_number(written["a"]), _number(written["b"]))


def set_with(number: int) -> int:
    """Find the smallest set that has this number, or else the largest."""
    return next((highest for highest in SETS if highest >= number), SETS[-1])


def _in_set(tile: Tile, highest: int) -> Tile:
    if tile.high > highest or tile.low < 0:
        raise CfsimError(
            f"There is no {tile} in a double-{highest} set. Check the tile, or give ",
            Argument("rules", {"set": set_with(tile.high)}),
            ".",
        )
    return tile


def move_fields(move: Move) -> dict[str, str | int | None]:
    """Write a move for JSON or a frame. Keeping a drawn tile is written as the tile "keep"."""
    if move == KEEP:
        return {"tile": "keep", "on": None}
    return {"tile": str(move.tile), "on": move.covers}

"""The lines of a scoresheet, as people type them. `advice/sheets.py` plays them through."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cfsim.errors import CfsimError
from cfsim.files.values import plain_punctuation
from cfsim.game.tiles import Tile
from cfsim.notation.tiles import parse_numbers, parse_tiles

_HEADING = re.compile(
    r"(players|hand|my hand|rules?|scores|opening)\b\s*[:=]?\s*(.*)", re.IGNORECASE
)
_IS_SHEET = re.compile(r"^\W*players\b(?!\W*=\s*[\d\[])", re.IGNORECASE | re.MULTILINE)
_NUMBERING = re.compile(r"^(?:\d+[.)]|[-*•])\s+")
_DEEDS = {
    "draw": r"draws?|drew|picks?(?: up)?|picked(?: up)?",
    "pass": r"pass(?:es|ed)?|knock(?:s|ed)?|keeps?|kept",
    "play": r"play(?:s|ed)?|lays?|laid|open(?:s|ed)?(?: with)?",
}
_VERB = re.compile(rf"\b(?:{'|'.join(f'(?P<{k}>{v})' for k, v in _DEEDS.items())})\b")
_FILLER = re.compile(r"\b(?:and|then|it|a|the|tiles?|times)\b|[.!:]+$|^[:>\s]+")
_TIMES = {"once": 1, "twice": 2}
_SELF = "me", "i", "you", "myself"


class Deed(NamedTuple):
    action: str
    tile: Tile | None = None
    on: int | None = None


def is_scoresheet(text: str) -> bool:
    return not text.lstrip().startswith("{") and bool(_IS_SHEET.search(text))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Without comments and blank lines."""
    for number, line in enumerate(text.split("\n"), 1):
        plain = " ".join(re.split(r"#|//", plain_punctuation(line))[0].split())
        if plain := _NUMBERING.sub("", plain):
            yield number, plain


def heading_of(line: str) -> tuple[str, str] | None:
    found = _HEADING.fullmatch(line)
    return found and (found[1].lower().removeprefix("my ").replace("rules", "rule"), found[2])


def names_in(text: str) -> list[str]:
    parts = (
        re.split(r"[,;]|\band\b", text) if re.search(r"[,;]", text) else re.split(r" and | ", text)
    )
    names = [name for part in parts if (name := part.strip(" .\"'"))]
    if len({name.casefold() for name in names}) < len(names):
        raise CfsimError("Two players have the same name. Tell them apart.")
    return names


def own_seat(names: Sequence[str]) -> int:
    return next((seat for seat, name in enumerate(names) if name.lower() in _SELF), 0)


def player_of(line: str, names: Sequence[str]) -> tuple[int, str]:
    """Who a line is about, by name or by a name's first letters; and the rest of it."""
    folded, lower = [name.casefold() for name in names], line.casefold()
    for name in sorted(folded, key=len, reverse=True):
        if re.match(rf"{re.escape(name)}(?![^\W\d_])", lower):
            return folded.index(name), lower[len(name) :]
    word = re.match(r"[^\W\d_]*", lower)[0]  # type: ignore[index]
    if word in _SELF:
        return own_seat(names), lower[len(word) :]
    initials = ["".join(part[0] for part in name.split()) for name in folded]
    fitting = [
        k
        for k, name in enumerate(folded)
        if word and (name.startswith(word) or initials[k] == word)
    ]
    if len(fitting) != 1:
        problem = (
            f"'{word}' could be several players" if fitting else "It starts with no player's name"
        )
        raise CfsimError(f"{problem}. Start it with one of {', '.join(names)}.")
    return fitting[0], lower[len(word) :].removeprefix(".")


def deeds_in(text: str, highest: int) -> list[Deed]:
    """Such as "9-4", "plays 5-2 on 5", "draws 2 tiles" or "draws 9-0 and plays it"."""
    verbs = list(_VERB.finditer(text))
    starts, ends = (
        [0, *(verb.end() for verb in verbs)],
        [*(verb.start() for verb in verbs), len(text)],
    )
    deeds: list[Deed] = []
    for action, start, end in zip(
        [None, *(verb.lastgroup for verb in verbs)], starts, ends, strict=True
    ):
        words = _FILLER.sub(" ", text[start:end].strip(" ,;")).strip(" ,;")
        if action == "draw" and (words in _TIMES or re.fullmatch(r"x? ?\d", words)):
            deeds += [Deed("draw")] * (_TIMES.get(words) or int(words[-1]))
        elif action == "draw":
            deeds += [Deed("draw", tile) for tile in parse_tiles(words, highest)] or [Deed("draw")]
        elif action == "pass":
            deeds.append(Deed("pass"))
        elif action or words:
            deeds.append(_play(words, highest, deeds[-1].tile if deeds else None))
    if not deeds:
        raise CfsimError("It says nothing of what was done. Add a tile, or draws, or passes.")
    return deeds


def _play(words: str, highest: int, drawn: Tile | None) -> Deed:
    written, *end = re.split(r"\bon(?:to)?\b|@", words, maxsplit=1)
    tiles = parse_tiles(written, highest) or ([] if drawn is None else [drawn])
    if len(numbers := parse_numbers(end, "the end")) > 1 or len(tiles) != 1:
        raise CfsimError("A move is one tile, as in 9-4 or 9-4 on 4. Write one a line.")
    return Deed("play", tiles[0], numbers[0] if numbers else None)

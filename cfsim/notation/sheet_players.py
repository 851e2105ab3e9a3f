"""The players of a scoresheet: their names, and which of them a line is about."""

import re
from collections.abc import Sequence

from cfsim.errors import CfsimError
from cfsim.files.values import whole_number
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS
from cfsim.notation.tiles import is_number_word, parse_scores

WORD = re.compile(r"(?<![\w'])[^\W\d_]++")
_SELF = "me", "i", "you", "myself"
_HIGHEST_SCORE = 9_999_999
_SCORE = re.compile(r"(?:[ :=.]|- |has |have )*+(\d++(?:[,.]\d++)*+|\w++)(?: points?| pts)?")
_BETWEEN_SCORES = re.compile(r"(?:[ ,;./|]|and\b)*+")


def names_in(text: str) -> list[str]:
    separator = r"[,;]|\band\b" if re.search(r"[,;]", text) else r" and | (?!#)"
    parts = map(_tidy_name, re.split(separator, text))
    names = [name for name in parts if name]
    if len({name.casefold() for name in names}) < len(names):
        raise CfsimError(
            "Two players have the same name. Rename one, and note that # starts a comment."
        )
    if not FEWEST_PLAYERS <= len(names) <= MOST_PLAYERS:
        raise CfsimError(
            f"A table seats {FEWEST_PLAYERS} to {MOST_PLAYERS} players, not {len(names)}. "
            "Separate the names with commas. Note that # starts a comment."
        )
    return names


def _tidy_name(text: str) -> str:
    name = text.strip(" \"'")
    return name if "." in name.rstrip(".") else name.rstrip(".")  # J.R. keeps its last full stop


def own_seat(names: Sequence[str]) -> int:
    return next((seat for seat, name in enumerate(names) if name.lower() in _SELF), 0)


def seats_named(text: str, names: Sequence[str]) -> list[tuple[int, int]]:
    """Find the seats that a text may start with, each with the length of its name there."""
    folded = [name.casefold() for name in names]
    for name in sorted(folded, key=len, reverse=True):
        stem = name.rstrip(".")
        if text.startswith(stem) and not text[len(stem) : len(stem) + 1].isalpha():
            return [(folded.index(name), len(stem))]
    found = WORD.match(text)
    if not found:
        return []
    word = found[0]
    if word in _SELF:
        return [(own_seat(names), len(word))]
    return [
        (seat, len(word))
        for seat, name in enumerate(folded)
        if name.startswith(word) or word == "".join(part[0] for part in WORD.findall(name))
    ]


def player_of(text: str, names: Sequence[str]) -> tuple[int, str]:
    """Say who a text is about, by name or by a name's first letters, and give the rest of it."""
    fitting = seats_named(text, names)
    if len(fitting) != 1:
        problem = "The turn does not start with a player's name"
        if fitting:
            problem = f"'{text[: fitting[0][1]]}' could be several players"
        raise CfsimError(f"{problem}. Start it with one of {', '.join(names)}.")
    seat, length = fitting[0]
    return seat, text[length:]


def scores_in(text: str, names: Sequence[str]) -> list[int]:
    """Read totals by seat: from numbers in the players' order, or from `me 0, Dad 9` in any."""
    rest = text.casefold()
    if all(map(is_number_word, WORD.findall(rest))):
        return parse_scores(text)
    way_out = f"Give each player one total, as in scores: {', '.join(f'{n} 0' for n in names)}."
    totals: dict[int, int] = {}
    while rest := _BETWEEN_SCORES.sub("", rest, count=1):
        if len(seats_named(rest, names)) != 1:
            raise CfsimError(f"Cannot tell whose score '{rest:.20}' is. {way_out}")
        seat, rest = player_of(rest, names)
        found = _SCORE.match(rest)
        if not found or seat in totals:
            raise CfsimError(way_out)
        # Beside a name there is one number, so a comma in it can only group thousands.
        is_digits = found[1][0].isdigit()
        total = found[1] if is_digits else parse_scores(found[1])[0]
        totals[seat] = whole_number(total, f"The score of {names[seat]}", 0, _HIGHEST_SCORE)
        rest = rest[found.end() :]
    if len(totals) < len(names):
        raise CfsimError(way_out)
    return [totals[seat] for seat in range(len(names))]

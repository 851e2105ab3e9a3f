"""The lines of a scoresheet, as people type them. `advice/sheets.py` plays them through."""

import difflib
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cfsim.errors import CfsimError
from cfsim.files.values import plain_name, plain_punctuation
from cfsim.game.events import Action
from cfsim.game.rules import FEWEST_PLAYERS, MOST_PLAYERS, SETTINGS
from cfsim.game.tiles import Tile
from cfsim.notation.tiles import is_number_word, parse_numbers, parse_tiles

LONGEST_LINE = 5000
_HEADINGS = "players", "hand", "my hand", "rules", "rule", "scores", "opening"
_HEADING = re.compile(rf"({'|'.join(_HEADINGS)})\b(?!-)\s*([:=]?)\s*(.*)", re.IGNORECASE)
_IS_SHEET = re.compile(r"^[^\w\n]*+players\b(?!\W{0,9}=\s*+[\d\[])", re.IGNORECASE | re.MULTILINE)
_SETTING = re.compile(r"(\w[\w \-]*+)[:=]")
_ROUND_WORD = re.compile(r"\b(?:round|game|deal)\b", re.IGNORECASE)
_ROUND_PREFIX = re.compile(r"\W*+round ?\w++\W*+", re.IGNORECASE)
_NUMBERED_NAME = r"(?<=[^\W\d_]) ?#\d++(?= ?(?:[,;#]|and\b|$))"  # as in Player #1
_WORD = re.compile(r"(?<![\w'])[^\W\d_]++")
_BEFORE_REMARK = re.compile(r" [-—]++ |[(,;!]")
_CRY = re.compile(r"\b(?:chicken ?foot|chickie|(?:goes |went |is )?out)\b!*+")
_NUMBERING = re.compile(r"^(?:\d+[.)]|[-*•])\s+")
_DEEDS = {
    "draw": r"draws?|drew|picks?(?: up)?|picked(?: up)?",
    "pass": r"pass(?:es|ed)?|knock(?:s|ed)?|keeps?|kept",
    "play": r"play(?:s|ed)?|lays?|laid|open(?:s|ed)?(?: with)?",
}
_VERB = re.compile(rf"\b(?:{'|'.join(f'(?P<{k}>{v})' for k, v in _DEEDS.items())})\b")
_FILLER = re.compile(r"\b(?:and|then|it|a|the|tiles?|times)\b")
_PUNCTUATION = " ,;.!:>"
_OTHER_WORDS = {"on", "onto", "double", "up", "with", "x", "once", "twice", "out", "is"}
_TIMES = {"once": 1, "twice": 2}
_SELF = "me", "i", "you", "myself"


class Deed(NamedTuple):
    """One thing that a player did, as far as the line tells."""

    action: Action
    tile: Tile | None = None
    on: int | None = None


def is_scoresheet(text: str) -> bool:
    return not text.lstrip().startswith("{") and bool(_IS_SHEET.search(text))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, with their numbers."""
    for number, line in enumerate(text.split("\n"), 1):
        if plain := " ".join(plain_punctuation(line).split()):
            yield number, plain


def without_comment(line: str, names: Sequence[str]) -> str:
    """Take off a line's numbering and its comment. The # in a name such as Player #1 stays."""
    line = _NUMBERING.sub("", line.partition("//")[0].strip())
    kept = [re.escape(name) for name in names if "#" in name]
    if _IS_SHEET.match(line):
        kept.append(_NUMBERED_NAME)
    found = re.match(rf"(?:{'|'.join([*kept, '[^#]'])})*+", line, re.IGNORECASE)
    plain = found[0].strip() if found else ""
    if len(plain) > LONGEST_LINE:
        raise CfsimError(f"It is over the limit of {LONGEST_LINE:,} characters. Break it up.")
    return plain


def heading_of(line: str, *, may_be_title: bool = False) -> tuple[str, str] | None:
    """Split a line such as `hand: 9-4 6-6` into its kind and the rest."""
    found = _HEADING.fullmatch(line)
    if not found:
        return None
    kind = found[1].lower().removeprefix("my ").replace("rules", "rule")
    is_rule = kind == "rule" and ("=" in found[3] or " " not in found[3])
    if may_be_title and not found[2] and not is_rule:
        return None
    return kind, found[3]


def has_players_heading(text: str) -> bool:
    return bool(re.search(r"players[ \t]*+[:=]", text, re.IGNORECASE))


def check_title(line: str) -> None:
    """Refuse a line above the first hand that looks like a setting, since a title is skipped."""
    found = _SETTING.match(line)
    key = plain_name(found[1], "_") if found else ""
    if key in SETTINGS:
        raise CfsimError(f"A rule has a line of its own kind. Write rule: {key}=...")
    if nearest := difflib.get_close_matches(key, _HEADINGS, n=1, cutoff=0.75):
        raise CfsimError(f"There is no heading '{key}'. Did you mean '{nearest[0]}'?")


def without_round_heading(line: str, names: Sequence[str]) -> str:
    """Take off a heading such as `Round 1` or `== The 9-9 round ==`, or a ruled line."""
    if _seats_named(line.casefold(), names) or heading_of(line):
        return line
    prefix = _ROUND_PREFIX.match(line)
    rest = line[prefix.end() :] if prefix else ""
    if rest and (_seats_named(rest.casefold(), names) or heading_of(rest)):
        return rest
    return "" if _ROUND_WORD.search(line) or not re.search(r"\w", line) else line


def names_in(text: str) -> list[str]:
    separator = r"[,;]|\band\b" if re.search(r"[,;]", text) else r" and | (?!#)"
    names = [name for part in re.split(separator, text) if (name := _tidy_name(part))]
    if len({name.casefold() for name in names}) < len(names):
        raise CfsimError(
            "Two players have the same name. Tell them apart, and mind that # starts a comment."
        )
    if not FEWEST_PLAYERS <= len(names) <= MOST_PLAYERS:
        raise CfsimError(
            f"A table seats {FEWEST_PLAYERS} to {MOST_PLAYERS}, and this names {len(names)}. "
            "Part them with commas, and mind that # starts a comment."
        )
    return names


def _tidy_name(text: str) -> str:
    name = text.strip(" \"'")
    return name if "." in name.rstrip(".") else name.rstrip(".")  # J.R. keeps its last point


def own_seat(names: Sequence[str]) -> int:
    return next((seat for seat, name in enumerate(names) if name.lower() in _SELF), 0)


def turns_in(line: str, names: Sequence[str], highest: int) -> list[tuple[int, Deed]]:
    """Read who did what. A line may hold several players' turns, and end in a remark."""
    text = _without_remark(line.casefold())
    starts = [0]
    for word in _WORD.finditer(text):
        _, rest = _player_of(text[starts[-1] :], names)
        is_past_name = word.start() > len(text) - len(rest)
        if is_past_name and _starts_a_turn(text, word, names):
            starts.append(word.start())
    turns = []
    for start, end in pairwise([*starts, len(text)]):
        seat, rest = _player_of(text[start:end], names)
        turns += [(seat, deed) for deed in deeds_in(_without_remark(rest.rstrip(" ,;/|")), highest)]
    return turns


def _starts_a_turn(text: str, word: re.Match[str], names: Sequence[str]) -> bool:
    is_set_off = text[: word.start()].rstrip().endswith((",", ";"))
    if is_set_off and word[0] in map(str.casefold, names):
        return True
    is_of_a_move = _FILLER.fullmatch(word[0]) or word[0] in _OTHER_WORDS or _tells_a_deed(word[0])
    return not is_of_a_move and bool(_seats_named(text[word.start() :], names))


def _without_remark(text: str) -> str:
    """Take off words at the end that name no tile and no deed, such as `- chicken foot!`."""
    after_digits = max(map(text.rfind, "0123456789")) + 1
    start = _BEFORE_REMARK.search(text, after_digits)
    if start and start.start() and not _tells_a_deed(text[start.end() :]):
        return text[: start.start()]
    return text


def _tells_a_deed(text: str) -> bool:
    return bool(_VERB.search(text)) or any(map(is_number_word, _WORD.findall(text)))


def _seats_named(text: str, names: Sequence[str]) -> list[tuple[int, int]]:
    """Find the seats that a text may start with, each with the length of its name there."""
    folded = [name.casefold() for name in names]
    for name in sorted(folded, key=len, reverse=True):
        stem = name.rstrip(".")
        if text.startswith(stem) and not text[len(stem) : len(stem) + 1].isalpha():
            return [(folded.index(name), len(stem))]
    found = _WORD.match(text)
    if not found:
        return []
    word = found[0]
    if word in _SELF:
        return [(own_seat(names), len(word))]
    return [
        (seat, len(word))
        for seat, name in enumerate(folded)
        if name.startswith(word) or word == "".join(part[0] for part in _WORD.findall(name))
    ]


def _player_of(text: str, names: Sequence[str]) -> tuple[int, str]:
    """Say who a text is about, by name or by a name's first letters, and give the rest of it."""
    fitting = _seats_named(text, names)
    if len(fitting) != 1:
        problem = "It starts with no player's name"
        if fitting:
            problem = f"'{text[: fitting[0][1]]}' could be several players"
        raise CfsimError(f"{problem}. Start it with one of {', '.join(names)}.")
    seat, length = fitting[0]
    return seat, text[length:]


def deeds_in(text: str, highest: int) -> list[Deed]:
    """Such as "9-4", "plays 5-2 on 5", "draws 2 tiles" or "draws 9-0 and plays it"."""
    verbs = list(_VERB.finditer(text))
    starts = [0, *(verb.end() for verb in verbs)]
    ends = [*(verb.start() for verb in verbs), len(text)]
    deeds: list[Deed] = []
    for action, start, end in zip(
        [None, *(verb.lastgroup for verb in verbs)], starts, ends, strict=True
    ):
        words = _FILLER.sub(" ", _CRY.sub(" ", text[start:end])).strip(_PUNCTUATION)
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
        raise CfsimError("A move is one tile, as in 9-4 or 9-4 on 4. Name the player of each.")
    return Deed("play", tiles[0], numbers[0] if numbers else None)

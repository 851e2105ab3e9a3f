"""The turns on a scoresheet: who drew, passed or laid which tile."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from cfsim.errors import CfsimError
from cfsim.game.events import Action
from cfsim.game.tiles import Tile
from cfsim.notation.sheet_players import WORD, player_of, seats_named
from cfsim.notation.tiles import is_number_word, parse_numbers, parse_tiles

_BEFORE_REMARK = re.compile(r" [-—]++ |[(,;!]")
_WORDS_AFTER_A_MOVE = re.compile(r"\d(?: [-—]++ | ?\()[^\W\d]")
_EXCLAMATION = re.compile(r"\b(?:chicken ?foot|chickie|(?:goes |went |is )?out)\b!*+")
_VERBS = {
    "draw": r"draws?|drew|picks?(?: up)?|picked(?: up)?",
    "pass": r"pass(?:es|ed)?|knock(?:s|ed)?|keeps?|kept",
    "play": r"play(?:s|ed)?|(?:lays?|laid|puts?)(?: down)?"
    r"|(?:open(?:s|ed)?|start(?:s|ed)?|begins?|began|leads?|led)(?: off)?(?: with)?",
}
# Words around a draw or a pass, which add nothing to it.
_WAS_FORCED = re.compile(
    r"(?<= )(?:(?:ha(?:d|s|ve) to|must) (?=draw|pick|pass|knock|play)"
    r"|(?:can'?t|cannot|couldn'?t|could not) (?:go|play)\b[ ,]*+(?:so )?"
    r"|from the (?:bone ?yard|yard|pile)\b)"
)
_VERB = re.compile(rf"\b(?:{'|'.join(f'(?P<{k}>{v})' for k, v in _VERBS.items())})\b")
_FILLER = re.compile(r"\b(?:and|then|it|a|the|tiles?|times)\b")
_PUNCTUATION = " ,;.!:>"
_OTHER_WORDS = {"on", "onto", "double", "up", "with", "x", "once", "twice", "out", "is"}
_TIMES = {"once": 1, "twice": 2}


class SheetAction(NamedTuple):
    """One thing that a player did, with the details that the line gives."""

    action: Action
    tile: Tile | None = None
    on: int | None = None


def turns_in(line: str, names: Sequence[str], highest: int) -> list[tuple[int, SheetAction]]:
    """Read who did what. A line may hold several players' turns, and end in a remark."""
    text = _without_remark(_WAS_FORCED.sub("", line.casefold()))
    try:
        return _turns_in(text, names, highest)
    except CfsimError as error:
        if _WORDS_AFTER_A_MOVE.search(text):
            raise CfsimError(error, " Or put # before a remark that names a tile.") from None
        raise


def _turns_in(text: str, names: Sequence[str], highest: int) -> list[tuple[int, SheetAction]]:
    starts = [0]
    for word in WORD.finditer(text):
        _, rest = player_of(text[starts[-1] :], names)
        is_past_name = word.start() > len(text) - len(rest)
        if is_past_name and _starts_a_turn(text, word, names):
            starts.append(word.start())
    turns = []
    for start, end in pairwise([*starts, len(text)]):
        seat, rest = player_of(text[start:end], names)
        actions = actions_in(_without_remark(rest.rstrip(" ,;/|")), highest)
        turns += [(seat, action) for action in actions]
    return turns


def _starts_a_turn(text: str, word: re.Match[str], names: Sequence[str]) -> bool:
    follows_separator = text[: word.start()].rstrip().endswith((",", ";"))
    if follows_separator and word[0] in map(str.casefold, names):
        return True
    is_part_of_a_move = (
        _FILLER.fullmatch(word[0]) or word[0] in _OTHER_WORDS or _describes_an_action(word[0])
    )
    return not is_part_of_a_move and bool(seats_named(text[word.start() :], names))


def _without_remark(text: str) -> str:
    """Remove words at the end that name no tile and no action, such as `- chicken foot!`."""
    after_digits = max(map(text.rfind, "0123456789")) + 1
    start = _BEFORE_REMARK.search(text, after_digits)
    if start and start.start() and not _describes_an_action(text[start.end() :]):
        return text[: start.start()]
    return text


def _describes_an_action(text: str) -> bool:
    return bool(_VERB.search(text)) or any(map(is_number_word, WORD.findall(text)))


def actions_in(text: str, highest: int) -> list[SheetAction]:
    """Read one turn, such as "9-4", "plays 5-2 on 5", "draws 2" or "draws 9-0 and plays it"."""
    verbs = list(_VERB.finditer(text))
    actions = [None, *(verb.lastgroup for verb in verbs)]
    starts = [0, *(verb.end() for verb in verbs)]
    ends = [*(verb.start() for verb in verbs), len(text)]
    written_actions: list[SheetAction] = []
    for action, start, end in zip(actions, starts, ends, strict=True):
        words = _FILLER.sub(" ", _EXCLAMATION.sub(" ", text[start:end])).strip(_PUNCTUATION)
        if action == "draw":
            written_actions += _draws(words, highest)
        elif action == "pass":
            written_actions.append(SheetAction("pass"))
        elif action or words:
            written_actions.append(
                _play(words, highest, written_actions[-1].tile if written_actions else None)
            )
    if not written_actions:
        raise CfsimError("The turn has no action. Add a tile, 'draws' or 'passes'.")
    return written_actions


def _draws(words: str, highest: int) -> list[SheetAction]:
    if words in _TIMES:
        return [SheetAction("draw")] * _TIMES[words]
    if re.fullmatch(r"x? ?\d", words):
        return [SheetAction("draw")] * int(words[-1])
    return [SheetAction("draw", tile) for tile in parse_tiles(words, highest)] or [
        SheetAction("draw")
    ]


def _play(words: str, highest: int, drawn: Tile | None) -> SheetAction:
    written, *end = re.split(r"\bon(?:to)?\b|@", words, maxsplit=1)
    tiles = parse_tiles(written, highest) or ([] if drawn is None else [drawn])
    numbers = parse_numbers(end, "the end")
    if len(numbers) > 1 or len(tiles) != 1:
        raise CfsimError("A move is one tile, as in 9-4 or 9-4 on 4. Name the player of each.")
    return SheetAction("play", tiles[0], numbers[0] if numbers else None)

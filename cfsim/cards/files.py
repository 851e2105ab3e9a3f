"""A card as a TOML file."""

import textwrap
from collections.abc import Mapping, Sequence

from cfsim.cards.card import Card
from cfsim.errors import CfsimError, printable, suggestion
from cfsim.files.formats import CARD
from cfsim.files.text import FilePath

_KEYS = "lines", "name", "description"
_COMMENT_WIDTH = 96


def card_from_table(stored: Mapping[str, object], path: FilePath) -> Card:
    table = CARD.contents(stored, path)
    lines = table["lines"]
    try:
        for key in table.keys() - _KEYS:
            raise CfsimError(f"A card has no setting called '{key}'. {suggestion(key, _KEYS)}")
        if isinstance(lines, str):
            lines = list(filter(str.strip, lines.splitlines()))
        if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
            raise CfsimError('Write a list of sentences, as in lines = ["Play a double."].')
        return Card.read(lines)
    except CfsimError as error:
        raise CfsimError(f"{path}: ", error) from None


def card_toml(card: Card, comments: Sequence[str] = ()) -> str:
    heading = [f"# {line}" for each in comments for line in _wrapped(each)]
    lines = [f'    "{line}",' for line in card.lines]
    return "\n".join([*heading, f"version = {CARD.version}", "lines = [", *lines, "]", ""])


def _wrapped(comment: str) -> list[str]:
    return textwrap.wrap(printable(comment), _COMMENT_WIDTH, break_on_hyphens=False)

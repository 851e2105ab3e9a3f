"""A card's sentences, from text that was copied from a report, a page or a message."""

import re
from collections.abc import Iterable

from cfsim.cards.lines import known_line
from cfsim.files.values import plain_punctuation

_MOST_ROWS = 8  # over which a table or a page breaks one sentence
_LONGEST_ROW = 500  # characters; a longer one is left as it is, to be refused
_MARKUP = re.compile(r"""[*_`"|]""")
_LABEL = re.compile(
    r"""(?:[-—•◦▪‣·●+>'\s]
    | \[[ x]?\]
    | (?:line\ |rule\ |tip\ |\#)?\(?\d{1,2}(?:[.):]|(?=\s))
    | \(?[a-z][.)]\s
    | (?:a\ rule\ of\ thumb|most\ useful):)*+""",
    re.IGNORECASE | re.VERBOSE,
)
# What a line is worth, which a table prints after its first row, and a page after its end.
_FIGURES = re.compile(
    r"\s(?:Worth )?[+-]?[\d.]+ \[.*|(?<=\s\s)\d+\s+[\d.]+(?:\s+[\d.]+%)?\s*$", re.IGNORECASE
)
_NOT_A_LINE = re.compile(
    r"[-=:\s]*|the card|why: .*|line\s+points a game\s+wins in 100", re.IGNORECASE
)


def sentences_in(pasted: Iterable[str]) -> list[str]:
    """Drop numbering, bullets and figures, and join the rows of a sentence that was wrapped."""
    rows = [_bare(row) for text in pasted for row in text.splitlines()]
    rows = [row for row in rows if not _NOT_A_LINE.fullmatch(row)]
    sentences = []
    start = 0
    while start < len(rows):
        # The longest first, since the start of a sentence may be a line by itself.
        joined = {n: " ".join(rows[start : start + n]) for n in range(_MOST_ROWS, 0, -1)}
        count = next((n for n in joined if known_line(_unlabelled(joined[n]))), 1)
        sentences.append(_unlabelled(joined[count]) or rows[start])
        start += count
    return sentences


def _bare(row: str) -> str:
    if len(row) > _LONGEST_ROW:
        return row
    return _FIGURES.sub("", _MARKUP.sub(" ", f" {plain_punctuation(row)}")).strip()


def _unlabelled(text: str) -> str:
    return _LABEL.sub("", text, count=1).rstrip("', ")

"""Words that earlier releases used in a card's lines, and the words that replaced them.

Card files and stored runs hold lines as sentences, so every released wording must stay readable.
To reword a phrase, change it in `vocabulary.py` or `phrasing.py`, and append an entry here.
The sentences of 3.0.0 become today's short forms, which `lines.py` reads.
"""

import re

REWORDINGS = [
    (r"dearest", "highest-scoring"),
    (r"cheapest", "lowest-scoring"),
    (r"dear", "high-scoring"),
    (r"cheap", "low-scoring"),
]
"""Regular expressions for whole words, each with its replacement, which may refer to groups.

They are applied in order, so a phrase can be reworded more than once. None may change a current
sentence.
"""


def in_current_words(words: str) -> str:
    """Update a line that is in lower case, with single spaces and no punctuation."""
    for earlier, current in REWORDINGS:
        words = re.sub(rf"\b(?:{earlier})\b", current, words)
    return words

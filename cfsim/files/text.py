"""Text files, as people save them."""

import os
import re
import sys
from pathlib import Path

from cfsim.errors import CfsimError

FilePath = str | os.PathLike[str]

LARGEST_FILE = 1_000_000  # bytes
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_ANY_MESS = 1000.0  # settings and tiles are mostly symbols, which the library would take for noise
_FENCED = re.compile(r"\A(\s*+)```\w*+(.*\n)```\s*+\Z", re.DOTALL)  # as pasted from Markdown
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*+[mK]")  # as copied from a terminal
_LINE_END = re.compile(r"\r+\n?")
_DOS_END_OF_FILE = "\x1a"


def read_bytes(path: FilePath, largest: int = LARGEST_FILE) -> bytes:
    """Read a file of limited size. The path - is standard input."""
    try:
        if path == "-":
            raw = sys.stdin.buffer.read(largest + 1)
        else:
            with Path(path).expanduser().open("rb") as file:
                raw = file.read(largest + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise CfsimError(f"Cannot read {path}: {cause}. Check the path.") from None
    if len(raw) > largest:
        raise CfsimError(f"{path} is over the limit of {largest:,} bytes. Is it the right file?")
    return raw


def read_text(path: FilePath, largest: int = LARGEST_FILE) -> str:
    """Read text in any usual encoding, and end each of its lines with `\\n`."""
    from charset_normalizer import from_bytes

    raw = read_bytes(path, largest)
    decoded = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=_ANY_MESS).best()
    if decoded is None or "\0" in str(decoded):
        raise CfsimError(f"{path} is not a text file. Save it as plain UTF-8 text.")
    text = _LINE_END.sub("\n", str(decoded))
    text = _COLOUR_CODE.sub("", text)
    text = text.rstrip(_DOS_END_OF_FILE)
    return _FENCED.sub(r"\1\2", text)

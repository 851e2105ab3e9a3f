"""Whose files are whose, in a folder that a program shares with other entrants.

A resume compares the files beside a program. A rival's repair must not count as a change to it.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from cfsim.errors import CfsimError
from cfsim.experiments.contests.folder import Entry
from cfsim.files.text import read_bytes
from cfsim.storage.contests import Claims
from cfsim.strategies.lookup.addresses import address_in
from cfsim.strategies.programs.files import files_beside, key_of


def claims_beside(program: Entry, entries: Sequence[Entry]) -> Claims:
    """Sort the files beside a program into its own and its rivals'. Some belong to neither."""
    toml = _main_file(program)
    files = list(files_beside(toml))
    rivals = [
        _main_file(entry) if entry.home is None else entry.home.absolute()
        for entry in entries
        if entry is not program and address_in(entry.address).is_file
    ]
    handed_in = {file for file in files if any(map(file.is_relative_to, rivals))}
    own = set(files)
    theirs: set[Path] = set()
    if handed_in:
        for rival in handed_in.intersection(rivals):
            if rival.suffix.lower() == ".toml":  # with the files of its command
                text = _text_of(rival)
                handed_in |= {file for file in files if _has_word(text, file.name)}
        own = _named_by([toml], set(files) - handed_in)
        theirs = handed_in | _named_by(handed_in.intersection(_level_with(toml, files)), files)
    return Claims(
        own=sorted(key_of(file, toml) for file in own),
        rivals={key_of(file, toml) for file in theirs - own},
    )


def _main_file(entry: Entry) -> Path:
    return Path(address_in(entry.address).name).expanduser().absolute()


def _level_with(toml: Path, files: Iterable[Path]) -> list[Path]:
    return [file for file in files if file.parent == toml.parent]


def _named_by(starts: Iterable[Path], files: Iterable[Path]) -> set[Path]:
    """Find the files that these name, directly or through others. An import has no extension."""
    waiting = list(starts)
    unnamed = set(files)
    named: set[Path] = set()
    while waiting:
        text = _text_of(waiting.pop())
        found = {file for file in unnamed if _has_word(text, file.stem)}
        unnamed -= found
        named |= found
        waiting += found
    return named


def _text_of(file: Path) -> str:
    with suppress(CfsimError):
        return read_bytes(file).decode(errors="replace")
    return ""


def _has_word(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text))

"""A strategy as runs and checkpoints store it."""

import inspect
from contextlib import suppress
from typing import Any

import msgspec

from cfsim.cards.lines import reworded
from cfsim.strategies.users_code.contents import Contents
from cfsim.strategies.users_code.fingerprints import Fingerprint


class StoredProgram(msgspec.Struct):
    command: list[str]
    in_command: dict[str, str]
    """The hash of each file that the command names."""
    beside: dict[str, str]
    """The hash of each file in its folder, by a hash of the file's name, which may be private."""

    def change_in_command(self, now: "StoredProgram") -> str | None:
        """Name what differs in the command, or in the files that it named."""
        if self.command != now.command:
            return "its command"
        for name, digest in self.in_command.items():
            if now.in_command.get(name) != digest:
                return f"its file {name}"
        return None

    def is_surely(self, now: "StoredProgram") -> bool:
        """Check that nothing has changed. Files that were added since do not count."""
        return not self.change_in_command(now) and self.beside.items() <= now.beside.items()


class StoredStrategy(msgspec.Struct, kw_only=True):
    name: str
    kind: str
    """One of "built-in", "card", "weights", "network", "program" and "code"."""
    parameters: dict[str, Any]
    """Any value but a number, a text or None is given as its repr."""
    built_on: str = ""
    """The name of the built-in behind this strategy, if only its parameters differ."""
    revision: int = 0
    """The revision of that built-in."""
    lines: list[str] | None = None
    """The lines of a card."""
    network: str = ""
    """The digest of a network's weights."""
    fingerprint: Fingerprint | None = None
    """The fingerprint of its code, or None if some of the code could not be read."""
    program: StoredProgram | None = None
    """What a program was run from. It is only ever compared, and never run."""
    source: str = ""
    """The text of its functions, for people to read. It is never compared."""

    @property
    def is_data(self) -> bool:
        """Whether these fields say all about how it plays, with no code."""
        return bool(self.built_on or self.network) or self.kind in ("card", "weights")

    @property
    def _current_lines(self) -> list[str] | None:
        """A card's lines in this release's words, since rewording a line does not change it."""
        return self.lines and list(map(reworded, self.lines))

    def change_in_data(self, now: "StoredStrategy") -> str | None:
        """Name what differs, if both are data or both are programs."""
        if self.program and now.program:
            return self.program.change_in_command(now.program)
        if not (self.is_data and now.is_data):
            return None
        facts = {
            "the built-in that it is based on": (self.built_on, now.built_on),
            "its revision": (self.revision, now.revision),
            "its lines": (self._current_lines, now._current_lines),
            "its weights": (self.network, now.network),
            "its parameters": (self.parameters, now.parameters),
        }
        return next((words for words, (before, after) in facts.items() if before != after), None)

    def is_surely(self, now: "StoredStrategy") -> bool:
        """Check that it is certainly unchanged. False means unknown, so games must be replayed."""
        if self.program and now.program:
            return self.program.is_surely(now.program)
        if self.is_data and now.is_data:
            is_in_order = list(self.parameters) == list(now.parameters)  # floats add up in order
            return is_in_order and not self.change_in_data(now)
        return self.fingerprint is not None and self.fingerprint == now.fingerprint


def source_of(contents: Contents) -> str:
    texts = []
    for function in contents.functions:
        with suppress(OSError, SyntaxError):  # it has no source file
            texts.append(inspect.getsource(function.__code__).rstrip())
    return "\n\n".join(dict.fromkeys(texts))

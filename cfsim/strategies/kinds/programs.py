"""A strategy that is another program, whose command is given in a TOML file."""

from __future__ import annotations

import copy
import math
import os
import secrets
import shlex
import weakref
from collections.abc import Hashable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self

import msgspec

from cfsim.errors import CfsimError, suggestion
from cfsim.files.values import typed_value
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.turns import is_drawn_tile_optional
from cfsim.game.view import View
from cfsim.notation.requests import RoundHistory
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.stored import StoredProgram, StoredStrategy
from cfsim.strategies.interface.strategy import Player
from cfsim.strategies.interface.ways import Way
from cfsim.strategies.programs.files import changed_beside, stored_program
from cfsim.strategies.programs.process import Program, executable
from cfsim.strategies.programs.sessions import end_sessions, session_of

DEFAULT_TIME_LIMIT = 30.0  # seconds for one answer
LONGEST_TIME_LIMIT = 3600.0
_KEYS = "command", "name", "description", "time_limit"
_EXAMPLE = 'command = ["node", "bot.js"]'


class ProgramStrategy(BaseStrategy):
    """The program starts when it is first asked, and ends at `stop` or with this object."""

    kind = "program"
    has_memory = True  # of the history that it has been sent, which is quicker to extend

    def __init__(self, program: Program, file: Path, description: str) -> None:
        super().__init__(program.name, description, {})
        self.home = str(file)
        self._file = program.folder / file.name
        self._begin(program)

    def _begin(self, program: Program) -> None:
        self._program = program
        self._files: list[StoredProgram] = []  # read once, for this strategy and its copies
        weakref.finalize(program, end_sessions, [program.token])

    @property
    def program(self) -> Self:
        return self

    @property
    def token(self) -> str:
        return self._program.token

    @property
    def varies(self) -> bool:
        """Whether it was seen to give two different answers for one position."""
        return session_of(self._program).varies

    def note_that_it_varies(self) -> None:
        session_of(self._program).varies = True

    def lift_time_limit(self) -> None:
        """Leave the timing of its answers to the caller. Call this before it first plays."""
        self._begin(replace(self._program, time_limit=math.inf, token=secrets.token_hex()))

    def stop(self) -> None:
        session_of(self._program).stop()

    def afresh(self) -> Self:
        made = copy.copy(self)
        old = self._program
        made._begin(Program(old.name, old.command, old.folder, old.time_limit))
        return made

    def _origin(self) -> Hashable:
        return self._program.command, self._file

    def place(self) -> tuple[str, int]:
        return str(self._file), 0

    def check(self) -> None:
        first = self._program.command[0]
        folder = self._program.folder
        if executable(first, folder):
            return
        if not os.path.isfile(folder / first):  # noqa: PTH113, since any text may be typed
            way_out = "Install it, or give its path."
            if " " in first:
                way_out = f"Make each word an item of its own, as in {_EXAMPLE}."
            raise CfsimError(f"{self.home}: the program '{first:.80}' was not found. {way_out}")
        if executable(f"./{first}", folder):
            raise CfsimError(f'{self.home}: write "./{first}" to run the file beside it.')
        raise CfsimError(
            f"{self.home}: {first} is not executable. Put its interpreter first, as in {_EXAMPLE}."
        )

    def player(self) -> Player:
        history = RoundHistory()

        def choose(view: View) -> Move:
            if len(view.moves) == 1 and not view.can_keep:
                return view.moves[0]
            return session_of(self._program).choose(view, history)

        return choose

    def way(self, rules: Rules, players: int) -> Way:
        from cfsim.engine.policies import asking_code
        from cfsim.engine.state import Policy

        policy = Policy(asking_code(rules.set, sees_forced_moves=False), needs_history=True)
        return self._way("program", replace(policy, asks_to_keep=is_drawn_tile_optional(rules)))

    def first_files(self) -> StoredProgram:
        """Return its command and its files as they were before it first played."""
        if not self._files:
            self._files.append(stored_program(self._program.command, self._file))
        return self._files[0]

    def has_its_files(self) -> bool:
        """Check, perhaps on another machine, that the files in its command are the same."""
        now = stored_program(self._program.command, self._file)
        return now.in_command == self.first_files().in_command

    def change_beside(self, before: StoredProgram) -> str:
        return changed_beside(before, self.first_files(), self._file)

    def _own_parts(self) -> dict[str, object]:
        return {"its program": msgspec.to_builtins(self.first_files())}

    def stored(self) -> StoredStrategy:
        return msgspec.structs.replace(super().stored(), program=self.first_files())


def program_from_table(table: Mapping[str, object], path: Path) -> ProgramStrategy:
    for key in sorted(table.keys() - _KEYS):
        raise CfsimError(f"{path}: a program has no setting '{key}'. {suggestion(key, _KEYS)}")
    command = _command_in(table["command"], path)
    time_limit = _time_limit_in(table.get("time_limit", DEFAULT_TIME_LIMIT), path)
    name = " ".join(str(table.get("name", "")).split()) or path.stem
    folder = path.expanduser().absolute().parent
    description = str(table.get("description") or f"Runs {shlex.join(command)}")
    return ProgramStrategy(Program(name, command, folder, time_limit), path, description)


def _time_limit_in(written: object, path: Path) -> float:
    seconds = typed_value(str(written))
    if (
        isinstance(seconds, int | float)
        and seconds is not True
        and 0 < seconds <= LONGEST_TIME_LIMIT
    ):
        return float(seconds)
    raise CfsimError(
        f"{path}: time_limit is the seconds allowed for one answer, above 0 and at most "
        f"{LONGEST_TIME_LIMIT:,.0f}. Write a number, as in time_limit = 60."
    )


def _command_in(written: object, path: Path) -> tuple[str, ...]:
    words = written if isinstance(written, list) else []
    are_words = all(type(word) in (str, int) and "\0" not in str(word) for word in words)
    if not (words and words[0] and are_words):
        raise CfsimError(
            f"{path}: no shell is used, so write the command as a list of words in quotes, as in "
            f"{_EXAMPLE}."
        )
    return tuple(map(str, words))

"""A tuning run's checkpoint, with a line for each generation, from which it can be resumed."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from cfsim.errors import Argument, CfsimError
from cfsim.files.documents import LARGEST_DOCUMENT, as_plain, as_typed, checksum
from cfsim.files.formats import TUNING
from cfsim.files.text import read_text
from cfsim.files.writing import explaining, write_whole
from cfsim.storage import upgrades
from cfsim.storage.outputs import CheckpointedFile
from cfsim.storage.resuming import are_surely_unchanged, changed_data, changed_setting, refusal
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.stored import StoredStrategy


class TuningSettings(msgspec.Struct):
    """What must stay the same for tuning to be resumed."""

    strategy: StoredStrategy
    field: list[StoredStrategy]
    parameters: list[str]
    objective: str
    self_play: bool = msgspec.field(name="self-play")
    seed: int
    rules: dict[str, Any]
    games: int

    @property
    def players(self) -> list[StoredStrategy]:
        return [self.strategy, *self.field]

    def start(self) -> dict[str, object]:
        return {f"the start of {name}": self.strategy.parameters[name] for name in self.parameters}

    def settings(self) -> dict[str, object]:
        return {
            "the strategy": self.strategy.name,
            "the field": ",".join(each.name for each in self.field),
            "the parameters": self.parameters,
            "the objective": self.objective,
            "self-play": self.self_play,
            "the seed": self.seed,
            "the rules": self.rules,
            "the games": self.games,
        }


class _Header(msgspec.Struct):
    question: TuningSettings
    stamp: Any
    """Identifies this tuning. Every generation's checksum includes it."""
    written: list[str]
    """The checksums of what was last written to the strategy file."""


class Generation(msgspec.Struct):
    points: list[list[float]]
    fitness: list[float]
    checksum: str = ""
    """Covers its numbers, its position in the file and the tuning's stamp."""
    is_verified: bool = True
    """Whether it is known to belong to this tuning. If not, the optimiser must reproduce it."""
    sample: list[int] | None = None
    """The first candidate's first scores, to check that the strategies play the same later."""


class Checkpoint(CheckpointedFile):
    """A strategy file, and the checkpoint beside it."""

    suffix = ".toml"
    its_name = "A strategy file's name"
    doing = "tuning"
    done = "tuned"

    def __init__(self, overwrite: bool, out: Path, resume: bool) -> None:
        super().__init__(overwrite, out, resume)
        self.generations: list[Generation] = []
        self._header_as_stored: dict[str, Any] = {}
        if self._is_resumed:
            self._read()

    @property
    def stored_parameters(self) -> list[str] | None:
        """The parameters that were being tuned, if this tuning is resumed."""
        return self._header.question.parameters if self._is_resumed else None

    def _read(self) -> None:
        *lines, _cut_short = read_text(self.path, LARGEST_DOCUMENT).split("\n")
        try:
            self._header_as_stored = dict(json.loads(lines[0]))
            header = upgrades.tuning_header(self._header_as_stored)
        except (ValueError, LookupError, TypeError, RecursionError):
            raise CfsimError(
                f"{self.path} is damaged. Delete it, and start tuning again."
            ) from None
        self._header = as_typed(TUNING.contents(header, self.path), _Header, self.path)
        self.stored_seed = self._header.question.seed
        for line in lines[1:]:
            try:
                stored = as_typed(upgrades.generation(json.loads(line)), Generation, self.path)
            except (ValueError, RecursionError):
                raise self.damaged(len(self.generations)) from None
            expected = self._checksum(stored)
            if stored.is_verified and stored.checksum != expected:
                raise self.damaged(len(self.generations))
            stored.checksum = expected
            self.generations.append(stored)

    def damaged(self, generation: int) -> CfsimError:
        return CfsimError(
            f"{self.path} is damaged: line {generation + 2} is not generation {generation + 1} of "
            "this tuning. Delete that line and those after it, and ",
            Argument("resume", True),
            " will play them again.",
        )

    def check_settings(self, question: TuningSettings, players: Sequence[BaseStrategy]) -> bool:
        """Refuse settings other than the stored ones. `players` are the strategy and the field.

        Return whether the players are certainly unchanged. If not, the caller must play every
        generation again.
        """
        if not self._is_resumed:
            self._header = _Header(question, checksum(as_plain(question)), [])
            return True
        before = self._header.question
        change = changed_setting(before.settings(), question.settings())
        change = change or changed_data(before.players, players)
        change = change or changed_setting(before.start(), question.start())
        if change:
            raise refusal(self.path, change)
        self._header.question = question
        return are_surely_unchanged(before.players, question.players)

    def begin(self, earlier_outputs: Iterable[str]) -> None:
        """Write the checkpoint, unless the strategy file holds somebody's edits.

        `earlier_outputs` are the texts that the stored generations would have written.
        """
        if self._is_resumed:
            self._header.written += upgrades.tuning_outputs(
                self._header_as_stored, self._output_now(), earlier_outputs
            )
        self._require_own_output()
        self._write()

    def add(self, generation: Generation) -> None:
        generation.checksum = self._checksum(generation)
        with explaining(self.path), self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(as_plain(generation)) + "\n")
        self.generations.append(generation)

    def write_output(self, text: str) -> None:
        self._require_own_output()
        # Record both checksums first, so that a crash between the writes leaves a known file.
        now = self._output_now()
        self._header.written = [now, checksum(text)] if now else [checksum(text)]
        self._write()
        write_whole(self.out, text)

    def _output_now(self) -> str | None:
        """Return the strategy file's checksum, if it holds anything. Line ends do not count."""
        text = self.out.read_text("utf-8", "replace") if self.out.exists() else ""
        return checksum(text) if text else None

    def _require_own_output(self) -> None:
        if self._may_overwrite:
            return
        now = self._output_now()
        if now and now not in self._header.written:
            raise CfsimError(
                f"{self.out} was edited after tuning wrote it. Move it elsewhere, or pass ",
                Argument("overwrite", True),
                " as well as ",
                Argument("resume", True),
                ".",
            )

    def _write(self) -> None:
        lines = [TUNING.header | as_plain(self._header), *as_plain(self.generations)]
        write_whole(self.path, "".join(f"{json.dumps(line)}\n" for line in lines))

    def _checksum(self, generation: Generation) -> str:
        place = len(self.generations)
        return checksum([self._header.stamp, place, generation.points, generation.fitness])

"""The record of a tuning run, a line for each generation, from which it can be taken up again."""

import json
from pathlib import Path
from typing import Any

import msgspec

from cfsim.errors import CfsimError, notice
from cfsim.files.documents import LARGEST_DOCUMENT, TUNING, as_plain, as_typed, checksum
from cfsim.files.text import read_text
from cfsim.files.writing import explaining, write_whole
from cfsim.storage.keepers import Keeper
from cfsim.strategies.base import StoredStrategy


class Question(msgspec.Struct):
    strategy: StoredStrategy
    field: list[StoredStrategy]
    parameters: list[str]
    objective: str
    self_play: bool = msgspec.field(name="self-play")
    seed: int
    rules: dict[str, Any]
    games: int

    def facts(self) -> dict[str, Any]:
        """Equal for questions that have the same answer."""
        players = {"strategy": self.strategy.identity, "field": [s.identity for s in self.field]}
        return dict(json.loads(json.dumps(as_plain(self) | players)))


class _Header(msgspec.Struct):
    question: Question


class Generation(msgspec.Struct):
    points: list[list[float]]
    fitness: list[float]
    checksum: str | None = None
    """Ties it to the question and to its place. Release 1 wrote none."""


class Checkpoint(Keeper):
    def __init__(self, out: Path, resume: bool) -> None:
        self.out, self.path = out, out.with_name(f"{out.name}.checkpoint")
        self._question: Question | None = None
        self.generations: list[Generation] = []
        if resume and self.path.exists():
            self._read()
        elif resume:
            notice(f"There is no {self.path} to resume from, so tuning starts afresh.")

    def _read(self) -> None:
        *lines, _cut_short = read_text(self.path, LARGEST_DOCUMENT).split("\n")
        try:
            header = dict(json.loads(lines[0]))
        except (ValueError, LookupError, TypeError):
            raise CfsimError(f"{self.path} is damaged. Delete it, and tune afresh.") from None
        self._question = as_typed(TUNING.contents(header, self.path), _Header, self.path).question
        self.stored_seed = self._question.seed
        for line in lines[1:]:
            try:
                stored = as_typed(json.loads(line), Generation, self.path)
            except ValueError:
                raise self.damaged(len(self.generations)) from None
            if stored.checksum not in (None, self._checksum(stored.points, stored.fitness)):
                raise self.damaged(len(self.generations))
            self.generations.append(stored)

    def damaged(self, generation: int) -> CfsimError:
        return CfsimError(
            f"{self.path} is damaged: line {generation + 2} is not generation {generation + 1} of "
            "this tuning. Delete that line and the rest, and --resume will play them again."
        )

    def begin(self, question: Question) -> None:
        for name, value in (self._question or question).facts().items():
            if question.facts()[name] != value:
                was = f" from {value}" if isinstance(value, int | str) else ""
                raise CfsimError(
                    f"Cannot resume {self.path}: the {name} changed{was}. "
                    "Repeat the first command with --resume, or use another --out."
                )
        self._question = question
        lines = [TUNING.header | as_plain(_Header(question)), *as_plain(self.generations)]
        write_whole(self.path, "".join(f"{json.dumps(line)}\n" for line in lines))

    def add(self, points: list[list[float]], fitness: list[float]) -> None:
        generation = Generation(points, fitness, self._checksum(points, fitness))
        with explaining(self.path), self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(as_plain(generation)) + "\n")
        self.generations.append(generation)

    def _checksum(self, points: list[list[float]], fitness: list[float]) -> str:
        assert self._question is not None
        return checksum([self._question.facts(), len(self.generations), points, fitness])

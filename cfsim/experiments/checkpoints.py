"""The record of a tuning run, a line for each generation, from which it can be taken up again."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from cfsim.errors import CfsimError
from cfsim.reading import check_version, read_text
from cfsim.writing import explaining, write_whole

FORMAT_VERSION = 1
_LARGEST = 1_000_000_000


class Checkpoint:
    def __init__(self, out: Path) -> None:
        self.path = out.with_name(f"{out.name}.checkpoint")
        self._header: dict[str, Any] = {}
        self.generations: list[dict[str, Any]] = []

    def read(self) -> int:
        """Load it, and return its seed."""
        *lines, _cut_short = read_text(self.path, _LARGEST).split("\n")
        try:
            self._header = json.loads(lines[0])
            check_version(self._header["version"], FORMAT_VERSION, self.path)
            seed = int(self._header["question"]["seed"])
        except CfsimError:
            raise
        except (ValueError, LookupError, TypeError):
            raise CfsimError(f"{self.path} is damaged. Delete it, and tune afresh.") from None
        for line in lines[1:]:
            try:
                stored = json.loads(line)
                points, fitness = (
                    np.array(stored["points"], float),
                    np.array(stored["fitness"], float),
                )
                expected = self._line(stored["points"], stored["fitness"])
                is_sound = points.ndim == 2 and fitness.shape == points.shape[:1]
            except (ValueError, LookupError, TypeError):
                is_sound = False
            if not is_sound or stored.get("checksum", expected["checksum"]) != expected["checksum"]:
                raise self.damaged(len(self.generations))
            self.generations.append(stored)
        return seed

    def damaged(self, generation: int) -> CfsimError:
        return CfsimError(
            f"{self.path} is damaged: line {generation + 2} is not generation {generation + 1} of "
            "this tuning. Delete that line and the rest, and --resume will play them again."
        )

    def _line(self, points: list[Any], fitness: list[float]) -> dict[str, Any]:
        """Its checksum ties it to the question and to its place."""
        facts = [self._header["question"], len(self.generations), points, fitness]
        checksum = zlib.crc32(json.dumps(facts, sort_keys=True).encode())
        return {"points": points, "fitness": fitness, "checksum": checksum}

    def begin(self, question: dict[str, Any]) -> None:
        question = json.loads(json.dumps(question))
        for name, value in self._header.get("question", {}).items():
            if question.get(name) != value:
                was = f" from {value}" if isinstance(value, int | str) else ""
                raise CfsimError(
                    f"Cannot resume {self.path}: the {name} changed{was}. "
                    "Repeat the first command with --resume, or use another --out."
                )
        self._header = {
            "format": "cfsim-tuning",
            "version": FORMAT_VERSION,
            "question": question,
        } | self._header
        lines = [self._header, *self.generations]
        write_whole(self.path, "".join(f"{json.dumps(line)}\n" for line in lines))

    def add(self, points: list[Any], fitness: list[float]) -> None:
        with explaining(self.path), self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(line := self._line(points, fitness)) + "\n")
        self.generations.append(line)

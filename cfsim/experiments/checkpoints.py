"""The record of a tuning run, a line for each generation, from which it can be taken up again."""

import json
from pathlib import Path
from typing import Any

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
            self._header, *self.generations = map(json.loads, lines)
            check_version(self._header["version"], FORMAT_VERSION, self.path)
            return int(self._header["question"]["seed"])
        except CfsimError:
            raise
        except (ValueError, LookupError, TypeError):
            raise CfsimError(f"{self.path} is damaged. Delete it, and tune afresh.") from None

    def begin(self, question: dict[str, Any]) -> None:
        question = json.loads(json.dumps(question))
        for name, value in self._header.get("question", {}).items():
            if question.get(name) != value:
                was = f" from {value}" if isinstance(value, int | str) else ""
                raise CfsimError(
                    f"Cannot resume {self.path}: the {name} changed{was}. "
                    "Repeat the first command with --resume, or use another --out."
                )
        header = {"format": "cfsim-tuning", "version": FORMAT_VERSION, "question": question}
        write_whole(
            self.path, "".join(f"{json.dumps(line)}\n" for line in [header, *self.generations])
        )

    def add(self, points: list[Any], fitness: list[float]) -> None:
        with explaining(self.path), self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"points": points, "fitness": fitness}) + "\n")

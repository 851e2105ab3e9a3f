"""Every format that cfsim stores, with its version."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from cfsim.errors import CfsimError
from cfsim.files.documents import LARGEST_DOCUMENT, as_plain, checksum
from cfsim.files.text import FilePath, read_bytes
from cfsim.files.values import whole_number
from cfsim.files.writing import write_whole
from cfsim.version import __version__

_HIGHEST_VERSION = 1_000_000


@dataclass(frozen=True)
class Format:
    name: str
    version: int

    @property
    def header(self) -> dict[str, str | int]:
        return {"format": self.name, "version": self.version}

    def contents(self, stored: Mapping[str, Any], source: FilePath) -> dict[str, Any]:
        """Check a document's optional version, and return its other keys."""
        what = f"The format version in {source}"
        version = whole_number(stored.get("version", 1), what, 1, _HIGHEST_VERSION)
        if version > self.version:
            raise CfsimError(
                f"{source} is from a newer cfsim (format {version}; this one reads up to "
                f"{self.version}). Upgrade cfsim to open it."
            )
        return {key: value for key, value in stored.items() if key != "version"}

    def write_sealed(self, path: Path, document: msgspec.Struct) -> None:
        """Write JSON with a checksum, so that damage shows even where the file still parses."""
        stored = self.header | {"cfsim": __version__} | as_plain(document)
        sealed = stored | {"checksum": checksum(stored)}
        write_whole(path, json.dumps(sealed, indent=1))

    def read_sealed(self, path: Path) -> dict[str, Any]:
        """Read what `write_sealed` wrote, in this version or an earlier one."""
        try:
            stored = json.loads(read_bytes(path, LARGEST_DOCUMENT))
        except (ValueError, RecursionError):
            stored = None
        if isinstance(stored, dict) and stored.get("format") == self.name:
            self.contents(stored, path)  # a newer format is named as such, and not as damage
            seal = stored.pop("checksum", None)
            if seal == checksum(stored):
                return stored
        raise CfsimError(f"{path} is damaged. Restore it from a copy, or run again.")


RULES = Format("cfsim-rules", 1)
POSITION = Format("cfsim-position", 1)
STRATEGY = Format("cfsim-strategy", 1)
NETWORK = Format("cfsim-network", 1)
GAME = Format("cfsim-game", 2)
RUN = Format("cfsim-run", 4)
EXPERIMENT = Format("cfsim-experiment", 3)
TUNING = Format("cfsim-tuning", 3)
TRAINING = Format("cfsim-training", 3)
CARD = Format("cfsim-card", 1)
PRACTICE = Format("cfsim-practice", 1)
PREFERENCES = Format("cfsim-preferences", 1)
REAL_TABLE = Format("cfsim-real-table", 1)

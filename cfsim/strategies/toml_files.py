"""Writing a strategy file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cfsim.files.documents import STRATEGY


def strategy_toml(values: Mapping[str, Any], section: str = "weights", **header: str) -> str:
    import tomlkit

    # A whole weight reads better without its point.
    short = {
        k: int(v) if str(v).endswith(".0") and isinstance(v, float) else v
        for k, v in values.items()
    }
    return tomlkit.dumps({"version": STRATEGY.version, **header, section: short})


def seen_from(path: Path, address: str) -> str:
    """Relative to the file at `path`, so that the two can move together."""
    file, _, name = address.rpartition(":")
    try:
        return f"{Path(os.path.relpath(file, path.parent)).as_posix()}:{name}" if file else name
    except ValueError:  # on another drive
        return f"{Path(file).resolve().as_posix()}:{name}"

"""Writing a strategy file."""

import os
from collections.abc import Mapping
from pathlib import Path

from cfsim.files.formats import STRATEGY


def strategy_toml(values: Mapping[str, object], section: str = "weights", **header: str) -> str:
    """Give the text of a strategy file, with `values` in one section under the `header`."""
    import tomlkit

    short = {name: _shortened(value) for name, value in values.items()}
    return tomlkit.dumps({"version": STRATEGY.version, **header, section: short})


def _shortened(value: object) -> object:
    """Drop the point of a whole weight, which reads better without it."""
    if isinstance(value, float) and str(value).endswith(".0"):
        return int(value)
    return value


def seen_from(path: Path, address: str) -> str:
    """Make an address relative to the file at `path`, so that the two can move together."""
    file, _, name = address.rpartition(":")
    if not file:
        return name
    try:
        seen = Path(os.path.relpath(file, path.parent))
    except ValueError:  # on another drive
        seen = Path(file).resolve()
    return f"{seen.as_posix()}:{name}"

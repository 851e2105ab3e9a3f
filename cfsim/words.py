"""Counts and lists in running text."""

from collections.abc import Iterable, Sequence


def counted(count: int, noun: str) -> str:
    """Write "1 game" or "2,000 games"."""
    ending = "" if count == 1 else "s"
    return f"{count:,} {noun}{ending}"


def spaced(items: Iterable[object]) -> str:
    """Write "6 4 0", or "none"."""
    return " ".join(map(str, items)) or "none"


def listed(items: Sequence[str], last: str = "and") -> str:
    """Write "a, b and c"."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {last} {items[-1]}"

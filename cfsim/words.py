"""Counts and lists in running text."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def spaced(items: Iterable[object]) -> str:
    return " ".join(map(str, items)) or "none"

"""What one call to cfsim finds out about a user's strategy. The next call starts afresh."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any


@dataclass
class CallCache:
    """It is shared by the copies of a strategy that differ in their parameters."""

    policies: dict[Hashable, dict[Hashable, Any]] = field(default_factory=dict)
    """The compiler's cache for each function that was compiled."""
    files_read: set[str] = field(default_factory=set)
    was_tried_elsewhere: bool = False
    """Whether a second process has played its games."""

    def policies_of(self, key: Hashable) -> dict[Hashable, Any]:
        return self.policies.setdefault(key, {})

    def __reduce__(self) -> tuple[object, ...]:
        return CallCache, ()  # machine code cannot be pickled

"""What the built-ins that search have in common."""

from cfsim.files.values import whole_number
from cfsim.strategies.interface.base import BaseStrategy

MOST_SAMPLES = 1_000_000


class Searcher(BaseStrategy):
    searches = True

    def _checked(self, name: str, value: object) -> object:
        if name == "samples":
            return whole_number(value, f"{self.name}'s samples", 1, MOST_SAMPLES)
        return super()._checked(name, value)

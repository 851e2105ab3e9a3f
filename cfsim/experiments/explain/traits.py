"""Things that a player can see, each as code and in words."""

import math
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import msgspec

from cfsim import features
from cfsim.strategies.generated import defined_by
from cfsim.words import listed


@dataclass(frozen=True)
class Trait:
    code: str
    words: str
    """With {} for an amount; or, for a truth value, the words for yes, a | and those for no."""

    @property
    def is_truth(self) -> bool:
        return "|" in self.words


def _feature(name: str, words: str, test: str = "") -> Trait:
    return Trait(f"features.{name}(view, move){test}", words)


OF_POSITION = {
    "hand_size": Trait("view.hand_size", "{} tiles left"),
    "shortest_other": Trait("view.fewest_opponent_tiles", "{} tiles in the shortest other hand"),
    "yard_size": Trait("view.yard_size", "{} tiles in the yard"),
    "unseen_count": Trait("view.unseen_count", "{} tiles unseen"),
    "doubles_held": Trait("view.doubles_held", "{} doubles in hand"),
    "rounds_left": Trait("view.rounds_left", "{} rounds to come"),
    "filling": Trait("view.toes_left > 0", "arms or toes to fill|no foot to fill"),
}
OF_MOVE = {
    "double": Trait("move.is_double", "is a double|is no double"),
    "cost": Trait("move.cost", "costs {}"),
    "blank": Trait("move.low == 0", "has a blank|has no blank"),
    "shows": Trait("move.shows", "shows {}"),
    "covers": Trait("move.covers", "covers {}"),
    "held": _feature("held", "leaves {} of its number in hand"),
    "unseen": _feature("unseen", "shows a number with {} tiles unseen"),
    "replies": _feature("replies", "leaves the next player {} possible replies"),
    "opens": _feature("opens", "opens a new number|opens no new number", " == 1"),
    "closes": _feature("closes", "closes a number|closes no number", " == 1"),
    "frees_own": _feature(
        "frees_own_doubles", "opens an end for its own double|frees no double of its own", " > 0"
    ),
    "frees_theirs": _feature(
        "frees_unseen_doubles", "opens an end for an unseen double|frees no unseen double", " > 0"
    ),
    "shuts_theirs": _feature(
        "frees_unseen_doubles", "shuts out an unseen double|shuts out no unseen double", " < 0"
    ),
    "last_of_number": _feature(
        "variety", "is its last of a number|is not its last of a number", " < 0"
    ),
    "dead_foot": _feature("dead_foot", "blocks the round|does not block the round", " == 1"),
    "lacked": _feature(
        "lacked_by_next",
        "shows a number that the next player drew on|shows nothing that the next player drew on",
        " == 1",
    ),
}
TRAITS = OF_POSITION | OF_MOVE
COMPARED = {  # A's less B's
    "cost": "A's tile costs {} than B's",
    "held": "A shows a number of which it holds {} than of B's",
    "unseen": "A shows a number with {} unseen than B's",
}


@cache
def trait_functions() -> list[Any]:
    lines = [f"    lambda view, move: {trait.code},\n" for trait in TRAITS.values()]
    names = {"__name__": __name__, "features": features}
    return list(defined_by(f"made = [\n{''.join(lines)}]\n", names)["made"])


class Span(msgspec.Struct, frozen=True):
    """The values from `least` to `most`. An open end is infinite."""

    least: float = -math.inf
    most: float = math.inf

    def holds(self, values: Any) -> Any:
        return (values >= self.least) & (values <= self.most)

    def __and__(self, other: "Span") -> "Span":
        return Span(max(self.least, other.least), min(self.most, other.most))

    def drawn_in(self, values: Any) -> "Span":
        """With its closed ends at values that occur."""
        least = float(values.min())
        most = float(values.max())
        if least == most:
            return Span(least, most)
        return Span(
            self.least if math.isinf(self.least) else least,
            self.most if math.isinf(self.most) else most,
        )

    def words(self, trait: Trait) -> str:
        if trait.is_truth:
            return trait.words.split("|")[not self.holds(1)]
        if self.most == max(self.least, 0):
            amount = f"{self.most:g}"
        elif math.isinf(self.least):
            amount = f"at most {self.most:g}"
        elif math.isinf(self.most):
            amount = f"{self.least:g} or more"
        else:
            amount = f"{self.least:g} to {self.most:g}"
        words = trait.words.format(amount).replace(" 1 possible replies", " 1 possible reply")
        return re.sub(r"\b1 (tile|double|round)s", r"1 \1", words)

    def as_difference(self) -> str:
        """To stand before "than"."""
        if self.most < 0:
            return (-self)._as_excess().replace("more", "less")
        if self.least > 0:
            return self._as_excess()
        if math.isinf(self.least):
            return f"at most {self.most:g} more" if self.most else "no more"
        if math.isinf(self.most):
            return f"at most {-self.least:g} less" if self.least else "no less"
        return f"between {abs(self.least):g} less and {self.most:g} more"

    def _as_excess(self) -> str:
        if math.isinf(self.most):
            return "more" if self.least == 1 else f"at least {self.least:g} more"
        return (
            f"{self.least:g} more"
            if self.least == self.most
            else f"{self.least:g} to {self.most:g} more"
        )

    def __neg__(self) -> "Span":
        return Span(-self.most, -self.least)

    def code(self, trait: Trait) -> str:
        if trait.is_truth:
            return trait.code if self.holds(1) else f"not {trait.code}"
        if self.least == self.most:
            return f"{trait.code} == {self.least:g}"
        if math.isinf(self.most):
            return f"{trait.code} >= {self.least:g}"
        start = "" if math.isinf(self.least) else f"{self.least:g} <= "
        return f"{start}{trait.code} <= {self.most:g}"


YES = Span(least=1)
NO = Span(most=0)


def position_words(spans: dict[str, Span]) -> str:
    parts = [span.words(OF_POSITION[name]) for name, span in spans.items()]
    return f"with {listed(parts)}, " if parts else ""


def move_words(spans: dict[str, Span]) -> str:
    """A noun, with whatever is said of it."""
    noun = "a tile"
    if "double" in spans:
        noun = "a double" if spans["double"].holds(1) else "a plain tile"
    parts = [span.words(OF_MOVE[name]) for name, span in spans.items() if name != "double"]
    return f"{noun} that {listed(parts)}" if parts else noun

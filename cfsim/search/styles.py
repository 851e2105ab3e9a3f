"""Some general styles of play, one of which the judge takes each opponent to have."""

from typing import NamedTuple

from cfsim.engine.state import Policy
from cfsim.game.rules import MOST_PLAYERS
from cfsim.network.seated import SeatedNetwork
from cfsim.search import leanings
from cfsim.search.inference import Accuracy
from cfsim.search.leanings import Leaning


class Style(NamedTuple):
    name: str
    """Several styles may share a name, if they differ only in degree."""
    prior: float
    play: Accuracy | Leaning


_FIRM = 3.0
_LOOSE = 0.4
_ALWAYS = 250

STYLES = (
    Style("strong", 0.6, Accuracy(halving=0.015, at_random=0.04)),
    Style("good", 0.08, Accuracy(halving=0.1, at_random=0.05)),
    Style("casual", 0.04, Accuracy(halving=0.35, at_random=0.05)),
    Style("erratic", 0.02, Leaning()),
    Style("high_tiles", 0.06, Leaning(_FIRM)),
    Style("high_tiles", 0.04, Leaning(_LOOSE)),
    Style("doubles_first", 0.06, Leaning(_FIRM, _ALWAYS)),
    Style("doubles_first", 0.04, Leaning(_LOOSE, 8)),
    Style("doubles_first", 0.02, Leaning(0, 8)),
    Style("doubles_last", 0.02, Leaning(_FIRM, -_ALWAYS)),
    Style("doubles_last", 0.02, Leaning(_LOOSE, -8)),
)
"""Those that follow the network come first."""
assert 1 + len(STYLES) <= MOST_PLAYERS, "the engine needs a policy for each, and one's own"
STRONG = 0
ACCURACIES = [style.play for style in STYLES if isinstance(style.play, Accuracy)]
LEANINGS = [style.play for style in STYLES if isinstance(style.play, Leaning)]
FIRST_LEANING = len(ACCURACIES)

_SLIPS = 0.005  # of a strong player in a rollout, so that one fluke cannot look certain


def policies_of_styles(network: SeatedNetwork) -> list[Policy]:
    halvings = [_SLIPS, *(each.halving for each in ACCURACIES[1:])]
    return [
        *map(network.policy, halvings),
        *(leanings.policy_of(each, network.rules) for each in LEANINGS),
    ]

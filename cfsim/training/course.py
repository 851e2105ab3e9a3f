"""Learning by turns: play some rounds, and learn from them while the next are played."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from cfsim.game.rules import Rules
from cfsim.network.weights import Network
from cfsim.strategies.interface.ways import Way
from cfsim.training.experience import Experience, play_for_experience
from cfsim.training.learner import Learner

RATE_FROM_NOTHING = 0.012
RATE_FROM_TRAINED = 0.001


@dataclass(frozen=True)
class Lesson:
    """A table to practise at."""

    rules: Rules
    players: int
    positions: int = 24_000
    """About how many it should give."""
    field: Sequence[Way] = ()

    def played(self, network: Network, generator: np.random.Generator) -> Experience:
        laid = min(self.players * self.rules.tiles_dealt(self.players) + 10, len(self.rules.tiles))
        deals = max(round(self.positions / (0.75 * laid * self.rules.round_count)), 1)
        return play_for_experience(network, self.rules, self.players, self.field, deals, generator)


def course(
    learner: Learner,
    lessons: Callable[[np.random.Generator], Sequence[Lesson]],
    rate: Callable[[], float],
    seed: Sequence[int],
) -> Iterator[int]:
    """Learn while the `rate` is above 0, and yield how many positions each turn learnt from."""
    playing, shuffling = np.random.default_rng(seed).spawn(2)

    def play(network: Network) -> list[Experience]:
        return [lesson.played(network, playing) for lesson in lessons(playing)]

    with ThreadPoolExecutor(1) as player:
        coming = player.submit(play, Network.rounded(learner.weights))
        now = rate()
        while now > 0:
            experience = coming.result()
            coming = player.submit(play, Network.rounded(learner.weights))
            yield learner.learn(experience, now, shuffling)
            now = rate()

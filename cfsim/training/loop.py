"""The training loop: play a batch of rounds, and learn from it while the next is played."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from cfsim.game.rules import Rules
from cfsim.network.weights import Network
from cfsim.strategies.interface.ways import Way
from cfsim.training.experience import Experience, play_for_experience
from cfsim.training.learner import Learner

RATE_FROM_SCRATCH = 0.012
RATE_FROM_TRAINED = 0.001


@dataclass(frozen=True)
class TrainingTable:
    """A table at which the network plays to collect training positions."""

    rules: Rules
    players: int
    positions: int = 24_000
    """About how many positions to collect in each step."""
    field: Sequence[Way] = ()

    def collect(self, network: Network, generator: np.random.Generator) -> Experience:
        laid = min(self.players * self.rules.tiles_dealt(self.players) + 10, len(self.rules.tiles))
        deals = max(round(self.positions / (0.75 * laid * self.rules.round_count)), 1)
        return play_for_experience(network, self.rules, self.players, self.field, deals, generator)


def training_steps(
    learner: Learner,
    tables: Callable[[np.random.Generator], Sequence[TrainingTable]],
    rate: Callable[[], float],
    seed: Sequence[int],
) -> Iterator[int]:
    """Train while the learning `rate` is above 0, and yield each step's number of positions."""
    playing, shuffling = np.random.default_rng(seed).spawn(2)

    def play(network: Network) -> list[Experience]:
        return [table.collect(network, playing) for table in tables(playing)]

    with ThreadPoolExecutor(1) as player:
        next_batch = player.submit(play, Network.rounded(learner.weights))
        learning_rate = rate()
        while learning_rate > 0:
            experience = next_batch.result()
            next_batch = player.submit(play, Network.rounded(learner.weights))
            yield learner.learn(experience, learning_rate, shuffling)
            learning_rate = rate()

"""A network in training: its file, and beside it a checkpoint with its weights as floats."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from cfsim.arrays import Array
from cfsim.errors import Argument, CfsimError
from cfsim.files.documents import as_plain, as_typed
from cfsim.files.formats import TRAINING
from cfsim.files.writing import write_whole
from cfsim.network.weights import Network, Shape, npz_bytes, read_network, read_npz
from cfsim.stats.intervals import Estimate
from cfsim.storage import upgrades
from cfsim.storage.outputs import CheckpointedFile
from cfsim.storage.resuming import changed_data, changed_play, changed_setting, refusal
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.strategies.interface.stored import StoredStrategy

Weights = dict[str, Array]


class CurvePoint(msgspec.Struct):
    """A point on the learning curve."""

    seconds: float
    positions: int
    win_rate: Estimate
    margin: Estimate


class TrainingSettings(msgspec.Struct):
    """What must stay the same for training to be resumed."""

    rules: dict[str, Any]
    players: int
    start: str
    """The digest of the network that it started from."""
    seed: int
    field: list[StoredStrategy]
    """Empty in self-play."""
    sample: list[int]
    """The scores of a few games against the field, if it has user code."""

    def settings(self) -> dict[str, object]:
        return {
            "the rules": self.rules,
            "the players": self.players,
            "the seed": self.seed,
            # In lists, so that a refusal does not quote them.
            "the start": [self.start],
            "the field": [len(self.field)],
        }


class TrainingState(msgspec.Struct):
    seed: int
    question: TrainingSettings
    curve: list[CurvePoint]
    written: list[str]
    """The digest of the network that was in its file before the latest save."""
    seconds: float = 0.0
    positions: int = 0


class TrainingFiles(CheckpointedFile):
    """A network's file, and the checkpoint beside it."""

    suffix = ".npz"
    its_name = "A network file's name"
    doing = "training"
    done = "trained"

    def __init__(self, overwrite: bool, out: Path, resume: bool) -> None:
        super().__init__(overwrite, out, resume)
        self._stored: tuple[TrainingState, Weights] | None = None
        if self._is_resumed:
            state, weights = self._read()
            self._stored = state, weights
            self.stored_seed = state.seed

    def _read(self) -> tuple[TrainingState, Weights]:
        arrays = read_npz(self.path, "a checkpoint")
        try:
            stored = upgrades.training_state(dict(json.loads(str(arrays["state"]))))
            weights = {name: arrays[name] for name in Shape().arrays}
        except (KeyError, ValueError, TypeError, RecursionError):
            raise CfsimError(
                f"{self.path} is damaged. Delete it, and start training again."
            ) from None
        state = as_typed(TRAINING.contents(stored, self.path), TrainingState, self.path)
        return state, weights

    def begin(
        self,
        state: TrainingState,
        weights: Weights,
        field: Sequence[BaseStrategy],
    ) -> tuple[TrainingState, Weights]:
        """Return the stored state and weights when resuming, and otherwise the given ones."""
        if self._stored is None:
            return state, weights
        stored, stored_weights = self._stored
        before = stored.question
        now = state.question
        change = changed_setting(before.settings(), now.settings())
        change = (
            change or changed_data(before.field, field) or _changed_code(before.field, now.field)
        )
        if change:
            raise refusal(self.path, change)
        if before.sample and before.sample != now.sample:
            raise refusal(self.path, changed_play(field))
        stored.question = now
        own_digests = [*stored.written, Network.rounded(stored_weights).digest]
        digest = self._output_now()
        if digest and digest not in own_digests and not self._may_overwrite:
            raise CfsimError(
                f"{self.out} is not the network that this training wrote. "
                "Move it elsewhere, or pass ",
                Argument("overwrite", True),
                " as well as ",
                Argument("resume", True),
                ".",
            )
        return self._stored

    def save(self, state: TrainingState, weights: Weights) -> None:
        network = Network.rounded(weights)
        digest = self._output_now()
        state.written = [digest] if digest else []
        text = json.dumps(TRAINING.header | as_plain(state))
        write_whole(self.path, npz_bytes(weights | {"state": np.array(text)}))
        write_whole(self.out, network.to_bytes())

    def _output_now(self) -> str | None:
        try:
            return read_network(self.out).digest
        except CfsimError:  # it is missing or damaged, so nothing would be lost
            return None


def _changed_code(before: Sequence[StoredStrategy], now: Sequence[StoredStrategy]) -> str | None:
    """Training keeps no games to play again, so a change to what an opponent runs is refused."""
    for one, other in zip(before, now, strict=True):
        old = one.fingerprint
        new = other.fingerprint
        if old and new and old.software == new.software and old.contents != new.contents:
            return f"{other.name} has changed, in its code or a value that it reads"
    return None

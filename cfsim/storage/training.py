"""A network in training: its file, and beside it a checkpoint with its weights as floats."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from cfsim.arrays import Array
from cfsim.errors import CfsimError, notice
from cfsim.files.documents import TRAINING, as_plain, as_typed
from cfsim.files.writing import writable, write_whole
from cfsim.network.weights import Network, Shape, npz_bytes, read_network, read_npz
from cfsim.stats.intervals import Estimate
from cfsim.storage import upgrades
from cfsim.storage.keepers import Keeper
from cfsim.storage.resuming import changed_play, changed_setting, changed_strategy, refusal
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.stored import StoredStrategy

Weights = dict[str, Array]


class Point(msgspec.Struct):
    seconds: float
    positions: int
    win_rate: Estimate
    margin: Estimate


class Question(msgspec.Struct):
    """What must stay the same for training to go on."""

    rules: dict[str, Any]
    players: int
    start: str
    """The digest of the network that it started from."""
    seed: int
    field: list[StoredStrategy]
    """Empty in self-play."""
    sample: list[int]
    """The scores of a few games against the field, if it is known only by its play."""

    def settings(self) -> dict[str, object]:
        return {
            "the rules": self.rules,
            "the players": self.players,
            "the seed": self.seed,
            "the start": [self.start],
            "the field": [len(self.field)],
        }


class TrainingState(msgspec.Struct):
    seed: int
    question: Question
    curve: list[Point]
    written: list[str]
    """The digest of the network that was in its file before the latest save."""
    seconds: float = 0.0
    positions: int = 0


class TrainingFiles(Keeper):
    def __init__(self, overwrite: bool, out: Path, resume: bool) -> None:
        if out.suffix.lower() != ".npz":
            raise CfsimError(f"A network's file name ends in .npz, and {out} does not. Rename it.")
        self.out = out
        self._path = out.with_name(f"{out.name}.checkpoint")
        self._may_overwrite = overwrite
        self._stored: tuple[TrainingState, Weights] | None = None
        if self._path.exists() and not (resume or overwrite):
            raise CfsimError(
                f"{out} was trained before. Use --resume, --overwrite or another --out."
            )
        writable(out, overwrite=overwrite or self._path.exists())
        if resume and self._path.exists():
            self._stored = self._read()
            self.stored_seed = self._stored[0].seed
        elif resume:
            notice(f"There is no {self._path} to resume from, so training starts afresh.")

    def _read(self) -> tuple[TrainingState, Weights]:
        arrays = read_npz(self._path, "a checkpoint")
        try:
            stored = upgrades.training_state(dict(json.loads(str(arrays["state"]))))
            weights = {name: arrays[name] for name in Shape().arrays}
        except (KeyError, ValueError, TypeError, RecursionError):
            raise CfsimError(f"{self._path} is damaged. Delete it, and train afresh.") from None
        return as_typed(TRAINING.contents(stored, self._path), TrainingState, self._path), weights

    def begin(
        self,
        state: TrainingState,
        weights: Weights,
        field: Sequence[BaseStrategy],
        changing: Collection[str],
    ) -> tuple[TrainingState, Weights]:
        """Give what is stored, if anything is, in place of this start."""
        if self._stored is None:
            return state, weights
        stored, stored_weights = self._stored
        before = stored.question
        now = state.question
        change = changed_setting(before.settings(), now.settings())
        if change := change or changed_strategy(before.field, field, changing):
            raise refusal(self._path, change)
        if before.sample not in ([], now.sample):
            raise refusal(self._path, changed_play(field))
        stored.question = now
        own = None, *stored.written, Network.rounded(stored_weights).digest
        if not self._may_overwrite and self._output_now() not in own:
            raise CfsimError(
                f"{self.out} is not the network that this training wrote. Move it away, or give "
                "--overwrite as well as --resume."
            )
        return self._stored

    def save(self, state: TrainingState, weights: Weights) -> None:
        network = Network.rounded(weights)
        state.written = [*filter(None, [self._output_now()])]
        text = json.dumps(TRAINING.header | as_plain(state))
        write_whole(self._path, npz_bytes(weights | {"state": np.array(text)}))
        write_whole(self.out, network.to_bytes())

    def _output_now(self) -> str | None:
        try:
            return read_network(self.out).digest
        except CfsimError:  # it is missing or damaged, so nothing would be lost
            return None

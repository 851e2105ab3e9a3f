"""A network in training: its file, and beside it a checkpoint with its weights as floats."""

import json
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from cfsim.arrays import Array
from cfsim.errors import CfsimError, notice
from cfsim.files.documents import TRAINING, as_plain, as_typed
from cfsim.files.writing import writable, write_whole
from cfsim.network.weights import Network, npz_bytes, read_npz
from cfsim.stats.intervals import Estimate
from cfsim.storage.keepers import Keeper

Weights = dict[str, Array]


class Point(msgspec.Struct):
    seconds: float
    positions: int
    win_rate: Estimate
    margin: Estimate


class TrainingState(msgspec.Struct):
    seed: int
    question: dict[str, Any]
    """What must stay the same for training to go on."""
    curve: list[Point]
    seconds: float = 0.0
    positions: int = 0


class TrainingFiles(Keeper):
    def __init__(self, overwrite: bool, out: Path, resume: bool) -> None:
        if out.suffix.lower() != ".npz":
            raise CfsimError(f"A network's file name ends in .npz, and {out} does not. Rename it.")
        self.out, self._path = out, out.with_name(f"{out.name}.checkpoint")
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
        weights = read_npz(self._path, "a checkpoint")
        try:
            stored = dict(json.loads(str(weights.pop("state"))))
        except (KeyError, ValueError, TypeError):
            raise CfsimError(f"{self._path} is damaged. Delete it, and train afresh.") from None
        return as_typed(TRAINING.contents(stored, self._path), TrainingState, self._path), weights

    def begin(self, state: TrainingState, weights: Weights) -> tuple[TrainingState, Weights]:
        """What is stored, if anything is, in place of this start."""
        if self._stored is None:
            return state, weights
        for name, value in json.loads(json.dumps(state.question)).items():
            if self._stored[0].question.get(name) != value:
                raise CfsimError(
                    f"Cannot resume {self._path}: the {name} changed. Repeat the first command "
                    "with --resume, or use another --out."
                )
        return self._stored

    def save(self, state: TrainingState, weights: Weights) -> None:
        text = json.dumps(TRAINING.header | as_plain(state))
        write_whole(self._path, npz_bytes(weights | {"state": np.array(text)}))
        write_whole(self.out, Network.rounded(weights).to_bytes())

"""A run on disk: a folder of Parquet parts and a manifest. See docs/stored-results.md.

A part is whole or absent. Its name gives its deals and its checksum, and its footer their tally.
"""

import json
import re
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import pyarrow as pa
from pyarrow import parquet

from cfsim.engine.playing import Array
from cfsim.errors import CfsimError
from cfsim.runs.batches import Batch, Detail, joined, play_batch
from cfsim.runs.manifest import Manifest, sealed
from cfsim.runs.match import Match
from cfsim.runs.progress import Progress
from cfsim.runs.rows import game_columns
from cfsim.runs.tally import Tally
from cfsim.runs.workers import Workers
from cfsim.writing import UNFINISHED, explaining, write_whole

MANIFEST, LOCK = "_manifest.json", "_lock"
_PART = re.compile(r"part-(\d{12})-(\d{12})-([0-9a-f]{8})\.parquet")
_PART_ROWS = 2**19
_PART_SECONDS = 2.0  # a slow run writes this often at first, and then every 2% of its age


@dataclass(frozen=True)
class Part:
    path: Path
    deals: range
    checksum: int

    def open(self) -> Any:
        try:
            content = self.path.read_bytes()
        except OSError as error:
            raise CfsimError(f"Cannot read {self.path}: {error.strerror}.") from error
        if zlib.crc32(content) != self.checksum:
            raise CfsimError(
                f"{self.path} is damaged. Delete it, and --resume will play its deals again."
            )
        return parquet.ParquetFile(pa.BufferReader(content))

    def footer(self, *, check: bool = True) -> dict[str, Any]:
        found = self.open().metadata if check else parquet.read_metadata(self.path)
        return dict(json.loads(found.metadata[b"cfsim"]))


class Store:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self._waiting: list[Batch] = []
        self._opened = self._last_write = time.monotonic()

    @classmethod
    def open(cls, folder: Path) -> "Store":
        if not (folder / MANIFEST).is_file():
            state = f"has no {MANIFEST}" if folder.is_dir() else "is not a folder"
            raise CfsimError(f"{folder} {state}. Give the path of a result written with --out.")
        return cls(folder, Manifest.read(folder / MANIFEST))

    @classmethod
    def for_writing(cls, folder: Path, match: Match, deals: int, *, resume: bool) -> "Store":
        """Start a run in a folder that is `claimed`, or take up the one that is there."""
        store = cls(folder, Manifest.of(match, deals))
        if resume and (folder / MANIFEST).exists():
            wanted, store = store.manifest, cls.open(folder)
            if difference := store.manifest.difference(wanted):
                raise CfsimError(f"Cannot resume {folder}: {difference}. Use another --out.")
        elif not (resume and store.parts()):
            require_empty(folder)
        store.check(match)  # damage is better found before hours of play than after
        if not (folder / MANIFEST).exists():
            store._write_manifest()
        return store

    def check(self, match: Match | None) -> None:
        """Refuse a part that is damaged, or that is not what its name and the manifest say."""
        stamp = self.manifest.stamp
        for part in self.parts():
            footer = part.footer()
            belongs = footer["tally"]["deals"] == len(part.deals)
            if "run" in footer:
                belongs &= (footer["run"], footer["first_deal"]) == (stamp, part.deals.start)
            elif belongs and match is not None and match.policies is not None:
                # Release 1 stamped no part, so one deal of it is played again.
                again = play_batch(match, part.deals[:1], Detail.GAMES).scores
                belongs = np.all(again == self._scores_in(part)[..., :1])
            if not belongs:
                raise CfsimError(
                    f"{part.path} holds other games than this run's. Move it away, and --resume "
                    "will play its deals again."
                )

    def parts(self) -> list[Part]:
        names = ((path, _PART.fullmatch(path.name)) for path in sorted(self.folder.iterdir()))
        return [Part(p, range(int(m[1]), int(m[2])), int(m[3], 16)) for p, m in names if m]

    def deals_held(self) -> int:
        return max((part.deals.stop for part in self.parts()), default=0)

    def gaps(self, deals: int) -> list[range]:
        """The ranges below `deals` that no part holds."""
        gaps, reached = [], 0
        for part in self.parts():
            if part.deals.start < reached:
                raise CfsimError(f"{self.folder} is damaged: {part.path.name} repeats some deals.")
            gaps.append(range(reached, min(part.deals.start, deals)))
            reached = part.deals.stop
        return [gap for gap in (*gaps, range(reached, deals)) if gap]

    def totals(self, *, allow_gaps: bool = False) -> tuple[Tally, float]:
        """The tally of the unbroken run of deals from the first, and the seconds they took."""
        deals = max(self.deals_held(), self.manifest.deals_written)
        gaps = self.gaps(deals)
        if gaps and not allow_gaps:
            raise CfsimError(
                f"{self.folder} is damaged: deals {gaps[0].start:,} to {gaps[0].stop - 1:,} are "
                "missing. --resume will play them again."
            )
        parts = [part for part in self.parts() if not gaps or part.deals.start < gaps[0].start]
        if not parts:
            raise CfsimError(f"{self.folder} holds no games yet. Go on with --resume.")
        footers = (part.footer(check=False) for part in parts)
        sums = ((Tally.from_dict(footer["tally"]), footer["seconds"]) for footer in footers)
        return reduce(lambda a, b: (a[0] + b[0], a[1] + b[1]), sums)

    def scores(self, deals: range) -> Iterator[tuple[range, Array]]:
        """Game scores by rotation, seat and deal, for those of `deals` that are on disk."""
        for part in self.parts():
            shared = range(max(deals.start, part.deals.start), min(deals.stop, part.deals.stop))
            if shared:
                first = shared.start - part.deals.start
                yield shared, self._scores_in(part)[..., first : first + len(shared)]

    def _scores_in(self, part: Part) -> Array:
        players = self.manifest.setup.players
        column = part.open().read(["score"]).column(0).to_numpy()
        return np.asarray(column.reshape(-1, players, players).transpose(1, 2, 0))

    def fill(self, match: Match, deals: int, workers: Workers, bar: Progress) -> None:
        """Play and write those of the first `deals` deals that are missing."""
        held = self.deals_held()
        self.manifest = replace(self.manifest, deals_wanted=max(deals, held), deals_written=held)
        self._write_manifest()
        self._last_write = time.monotonic()
        for gap in self.gaps(deals):
            try:
                for batch in workers.play(match, gap, Detail.GAMES):
                    self._add(batch)
                    bar.advance(len(batch.deals) * match.setup.players)
            finally:
                self._flush()

    def _add(self, batch: Batch) -> None:
        self._waiting.append(batch)
        rows = (batch.deals.stop - self._waiting[0].deals.start) * self.manifest.setup.players**2
        now = time.monotonic()
        patience = max(_PART_SECONDS, (now - self._opened) / 50)
        if rows >= _PART_ROWS or now - self._last_write > patience:
            self._flush()

    def _flush(self) -> None:
        if not self._waiting:
            return
        waiting, self._waiting = self._waiting, []
        batch, now = joined(waiting), time.monotonic()
        content = self._encoded(batch, now - self._last_write)
        name = f"part-{batch.deals.start:012}-{batch.deals.stop:012}-{zlib.crc32(content):08x}"
        write_whole(self.folder / f"{name}.parquet", content)
        written = max(self.manifest.deals_written, batch.deals.stop)
        self.manifest, self._last_write = replace(self.manifest, deals_written=written), now
        self._write_manifest()

    def _write_manifest(self) -> None:
        write_whole(self.folder / MANIFEST, sealed(self.manifest.to_dict()))

    def _encoded(self, batch: Batch, seconds: float) -> bytes:
        assert batch.scores is not None
        setup = self.manifest.setup
        columns = game_columns(setup, batch.deals, batch.scores)
        arrays = {name: _as_arrow(values) for name, values in columns.items()}
        arrays["strategy"] = pa.DictionaryArray.from_arrays(
            arrays["strategy"], _labels(setup.labels)
        )
        table = pa.Table.from_arrays(list(arrays.values()), list(arrays))
        delta = dict.fromkeys(["game", "deal", "seat", "score"], "DELTA_BINARY_PACKED")
        sink = pa.BufferOutputStream()
        options = {"use_dictionary": ["strategy", "win"], "column_encoding": delta}
        with parquet.ParquetWriter(
            sink, table.schema, compression="none", write_statistics=False, **options
        ) as writer:
            writer.write_table(table)
            footer = {"tally": batch.tally.to_dict(), "seconds": seconds}
            footer |= {"run": self.manifest.stamp, "first_deal": batch.deals.start}
            writer.add_key_value_metadata({"cfsim": json.dumps(footer)})
        return bytes(sink.getvalue())


def _as_arrow(values: Array) -> Any:
    """`pa.array` would import pandas, which takes longer than a million games."""
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])


def _labels(labels: tuple[str, ...]) -> Any:
    encoded = [label.encode() for label in labels]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(
        len(labels), pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))
    )


def require_empty(folder: Path) -> None:
    if any(_is_content(path) for path in folder.iterdir()):
        raise CfsimError(
            f"{folder} is not empty, and nothing is overwritten. Choose another --out, or use "
            "--resume to go on with a result that is there."
        )


def _is_content(path: Path) -> bool:
    return path.name != LOCK and not path.name.startswith(UNFINISHED)


@contextmanager
def claimed(folder: Path, marker: str = MANIFEST) -> Iterator[None]:
    """Hold a result's folder against other runs. The lock dies with its process."""
    if folder.is_file():
        raise CfsimError(f"{folder} is a file, and a result is a folder. Choose another --out.")
    lock = filelock.FileLock(folder / LOCK)
    with explaining(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / marker).exists():
            require_empty(folder)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise CfsimError(
                f"Another run is writing {folder}. Wait, or use another --out."
            ) from None
    try:
        for leftover in folder.glob(f"{UNFINISHED}*"):
            leftover.unlink()
        yield
    finally:
        lock.release()

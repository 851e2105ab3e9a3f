"""A run on disk: a folder of parts and a manifest."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from pathlib import Path

import numpy as np

from cfsim.arrays import Array
from cfsim.errors import CfsimError
from cfsim.files.documents import RUN
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch, Detail, as_one, play_batch
from cfsim.runs.tally import Tally
from cfsim.storage.folders import require_empty
from cfsim.storage.manifest import Manifest
from cfsim.storage.parts import parts_in, write_part

MANIFEST = "_manifest.json"
_PART_ROWS = 2**19
_PART_SECONDS = 2.0  # a slow run writes this often at first, and then every 2% of its age


class Store:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest, self._players = folder, manifest, len(manifest.table)
        self._waiting: list[Batch] = []
        self._opened = self._last_write = time.monotonic()

    @classmethod
    def open(cls, folder: Path) -> "Store":
        if not (folder / MANIFEST).is_file():
            state = f"has no {MANIFEST}" if folder.is_dir() else "is not a folder"
            raise CfsimError(f"{folder} {state}. Give the path of a result written with --out.")
        return cls(folder, RUN.read_sealed(folder / MANIFEST, Manifest))

    @classmethod
    def for_writing(cls, folder: Path, backend: Backend, *, resume: bool) -> "Store":
        """Start a run in a folder that is `claimed`, or take up the one that is there."""
        store = cls(folder, wanted := Manifest.of(backend.match))
        wanted.ways = list(backend.ways)
        if resume and (folder / MANIFEST).exists():
            store = cls.open(folder)
            if difference := store.manifest.difference(wanted):
                raise CfsimError(f"Cannot resume {folder}: {difference}. Use another --out.")
        elif not (resume and parts_in(folder)):
            require_empty(folder)
        store.check(lambda: backend)  # damage is better found before hours of play than after
        if not (folder / MANIFEST).exists():
            store._write_manifest()
        return store

    def check(self, backend_at_hand: Callable[[], Backend | None] = lambda: None) -> None:
        """Refuse a part that is damaged, or that is not what its name and the manifest say."""
        stamp = self.manifest.stamp
        for part in parts_in(self.folder):
            footer = part.footer()
            belongs = footer.tally["deals"] == len(part.deals)
            if footer.run is not None:
                belongs &= (footer.run, footer.first_deal) == (stamp, part.deals.start)
            elif belongs and (backend := backend_at_hand()) and backend.is_quick:
                again = play_batch(backend, part.deals[:1], Detail.GAMES).scores
                belongs = np.all(again == part.scores(self._players)[..., :1])
            if not belongs:
                raise CfsimError(
                    f"{part.path} holds other games than this run's. Move it away, and --resume "
                    "will play its deals again."
                )

    def deals_held(self) -> int:
        return max((part.deals.stop for part in parts_in(self.folder)), default=0)

    def gaps(self, deals: int) -> list[range]:
        """The ranges below `deals` that no part holds."""
        gaps, reached = [], 0
        for part in parts_in(self.folder):
            if part.deals.start < reached:
                raise CfsimError(f"{self.folder} is damaged: {part.path.name} repeats some deals.")
            gaps.append(range(reached, min(part.deals.start, deals)))
            reached = part.deals.stop
        return [gap for gap in (*gaps, range(reached, deals)) if gap]

    def totals(self, *, allow_gaps: bool = False) -> tuple[Tally, float]:
        """The tally of the unbroken run of deals from the first, and the seconds they took."""
        gaps = self.gaps(max(self.deals_held(), self.manifest.deals_written))
        if gaps and not allow_gaps:
            raise CfsimError(
                f"{self.folder} is damaged: deals {gaps[0].start:,} to {gaps[0].stop - 1:,} are "
                "missing. --resume will play them again."
            )
        parts = [p for p in parts_in(self.folder) if not gaps or p.deals.start < gaps[0].start]
        if not parts:
            raise CfsimError(f"{self.folder} holds no games yet. Go on with --resume.")
        footers = (part.footer(check=False) for part in parts)
        sums = ((Tally.from_dict(footer.tally), footer.seconds) for footer in footers)
        return reduce(lambda a, b: (a[0] + b[0], a[1] + b[1]), sums)

    def scores(self, deals: range) -> Iterator[tuple[range, Array]]:
        """Game scores by rotation, seat and deal, for those of `deals` that are on disk."""
        for part in parts_in(self.folder):
            shared = range(max(deals.start, part.deals.start), min(deals.stop, part.deals.stop))
            if shared:
                first = shared.start - part.deals.start
                yield shared, part.scores(self._players)[..., first : first + len(shared)]

    def fill(self, deals: int, play: Callable[[range, Detail], Iterable[Batch]]) -> None:
        """Play and write those of the first `deals` deals that are missing."""
        held = self.deals_held()
        self.manifest.deals_wanted, self.manifest.deals_written = max(deals, held), held
        self._write_manifest()
        self._last_write = time.monotonic()
        for gap in self.gaps(deals):
            try:
                for batch in play(gap, Detail.GAMES):
                    self._add(batch)
            finally:
                self._flush()

    def _add(self, batch: Batch) -> None:
        self._waiting.append(batch)
        rows = (batch.deals.stop - self._waiting[0].deals.start) * self._players**2
        now = time.monotonic()
        longest_wait = max(_PART_SECONDS, (now - self._opened) / 50)
        if rows >= _PART_ROWS or now - self._last_write > longest_wait:
            self._flush()

    def _flush(self) -> None:
        if not self._waiting:
            return
        waiting, self._waiting, now = self._waiting, [], time.monotonic()
        write_part(self.folder, self.manifest, batch := as_one(waiting, now - self._last_write))
        self.manifest.deals_written = max(self.manifest.deals_written, batch.deals.stop)
        self._last_write = now
        self._write_manifest()

    def _write_manifest(self) -> None:
        RUN.write_sealed(self.folder / MANIFEST, self.manifest)

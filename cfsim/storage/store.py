"""A run on disk: a folder of parts and a manifest."""

import shutil
import tempfile
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from cfsim.arrays import Array
from cfsim.errors import Argument, CfsimError
from cfsim.files.documents import as_typed
from cfsim.files.formats import RUN
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch, Detail, as_one, play_batch
from cfsim.runs.checksums import OtherGamesError
from cfsim.runs.match import Match
from cfsim.runs.tally import Tally
from cfsim.storage import upgrades
from cfsim.storage.folders import require_empty
from cfsim.storage.manifest import Manifest, settings_of
from cfsim.storage.parts import Part, parts_in, write_part
from cfsim.storage.resuming import (
    SECONDS_OF_PLAY,
    are_surely_unchanged,
    changed_data,
    changed_files,
    changed_play,
    changed_setting,
    for_a_while,
    refusal,
    spread,
)
from cfsim.strategies.users_code.observing import observing

PlayAgain = Callable[[Backend, Sequence[range]], Iterable[Batch]]
"""Plays some ranges of deals, with their scores."""

MANIFEST = "_manifest.json"
_PART_ROWS = 2**19
_PART_ROWS_WITH_CHOICES = 2**14
# A slow run writes a part every few seconds, or after this share of its running time if longer.
_PART_SECONDS = 2.0
_SHARE_OF_AGE_AT_RISK = 0.02
_FEWEST_SAMPLES = 8  # a spot check aims to play at least this many samples in its time
_LARGEST_SAMPLE = 2**16  # deals


class Store:
    """Reads a stored run, checks it, and adds the deals that it lacks."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder = folder
        self.manifest = manifest
        self._players = len(manifest.table)
        self._waiting: list[Batch] = []
        self._last_read: tuple[Part, Array] | None = None
        self._opened = time.monotonic()
        self._last_write = self._opened

    @classmethod
    def open(cls, folder: Path) -> "Store":
        if not (folder / MANIFEST).is_file():
            state = f"has no {MANIFEST}" if folder.is_dir() else "is not a folder"
            raise CfsimError(
                f"{folder} {state}. Give the path of a result written with ", Argument("out"), "."
            )
        stored = upgrades.manifest(RUN.read_sealed(folder / MANIFEST))
        return cls(folder, as_typed(stored, Manifest, folder / MANIFEST))

    @classmethod
    def for_writing(
        cls,
        folder: Path,
        backend: Backend,
        play_again: PlayAgain,
        *,
        resume: bool,
        seconds: float = SECONDS_OF_PLAY,
    ) -> "Store":
        """Start a run in a folder that is `claimed`, or resume the one that is there."""
        new = Manifest.of(backend)
        store = cls(folder, new)
        has_manifest = (folder / MANIFEST).exists()
        if resume and has_manifest:
            store = cls.open(folder)._resumed(backend, new)
        elif not (resume and parts_in(folder)):  # parts that lost their manifest can be resumed
            require_empty(folder)
        store.check(lambda: backend)  # damage is better found before hours of play than after
        if not store.plays_the_same(backend, play_again, seconds):
            stored = store.manifest.strategies
            entrants = backend.match.entrants
            raise refusal(folder, changed_files(stored, entrants) or changed_play(entrants))
        for before, now in zip(store.manifest.strategies, new.strategies, strict=True):
            if before.program and before.is_surely(now):
                now.program = before.program  # files that were added since still do not count
        backend.match.note_varying(store.manifest.varying or ())
        # These strategies reproduce the stored games, so the manifest can now describe them.
        store.manifest = replace(store.manifest, strategies=new.strategies)
        if not has_manifest:
            store._write_manifest()
        return store

    @classmethod
    def temporary(cls, backend: Backend) -> "Store":
        """Start a run in a temporary folder, which lasts as long as the back end does."""
        folder = Path(tempfile.mkdtemp(prefix="cfsim-"))
        weakref.finalize(backend, shutil.rmtree, folder, ignore_errors=True)
        return cls(folder, Manifest.of(backend))

    def _resumed(self, backend: Backend, new: Manifest) -> "Store":
        stored = self.manifest
        change = changed_setting(settings_of(stored.setup), settings_of(backend.setup))
        if change:
            raise refusal(self.folder, change)
        if not parts_in(self.folder):  # so a strategy that failed at once can be fixed
            return Store(self.folder, replace(new, deals_wanted=stored.deals_wanted))
        change = changed_data(stored.strategies, backend.match.entrants)
        if change:
            raise refusal(self.folder, change)
        return self

    def check(self, available_backend: Callable[[], Backend | None] = lambda: None) -> None:
        """Refuse a part that is damaged, or that is not what its name and the manifest say."""

        def seems_to_match(part: Part) -> bool:
            backend = available_backend()
            if backend is None or not backend.is_quick:
                return True
            return self._repeats(backend, part, part.deals[:1])

        stamp = self.manifest.stamp
        for part in parts_in(self.folder):
            footer = part.footer(stamp, partial(seems_to_match, part))
            deals = range(footer.first_deal, footer.first_deal + footer.tally["deals"])
            if footer.run != stamp or deals != part.deals:
                raise CfsimError(
                    f"{part.path} holds games that are not from this run. Move it elsewhere, and ",
                    Argument("resume", True),
                    " will play its deals again.",
                )

    def holds_games_of(self, match: Match) -> bool:
        """Return whether no strategy has changed at all since the games were stored."""
        now = [entrant.stored() for entrant in match.entrants]
        return are_surely_unchanged(self.manifest.strategies, now)

    def plays_the_same(
        self, backend: Backend, play_again: PlayAgain, seconds: float = SECONDS_OF_PLAY
    ) -> bool:
        """Play all the stored deals again; or only a sample, if no strategy has changed."""
        parts = parts_in(self.folder)
        if not parts or backend.behaviour.waits_for_a_person:
            return not parts or self.holds_games_of(backend.match)
        with observing() if backend.behaviour.prints else nullcontext():  # to hide what it prints
            if not self.holds_games_of(backend.match):
                return all(map(self.has_scores_of, play_again(backend, self._ranges_held())))
            if not backend.match.users_code or backend.match.has_program:
                return True
            samples = _samples(parts, backend.deals_together, seconds / _FEWEST_SAMPLES)
            return all(self._repeats(backend, *each) for each in for_a_while(samples, seconds))

    def checked(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """Pass on batches that were played again, each only if it has the stored scores."""
        for batch in batches:
            if not self.has_scores_of(batch):
                raise OtherGamesError
            yield batch

    def has_scores_of(self, batch: Batch) -> bool:
        stored = [scores for _, scores in self.scores(batch.deals)]
        return bool(stored) and np.array_equal(np.concatenate(stored, axis=-1), batch.scores)

    def _scores_in(self, part: Part, deals: range) -> Array:
        if self._last_read is None or self._last_read[0] != part:
            self._last_read = part, part.scores(self._players)
        first = deals.start - part.deals.start
        return self._last_read[1][..., first : first + len(deals)]

    def _repeats(self, backend: Backend, part: Part, deals: range) -> bool:
        scores = play_batch(backend, deals, Detail.GAMES).scores
        return np.array_equal(scores, self._scores_in(part, deals))

    def _ranges_held(self) -> list[range]:
        held = self.deals_held()
        edges = [0, *(edge for gap in self.gaps(held) for edge in (gap.start, gap.stop)), held]
        return [each for each in map(range, edges[::2], edges[1::2]) if each]

    def deals_held(self) -> int:
        return max((part.deals.stop for part in parts_in(self.folder)), default=0)

    def gaps(self, deals: int) -> list[range]:
        """List the ranges below `deals` that no part holds."""
        gaps = []
        reached = 0
        for part in parts_in(self.folder):
            if part.deals.start < reached:
                raise CfsimError(f"{self.folder} is damaged: {part.path.name} repeats some deals.")
            gaps.append(range(reached, min(part.deals.start, deals)))
            reached = part.deals.stop
        return [gap for gap in (*gaps, range(reached, deals)) if gap]

    def totals(self, *, allow_gaps: bool = False) -> tuple[Tally, float]:
        """Add up the unbroken run of deals from the first: their tally, and their seconds."""
        gaps = self.gaps(max(self.deals_held(), self.manifest.deals_written))
        if gaps and not allow_gaps:
            raise CfsimError(
                f"{self.folder} is damaged: deals {gaps[0].start:,} to {gaps[0].stop - 1:,} are "
                "missing. ",
                Argument("resume", True),
                " will play them again.",
            )
        parts = parts_in(self.folder)
        if gaps:
            parts = [part for part in parts if part.deals.start < gaps[0].start]
        if not parts:
            raise CfsimError(
                f"{self.folder} holds no games yet. Continue it with ",
                Argument("resume", True),
                ".",
            )
        tally, seconds = parts[0].sums()
        for part in parts[1:]:
            its_tally, its_seconds = part.sums()
            tally = tally + its_tally
            seconds += its_seconds
        return tally, seconds

    def scores(self, deals: range) -> Iterator[tuple[range, Array]]:
        """Yield scores by rotation, seat and deal, for those of `deals` that are on disk."""
        return ((shared, self._scores_in(part, shared)) for part, shared in self._parts_with(deals))

    def choices(self, deals: range) -> Iterator[tuple[range, list[str] | None]]:
        """Yield these deals in parts, each with its rows' lines of choices if they were kept."""
        rows_a_deal = self._players**2
        for part, shared in self._parts_with(deals):
            lines = part.choices(self._players)
            first = (shared.start - part.deals.start) * rows_a_deal
            yield shared, lines and lines[first : first + len(shared) * rows_a_deal]

    def _parts_with(self, deals: range) -> Iterator[tuple[Part, range]]:
        """Yield each part that holds some of these deals, and those deals."""
        for part in parts_in(self.folder):
            shared = range(max(deals.start, part.deals.start), min(deals.stop, part.deals.stop))
            if shared:
                yield part, shared

    def fill(self, deals: int, play: Callable[[range, Detail], Iterable[Batch]]) -> None:
        """Play and write those of the first `deals` deals that are missing."""
        held = self.deals_held()
        self.manifest.deals_wanted = max(deals, held)
        self.manifest.deals_written = held
        self._write_manifest()
        self._last_write = time.monotonic()
        for gap in self.gaps(deals):
            try:
                for batch in play(gap, Detail.STORED):
                    self._add(batch)
            finally:
                self._flush()

    def _add(self, batch: Batch) -> None:
        self._waiting.append(batch)
        rows = (batch.deals.stop - self._waiting[0].deals.start) * self._players**2
        now = time.monotonic()
        longest_wait = max(_PART_SECONDS, (now - self._opened) * _SHARE_OF_AGE_AT_RISK)
        most_rows = _PART_ROWS_WITH_CHOICES if batch.choices else _PART_ROWS
        if rows >= most_rows or now - self._last_write > longest_wait:
            self._flush()

    def _flush(self) -> None:
        if not self._waiting:
            return
        waiting = self._waiting
        self._waiting = []
        now = time.monotonic()
        batch = as_one(waiting, now - self._last_write)
        if not batch.varying.issubset(self.manifest.varying or ()):
            self.manifest.varying = sorted(batch.varying.union(self.manifest.varying or ()))
            self._write_manifest()  # first, so that no part is ever there without it
        write_part(self.folder, self.manifest, batch)
        self.manifest.deals_written = max(self.manifest.deals_written, batch.deals.stop)
        self._last_write = now
        self._write_manifest()

    def _write_manifest(self) -> None:
        RUN.write_sealed(self.folder / MANIFEST, self.manifest)


def _samples(parts: Sequence[Part], size: int, seconds_each: float) -> Iterator[tuple[Part, range]]:
    """Yield samples from each part in turn, until no deals are left. Quick samples grow."""
    waiting = deque((part, part.deals) for part in spread(parts))
    while waiting:
        part, deals = waiting.popleft()
        started = time.monotonic()
        yield part, deals[:size]
        if len(deals) > size:
            waiting.append((part, deals[size:]))
        if time.monotonic() - started < seconds_each:
            size = min(4 * size, _LARGEST_SAMPLE)

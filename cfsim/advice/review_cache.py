"""Graded moves, kept in the user's cache folder so that reviewing a game again is quick.

An entry is named after everything that its figures depend on, so it cannot be out of date.
"""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import platformdirs

from cfsim.advice.grading import GradedMove, graded_by
from cfsim.advice.judge import Judgement, judge, samples_for
from cfsim.advice.lineups import Lineup
from cfsim.advice.outcomes import Outcome
from cfsim.advice.sheets import Sheet
from cfsim.arrays import Array
from cfsim.game.events import RoundRecord
from cfsim.game.record import Decision, Record
from cfsim.game.tiles import KEEP, Move
from cfsim.game.view import View
from cfsim.simd.disk_cache import digest_of, read_code, write_code

MOST_BYTES = 100_000_000
_SUFFIX = ".review"
_PACKAGE_DIGEST = digest_of(Path(__file__).parent / os.pardir)  # as it was imported


class _SavedMove(msgspec.Struct):
    ranking: list[int]
    """The moves, best first, as indexes into `_options`."""
    goal: Outcome
    network_values: list[float]
    by_batch: dict[Outcome, list[list[float]]]
    """The margin and the goal, by ranked move and batch."""
    reason: str
    continuations: Sequence[RoundRecord]


class _SavedJudgement(Judgement):
    """A judgement that starts from saved figures, and holds no engine.

    Anything that was not saved comes from judging the position again, which gives the same deals.
    """

    def __init__(self, view: View, lineup: Lineup, samples: int, saved: _SavedMove) -> None:
        self.view = view
        self.lineup = lineup
        self.goal = saved.goal
        self.moves = [_options(view)[index] for index in saved.ranking]
        self.network_values = np.array(saved.network_values)
        self._wanted_samples = samples
        self._saved = {outcome: np.array(means) for outcome, means in saved.by_batch.items()}

    def by_batch(self, move: Move, outcome: Outcome = Outcome.MARGIN) -> Array:
        if outcome not in self._saved:
            return self._judged_again.by_batch(move, outcome)
        return np.asarray(self._saved[outcome][self.moves.index(move)])

    @cached_property
    def _judged_again(self) -> Judgement:
        return judge(self.view, self._wanted_samples, lineup=self.lineup)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # such as copy's and numpy's probes
            raise AttributeError(name)
        return getattr(self._judged_again, name)


def folder() -> Path:
    return platformdirs.user_cache_path("cfsim", appauthor=False) / "reviews"


def graded_once(
    game: Record | Sheet,
    decisions: Sequence[Decision],
    lineup: Lineup,
    samples: int | str | None,
    advance: Callable[[int], None],
) -> list[GradedMove]:
    """Grade some moves of a game, or read them from the cache. `advance` counts them."""
    if not decisions:
        return []
    count = samples_for(decisions[0].view, samples)
    path = _path_of(game, decisions, lineup, count)
    saved = _read(path)
    if saved is None:
        saved = list(map(_saved_from, graded_by(lineup, decisions, count, advance)))
        _write(path, saved)
    else:
        advance(len(decisions))
    return [
        GradedMove(
            number,
            round_,
            move,
            _SavedJudgement(view, lineup, count, each),
            each.reason,
            each.continuations,
        )
        for (number, round_, view, move), each in zip(decisions, saved, strict=True)
    ]


def _options(view: View) -> list[Move]:
    return [*view.moves, KEEP]


def _saved_from(move: GradedMove) -> _SavedMove:
    judged = move.judgement
    return _SavedMove(
        ranking=[_options(judged.view).index(each) for each in judged.moves],
        goal=judged.goal,
        network_values=judged.network_values.tolist(),
        by_batch={
            outcome: [judged.by_batch(each, outcome).tolist() for each in judged.moves]
            for outcome in (Outcome.MARGIN, judged.goal)
        },
        reason=move.reason,
        continuations=move.continuations,
    )


def _path_of(
    game: Record | Sheet, decisions: Sequence[Decision], lineup: Lineup, samples: int
) -> Path | None:
    """Name a game's entry. It has none if an opponent is the user's own, which may change."""
    if not all(each.is_built_in for each in lineup.strategies):
        return None
    key = {
        "game": game.text if isinstance(game, Sheet) else game.to_dict()["rounds"],
        "moves": [(each.view.seat, each.number, str(each.move)) for each in decisions],
        "rules": game.rules.to_dict(),
        "samples": samples,
        "players": [(each.name, dict(each.params)) for each in lineup.strategies],
        "named": lineup.are_opponents_named,
        "code": (_PACKAGE_DIGEST, np.__version__),
    }
    return folder() / (hashlib.sha256(ascii(key).encode()).hexdigest() + _SUFFIX)


def _read(path: Path | None) -> list[_SavedMove] | None:
    """Read an entry, or give None if it is missing or fails its checksum."""
    stored = read_code(path)
    if path is None or stored is None:
        return None
    with suppress(OSError):
        os.utime(path)  # so that the least recently used entries are the first to go
    return msgspec.msgpack.decode(stored, type=list[_SavedMove])


def _write(path: Path | None, saved: list[_SavedMove]) -> None:
    """Save an entry if that is possible, and delete the oldest ones beyond `MOST_BYTES`."""
    if path is None:
        return
    with suppress(OSError):  # the folder may be read-only, or another process may be deleting
        path.parent.mkdir(parents=True, exist_ok=True)
        write_code(path, msgspec.msgpack.encode(saved))
        size = 0
        for entry in sorted(path.parent.glob(f"*{_SUFFIX}"), key=os.path.getmtime, reverse=True):
            size += entry.stat().st_size
            if size > MOST_BYTES:
                entry.unlink()

"""Reviews of saved games, worked out in the background. Each adds to the practice history."""

import threading
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from cfsim.advice.grading import costliest
from cfsim.advice.resemblance import LevelEvidence
from cfsim.advice.seat_review import SeatReview
from cfsim.errors import CfsimError, notice
from cfsim.files.documents import checksum
from cfsim.reports.replay import review_data
from cfsim.reports.scenes import Json, Onlooker
from cfsim.web import history as stored
from cfsim.web.background import Background, Report
from cfsim.web.documents import Document
from cfsim.web.history import Exercise, History, PlayedGame, StoredView
from cfsim.web.offers import details_of, names_for
from cfsim.web.playing import OfGame
from cfsim.web.refusals import BusyError
from cfsim.web.rule_form import title_in_words
from cfsim.web.saved_games import SavedGames, Stamp, read_game

MOST_REVIEWS = 8
"""That may be waiting, or kept in memory."""


class _Reviewed(NamedTuple):
    page: bytes
    mistakes: list[StoredView]
    figures: dict[str, PlayedGame]


@dataclass
class _Job:
    done: int = 0
    total: int = 0
    outcome: bytes | CfsimError | None = None

    def report(self, done: int, total: int) -> None:
        self.done = done
        self.total = total


class Reviewing:
    def __init__(
        self, games: SavedGames, history: Document[History], background: Background
    ) -> None:
        self._games = games
        self._history = history
        self._background = background
        self._jobs: dict[tuple[int, Stamp], _Job] = {}
        self._lock = threading.Lock()

    def review(self, request: OfGame) -> Json:
        """Give a game's review, or else how far it has come. The first request starts it."""
        key = request.game, self._games.stamp(request.game)
        with self._lock:
            job = self._jobs.get(key) or self._start(*key)
            if isinstance(job.outcome, CfsimError):
                del self._jobs[key]  # so that it can be tried again
                raise job.outcome
        game = msgspec.Raw(job.outcome) if job.outcome else None
        return {"done": job.done, "total": job.total, "game": game}

    def waiting(self) -> int:
        with self._lock:
            return sum(job.outcome is None for job in self._jobs.values())

    def _start(self, number: int, stamp: Stamp) -> _Job:
        if len(self._jobs) >= MOST_REVIEWS:
            finished = [key for key, job in self._jobs.items() if job.outcome is not None]
            if not finished:
                raise BusyError
            del self._jobs[finished[0]]
        job = self._jobs[number, stamp] = _Job()
        future = self._background.submit(job.report, _review, self._games.path(number), number)
        future.add_done_callback(partial(self._finish, job, number))
        return job

    def _finish(self, job: _Job, number: int, future: Future[_Reviewed]) -> None:
        if future.cancelled():
            return
        try:
            reviewed = future.result()
        except CfsimError as error:
            job.outcome = error
            return
        try:
            with self._history.editing() as history:
                history.games |= reviewed.figures
                due = stored.now()
                for position in reviewed.mistakes:
                    history.exercises.setdefault(position.key, Exercise(position, due, number))
        except CfsimError as error:  # the review is still worth showing
            notice(f"Error: {error}")
        job.outcome = reviewed.page


def _review(report: Report, path: Path, number: int) -> _Reviewed:
    record, notes = read_game(path)
    review = SeatReview.of(record, 0, progress=report)
    onlooker = Onlooker(record.rules, names_for(len(record.seats)), 0, sees_final_hands=True)
    page = review_data(review, onlooker, notes.ends_in)
    page["seating"] = onlooker.seating(details_of(record))
    page["rules"] = title_in_words(record.rules)
    figures = {}
    if review.choices and not notes.is_branch:  # a branch repeats the choices of its game
        totals = review.totals
        figures[checksum(record.rounds[0].hands)] = PlayedGame(
            game=number,
            time=datetime.fromtimestamp(path.stat().st_mtime, UTC),
            points_lost=totals.points_lost,
            evidence=LevelEvidence.of(review.choices),
            habits={str(each.line): (each.times, each.points_lost) for each in totals.habits},
        )
    mistakes = [StoredView.of(move.judgement.view) for move in costliest(review.choices)]
    return _Reviewed(msgspec.json.encode(page), mistakes, figures)

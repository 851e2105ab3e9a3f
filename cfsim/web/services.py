"""All that the page can ask for, and the data folder behind it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import platformdirs

from cfsim.errors import CfsimError
from cfsim.files.formats import PRACTICE, PREFERENCES, REAL_TABLE
from cfsim.files.unfinished import check_can_create
from cfsim.files.writing import explaining
from cfsim.game.rules import SETS
from cfsim.reports.dominoes import faces
from cfsim.reports.scenes import Json
from cfsim.web.adviser import Adviser
from cfsim.web.background import Background
from cfsim.web.documents import Document
from cfsim.web.history import History
from cfsim.web.offers import MOST_PLAYERS, Offers, RulesChoice, Text
from cfsim.web.playing import OfGame, Playing
from cfsim.web.practising import Practising
from cfsim.web.progress import progress_in
from cfsim.web.real_table import RealTable, Sitting
from cfsim.web.refusals import BusyError
from cfsim.web.reviewing import Reviewing
from cfsim.web.saved_games import SavedGames

_PRIVATE = 0o700


class Preferences(msgspec.Struct):
    opponents: Annotated[list[Text], msgspec.Meta(min_length=1, max_length=MOST_PLAYERS - 1)] = (
        msgspec.field(default_factory=lambda: ["level:n=3"])
    )
    rules: RulesChoice = msgspec.field(default_factory=RulesChoice)
    tutor: bool = False
    faces: Literal["auto", "pips", "numerals"] = "auto"
    pace: Literal["slow", "normal", "fast"] = "normal"


def data_folder(given: str | None) -> Path:
    if given:
        return Path(given).expanduser().absolute()
    return platformdirs.user_data_path("cfsim", appauthor=False)


class Services:
    """`allowed` are strategies and rules files to offer, besides the levels and the presets."""

    def __init__(self, folder: Path, allowed: Sequence[str] = ()) -> None:
        self._offers = Offers(allowed)
        self.games = SavedGames(folder / "games", self._offers)
        with explaining(folder):
            folder.mkdir(_PRIVATE, parents=True, exist_ok=True)
            self.games.folder.mkdir(_PRIVATE, exist_ok=True)
            check_can_create(self.games.folder)
        self._preferences = Document(folder / "preferences.json", PREFERENCES, Preferences)
        self._history = Document(folder / "practice.json", PRACTICE, History)
        self._sitting = Document(folder / "real-table.json", REAL_TABLE, Sitting)
        self._background = Background()
        self._adviser = Adviser()
        self._reviewing = Reviewing(self.games, self._history, self._background)

    def calls(self) -> dict[str, Callable[..., object]]:
        playing = Playing(self.games, self._offers, self._adviser, self._review_soon)
        practising = Practising(self._history, self._offers, self._adviser)
        table = RealTable(self._sitting, self._offers, self._adviser)
        return {
            "start": self._start,
            "status": self._adviser.status,
            "preferences": self._save_preferences,
            "rules": self._offers.rules_in_words,
            "games": self.games.listed,
            "game/new": playing.new,
            "game/branch": playing.branch,
            "game/state": playing.state,
            "game/move": playing.move,
            "game/undo": playing.undo,
            "game/hint": playing.hint,
            "game/tutor": playing.tutor,
            "game/review": self._reviewing.review,
            "practice/next": practising.next,
            "practice/judge": practising.judge_ahead,
            "practice/answer": practising.answer,
            "practice/progress": self._progress,
            "table/load": table.load,
            "table/save": table.save,
            "table/advice": table.advice,
            "table/options": table.options,
            "table/turn": table.turn,
            "table/rounds": table.round_titles,
            "table/chances": table.chances,
        }

    def warm_up(self) -> None:
        """Get ready for the likeliest game, while the player is still choosing."""
        with suppress(CfsimError):  # the page will report it
            usual = self._preferences.read()
            players = len(usual.opponents) + 1
            self._adviser.prepare(self._offers.rules(usual.rules, players), players)

    def close(self) -> None:
        self._background.close()

    def _start(self) -> Json:
        preferences = self._preferences.read()
        return self._offers.described() | {"faces": faces(max(SETS)), "preferences": preferences}

    def _save_preferences(self, request: Preferences) -> None:
        self._preferences.replace(request)

    def _progress(self) -> Json:
        waiting = self._reviewing.waiting()
        return progress_in(self._history.read()) | {"reviewsWaiting": waiting}

    def _review_soon(self, number: int) -> None:
        with suppress(BusyError):  # it starts when it is asked for instead
            self._reviewing.review(OfGame(number))

"""The folder of saved games. Each file is in the format of `cfsim play`, with one more key."""

import json
import re
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import msgspec

from cfsim.errors import CfsimError, notice
from cfsim.files.documents import as_typed
from cfsim.files.settings import json_in
from cfsim.files.text import read_text
from cfsim.files.writing import write_whole
from cfsim.game.record import YOU, Record, as_stored
from cfsim.game.rules import Rules
from cfsim.notation.record_files import record_from
from cfsim.reports.scenes import Json
from cfsim.runs.human_game import HumanGame
from cfsim.strategies.interface.base import BaseStrategy
from cfsim.web.documents import Lock
from cfsim.web.offers import Offers, names_for, title_of
from cfsim.web.rule_form import title_in_words

_FILE_NAME = re.compile(r"game-([1-9]\d{0,8})\.json")
_KEPT_IN_MEMORY = 8

Stamp = tuple[int, int, int]


class PageNotes(msgspec.Struct):
    """What only the page needs of a game. Other commands ignore it."""

    revision: int = 0
    """Counts the changes, so that a request for an earlier position can be refused."""
    ends: list[tuple[int, int, int]] = []
    """For each tile that the player laid: its round, its index there, and the end it was put on."""
    is_branch: bool = False
    """Whether it started in the middle of another game."""

    def ends_in(self, round_number: int) -> dict[int, int]:
        return {index: end for number, index, end in self.ends if number == round_number}

    def forget_ends_from(self, round_number: int, index: int) -> None:
        self.ends = [each for each in self.ends if each[:2] < (round_number, index)]


class OpenGame:
    """A game that is over, or waits for the player."""

    def __init__(self, record: Record, opponents: Sequence[BaseStrategy], notes: PageNotes) -> None:
        self.notes = notes
        self.names = names_for(len(record.seats))
        with self._hiding_failures():
            self.human = HumanGame(record, opponents)
        self.let_opponents_play()

    @property
    def version(self) -> str:
        """Names the position. It depends on nothing hidden, and `cfsim play` changes it too."""
        game = self.human.game
        return f"{self.notes.revision}.{game.round}.{len(game.view(0).events)}"

    def let_opponents_play(self) -> None:
        with self._hiding_failures():
            while not self.human.game.is_over and self.human.game.seat != 0:
                self.human.play_opponent()

    def undo(self) -> None:
        with self._hiding_failures():
            self.human.undo()

    @contextmanager
    def _hiding_failures(self) -> Iterator[None]:
        """A strategy's failure names its hand, so only the terminal gets the message."""
        try:
            yield
        except CfsimError as error:
            notice(f"Error: {error}")
            raise CfsimError(
                "An opponent's strategy failed, so nothing was changed. The terminal has the "
                "details. Fix the strategy, and start cfsim web again."
            ) from None


class SavedGames:
    """The files are the truth. A game in memory is used only while its file is unchanged."""

    def __init__(self, folder: Path, offers: Offers) -> None:
        self.folder = folder
        self._offers = offers
        self._lock = Lock(folder.with_name(f".{folder.name}.lock"))
        self._open: OrderedDict[int, tuple[Stamp, OpenGame]] = OrderedDict()

    def add(self, record: Record, notes: PageNotes) -> int:
        """Save a new game, and give its number."""
        game = self._opened(record, notes)
        with self._lock.held():
            number = max(self._numbers(), default=0) + 1
            self._save(number, game)
        return number

    @contextmanager
    def reading(self, number: int) -> Iterator[OpenGame]:
        with self._lock.held():
            yield self._current(number)

    @contextmanager
    def changing(self, number: int) -> Iterator[OpenGame]:
        """Yield a game, and save it afterwards. After an error, it is as it was last saved."""
        with self._lock.held():
            game = self._current(number)
            try:
                yield game
                game.notes.revision += 1
                self._save(number, game)
            except BaseException:
                del self._open[number]
                raise

    def listed(self) -> list[Json]:
        """Summarise every game, the last one played first."""
        stamps = {number: self.stamp(number) for number in self._numbers()}
        newest_first = sorted(stamps, key=lambda number: (stamps[number][0], number), reverse=True)
        return [
            {"game": number, "time": stamps[number][0] // 10**6}
            | _summary(self.path(number), stamps[number])
            for number in newest_first
        ]

    def _current(self, number: int) -> OpenGame:
        stamp = self.stamp(number)
        if number not in self._open or self._open[number][0] != stamp:
            self._remember(number, stamp, self._opened(*read_game(self.path(number))))
        return self._open[number][1]

    def _opened(self, record: Record, notes: PageNotes) -> OpenGame:
        opponents = list(map(self._offers.saved_opponent, record.seats[1:]))
        return OpenGame(record, opponents, notes)

    def _save(self, number: int, game: OpenGame) -> None:
        stored = as_stored(game.human.record()) | {"web": msgspec.to_builtins(game.notes)}
        write_whole(self.path(number), json.dumps(stored) + "\n")
        self._remember(number, self.stamp(number), game)

    def _remember(self, number: int, stamp: Stamp, game: OpenGame) -> None:
        self._open[number] = stamp, game
        self._open.move_to_end(number)
        if len(self._open) > _KEPT_IN_MEMORY:
            self._open.popitem(last=False)

    def _numbers(self) -> list[int]:
        names = (_FILE_NAME.fullmatch(path.name) for path in self.folder.glob("*.json"))
        return [int(name[1]) for name in names if name]

    def path(self, number: int) -> Path:
        return self.folder / f"game-{number}.json"

    def stamp(self, number: int) -> Stamp:
        """Give a value that changes whenever the game's file does."""
        try:
            status = self.path(number).stat()
        except OSError:
            raise CfsimError(f"There is no game {number}. Choose one from the list.") from None
        return status.st_mtime_ns, status.st_size, status.st_ino


def read_game(path: Path) -> tuple[Record, PageNotes]:
    """Read a game without playing on, which needs none of its opponents."""
    stored = json_in(read_text(path), path)
    record = record_from(stored, None, path)
    if record.seats[0] != YOU or record.seed is None:
        raise CfsimError(f"{path} is not a game that you played. Open it with `cfsim replay`.")
    return record, as_typed(stored.get("web", {}), PageNotes, path)


class _RoundHeading(msgspec.Struct):
    scores: list[int] = []


class _Heading(msgspec.Struct):
    seats: list[str]
    totals: Annotated[list[int], msgspec.Meta(min_length=2)]
    rounds: list[_RoundHeading]
    rules: dict[str, Any] = {}
    web: PageNotes = msgspec.field(default_factory=PageNotes)


@lru_cache(maxsize=4096)
def _summary(path: Path, _: Stamp) -> Json:
    """Describe a game without checking its moves, which would make a long list slow."""
    try:
        game = msgspec.json.decode(read_text(path), type=_Heading)
        rules = Rules().replace(**game.rules)
    except (CfsimError, msgspec.DecodeError, RecursionError):
        return {"error": f"{path.name} is damaged. Restore it from a copy, or move it away."}
    return {
        "opponents": list(map(title_of, game.seats[1:])),
        "rules": title_in_words(rules),
        "totals": game.totals,
        "roundsPlayed": sum(bool(each.scores) for each in game.rounds),
        "rounds": rules.round_count,
        "isBranch": game.web.is_branch,
    }

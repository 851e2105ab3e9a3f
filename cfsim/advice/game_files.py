"""Gathering the games of a review: which files, in what order, and who is reviewed in each."""

import re
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from cfsim.advice.sheets import Sheet
from cfsim.advice.sources import game_in
from cfsim.errors import Argument, CfsimError
from cfsim.files.text import FilePath, read_text
from cfsim.game.presets import RulesLike
from cfsim.game.record import YOU, Record
from cfsim.notation.scoresheets import is_scoresheet
from cfsim.storage.keepers import FINDING
from cfsim.storage.store import MANIFEST
from cfsim.words import listed

_GAME_SUFFIXES = ".json", ".txt"
_PRONOUNS = YOU, "me", "i"


def is_pronoun(name: str) -> bool:
    """Say whether a player's name stands for the person who asks for the review."""
    return name.casefold() in _PRONOUNS


def is_stored_result(path: FilePath) -> bool:
    return any((Path(path).expanduser() / name).exists() for name in (MANIFEST, FINDING))


def is_folder_of_games(path: FilePath) -> bool:
    return Path(path).expanduser().is_dir() and not is_stored_result(path)


def game_from(source: object, rules: RulesLike, changes: Sequence[str] = ()) -> Record | Sheet:
    if isinstance(source, Record):
        return source
    if not isinstance(source, str | PathLike):
        raise CfsimError(
            f"A review needs a game, not a {type(source).__name__}. Give result.replay(0), "
            "game.record(), the path of a scoresheet, a saved game or a folder, or a list of them."
        )
    if is_stored_result(source):
        raise CfsimError(
            f"{source} is a stored result, not a game. Save one of its games with "
            "`cfsim replay`, or take it with cfsim.load(path).replay(0)."
        )
    return game_in(source, rules, changes)


def in_order(sources: Sequence[object]) -> Sequence[object]:
    """Keep the order given, unless it is a shell's, which puts game-10 before game-2."""
    paths = [str(each) for each in sources if isinstance(each, str | PathLike)]
    is_numbered_series = len({re.sub(r"\d+", "0", path) for path in paths}) == 1
    # Most locales ignore punctuation when they sort.
    shell_orders = sorted(paths), sorted(paths, key=lambda path: re.sub(r"\W", "", path))
    if len(paths) == len(sources) and is_numbered_series and paths in shell_orders:
        return sorted(paths, key=_natural_order)
    return sources


def files_in(folder: FilePath) -> list[Path]:
    """List a folder's games by name. Subfolders, hidden files and backups are left out."""
    try:
        entries = list(Path(folder).expanduser().iterdir())
    except OSError as error:
        raise CfsimError(f"Cannot read {folder}: {error.strerror}. Check the path.") from None
    files = sorted(filter(_may_be_a_game, entries), key=_natural_order)
    if not files:
        raise CfsimError(f"{folder} holds no saved game or scoresheet. Is it the right folder?")
    return files


def _may_be_a_game(path: Path) -> bool:
    if path.name.startswith(".") or path.name.endswith(("~", ".bak", ".html")):
        return False
    if path.exists() and not path.is_file():
        return False
    if path.suffix.lower() in _GAME_SUFFIXES:
        return True
    try:
        return is_scoresheet(read_text(path))
    except CfsimError:
        return False


def _natural_order(path: FilePath) -> tuple[list[str | int], str]:
    without_suffix = str(path).removesuffix(Path(path).suffix)
    parts = re.split(r"(\d+)", without_suffix.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], str(path)


def own_seat(game: Record | Sheet) -> int | None:
    """Find the writer of a scoresheet, or the human player of a saved game."""
    if isinstance(game, Sheet):
        return game.me
    return game.seats.index(YOU) if YOU in game.seats else None


def common_player(games: Iterable[Record | Sheet]) -> str | None:
    """Name the player to review in games that have no `own_seat`. Refuse to mix two people."""
    games = list(games)
    sheets = [game for game in games if isinstance(game, Sheet)]
    writers = {sheet.names[sheet.me].casefold(): sheet.names[sheet.me] for sheet in sheets}
    candidates = [name for name in writers.values() if not is_pronoun(name)]
    others = [game.names for game in games if own_seat(game) is None]
    if not candidates and len(others) < len(games):
        return YOU
    if not candidates and others:
        candidates = [name for name in others[0] if all(name in names for names in others)]
        if all(names[0] == others[0][0] for names in others):  # seat 0, as for a single game
            candidates = candidates[:1]
        candidates = candidates or sorted({name for names in others for name in names})
    if len(candidates) > 1:
        raise CfsimError(
            f"These games could be reviewed for {listed(candidates, 'or')}. Say whom, as in ",
            Argument("seat", candidates[0]),
            ".",
        )
    return candidates[0] if candidates else None

"""`load`: anything that cfsim stored."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from cfsim.calls import public_call
from cfsim.errors import Argument, CfsimError
from cfsim.experiments.compare import Comparison, ComparisonData
from cfsim.experiments.contests.outcome import Feedback
from cfsim.experiments.explain.explanation import Explanation, ExplanationData, stored_choices
from cfsim.experiments.ranking import Ranking, RankingData
from cfsim.experiments.stored_games import stored_games
from cfsim.experiments.sweep import Sweep, SweepData
from cfsim.experiments.tournament import Tournament, TournamentData
from cfsim.experiments.unfinished import unfinished
from cfsim.files.documents import as_typed
from cfsim.files.settings import json_in
from cfsim.files.text import FilePath, checked_path, read_text
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.record import Record
from cfsim.notation.record_files import record_from
from cfsim.notation.scoresheets import is_scoresheet
from cfsim.results.finding import Experiment, ExperimentData
from cfsim.results.result import Result
from cfsim.results.sources import Source
from cfsim.storage import upgrades
from cfsim.storage.contests import StoredContest, counted_tables, stored_contest
from cfsim.storage.keepers import FINDING, read_experiment, table_folder
from cfsim.storage.store import Store
from cfsim.strategies.lookup.finder import Strategies

_KINDS: dict[str, tuple[Callable[..., Experiment[Any]], type[ExperimentData]]] = {
    "compare": (Comparison, ComparisonData),
    "explain": (Explanation, ExplanationData),
    "ranking": (Ranking, RankingData),
    "sweep": (Sweep, SweepData),
    "tournament": (Tournament, TournamentData),
}
"""The result class and data class of each kind of experiment, by its stored name."""


@public_call
def load(path: FilePath, strategies: Strategies | None = None, *, rules: RulesLike = None) -> Any:
    """Open a stored result or a saved game. Loading never runs stored code.

    Parameters
    ----------
    path : path
        A folder that was written with ``out=``, or a game's file from `Record.save`.
    strategies : list, dict or str, optional
        Your own Python strategies, if the stored games used any. They are needed only for what
        requires playing the games again, such as `Result.rounds` and `Result.replay`, and not if
        the run was slow enough to store its choices.
    rules : Rules, str, dict or path, optional
        The rules for a game's file that does not state its own.

    Returns
    -------
    Result, Comparison, Tournament, Ranking, Sweep, Explanation or Record
        The same kind of object that was stored. An experiment that failed or was killed gives a
        partial result, whose ``summary()`` has the games of each table so far.

    Raises
    ------
    CfsimError
        If the path does not exist, or what it holds is damaged or comes from a newer cfsim.

    Examples
    --------
    >>> played = cfsim.simulate(["greedy", "random"], games=100, seed=1, out="duel")
    >>> cfsim.load("duel").summary().equals(played.summary())
    True
    """
    place = checked_path(path)
    if not place.exists():
        raise CfsimError(
            f"{place} does not exist. Give the path of a result written with ", Argument("out"), "."
        )
    if place.is_file():
        return _load_game(place, rules)
    if not (place / FINDING).exists():
        return _load_run(Store.open(place), strategies)
    if contest := stored_contest(place):
        return _load_contest(place, contest, strategies)
    stored, stores = read_experiment(place)
    if stored.kind not in _KINDS:
        raise CfsimError(f"{place} holds a {stored.kind}, from a newer cfsim. Upgrade to open it.")
    if stored.finding is None:
        return unfinished(place, stored, stores, strategies)
    result, schema = _KINDS[stored.kind]
    data = as_typed(stored.finding, schema, place / FINDING)
    counted = {table_folder(place, number): each for number, each in enumerate(stored.counted)}
    tables = stored_games(counted, strategies)
    if isinstance(data, ExplanationData):
        return Explanation(data, tables, partial(stored_choices, place, strategies, data.games))
    finding = result(data, tables)
    finding.command = upgrades.command(stored.finding, place, stored.one_table_a_setting)
    return finding


def _load_contest(
    folder: Path, stored: StoredContest, strategies: Strategies | None
) -> Tournament | Ranking:
    if stored.finding is None:
        raise CfsimError(
            f"The contest in {folder} has no result yet. Continue it with ",
            Argument("resume", True),
            ".",
        )
    tables = stored_games(counted_tables(folder, stored), strategies)
    source = folder / FINDING
    feedback = partial(as_typed, stored.feedback, list[Feedback], source)
    if "field" in stored.finding:
        return Ranking(as_typed(stored.finding, RankingData, source), tables, feedback)
    return Tournament(as_typed(stored.finding, TournamentData, source), tables, feedback)


def _load_game(file: Path, rules: RulesLike) -> Record:
    if file.suffix == ".parquet" or file.name.startswith("_"):
        raise CfsimError(
            f"{file} is only one part of a stored result. Give its folder, {file.parent}."
        )
    text = read_text(file)
    if is_scoresheet(text):
        raise CfsimError(f"{file} is a scoresheet, not a whole game. Use `cfsim review`.")
    return record_from(json_in(text, file), None if rules is None else find_rules(rules), file)


def _load_run(store: Store, strategies: Strategies | None) -> Result:
    source = Source(store.manifest.setup, None, store)
    if strategies is not None and not source.has_all_choices:
        source.match = store.manifest.match(strategies)
    store.check(source.available_backend)
    tally, seconds = store.totals()
    tally = upgrades.tally(tally, source.setup, source.available_backend)
    return Result(source, tally, seconds, interrupted=tally.deals < store.manifest.deals_wanted)

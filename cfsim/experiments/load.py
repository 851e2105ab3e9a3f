"""`load`: anything that cfsim stored."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from cfsim.errors import Argument, CfsimError
from cfsim.experiments.compare import Comparison, ComparisonData
from cfsim.experiments.explain.explanation import Explanation, ExplanationData, stored_choices
from cfsim.experiments.ranking import Ranking, RankingData
from cfsim.experiments.sweep import Sweep, SweepData
from cfsim.experiments.tournament import Tournament, TournamentData
from cfsim.experiments.unfinished import unfinished
from cfsim.files.documents import as_typed
from cfsim.files.settings import json_in
from cfsim.files.text import FilePath, read_text
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.record import Record
from cfsim.notation.record_files import record_from
from cfsim.notation.scoresheets import is_scoresheet
from cfsim.results.finding import Experiment, ExperimentData
from cfsim.results.result import Result
from cfsim.results.sources import Source
from cfsim.storage import upgrades
from cfsim.storage.keepers import FINDING, read_experiment
from cfsim.storage.store import Store
from cfsim.strategies.lookup.finder import Strategies

_KINDS: dict[str, tuple[Callable[[Any], Experiment[Any]], type[ExperimentData]]] = {
    "compare": (Comparison, ComparisonData),
    "explain": (Explanation, ExplanationData),
    "ranking": (Ranking, RankingData),
    "sweep": (Sweep, SweepData),
    "tournament": (Tournament, TournamentData),
}
"""By the name that is stored, an experiment's result and its data."""


def load(path: FilePath, strategies: Strategies | None = None, *, rules: RulesLike = None) -> Any:
    """Open what `out=` or `Record.save` wrote: a run's or an experiment's result, or a Record.

    Loading never runs code. To replay a run's games or see its rounds, give those of its
    `strategies` that are code. `rules` serves a game record that does not carry its own.
    """
    place = Path(path).expanduser()
    if not place.exists():
        raise CfsimError(
            f"There is no {place}. Give the path of a result written with ", Argument("out"), "."
        )
    if place.is_file():
        return _load_game(place, rules)
    if not (place / FINDING).exists():
        return _load_run(Store.open(place), strategies)
    stored, tables = read_experiment(place)
    if stored.kind not in _KINDS:
        raise CfsimError(f"{place} holds a {stored.kind}, from a newer cfsim. Upgrade to open it.")
    if stored.finding is None:
        return unfinished(place, stored, tables)
    result, schema = _KINDS[stored.kind]
    data = as_typed(stored.finding, schema, place / FINDING)
    if isinstance(data, ExplanationData):
        return Explanation(data, partial(stored_choices, place, strategies, data.games))
    finding = result(data)
    finding.command = upgrades.command(stored.finding, place)
    return finding


def _load_game(file: Path, rules: RulesLike) -> Record:
    if file.suffix == ".parquet" or file.name.startswith("_"):
        raise CfsimError(f"{file} is one part of a result. Give its folder, {file.parent}.")
    text = read_text(file)
    if is_scoresheet(text):
        raise CfsimError(f"{file} is a scoresheet, not a whole game. Use `cfsim review`.")
    return record_from(json_in(text, file), None if rules is None else find_rules(rules), file)


def _load_run(store: Store, strategies: Strategies | None) -> Result:
    source = Source(store.manifest.setup, None, store)
    if strategies is not None:
        source.match = store.manifest.match(strategies)
    store.check(source.backend_at_hand)
    tally, seconds = store.totals()
    tally = upgrades.tally(tally, source.setup, source.backend_at_hand)
    return Result(source, tally, seconds, interrupted=tally.deals < store.manifest.deals_wanted)

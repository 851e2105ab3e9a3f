"""`load`: anything that cfsim stored."""

from pathlib import Path
from typing import Any

from cfsim.errors import CfsimError
from cfsim.experiments.bench import EXPERIMENT, check_tables, read_experiment
from cfsim.experiments.comparison import Comparison
from cfsim.experiments.sweeps import Sweep
from cfsim.experiments.tournaments import Tournament
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.reenacting import record_from
from cfsim.reading import FilePath, read_json
from cfsim.runs.simulation import load_run
from cfsim.strategies.finding import Strategies


def load(path: FilePath, strategies: Strategies | None = None, *, rules: RulesLike = None) -> Any:
    """What `out=` or `Record.save` wrote: a Result, Comparison, Tournament, Sweep or Record.

    Loading never runs code. To replay a run's games or see its rounds, give those of its
    `strategies` that are code. `rules` serves a game record that does not carry its own.
    """
    place = Path(path).expanduser()
    if not place.exists():
        raise CfsimError(f"There is no {place}. Give the path of a result written with --out.")
    if place.is_file():
        if place.suffix == ".parquet" or place.name.startswith("_"):
            raise CfsimError(f"{place} is one part of a result. Give its folder, {place.parent}.")
        return record_from(read_json(place), None if rules is None else find_rules(rules), place)
    if not (place / EXPERIMENT).exists():
        return load_run(place, strategies)
    stored = read_experiment(place)
    if stored["finding"] is None:
        raise CfsimError(f"The {stored['kind']} in {place} is unfinished. Go on with --resume.")
    check_tables(place, stored)
    kinds = {kind._kind: kind for kind in (Comparison, Tournament, Sweep)}
    return kinds[stored["kind"]](stored["finding"])

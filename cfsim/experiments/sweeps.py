"""`sweep`: one comparison across table sizes, house rules or parameters, on common deals."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from itertools import cycle, islice, product
from typing import TYPE_CHECKING, Any

from cfsim.errors import CfsimError, suggestion
from cfsim.experiments.bench import Experiment, Shelf
from cfsim.experiments.best_values import GroupedWins, best_values, in_words
from cfsim.game.game import MOST_GAMES
from cfsim.game.presets import RulesLike, find_rules, rules_title
from cfsim.game.rules import MOST_PLAYERS, SETTINGS, Rules
from cfsim.reading import FilePath, plain_name, whole_number
from cfsim.runs.figures import Figures
from cfsim.runs.match import Match, address_of, distinct_labels, identity
from cfsim.runs.presenting import (
    INTERVALS,
    MARGIN,
    Panels,
    Table,
    estimate_in,
    frame_of,
    percent,
    points,
)
from cfsim.runs.setup import command_line
from cfsim.runs.wording import clear_best
from cfsim.strategies.base import Strategy
from cfsim.strategies.finding import Strategies, find_strategies, typed_value

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

MOST_POINTS = 1000


class Sweep(Experiment):
    """Made by `cfsim.sweep`."""

    _kind = "sweep"

    def summary(self) -> pd.DataFrame:
        """By each thing swept and by strategy: win_rate, margin and mean_score, with intervals."""
        rows = [point["at"] | row for point in self._data["points"] for row in point["strategies"]]
        return frame_of(rows, *self._data["over"], "strategy")

    def plot(self, ax: Panels = None) -> Figure:
        """Win rates and margins across the sweep."""
        from cfsim.plots import experiments

        return experiments.sweep_figure(self._data, ax)

    def _conditions(self) -> str:
        rules = f"{rules_title(self.rules)} but for each setting"
        return f"{self._games_played()} in all, {rules}, seed {self.seed}"

    def _tables(self) -> list[Table]:
        found = self._data["points"]
        has_repeats = any(max(point.get("seats", {"": 1}).values()) > 1 for point in found)
        rows = [
            [
                point["title"] if row is point["strategies"][0] else "",
                row["name"],
                *([str(point["seats"][row["name"]])] if has_repeats else []),
                percent(estimate_in(row, "win_rate")),
                points(estimate_in(row, "margin"), "+"),
            ]
            for point in found
            for row in point["strategies"]
        ]
        headers = ["setting", "strategy", *(["seats"] if has_repeats else []), "win rate", "margin"]
        return [Table(headers, rows, note=f"{INTERVALS} Figures are per seat.\n{MARGIN}")]


def sweep(
    strategies: Strategies,
    over: Mapping[str, Iterable[Any]],
    games: int | float | str = 100_000,
    *,
    field: Strategies | None = None,
    seed: int | str | None = None,
    rules: RulesLike = None,
    keep_order: bool = False,
    threads: int | str | None = None,
    python: bool = False,
    out: FilePath | None = None,
    resume: bool = False,
    client: Any = None,
    progress: bool = False,
) -> Sweep:
    """Play `games` games at every combination of the values in `over`.

    A key is a rule, "players" or a strategy's parameter: "keep", or "block-with-chickie:keep"
    where several have one of that name. To fill a table of "players" the `field` repeats, or
    without one the `strategies` do. The other options are `simulate`'s.
    """
    count = whole_number(games, "games", 1, MOST_GAMES)
    own, others = find_strategies(strategies), find_strategies(field or [])
    seated, rules, axes = own + others, find_rules(rules), _axes(over)
    shelf = Shelf("sweep", out, resume, seed)
    grid = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    fixed = len(own) if others else 0
    tables = [_table_at(point, seated, fixed, rules) for point in grid]
    matches = [Match.seat(*t, shelf.seed, keep_order=keep_order, python=python) for t in tables]
    distinct = list({identity(each): each for each in seated}.values())
    label_of = dict(zip(map(identity, distinct), distinct_labels(distinct), strict=True))
    names = [label_of[identity(each)] for each in seated]
    place_of = {key: _owner(seated, key) for key in axes if _is_parameter(key)}
    wins = [GroupedWins(match.setup) for match in matches]
    found: list[dict[str, Any]] = []
    with shelf.bench(matches, count * len(grid), threads, client, progress) as bench:
        try:
            for index, (point, match) in enumerate(zip(grid, matches, strict=True)):
                watch = wins[index].add if place_of else None
                figures = Figures(
                    match.setup, bench.tally(index, match.setup.deals_for(count), watch)
                )
                found.append(_point(point, figures, names, len(grid)))
        except KeyboardInterrupt:
            if not found:
                raise
        words = ["sweep", "--strategies", ",".join(map(address_of, own)), "--games", count]
        words += ["--field", ",".join(map(address_of, others))] if others else []
        contests = best_values(grid[: len(found)], wins, place_of, names)
        for key, values in axes.items():
            words += ["--over", f"{key}={','.join(map(str, values))}"]
        data = {
            "games": sum(point["games"] for point in found),
            "seed": shelf.seed,
            "rules": rules.to_dict(),
            "interrupted": len(found) < len(grid),
            "over": list(axes),
            "points": found,
            "best_values": contests,
            "verdict": "\n".join([_verdict(found), *map(in_words, contests)]),
            "command": command_line(words, shelf.seed, rules, keep_order),
        }
        shelf.write(result := Sweep(data))
    return result


def _axes(over: Mapping[str, Iterable[Any]]) -> dict[str, list[Any]]:
    if not isinstance(over, Mapping) or not over:
        raise CfsimError("Say what to sweep, as in --over toes=2,3 or over={'toes': [2, 3]}.")
    axes = {}
    for key, values in over.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            values = [value for value in str(values).split(",") if value.strip()]
        plain = [getattr(v, "item", lambda v=v: v)() for v in islice(values, MOST_POINTS + 1)]
        axes[key.strip()] = [typed_value(value) for value in plain]
    if not 1 <= math.prod(map(len, axes.values())) <= MOST_POINTS:
        raise CfsimError(f"A sweep has 1 to {MOST_POINTS:,} points. Change the lists of values.")
    return axes


def _table_at(
    point: dict[str, Any], seated: list[Strategy], fixed: int, rules: Rules
) -> tuple[list[Strategy], Rules]:
    """The first `fixed` strategies have one seat each, and the rest repeat."""
    players, changes = len(seated), {}
    for key, value in point.items():
        if plain_name(key) == "players":
            players = whole_number(value, "players", max(len(seated), 2), MOST_PLAYERS)
        elif plain_name(key, "_") in SETTINGS:
            changes[key] = value
        else:
            seated = _with_parameter(seated, key, value)
    table = [*seated[:fixed], *islice(cycle(seated[fixed:]), players - fixed)]
    return table, rules.replace(**changes)


def _is_parameter(key: str) -> bool:
    return plain_name(key) != "players" and plain_name(key, "_") not in SETTINGS


def _with_parameter(seated: list[Strategy], key: str, value: Any) -> list[Strategy]:
    owner, change = identity(seated[_owner(seated, key)]), {key.rpartition(":")[2]: value}
    return [each.with_params(**change) if identity(each) == owner else each for each in seated]


def _owner(seated: list[Strategy], key: str) -> int:
    """The place of the first with this parameter. Another with other values stays the opponent."""
    owner, _, name = key.rpartition(":")
    owners = [
        each
        for each in seated
        if plain_name(name) in map(plain_name, each.params)
        and plain_name(owner) in ("", plain_name(each.name))
    ]
    if not owners:
        known = ["players", *SETTINGS, *(name for each in seated for name in each.params)]
        raise CfsimError(f"There is no rule or parameter '{key}'. {suggestion(name, known)}")
    if len({each.name for each in owners}) > 1:
        raise CfsimError(f"Several strategies have '{name}'. Say which: {owners[0].name}:{name}.")
    return seated.index(owners[0])


def _point(
    point: dict[str, Any], figures: Figures, names: list[str], points: int
) -> dict[str, Any]:
    setup = figures.setup
    rows = [
        row | {"name": names[setup.table.index(entrant)]}
        for entrant, row in enumerate(figures.summary())
    ]
    best, rival = clear_best(figures, comparisons=points)
    return {
        "at": {
            key: str(v) if isinstance(v, Mapping) or v is None else v for key, v in point.items()
        },
        "title": ", ".join(f"{key}={value}" for key, value in point.items()),
        "games": figures.tally.deals * setup.players,
        "seats": {row["name"]: setup.seats_of(entrant) for entrant, row in enumerate(rows)},
        "strategies": rows,
        "best": rows[best]["name"] if rival is None and len(rows) > 1 else None,
    }


def _verdict(found: list[dict[str, Any]]) -> str:
    sentences = []
    for best in dict.fromkeys(point["best"] for point in found):
        titles = [point["title"] for point in found if point["best"] == best]
        where = "at every setting" if len(titles) == len(found) else f"at {'; '.join(titles)}"
        sentences.append(f"{'Too close to call' if best is None else f'{best} is best'} {where}.")
    return " ".join(sentences)

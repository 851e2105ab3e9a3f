"""`compare`: play until it is clear which of two strategies is better, or that neither is."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from cfsim.experiments.bench import Bench, Experiment, Shelf
from cfsim.game.game import MOST_GAMES
from cfsim.game.presets import RulesLike, find_rules, rules_title
from cfsim.game.rules import Rules
from cfsim.reading import FilePath, fraction, whole_number
from cfsim.runs.batches import split
from cfsim.runs.match import Match, address_of, distinct_labels
from cfsim.runs.presenting import MARGIN, Panels, Table, estimate_in, frame_of, percent, points
from cfsim.runs.setup import command_line
from cfsim.runs.wording import points_clause
from cfsim.stats.intervals import Estimate, Moments, mean_interval, rate_interval
from cfsim.stats.stopping import confidence_sequence, looks
from cfsim.strategies.base import Strategy
from cfsim.strategies.finding import Strategies, StrategyLike, find_strategies, find_strategy

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_DEALS_AT_ONCE = 2**18


class Comparison(Experiment):
    """Made by `cfsim.compare`. Leads are the first strategy's over the second."""

    _kind = "compare"

    def __init__(self, data: dict[str, Any]) -> None:
        super().__init__(data)
        self.outcome: str = data["outcome"]
        """"a", "b", "equal" (within the tolerance) or "undecided"."""
        self.winner: str | None = data["winner"]
        self.win_rate_lead = estimate_in(data, "win_rate_lead")
        self.margin_lead = estimate_in(data, "margin_lead")
        """In points a game. With no field it is simply the first strategy's margin."""

    def summary(self) -> pd.DataFrame:
        """By strategy: win_rate and margin, each with `_low` and `_high`."""
        return frame_of(self._data["strategies"], "strategy")

    def plot(self, ax: Panels = None) -> Figure:
        """The lead in win rate, with its interval narrowing as the games go on."""
        from cfsim.plots import experiments

        return experiments.comparison_figure(self._data, ax)

    def _conditions(self) -> str:
        field = self._data["field"]
        against = f"each against {', '.join(field)}" if field else "head to head"
        return f"{self._games_played()}, {against}, {rules_title(self.rules)}, seed {self.seed}"

    def _tables(self) -> list[Table]:
        a, b = self._data["strategies"]
        rows = [
            [s["name"], percent(estimate_in(s, "win_rate")), points(estimate_in(s, "margin"), "+")]
            for s in (a, b)
        ]
        rows.append(
            ["the first's lead", percent(self.win_rate_lead, "+"), points(self.margin_lead, "+")]
        )
        sure = f"{100 * (1 - self._data['error']):g}%"
        note = f"Brackets hold {sure} intervals, which allow for having stopped early.\n{MARGIN}"
        return [Table(["strategy", "win rate", "margin"], rows, note=note)]


class Pairing:
    """Two strategies on the same deals: head to head, or each in the same seat against a field."""

    def __init__(
        self,
        pair: Sequence[Strategy],
        field: Sequence[Strategy],
        rules: Rules,
        seed: int,
        **how: bool,
    ) -> None:
        tables = [[each, *field] for each in pair] if field else [pair]
        self.matches = [Match.seat(t, rules, seed, apart=1 if field else 2, **how) for t in tables]
        self.setup, self.labels = self.matches[0].setup, distinct_labels(pair)
        self.games_a_deal = self.setup.players * len(tables)
        self.deals = 0
        self._sums: dict[str, Moments] = {}

    def play_to(self, deals: int, bench: Bench) -> None:
        players, sums = self.setup.players, defaultdict(Moments, self._sums)
        for part in split(range(self.deals, deals), _DEALS_AT_ONCE):
            found = [bench.by_deal(index, part) for index in range(len(self.matches))]
            has_field = len(found) == 2
            wins, margins = ([f[k][0] for f in found] if has_field else found[0][k] for k in (0, 1))
            for name, (a, b), scale in (
                ("win_rate", wins, players * self.setup.win_unit),
                ("margin", margins, players * (players - 1)),
            ):
                lead = a - b if has_field or name == "win_rate" else a
                for key, values in (f"{name}_0", a), (f"{name}_1", b), (f"{name}_lead", lead):
                    sums[key] += Moments.of(values, scale)
        self._sums, self.deals = sums, deals

    def estimate(self, key: str, error: float, *, sequential: bool = True) -> Estimate:
        moments, largest = self._sums[key], self.setup.largest_score
        if key.startswith("margin"):
            least, most, surprise = -2.0 * largest, 2.0 * largest, largest / 30
        else:
            least, most, surprise = (-1.0, 1.0, 1.0) if key.endswith("lead") else (0.0, 1.0, 0.5)
        if sequential:
            return confidence_sequence(moments, least, most, error, surprise)
        if key.startswith("margin"):
            return mean_interval(moments, least, most, error)
        return rate_interval(moments, least, most, error, events=self.setup.players)

    def figures(self, error: float, *, sequential: bool = True) -> dict[str, Any]:
        def named(name: str, suffix: object = "") -> dict[str, float]:
            return self.estimate(f"{name}{suffix}", error, sequential=sequential).named(name)

        strategies = [
            {"name": label} | named("win_rate", f"_{side}") | named("margin", f"_{side}")
            for side, label in enumerate(self.labels)
        ]
        return {"strategies": strategies, **named("win_rate_lead"), **named("margin_lead")}


def compare(
    a: StrategyLike,
    b: StrategyLike,
    *,
    field: Strategies | None = None,
    error: float | str = 0.05,
    tolerance: float | str = 0.01,
    max_games: int | float | str = 10_000_000,
    seed: int | str | None = None,
    rules: RulesLike = None,
    keep_order: bool = False,
    threads: int | str | None = None,
    python: bool = False,
    out: FilePath | None = None,
    resume: bool = False,
    client: Any = None,
    progress: bool = False,
) -> Comparison:
    """Play until one wins more often, or their win rates are known to differ by under `tolerance`.

    The chance of a wrong verdict is at most `error`. With a `field`, each takes the same seat and
    deals against it; without, they play each other. The other options are `simulate`'s.
    """
    error, tolerance = fraction(error, "The error rate"), fraction(tolerance, "The tolerance")
    limit = whole_number(max_games, "max-games", 1, MOST_GAMES)
    pair, others = [find_strategy(a), find_strategy(b)], find_strategies(field or [])
    shelf, rules = Shelf("compare", out, resume, seed), find_rules(rules)
    pairing = Pairing(pair, others, rules, shelf.seed, keep_order=keep_order, python=python)
    history: list[dict[str, float]] = []
    outcome, interrupted = "undecided", False
    with shelf.bench(pairing.matches, None, threads, client, progress) as bench:
        try:
            for deals in looks(max(limit // pairing.games_a_deal, 1)):
                pairing.play_to(deals, bench)
                lead = pairing.estimate("win_rate_lead", error)
                history.append({"games": deals * pairing.games_a_deal, **lead.named("lead")})
                if (outcome := _outcome(lead, tolerance)) != "undecided":
                    break
        except KeyboardInterrupt:
            if not pairing.deals:
                raise
            interrupted = True
        words = ["compare", *map(address_of, pair), "--error", error, "--tolerance", tolerance]
        words += [
            "--max-games",
            limit,
            *["--field", ",".join(map(address_of, others))] * bool(others),
        ]
        data = {
            "outcome": outcome,
            "winner": dict(zip("ab", pairing.labels, strict=True)).get(outcome),
            "games": pairing.deals * pairing.games_a_deal,
            "deals": pairing.deals,
            "seed": shelf.seed,
            "rules": rules.to_dict(),
            "field": [other.label for other in others],
            "error": error,
            "tolerance": tolerance,
            "interrupted": interrupted,
            **pairing.figures(error),
            "looks": history,
            "command": command_line(words, shelf.seed, rules, keep_order),
        }
        shelf.write(comparison := Comparison(data | {"verdict": _verdict(data)}))
    return comparison


def _outcome(lead: Estimate, tolerance: float) -> str:
    if lead.sign:
        return "a" if lead.sign > 0 else "b"
    return "equal" if -tolerance < lead.low and lead.high < tolerance else "undecided"


def _verdict(data: dict[str, Any]) -> str:
    a, b = (side["name"] for side in data["strategies"])
    wins, margin = estimate_in(data, "win_rate_lead"), estimate_in(data, "margin_lead")
    games = f"{data['games']:,} games"
    if data["outcome"] == "b":
        a, b, wins, margin = b, a, -wins, -margin
    if data["winner"] is not None:
        lead = f"it leads in win rate by {percent(wins, unit='')} percentage points"
        return f"{a} is better than {b}: {lead}{points_clause(margin)} That took {games}."
    if data["outcome"] == "equal":
        tolerance = f"{100 * data['tolerance']:g}"
        text = f"{a} and {b} differ by less than the tolerance of {tolerance} in 100 games won."
        text += f" That took {games}."
    else:
        text = f"Undecided after {games}: either may be better. More games will tell."
    if margin.sign:
        ahead, size = (a, margin) if margin.sign > 0 else (b, -margin)
        text += f" In points, {ahead} is ahead by {points(size)} a game."
    return text

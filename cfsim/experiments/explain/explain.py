"""`explain`: the gap between two strategies, split among the choices on which they differ."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np

from cfsim.experiments.contest import Contest
from cfsim.experiments.driver import Driver
from cfsim.experiments.explain.examples import example_of
from cfsim.experiments.explain.explanation import (
    Explanation,
    ExplanationData,
    Group,
    Share,
)
from cfsim.experiments.explain.frames import ChoiceSource
from cfsim.experiments.explain.situations import Situation, situations_in
from cfsim.experiments.explain.suggesting import suggest as find_suggestion
from cfsim.experiments.explain.suggesting import suggestion_path
from cfsim.experiments.explain.sums import WorthSums
from cfsim.experiments.explain.worths import Choices
from cfsim.experiments.options import StoredOptions, checked
from cfsim.files.text import FilePath
from cfsim.files.values import whole_number
from cfsim.game import chance
from cfsim.game.game import MOST_GAMES
from cfsim.runs import scores
from cfsim.runs.batches import Batch, Detail
from cfsim.runs.choosing import require_side_by_side
from cfsim.runs.match import Match, addresses
from cfsim.runs.scores import Measure
from cfsim.stats.intervals import Estimate, mean_interval
from cfsim.stats.paired import PairedSums
from cfsim.storage.keepers import ExperimentFolder
from cfsim.strategies.lookup import Finder, Strategies, StrategyLike

_FINDING_SEED = 1
_MOST_FOUND_IN = 120_000  # choices, in which situations are looked for
_GAMES = {"vector": 50_000, "costly": 2000, "searching": 40}
_MOST_KEPT = 150_000  # choices


def explain(
    a: StrategyLike,
    b: StrategyLike,
    field: Strategies | None = None,
    games: int | float | str | None = None,
    *,
    suggest: FilePath | None = None,
    overwrite: bool = False,
    keep_order: bool = False,
    **options: Unpack[StoredOptions],
) -> Explanation:
    """Split A's margin less B's, in the same seat on the same deals, among their choices.

    field: the other seats; by default one, which is B.
    games: 50,000 by default, and fewer for slow strategies.
    suggest: a .py file to write, with B and the few rules that recover most of the gap.
    overwrite: replace that file.
    keep_order, options: as in `simulate`, but for `python`.
    """
    finder = Finder()
    pair = [finder.one(a), finder.one(b)]
    others = finder.many(field or []) or pair[1:]
    count = None if games is None else whole_number(games, "games", 1, MOST_GAMES)
    path = None if suggest is None else suggestion_path(suggest, pair[1], overwrite=overwrite)
    keeper_at = partial(ExperimentFolder, "explain")
    driver = Driver(checked(options, StoredOptions), keeper_at, keep_order=keep_order)
    contest = Contest(driver, pair, others)
    for table in contest.tables:
        require_side_by_side(table.match)
    source = ChoiceSource(contest.tables[0].match, pair[1])
    backend = source.backend()
    is_searching = any(each.searches for each in (*pair, *others))
    count = (
        count or _GAMES["searching" if is_searching else "vector" if backend.is_quick else "costly"]
    )
    deals = contest.setup.deals_for(count)
    players = contest.setup.players
    with driver.working():
        started = time.perf_counter()
        elsewhere = Match(
            replace(contest.setup, seed=chance.sub_seed(driver.seed, _FINDING_SEED)),
            source.match.entrants,
        )
        found_in = _first_choices(driver, ChoiceSource(elsewhere, pair[1]), deals)
        account = _Account(contest, situations_in(found_in))
        with driver.until_stopped(deals * players, lambda: contest.deals):
            # B's own table advances the progress bar.
            for batch in driver.workers.play(backend, range(deals), Detail.GAMES):
                account.add(batch)
        source.deals = contest.deals
        source.kept = account.kept
        groups = account.groups(elsewhere, found_in)
        seconds = time.perf_counter() - started
        if contest.tables[0].store and not driver.interrupted:
            contest.tables[0].fill_store(deals)
        figures = contest.pair_figures()
        suggestion = None
        if path and not driver.interrupted:
            gap = figures["margin_lead"].value
            suggestion = find_suggestion(driver, pair, others, gap, deals, path)
        words = ["explain", pair[0].address, pair[1].address, "--games", count]
        data = ExplanationData(
            **driver.facts(contest.deals * players, *words, "--field", addresses(others)),
            **figures,
            field=[other.label for other in others],
            gap=figures["margin_lead"],
            unexplained=account.unexplained(),
            groups=groups,
            by=account.shares(),
            seconds=seconds,
            suggestion=suggestion,
        )
        return driver.kept(Explanation(data, source))


def _first_choices(driver: Driver[Any], source: ChoiceSource, deals: int) -> Choices:
    parts: list[Choices] = []
    for batch in driver.workers.play_evenly(source.backend(), range(deals)):
        parts += batch.notes
        if sum(map(len, parts)) >= _MOST_FOUND_IN:
            break
    return Choices.joined(parts).in_order(most=_MOST_FOUND_IN)


class _Account:
    """The measured deals."""

    def __init__(self, contest: Contest, situations: Sequence[Situation]) -> None:
        self._contest = contest
        self._situations = situations
        self._setup = contest.setup
        rules = self._setup.rules
        sizes = {"situation": len(situations), "tile": len(rules.tiles)}
        sizes |= {"hand_size": len(rules.tiles), "round": rules.round_count}
        self._sums = {name: WorthSums(self._setup, size) for name, size in sizes.items()}
        self._left_over = PairedSums.empty(1)
        self.kept: list[tuple[range, Choices]] | None = []

    def add(self, batch: Batch) -> None:
        players = self._setup.players
        deals = batch.deals
        choices = Choices.joined(batch.notes)
        tables = [
            scores.by_deal(self._setup, deals, batch.scores),
            self._contest.tables[1].by_deal(deals),
        ]
        groups = {
            "situation": sum(k * each.holds(choices) for k, each in enumerate(self._situations)),
            "tile": choices.a // 2,
            "hand_size": choices["hand_size"].astype(int),
            "round": choices.round,
        }
        worths = np.bincount(choices.game // players - deals.start, choices.worth, len(deals))
        gaps = tables[0][Measure.MARGIN, 0] - tables[1][Measure.MARGIN, 0]
        left_over = PairedSums.apart(gaps - worths.astype(np.int64))
        for name, group in groups.items():
            self._sums[name].add(deals, choices.game, np.asarray(group), choices.worth)
        self._left_over += left_over
        self._contest.add(tables)
        if self.kept is not None:
            is_small = sum(len(each) for _, each in self.kept) < _MOST_KEPT
            self.kept = [*self.kept, (deals, choices)] if is_small else None

    def unexplained(self) -> Estimate:
        moments = self._left_over.moments(scale=Measure.MARGIN.scale(self._setup))
        if moments.is_all_zero:
            return Estimate.exactly(0.0)
        most = 4.0 * self._setup.largest_score
        return mean_interval(moments, -most, most, step=self._setup.small_difference)

    def groups(self, match: Match, found_in: Choices) -> list[Group]:
        sums = self._sums["situation"]
        groups = []
        for k in sums.met():
            situation = self._situations[k]
            index = situation.typical
            example = None if index is None else example_of(match, found_in, index)
            groups.append(
                Group(situation.words, sums.times(k), sums.worth(k), example, sums.differed(k))
            )
        return sorted(groups, key=lambda group: -abs(group.worth.value))

    def shares(self) -> dict[str, list[Share]]:
        tiles = self._setup.rules.tiles
        return {
            name: [
                Share(
                    str(tiles[k]) if name == "tile" else k,
                    sums.times(k),
                    sums.worth(k),
                    sums.differed(k),
                )
                for k in sums.met()
            ]
            for name, sums in self._sums.items()
            if name != "situation"
        }

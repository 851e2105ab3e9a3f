"""`explain`: the gap between two strategies, split among the choices on which they differ."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack, cast

import numpy as np

from cfsim.cards.lines import Line
from cfsim.cards.outlook import outlook_from
from cfsim.experiments.driver import Driver, Table, start_traces
from cfsim.experiments.explain.explanation import (
    Explanation,
    ExplanationData,
    Group,
    Share,
)
from cfsim.experiments.explain.frames import ChoiceSource, hash_of_choices
from cfsim.experiments.explain.parts import example_among, lines_for, part_of
from cfsim.experiments.explain.suggesting import (
    MOST_TIPS,
    Suggestion,
    TipFinder,
    suggestion_path,
    suggestion_text,
)
from cfsim.experiments.explain.sums import WorthSums
from cfsim.experiments.explain.worths import Choices
from cfsim.experiments.matchup import Matchup
from cfsim.experiments.options import Options, StoredOptions, takes
from cfsim.files.text import FilePath
from cfsim.files.values import whole_number
from cfsim.files.writing import write_whole
from cfsim.game import chance
from cfsim.game.game import MOST_GAMES
from cfsim.runs import scores
from cfsim.runs.backends import Backend
from cfsim.runs.batches import Batch, Detail
from cfsim.runs.checksums import Checksums
from cfsim.runs.choosing import require_side_by_side
from cfsim.runs.match import Match
from cfsim.runs.scores import Measure
from cfsim.stats.intervals import Estimate, mean_interval
from cfsim.stats.paired import PairedSums
from cfsim.storage.keepers import ExperimentFolder
from cfsim.storage.resuming import refusal
from cfsim.strategies.lookup.finder import Finder, Strategies, StrategyLike
from cfsim.strategies.lookup.names import addresses

_FINDING_SEED = 1
_MOST_FOUND_IN = 40_000  # the most choices that are used to choose the parts
_GAMES = {"vector": 50_000, "costly": 2000, "searching": 40}
_MOST_KEPT = 150_000  # the most choices that are cached for the frame
OTHER_CHOICES = "Any other choice."


@takes(StoredOptions)
def explain(
    a: StrategyLike,
    b: StrategyLike,
    field: Strategies | None = None,
    games: int | float | str | None = None,
    *,
    tips: int | str = MOST_TIPS,
    suggest: FilePath | None = None,
    overwrite: bool = False,
    keep_order: bool = False,
    **options: Unpack[StoredOptions],
) -> Explanation:
    """Find out which choices make strategy A better than strategy B, and suggest tips for B.

    A and B each play the same seat and the same deals. Wherever B would have chosen differently
    from A, the round is played out both ways, which shows what that choice was worth.

    Parameters
    ----------
    a, b : str, Strategy or callable
        The two strategies, usually with the stronger first. Each is a name such as ``"greedy"``, a
        function, a `Strategy` or a file; see `find_strategy`.
    field : list or str, optional
        The opponents in the other seats. By default there is one opponent, which is `b`.
    games : int, optional
        How many games to play: 50,000 by default, and fewer for slow strategies.
    tips : int, default 5
        The most tips to look for, from 0 to 5. A tip is a line of advice that improves `b`. With 0,
        the call is much quicker.
    suggest : path, optional
        A ``.py`` file to write, with a strategy that is `b` plus the tips. The search for tips then
        plays up to ten times as many games.
    overwrite : bool, default False
        Replace the `suggest` file if it exists.
    keep_order : bool, default False
        Seat three or more players in the order listed. By default each deal gets a random order.
    **options
        seed, rules, threads, progress, client, out and resume; see `Options`.

    Returns
    -------
    Explanation
        The gap between the two, split by kind of choice, and the tips.

    See Also
    --------
    compare : Find out which of the two is better.

    Examples
    --------
    >>> found = cfsim.explain("doubles-first", "greedy", games=200, tips=0, seed=1)
    >>> found.by("tile")["worth"].idxmax()
    '1-1'
    """
    finder = Finder()
    pair = [finder.one(a), finder.one(b)]
    others = finder.many(field or []) or pair[1:]
    count = None if games is None else whole_number(games, "games", 1, MOST_GAMES)
    most_tips = whole_number(tips, "tips", 0, MOST_TIPS)
    path = None if suggest is None else suggestion_path(suggest, pair[1], overwrite=overwrite)
    keeper_at = partial(ExperimentFolder, "explain")
    driver = Driver(cast(Options, options), keeper_at, keep_order=keep_order)
    matchup = Matchup(driver, pair, others)
    for table in matchup.tables:
        require_side_by_side(table.match)
    source = ChoiceSource(matchup.tables[0].match, pair[1], threads=options.get("threads"))
    backend = source.backend()
    is_searching = any(each.searches for each in (*pair, *others))
    count = (
        count or _GAMES["searching" if is_searching else "vector" if backend.is_quick else "costly"]
    )
    deals = matchup.setup.deals_for(count)
    players = matchup.setup.players
    with driver.working():
        start_traces(matchup.tables)
        started = time.perf_counter()
        other_deals = Match(
            replace(matchup.setup, seed=chance.sub_seed(driver.seed, _FINDING_SEED)),
            source.match.entrants,
        )
        found_in, rough_gap = _first_choices(driver, ChoiceSource(other_deals, pair[1]), deals)
        paused = time.perf_counter()
        tip_finder = TipFinder(driver, pair, others, count)
        card = tip_finder.search(most_tips, rough_gap, is_thorough=path is not None)
        tested_tips, with_tips = tip_finder.tested(card)
        started += time.perf_counter() - paused
        gap_sums = _GapSums(matchup, lines_for(found_in, card.lines, driver.rules))
        with driver.until_stopped(deals * players, lambda: matchup.deals):
            _measure(driver, matchup.tables[0], backend, deals, gap_sums)
        source.deals = gap_sums.checksums.deals
        source.kept = gap_sums.kept
        source.first_played = gap_sums.checksums
        groups = gap_sums.groups(other_deals, found_in)
        seconds = time.perf_counter() - started
        if matchup.tables[0].store and not driver.interrupted:
            matchup.tables[0].fill_store(deals)
        figures = matchup.pair_figures()
        suggestion = None
        if path and not driver.interrupted:
            write_whole(path, suggestion_text(card, pair[1], path))
            none = Estimate.exactly(0.0)
            gains = (with_tips.gain, with_tips.win_rate_gain) if with_tips else (none, none)
            suggestion = Suggestion(str(path), card.sentences, *gains)
        words = ["explain", pair[0].named_address, pair[1].named_address, "--games", count]
        words += [] if most_tips == MOST_TIPS else ["--tips", most_tips]
        data = ExplanationData(
            **driver.facts(matchup.deals * players, *words, "--field", addresses(others)),
            **figures,
            field=[other.label for other in others],
            gap=figures["margin_lead"],
            unexplained=gap_sums.unexplained(),
            groups=groups,
            by=gap_sums.shares(),
            seconds=seconds,
            tips=tested_tips,
            with_tips=with_tips,
            suggestion=suggestion,
        )
        tables = matchup.games()
        return driver.kept(Explanation(data, tables, lambda: source), tables)


def _measure(
    driver: Driver[Any], with_a: Table, backend: Backend, deals: int, sums: _GapSums
) -> None:
    """Play A's games, and add them up. B's own table advances the progress bar."""

    def measured(part: range, detail: Detail) -> Iterator[Batch]:
        for batch in driver.workers.play(backend, part, detail):
            sums.add(batch)
            yield batch

    store = with_a.store
    if store is None or not with_a.match.has_program:
        for _ in measured(range(deals), Detail.GAMES):
            pass
        return
    # A program need not repeat itself, so these very games must be the stored ones.
    held = min(store.deals_held(), deals)
    if store.gaps(held):
        with_a.fill_store(store.deals_held())
    if not all(map(store.has_scores_of, measured(range(held), Detail.GAMES))):
        raise refusal(store.folder, "explain plays its games again, and a program varied")
    store.fill(deals, measured)


def _first_choices(driver: Driver[Any], source: ChoiceSource, deals: int) -> tuple[Choices, float]:
    """Return the choices of the first few deals, and what they are worth in points a game."""
    setup = source.match.setup
    parts: list[Choices] = []
    played = 0
    for batch in driver.workers.play_evenly(source.backend(), range(deals)):
        parts += batch.notes
        played += len(batch.deals)
        if sum(map(len, parts)) >= _MOST_FOUND_IN:
            break
    choices = Choices.joined(parts)
    gap = choices.worth.sum() / (played * Measure.MARGIN.scale(setup))
    return choices.in_order(most=_MOST_FOUND_IN), float(gap)


class _GapSums:
    """Sums the worths of the measured deals, by part, tile, hand size and round."""

    def __init__(self, matchup: Matchup, lines: Sequence[Line]) -> None:
        self._matchup = matchup
        self._lines = lines
        self._setup = matchup.setup
        rules = self._setup.rules
        sizes = {"part": len(lines) + 1, "tile": len(rules.tiles)}
        sizes |= {"hand_size": len(rules.tiles), "round": rules.round_count}
        self._sums = {name: WorthSums(self._setup, size) for name, size in sizes.items()}
        self._left_over = PairedSums.empty(1)
        self.kept: list[tuple[range, Choices]] | None = []
        self.checksums = Checksums(hash_of_choices)

    def add(self, batch: Batch) -> None:
        players = self._setup.players
        deals = batch.deals
        choices = Choices.joined(batch.notes)
        tables = [
            scores.by_deal(self._setup, deals, batch.scores),
            self._matchup.tables[1].by_deal(deals),
        ]
        groups = {
            "part": part_of(choices, self._lines, self._setup.rules),
            "tile": choices.a // 2,
            "hand_size": outlook_from(choices.a_facts, self._setup.rules).hand_size,
            "round": choices.round,
        }
        worths = np.bincount(choices.game // players - deals.start, choices.worth, len(deals))
        gaps = tables[0][Measure.MARGIN, 0] - tables[1][Measure.MARGIN, 0]
        left_over = PairedSums.apart(gaps - worths.astype(np.int64))
        for name, group in groups.items():
            self._sums[name].add(deals, choices.game, np.asarray(group), choices.worth)
        self._left_over += left_over
        checksums = self.checksums.plus(batch)
        with_a = self._matchup.tables[0]
        with_a.trace = with_a.trace and with_a.trace.plus(batch)
        self._matchup.add(tables)
        self.checksums = checksums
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
        sums = self._sums["part"]
        names = [*map(str, self._lines), OTHER_CHOICES]
        parts = part_of(found_in, self._lines, self._setup.rules)
        return [
            Group(
                when=names[k],
                times=sums.times(k),
                worth=sums.worth(k),
                example=example_among(match, found_in.taking(parts == k)),
                differed=sums.differed(k),
            )
            for k in sums.met()
        ]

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
            if name != "part"
        }

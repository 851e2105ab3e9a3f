"""What each entrant's page says: where its points go, tips, and a game to look at.

This is worked out while the entrants' code is at hand, since opening a stored result runs none.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from cfsim.cards.card import Card
from cfsim.errors import CfsimError
from cfsim.experiments.contests import in_worker
from cfsim.experiments.contests.entrants import Entrant, Table
from cfsim.experiments.contests.outcome import Cost, Feedback, Tip, Tips
from cfsim.experiments.contests.referee import Referee
from cfsim.experiments.driver import Driver
from cfsim.experiments.explain.explain import OTHER_CHOICES, explain
from cfsim.experiments.explain.explanation import ExplanationData
from cfsim.files.documents import as_plain, as_typed
from cfsim.notation.commands import command_line
from cfsim.results.figures import Figures
from cfsim.results.sources import Source
from cfsim.runs import measures, scores
from cfsim.runs.supervised.jobs import Failure
from cfsim.runs.supervised.monitor import current_monitor
from cfsim.runs.tally import Tally
from cfsim.stats.intervals import Sample, mean_interval
from cfsim.storage.store import Store
from cfsim.strategies.kinds.card_first import following
from cfsim.words import listed

TEACHER = "expert"
_TIPS = 3
_GAMES_EXPLAINED = 100
_ROUNDS_EXPLAINED = 500
_FEWEST_ROUNDS_EXPLAINED = 60
_SECONDS_TO_EXPLAIN = 30.0  # explaining a round takes about as many choices as playing a game
_DEALS_LOOKED_THROUGH = 100
_MEASURES = {
    "pips": measures.PIPS,
    "double_blank": measures.BLANK_POINTS,
    "double_finish": measures.FINISH_POINTS,
}


def feedback_for(
    referee: Referee, best_first: Sequence[str], driver: Driver[Any]
) -> list[Feedback]:
    """Prepare every page. Ctrl-C leaves the remaining pages without their tips."""
    tables = referee.plan.tables
    stores = {table.names: referee.folder.store_of(table.names) for table in tables}
    tallies = {names: store.totals(allow_gaps=True)[0] for names, store in stores.items()}
    pages = []
    for name in best_first:
        own = [table for table in tables if name in table.names]
        costs = _costs(name, [(stores[each.names], tallies[each.names]) for each in own])
        page = Feedback(name=name, costs=costs, obstacle=referee.entrants[name].obstacle)
        table = min(own, key=lambda each: sum(map(best_first.index, each.names)))
        pages.append((page, table))
    if not driver.interrupted:
        with driver.until_stopped(len(pages), lambda: True, "pages"):
            games = [_start_game(referee, page, table, tallies) for page, table in pages]
            tips = [_start_tips(referee, page.name) for page, _ in pages]
            for (page, _), game_of, tips_of in zip(pages, games, tips, strict=True):
                game = game_of()
                page.game = None if isinstance(game, Failure) else game
                page.tips = tips_of()
                driver.bar.advance(1, "finding tips")
    failed = [Feedback(name=name, game=referee.failures[name].record) for name in referee.withdrawn]
    return [page for page, _ in pages] + failed


def _costs(name: str, tables: Sequence[tuple[Store, Tally]]) -> list[Cost]:
    """Average the entrant's points by cause over its tables, which may differ in length."""
    first_store, first_tally = tables[0]
    setup = first_store.manifest.setup
    count = sum(tally.deals for _, tally in tables)
    costs = []
    for cause in Figures(setup, first_tally).causes:
        strata = []
        for store, tally in tables:
            entrant = store.manifest.setup.labels.index(name)
            games = store.manifest.setup.seats_of(entrant) * setup.players
            strata.append(tally.moments(entrant, _MEASURES[cause], games))
        mean = float(np.mean([each.mean for each in strata]))
        variance = sum(each.scatter / max(each.count - 1, 1) / each.count for each in strata)
        sample = Sample(count, mean, variance / len(strata) ** 2 * count * (count - 1))
        points = mean_interval(sample, 0, setup.largest_score, step=setup.small_difference)
        costs.append(Cost(cause, points))
    return costs


def _start_game(
    referee: Referee, page: Feedback, table: Table, tallies: Mapping[tuple[str, ...], Tally]
) -> Callable[[], dict[str, Any] | Failure]:
    """Choose a typical defeat at this table, or else its closest game, and fetch its moves."""
    store = referee.folder.store_of(table.names)
    setup = store.manifest.setup
    deals = range(min(referee.plan.deals, tallies[table.names].deals, _DEALS_LOOKED_THROUGH))
    points = np.concatenate([part for _, part in store.scores(deals)], axis=-1).astype(int)
    is_own = scores.seat_entrants(setup, deals) == setup.labels.index(page.name)
    own = points.min(axis=1, where=is_own, initial=setup.largest_score)
    others = points.min(axis=1, where=~is_own, initial=setup.largest_score)
    behind = (own - others).T.ravel()  # by game
    worst_first = np.argsort(-behind, kind="stable")
    game = int(worst_first[np.count_nonzero(behind > 0) // 2])
    rivals = listed([label for label in setup.labels if label != page.name])
    kind = "A typical defeat" if behind[game] > 0 else "Its closest game"
    page.about_game = f"{kind} against {rivals} is game {game} of {store.folder.name}."
    source = Source(setup, None, store)
    if source.has_all_choices:
        return source.replay(tallies[table.names], game, None).to_dict
    return referee.start(partial(in_worker.replayed, table, game))


def _start_tips(referee: Referee, name: str) -> Callable[[], Tips]:
    folder = referee.folder
    if (stored := folder.tips_of(name)) is not None:
        return partial(as_typed, stored, Tips, folder.path)
    entrant = referee.entrants[name]
    table = referee.trial_of(entrant)
    if referee.terms.field and referee.terms.field.is_quick:
        table = table._replace(field=referee.terms.field)
    assert table.field is not None
    words = ["explain", TEACHER, entrant.address, "--field", ",".join(table.field.addresses)]
    command = command_line(words, None, table.rules)
    rounds = min(_ROUNDS_EXPLAINED, int(_SECONDS_TO_EXPLAIN / max(entrant.seconds_a_game, 1e-6)))
    if rounds < _FEWEST_ROUNDS_EXPLAINED:
        return lambda: Tips([], command=command, problem="your strategy plays too slowly for that")
    outcome_of = referee.start(partial(_explained, entrant, table, rounds))

    def finished() -> Tips:
        outcome = outcome_of()
        tips = Tips([], problem=outcome.cause) if isinstance(outcome, Failure) else outcome
        tips.command = command
        folder.keep_tips(name, as_plain(tips))
        return tips

    return finished


def _explained(entrant: Entrant, table: Table, rounds: int) -> Tips:
    """Run `explain`, in a worker.

    The largest parts of the gap stand in for any tips that the search does not find. Unless the
    entrant is compiled, the search would take minutes, so the gap is only split, over `rounds`.
    """
    strategy, account = in_worker.loaded(entrant)
    field = in_worker.opponents(table.field)
    is_quick = entrant.is_quick and not entrant.needs_whole_games
    with current_monitor().studying(account):
        try:
            if is_quick:  # a tip in front of it may still not compile
                with_tips = following(Card(), strategy)
                is_quick = with_tips.way(table.rules, len(field) + 1).name == "vector"
            found = explain(
                TEACHER,
                strategy,
                field,
                _GAMES_EXPLAINED if is_quick else rounds,
                tips=_TIPS if is_quick else 0,
                seed=table.seed,
                rules=table.rules if is_quick else table.rules.to_dict() | {"rounds": "one"},
                threads=1,
            )
        except CfsimError as error:
            problem, _, _ = str(error).partition("\n")
            return Tips([], problem=re.sub(r"^card\b", "behind a tip, your strategy", problem))
    data = as_typed(found.to_dict(), ExplanationData, "The explanation")
    tips = [Tip(tip.text, tip.gain, is_tested=True) for tip in data.tips]
    said = OTHER_CHOICES, *(tip.text for tip in tips)
    parts = [part for part in data.groups if part.when not in said]
    parts.sort(key=lambda part: -part.worth.value)
    tips += [Tip(part.when, part.worth, is_tested=False) for part in parts if part.worth.sign > 0]
    return Tips(tips[:_TIPS], "game" if is_quick else "round")

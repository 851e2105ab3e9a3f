"""One player's reviews of several games, and what they add up to."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from os import PathLike

from cfsim.advice.choice_totals import ChoiceTotals
from cfsim.advice.game_files import (
    common_player,
    files_in,
    game_from,
    in_order,
    is_folder_of_games,
    is_pronoun,
    own_seat,
)
from cfsim.advice.grading import ProgressLike, counting
from cfsim.advice.lineups import Lineup
from cfsim.advice.luck import Split, split_of_game
from cfsim.advice.seat_review import ReviewPlan, SeatReview
from cfsim.advice.sheets import Sheet
from cfsim.errors import CfsimError, MultipleError, StrategyError
from cfsim.game.presets import RulesLike, find_rules
from cfsim.game.record import Record
from cfsim.game.rules import Rules
from cfsim.notation.rule_files import override
from cfsim.stats.intervals import Estimate
from cfsim.stats.trends import Point, common_slope
from cfsim.strategies.lookup.finder import Strategies, find_strategies


@dataclass(repr=False)
class Series:
    """Reviews in the order of play. Every key is a game's name: its path, or "game 3"."""

    reviews: dict[str, SeatReview] = field(default_factory=dict)
    problems: dict[str, CfsimError] = field(default_factory=dict)
    duplicates: dict[str, str] = field(default_factory=dict)
    """For each game that was left out as a copy, the name of the one that was reviewed."""

    @classmethod
    def of(
        cls,
        sources: Sequence[object],
        seat: object = None,
        samples: int | str | None = None,
        against: Strategies | None = None,
        *,
        rules: RulesLike = None,
        changes: Sequence[str] = (),
        progress: ProgressLike = None,
    ) -> Series:
        if not sources:
            raise CfsimError("There is no game to review. Give at least one.")
        # A mistake in these is the caller's, and must not be blamed on each file.
        override(find_rules(rules), changes)
        opponents = against and find_strategies(against)
        series = cls()
        games = series._read(sources, rules, changes)
        plans = series._without_duplicates(series._plans(games, seat, opponents))
        if not plans:
            raise series.error()
        with counting(sum(len(plan.decisions) for plan in plans.values()), progress) as advance:
            series.reviews = {name: plan.run(samples, advance) for name, plan in plans.items()}
        return series

    @property
    def name(self) -> str:
        names = [review.name for review in self.reviews.values()]
        people = list({name.casefold(): name for name in names if not is_pronoun(name)}.values())
        if len(people) > 1:  # the seat was given as a number
            return f"Seat {next(iter(self.reviews.values())).seat}"
        return (people or names)[0]

    @cached_property
    def totals(self) -> ChoiceTotals:
        return self.totals_so_far[-1]

    @cached_property
    def totals_so_far(self) -> list[ChoiceTotals]:
        """The totals over the first game, the first two games, and so on."""
        running = [ChoiceTotals([])]
        for review in self.reviews.values():
            running.append(ChoiceTotals([*running[-1].choices, *review.choices]))
        return running[1:]

    @property
    def split(self) -> Split:
        return split_of_game([review.split for review in self.reviews.values()])

    @property
    def names_by_table(self) -> dict[tuple[Rules, int], list[str]]:
        """The games' names, by their rules and their number of players."""
        tables: dict[tuple[Rules, int], list[str]] = {}
        for name, review in self.reviews.items():
            tables.setdefault((review.game.rules, len(review.game.names)), []).append(name)
        return tables

    @cached_property
    def trend(self) -> Estimate | None:
        """The change from one game to the next in the points lost per choice.

        Mistakes cost more under some rules, so only games at the same kind of table are compared.
        """
        points = {
            name: Point(number, review.totals.points_lost_per_choice.value, len(review.choices))
            for number, (name, review) in enumerate(self.reviews.items())
            if review.choices
        }
        tables = self.names_by_table.values()
        groups = [[points[name] for name in names if name in points] for names in tables]
        return common_slope(list(filter(None, groups)))

    def error(self) -> MultipleError:
        """Make an error with a line for each game that could not be reviewed."""
        parts = [part for problem in self.problems.values() for part in ("\n", problem)]
        return MultipleError(*parts[1:])

    def _read(
        self, sources: Sequence[object], rules: RulesLike, changes: Sequence[str]
    ) -> dict[str, Record | Sheet]:
        named: dict[str, object] = {}
        for number, source in enumerate(in_order(sources), 1):
            if not isinstance(source, str | PathLike):
                named[f"game {number}"] = source
            elif is_folder_of_games(source):
                with self._noting_problems(str(source)):
                    named |= {str(path): path for path in files_in(source)}
            else:
                named[str(source)] = source
        games = {}
        for name, source in named.items():
            with self._noting_problems(name):
                games[name] = game_from(source, rules, changes)
        return games

    def _plans(
        self, games: dict[str, Record | Sheet], seat: object, opponents: Strategies | None
    ) -> dict[str, ReviewPlan]:
        player = common_player(games.values()) if seat is None else seat
        plans = {}
        for name, game in games.items():
            own = own_seat(game) if seat is None else None
            with self._noting_problems(name):
                lineup = Lineup.against(opponents, game.rules, len(game.names))
                plans[name] = ReviewPlan.of(game, player if own is None else own, lineup)
        return plans

    def _without_duplicates(self, plans: dict[str, ReviewPlan]) -> dict[str, ReviewPlan]:
        """Keep the most complete copy of each game, be it a scoresheet or a saved game."""
        kept: list[str] = []
        for name in sorted(plans, key=lambda name: plans[name].completeness, reverse=True):
            original = next((each for each in kept if plans[name].is_start_of(plans[each])), None)
            if original is None:
                kept.append(name)
            else:
                self.duplicates[name] = original
        return {name: plan for name, plan in plans.items() if name not in self.duplicates}

    @contextmanager
    def _noting_problems(self, name: str) -> Iterator[None]:
        """Keep the first line of an error, with the game's name in it, and continue."""
        try:
            yield
        except StrategyError:
            raise
        except CfsimError as error:
            first = CfsimError(*takewhile(lambda part: part != "\n", error.args))
            is_named = str(first).startswith((name, f"Cannot read {name}"))
            self.problems[name] = first if is_named else CfsimError(f"{name}: ", first)

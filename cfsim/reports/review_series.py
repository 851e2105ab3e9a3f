"""The review of one player's several games, in words."""

from cfsim.advice.grading import costliest
from cfsim.advice.review_series import ReviewSeries, series_of
from cfsim.errors import printable
from cfsim.notation.rule_files import house_rules, rules_title
from cfsim.reports.base import Report
from cfsim.reports.grids import INTERVALS, Grid, points
from cfsim.reports.pages import page
from cfsim.reports.review import Mistake, cost_verdict, habit_grids, luck_grid, mistakes_not_shown
from cfsim.version import __version__
from cfsim.words import counted

_SHOWN = 5  # habits, and mistakes


class ReviewSeriesReport(Report[ReviewSeries]):
    def __init__(self, result: ReviewSeries) -> None:
        super().__init__(result)
        self._series = series_of(result)

    def verdict(self) -> str:
        series = self._series
        cost = cost_verdict(
            series.name, series.totals, f" in {counted(len(series.reviews), 'game')}"
        )
        return f"{cost}\n{self._trend()}" if series.totals.choices else cost

    def _trend(self) -> str:
        trend = self._series.trend
        if trend is None:
            return "A trend needs at least three games with the same rules and number of players."
        if not trend.sign:
            return (
                f"No trend is clear yet: the cost per choice changed by {points(trend, '+')} "
                "points from one game to the next."
            )
        if trend.sign < 0:
            return f"Play is improving: the cost per choice fell by {points(-trend)} points a game."
        return f"Play is getting worse: the cost per choice rose by {points(trend)} points a game."

    def remarks(self) -> list[str]:
        series = self._series
        left_out = [f"Not reviewed: {problem}" for problem in self.result.errors.values()]
        left_out += [
            f"Counted once: {copy} is the same game as {original}."
            for copy, original in series.duplicates.items()
        ]
        return [*self._rules(), *filter(None, ["\n".join(left_out)])]

    def _rules(self) -> list[str]:
        tables = self._series.names_by_table
        if len(tables) == 1:
            [(rules, _)] = tables
            return house_rules(rules)
        lines = [
            "The games differ in their rules or number of players. The totals add them all up, "
            "but the trend compares only games of the same kind:"
        ]
        for (rules, players), names in tables.items():
            lines.append(f"  {players} players, {rules_title(rules)}: {', '.join(names)}")
        return ["\n".join(lines)]

    def grids(self) -> list[Grid]:
        series = self._series
        splits = [(name, review.split) for name, review in series.reviews.items()]
        luck = luck_grid([*splits, ("all games", series.split)], series.totals.choices)
        return [self._by_game(), *habit_grids(series.totals, _SHOWN), luck]

    def _by_game(self) -> Grid:
        series = self._series
        games = [review.totals for review in series.reviews.values()]
        columns = {
            "game": list(series.reviews),
            "choices": [str(len(each.choices)) for each in games],
            "points lost per choice": [
                points(each.points_lost_per_choice) if each.choices else "" for each in games
            ],
            "level": [_range(each.levels) for each in games],
            "level so far": [_range(each.levels) for each in series.totals_so_far],
        }
        note = f"{INTERVALS} The level so far is that of this game and the earlier ones together."
        return Grid.of(columns, "Game by game", note)

    def mistakes(self) -> list[Mistake]:
        candidates = [
            Mistake.of(move, review, name)
            for name, review in self._series.reviews.items()
            for move in costliest(review.choices, _SHOWN)
        ]
        return sorted(candidates, key=lambda each: -each.move.severity)[:_SHOWN]

    def closing(self) -> list[str]:
        return mistakes_not_shown(self._series.totals.choices, len(self.mistakes()))

    def text(self) -> str:
        parts = [self.verdict(), *self.remarks(), *self.grids(), *self.mistakes(), *self.closing()]
        return printable("\n\n".join(map(str, parts)))

    def html(self) -> str:
        return page("review.html", report=self)


def series_page(result: ReviewSeries) -> str:
    return page("review_page.html", report=ReviewSeriesReport(result), version=__version__)


def _range(levels: tuple[int, int] | None) -> str:
    return " to ".join(map(str, dict.fromkeys(levels or ())))


REPORT = ReviewSeriesReport

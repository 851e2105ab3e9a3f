"""The review of one player's game, in words."""

from collections.abc import Sequence
from typing import NamedTuple

from cfsim.advice.choice_totals import ChoiceTotals
from cfsim.advice.game_files import is_pronoun
from cfsim.advice.grading import GradedMove, costliest
from cfsim.advice.luck import Split
from cfsim.advice.review import Review, seat_review_of
from cfsim.advice.seat_review import SeatReview
from cfsim.advice.sheets import Sheet
from cfsim.errors import printable
from cfsim.game.tiles import KEEP
from cfsim.game.view import View
from cfsim.notation.rule_files import house_rules
from cfsim.reports.advice import cost_words
from cfsim.reports.base import Report
from cfsim.reports.dominoes import position_svg
from cfsim.reports.grids import Grid, percent, points
from cfsim.reports.opponents import whose_play_in_review
from cfsim.reports.pages import page
from cfsim.reports.reasons import move_words
from cfsim.strategies.builtin.levels import HALVINGS
from cfsim.words import counted, spaced

_HABITS_SHOWN = 3
_PARTS = """Margin is the others' mean points minus yours. The deal is what your hand was worth with
the best play. Choices is what your moves cost, compared with the best moves. Luck is the rest:
the draws, the hidden tiles, and the others' play."""


class Mistake(NamedTuple):
    headline: str
    position: str
    correction: str
    move: GradedMove

    @classmethod
    def of(cls, move: GradedMove, review: SeatReview, game_name: str = "") -> "Mistake":
        game = review.game
        judged = move.judgement
        view = judged.view
        place = f"{game_name}, {move_title(move).lower()}" if game_name else move_title(move)
        if isinstance(game, Sheet) and move.played != KEEP:
            place += f" (line {game.line_of_move[move.number]})"
        played = "Kept the drawn tile" if move.played == KEEP else f"Played {move.played}"
        return cls(
            f"{place}, in the {game.round_doubles[move.round]} round: a {move.grade}, "
            f"which cost {cost_words(judged, move.played)}.",
            f"Hand {spaced(view.hand)}; {table_words(view)}.",
            f"{played}. Better is {move_words(judged.best)}.",
            move,
        )

    @property
    def svg(self) -> str:
        return position_svg(self.move.judgement.view)

    def __str__(self) -> str:
        reason = self.move.reason.splitlines()
        return "\n  ".join([self.headline, self.position, self.correction, *reason])


class ReviewReport(Report[Review]):
    def __init__(self, result: Review) -> None:
        super().__init__(result)
        self._review = seat_review_of(result)

    def verdict(self) -> str:
        return cost_verdict(self._review.name, self._review.totals)

    def remarks(self) -> list[str]:
        return house_rules(self._review.game.rules)

    def grids(self) -> list[Grid]:
        review = self._review
        rounds = zip(review.game.round_doubles, review.rounds, strict=True)
        splits = [
            (f"the {double} round", each.split)
            for double, each in rounds
            if each.moves or each.split.is_scored
        ]
        if not splits:
            return []
        if len(splits) > 1:
            splits.append(("the game", review.split))
        return [luck_grid(splits, review.choices), *habit_grids(review.totals)]

    def mistakes(self) -> list[Mistake]:
        shown = sorted(costliest(self._review.choices), key=lambda move: move.number)
        return [Mistake.of(move, self._review) for move in shown]

    def closing(self) -> list[str]:
        return mistakes_not_shown(self._review.choices, len(self.mistakes()))

    def text(self) -> str:
        parts = [self.verdict(), *self.remarks(), *self.grids(), *self.mistakes(), *self.closing()]
        return printable("\n\n".join(map(str, parts)))

    def html(self) -> str:
        return page("review.html", report=self)


def cost_verdict(name: str, totals: ChoiceTotals, in_games: str = "") -> str:
    who = "You" if is_pronoun(name) else name
    if totals.levels is None:
        return f"{who} never had more than one move to choose from."
    in_all = f"{counted(round(totals.points_lost), 'point')} in "
    sentences = [
        f"{who} lost {points(totals.points_lost_per_choice)} points per choice{in_games}, compared "
        f"with the best moves: {in_all}{counted(len(totals.choices), 'choice')}."
    ]
    if totals.late_choices:
        sentences.append(
            "Late in a game, moves are graded by the chance of winning it: "
            f"{counted(len(totals.late_choices), 'choice')} gave up "
            f"{percent(totals.win_chance_lost, unit='')} percentage points in all."
        )
    return " ".join([*sentences, _resemblance(*totals.levels)])


def luck_grid(splits: Sequence[tuple[str, Split]], choices: Sequence[GradedMove]) -> Grid:
    notes = [_PARTS]
    if not all(split.is_scored for _, split in splits):
        notes.append("* A round without scores counts as the margin expected after your last move.")
    notes += dict.fromkeys(whose_play_in_review(choice.judgement.lineup) for choice in choices)
    rows = [_split_row(name, split) for name, split in splits]
    headers = ["", "margin", "the deal", "choices", "luck"]
    return Grid(headers, rows, "Was it luck?", "\n".join(notes))


def habit_grids(totals: ChoiceTotals, most: int = _HABITS_SHOWN) -> list[Grid]:
    habits = totals.habits[:most]
    if not habits:
        return []
    columns = {
        "rule": [str(each.line) for each in habits],
        "times": [str(each.times) for each in habits],
        "points": [f"{each.points_lost:.1f}" for each in habits],
    }
    if any(each.win_chance_lost for each in habits):
        columns["chance of winning"] = [f"{each.win_chance_lost:.1%}" for each in habits]
    return [Grid.of(columns, "The rules of thumb that were most costly to break")]


def mistakes_not_shown(choices: Sequence[GradedMove], shown: int) -> list[str]:
    smaller = sum(bool(move.grade) for move in choices) - shown
    if smaller:
        return [f"Not shown: {counted(smaller, 'smaller mistake')}."]
    return ["No move was a clear mistake."] if choices and not shown else []


def move_title(move: GradedMove) -> str:
    return f"Before move {move.number}" if move.played == KEEP else f"Move {move.number}"


def remark(move: GradedMove) -> str:
    """Say in one line what a move cost."""
    judged = move.judgement
    return (
        f"{move_words(move.played)} cost {cost_words(judged, move.played)} against "
        f"{move_words(judged.best)}. {move.reason}"
    )


def table_words(view: View) -> str:
    foot = f", and {view.foot}-{view.foot} needs {view.toes_left}" if view.toes_left else ""
    return f"ends {view.board.listed_ends}{foot}"


def _resemblance(lowest: int, highest: int) -> str:
    if (lowest, highest) == (min(HALVINGS), max(HALVINGS)):
        return "That is too few choices to estimate a level of play."
    levels = f"level {lowest}" if lowest == highest else f"levels {lowest} to {highest}"
    return f"That matches {levels} out of {max(HALVINGS)}."


def _split_row(name: str, split: Split) -> list[str]:
    """Round the parts so that they add up as they are printed."""
    margin, deal, choices = map(round, (split.margin, split.from_deal, split.from_choices))
    figures = margin, deal, choices, margin - deal - choices
    return [name + ("" if split.is_scored else "*"), *(f"{each:+}" for each in figures)]


REPORT = ReviewReport

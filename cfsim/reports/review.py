"""The review of one player's game, in words."""

from cfsim.advice.grading import GradedMove, costliest
from cfsim.advice.luck import Split
from cfsim.advice.review import Review, seat_review_of
from cfsim.advice.sheets import Sheet
from cfsim.errors import printable
from cfsim.game.record import YOU
from cfsim.game.tiles import KEEP
from cfsim.game.view import View
from cfsim.notation.rule_files import house_rules
from cfsim.reports.advice import cost_words, move_words, whose_play
from cfsim.reports.base import Report
from cfsim.reports.cards import as_note, glossary
from cfsim.reports.grids import Grid, percent, points
from cfsim.reports.reasons import reason
from cfsim.strategies.builtin.levels import HALVINGS
from cfsim.words import counted, spaced

_HABITS_SHOWN = 3
_PARTS = """Margin is the others' mean points minus yours. The deal is what your hand was worth at
your first move. Choices is what your moves gained or lost compared with master's. Luck is the rest:
the draws, the hidden tiles, and the others' play."""


class ReviewReport(Report[Review]):
    def __init__(self, result: Review) -> None:
        super().__init__(result)
        self._review = seat_review_of(result)

    def verdict(self) -> str:
        review = self._review
        who = "You" if review.name.lower() in (YOU, "me", "i") else review.name
        if review.levels is None:
            return f"{who} never had more than one move to choose from."
        in_all = f"{review.points_lost:.1f} in {counted(len(review.choices), 'choice')}"
        sentences = [
            f"{who} lost {points(review.points_lost_per_choice)} points per choice, compared with "
            f"the best moves: {in_all}."
        ]
        if review.late_choices:
            sentences.append(
                "Late in the game, moves are graded by the chance of winning it: "
                f"{counted(len(review.late_choices), 'choice')} gave up "
                f"{percent(review.win_chance_lost, unit='')} percentage points in all."
            )
        return " ".join([*sentences, _resemblance(*review.levels)])

    def grids(self) -> list[Grid]:
        review = self._review
        rounds = zip(review.game.round_doubles, review.rounds, strict=True)
        rows = [
            _split_row(f"the {double} round", each.split)
            for double, each in rounds
            if each.moves or each.split.is_scored
        ]
        if not rows:
            return []
        if len(rows) > 1:
            rows.append(_split_row("the game", review.split))
        notes = [_PARTS]
        if not review.split.is_scored:
            notes.append(
                "* No scores are known, so this is the expected margin after your last move."
            )
        if review.choices:
            notes.append(whose_play(review.choices[0].judgement.lineup))
        headers = ["", "margin", "the deal", "choices", "luck"]
        return [Grid(headers, rows, "Was it luck?", "\n".join(notes)), *self._habits()]

    def _habits(self) -> list[Grid]:
        habits = self._review.habits[:_HABITS_SHOWN]
        if not habits:
            return []
        columns = {
            "rule": [str(each.line) for each in habits],
            "times": [str(each.times) for each in habits],
            "points": [f"{each.points_lost:.1f}" for each in habits],
        }
        if any(each.win_chance_lost for each in habits):
            columns["chance of winning"] = [f"{each.win_chance_lost:.1%}" for each in habits]
        meanings = as_note([" ".join(glossary(columns["rule"]))])
        title = "The rules of thumb that were most costly to break"
        return [Grid.of(columns, title, meanings)]

    def text(self) -> str:
        review = self._review
        parts = [self.verdict(), *house_rules(review.game.rules), *map(str, self.grids())]
        shown = costliest(review.choices)
        parts += [self._mistake(move) for move in sorted(shown, key=lambda move: move.number)]
        smaller = len([move for move in review.choices if move.grade]) - len(shown)
        if smaller:
            parts.append(f"Not shown: {counted(smaller, 'smaller mistake')}.")
        elif review.choices and not shown:
            parts.append("No move was a clear mistake.")
        return printable("\n\n".join(parts))

    def _mistake(self, move: GradedMove) -> str:
        game = self._review.game
        judged = move.judgement
        view = judged.view
        place = move_title(move)
        if isinstance(game, Sheet) and move.played != KEEP:
            place += f" (line {game.line_of_move[move.number]})"
        played = "Kept the drawn tile" if move.played == KEEP else f"Played {move.played}"
        return (
            f"{place}, in the {game.round_doubles[move.round]} round: a {move.grade}, "
            f"which cost {cost_words(judged, move.played)}.\n"
            f"  Hand {spaced(view.hand)}; {table_words(view)}.\n"
            f"  {played}. Better is {move_words(judged.best)}.\n"
            f"  {reason(judged, move.played)}"
        )


def move_title(move: GradedMove) -> str:
    return f"Before move {move.number}" if move.played == KEEP else f"Move {move.number}"


def remark(move: GradedMove) -> str:
    """Say in one line what a move cost."""
    judged = move.judgement
    return (
        f"{move_words(move.played)} cost {cost_words(judged, move.played)} against "
        f"{move_words(judged.best)}. {reason(judged, move.played)}"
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

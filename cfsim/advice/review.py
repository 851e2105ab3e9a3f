"""`Review`: what each of a player's choices cost, and how much of the result was luck."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from cfsim.advice.choice_totals import ChoiceTotals
from cfsim.advice.grading import GradedMove, costliest
from cfsim.advice.seat_review import SeatReview
from cfsim.notation.tiles import move_fields
from cfsim.reporting import Reported, report_of
from cfsim.results.finding import frame_of

if TYPE_CHECKING:
    import pandas as pd

_CHANCE_COLUMNS = ["win_chance_cost", "win_chance_cost_low", "win_chance_cost_high"]
_COLUMNS = [
    *["move", "round", "seat", "played", "best", "cost", "cost_low", "cost_high"],
    *["grade", "reason", "graded_by", *_CHANCE_COLUMNS],
]
_HABIT_COLUMNS = ["habit", "times", "points_lost", "win_chance_lost"]


class Review(Reported):
    """How well one player played a game, and how much of the result was luck. `review` returns it.

    Printing it shows the same as ``cfsim review``. A *margin* is the opponents' mean points minus
    the player's. Columns that end in ``_low`` and ``_high`` bound a 95% interval.

    Attributes
    ----------
    player : str
        The name of the player who is reviewed.
    seat : int
        That player's seat.
    verdict : str
        What the player's choices cost, and which levels of play that resembles.
    choices : pandas.DataFrame
        A row for each turn that offered more than one move, indexed by the ``move`` number. If a
        record was reviewed without a ``seat``, it has the rows of every seat.

        - ``round``, ``seat``: when the choice was made and by whom, both counted from 0.
        - ``played``, ``best``: the move that was made, and the best move.
        - ``cost``, ``cost_low``, ``cost_high``: the margin that the move gave up, in points.
        - ``grade``: "slip", "mistake" or "blunder" if the move was clearly worse, or else empty.
        - ``reason``: for a move with a grade, why the best move is better.
        - ``graded_by``: "margin", or "win_chance" in the last two rounds of an undecided game.
        - ``win_chance_cost``, ``win_chance_cost_low``, ``win_chance_cost_high``: the chance of
          winning that the move gave up. It is NaN where the move is graded by margin.
    mistakes : pandas.DataFrame
        The player's rows of `choices` that have a grade, costliest first.
    rounds : pandas.DataFrame
        The player's margin in each ``round`` of the record or scoresheet, split into three parts.

        - ``opening``: the double that opened the round.
        - ``margin``: the sum of the next three columns.
        - ``from_deal``: what the hand was worth, if it was played as well as possible.
        - ``from_choices``: minus the total ``cost`` of the player's choices.
        - ``from_luck``: the rest, which comes from draws, hidden tiles and the opponents' play.
        - ``is_scored``: False if the round has no scores. ``margin`` is then the margin to expect
          after the player's last move.
    habits : pandas.DataFrame
        The rules of thumb that the player's mistakes broke, costliest first, indexed by ``habit``.

        - ``times``: how many mistakes broke the rule.
        - ``points_lost``: their total cost.
        - ``win_chance_lost``: the total chance of winning lost by those that are graded by it.

    Examples
    --------
    >>> game = cfsim.Game(seed=1)
    >>> for _ in range(6):
    ...     game.play(game.moves[-1])
    >>> review = cfsim.review(game.record(["Ann", "Ben"]), seat="Ann", samples=32)
    >>> review.player
    'Ann'
    >>> list(review.rounds.columns)
    ['opening', 'margin', 'from_deal', 'from_choices', 'from_luck', 'is_scored']
    """

    _reported_in = "review"

    def __init__(self, found: SeatReview, others: Sequence[GradedMove] = ()) -> None:
        self._found = found
        self._others = others
        self.player = found.name
        self.seat = found.seat

    @property
    def verdict(self) -> str:
        """What the player's choices cost, and which levels of play that resembles."""
        return report_of(self).verdict()

    @property
    def choices(self) -> pd.DataFrame:
        """A row for each turn that offered more than one move."""
        moves = [*self._found.choices, *self._others]
        return _frame_of_moves(sorted(moves, key=_order_of_play))

    @property
    def mistakes(self) -> pd.DataFrame:
        """The player's rows of `choices` that have a grade, costliest first."""
        choices = self._found.choices
        return _frame_of_moves(costliest(choices, most=len(choices)))

    @property
    def rounds(self) -> pd.DataFrame:
        """The player's margin in each round, split into the deal, choices and luck."""
        rows = [{"round": number} | row for number, row in enumerate(self._round_rows())]
        return frame_of(rows, "round")

    @property
    def habits(self) -> pd.DataFrame:
        """The rules of thumb that the player's mistakes broke, costliest first."""
        return frame_of_habits(self._found.totals)

    def summary(self) -> pd.DataFrame:
        """Return the player's figures for the whole game.

        Returns
        -------
        pandas.DataFrame
            One row, indexed by ``player``.

            - ``margin``, ``from_deal``, ``from_choices``, ``from_luck``: the totals of `rounds`.
            - ``is_scored``: whether every round has scores.
            - ``choices``: how many turns offered more than one move.
            - ``points_lost``: their total cost, which is ``from_choices`` without its sign.
            - ``points_lost_a_choice``, with ``_low`` and ``_high``: their mean cost.
            - ``win_chance_lost``, with ``_low`` and ``_high``: the total chance of winning lost by
              the choices that are graded by it.
            - ``level_low``, ``level_high``: the range of ``level:n=1`` to ``level:n=10`` that would
              lose about as much in the same positions. They are None if there was no choice.

        Examples
        --------
        >>> game = cfsim.Game(seed=1)
        >>> for _ in range(6):
        ...     game.play(game.moves[-1])
        >>> review = cfsim.review(game.record(["Ann", "Ben"]), seat="Ann", samples=32)
        >>> int(review.summary().choices["Ann"]) == len(review.choices)
        True
        """
        return frame_of([self._totals()], "player")

    def to_dict(self) -> dict[str, Any]:
        """Return the review as plain data, as ``cfsim review --json`` prints it.

        Returns
        -------
        dict
            "player" and the columns of `summary`; the rows of `rounds` and `habits`; "rules", the
            settings that differ from the standard game; and "moves", the player's rows of
            `choices`. In those, "played" and "best" are tiles, and each also has ``_on`` and
            ``_margin`` keys.

        Examples
        --------
        >>> game = cfsim.Game(seed=1)
        >>> for _ in range(6):
        ...     game.play(game.moves[-1])
        >>> review = cfsim.review(game.record(["Ann", "Ben"]), seat="Ann", samples=32)
        >>> review.to_dict()["rounds"][0]["opening"]
        '9-9'
        """
        return self._totals() | {
            "rules": self._found.game.rules.changes(),
            "rounds": self._round_rows(),
            "habits": habit_rows(self._found.totals),
            "moves": list(map(_json_of, self._found.choices)),
        }

    def _totals(self) -> dict[str, Any]:
        found = self._found
        return {"player": self.player, **found.split._asdict(), **found.totals.named()}

    def _round_rows(self) -> list[dict[str, Any]]:
        rounds = self._found.rounds
        return [{"opening": str(each.opening)} | each.split._asdict() for each in rounds]


def habit_rows(totals: ChoiceTotals) -> list[dict[str, Any]]:
    return [
        dict(zip(_HABIT_COLUMNS, (str(line), *figures), strict=True))
        for line, *figures in totals.habits
    ]


def frame_of_habits(totals: ChoiceTotals) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(habit_rows(totals), columns=_HABIT_COLUMNS).set_index("habit")


def seat_review_of(result: Review) -> SeatReview:
    return result._found


def _order_of_play(move: GradedMove) -> tuple[int, int]:
    return move.round, len(move.judgement.view.events)


def _frame_of_moves(moves: Sequence[GradedMove]) -> pd.DataFrame:
    import pandas as pd

    frame = pd.DataFrame(list(map(row_of, moves)), columns=_COLUMNS).set_index("move")
    return frame.astype(dict.fromkeys(_CHANCE_COLUMNS, float))


def row_of(move: GradedMove) -> dict[str, Any]:
    judged = move.judgement
    chance = move.win_chance_cost or (None, None, None)
    return {
        "move": move.number,
        "round": judged.view.round,
        "seat": judged.view.seat,
        "played": str(move.played),
        "best": str(judged.best),
        **move.cost.named("cost"),
        "grade": move.grade,
        "reason": move.reason,
        "graded_by": str(judged.goal),
        **dict(zip(_CHANCE_COLUMNS, chance, strict=True)),
    }


def _json_of(move: GradedMove) -> dict[str, Any]:
    row = row_of(move)
    for name, each in ("played", move.played), ("best", move.judgement.best):
        fields = move_fields(each)
        row[name] = fields["tile"]
        row[f"{name}_on"] = fields["on"]
        row |= move.judgement.figure(each).named(f"{name}_margin")
    return row

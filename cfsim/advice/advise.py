"""`advise`: which tile, where, and why."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from cfsim.advice.doubts import Doubt, doubt_in
from cfsim.advice.holdings import LikelyLack, LikelyTile, SampledHands
from cfsim.advice.judge import Judgement, judge, samples_for
from cfsim.advice.lineups import Lineup
from cfsim.advice.outcomes import Outcome
from cfsim.advice.reasons import Reason, reason_against
from cfsim.advice.sources import view_of
from cfsim.calls import public_call
from cfsim.errors import CfsimError
from cfsim.files.text import FilePath
from cfsim.game.position import assumptions_of, known_facts
from cfsim.game.presets import RulesLike
from cfsim.game.record import Record
from cfsim.game.tiles import KEEP, Move
from cfsim.game.view import View
from cfsim.notation.positions import forced_action
from cfsim.notation.tiles import move_fields
from cfsim.reporting import Reported, report_of
from cfsim.results.finding import frame_of
from cfsim.search.reading import LikeliestStyle
from cfsim.strategies.lookup.finder import Strategies

if TYPE_CHECKING:
    import pandas as pd

PositionLike = View | Record | Mapping[str, Any] | FilePath


class Advice(Reported):
    """Which move to make in one position, and why. `advise` returns it.

    Printing it shows the same as ``cfsim advise``. In a notebook it also draws the tiles.

    Attributes
    ----------
    verdict : str
        The recommended move, how clear the choice is, and the reason.
    action : {"play", "keep", "draw", "pass"}
        What to do.
    moves : list of Move
        The legal moves, best first. It includes `KEEP` where that is allowed, and is empty if the
        player must draw or pass.
    rival : Move or None
        The alternative that the verdict compares with the best move.
    reason : Reason
        Why the best move is better than `rival`. It has these attributes, and a ``to_dict()``.

        - ``text``: the reason in up to four sentences. Printing a reason shows it.
        - ``better``, ``worse``: the two moves, or None where there is no such move.
        - ``gap``: the better move's lead in margin, in points.
        - ``parts``: pairs of a ``cause`` and its ``points``, largest first, which add up to
          ``gap``. The causes are "own_pips", "own_double_blank" and "own_double_finish", and the
          same with "their" for the opponents. Those that the rules do not score are left out.
        - ``hidden_fact``: the ``fact`` about the opponents' hands that changes the gap most, with
          its ``chance``, ``gap_if_true`` and ``gap_if_false``. It is None if no fact stands out.
        - ``footnote``: the line of the pocket card that picks the better move, or "".
        - ``continuations``: one typical deal, played to the end of the round after each of the two
          moves. Each has its ``move``, the round's ``record``, the index ``branch`` of the first
          event after the position, and ``steps()``, which lists the positions from there on.
    likely : list of tuple
        For each opponent's ``seat`` and each unseen double ``tile``, the ``chance`` that they hold
        it, likeliest first. It is empty if there is no legal move.
    lacks : list of tuple
        For each opponent's ``seat`` and each ``number``, the ``chance`` that they hold no tile with
        that number, likeliest first. It is empty if there is no legal move.
    opponents : list of tuple
        For each opponent's ``seat``, the ``style`` that best explains their moves, and its
        ``chance``. The styles are "strong", "good", "casual", "erratic", "high_tiles",
        "doubles_first" and "doubles_last". An opponent who has had no choice yet is left out. It
        is empty if `against` was given, or if the position was solved exactly.
    as_good : list of Move
        The other moves that may be as good as the best.
    is_close : bool
        Whether another move may be as good, or may be better given facts that were left out.
    assumptions : list of str
        How the facts that were left out were filled in.
    is_reachable : bool
        False if no legal sequence of moves was found that leads to the position. The figures are
        then only a rough guide.
    view : View
        The position.

    Examples
    --------
    >>> advice = cfsim.advise(hand="9-4 6-6 0-0", ends="6 4 4 0", opponents=3, samples=32)
    >>> advice.action, advice.moves[0]
    ('play', 0-0 on 0)
    """

    _reported_in = "advice"

    def __init__(self, view: View, judgement: Judgement | None) -> None:
        self.view = view
        self._judgement = judgement
        self.moves: list[Move] = judgement.moves if judgement else []
        self.assumptions = assumptions_of(view)
        self.is_reachable = known_facts(view).is_reachable
        if judgement and not judgement.are_tables_reachable:
            self.is_reachable = False
        self.as_good = [move for move in self.moves[1:] if judgement and judgement.is_close(move)]
        self._doubt = doubt_in(judgement) if judgement else None
        self.is_close = bool(self.as_good or self._doubt)

    @property
    def action(self) -> str:
        """What to do: "play", "keep", "draw" or "pass"."""
        if not self.moves:
            return forced_action(self.view) or "draw"
        return "keep" if self.moves[0] == KEEP else "play"

    @property
    def rival(self) -> Move | None:
        """The alternative that the verdict compares with the best move."""
        if self.as_good:
            return self.as_good[0]
        if self._doubt:
            return self._doubt.rival
        return self.moves[1] if len(self.moves) > 1 else None

    @property
    def verdict(self) -> str:
        """The recommended move, how clear the choice is, and the reason."""
        return report_of(self).verdict()

    @cached_property
    def reason(self) -> Reason:
        """Why the best move is better than `rival`."""
        if self.rival is None:
            return Reason(self.view, self.moves[0] if self.moves else None)
        assert self._judgement is not None
        return reason_against(self._judgement, self.rival)

    @property
    def likely(self) -> list[LikelyTile]:
        """The chance that each opponent holds each unseen double."""
        return SampledHands(self._judgement.playouts).doubles() if self._judgement else []

    @property
    def lacks(self) -> list[LikelyLack]:
        """The chance that each opponent holds no tile with each number."""
        return SampledHands(self._judgement.playouts).lacks() if self._judgement else []

    @property
    def opponents(self) -> list[LikeliestStyle]:
        """The style of play that each opponent was taken to have."""
        return self._judgement.opponents if self._judgement else []

    def why_not(self, move: Move) -> Reason:
        """Say why the best move is better than some other move.

        Parameters
        ----------
        move : Move
            One of `moves`, other than the first.

        Returns
        -------
        Reason
            The same kind of object as `reason`.

        Examples
        --------
        >>> advice = cfsim.advise(hand="9-4 6-6 0-0", ends="6 4 4 0", opponents=3, samples=32)
        >>> advice.why_not(advice.moves[-1]).parts[0].cause
        'own_double_blank'
        """
        if self._judgement is None or move not in self.moves[1:]:
            raise CfsimError(
                f"{move!r:.40} is not an alternative to the best move. Give one of "
                "advice.moves[1:]."
            )
        return self.reason if move == self.rival else reason_against(self._judgement, move)

    def summary(self) -> pd.DataFrame:
        """Return the figures for each legal move, best first.

        Returns
        -------
        pandas.DataFrame
            Indexed by ``tile`` and ``on``, the number that it covers. Each figure also has ``_low``
            and ``_high`` columns, which bound its 95% interval.

            - ``win_chance``: the chance of winning the game. Only if the scores are known.
            - ``margin``: the opponents' mean points in this round minus the player's.
            - ``out_chance``: the chance that the player goes out in this round.
            - ``behind_best``: how far the move is behind the best one, in margin or, if the moves
              are ranked by it, in ``win_chance``.

        Examples
        --------
        >>> advice = cfsim.advise(hand="9-4 6-6 0-0", ends="6 4 4 0", opponents=3, samples=32)
        >>> advice.summary().margin.idxmax()[0]
        '0-0'
        """
        return frame_of(self._rows(), "tile", "on")

    def to_dict(self) -> dict[str, Any]:
        """Return the advice as plain data, as ``cfsim advise --json`` prints it.

        Returns
        -------
        dict
            The keys "action", "assumptions" and "verdict" are the attributes of the same names;
            "close" is `is_close` and "reachable" is `is_reachable`. The others are:

            - "moves": the rows of `summary`.
            - "reason", "likely", "lacks" and "opponents": those attributes, as plain data.
            - "ranked_by": "margin" or "win_chance".
            - "exact": whether nothing was hidden, so that the position was solved exactly.
            - "samples": the number of sampled deals.
            - "against": the opponents' strategies, which hold for those not in "opponents".
            - "rules": the settings that differ from the standard game.

        Examples
        --------
        >>> advice = cfsim.advise(hand="9-4 6-6 0-0", ends="6 4 4 0", opponents=3, samples=32)
        >>> advice.to_dict()["ranked_by"]
        'margin'
        """
        judged = self._judgement
        return {
            "action": self.action,
            "moves": self._rows(),
            **explanation_of(self),
            "ranked_by": str(judged.goal) if judged else None,
            "close": self.is_close,
            "exact": bool(judged and judged.is_exact),
            "samples": judged.samples if judged else 0,
            "against": [each.label for each in judged.lineup.strategies[1:]] if judged else [],
            "rules": self.view.rules.changes(),
            "assumptions": self.assumptions,
            "reachable": self.is_reachable,
            "verdict": self.verdict,
        }

    def _rows(self) -> list[dict[str, Any]]:
        return [self._row(move) for move in self.moves]

    def _row(self, move: Move) -> dict[str, Any]:
        judged = self._judgement
        assert judged is not None
        outcomes = [Outcome.MARGIN, Outcome.OUT_CHANCE]
        if judged.knows_scores:
            outcomes.insert(0, Outcome.WIN_CHANCE)
        row: dict[str, Any] = move_fields(move)
        for outcome in outcomes:
            row |= judged.figure(move, outcome).named(str(outcome))
        return row | judged.lead(judged.best, move, judged.goal).named("behind_best")


@public_call
def advise(
    position: PositionLike | None = None,
    *,
    move: int | str | None = None,
    samples: int | str | None = None,
    seed: int | str = 0,
    rules: RulesLike = None,
    against: Strategies | None = None,
    **facts: Any,
) -> Advice:
    """Say which tile to play, where, and why.

    Each legal move is played out on many deals of the hidden tiles. Moves are ranked by their
    margin, which is the opponents' mean points in this round minus the player's. In the last two
    rounds of an undecided game, they are ranked by the chance of winning the game instead.

    Parameters
    ----------
    position : View, Record, dict or path, optional
        A view; a game's record, together with `move`; a dict of the keywords of `cfsim.position`;
        or the path of a position file, a saved game, or a scoresheet that ends at its writer's
        turn. Leave it out to describe the position with `facts` alone.
    move : int, optional
        For a record or a scoresheet, the move to advise on, counted from 1 through the game.
    samples : int, optional
        How many deals of the hidden tiles the best moves are tried on. More give narrower
        intervals. The default is 768 up to double-nine, and fewer on larger sets.
    seed : int, default 0
        Fixes the sampled deals.
    rules : Rules, str, dict or path, optional
        House rules, in any form that `find_rules` takes. They replace those of a position file or
        a scoresheet. A view or a record has its own.
    against : str, Strategy or list, optional
        The opponents' strategies: one for all of them, or one for each in order of play. They must
        be strategies that cfsim can compile. By default their styles are inferred from their
        moves in this round and the six before it, and with no moves to go by they are ``master``.
    **facts
        Keywords of `cfsim.position`: ``hand``, ``ends``, ``opponents``, ``played``, ``foot``,
        ``toes``, ``yard``, ``drew``, ``scores`` and ``round``. They override those of a file.

    Returns
    -------
    Advice
        The ranked moves, with their figures and a verdict.

    See Also
    --------
    review : Judge every choice of a game.

    Examples
    --------
    >>> advice = cfsim.advise(hand="9-4 6-6 0-0", ends="6 4 4 0", opponents=3, samples=32)
    >>> advice.moves[0]
    0-0 on 0
    """
    view = view_of(position, move, rules, facts)
    count = samples_for(view, samples)
    if view.mover != view.seat:
        raise CfsimError("It is not this seat's turn. Ask with the view of the seat to move.")
    if not view.moves:
        return Advice(view, None)
    lineup = Lineup.against(against, view.rules, view.players)
    return Advice(view, judge(view, count, seed, lineup))


def explanation_of(advice: Advice) -> dict[str, Any]:
    """Return the reason and what the others probably hold, as plain data."""
    return {
        "reason": advice.reason.to_dict(),
        "likely": [each._asdict() | {"tile": str(each.tile)} for each in advice.likely],
        "lacks": [each._asdict() for each in advice.lacks],
        "opponents": [each._asdict() for each in advice.opponents],
    }


def judgement_of(advice: Advice) -> Judgement | None:
    """Return the figures behind some advice, or None if there was no legal move."""
    return advice._judgement


def doubt_of(advice: Advice) -> Doubt | None:
    """Return how the facts that were left out could change some advice, if they could."""
    return advice._doubt

"""A strategy whose model values the moves of many positions in one call."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from cfsim.arrays import Array
from cfsim.errors import CfsimError, StrategyError, suggestion
from cfsim.features import FEATURES
from cfsim.files.values import plain_name
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.strategies.base import Player
from cfsim.strategies.defined import BadAnswerError, DefinedStrategy, innermost, same_object
from cfsim.strategies.survey import Survey, survey_of
from cfsim.strategies.ways import Obstacle, Way

if TYPE_CHECKING:
    from cfsim.engine.stepping import Turn

MOST_COLUMNS = 256
_FIRST_CALLS, _EARLY_STRIDE, _LATER_STRIDE = 96, 4, 64  # between the calls that are checked
# A matrix product's last digits depend on the rows round it, so values this close count as equal.
_TIE = {8: 1e-13, 4: 2e-6, 2: 0.0}
_ROUNDING = 1e-5  # a gap this small, as a share of the values, may fall either side of a tie


def column_functions(columns: Any, taken: Sequence[str] = ()) -> dict[str, Any]:
    """By name, from features' names and from functions `(view, move) -> number`."""
    found: dict[str, Any] = {}
    columns = [columns] if callable(columns) else columns
    for column in columns.replace(",", " ").split() if isinstance(columns, str) else columns:
        if isinstance(column, str) and (name := plain_name(column, "_")) not in FEATURES:
            raise CfsimError(f"There is no feature '{column}'. {suggestion(name, FEATURES)}")
        if not (isinstance(column, str) or callable(column)):
            raise CfsimError(
                f"A column is a feature's name or a function (view, move), not {column!r:.40}."
            )
        function = FEATURES[name] if isinstance(column, str) else column
        name = str(
            getattr(function, "name", None) or getattr(innermost(function), "__name__", "column")
        ).strip("<>")
        found[f"{name}_{len(found)}" if name in found or name in taken else name] = function
    if len(found) > MOST_COLUMNS:
        raise CfsimError(f"There are {len(found)} columns, and the limit is {MOST_COLUMNS}.")
    return found


class BatchStrategy(DefinedStrategy):
    """Calling it calls its model."""

    skips_forced_moves = True
    adds_to_definition = True

    def __init__(self, model: Callable[..., Any], columns: Any) -> None:
        if not callable(model):
            raise CfsimError(
                f"{model!r:.60} cannot be called. Give a function of an array, as model.predict is."
            )
        self._columns = tuple(column_functions(columns).values())
        if not self._columns:
            raise CfsimError('A batch strategy needs columns, as in columns=["cost", "double"].')
        is_own = inspect.isfunction(model)
        super().__init__(
            model, list(inspect.signature(model).parameters.values())[1:] if is_own else [], "(x)"
        )

    def __call__(self, rows: Any, **changes: Any) -> Any:
        return self.definition(rows, **self._params | changes)

    def _origin(self) -> Hashable:
        return tuple(map(same_object, [self.definition, *self._columns]))

    def _own_survey(self) -> Survey:
        return survey_of(self.definition, columns=self._columns)

    def player(self) -> Player:
        from cfsim.compiler.measures import python_rows

        def choose(view: View) -> Move:
            if len(moves := view.moves) == 1:
                return moves[0]
            rows = np.array(python_rows(view, self._columns))
            return moves[int(self._best(rows, np.array([len(moves)]))[0])]

        return choose

    def way(self, rules: Rules, players: int) -> Way:
        from cfsim.compiler.measures import MoveMeasures
        from cfsim.engine.policies import asking_code
        from cfsim.engine.state import Policy

        columns = MoveMeasures(self._columns, rules, players)
        policy = columns.served_by(Policy(asking_code(rules.set, sees_forced_moves=False)))
        obstacle = next(map(Obstacle.of, columns.refusals.values()), None)
        calls = count()
        return Way("batch", policy, lambda: partial(self._answer, columns, calls), obstacle)

    def _answer(
        self, columns: Any, calls: Iterator[int], questions: Sequence[tuple[Turn, Array]]
    ) -> None:
        from cfsim.engine.stepping import blaming

        parts = [columns.of(*question) for question in questions]
        _, counts, _, moves, rows = map(np.concatenate, zip(*parts, strict=True))
        with blaming(questions[0][0], questions[0][1][0]):
            best = self._best(rows, counts)
        call = next(calls)
        if call % (_EARLY_STRIDE if call < _FIRST_CALLS else _LATER_STRIDE) == 0:
            self._check_alone(questions[0], rows, counts, best)
        moves = moves[best]
        done = 0
        for turn, lanes in questions:
            turn.answer(lanes, moves[done : done + len(lanes)])
            done += len(lanes)

    def _check_alone(
        self, question: tuple[Turn, Array], rows: Array, counts: Array, best: Array
    ) -> None:
        """Stop the run if a position gets another move alone than it got among many."""
        from cfsim.engine.stepping import blaming

        turn, lanes = question
        starts = np.cumsum(counts) - counts
        for position in {0, len(counts) // 2, len(counts) - 1}:
            start = starts[position]
            own_rows = rows[start : start + counts[position]]
            with blaming(turn, lanes[0]):
                alone = self._best(own_rows, counts[[position]])[0]
                values = np.asarray(self(own_rows), float).ravel()
            among_many = best[position] - start
            gap = abs(values[alone] - values[among_many])
            is_rounding = 0 < gap <= _ROUNDING * np.abs(values).max()
            if alone != among_many and not is_rounding:
                raise self.rows_depend_on_each_other()

    def rows_depend_on_each_other(self) -> StrategyError:
        return StrategyError(
            f"{self.label} chose otherwise for a position alone than among many, so its games "
            "could not be replayed. Make each row's value depend on that row only."
        )

    def _best(self, rows: Array, counts: Array) -> Array:
        """The best row of each position: the first, among equals."""
        values = np.asarray(self(rows))
        if values.shape not in ((len(rows),), (len(rows), 1)) or values.dtype.kind not in "biuf":
            raise BadAnswerError(
                f"it gave {values.dtype} of shape {values.shape} for {len(rows)} rows: "
                "return one number for each row"
            )
        values = values.ravel()
        starts = np.cumsum(counts) - counts
        least = np.maximum.reduceat(values, starts)
        if values.dtype.kind == "f":
            if np.isnan(least).any():
                raise BadAnswerError("it valued a move as nan")
            sizes = np.maximum.reduceat(np.where(np.isfinite(values), np.abs(values), 0), starts)
            least = least - _TIE.get(values.itemsize, 0.0) * np.minimum(
                sizes, 1024 * np.abs(least) + 1
            )
        best = np.flatnonzero(values >= least.repeat(counts))
        return np.asarray(best[np.searchsorted(best, starts)])

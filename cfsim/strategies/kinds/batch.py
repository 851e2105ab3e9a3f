"""A strategy whose model values the moves of many positions in one call."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from cfsim.arrays import Array
from cfsim.errors import CfsimError, described, suggestion
from cfsim.features import FEATURES
from cfsim.files.values import plain_name
from cfsim.game.rules import Rules
from cfsim.game.tiles import Move
from cfsim.game.view import View
from cfsim.strategies.interface.failures import BadAnswerError, rows_depend_on_each_other
from cfsim.strategies.interface.strategy import Player
from cfsim.strategies.interface.ways import Obstacle, Way
from cfsim.strategies.kinds.defined import DefinedStrategy, innermost, same_object

if TYPE_CHECKING:
    from cfsim.compiler.measures import MoveMeasures
    from cfsim.engine.stepping import Turn

Model = Callable[..., ArrayLike]
"""Takes an array with a row for each move, and any parameters. Returns a value for each row."""
ColumnFunction = Callable[[View, Move], float]
ColumnsLike = str | ColumnFunction | Iterable[str | ColumnFunction]

MOST_COLUMNS = 256

# One call in so many is checked for rows that depend on each other.
_EARLY_CALLS = 96
_EARLY_STRIDE = 4
_LATER_STRIDE = 64

# A matrix product's last digits depend on the other rows, so values this close count as equal.
_TIE_BY_BYTES = {8: 1e-13, 4: 2e-6}  # as a share of the largest value
_MOST_SCALE_OVER_BEST = 1024  # so that one huge penalty does not make ties of all the other moves
_ROUNDING = 1e-5  # a gap this small, as a share of the values, may fall either side of a tie


def column_functions(columns: ColumnsLike, taken: Sequence[str] = ()) -> dict[str, ColumnFunction]:
    """Map a unique name, not among `taken`, to each column's function."""
    if callable(columns) or not isinstance(columns, Iterable):
        columns = [columns]
    elif isinstance(columns, str):
        columns = columns.replace(",", " ").split()
    found: dict[str, ColumnFunction] = {}
    for column in columns:
        function = _column_function(column)
        name = _column_name(function)
        if name in found or name in taken:
            name = f"{name}_{len(found)}"
        found[name] = function
    if len(found) > MOST_COLUMNS:
        raise CfsimError(f"There are {len(found)} columns, and the limit is {MOST_COLUMNS}.")
    return found


def _column_function(column: str | ColumnFunction) -> ColumnFunction:
    if isinstance(column, str):
        name = plain_name(column, "_")
        if name not in FEATURES:
            raise CfsimError(f"There is no feature '{column}'. {suggestion(name, FEATURES)}")
        return FEATURES[name]
    if not callable(column):
        raise CfsimError(
            f"A column is a feature's name or a function (view, move), not {described(column)}."
        )
    return column


def _column_name(function: ColumnFunction) -> str:
    name = getattr(function, "name", None) or getattr(innermost(function), "__name__", "column")
    return str(name).strip("<>")


class BatchStrategy(DefinedStrategy):
    """A strategy that is made of a model and its columns. Calling it calls the model."""

    skips_forced_moves = True
    adds_to_definition = True

    def __init__(self, model: Model, columns: ColumnsLike) -> None:
        if not callable(model):
            raise CfsimError(
                f"{described(model)} cannot be called. "
                "Give a function of an array, as model.predict is."
            )
        self._columns = tuple(column_functions(columns).values())
        if not self._columns:
            raise CfsimError('A batch strategy needs columns, as in columns=["cost", "double"].')
        parameters: list[inspect.Parameter] = []
        if inspect.isfunction(model):  # a library's method has settings that are not for tuning
            parameters = list(inspect.signature(model).parameters.values())[1:]
        super().__init__(model, parameters, "(x)")

    def __call__(self, rows: Array, **changes: object) -> ArrayLike:
        model: Model = self.definition
        return model(rows, **self._params | changes)

    def _origin(self) -> Hashable:
        return tuple(map(same_object, [self.definition, *self._columns]))

    def _own_parts(self) -> dict[str, object]:
        return super()._own_parts() | {"columns": self._columns}

    def player(self) -> Player:
        from cfsim.compiler.measures import python_rows

        def choose(view: View) -> Move:
            moves = view.moves
            if len(moves) == 1:
                return moves[0]
            rows = np.array(python_rows(view, self._columns))
            (best,) = self._best(rows, counts=np.array([len(moves)]))
            return moves[int(best)]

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
        self, columns: MoveMeasures, calls: Iterator[int], questions: Sequence[tuple[Turn, Array]]
    ) -> None:
        from cfsim.engine.stepping import AnswerError, answer_in_order, blaming

        parts = [columns.of(*question) for question in questions]
        counts = np.concatenate([part.counts for part in parts])
        rows = np.concatenate([part.values for part in parts])
        first_turn, first_lanes = questions[0]
        try:
            with blaming(first_turn, first_lanes[0]):
                best = self._best(rows, counts)
        except AnswerError as error:
            raise self._first_failure_alone(questions, rows, counts) or error  # noqa: B904
        call = next(calls)
        stride = _EARLY_STRIDE if call < _EARLY_CALLS else _LATER_STRIDE
        if call % stride == 0:
            self._check_alone(questions[0], rows, counts, best)
        answer_in_order(questions, np.concatenate([part.moves for part in parts])[best])

    def _first_failure_alone(
        self, questions: Sequence[tuple[Turn, Array]], rows: Array, counts: Array
    ) -> Exception | None:
        """Find the position that made a batch fail, so that its game can be replayed."""
        from cfsim.engine.stepping import AnswerError, blaming

        places = [(turn, lane) for turn, lanes in questions for lane in lanes]
        for place, own_rows in zip(places, np.split(rows, np.cumsum(counts)[:-1]), strict=True):
            try:
                with blaming(*place):
                    self._best(own_rows, np.array([len(own_rows)]))
            except AnswerError as error:
                return error
        return None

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
                raise rows_depend_on_each_other([self])

    def _best(self, rows: Array, counts: Array) -> Array:
        """Find the best row of each position: the first, among equals."""
        values = np.asarray(self(rows))
        if values.shape not in ((len(rows),), (len(rows), 1)) or values.dtype.kind not in "biuf":
            raise BadAnswerError(
                f"it gave {values.dtype} of shape {values.shape} for {len(rows)} rows: "
                "return one number for each row"
            )
        values = values.ravel()
        starts = np.cumsum(counts) - counts
        good_enough = np.maximum.reduceat(values, starts)
        if values.dtype.kind == "f":
            if np.isnan(good_enough).any():
                raise BadAnswerError("it valued a move as nan")
            good_enough = good_enough - _tie_widths(values, starts, good_enough)
        best = np.flatnonzero(values >= good_enough.repeat(counts))
        return np.asarray(best[np.searchsorted(best, starts)])


def _tie_widths(values: Array, starts: Array, highest: Array) -> Array:
    """Say, for each position, how far below its highest value another still counts as equal."""
    sizes = np.where(np.isfinite(values), np.abs(values), 0)
    largest = np.maximum.reduceat(sizes, starts)
    scales = np.minimum(largest, _MOST_SCALE_OVER_BEST * np.abs(highest) + 1)
    return np.asarray(_TIE_BY_BYTES.get(values.itemsize, 0.0) * scales)

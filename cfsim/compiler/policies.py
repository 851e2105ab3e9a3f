"""Turning a function into the fastest policy that plays exactly as it does.

First choice is vector code; second, numba's code for one move at a time. If neither will do,
the caller is told why, and runs it as plain Python.
"""

import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from cfsim.compiler import dependencies
from cfsim.compiler.dependencies import NeedsPythonError
from cfsim.compiler.generators import with_lists
from cfsim.compiler.rebinding import Rebinder
from cfsim.compiler.tracing import LANE_BUILTINS, with_own_paths
from cfsim.compiler.vector_valuing import Valuer, has_vector_form, vector_chooser
from cfsim.engine.layout import MOST_PARAMETERS
from cfsim.engine.policies import compile_policy
from cfsim.engine.state import Policy
from cfsim.features import FEATURES
from cfsim.simd.lanes import sum_of_products

_outcomes: dict[str, Policy | str] = {}  # compiled code, or the reason why there is none


def function_policy(strategy: Any, highest: int, players: int) -> Policy:
    # Floats are read at run time, so that tuning them compiles nothing.
    floats = [name for name, value in strategy.params.items() if isinstance(value, float)]
    floats = floats[:MOST_PARAMETERS]
    fixed = {name: value for name, value in strategy.params.items() if name not in floats}
    found = dependencies.survey(strategy.definition)
    for name, value in fixed.items():
        found.visit(name, value, strategy.place())
    identity = f"{strategy.name} {fixed}" if strategy.is_built_in else found.fingerprint
    variant = f"{identity}, {floats}, {players} players, double-{highest}"
    if variant not in _outcomes:
        recipe = _Recipe(strategy, floats, fixed, variant, highest, players)
        _outcomes[variant] = found.obstacle or recipe.compile(found.may_trace)
    if isinstance(outcome := _outcomes[variant], str):
        raise NeedsPythonError(outcome)
    return replace(outcome, parameters=tuple(strategy.params[name] for name in floats))


LARGEST_QUICK_WEIGHT = 4095


def weights_policy(strategy: Any, highest: int, players: int) -> Policy:
    weights = tuple(strategy.params.values())
    are_whole = all(w.is_integer() and abs(w) <= LARGEST_QUICK_WEIGHT for w in weights)

    def weighted_sum(view: Any, move: Any, floats: Any) -> Any:
        rebound = Rebinder(with_own_paths, LANE_BUILTINS).rebound
        given = [floats[index] for index in range(len(weights))]
        if not are_whole:  # the order of a sum of floats matters, so it is the definition's own
            return rebound(strategy.definition)(view, move, *given)
        values = [rebound(FEATURES[name])(view, move) for name in strategy.params]
        whole = [weight.whole(-LARGEST_QUICK_WEIGHT, LARGEST_QUICK_WEIGHT) for weight in given]
        return sum_of_products(zip(values, whole, strict=True))

    variant = f"weights of {list(strategy.params)}, whole: {are_whole}, {players} players"
    choose = vector_chooser(weighted_sum, players)
    return Policy(compile_policy(choose, highest, variant, on_disk=True), weights)


class _Recipe:
    def __init__(
        self,
        strategy: Any,
        floats: list[str],
        fixed: Mapping[str, Any],
        variant: str,
        highest: int,
        players: int,
    ) -> None:
        self._strategy, self._floats, self._fixed = strategy, floats, fixed
        self._variant, self._highest, self._players = variant, highest, players

    def compile(self, may_trace: bool) -> Policy | str:
        valuer = self._valuer(Rebinder(with_own_paths, LANE_BUILTINS))
        built_in = self._strategy.is_built_in
        if built_in or (may_trace and has_vector_form(valuer, self._highest, self._players)):
            choose = vector_chooser(valuer, self._players)
            code = compile_policy(choose, self._highest, self._variant, on_disk=built_in)
            return Policy(code, is_users=not built_in)
        return self._compile_scalar()

    def _compile_scalar(self) -> Policy | str:
        from cfsim.compiler.scalar_arithmetic import CHECKED_FUNCTIONS
        from cfsim.compiler.scalar_valuing import as_scalar, scalar_chooser

        valuer = as_scalar(self._valuer(Rebinder(as_scalar, CHECKED_FUNCTIONS, with_lists)))
        try:
            with warnings.catch_warnings(action="ignore"):
                choose = scalar_chooser(valuer, self._players)
                code = compile_policy(choose, self._highest, self._variant, on_disk=False)
        except Exception as error:  # numba's refusals share no base class
            return f"numba cannot compile it ({self._blamed_line(error)})"
        return Policy(code, is_users=True)

    def _valuer(self, rebinder: Rebinder) -> Valuer:
        """numba knows no `**keywords`, so the call is spelt out."""
        names: dict[str, Any] = {"function": rebinder.rebound(self._strategy.definition)}
        names |= {f"fixed_{name}": rebinder.rebound(value) for name, value in self._fixed.items()}
        keywords = [f"{name}=floats[{index}]" for index, name in enumerate(self._floats)]
        keywords += [f"{name}=fixed_{name}" for name in self._fixed]
        call = f"lambda view, move, floats: function(view, move, {', '.join(keywords)})"
        valuer: Callable[..., Any] = eval(call, names)
        return valuer

    def _blamed_line(self, error: Exception) -> str:
        ours = str(Path(__file__).parent.parent)
        for file, line in re.findall(r'File "([^"]+)", line (\d+)', str(error)):
            if file != "<string>" and "numba" not in file and ours not in str(Path(file).resolve()):
                return f"{Path(file).name}, line {line}"
        return str(self._strategy.place())

"""Rules of thumb on top of a strategy, as Python that a person can read."""

import numbers
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cfsim import features
from cfsim.game.game import Game
from cfsim.game.rules import Rules
from cfsim.strategies.base import BaseStrategy
from cfsim.strategies.decorators import strategy
from cfsim.strategies.functions import FunctionStrategy
from cfsim.strategies.generated import defined_by


@dataclass(frozen=True)
class Rule:
    words: str
    code: str
    """A number for a move, of which more is better."""
    condition: str = ""
    is_bonus: bool = False
    """Whether it adds to the base's value. Otherwise it comes before that."""


@dataclass(frozen=True)
class Base:
    """A strategy that rules are put on."""

    strategy: BaseStrategy
    parts: int | None
    """The length of the tuples that it values moves at; 0 for numbers; None if it is not known."""

    @classmethod
    def of(cls, strategy: BaseStrategy, rules: Rules, players: int) -> "Base":
        if not isinstance(strategy, FunctionStrategy) or strategy.arity != 2:
            return cls(strategy, None)
        game = Game(players, seed=0, rules=rules)
        shapes = set()
        while not game.is_over:
            view = game.view()
            shapes |= {_shape(strategy(view, move)) for move in view.moves if len(view.moves) > 1}
            game.play(view.moves[0])
        return cls(strategy, shapes.pop() if len(shapes) == 1 else None)

    @property
    def values_moves(self) -> bool:
        return isinstance(self.strategy, FunctionStrategy) and self.strategy.arity == 2

    def text(self, rules: Sequence[Rule], about: str) -> str:
        """Defines `suggested`, given `base`, `features` and `strategy`. Later rules come first."""
        firsts = list[str]()
        bonuses = list[str]()
        lines = []
        for rule in reversed(rules):
            own = bonuses if rule.is_bonus else firsts
            own.append(name := f"{'bonus' if rule.is_bonus else 'rule'}_{len(own) + 1}")
            lines += [f"# {line}" for line in textwrap.wrap(rule.words, 90)]
            if rule.condition:
                lines += [f"{name} = 0", f"if {rule.condition}:", f"    {name} = {rule.code}"]
            else:
                lines.append(f"{name} = {rule.code}")
        docstring = f'"""{about}"""'
        if not self.values_moves:
            body = textwrap.indent("\n".join([*lines, f"return [{', '.join(firsts)}]"]), "    ")
            return _AROUND_A_CHOOSER.format(body=body, docstring=docstring)
        value = ["value" if not self.parts else "*value[:-1], value[-1]" if bonuses else "*value"]
        ending = ", ".join([*firsts, " + ".join(value + bonuses)]) + "," * (
            not firsts and bool(self.parts)
        )
        body = "\n".join([docstring, *lines, "value = base(view, move)", f"return {ending}"])
        return f"@strategy\ndef suggested(view, move):\n{textwrap.indent(body, '    ')}\n"

    def with_rules(self, rules: Sequence[Rule]) -> BaseStrategy:
        if not rules:
            return self.strategy
        names = {"__name__": "suggestion", "features": features, "strategy": strategy}
        names["base"] = self.strategy
        return strategy(defined_by(self.text(rules, ""), names)["suggested"])


def _shape(value: Any) -> int | None:
    parts = value if isinstance(value, tuple) else [value]
    if not all(isinstance(part, numbers.Real) or hasattr(part, "dtype") for part in parts):
        return None
    return len(parts) if isinstance(value, tuple) else 0


_AROUND_A_CHOOSER = """def by_the_rules(view, move):
{body}


@strategy
class Suggested:
    {docstring}

    def __init__(self):
        self.base_choice = base.player()

    def choose(self, view):
        usual = self.base_choice(view)
        return max(view.moves, key=lambda move: (by_the_rules(view, move), move == usual))


suggested = Suggested
del Suggested
"""

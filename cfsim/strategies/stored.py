"""A strategy as runs and checkpoints store it, and the changes that show in that."""

import hashlib
import re
from collections.abc import Collection, Mapping
from typing import Any

import msgspec

from cfsim.strategies.survey import Survey

Scalar = int | float | str | None


class StoredStrategy(msgspec.Struct):
    name: str
    kind: str
    """One of "built-in", "card", "weights", "network" and "code"."""
    parameters: dict[str, Any]
    source: str
    """Its code, and then the values that it reads. Empty if that is not known."""
    sha256: str

    @property
    def plays_as_a_built_in(self) -> bool:
        """Whether it is known to be a built-in, or a file of parameters for one."""
        return self.kind == "built-in" or self.source.startswith("built-in = ")


def stored_strategy(
    name: str, kind: str, params: Mapping[str, object], survey: Survey, changing: Collection[str]
) -> StoredStrategy:
    """Describe a strategy, less the values named in `changing`, which its play changes."""
    pieces = [f"# {code.name}\n{code.text}" for code in survey.code]
    pieces += [
        f"{value.name} = {value.text}" for value in survey.values if value.name not in changing
    ]
    source = "\n".join(dict.fromkeys(pieces))
    parameters = {
        key: value if isinstance(value, Scalar) else repr(value) for key, value in params.items()
    }
    digest = hashlib.sha256(source.encode()).hexdigest()
    return StoredStrategy(name, kind, parameters, source, digest)


def changed_parameter(stored: StoredStrategy, params: Mapping[str, object]) -> str | None:
    """Name a parameter that differs. Arrays and the like count among a survey's values."""
    if list(stored.parameters) != list(params):
        return "its parameters"
    for name, value in params.items():
        before = stored.parameters[name]
        if isinstance(value, Scalar):
            differs = value != before and str(value) != str(before)
        else:
            differs = not isinstance(before, str)  # it would have been stored as its repr
        if differs:
            return f"its parameter {name}"
    return None


def changed_code(stored: StoredStrategy, survey: Survey) -> str | None:
    """Name a piece of today's code that the stored source lacks."""
    if not stored.source:
        return None
    for code in survey.code:
        indent = len(code.text) - len(code.text.lstrip())
        # A deeper line after it shows that the stored function was longer.
        goes_on = rf"\s*\n[ \t]{{{indent + 1},}}(?!def |@)\S"
        whole_function = rf"^{re.escape(code.text)}$(?!{goes_on})"
        if not re.search(whole_function, stored.source, re.MULTILINE):
            return f"the text of {code.name}"
    return None


def changed_value(stored: StoredStrategy, survey: Survey, changing: Collection[str]) -> str | None:
    """Name a value that the stored source gives otherwise. One that it lacks proves nothing."""
    source = f"\n{stored.source}\n"
    for name, text in survey.values:
        is_stored = name not in changing and f"\n{name} = " in source
        if is_stored and f"\n{name} = {text}\n" not in source:
            return f"the value of {name}"
    return None

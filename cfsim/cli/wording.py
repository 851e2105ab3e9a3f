"""An error's parameters, spelt as command-line options."""

from collections.abc import Mapping

from cfsim.errors import Argument, CfsimError, worded


def in_options(error: CfsimError) -> str:
    return worded(error, _as_option)


def _as_option(argument: Argument) -> str:
    flag = "--" + argument.name.replace("_", "-")
    example = argument.example
    if example is None or example is True:
        return flag
    if not isinstance(example, Mapping):
        return f"{flag} {_as_value(example)}"
    if argument.name == "rules":
        return " ".join(_as_rule(name, value) for name, value in example.items())
    return " ".join(f"{flag} {name}={_as_value(value)}" for name, value in example.items())


def _as_rule(name: str, value: object) -> str:
    return f"--set {value}" if name == "set" else f"--rule {name}={_as_value(value)}"


def _as_value(value: object) -> str:
    from cfsim.notation.commands import quoted

    return quoted(",".join(map(str, value)) if isinstance(value, list) else str(value))

from typing import Annotated, Any

import typer

import cfsim
from cfsim.cli.options import (
    Json,
)
from cfsim.cli.output import emit
from cfsim.errors import CfsimError, notice


def strategies(
    name: Annotated[str | None, typer.Argument(help="Describe this one in full.")] = None,
    as_json: Json = False,
) -> None:
    """List the strategies that are known by name."""
    from cfsim.strategies.builtin.catalogue import ALIASES, built_ins
    from cfsim.strategies.lookup import installed_names

    entries = []
    for each in [name] if name else dict.fromkeys([*built_ins(), *installed_names()]):
        try:
            found = cfsim.find_strategy(each)
        except CfsimError as error:
            if name:
                raise
            notice(str(error))
            continue
        aliases = [alias for alias, target in ALIASES.items() if target == found.name]
        plain = {
            k: v if isinstance(v, int | float | None) else str(v) for k, v in found.params.items()
        }
        entries.append(
            {"name": found.name, "aliases": aliases, "description": found.description}
            | {"parameters": plain, "cheat": found.sees_all}
        )
    lines = _described(entries[0]) if name else [_one_line(entry) for entry in entries]
    emit(as_json, {"strategies": entries}, "\n".join(lines))


def _one_line(entry: dict[str, Any]) -> str:
    also = "".join(f" Also {alias}." for alias in entry["aliases"])
    return f"{entry['name']:<19} {entry['description'].partition(chr(10))[0]}{also}"


def _described(entry: dict[str, Any]) -> list[str]:
    parameters = [f"  {name} = {value}" for name, value in entry["parameters"].items()]
    return [
        entry["name"],
        entry["description"],
        *(["Parameters:"] if parameters else []),
        *parameters,
    ]

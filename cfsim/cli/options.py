"""The options that commands share. Numbers arrive as text, for the library to read.

A command takes a whole group as one argument, and `expanded` spreads it into its options.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cfsim.cli.destinations import routing_output

if TYPE_CHECKING:
    from cfsim.game.rules import Rules


def option(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help)


def switch(flag: str, help: str) -> Any:
    return typer.Option(flag, help=help)


MEANINGS = {
    "--against": ("LIST", "Who plays the other seats of your game."),
    "--field": ("LIST", "The opponents in the other seats."),
    "--games": ("N", "How many games to play."),
    "--out": ("PATH", "Where to save the result."),
    "--players": ("N", "The number of players."),
    "--scores": ("NUMBERS", "The totals so far, yours first."),
    "--seed": ("N", "The random seed, which makes the result reproducible."),
    "--strategies": ("LIST", "Who plays each seat."),
    "--strategy": ("NAME", "The strategy that chooses the move."),
}
"""What an option means in every command that has it."""


def shared(flag: str, particulars: str = "", default: str = "") -> Any:
    """Make one of those options. `default` words a default that is worked out later."""
    metavar, meaning = MEANINGS[flag]
    by_default = f"  [default: {default}]" if default else ""
    return option(flag, metavar, f"{meaning} {particulars}".strip() + by_default)


_SEATS = 'Such as greedy,random or "mine.py:f,greedy*3" or mine.toml,name:a=1.'
_RESUME = "Continue or extend the work that is saved in --out."
Strategies = Annotated[str | None, shared("--strategies", _SEATS)]
Seed = Annotated[str | None, shared("--seed", "By default it is random.")]
KeepOrder = Annotated[
    bool, switch("--keep-order", "Seat players as listed, and not in a new order for each deal.")
]
Plot = Annotated[str | None, option("--plot", "FILE", "Draw the result: .png, .svg or .pdf.")]
Overwrite = Annotated[bool, switch("--overwrite", "Replace files that this command writes.")]
Resume = Annotated[bool, switch("--resume", _RESUME)]
Why = Annotated[bool, switch("--why", "Also show where the result comes from.")]
Samples = Annotated[
    str | None,
    option("--samples", "N", "How many deals to try each move on.  [default: 768 on double-9]"),
]
Against = Annotated[str | None, shared("--against", default="inferred from their moves")]
GameNumber = Annotated[str | None, option("--game", "N", "Which game of a run, from 0.")]
Seat = Annotated[
    str | None, option("--seat", "N", "Whose moves to review: a seat from 0, or a name.")
]
Html = Annotated[str | None, option("--html", "FILE", "Write a web page to step through.")]
Numerals = Annotated[bool, switch("--numerals", "Draw numerals in place of pips.")]
Json = Annotated[bool, switch("--json", "Print one JSON object and nothing else.")]
Stored = Annotated[str, typer.Argument(metavar="PATH", help="A folder written with --out.")]


@dataclass
class RuleFlags:
    highest: Annotated[
        str | None, option("--set", "N", "The top double: 6, 9 (usual), 12, 15 or 18.")
    ] = None
    base: Annotated[
        str | None, option("--rules", "PRESET|FILE", "House rules; see `cfsim rules`.")
    ] = None
    rule: Annotated[
        list[str] | None,
        option("--rule", "NAME=VALUE", "Change one rule, such as toes=2. Repeatable."),
    ] = None

    @property
    def changes(self) -> list[str]:
        changes = [] if self.highest is None else [f"set={self.highest}"]
        return changes + (self.rule or [])

    def rules(self) -> "Rules | None":
        """Give the rules that were asked for, or None if no option speaks of rules."""
        from cfsim.game.presets import find_rules
        from cfsim.notation.rule_files import override

        is_asked = self.changes or self.base is not None
        return override(find_rules(self.base), self.changes) if is_asked else None


@dataclass
class PlayFlags(RuleFlags):
    seed: Seed = None
    threads: Annotated[
        str | None, option("--threads", "N", "How many cores to use.  [default: all]")
    ] = None
    client: Annotated[
        str | None, option("--scheduler", "ADDRESS", "Play on this Dask cluster.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Give the keywords for an experiment's function."""
        of_rules = {field.name for field in fields(RuleFlags)}
        own = {name: value for name, value in vars(self).items() if name not in of_rules}
        return own | {"rules": self.rules(), "progress": True}


@dataclass
class WorkFlags(PlayFlags):
    resume: Resume = False


@dataclass
class StoredFlags(WorkFlags):
    out: Annotated[str | None, shared("--out", "It is a folder of every game, as Parquet.")] = None


@dataclass
class GameFlags(StoredFlags):
    python: Annotated[bool, switch("--python", "Compile nothing, for a debugger.")] = False


@dataclass
class Output:
    plot: Plot = None
    overwrite: Overwrite = False
    as_json: Json = False


def expanded(command: Callable[..., None]) -> Callable[..., None]:
    """Spell a command out as typer needs it: its own options, and then those of its groups."""
    given = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in given if is_dataclass(p.annotation)}
    flat = [p for p in given if p.name not in groups]
    flat += [p for group in groups.values() for p in inspect.signature(group).parameters.values()]

    @wraps(command)
    def run(**values: Any) -> None:
        routing = routing_output(command.__name__, values)
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        try:
            with routing:
                command(**values)
        except KeyboardInterrupt as interrupt:
            from cfsim.strategies.interface.failures import say_where_stopped

            say_where_stopped(interrupt)
            raise

    run.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in flat}
    return run

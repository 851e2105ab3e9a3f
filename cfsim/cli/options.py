"""Options that several commands share. Numbers arrive as text, for the library to read."""

from typing import Annotated, Any

import typer


def option(flag: str, metavar: str, help: str, **more: Any) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, **more)


def switch(flag: str, help: str) -> Any:
    return typer.Option(flag, help=help)


Strategies = Annotated[
    str | None,
    option(
        "--strategies",
        "LIST",
        'One for each seat: greedy,random or "mine.py:f,greedy*3" or mine.toml,name:a=1.',
    ),
]
Seed = Annotated[str | None, option("--seed", "N", "Fixes every game. Without it, one is drawn.")]
Set = Annotated[str | None, option("--set", "N", "The top double: 6, 9 (usual), 12, 15 or 18.")]
Rules = Annotated[str | None, option("--rules", "PRESET|FILE", "House rules; see `cfsim rules`.")]
Rule = Annotated[list[str] | None, option("--rule", "NAME=VALUE", "One rule, such as toes=2.")]
KeepOrder = Annotated[bool, switch("--keep-order", "Seat players as listed on every deal.")]
Threads = Annotated[str | None, option("--threads", "N", "All cores by default.")]
Python = Annotated[bool, switch("--python", "Run strategies as plain Python, for a debugger.")]
Scheduler = Annotated[str | None, option("--scheduler", "ADDRESS", "Play on this Dask cluster.")]
Out = Annotated[str | None, option("--out", "FOLDER", "Store every game there, as Parquet.")]
Resume = Annotated[bool, switch("--resume", "Go on with what is at --out, or extend it.")]
Plot = Annotated[str | None, option("--plot", "FILE", "Draw the result: .png, .svg or .pdf.")]
Overwrite = Annotated[bool, switch("--overwrite", "Replace files that this command writes.")]
Why = Annotated[bool, switch("--why", "Also split the result by cause, round and seat.")]
Json = Annotated[bool, switch("--json", "Print one JSON object and nothing else.")]


def rules_of(rules: str | None, highest: str | None, overrides: list[str] | None) -> Any:
    """None if no option speaks of rules."""
    from cfsim.game.presets import find_rules, override

    changes = [f"set={highest}"] * (highest is not None) + (overrides or [])
    return override(find_rules(rules), changes) if changes or rules is not None else None

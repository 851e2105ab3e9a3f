from typing import Annotated

import typer

import cfsim
from cfsim.cli.options import GameFlags, KeepOrder, Output, option
from cfsim.cli.output import present


def compare(
    how: GameFlags,
    output: Output,
    a: Annotated[str, typer.Argument(metavar="A")],
    b: Annotated[str, typer.Argument(metavar="B")],
    field: Annotated[
        str | None, option("--field", "LIST", "Both play these, not each other.")
    ] = None,
    error: Annotated[str, option("--error", "P", "The chance of a wrong verdict.")] = "0.05",
    tolerance: Annotated[str, option("--tolerance", "P", "A gap in win rate to ignore.")] = "0.01",
    max_games: Annotated[str, option("--max-games", "N", "Give up as undecided here.")] = "10M",
    keep_order: KeepOrder = False,
) -> None:
    """Play until it is clear whether A or B is better."""
    options = how.keywords()
    options.update(error=error, tolerance=tolerance, max_games=max_games)
    present(lambda: cfsim.compare(a, b, field=field, keep_order=keep_order, **options), output)

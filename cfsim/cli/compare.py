from typing import Annotated

import typer

import cfsim
from cfsim.cli.options import GameFlags, KeepOrder, Output, option, shared
from cfsim.cli.output import present


def compare(
    how: GameFlags,
    output: Output,
    a: Annotated[str, typer.Argument(metavar="A", help="The first strategy.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The second strategy.")],
    field: Annotated[str | None, shared("--field", "Without it, A and B play each other.")] = None,
    error: Annotated[str, option("--error", "P", "The accepted risk of a wrong verdict.")] = "0.05",
    tolerance: Annotated[
        str, option("--tolerance", "P", "A difference in win rate that is too small to matter.")
    ] = "0.01",
    max_games: Annotated[
        str, option("--max-games", "N", "Stop after this many games, even if undecided.")
    ] = "10M",
    keep_order: KeepOrder = False,
) -> None:
    """Play until it is clear whether A or B is better.

    \b
    For example: cfsim compare greedy doubles-first --rule toes=2
    """
    options = how.keywords()
    options.update(error=error, tolerance=tolerance, max_games=max_games)
    present(lambda: cfsim.compare(a, b, field=field, keep_order=keep_order, **options), output)

"""Putting an entrant's failure into words, with the command that reproduces it."""

import re
from collections.abc import Sequence
from pathlib import Path

from cfsim.experiments.contests.entrants import Table
from cfsim.experiments.contests.outcome import Withdrawn
from cfsim.notation.commands import command_line
from cfsim.runs.supervised.jobs import CHECKING, LOADING, Failure
from cfsim.words import listed

_MOST_LINES_QUOTED = 4


def withdrawal(failure: Failure, table: Table) -> Withdrawn:
    """`table` is where the entrant was to play."""
    address = table.seats[table.names.index(failure.name)].address
    against = [label for label in dict.fromkeys(table.labels) if label != failure.name]
    command = command_line(["check", address], None, table.rules)
    start = "It failed"
    if failure.doing == LOADING:
        start = "It failed to load"
    if failure.game is None:
        against = []
    else:
        start += f" in game {failure.game} against {listed(against)}"
        if failure.doing != CHECKING:
            command = table.replay_command(failure.game)
    cause, *output = failure.cause.rstrip().splitlines() or [""]
    sentence = f"{start}{f' ({failure.line})' if failure.line else ''}: {cause}"
    lines = [sentence if sentence.endswith((".", "?", "!")) else f"{sentence}."]
    lines += _telling(output, Path(address).absolute().parent)
    if failure.position:
        lines.append(f"position: {failure.position}")
    return Withdrawn(
        name=failure.name,
        reason="\n".join(lines),
        cause=failure.cause,
        line=failure.line or None,
        position=failure.position or None,
        game=failure.game,
        against=against,
        command=command,
    )


def _telling(output: Sequence[str], folder: Path) -> list[str]:
    """Shorten a program's last output, by dropping indented frames outside its own folder."""
    kept = [line for line in output if str(folder) in line or not re.search(r"stderr: {4}", line)]
    return [" ".join(line.split()) for line in kept[-_MOST_LINES_QUOTED:]]

import json
import sys
from typing import Annotated

from cfsim.cli.options import RuleFlags, option, shared
from cfsim.cli.output import quietly


def engine(
    house: RuleFlags,
    strategy: Annotated[str, shared("--strategy", "A request may name another.")] = "master",
    allow: Annotated[
        list[str] | None,
        option("--allow", "FILE", "A strategy or rules file that requests may name. Repeatable."),
    ] = None,
) -> None:
    """Choose moves for another program, one line of JSON at a time.

    \b
    For example: cfsim engine --strategy level:n=5
    """
    from cfsim.advice.serving import Server
    from cfsim.files.text import LARGEST_FILE

    with quietly(True):
        server = Server(strategy, house.base, house.changes, allow or [])
    while line := sys.stdin.buffer.readline(LARGEST_FILE):
        if len(line) == LARGEST_FILE:
            while line and not line.endswith(b"\n"):
                line = sys.stdin.buffer.readline(LARGEST_FILE)
            error = f"The line is over {LARGEST_FILE:,} bytes. Send a shorter request."
            reply = {"id": None, "error": error, "code": "bad_line"}
        else:
            with quietly(True):
                reply = server.answer(line.decode("utf-8-sig", "replace"))
        print(json.dumps(reply), flush=True)

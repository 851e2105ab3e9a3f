import json
import sys
from typing import Annotated

from cfsim.cli.options import RuleOptions, option
from cfsim.cli.output import quietly


def engine(
    house: RuleOptions,
    strategy: Annotated[str, option("--strategy", "NAME", "For lines that name none.")] = "master",
) -> None:
    """Serve another program: answer each JSON line with one JSON line."""
    from cfsim.advice.serving import answer
    from cfsim.files.text import LARGEST_FILE
    from cfsim.strategies.lookup import find_strategy

    with quietly(True):
        find_strategy(strategy), house.rules()
    while line := sys.stdin.buffer.readline(LARGEST_FILE):
        if len(line) == LARGEST_FILE:
            while line and not line.endswith(b"\n"):
                line = sys.stdin.buffer.readline(LARGEST_FILE)
            reply = {"id": None, "error": f"The line is over {LARGEST_FILE:,} bytes. Send less."}
        else:
            with quietly(True):
                reply = answer(
                    line.decode("utf-8-sig", "replace"), strategy, house.base, house.changes
                )
        print(json.dumps(reply), flush=True)

from itertools import count
from pathlib import Path
from typing import Annotated, Any

import cfsim
from cfsim.cli.options import Output, PlayFlags, option
from cfsim.cli.output import present
from cfsim.errors import CfsimError, notice


def study(
    how: PlayFlags,
    output: Output,
    players: Annotated[str, option("--players", "N", "Seats at your table.")] = "4",
    games: Annotated[str, option("--games", "N", "To measure each tip on.")] = "80,000",
    out: Annotated[str | None, option("--out", "FILE", "The page.  [default: study.html]")] = None,
) -> None:
    """Find what helps at your table, and write one page with a card of rules."""
    from cfsim.files.writing import writable

    names = (f"study{f'-{number}' if number > 1 else ''}.html" for number in count(1))
    page = Path(out or next(name for name in names if output.overwrite or not Path(name).exists()))
    if page.suffix.lower() not in (".html", ".htm"):
        raise CfsimError(f"A study is one page, and {page} does not end in .html. Rename it.")
    writable(page, overwrite=output.overwrite)

    def work() -> Any:
        found = cfsim.study(players=players, games=games, **how.keywords())
        cfsim.report(found, page, overwrite=True)
        notice(f"Wrote {page}")
        return found

    present(work, output)

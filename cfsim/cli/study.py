from itertools import count
from pathlib import Path
from typing import Annotated

import cfsim
from cfsim.cli.options import Output, PlayFlags, option, shared, switch
from cfsim.cli.output import present
from cfsim.errors import CfsimError, notice


def study(
    how: PlayFlags,
    output: Output,
    players: Annotated[str | None, shared("--players", default="4")] = None,
    field: Annotated[str | None, shared("--field", "Give one for all, or one for each.")] = None,
    card: Annotated[
        str | None, option("--card", "FILE", "Write the card as TOML, to play.")
    ] = None,
    lines: Annotated[
        str | None,
        option("--lines", "N", "The most lines on the card.  [default: 5, or 12 with points]"),
    ] = None,
    points: Annotated[bool, switch("--points", "Give the lines points, to add up.")] = False,
    games: Annotated[
        str | None, shared("--games", "More also lengthen the search.", "80,000")
    ] = None,
    out: Annotated[str | None, shared("--out", "It is a web page.", "study.html")] = None,
) -> None:
    """Find a short card of advice for your table, to print.

    \b
    For example: cfsim study --players 5 --rules family
    """
    from cfsim.files.streams import is_stream
    from cfsim.files.writing import writable

    names = (f"study{f'-{number}' if number > 1 else ''}.html" for number in count(1))
    page = Path(out or next(name for name in names if output.overwrite or not Path(name).exists()))
    if page.suffix.lower() not in (".html", ".htm") and not is_stream(out or page):
        raise CfsimError(f"A study is one page, and {page} does not end in .html. Rename it.")
    if card is not None and Path(card).suffix.lower() != ".toml" and not is_stream(card):
        raise CfsimError(f"A card is TOML, and {card} does not end in .toml. Rename it.")
    writable(page, overwrite=output.overwrite)
    if card is not None:
        writable(card, overwrite=output.overwrite)

    def work() -> "cfsim.Study":
        found = cfsim.study(
            players=players, field=field, lines=lines, points=points, games=games, **how.keywords()
        )
        if card is not None and found.card is not None:
            found.save_card(card, overwrite=True)
            notice(f"Wrote {card}")
        cfsim.report(found, page, overwrite=True)
        notice(f"Wrote {page}")
        return found

    present(work, output)

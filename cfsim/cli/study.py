from itertools import count
from pathlib import Path
from typing import Annotated, Any

import cfsim
from cfsim.cli.options import Output, PlayFlags, option, shared, switch
from cfsim.cli.output import present
from cfsim.errors import CfsimError, notice

_ONLY = "Only find the card, or only measure the tips."
_OUT = "It is the card's web page. The page of tips goes beside it, as NAME-tips.html."


def study(
    how: PlayFlags,
    output: Output,
    players: Annotated[str | None, shared("--players", default="4")] = None,
    field: Annotated[str | None, shared("--field", "Give one for all, or one for each.")] = None,
    only: Annotated[str | None, option("--only", "card|tips", _ONLY)] = None,
    card: Annotated[
        str | None, option("--card", "FILE", "Save the card as a TOML file, to use as a strategy.")
    ] = None,
    lines: Annotated[
        str | None,
        option("--lines", "N", "The most lines on the card.  [default: 5, or 12 with points]"),
    ] = None,
    points: Annotated[bool, switch("--points", "Give the lines points, to add up.")] = False,
    games: Annotated[
        str | None,
        shared("--games", "Each estimate uses this many. More also lengthen the search.", "80,000"),
    ] = None,
    out: Annotated[str | None, shared("--out", _OUT, "study.html")] = None,
) -> None:
    """Find a card of advice for your table, and measure common tips there.

    \b
    For example: cfsim study --players 5 --rules family
    """
    from cfsim.files.streams import is_stream
    from cfsim.files.writing import writable

    if only not in (None, "card", "tips"):
        raise CfsimError(f"--only must be card or tips, not '{only}'.")
    if only == "tips" and (card or lines or points):
        raise CfsimError(
            "--only tips does not search for a card. Leave out --card, --lines and --points."
        )
    if card is not None and Path(card).suffix.lower() != ".toml" and not is_stream(card):
        raise CfsimError(f"A card is a TOML file, but {card} does not end in .toml. Rename it.")
    pages = _pages(out, only, overwrite=output.overwrite)
    for path in filter(None, [*pages.values(), card]):
        writable(path, overwrite=output.overwrite)

    def work() -> "cfsim.Study | cfsim.FoundCard | cfsim.MeasuredTips":
        table: dict[str, Any] = {"players": players, "field": field, "games": games}
        table |= how.keywords()
        if only == "tips":
            tips = cfsim.measure_tips(**table)
            _write_page(tips, pages["tips"])
            return tips
        if only == "card":
            found = cfsim.find_card(lines=lines, points=points, **table)
            _write_card(found, pages["card"], card)
            return found
        both = cfsim.study(lines=lines, points=points, **table)
        if both.found_card:
            _write_card(both.found_card, pages["card"], card)
        if "tips" in pages:
            _write_page(both.measured_tips, pages["tips"])
        return both

    present(work, output)


def _pages(out: str | None, only: str | None, *, overwrite: bool) -> dict[str, Path]:
    """Choose where the "card" page and the "tips" page go. By default, no old one is replaced."""
    from cfsim.files.streams import is_stream

    if out is None:
        names = (f"study-{number}.html" if number > 1 else "study.html" for number in count(1))
        choices = (_pages_beside(Path(name), only) for name in names)
        return next(
            pages for pages in choices if overwrite or not any(map(Path.exists, pages.values()))
        )
    if not is_stream(out) and Path(out).suffix.lower() not in (".html", ".htm"):
        raise CfsimError(f"A study writes web pages, but {out} does not end in .html. Rename it.")
    if only or is_stream(out):  # a stream has room for only one page
        return {only or "card": Path(out)}
    return _pages_beside(Path(out), None)


def _pages_beside(card_page: Path, only: str | None) -> dict[str, Path]:
    pages = {"card": card_page, "tips": card_page.with_stem(f"{card_page.stem}-tips")}
    return {only: pages[only]} if only else pages


def _write_card(found: "cfsim.FoundCard", page: Path, file: str | None) -> None:
    if file is not None:
        found.save_card(file, overwrite=True)
        notice(f"Wrote {file}")
    _write_page(found, page)


def _write_page(result: "cfsim.FoundCard | cfsim.MeasuredTips", page: Path) -> None:
    cfsim.report(result, page, overwrite=True)
    notice(f"Wrote {page}")

"""Warn if the built site has a broken link, or loads anything from the internet.

Sphinx checks only its own links. This also covers raw HTML, the theme and notebook output.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from sphinx.application import Sphinx
from sphinx.util.logging import getLogger


class _Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.anchors: set[str] = set()
        self.links: list[tuple[str, str]] = []  # each is a tag and an address
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if value and name == "id":
                self.anchors.add(value)
            elif value and name in ("href", "src"):
                self.links.append((tag, value))


def problems_in(pages: Iterable[Path]) -> Iterator[str]:
    read = cache(_Page)
    for page in pages:
        for tag, address in read(page.resolve()).links:
            parts = urlsplit(address)
            if parts.netloc and tag != "a":
                yield f"{page} loads {address} from the internet"
            if parts.netloc or parts.scheme:
                continue
            target = (page.parent / unquote(parts.path) if parts.path else page).resolve()
            if not target.is_file():
                yield f"{page} links to {address}, which does not exist"
            elif parts.fragment and unquote(parts.fragment) not in read(target).anchors:
                yield f"{page} links to {address}, but that page has no such anchor"


def _check(app: Sphinx, failure: Exception | None) -> None:
    if failure is None:
        for problem in problems_in(app.outdir / f"{page}.html" for page in app.env.found_docs):
            getLogger(__name__).warning(problem)


def setup(app: Sphinx) -> None:
    app.connect("build-finished", _check)

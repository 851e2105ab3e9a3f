"""Make the site's sidebar from the README's "Docs" section, so that pages are listed only once."""

import re
from pathlib import Path

from site_reference import FRONT_PAGES
from sphinx.application import Sphinx


def groups_in(readme: str) -> dict[str, list[str]]:
    """Give the pages that are linked under each subheading of the "Docs" section."""
    section = readme.partition("\n## Docs\n")[2].partition("\n## ")[0]
    groups = {}
    for group in section.split("\n### ")[1:]:
        title, _, text = group.partition("\n")
        groups[title] = re.findall(r"\]\(([^)#]+\.(?:md|ipynb))\)", text)
    return groups


def _add_sidebar(app: Sphinx, page: str, source: list[str]) -> None:
    if page != app.config.root_doc:
        return
    groups = groups_in(Path(app.env.doc2path(page)).read_text("utf-8"))
    groups["Reference"][:0] = FRONT_PAGES
    for title, pages in groups.items():
        lines = ["", "```{toctree}", ":hidden:", f":caption: {title}", *pages, "```", ""]
        source[0] += "\n".join(lines)


def setup(app: Sphinx) -> None:
    app.connect("source-read", _add_sidebar)

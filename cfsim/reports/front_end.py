"""The files of `frontend/`, which draws the table for `cfsim web`, saved pages and notebooks.

A server sends the modules as they are. A saved page carries them inside it, in an import map.
"""

import re
from functools import cache
from pathlib import Path
from urllib.parse import quote

from cfsim.reports.dominoes import faces
from cfsim.reports.pages import page
from cfsim.reports.scenes import Json

FOLDER = Path(__file__).parent.with_name("frontend")
_IMPORT = re.compile(r'(?<= from ")\./([\w-]+\.js)(?=";)')
_TYPES_AND_INDENTS = re.compile(r"/\*\*.*?\*/|^ +", re.DOTALL | re.MULTILINE)
_PLAIN_IN_URL = " !\"$&'()*+,/:;<=>@[]^`{|}"


def saved_page(title: str, data: Json, *, numerals: bool) -> str:
    """Make a page that needs no other file, and may not use the network."""
    style = _TYPES_AND_INDENTS.sub("", (FOLDER / "table.css").read_text("utf-8"))
    drawing = {"faces": faces(data["seating"]["highest"]), "numerals": numerals}
    imports = _modules("saved.js")
    return page("game.html", title=title, style=style, imports=imports, data=data | drawing)


@cache
def _modules(entry: str) -> dict[str, str]:
    """Give a `data:` address for a module, and for each that it needs."""
    modules = {}
    names = [entry]
    for name in names:  # it grows
        source = _TYPES_AND_INDENTS.sub("", (FOLDER / name).read_text("utf-8"))
        names += [each for each in _IMPORT.findall(source) if each not in names]
        # A module in a `data:` address has no folder, so it cannot import by a relative path.
        code = quote(_IMPORT.sub(r"\1", source), safe=_PLAIN_IN_URL)
        modules[name] = f"data:text/javascript;charset=utf-8,{code}"
    return modules

"""The HTML templates. Everything that is put into them is escaped, unless it is marked safe."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jinja2

_TILE = re.compile(r"\d+-\d+")
_CODE = re.compile(r"`+([^`\n]+)`+")
_INTERVAL = re.compile(r" (?=\[[-+\d., ]+\]$)")


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    loader = jinja2.PackageLoader("cfsim.reports")
    made = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    made.filters["apart_from_interval"] = _INTERVAL.split
    made.filters["tiles_unbroken"] = _with_tiles_unbroken
    made.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    made.filters["with_code"] = _with_code
    return made


def _with_tiles_unbroken(text: str) -> str:
    """Escape some text, and keep a browser from ending a row in the middle of 6-4."""
    from markupsafe import Markup, escape

    return Markup(_TILE.sub(r'<span style="white-space:nowrap">\g<0></span>', str(escape(text))))


def _with_code(text: str) -> str:
    """Escape a docstring, and show what it has in backticks as code."""
    from markupsafe import Markup, escape

    return Markup(_CODE.sub(r"<code>\1</code>", str(escape(text))))


def page(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)

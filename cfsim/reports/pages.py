"""The HTML templates. Everything that is put into them is escaped, unless it is marked safe."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jinja2

_INTERVAL = re.compile(r" (?=\[[-+\d., ]+\]$)")


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    loader = jinja2.PackageLoader("cfsim.reports")
    made = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    made.filters["apart_from_interval"] = _INTERVAL.split
    return made


def page(template: str, **values: object) -> str:
    return _templates().get_template(template).render(values)

"""The matplotlib figures that cfsim draws on. Importing this module loads matplotlib.

A figure is made without pyplot, so the command line and web pages need no display and leave no
figure open. Only a result's `plot` methods hand it to pyplot.
"""

import io
import warnings
from contextlib import suppress
from functools import partial
from typing import Any, cast

from matplotlib import get_backend, rc_context
from matplotlib.figure import Figure


class NotebookFigure(Figure):
    """Shows itself in a notebook, whichever backend pyplot has."""

    def _repr_png_(self) -> bytes:
        return rendered(self, "png", dpi=100)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        # TrueType, because journals refuse the Type 3 fonts that are matplotlib's default.
        with rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(*arguments, **options)


def in_pyplot(figure: Figure) -> Figure:
    """Make a new figure pyplot's current one, and have a notebook show any figure only once."""
    if isinstance(figure, NotebookFigure) and figure.canvas.manager is None:
        from matplotlib import pyplot

        # Jupyter names its backend to the programs that it starts, even where it is not installed.
        with suppress(ImportError):
            pyplot.figure(FigureClass=cast("type[Figure]", lambda **_: figure))
    if figure.canvas.manager is not None:
        vars(figure)["_repr_mimebundle_"] = partial(_close_once_shown, figure)
    return figure


def _close_once_shown(figure: Figure, **_: object) -> dict[str, Any]:
    """A notebook shows a cell's value and then every open figure, which would repeat this one."""
    from matplotlib import pyplot

    if get_backend().endswith("inline"):
        pyplot.close(figure)
    return {}  # IPython adds the picture


def rendered(figure: Figure, kind: str, dpi: int = 150) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # a label may use a letter that the font lacks
        figure.savefig(buffer, format=kind, dpi=dpi)
    return buffer.getvalue()

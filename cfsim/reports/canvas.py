"""The kind of matplotlib figure that cfsim draws on. Importing it loads matplotlib."""

import io
import warnings
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure


class NotebookFigure(Figure):
    """Shows itself in a notebook, although it was made without pyplot."""

    def _repr_png_(self) -> bytes:
        return rendered(self, "png", dpi=100)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        # TrueType, because journals refuse the Type 3 fonts that are matplotlib's default.
        with rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(*arguments, **options)


def rendered(figure: Figure, kind: str, dpi: int = 150) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # a label may use a letter that the font lacks
        figure.savefig(buffer, format=kind, dpi=dpi)
    return buffer.getvalue()

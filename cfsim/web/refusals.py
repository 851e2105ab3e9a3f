"""Errors that the page treats specially."""

from cfsim.errors import CfsimError


class OutOfDateError(CfsimError):
    """The request was for a state that has since changed, as by a double tap or another tab."""


class BusyError(CfsimError):
    """Too much work is waiting already."""

    def __init__(self, *parts: str) -> None:
        super().__init__(
            *(parts or ["cfsim is busy with earlier requests. Try again in a moment."])
        )

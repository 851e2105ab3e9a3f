"""Reporting the wrong lines of a scoresheet."""

from collections.abc import Iterator
from contextlib import contextmanager

from cfsim.errors import CfsimError, notice


@contextmanager
def one_error_a_line() -> Iterator[None]:
    """Print each wrong line as an error of its own. The last one ends the command."""
    from cfsim.notation.scoresheets import SheetError

    try:
        yield
    except SheetError as error:
        *earlier, last = str(error).split("\n")
        for problem in earlier:
            notice(f"Error: {problem}")
        raise CfsimError(last) from None

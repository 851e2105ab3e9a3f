"""The limit on a frame of games or rounds."""

from cfsim.errors import CfsimError

MOST_ROWS = 100_000_000  # in one frame


def require_few_rows(count: int, chunks: str) -> None:
    """Refuse a frame that is too large. `chunks` names the method that gives it in pieces."""
    if count > MOST_ROWS:
        raise CfsimError(
            f"That frame would have {count:,} rows, and the limit is {MOST_ROWS:,}. "
            f"Loop over result.{chunks}() instead."
        )

"""A progress bar on standard error, with the rate and the time left."""

import sys
import time
from datetime import timedelta
from typing import Any, Self

from cfsim.errors import notice

_SECONDS_BETWEEN_LINES = 5  # where there is no terminal to draw a bar on


class Progress:
    def __init__(self, total: int | None, *, shown: bool, unit: str = "games") -> None:
        self._total = total
        self._shown = shown
        self.unit = unit
        self._done = 0
        self._bar = None
        self._started = self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        if self._shown and sys.stderr.isatty():
            self._bar = _new_bar(self._total)
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.stop()

    def advance(self, count: int, remark: str = "") -> None:
        self._done += count
        now = time.monotonic()
        rate = self._done / max(now - self._started, 1e-9)
        status = f"{self._done:,} {self.unit}"
        if self.unit != "seconds":
            status += f", {rate:,.{0 if rate > 10 else 1}f} a second"
        if self._total and rate:
            status += f", {timedelta(seconds=round(max(self._total - self._done, 0) / rate))} left"
        status += f", {remark}" if remark else ""
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=self._done, description=status)
        elif self._shown and now - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = now
            notice(status)


def _new_bar(total: int | None) -> Any:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(bar_width=20),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=total)
    bar.start()
    return bar

"""Progress: a bar in a notebook or a terminal, or else an occasional line on standard error."""

from __future__ import annotations

import sys
import time
from contextlib import ExitStack
from datetime import timedelta
from typing import TYPE_CHECKING, Self

from cfsim.errors import notice
from cfsim.notebook_bar import Activity, is_in_notebook, working
from cfsim.words import counted

if TYPE_CHECKING:
    import rich.progress

_SECONDS_BETWEEN_LINES = 5


class Progress:
    """Counts work as it is done. Use it in a `with`. By default only a notebook shows it."""

    def __init__(
        self, total: int | None, *, shown: bool | None = None, unit: str = "games"
    ) -> None:
        self.unit = unit
        self._total = total
        self._shown = shown
        self._done = 0
        self._bar: rich.progress.Progress | None = None
        self._in_notebook: Activity | None = None
        self._closing = ExitStack()
        self._started = time.monotonic()
        self._last_line = self._started

    def __enter__(self) -> Self:
        if self._shown is not False and is_in_notebook():
            self._in_notebook = self._closing.enter_context(working())
        elif self._shown and _can_redraw():
            self._bar = _started_bar(self._total, self.unit)
            self._closing.callback(self._bar.stop)
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def advance(self, count: int, remark: str = "") -> None:
        self._done += count
        if self._in_notebook is not None:
            self._in_notebook.words = self._line(remark)
            self._in_notebook.share = self._done / self._total if self._total else None
        elif self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=self._done, description=remark)
        elif self._shown and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            notice(self._line(remark))

    def _line(self, remark: str) -> str:
        rate = self._done / max(time.monotonic() - self._started, 1e-3)
        parts = [counted(self._done, self.unit.removesuffix("s"))]
        if self.unit != "seconds":
            parts.append(f"{rate:,.{0 if rate > 10 else 1}f} a second")
        if self._total and rate:
            seconds_left = max(self._total - self._done, 0) / rate
            parts.append(f"{timedelta(seconds=round(seconds_left))} left")
        if remark:
            parts.append(remark)
        return ", ".join(parts)


def passing_notice(message: str) -> None:
    """Say something that matters only while the user waits. A notebook would keep it for ever."""
    if not is_in_notebook():
        notice(message)


def _can_redraw() -> bool:
    """Whether standard error can show a bar. On a dumb terminal, rich would show nothing."""
    if not sys.stderr.isatty():
        return False
    from rich.console import Console

    return Console(stderr=True).is_interactive


def _started_bar(total: int | None, unit: str) -> rich.progress.Progress:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(bar_width=20),
        progress.TaskProgressColumn(show_speed=True),
        progress.TextColumn(f"{{task.completed:,}} {unit}"),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=total)
    bar.start()
    return bar

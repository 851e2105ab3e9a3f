"""The progress bar of a Jupyter notebook. It appears only for slow work, and goes when that ends.

rich needs ipywidgets to redraw in a notebook, so this uses IPython's own updatable display.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from cfsim.tracebacks import ipython_shell

_SECONDS_BEFORE_SHOWING = 1.0
_SECONDS_BETWEEN_REDRAWS = 0.25


@dataclass(eq=False)
class Activity:
    """Some work that is under way. Its owner updates `words` and `share`."""

    words: str = ""
    share: float | None = None
    """The fraction that is done, if that is known."""
    shown: bool = True
    started: float = field(default_factory=time.monotonic)


def is_in_notebook() -> bool:
    return hasattr(ipython_shell(), "kernel")


@contextmanager
def working(words: str = "", *, shown: bool = True) -> Iterator[Activity]:
    """Show a bar while this block runs, if it is in a notebook and takes long enough.

    Where blocks are nested, the outermost decides whether the bar is shown.
    """
    activity = Activity(words, shown=shown)
    if not is_in_notebook():
        yield activity
        return
    bar = _CellBar.of_running_cell()
    bar.add(activity)
    try:
        yield activity
    finally:
        bar.remove(activity)


class _CellBar:
    """All the calls in a cell share one display, since an output can be emptied but not removed."""

    _lock = threading.Lock()
    _current: _CellBar | None = None

    @classmethod
    def of_running_cell(cls) -> _CellBar:
        with cls._lock:
            cls._current = cls._current or cls()
            return cls._current

    def __init__(self) -> None:
        self._activities: list[Activity] = []
        self._display: Any = None
        self._is_visible = False
        self._cell_ended = threading.Event()
        ipython_shell().events.register("post_execute", self._end)
        threading.Thread(target=self._keep_drawing, daemon=True).start()

    def add(self, activity: Activity) -> None:
        with self._lock:
            self._activities.append(activity)

    def remove(self, activity: Activity) -> None:
        with self._lock:
            with suppress(ValueError):  # a generator can outlive its cell
                self._activities.remove(activity)
            if not self._activities:
                self._hide()

    def _end(self) -> None:
        ipython_shell().events.unregister("post_execute", self._end)
        with self._lock:
            _CellBar._current = None
            self._cell_ended.set()
            self._activities.clear()
            self._hide()

    def _keep_drawing(self) -> None:
        while not self._cell_ended.wait(_SECONDS_BETWEEN_REDRAWS):
            with self._lock:
                if self._activities and self._activities[0].shown:
                    self._draw()

    def _draw(self) -> None:
        from html import escape

        from IPython.display import display

        seconds = time.monotonic() - self._activities[0].started
        if seconds < _SECONDS_BEFORE_SHOWING:
            return
        described = [each for each in self._activities if each.words]
        latest = described[-1] if described else Activity("Working")
        value = "" if latest.share is None else f' value="{latest.share:.3f}"'
        words = f"{latest.words} ({timedelta(seconds=int(seconds))} so far)"
        bar = f'<progress{value} style="vertical-align:middle"></progress>'
        bundle = {"text/html": f"{bar}&ensp;{escape(words)}"}
        if self._display is None:
            self._display = display(bundle, raw=True, display_id=True)
        else:
            self._display.update(bundle, raw=True)
        self._is_visible = True

    def _hide(self) -> None:
        if self._is_visible:
            self._display.update({}, raw=True)
            self._is_visible = False

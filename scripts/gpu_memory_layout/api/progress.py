"""Shows how far long work has got, in a terminal or in a notebook."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .worker import OnProgress

QUIET_S = 0.5  # shorter work shows nothing
REDRAW_S = 0.1
WIDTH = 24


def _notebook_display() -> Any:
    """IPython's `display`, inside a kernel."""
    ipython = sys.modules.get("IPython")
    in_kernel = ipython and getattr(ipython.get_ipython(), "kernel", None)
    return sys.modules["IPython.display"].display if in_kernel else None


class _Bar:
    def __init__(self, display: Any) -> None:
        self._display = display
        self._handle: Any = None
        self._width = 0
        self._start = time.monotonic()
        self._due = self._start + QUIET_S

    def draw(self, done: int, total: int) -> None:
        if (now := time.monotonic()) < self._due:
            return
        self._due = now + REDRAW_S
        text = f"{f'{done}/{total}' if total else 'starting'}, {now - self._start:.0f} s"
        if self._display:
            share = f' value="{done:d}" max="{total:d}"' if total else ""
            self._show({"text/html": f"<progress{share}></progress> {text}", "text/plain": text})
        else:
            line = f"[{'#' * (WIDTH * min(done, total) // max(total, 1)):{WIDTH}}] {text}"
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)
            self._width = len(line)

    def _show(self, bundle: dict[str, str]) -> None:
        if self._handle:
            self._handle.update(bundle, raw=True)
        else:
            self._handle = self._display(bundle, raw=True, display_id=True)

    def clear(self) -> None:
        if self._handle:
            self._show({"text/html": "", "text/plain": ""})
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)


def ignore_progress(_done: int, _total: int) -> None:
    pass


@contextmanager
def shown_progress(progress: bool | OnProgress) -> Iterator[OnProgress]:
    display = _notebook_display()
    if not isinstance(progress, bool):
        yield progress
    elif progress and (display or (sys.stderr and sys.stderr.isatty())):
        bar = _Bar(display)
        try:
            yield bar.draw
        finally:
            bar.clear()
    else:
        yield ignore_progress

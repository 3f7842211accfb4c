"""Runs commands one after another beside the window, and ends them with all that they started."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

from ..files import PACKAGE
from .commands import Command

KEPT_LINES = 5000
LONGEST_LINE = 2000
GRACE_SECONDS = 10.0
# Ninja prints "[3/12]", and Make "[ 25%]".
_BUILD_PROGRESS = re.compile(r"\[ *(\d{1,9})(?:/([1-9]\d{0,8})|%)\]")


def _cases_done(line: str) -> float | None:
    """The share that a line of --progress-json tells. None for any other line."""
    with suppress(ValueError, KeyError, TypeError, ArithmeticError, RecursionError):
        counts = json.loads(line)["progress"]
        return min(float(counts["done"] / counts["total"]), 1) if counts["total"] else 0
    return None


def _start(command: Command, folder: Path | None) -> "subprocess.Popen[str]":
    """In a process group of its own."""
    search_path = os.pathsep.join(filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]))
    return subprocess.Popen(
        command,
        cwd=folder,
        env={**os.environ, "PYTHONPATH": search_path, "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _alive(processes: Iterable[psutil.Process]) -> set[psutil.Process]:
    """Those that still run, and all that they have started."""
    found = set()
    for process in processes:
        with suppress(psutil.Error):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found |= {process, *process.children(recursive=True)}
    return found


def _survivors(tree: set[psutil.Process], seconds: float) -> set[psutil.Process]:
    # Not psutil.wait_procs, which would take the exit status from the thread that waits for it.
    deadline = time.monotonic() + seconds
    while (tree := _alive(tree)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return tree


def _end_tree(top: psutil.Process, grace: float) -> None:
    """Asks first, so that the executable saves its finished cases and the collector archives them."""
    tree = _alive([top])
    if sys.platform == "win32":
        with suppress(OSError):  # there is no console to send it through
            os.kill(top.pid, signal.CTRL_BREAK_EVENT)
    else:
        for process in tree:
            with suppress(psutil.Error):
                process.terminate()
    # The leaves go first: if the executable hangs, the collector can still archive what it had saved.
    for only_leaves in (True, False):
        tree = _survivors(tree, grace)
        doomed = [process for process in tree if not only_leaves or _alive([process]) == {process}]
        for process in doomed:
            with suppress(psutil.Error):
                process.kill()
    if sys.platform != "win32":
        with suppress(OSError):  # an orphan has left the tree, but not the group
            os.killpg(top.pid, signal.SIGKILL)
    _survivors(tree, grace)


class Job:
    """Its threads never touch Tk: the window polls `take_lines`, `progress` and `finished`."""

    def __init__(self, commands: list[Command], folder: Path | None = None, grace: float = GRACE_SECONDS) -> None:
        self.progress: float | None = None
        self.status = 0
        self.stopped = False
        self._grace = grace
        self._lines: deque[str] = deque(maxlen=KEPT_LINES)
        self.transcript: deque[str] = deque(maxlen=KEPT_LINES)  # of the lines that were taken
        self._lock = threading.Lock()
        self._process: psutil.Process | None = None
        self._threads = [threading.Thread(target=self._run_all, args=(commands, folder), daemon=True)]
        self._threads[0].start()

    @property
    def finished(self) -> bool:
        return not any(thread.is_alive() for thread in self._threads)

    def take_lines(self) -> list[str]:
        """Those not taken yet. A flood loses its oldest, so that it never holds up the command or the window."""
        lines = [self._lines.popleft() for _ in range(len(self._lines))]
        self.transcript += lines
        return lines

    def stop(self) -> None:
        with self._lock:
            if self._process and not self.stopped:
                self._threads.append(threading.Thread(target=_end_tree, args=(self._process, self._grace), daemon=True))
                self._threads[-1].start()
            self.stopped = True

    def _run_all(self, commands: list[Command], folder: Path | None) -> None:
        for command in commands:
            self.progress = None
            try:
                self.status = self._run(command, folder)
            except (OSError, ValueError) as error:
                self._lines.append(f"error: cannot start {command[0]}: {error}")
                self.status = 1
            if self.status or self.stopped:
                return

    def _run(self, command: Command, folder: Path | None) -> int:
        with self._lock:
            if self.stopped:
                return 0
            self._lines.append("$ " + (subprocess.list2cmdline if os.name == "nt" else shlex.join)(command))
            process = _start(command, folder)
            self._process = psutil.Process(process.pid)
        tells_json = False
        with process:
            assert process.stdout
            for line in iter(partial(process.stdout.readline, LONGEST_LINE), ""):
                if line.startswith("{") and (share := _cases_done(line)) is not None:
                    self.progress, tells_json = share, True
                    continue
                self._lines.append(line.rstrip("\n"))
                if not tells_json and (step := _BUILD_PROGRESS.match(line)):
                    self.progress = min(int(step[1]) / int(step[2] or 100), 1)
            return process.wait()

"""The executable as a long-lived process, which keeps the device, its ceilings and its kernels between calls."""

import atexit
import json
import os
import queue
import secrets
import signal
import subprocess
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ..binary import find_binary
from ..files import InputError, Json
from .errors import Error, Timeout, UsageError
from .scratch import Scratch

TICK_S = 0.2
GRACE_S = 5.0  # after an interrupt, the engine waits 2 s for the device, and then saves the run

Lines = queue.SimpleQueue[bytes | None]
OnProgress = Callable[[int, int], None]  # the cases that are done, and all of them


@dataclass
class Reply:
    """`message` is the worker's line. `printed` and `log` are what the command wrote to its two streams."""

    message: Json
    printed: str
    log: str

    @property
    def status(self) -> int:
        return int(self.message["status"])

    @property
    def complaint(self) -> str:
        """The log, for a person to read: only its errors, if it has any."""
        errors = [line.removeprefix("error: ") for line in self.log.splitlines() if line.startswith("error: ")]
        return "\n".join(errors) or self.log or f"the engine {_how_it_ended(self.status)}"


def _executable() -> Path:
    try:
        return Path(os.environ.get("GML_EXECUTABLE") or find_binary()).absolute()
    except InputError as error:
        raise Error(str(error)) from None


def _read_lines(stream: int, last: bytes, lines: Lines) -> None:
    """Up to the line that holds `last`; None stands for the stream's end. A buffered reader's lock would not survive a
    fork."""
    pending = bytearray()
    while chunk := os.read(stream, 1 << 16):
        pending += chunk
        if b"\n" not in chunk:
            continue
        *whole, pending = pending.split(b"\n")
        for line in whole:
            lines.put(bytes(line))
            if last in line:
                return
    lines.put(bytes(pending))
    lines.put(None)


def _how_it_ended(status: int) -> str:
    with suppress(ValueError):
        return f"was ended by {signal.Signals(-status).name}"
    return f"ended with status {status}"


class Worker:
    """Starts its process when it is needed, and again after that has ended. Calls from several threads take turns."""

    def __init__(self, executable: Path | None = None) -> None:
        self._executable = executable
        self._start_afresh()
        _workers.add(self)

    def _start_afresh(self) -> None:
        self._lock = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._reader: threading.Thread | None = None
        self._scratch = Scratch()
        self._in_turn = False

    @contextmanager
    def turn(self) -> Iterator[Scratch]:
        """Waits for other threads, and gives a place for the files of a command. They are removed afterwards."""
        with self._lock:
            if self._in_turn:
                raise UsageError("the engine is busy with the call whose progress function this is")
            try:
                self._in_turn = True
                with self._scratch:
                    yield self._scratch
            finally:
                self._in_turn = False

    def command(
        self, arguments: list[str], timeout: float | None = None, on_progress: OnProgress | None = None, **more: object
    ) -> Reply:
        """Within a turn. `timeout` is the longest time without progress."""
        printed = self._scratch.name("printed.txt")
        key = secrets.token_hex(8)  # so that no line of the log can pass for the reply
        request = {"id": key, "arguments": [*arguments, "--progress-json"], "print_to": str(printed), **more}
        opening = b'{"reply":"%s"' % key.encode()
        lines = Lines()
        process = self._running()
        assert process.stdout
        try:
            self._reader = threading.Thread(
                target=_read_lines, args=(process.stdout.fileno(), opening, lines), daemon=True
            )
            self._reader.start()
            self._send({**request, "temporary": self._scratch.paths})
            message, log = self._await(lines, opening, timeout, on_progress)
        except Timeout:
            self._end(grace_s=0)
            raise
        except BaseException:  # such as Ctrl-C
            self._interrupt(lines, opening)
            raise
        text = printed.read_text("utf-8", "replace") if printed.exists() else ""
        return Reply(message, text, self._scratch.without_folder(log))

    def close(self) -> None:
        with self._lock:
            self._end(GRACE_S)

    def _running(self) -> "subprocess.Popen[bytes]":
        if self._process and self._process.poll() is not None:
            self._end(grace_s=0)
        if not self._process:
            executable = self._executable or _executable()
            try:  # in a group of its own, so that Ctrl-C reaches only this process
                self._process = subprocess.Popen(
                    [executable, "--worker"],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
            except OSError as error:
                raise Error(f"cannot start {executable}: {error.strerror}") from None
        return self._process

    def _send(self, message: Json) -> None:
        assert self._process and self._process.stdin
        left = memoryview(json.dumps(message, ensure_ascii=False).encode(errors="surrogateescape") + b"\n")
        with suppress(OSError):  # the reader finds out that it has ended
            while left:
                left = left[self._process.stdin.write(left) :]

    def _await(
        self,
        lines: Lines,
        opening: bytes,
        timeout: float | None,
        on_progress: OnProgress | None,
    ) -> tuple[Json, str]:
        log: list[str] = []
        done, total, last_progress = 0, 0, time.monotonic()
        while True:
            try:
                line = lines.get(timeout=min(TICK_S, timeout or TICK_S))
            except queue.Empty:
                line = b""
            if line is None:
                raise Error("\n".join([f"the engine {_how_it_ended(self._end(GRACE_S))}", *log[-20:]]))
            if opening in line:  # a driver may have left a line unfinished before it
                return json.loads(line[line.index(opening) :].decode(errors="replace")), "\n".join(log)
            if line.startswith(b'{"progress"') and line.rstrip().endswith(b"}}"):
                progress = json.loads(line)["progress"]
                done, total, last_progress = progress["done"], progress["total"], time.monotonic()
            elif line.strip():
                log.append(line.decode(errors="replace").rstrip())
            if timeout and time.monotonic() - last_progress > timeout:
                raise Timeout(
                    f"the engine made no progress for {timeout:g} s: a shader hangs, or needs a longer timeout"
                )
            if on_progress:
                on_progress(done, total)

    def _interrupt(self, lines: Lines, opening: bytes) -> None:
        """A command that ends in time saves its run, and leaves the process as it was."""
        answered = False
        try:
            if self._process and self._reader and self._reader.is_alive():
                self._send({"interrupt": True})
                self._reader.join(GRACE_S)
            while not answered and not lines.empty():
                answered = opening in (lines.get() or b"")
        finally:
            if not answered:
                self._end(grace_s=0)

    def _end(self, grace_s: float) -> int:
        process, self._process = self._process, None
        if not process:
            return 0
        assert process.stdin and process.stdout
        try:
            process.stdin.close()
            with suppress(subprocess.TimeoutExpired):
                process.wait(grace_s)
        finally:
            process.kill()
        with suppress(subprocess.TimeoutExpired):  # a driver can keep even a killed process
            process.wait(GRACE_S)
        if self._reader and self._reader.is_alive():
            self._reader.join(TICK_S)
        if not (self._reader and self._reader.is_alive()):
            process.stdout.close()
        return process.returncode or 0

    def _leave_to_parent(self) -> None:
        """After a fork. The child's copy of the pipe would keep the process from seeing its parent's end."""
        if self._process and self._process.stdin and self._process.stdout:
            self._process.stdin.close()
            self._process.stdout.close()
            self._process.returncode = 0
        self._start_afresh()


_workers: "weakref.WeakSet[Worker]" = weakref.WeakSet()


def _after_fork() -> None:
    for worker in _workers:
        worker._leave_to_parent()


@atexit.register
def _close_idle_workers() -> None:
    """One that another thread is using ends by itself when its input does."""
    for worker in list(_workers):
        if worker._lock.acquire(blocking=False):
            worker.close()
            worker._lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)

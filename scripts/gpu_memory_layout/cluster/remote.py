"""What runs on a Dask worker."""

import json
import socket
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from distributed import get_worker

from ..api.errors import Error
from ..api.job import Job
from ..api.outcome import Outcome, execute
from ..api.scratch import Scratch
from ..api.worker import Worker
from ..files import Json
from .travel import Files

_engines: dict[str, Worker] = {}  # by address, since several workers may share a process
_cancelled: deque[str] = deque(maxlen=100)


@dataclass
class Parcel:
    """What all tasks of a call share. It goes to each worker once."""

    key: str
    files: Files
    timeout: float | None
    job: Job | None = None
    manifest: str | None = None  # without a job: its place among the files


@dataclass
class Task:
    model: str
    arguments: list[str] = field(default_factory=list)
    configurations: list[Json] | None = None
    wants_outputs: bool = False
    attempts: int = 0


def _engine(address: str) -> Worker:
    return _engines.get(address) or _engines.setdefault(address, Worker())


def list_devices(dask_worker: Any) -> Json:
    """By a process of its own, so that it never waits for a task."""
    engine = Worker()
    try:
        with engine.turn():
            reply = engine.command(["--device-info", "--output=-"], timeout=60)
        if reply.status:
            raise Error(reply.complaint)
        return {"host": socket.gethostname(), **json.loads(reply.printed)}
    except Error as error:
        return {"devices": [], "why": f"{dask_worker.address}: {error}"}
    finally:
        engine.close()


def cancel(key: str) -> None:
    _cancelled.append(key)


def _write_files(parcel: Parcel, task: Task, scratch: Scratch) -> list[str]:
    parcel.files.unpack(scratch)
    arguments = []
    if parcel.job:
        arguments = parcel.job.arguments(scratch, lambda text: parcel.files.relocate(text, scratch))
    elif parcel.manifest:
        path = scratch.folder / parcel.manifest
        path.write_text(parcel.files.relocate(path.read_text("utf-8"), scratch), "utf-8")
        arguments = [f"--manifest={path}"]
    if task.configurations is not None:
        path = scratch.write("configurations.json", json.dumps(task.configurations).encode())
        arguments.append(f"--configurations={path}")
    return [*arguments, *task.arguments]


def perform(parcel: Parcel, task: Task, device_index: int) -> Outcome | Error:
    """An error is returned, since Dask would log one that is raised."""

    def stop_if_cancelled(_done: int, _total: int) -> None:
        if parcel.key in _cancelled:
            raise Error("interrupted")

    engine = _engine(get_worker().address)
    forms = (parcel.job.forms if parcel.job else {}) if task.wants_outputs else None
    try:
        return execute(
            engine,
            lambda scratch: [*_write_files(parcel, task, scratch), f"--device={device_index}"],
            forms,
            parcel.timeout,
            stop_if_cancelled,
        )
    except Error as error:
        return error

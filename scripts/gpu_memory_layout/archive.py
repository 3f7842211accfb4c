"""Stores each experiment's part of a run under <root>/<id>/runs/<device>/, whatever ends a collection.

A collection has a folder in the root, where the executable saves after each experiment. The folder goes only once
its run is archived, so one that no process holds any longer is archived by whoever finds it.
"""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import BinaryIO

from .files import Json, file_name, slug, warn

if sys.platform != "win32":
    import fcntl

PREFIX = "collecting-"
RUN_FILE = "run.json"
LABEL_FILE = "label"  # held by the collector and its executable


def one_case_a_line(run: Json) -> str:
    def member(key: str) -> str:
        if key == "cases":
            return '"cases": [\n' + ",\n".join(json.dumps(case, separators=(",", ":")) for case in run[key]) + "\n]"
        return f"{json.dumps(key)}: {json.dumps(run[key])}"

    return "{\n" + ",\n".join(map(member, run)) + "\n}\n"


def _store_as(path: Path, content: bytes) -> bool:
    """False if another run has the name. Creating the partial file claims it, so no reader sees half a run."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        partial.touch(exist_ok=False)
    except FileExistsError:
        return False
    try:
        if path.exists():
            partial.unlink()
            return path.read_bytes() == content  # from an attempt that was cut short
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # the only other copy is about to be deleted
        partial.replace(path)
    except OSError:
        partial.unlink(missing_ok=True)
        raise
    return True


def _store(folder: Path, run: Json, label: str) -> Path:
    """Named by the first free second."""
    folder.mkdir(parents=True, exist_ok=True)
    content = one_case_a_line(run).encode()
    time = datetime.strptime(run["started_utc"], "%Y-%m-%dT%H:%M:%SZ")
    suffix = f"_{file_name(label)}.json" if label else ".json"
    while not _store_as(path := folder / f"{time:%Y%m%dT%H%M%SZ}{suffix}", content):
        time += timedelta(seconds=1)
    return path


def archive(whole_run: Path, root: Path, label: str) -> list[Path]:
    """The run is taken as the executable wrote it: no check must stand between a measurement and the disk."""
    try:
        return store_parts(json.loads(whole_run.read_text("utf-8", "replace")), root, label)
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise OSError(f"cannot archive the run, which is kept in {whole_run}: {error}") from error


def _items_about(experiment: str, owner: Json, keys: tuple[str, ...]) -> Json:
    return {key: [each for each in owner[key] if each["experiment"] == experiment] for key in keys if key in owner}


def parts_of(run: Json, label: str = "") -> Iterator[tuple[str, Json]]:
    """Each experiment's id, and a run of it alone."""
    for entry in run["experiments"]:
        identifier = entry["id"]
        whole = identifier not in run.get("unfinished", [] if run["complete"] else [identifier])
        part = {
            **run,
            "complete": whole,
            "unfinished": [] if whole else [identifier],
            **({"label": label} if label else {}),
            "experiments": [entry],
            "resolved": [each for each in run.get("resolved", []) if each["id"] == identifier],
            **_items_about(identifier, run, ("cases", "problems", "best")),
        }
        if "against" in run:
            part["against"] = {**run["against"], **_items_about(identifier, run["against"], ("changes",))}
        yield identifier, part


def store_parts(run: Json, root: Path, label: str) -> list[Path]:
    device = slug(run["device"]["name"])
    return [_store(root / file_name(name) / "runs" / device, part, label) for name, part in parts_of(run, label)]


def _open_unless_held(path: Path) -> BinaryIO:
    if sys.platform == "win32":
        path.rename(path)  # Windows refuses this while the file is open anywhere
    return path.open("r+b")


def _lock(file: BinaryIO) -> None:
    if sys.platform != "win32":
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove_collection(folder: Path) -> None:
    """It stays if someone has put other files into it."""
    with suppress(OSError):
        for path in [folder / LABEL_FILE, *folder.glob(f"{RUN_FILE}.*.partial")]:
            path.unlink(missing_ok=True)
        folder.rmdir()


@contextmanager
def collection(root: Path, label: str) -> Iterator[Path]:
    """Gives the file for the executable to write. After an error, a run in it is kept."""
    root.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=root))
    try:
        with (folder / LABEL_FILE).open("wb", buffering=0) as held:
            held.write(os.fsencode(label))
            with suppress(OSError):  # a file system without locks must still take runs
                _lock(held)
            os.set_inheritable(held.fileno(), True)  # the executable outlives a collector that is killed
            yield folder / RUN_FILE
            (folder / RUN_FILE).unlink(missing_ok=True)
    finally:
        if not (folder / RUN_FILE).exists():
            _remove_collection(folder)


def archive_abandoned(root: Path) -> None:
    """What collectors left when they were killed, or found the disk full."""
    for run in sorted(root.glob(f"{PREFIX}*/{RUN_FILE}")):
        with suppress(OSError):  # it is held, or someone else has just archived it
            with _open_unless_held(run.with_name(LABEL_FILE)) as held:
                _lock(held)
                if not run.exists():
                    continue
                try:
                    paths = archive(run, root, os.fsdecode(held.read()))
                except OSError as error:
                    warn(str(error))
                    continue
                run.unlink()
            _remove_collection(run.parent)
            print("Archived from a collection that was cut short:", *paths, sep="\n  ", file=sys.stderr)

"""The files of one command. On Linux, data lies in memory that has no name, so that nothing can leave it behind and no
small /dev/shm limits it."""

import os
import secrets
import shutil
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

LARGE_BYTES = 4 << 20
# The engine opens them through /proc, which it may not where this process has privileges.
_OWN_FILES = Path("/proc/self/fd")
_HAS_NAMELESS_FILES = False
if sys.platform == "linux" and hasattr(os, "memfd_create"):
    _HAS_NAMELESS_FILES = _OWN_FILES.is_dir() and _OWN_FILES.stat().st_uid == os.geteuid()


def _new_folder_name() -> Path:
    return Path(tempfile.gettempdir()).absolute() / f"gml-{secrets.token_hex(8)}"


def _close_all(files: list[BinaryIO]) -> None:
    for file in files:
        file.close()


class Scratch:
    """A private folder that exists within `with`. It keeps its name, since the engine knows a shader by its path."""

    def __init__(self) -> None:
        self.folder = _new_folder_name()
        self._names: list[Path] = []
        self._files: list[BinaryIO] = []
        self._stamps = 0

    def __enter__(self) -> "Scratch":
        try:
            self.folder.mkdir(0o700)
        except (FileExistsError, FileNotFoundError):
            self.folder = _new_folder_name()
            self.folder.mkdir(0o700)
        return self

    def __exit__(self, *_exception: object) -> None:
        files, self._files, self._names = self._files, [], []
        if _HAS_NAMELESS_FILES and sum(os.fstat(file.fileno()).st_size for file in files) > LARGE_BYTES:
            with suppress(RuntimeError):  # freeing a GiB takes 0.1 s
                threading.Thread(target=_close_all, args=(files,)).start()
                files = []
        _close_all(files)
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def paths(self) -> list[str]:
        """All that there is, in an order in which it can be removed."""
        folders = {folder for name in self._names for folder in name.parents if folder.is_relative_to(self.folder)}
        return [str(path) for path in [*self._names, *sorted(folders, reverse=True)]]

    def name(self, relative: str | Path) -> Path:
        self._names.append(self.folder / relative)
        return self._names[-1]

    def write(self, relative: str | Path, content: bytes) -> Path:
        path = self.name(relative)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def data_file(self, suffix: str) -> tuple[Path, BinaryIO]:
        """Empty and open. Equal calls give equal names, which lets a search resume."""
        path = self.name(f"array-{len(self._files) + 1}{suffix}")
        if sys.platform == "linux" and _HAS_NAMELESS_FILES:
            self._files.append(os.fdopen(os.memfd_create(path.name), "w+b", buffering=0))
            path.symlink_to(_OWN_FILES.resolve() / str(self._files[-1].fileno()))
        else:
            self._files.append(path.open("w+b", buffering=0))
        return path, self._files[-1]

    def stamp(self, path: Path) -> None:
        """After writing. The engine tells a file from an earlier one of its name by its times, which may be coarse."""
        self._stamps += 1
        os.utime(path, (self._stamps, self._stamps))

    def without_folder(self, text: str) -> str:
        return text.replace(f"{self.folder}{os.sep}manifest.json: ", "").replace(f"{self.folder}{os.sep}", "")

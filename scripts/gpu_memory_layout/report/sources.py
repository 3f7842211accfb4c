"""The files that an experiment names, and the source of its shaders with the files that they include."""

import glob
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ..files import Json
from ..runs import Run

SUFFIXES = (".comp", ".glsl", ".h")
KEYS_OVER_USERS_NAMES = ("axes", "defines", "push", "charts", "claims", "mistakes")
MOST_BYTES = 256 << 10
MOST_SCANNED_BYTES = 64 << 20


def _under(key: str, value: Any, found: bool = False) -> Iterator[str]:
    """The texts under that key, at any depth of an entry."""
    if isinstance(value, dict):
        for name, member in value.items():
            if name not in KEYS_OVER_USERS_NAMES:
                yield from _under(key, member, name == key)
    elif isinstance(value, list):
        for item in value:
            yield from _under(key, item, found)
    elif found and isinstance(value, str):
        yield value


def _shaders(
    entry: Json, names: list[str], folders: list[Path], may_read: Callable[[Path], bool]
) -> Iterator[tuple[str, Path | None]]:
    """Each name with its file, shaders before their includes. None stands for a file that may not be read."""
    includes = [folder / name for name in _under("include_dirs", entry) for folder in folders]
    includes += [folder / "include" for folder in folders]
    waiting = [(name, folders) for name in dict.fromkeys([*_under("shader", entry), *names])]
    seen = set()
    while waiting:
        name, places = waiting.pop(0)
        paths = (Path(os.path.realpath(place / name)) for place in places if "\0" not in f"{place}{name}")
        path = next((path for path in paths if path.is_file() and may_read(path)), None)
        if not path:
            yield name, None
        elif path not in seen:
            seen.add(path)
            yield name, path
            included = re.findall(r'^\s*#\s*include\s*["<]([^">\n]+)', _text(path), re.MULTILINE)
            waiting += [(each, [path.parent, *includes, *folders]) for each in included]


def _text(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace")


def sources_of(entry: Json, runs: list[Run], folders: list[Path]) -> dict[str, str | None]:
    """By name. None stands for a file that cannot be shown."""
    folders = [folder.resolve() for folder in folders]

    def may_show(path: Path) -> bool:
        """A run may come from anyone, and a report is passed on: so a name can reach only shaders in the folders."""
        return any(map(path.is_relative_to, folders)) and path.suffix in SUFFIXES and path.stat().st_size <= MOST_BYTES

    dispatches = [case.raw["dispatches"] for run in runs for case in run.cases_of(entry["id"])]
    sources: dict[str, str | None] = {}
    for name, path in _shaders(entry, list(_under("shader", dispatches)), folders, may_show):
        if path:
            sources[path.relative_to(next(filter(path.is_relative_to, folders))).as_posix()] = _text(path)
        else:
            sources.setdefault(Path(name).name, None)
    return sources


def files_of(entry: Json, folders: list[Path]) -> Iterator[tuple[str, Path]]:
    """Its data, references, shaders and includes, wherever they lie, each with what it is."""

    def may_scan(path: Path) -> bool:
        return os.access(path, os.R_OK) and path.stat().st_size <= MOST_SCANNED_BYTES

    def matches(key: str) -> Iterator[Path]:
        """A name may hold expressions in braces, and then stands for every file that fits it."""
        for name in _under(key, entry):
            pattern = "*".join(map(glob.escape, re.split(r"\{[^{}]*\}", name)))
            for folder in folders:
                yield from (folder / each for each in glob.glob(pattern, root_dir=folder))  # noqa: PTH207 (it may be absolute)

    yield from ((f"a data file of {entry['id']}", path) for path in matches("file"))
    for _, path in _shaders(entry, [str(path.absolute()) for path in matches("preamble")], folders, may_scan):
        if path:
            yield f"a shader of {entry['id']}", path

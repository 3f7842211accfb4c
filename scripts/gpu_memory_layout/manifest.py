"""The manifest's entries, for the scripts that work without the executable."""

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from .files import InputError, Json, read_json
from .schema import Reader, hint
from .unresolved import answers_to


@dataclass(frozen=True)
class Manifest:
    entries: dict[str, Json]
    shader_folder: Path


def read_manifest(document: Any, folder: Path, from_a_run: bool = False) -> Manifest:
    """A run may come from a later release, whose entries have more keys."""
    document, entries = Reader("manifest", keeps_unknown_keys=from_a_run).read(document), {}
    for index, entry in enumerate(document["experiments"]):
        if entry["id"] in entries:
            raise ValueError(f"experiments[{index}].id: '{entry['id']}' is used twice")
        if isinstance(baseline := entry.get("baseline"), dict) and len(baseline) != 1:
            raise ValueError(f"experiments[{index}].baseline: give one axis and its value")
        entries[entry["id"]] = entry
    return Manifest(entries, folder / document.get("shader_dir", "."))


def load_manifest(path: Path) -> Manifest:
    try:
        return read_manifest(read_json(path), path.parent)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def _is_named(entry: Json, selector: str) -> bool:
    known = entry.get("answers_to") or answers_to(entry)
    if selector in map(str.lower, known["groups"]):
        return True
    if known["number"] is not None and selector.isdecimal():
        return bool(float(selector) == known["number"])
    glob = selector.replace("[", "[[]")  # the executable knows only * and ?
    return any(fnmatchcase(name.lower(), glob) for name in known["names"])


def choose(entries: dict[str, Json], options: Iterable[str]) -> list[Json]:
    """The entries that --experiment values name, by the executable's rules."""
    chosen: set[str] = set()
    for selector in (part.strip() for option in options for part in option.split(",")):
        found = {name for name, entry in entries.items() if _is_named(entry, selector.lower())}
        if not found:
            raise InputError(f"unknown experiment '{selector}'{hint(selector, list(entries))}")
        chosen |= found
    return [entry for name, entry in entries.items() if name in chosen]

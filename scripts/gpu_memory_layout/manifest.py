"""The manifest's entries, for the scripts that work without the executable."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from .files import InputError, Json, read_json
from .schema import Reader, hint, number_in

Value = float | str


@dataclass(frozen=True)
class Manifest:
    entries: dict[str, Json]
    shader_folder: Path


def axis_value(axis: str, value: Value) -> Value:
    """As a run holds it: a number in quotes is a number, and so is a size such as "64K"."""
    if not isinstance(value, str) or axis == "variant":
        return value
    if axis == "cache":
        return value.lower()
    size = re.fullmatch(r"(.*?)(?:([kmgt])(?:i?b)?|b)?", value.strip().lower()) if axis.endswith("_bytes") else None
    number = number_in(size[1] if size else value)
    if number is None or not math.isfinite(number):
        return value
    return number * 1024 ** " kmgt".index(size[2]) // 1 if size and size[2] else number


def baseline_of(entry: Json) -> str | Json | None:
    """A variant's name, {axis: value}, or None."""
    baseline: str | Json | None = entry.get("baseline", entry["variants"][0]["name"])
    if isinstance(baseline, dict):
        return {axis: axis_value(axis, value) for axis, value in baseline.items()}
    return baseline


def read_manifest(document: Any, folder: Path, from_a_run: bool = False) -> Manifest:
    """A run may come from a later release, whose entries have more keys."""
    document, entries = Reader("manifest", keeps_unknown_keys=from_a_run).read(document), {}
    for index, entry in enumerate(document["experiments"]):
        if entry["id"] in entries:
            raise ValueError(f"experiments[{index}].id: '{entry['id']}' is used twice")
        if isinstance(baseline := baseline_of(entry), dict) and len(baseline) != 1:
            raise ValueError(f"experiments[{index}].baseline: give one axis and its value")
        entries[entry["id"]] = entry
    return Manifest(entries, folder / document.get("shader_dir", "."))


def load_manifest(path: Path) -> Manifest:
    try:
        return read_manifest(read_json(path), path.parent)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def _answers_to(entry: Json, selector: str) -> bool:
    identifier = entry["id"].lower()
    if selector in ("all", entry.get("track", "all").lower()) and entry.get("enabled", True):
        return True
    numbered = re.fullmatch(r"(\d+)_(.*)", identifier)
    if numbered and selector.isdecimal():
        return int(selector) == int(numbered[1])
    glob = selector.replace("[", "[[]")  # the executable knows only * and ?
    return any(fnmatchcase(name, glob) for name in (identifier, numbered and numbered[2]) if name)


def choose(entries: dict[str, Json], options: Iterable[str]) -> list[Json]:
    """The entries that --experiment values name, by the executable's rules."""
    chosen: set[str] = set()
    for selector in (part.strip() for option in options for part in option.split(",")):
        found = {name for name, entry in entries.items() if _answers_to(entry, selector.lower())}
        if not found:
            raise InputError(f"unknown experiment '{selector}'{hint(selector, list(entries))}")
        chosen |= found
    return [entry for name, entry in entries.items() if name in chosen]

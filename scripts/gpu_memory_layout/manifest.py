"""The manifest's entries, for the scripts that work without the executable."""

import difflib
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from .files import InputError, Json, read_json


def load_entries(path: Path) -> dict[str, Json]:
    try:
        return {entry["id"]: entry for entry in read_json(path)["experiments"]}
    except (KeyError, TypeError) as error:
        raise InputError(f"{path}: not a manifest; the executable's --list names the fault") from error


def shader_folder(path: Path) -> Path:
    return path.parent / str(read_json(path).get("shader_dir", "."))


def _answers_to(entry: Json, selector: str) -> bool:
    identifier = entry["id"].lower()
    if selector in ("all", entry.get("track", "").lower()) and entry.get("enabled", True):
        return True
    numbered = re.fullmatch(r"(\d+)_(.*)", identifier)
    if numbered and selector.isdecimal():
        return int(selector) == int(numbered[1])
    return any(
        fnmatchcase(name, selector) or name == selector for name in (identifier, numbered and numbered[2]) if name
    )


def choose(entries: dict[str, Json], options: Iterable[str]) -> list[Json]:
    """The entries that --experiment values name, by the executable's rules."""
    chosen: set[str] = set()
    for selector in (part.strip() for option in options for part in option.split(",")):
        found = {name for name, entry in entries.items() if _answers_to(entry, selector.lower())}
        if not found:
            hints = "".join(f"; did you mean '{name}'?" for name in difflib.get_close_matches(selector, entries, 1, 0))
            raise InputError(f"unknown experiment '{selector}'{hints}")
        chosen |= found
    return [entry for name, entry in entries.items() if name in chosen]


def baseline_of(entry: Json) -> str | Json | None:
    """A variant's name, {axis: value}, or None."""
    baseline: str | Json | None = entry.get("baseline", entry["variants"][0]["name"])
    return baseline

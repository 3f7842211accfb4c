"""The source of an experiment's shaders, with the files that they include."""

import re
from pathlib import Path

from ..files import Json
from ..runs import Run

SUFFIXES = (".comp", ".glsl", ".h")
MOST_BYTES = 256 << 10


def _find(name: str, places: list[Path], folders: list[Path]) -> tuple[str, Path] | None:
    """A run may come from anyone, and a report is passed on: so a name can reach only shaders inside the folders."""
    for path in ((place / name).resolve() for place in places if "\0" not in name):
        for folder in folders:
            if path.is_relative_to(folder) and path.suffix in SUFFIXES and path.is_file():
                return path.relative_to(folder).as_posix(), path
    return None


def sources_of(entry: Json, runs: list[Run], folders: list[Path]) -> dict[str, str | None]:
    """By name, shaders before their includes. None stands for a file that cannot be shown."""
    folders = [folder.resolve() for folder in folders]
    owners = [entry, *entry["variants"], *entry.get("passes", [])]
    owners += [each for variant in entry["variants"] for each in variant.get("passes", [])]
    includes = [folder / name for owner in owners for name in owner.get("include_dirs", []) for folder in folders]
    includes += [folder / "include" for folder in folders]
    names = [owner["shader"] for owner in owners if "shader" in owner]
    cases = (case for run in runs for case in run.cases_of(entry["id"]))
    names += [each["shader"] for case in cases for each in case.raw.get("dispatches", []) if "shader" in each]
    waiting = [(name, folders) for name in dict.fromkeys(names)]
    sources: dict[str, str | None] = {}
    while waiting:
        name, places = waiting.pop(0)
        found = _find(name, places, folders)
        if not found or found[1].stat().st_size > MOST_BYTES:
            sources.setdefault(Path(name).name, None)
        elif found[0] not in sources:
            text = sources[found[0]] = found[1].read_text("utf-8-sig", "replace")
            nearby = [found[1].parent, *includes, *folders]
            waiting += [(each, nearby) for each in re.findall(r'^\s*#\s*include\s*["<]([^">\n]+)', text, re.MULTILINE)]
    return sources

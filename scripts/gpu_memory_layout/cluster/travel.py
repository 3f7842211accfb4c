"""Takes the files that a manifest reads to another machine, where they lie as they did, under one folder."""

import json
import os
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from ..api.errors import Error, UsageError
from ..api.job import with_paths
from ..api.scratch import Scratch
from ..api.worker import Worker
from ..files import Json

BUILT_IN_SHADER_SUFFIXES = (".comp", ".glsl", ".h")


def _relative(path: str | PurePath) -> str:
    """An absolute path of this system, as a relative one of any."""
    path = PurePath(path)
    return "/".join(["files", re.sub(r"\W", "", path.drive) or ".", *path.parts[1:]])


@dataclass
class Files:
    contents: dict[str, bytes] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)  # from each path at which a file is looked for, to the file
    places: dict[str, str] = field(default_factory=dict)  # from each absolute path that the manifest holds

    def add(self, path: Path) -> None:
        real = _relative(path.resolve())
        self.links[_relative(path.absolute())] = real
        if real not in self.contents:
            self.contents[real] = path.read_bytes()

    def unpack(self, scratch: Scratch) -> None:
        for relative, content in self.contents.items():
            scratch.write(relative, content)
        for relative, real in self.links.items():
            if not os.path.normpath(relative).startswith("files"):
                raise UsageError(f"the path {relative.removeprefix('files/.')} leads out of its file system")
            path = scratch.name(relative)
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                (shutil.copyfile if os.name == "nt" else os.symlink)(scratch.folder / real, path)

    def relocate(self, manifest: str, scratch: Scratch) -> str:
        """As text, since parsing would forget how its numbers were written."""

        def moved(string: re.Match[str]) -> str:
            place = self.places.get(json.loads(string[0]))
            return json.dumps(str(scratch.folder / place)) if place else string[0]

        return re.sub(r'"(?:[^"\\]|\\.)*"', moved, manifest)

    def note_places(self, manifest: object) -> None:
        def note(_key: str, path: str) -> str:
            if PurePath(path).is_absolute():
                self.places[path] = _relative(path)
            return path

        with_paths(manifest, note)

    @staticmethod
    def place_of(path: Path) -> str:
        return _relative(path.absolute())


def list_inputs(worker: Worker, arguments: list[str]) -> Json:
    """What a command line would read. It needs no device."""
    reply = worker.command([*arguments, "--list-inputs"])
    if reply.status:
        raise UsageError(reply.complaint)
    return dict(json.loads(reply.printed))


def gather_files(listed: Json, scratch: Scratch) -> Files:
    """Without the scratch folder's own."""
    paths = [Path(path) for path in listed["files"]]
    if folder := listed["shader_dir"]:
        paths += [path for path in Path(folder).rglob("*") if path.suffix in BUILT_IN_SHADER_SUFFIXES]
    files = Files()
    for path in paths:
        try:
            if path.is_file() and not path.is_relative_to(scratch.folder):  # a missing one fails its case there
                files.add(path)
        except OSError as error:
            raise Error(f"cannot read {path}: {error.strerror}") from None
    return files

"""A call's keywords, as a manifest and options for the executable."""

import json
import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..files import Json
from .arrays import Array, write_array
from .buffers import Form, describe_buffers
from .errors import UsageError
from .scratch import Scratch

# Keywords that are options of the executable. All others are the manifest's.
OPTIONS = (
    *("budget", "seed", "device", "queue", "iterations", "warmup", "quick", "full", "clock_guard", "submission_limit"),
    *("validation", "explain", "explain_for", "output", "best_json", "best_header"),
)
FILE_OPTIONS = ("output", "best_json", "best_header")


@dataclass
class Job:
    """`manifest` holds arrays, and the bytes of sources, where it will name their files. Its paths are absolute, but
    for the shaders' where it has a `shader_dir`."""

    manifest: Json
    options: Json
    forms: dict[str, Form] = field(default_factory=dict)

    def arguments(self, scratch: Scratch, edit: Callable[[str], str] = str, with_data: bool = True) -> list[str]:
        """Writes the files that they name. `edit` gets the manifest's text first."""
        sources: dict[bytes, str] = {}
        arrays: dict[int, str] = {}

        def store(value: Array | bytes) -> str:
            if isinstance(value, bytes):
                name = f"source{len(sources) + 1 if sources else ''}.comp"
                return sources.get(value) or sources.setdefault(value, scratch.write(name, value).name)
            if id(value) not in arrays:
                path, file = scratch.data_file(".npy")
                if with_data:
                    write_array(file, value)
                    scratch.stamp(path)
                arrays[id(value)] = path.name
            return arrays[id(value)]

        text = edit(json.dumps(self.manifest, default=store))
        return [f"--manifest={scratch.write('manifest.json', text.encode())}", *option_words(self.options)]


def option_words(options: Json) -> list[str]:
    words = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if name == "clock_guard" and isinstance(value, bool):
            words.append(f"{flag}={'on' if value else 'off'}")
        elif value is not False:
            words.append(flag if value is True else f"{flag}={value}")
    return words


def _plain(key: str, value: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(name): _plain(f"{key}.{name}", each) for name, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(key, each) for each in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, float) and not math.isfinite(value):
        raise UsageError(f"{key}: a manifest cannot hold {value}")
    if value is None or isinstance(value, str | int | float):
        return value
    raise UsageError(f"{key}: give numbers, texts, lists or dicts, not {type(value).__name__}")


def _plain_buffer(key: str, entry: Json, arrays: dict[str, Array]) -> Json:
    """A buffer or a field, whose arrays stay. Equal views of one array become one, and so one input."""
    plain: Json = {}
    for name, value in entry.items():
        if name == "fields" and isinstance(value, list) and all(isinstance(each, Mapping) for each in value):
            plain[name] = [_plain_buffer(key, each, arrays) for each in value]
        elif isinstance(value, Mapping) and isinstance(value.get("file"), np.ndarray):
            plain[name] = {"file": arrays.setdefault(str(value["file"].__array_interface__), value["file"])}
        else:
            plain[name] = _plain(f"{key}: {name}", value)
    return plain


def _level(keys: Mapping[str, Any], inputs: Json, forms: dict[str, Form], arrays: dict[str, Array]) -> Json:
    """An experiment, a variant or a pass."""
    keys = {name: value for name, value in keys.items() if value is not None}
    level: Json = {}
    inputs = {**inputs, **(keys["push"] if isinstance(keys.get("push"), Mapping) else {})}
    if "buffers" in keys:
        described = describe_buffers(keys.pop("buffers"), inputs, forms)
        level["buffers"] = [_plain_buffer(f"buffer {entry['name']}", entry, arrays) for entry in described]
    if "source" in keys:
        if "shader" in keys or not isinstance(keys["source"], str):
            raise UsageError("give either a shader's file, or its GLSL as the text `source`")
        level["shader"] = keys.pop("source").encode()
    if "\n" in str(keys.get("shader", "")):
        raise UsageError("shader: that is no file's name; give GLSL as `source`")
    for name, value in keys.items():
        if name in ("variants", "passes") and isinstance(value, list | tuple):
            level[name] = [_level(each, inputs, forms, arrays) if isinstance(each, Mapping) else each for each in value]
        else:
            level[name] = _plain(name, value)
    return level


def _has_source(level: Any) -> bool:
    inner = [each for name in ("variants", "passes") for each in level.get(name) or () if isinstance(each, dict)]
    return isinstance(level.get("shader"), bytes) or any(map(_has_source, inner))


def with_paths(node: Any, change: Callable[[str, str], str], key: str = "") -> Any:
    """A copy of a manifest, or of a part of one, in which `change` has had each path and its key."""
    if isinstance(node, dict) and key not in ("push", "values", "defines", "constants", "axes", "tune", "baseline"):
        return {name: with_paths(value, change, name) for name, value in node.items()}
    if isinstance(node, list):
        return [with_paths(each, change, key) for each in node]
    is_path = isinstance(node, str) and key in ("shader", "shader_dir", "file", "preamble", "include_dirs")
    return change(key, node) if is_path else node


def make_job(keys: Json) -> Job:
    options = {name: _plain(name, value) for name in OPTIONS if (value := keys.pop(name, None)) is not None}
    if isinstance(options.get("explain"), str):
        options["explain_for"] = options.pop("explain")
    options.update({name: str(Path(options[name]).absolute()) for name in FILE_OPTIONS if name in options})
    forms: dict[str, Form] = {}
    given = _level(keys, {}, forms, {})
    name = Path(given["shader"]).stem if isinstance(given.get("shader"), str) else "shader"
    experiment = {"id": name, "workload": "custom", "bind_by_name": True, "variants": [{"name": name}], **given}
    if _has_source(experiment) and isinstance(folders := experiment.get("include_dirs", []), list):
        experiment["include_dirs"] = [".", *folders]
    here = Path.cwd()
    if _has_source(experiment):  # whose file lies beside the manifest
        return Job({"experiments": [with_paths(experiment, lambda _key, path: str(here / path))]}, options, forms)
    experiment = with_paths(experiment, lambda key, path: path if key == "shader" else str(here / path))
    return Job({"shader_dir": str(here), "experiments": [experiment]}, options, forms)

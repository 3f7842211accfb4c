"""Writes files as the executable does, and tells which may be replaced."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from .files import InputError

# How each kind of generated file has begun in every release. An editor or git may have changed its line ends.
_OPENINGS = {
    ".md": rb"(\xef\xbb\xbf)?# (Plan of .*|Results of .*|The experiments)\s+Generated from the (manifest|runs)\.",
    ".csv": rb"(\xef\xbb\xbf)?device,device_type,started_utc,experiment,variant,status,reason,executor,",
    ".html": rb"(?s)\s*<!DOCTYPE html>.{,400}<title>GPU memory layout",
    ".svg": rb"<svg .*\s+<!-- Generated from the trace\. -->",
    ".png": rb"(?s)\x89PNG.*?\x00\x00\x00HtEXtComment\x00[0-9a-f]{64}",  # its fingerprint
}
_OPENING_BYTES = 1 << 16


def is_stream(path: Path) -> bool:
    """A pipe or a device: it cannot be replaced, or read back."""
    return path.exists() and not path.is_file() and not path.is_dir()


def is_users(path: Path) -> bool:
    """Whether a name that the product chose holds something that it did not make."""
    if not path.is_file():
        return path.is_dir()
    with path.open("rb") as file:
        opening = file.read(_OPENING_BYTES)
    return bool(opening) and not re.match(_OPENINGS[path.suffix], opening)


def refuse_inputs(destination: Path, inputs: Iterable[tuple[str, Path]]) -> None:
    """Each input comes with what it is. They are looked at only if there is a file to lose."""
    for what, path in inputs if destination.is_file() else ():
        with suppress(OSError, ValueError):
            if destination.samefile(path):
                raise InputError(f"cannot write {destination}: it is {what}, an input of this command")


def refuse_users(report: Path) -> None:
    """For a report under its default name."""
    if is_users(report):
        raise InputError(f"{report} is not a report of this program; rename it, or name another file for the report")


def _replace(target: Path, content: bytes) -> None:
    partial = target.with_name(f"{target.name}.{os.getpid()}.partial")
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        partial.write_bytes(content)
        partial.replace(target)
    finally:
        with suppress(OSError):
            partial.unlink()


def write_if_changed(path: Path, content: bytes) -> None:
    """A file is replaced in one step, a link stays and its target is replaced, and a stream is written to."""
    try:
        if is_stream(path):
            path.write_bytes(content)
        elif not path.is_file() or path.read_bytes() != content:
            _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise OSError(f"cannot write {path}: {error.strerror}") from error

"""Where things are, and how they are read and written."""

import hashlib
import json
import os
import re
import sys
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).resolve().parent
# A wheel holds the data inside the package. A checkout and `cmake --install` hold the package inside the data.
_WHEEL_DATA = PACKAGE / "share" / "gpu-memory-layout"
DATA = _WHEEL_DATA if _WHEEL_DATA.is_dir() else PACKAGE.parents[1]
IN_CHECKOUT = (DATA / "CMakePresets.json").is_file()
BUNDLED_EXPERIMENTS = DATA / "experiments"
SHADERS = DATA / "shaders"
DEFAULT_MANIFEST = DATA / "config" / "experiment_manifest.json"
# An installation is never written to.
DEFAULT_ROOT = BUNDLED_EXPERIMENTS if IN_CHECKOUT else Path("experiments")
MAX_JSON_MIB = 256

Json = dict[str, Any]


class InputError(Exception):
    """Bad usage or input: exit status 2."""


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def read_json(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_JSON_MIB << 20:
            raise InputError(f"{path}: it is larger than the limit of {MAX_JSON_MIB} MiB")
        return json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from error


def write_if_changed(path: Path, content: bytes) -> None:
    if path.is_file() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:80] or "unnamed"


def file_name(text: str) -> str:
    """The text if every system takes it as a name, else a slug that a hash keeps apart from others."""
    reserved_on_windows = re.match(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", text, re.IGNORECASE)
    if re.fullmatch(r"\w([\w.-]{0,78}\w)?", text) and not reserved_on_windows:
        return text
    return f"{slug(text)}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"

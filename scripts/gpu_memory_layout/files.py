"""Where things are, and how they are read."""

import argparse
import hashlib
import json
import re
import sys
from collections import Counter
from collections.abc import Collection
from pathlib import Path, PureWindowsPath
from typing import Any

PACKAGE = Path(__file__).resolve().parent
# A wheel holds the data inside the package. A checkout and `cmake --install` hold the package inside the data.
_WHEEL_DATA = PACKAGE / "share" / "gpu-memory-layout"
DATA = _WHEEL_DATA if _WHEEL_DATA.is_dir() else PACKAGE.parents[1]
IN_CHECKOUT = (DATA / "CMakePresets.json").is_file()
BUNDLED_EXPERIMENTS = DATA / "experiments"
SHADERS = DATA / "shaders"
GLOSSARY = DATA / "docs" / "glossary.md"
DEFAULT_MANIFEST = DATA / "config" / "experiment_manifest.json"
# An installation is never written to.
DEFAULT_ROOT = BUNDLED_EXPERIMENTS if IN_CHECKOUT else Path("experiments")
MAX_JSON_MIB = 256

Json = dict[str, Any]


class InputError(Exception):
    """Bad usage or input: exit status 2."""


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def add_place_options(parser: argparse.ArgumentParser, manifest: bool = True) -> None:
    parser.add_argument("--root", type=Path, default=DEFAULT_ROOT, help="stands in for experiments/")
    if manifest:
        parser.add_argument("--manifest", type=Path, default=DEFAULT_MANIFEST, help="default: the built-in one")


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError(f"the key '{Counter(key for key, _ in pairs).most_common(1)[0][0]}' is given twice")
    return members


def _syntax_fault(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if not before and not after:
        return "it is empty"
    place = f"line {error.lineno}, column {error.colno}"
    if re.match(r",\s*[]}]", after) or (before.endswith(",") and after.startswith(("]", "}"))):
        return f"{place}: remove the comma before the closing bracket"
    if before.lstrip().startswith("{") and not error.doc.rstrip().endswith("}") and error.msg != "Extra data":
        return f"{place}: it ends too early, so it was cut short"
    return f"{place}: {error.msg}"


def read_json(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_JSON_MIB << 20:
            raise InputError(f"{path}: it is larger than the limit of {MAX_JSON_MIB} MiB")
        return json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not {error.encoding.upper()}; save it as UTF-8") from error
    except json.JSONDecodeError as error:
        raise InputError(f"{path}: not valid JSON: {_syntax_fault(error)}") from error
    except RecursionError as error:
        raise InputError(f"{path}: it is nested too deeply") from error
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def shown_path(path: str) -> str:
    """For pages that are passed on: an absolute path of any system is cut to its file's name."""
    return PureWindowsPath(path).name if PureWindowsPath(path).root else path


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:80] or "unnamed"


def distinct(name: str, taken: Collection[str]) -> str:
    """The name, with a number if it is taken. Letter case does not tell files apart on every system."""
    lowered = {each.lower() for each in taken}
    numbered = [name, *(f"{name}-{number}" for number in range(2, len(taken) + 2))]
    return next(each for each in numbered if each.lower() not in lowered)


def file_name(text: str) -> str:
    """The text if every system takes it as a name, else a slug that a hash keeps apart from others."""
    reserved_on_windows = re.match(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", text, re.IGNORECASE)
    if re.fullmatch(r"\w([\w.-]{0,78}\w)?", text) and len(text.encode()) <= 200 and not reserved_on_windows:
        return text
    return f"{slug(text)}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"

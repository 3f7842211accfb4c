"""Finds the executable."""

import os
from pathlib import Path

from .files import DATA, IN_CHECKOUT, InputError, warn

TARGET = "gpu_memory_layout_experiments"
EXECUTABLE = TARGET + (".exe" if os.name == "nt" else "")
_HOW_TO_BUILD = (
    "cmake --preset windows-vs; cmake --build --preset vs-release"
    if os.name == "nt"
    else "cmake --preset release && cmake --build --preset release"
)


def _is_release_build(binary: Path) -> bool:
    cache = binary.with_name("CMakeCache.txt")
    return binary.parent.name == "Release" or (cache.exists() and b"_BUILD_TYPE:STRING=Release" in cache.read_bytes())


def newest_release_build(builds: Path) -> Path | None:
    """Visual Studio puts it in a folder named after the configuration."""
    built = [path for pattern in ("*", "*/Release") for path in builds.glob(f"{pattern}/{EXECUTABLE}")]
    return max(filter(_is_release_build, built), key=lambda path: path.stat().st_mtime, default=None)


def find_binary() -> Path:
    if not IN_CHECKOUT:
        return DATA.parents[1] / "bin" / EXECUTABLE
    if newest := newest_release_build(DATA / "build"):
        return newest
    raise InputError(f"nothing is built; run: {_HOW_TO_BUILD}")


def warn_if_stale(binary: Path) -> None:
    sources = [*DATA.glob("src/**/*.[ch]"), *DATA.glob("shaders/**/*.h")] if IN_CHECKOUT else []
    # A build leaves out the other system's file, so a change to it could never be built away.
    sources = [path for path in sources if path.name != ("os_posix.c" if os.name == "nt" else "os_windows.c")]
    newest = max(sources, key=lambda path: path.stat().st_mtime, default=None)
    if newest and newest.stat().st_mtime > binary.stat().st_mtime:
        warn(f"{binary} is older than {newest.relative_to(DATA)}; rebuild it: {_HOW_TO_BUILD}")

"""Puts current glslang and SPIRV-Tools, as conda-forge builds them, into a folder. The build looks in .venv/compilers.

Their dependencies are left out: the system's C++ runtime suits them, and conda's could break the Vulkan driver.
"""

import asyncio
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PACKAGES = {"glslang": "16.6.0", "spirv-tools": "2026.2", "spirv-headers": "1.4.350.0"}
OLDEST_CURRENT_GLSLANG = 16
SYSTEM_HEADER = Path("/usr/include/glslang/build_info.h")
WANTED = ", ".join(f"{name} {version}" for name, version in PACKAGES.items())
TIMEOUT_SECONDS = 90


def system_is_current() -> bool:
    found = SYSTEM_HEADER.exists() and re.search(r"GLSLANG_VERSION_MAJOR (\d+)", SYSTEM_HEADER.read_text("utf-8"))
    return bool(found and int(found[1]) >= OLDEST_CURRENT_GLSLANG)


async def install(prefix: Path, cache: Path) -> None:
    import rattler  # here, so that its absence is one more way for the download to fail

    found = await rattler.Gateway(cache_dir=cache / "index").query(
        ["conda-forge"],
        [rattler.Platform.current(), "noarch"],
        [f"{name} =={version}" for name, version in PACKAGES.items()],
        recursive=False,
    )
    by_age = sorted((record for records in found for record in records), key=lambda record: record.build_number)
    newest = {record.name.normalized: record for record in by_age}
    if newest.keys() != PACKAGES.keys():
        raise LookupError("conda-forge lacks them for this processor")
    await rattler.install(list(newest.values()), prefix, cache_dir=cache / "packages", show_progress=False)
    for licences in cache.glob("packages/*/info/licenses"):
        shutil.copytree(licences, prefix / "share" / "licenses" / licences.parent.parent.name)


def fetch(folder: Path) -> None:
    """The folder changes only once the new compiler has been seen to start."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as work:
        prefix = Path(work) / "prefix"
        asyncio.run(asyncio.wait_for(install(prefix, Path(work)), TIMEOUT_SECONDS))
        if subprocess.run([prefix / "bin" / "glslang", "--version"], capture_output=True, check=False).returncode:
            raise OSError("they do not run with this system's C++ runtime")
        (prefix / "versions.txt").write_text(WANTED, "utf-8")
        shutil.rmtree(folder, ignore_errors=True)
        prefix.rename(folder)


def main(folder: Path) -> None:
    stamp = folder / "versions.txt"
    if stamp.read_text("utf-8") == WANTED if stamp.exists() else system_is_current():
        return
    print(f"Installing into {folder}, from conda-forge: {WANTED}", flush=True)
    try:
        fetch(folder.absolute())
    except Exception as error:  # rattler's errors share no other base
        cause = str(error).partition("\n")[0] or type(error).__name__
        print(
            f"warning: that failed ({cause}), so the build uses the glslang and SPIRV-Tools that are here.\n"
            "Old ones lack newer GLSL extensions, such as KHR cooperative matrices and bfloat16, and cannot read "
            "modules that use them.\nTo try again, run scripts/setup.sh and build.",
            file=sys.stderr,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""The commands behind the buttons. Each is a list of arguments that no shell ever sees."""

import json
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from ..binary import TARGET, find_binary
from ..destinations import refuse_users
from ..files import DATA, DEFAULT_MANIFEST, IN_CHECKOUT, InputError, read_json

Command = list[str]
DEFAULT_REPORT = (DATA if IN_CHECKOUT else Path.cwd()) / "out" / "report.html"


@dataclass(frozen=True)
class Settings:
    """As typed; empty means the default. The executable judges the values."""

    binary: str = ""
    device: str = ""
    size: str = ""
    iterations: str = ""
    warmup: str = ""
    validation: bool = False
    quick: bool = False


@dataclass(frozen=True)
class ShaderOptions:
    """As typed, for the executable's one-file mode."""

    threads: str = ""
    push: str = ""
    define: str = ""
    tune: str = ""
    more: str = ""


def _options(**options: str | Path | None) -> list[str]:
    # Joined by "=", a value cannot be taken for an option.
    return [f"--{name}={value}" for name, value in options.items() if value]


def _measuring(settings: Settings) -> list[str]:
    given = _options(device=settings.device, iterations=settings.iterations, warmup=settings.warmup)
    return [*given, *["--validation"] * settings.validation, *["--quick"] * settings.quick, "--progress-json"]


def _executable(binary: str) -> Path:
    return Path(binary).absolute() if binary else find_binary()


def _gml(command: str, **options: str | Path | None) -> Command:
    return [sys.executable, "-m", "gpu_memory_layout", command, *_options(**options)]


def _unless_built_in(manifest: Path) -> Path | None:
    return None if manifest == DEFAULT_MANIFEST else manifest


def _selector(experiments: list[str]) -> str:
    """--experiment splits at commas and drops the spaces around them, so in an id those are left to a glob."""
    return ",".join(re.sub(r",|^ | $", "?", identifier) for identifier in experiments)


def collect(experiments: list[str], settings: Settings, manifest: Path, root: Path) -> Command:
    command = _gml(
        "collect",
        experiment=_selector(experiments),
        root=root,
        manifest=_unless_built_in(manifest),
        binary=settings.binary,
        size=settings.size,
    )
    return [*command, *_measuring(settings), "--verbose-progress"]


def _assignments(typed: str) -> dict[str, str]:
    """Each NAME=VALUE by its name. A value may hold commas and spaces."""
    pieces = re.split(r"[,\s]+(?=[A-Za-z_][\w.]*=)", re.sub(r"\s*=\s*", "=", typed))
    return {piece.partition("=")[0]: piece for piece in pieces if piece}


def one_file(shader: Path, options: ShaderOptions, settings: Settings, output: Path) -> Command:
    """A name that is tuned is not also defined."""
    tuned = _assignments(options.tune)
    defined = [each for name, each in _assignments(options.define).items() if name not in tuned]
    lists = {"push": _assignments(options.push).values(), "define": defined, "tune": tuned.values()}
    try:
        more = shlex.split(options.more.replace("\\", "\\\\") if os.name == "nt" else options.more)
    except ValueError as error:
        raise InputError(f"More options: {str(error).lower()}") from error
    return [
        str(_executable(settings.binary)),
        str(shader),
        *(f"--{name}={each}" for name, values in lists.items() for each in values),
        *_options(threads=options.threads, output=output),
        *_measuring(settings),
        *more,
    ]


def artifacts(experiments: list[str], manifest: Path, root: Path) -> Command:
    return _gml("artifacts", experiment=_selector(experiments), root=root, manifest=_unless_built_in(manifest))


def report(manifest: Path, root: Path, output: Path) -> Command:
    if output == DEFAULT_REPORT:
        refuse_users(output)
    return _gml("report", root=root if root.is_dir() else None, manifest=_unless_built_in(manifest), output=output)


def build_presets() -> dict[str, str]:
    """This system's build presets, each with the preset that configures it. An installation has none."""
    presets = read_json(DATA / "CMakePresets.json")["buildPresets"] if IN_CHECKOUT else []
    return {
        preset["name"]: preset["configurePreset"]
        for preset in presets
        if preset["configurePreset"].startswith("windows-") == (os.name == "nt")
    }


def build(preset: str) -> list[Command]:
    configure = build_presets()[preset]
    return [
        ["cmake", "--preset", configure],
        ["cmake", "--build", "--preset", preset, "--target", TARGET, "--parallel", str(os.cpu_count() or 1)],
    ]


def list_devices(binary: str) -> tuple[Path, list[str]]:
    """The executable that a run would use, and its devices as "INDEX: NAME"."""
    path = _executable(binary)
    try:
        done = subprocess.run(
            [path, "--device-info", "--output", "-"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=30,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"cannot list the devices: {error}") from error
    try:
        listed = json.loads(done.stdout.decode(errors="replace"))["devices"]
        devices = [f"{each['index']}: {each['name']}" for each in listed]
    except (ValueError, KeyError, TypeError):  # it failed, or it is another program
        devices = []
    if not devices:
        raise InputError(f"{path} lists no device. {done.stderr.decode(errors='replace').strip()}")
    return path, devices

"""Runs and their cases, as the engine wrote them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .files import InputError, Json, read_json, slug, warn

FORMAT = "gpu-memory-layout-run"
VERSION = 1
CPU_NOTE = "This device is a CPU: the times are not a GPU's."

Value = float | str


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None = None

    def times(self, factor: float) -> "Estimate":
        low_high = self.interval
        return Estimate(self.value * factor, (low_high[0] * factor, low_high[1] * factor) if low_high else None)

    def inverse(self) -> "Estimate":
        return Estimate(1 / self.value, (1 / self.interval[1], 1 / self.interval[0]) if self.interval else None)


def _positive(number: Any) -> float:
    if not 0 < float(number) < math.inf:
        raise ValueError(f"{number} is not a positive number")
    return float(number)


def _estimate(value: Any, interval: Any) -> Estimate:
    return Estimate(_positive(value), (_positive(interval[0]), _positive(interval[1])) if interval else None)


def _numbers(mapping: Json) -> dict[str, float]:
    return {name: float(value) for name, value in mapping.items() if value is not None}


class Case:
    def __init__(self, raw: Json, ceilings: dict[str, float]) -> None:
        self.raw = raw
        self.ceilings = ceilings
        self.experiment = str(raw["experiment"])
        self.variant = str(raw["variant"])
        self.params: dict[str, Value] = {
            name: value if isinstance(value, str) and not name.endswith("_bytes") else float(value)
            for name, value in raw["params"].items()
        }
        self.status = str(raw["status"])
        if self.status not in ("ok", "skipped", "failed"):
            raise ValueError(f"unknown status {self.status!r}")
        self.time = _estimate(raw["median_ns"], raw["ci95_ns"]) if self.status == "ok" else None
        self.p95_ns = _positive(raw["p95_ns"]) if self.time else None
        self.speedup = _estimate(raw["speedup"]["ratio"], raw["speedup"]["ci95"]) if raw["speedup"] else None
        self.speedups_over = {
            name: _estimate(each["ratio"], each["ci95"]) for name, each in raw.get("speedup_over", {}).items()
        }
        self.is_baseline = bool(raw.get("baseline"))
        self.bytes, self.flops, self.items = (float(raw[key]) for key in ("bytes", "flops", "items"))
        self.flags = [str(flag) for flag in raw["flags"]]
        self.metrics = _numbers(raw["metrics"])
        self.stages_ns = _numbers(raw.get("stages_ns", {}))

    @property
    def warnings(self) -> set[str]:
        return set(self.flags) - {"cache_assisted"}

    @property
    def has_warning(self) -> bool:
        return bool(self.warnings)

    def get(self, name: str) -> Value | None:
        return self.variant if name == "variant" else self.params.get(name)


class Run:
    def __init__(self, raw: Json, path: Path) -> None:
        self.raw = raw
        self.path = path
        self.device = str(raw["device"]["name"])
        self.driver = str(raw["device"]["driver"])
        self.on_cpu = raw["device"]["type"] == "cpu"
        self.started = str(raw["started_utc"])
        self.tool = f"{raw['tool']['version']} ({raw['tool']['commit']})"
        self.queue = str(raw["settings"]["queue"])
        self.ceilings = {
            name: _positive(raw["ceilings"][name])
            for name in ("read_gb_per_s", "write_gb_per_s", "copy_gb_per_s", "fp32_gflop_per_s", "last_cache_bytes")
        }
        self.entries: dict[str, Json] = {entry["id"]: entry for entry in raw["experiments"]}
        self.cases = [Case(case, self.ceilings) for case in raw["cases"]]
        self.caveats = [] if raw["complete"] else ["incomplete"]
        labels = {"quick": "quick", "validation": "validated", "narrowed": "narrowed"}
        self.caveats += [label for key, label in labels.items() if raw["settings"][key]]
        self.shared_device = bool(raw.get("shared_device"))
        self.caveats += ["disturbed"] * self.shared_device

    def cases_of(self, experiment: str) -> list[Case]:
        return [case for case in self.cases if case.experiment == experiment]


def load_run(path: Path) -> Run:
    raw = read_json(path)
    if not isinstance(raw, dict) or raw.get("format") != FORMAT:
        raise InputError(f'{path}: not a run; it lacks "format": "{FORMAT}"')
    if raw.get("version") != VERSION:
        raise InputError(f"{path}: its format is version {raw.get('version')!r}, and this release reads {VERSION}")
    try:
        return Run(raw, path)
    except KeyError as error:
        raise InputError(f"{path}: the run is damaged: the key {error} is missing") from error
    except (TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
        raise InputError(f"{path}: the run is damaged: {error}") from error


def archived_runs(folder: Path) -> list[Run]:
    """All that can be read; the others are named."""
    runs = []
    for path in sorted((folder / "runs").rglob("*.[jJ][sS][oO][nN]")):
        try:
            runs.append(load_run(path))
        except InputError as error:
            warn(f"{error}; leaving it out")
    return runs


def runs_to_show(runs: Iterable[Run]) -> list[Run]:
    """Each device's newest run without a caveat, else its newest. GPUs come first, the newest of them first."""
    ranked = sorted(runs, key=lambda run: (not run.caveats, run.started, run.path.name))
    best = {slug(run.device): run for run in ranked}
    return sorted(best.values(), key=lambda run: (not run.on_cpu, run.started, run.device), reverse=True)

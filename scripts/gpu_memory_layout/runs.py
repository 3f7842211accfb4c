"""Runs and their cases, as the engine wrote them."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .files import InputError, Json, read_json, warn
from .manifest import read_manifest
from .schema import Reader, number_in
from .unresolved import Value, axis_value, is_bound, registers_of, speedup_over

FORMAT = "gpu-memory-layout-run"
VERSION = 1
CPU_NOTE = "This device is a CPU: the times are not a GPU's."
CEILINGS = {"read": "read_gb_per_s", "write": "write_gb_per_s", "copy": "copy_gb_per_s", "fp32": "fp32_gflop_per_s"}
AXES_OF_EVERY_CASE = ("size_bytes", "cache")

Identity = tuple[str, str, frozenset[tuple[str, Value]]]  # experiment, variant and params


@dataclass(frozen=True)
class Estimate:
    value: float
    interval: tuple[float, float] | None = None

    def times(self, factor: float) -> "Estimate":
        low_high = self.interval
        return Estimate(self.value * factor, (low_high[0] * factor, low_high[1] * factor) if low_high else None)

    def inverse(self) -> "Estimate":
        return Estimate(1 / self.value, (1 / self.interval[1], 1 / self.interval[0]) if self.interval else None)


def _estimate(value: float, interval: list[float] | None) -> Estimate:
    if interval and interval[0] > interval[1]:
        raise ValueError(f"the interval {interval} runs backwards")
    return Estimate(float(value), (float(interval[0]), float(interval[1])) if interval else None)


def _speedup(raw: Json | None) -> Estimate | None:
    return _estimate(raw["ratio"], raw["ci95"]) if raw else None


def _numbers(mapping: Json) -> dict[str, float]:
    return {name: float(value) for name, value in mapping.items() if value is not None}


class Case:
    """`raw` has the types that the schema gives."""

    def __init__(self, raw: Json, ceilings: dict[str, float]) -> None:
        self.raw = raw
        self.ceilings = ceilings
        self.experiment = str(raw["experiment"])
        self.variant = str(raw["variant"])
        self.params: dict[str, Value] = {}
        for name, written in raw["params"].items():
            value = axis_value(name, written)
            if isinstance(value, str) and name.endswith("_bytes"):
                raise ValueError(f"params.{name}: {value!r} is not a size")
            self.params[name] = value if isinstance(value, str) else float(value)
        self.status = str(raw["status"])
        timed = self.status == "ok"
        if timed and None in (raw["median_ns"], raw["p95_ns"]):
            raise ValueError(f"a case of {self.variant} is ok, but its median_ns or p95_ns is null")
        self.time = _estimate(raw["median_ns"], raw["ci95_ns"]) if timed else None
        self.p95_ns = float(raw["p95_ns"]) if timed else None
        self.speedup = _speedup(raw["speedup"]) if timed else None
        others = raw.get("speedup_over", {}) if timed else {}
        self.speedups_over = {name: found for name, each in others.items() if (found := _speedup(each))}
        self.is_baseline = bool(raw.get("baseline"))
        self.bytes, self.flops, self.items = (float(raw[key]) for key in ("bytes", "flops", "items"))
        self.flags = [str(flag) for flag in raw["flags"]]
        self.metrics = _numbers(raw["metrics"])
        self.stages_ns = _numbers(raw.get("stages_ns", {}))

    @property
    def identity(self) -> Identity:
        return self.experiment, self.variant, frozenset(self.params.items())

    @property
    def own_axes(self) -> dict[str, Value]:
        return {name: value for name, value in self.params.items() if name not in AXES_OF_EVERY_CASE}

    @property
    def registers(self) -> float | None:
        count: float | None = self.raw["registers"] if "registers" in self.raw else registers_of(self.raw)
        return count

    @property
    def ceiling_binds(self) -> bool:
        return bool(self.raw["ceiling_binds"] if "ceiling_binds" in self.raw else is_bound(self.raw))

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
        self.ceilings = {name: float(raw["ceilings"][name]) for name in (*CEILINGS.values(), "last_cache_bytes")}
        resolved = {each["id"]: each for each in raw.get("resolved", [])}
        entries = [{**entry, **resolved.get(entry["id"], {})} for entry in raw["experiments"]]
        self.entries = read_manifest({"experiments": entries}, path.parent, from_a_run=True).entries
        self.cases = [Case(case, self.ceilings) for case in raw["cases"]]
        self.caveats = [] if raw["complete"] else ["incomplete"]
        labels = {"quick": "quick", "validation": "validated", "narrowed": "narrowed"}
        self.caveats += [label for key, label in labels.items() if raw["settings"][key]]
        self.shared_device = bool(raw.get("shared_device"))
        self.caveats += ["disturbed"] * self.shared_device

    def cases_of(self, experiment: str) -> list[Case]:
        return [case for case in self.cases if case.experiment == experiment]

    @cached_property
    def _by_identity(self) -> dict[Identity, Case]:
        return {case.identity: case for case in self.cases}

    def best_cases(self) -> list[tuple[Json, Case]]:
        """Each problem's point of the shared axes, and its fastest case."""
        found = (
            (
                best["point"],
                self._by_identity.get((best["experiment"], best["variant"], frozenset(best["params"].items()))),
            )
            for best in self.raw.get("best", [])
        )
        return [(point, case) for point, case in found if case]

    def baseline_of(self, case: Case) -> Case | None:
        """The case that its speedup is over."""
        if not case.speedup:
            return None
        if over := case.raw["speedup"].get("over"):
            return self._by_identity.get((case.experiment, over["variant"], frozenset(over["params"].items())))
        return speedup_over(self.entries[case.experiment], case, self.cases_of(case.experiment))


def _check_cases(run: Run) -> None:
    seen = set()
    for index, case in enumerate(run.cases):
        if case.experiment not in run.entries:
            raise ValueError(f"cases[{index}]: '{case.experiment}' is not among the run's experiments")
        if case.identity in seen:
            raise ValueError(f"cases[{index}]: it holds this case twice")
        seen.add(case.identity)


def _check_format(raw: Any, path: Path) -> None:
    """Before all else, since another version may differ in anything."""
    heading = {key.strip().lower(): value for key, value in raw.items()} if isinstance(raw, dict) else {}
    if str(heading.get("format")).strip().lower() != FORMAT:
        raise InputError(f'{path}: not a run; it lacks "format": "{FORMAT}"')
    version = heading.get("version", VERSION)
    if number_in(str(version)) != VERSION:
        raise InputError(f"{path}: its format is version {version!r:.40}, and this release reads {VERSION}")


def load_run(path: Path) -> Run:
    raw = read_json(path)
    _check_format(raw, path)
    try:
        run = Run(Reader("run").read(raw), path)
        _check_cases(run)
    except ValueError as error:
        raise InputError(f"{path}: the run is damaged: {error}") from error
    return run


def run_files(folder: Path) -> list[Path]:
    return sorted(filter(Path.is_file, (folder / "runs").rglob("*.[jJ][sS][oO][nN]")))


def archived_runs(folder: Path, on_damage: Callable[[str], None] = warn) -> list[Run]:
    """All that can be read; the others are named."""
    runs = []
    for path in run_files(folder):
        try:
            runs.append(load_run(path))
        except InputError as error:
            on_damage(f"{error}; leaving it out")
    return runs


def runs_of(experiment: str, folders: list[Path], on_damage: Callable[[str], None] = warn) -> list[Run]:
    """A copy of a run is not a second run."""
    runs = (run for folder in folders for run in archived_runs(folder, on_damage) if run.cases_of(experiment))
    return list({_content(run): run for run in runs}.values())


def _content(run: Run) -> str:
    return json.dumps([run.raw["device"], run.started, run.caveats, run.raw["cases"]])


def runs_to_show(runs: Iterable[Run]) -> list[Run]:
    """Each device's newest run without a caveat, else its newest. GPUs come first, the newest of them first."""
    ranked = sorted(runs, key=lambda run: (not run.caveats, run.started, run.path.name))
    best = {run.device: run for run in ranked}
    return sorted(best.values(), key=lambda run: (not run.on_cpu, run.started, run.device), reverse=True)

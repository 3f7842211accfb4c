"""The `digests` analysis: which outputs are bit-identical between runs and between devices."""

from collections import defaultdict

from .files import Json
from .plot import axis_words
from .quantities import figure
from .runs import Case, Run

ERROR_METRICS = ("max_ulp", "mean_ulp")


def _probe_name(case: Case) -> str:
    axes = (axis_words(name, value) for name, value in case.own_axes.items())
    return ", ".join([case.variant, *axes])


def _between_runs(cases: list[Case]) -> str:
    if not cases:
        return "not run"
    same = len({tuple(case.raw["digests"]) for case in cases}) == 1 and all(c.raw.get("repeatable") for c in cases)
    measured = ([case.metrics[name] for case in cases if name in case.metrics] for name in ERROR_METRICS)
    errors = [max(values) for values in measured if values]
    ulps = " (error: largest {}, mean {} ULP)".format(*map(figure, errors)) if len(errors) == 2 else ""
    return f"{'identical' if same else 'differs'} in {len(cases)} run{'s' * (len(cases) > 1)}{ulps}"


def _between_devices(by_device: dict[str, list[Case]]) -> str:
    if len(by_device) < 2:
        return "only one device"
    cases = [case for each in by_device.values() for case in each]
    return "identical" if len({tuple(case.raw["digests"]) for case in cases}) == 1 else "differs"


def compares_bits(entry: Json) -> bool:
    return any(chart.get("analysis") == "digests" for chart in entry.get("charts", []))


def digest_table(experiment: str, runs: list[Run]) -> tuple[list[str], list[list[str]]]:
    """Over all runs, not just the newest. Outputs can only be compared for one seed, so each has its rows."""
    probes: dict[tuple[str, str], dict[str, list[Case]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        for case in run.cases_of(experiment):
            if case.raw.get("digests"):
                probes[_probe_name(case), str(run.raw["settings"].get("seed"))][run.device].append(case)
    devices = sorted({run.device for run in runs})
    rows = [
        [*probe, *(_between_runs(by_device.get(device, [])) for device in devices), _between_devices(by_device)]
        for probe, by_device in probes.items()
    ]
    return ["output", "seed", *devices, "between devices"], rows

"""Matches the cases of two runs, and judges each pair."""

from dataclasses import dataclass

from .quantities import format_value
from .runs import Case, Run

JUDGED = ("faster", "slower", "same")


@dataclass(frozen=True)
class Change:
    case: str
    verdict: str  # faster, slower, same, unclear, broken, fixed, not run, appeared, vanished
    old_ns: float | None = None
    new_ns: float | None = None
    time_ratio: float | None = None  # new over old
    ci95: tuple[float, float] | None = None
    note: str = ""


@dataclass(frozen=True)
class ChangedOutput:
    case: str
    output: str
    integers: bool


@dataclass(frozen=True)
class Comparison:
    differences: list[str]
    changes: list[Change]
    outputs: list[ChangedOutput]

    @property
    def exit_status(self) -> int:
        verdicts = {change.verdict for change in self.changes}
        if verdicts & {"slower", "broken"} or any(output.integers for output in self.outputs):
            return 1
        return 0 if verdicts & set(JUDGED) else 2


def _name(case: Case) -> str:
    axes = (f"{name}={format_value(name, value)}" for name, value in case.params.items())
    return " ".join([case.experiment, case.variant, *axes])


def _median(case: Case) -> float | None:
    return case.time.value if case.time else None


def _verdict(ratio: float, low: float, high: float, threshold: float) -> str:
    """A change counts once the interval rules out no change and the medians are past the threshold."""
    if low > 1 and ratio > 1 + threshold:
        return "slower"
    if high < 1 and ratio < 1 / (1 + threshold):
        return "faster"
    return "same" if low >= 1 / (1 + threshold) and high <= 1 + threshold else "unclear"


def _judge(old: Case, new: Case, threshold: float, disturbed: bool) -> Change:
    if not old.time or not new.time:
        verdict = "broken" if old.time else "fixed" if new.time else "not run"
        note = "" if new.time else f"{new.status}: {new.raw.get('reason')}"
        return Change(_name(new), verdict, _median(old), _median(new), note=note)
    times = (old.time.value, new.time.value, new.time.value / old.time.value)
    if not old.time.interval or not new.time.interval:
        return Change(_name(new), "unclear", *times, note="no interval: it takes 6 samples")
    interval = (new.time.interval[0] / old.time.interval[1], new.time.interval[1] / old.time.interval[0])
    if disturbed:
        return Change(_name(new), "unclear", *times, interval, "the device was shared with another run")
    if warnings := sorted(old.warnings | new.warnings):
        return Change(_name(new), "unclear", *times, interval, ", ".join(warnings))
    verdict = _verdict(times[2], *interval, threshold)
    if verdict != "same" and new.raw.get("executor") == "cpu":
        return Change(_name(new), "unclear", *times, interval, "nothing guards the host's speed")
    return Change(_name(new), verdict, *times, interval)


def _digests(case: Case) -> dict[str, tuple[str, bool]]:
    pairs = zip(case.raw.get("outputs") or [], case.raw.get("digests") or [], strict=False)
    return {output["name"]: (digest, bool(output["ordered_integers"])) for output, digest in pairs}


def _changed_outputs(old: Case, new: Case) -> list[ChangedOutput]:
    before = _digests(old)
    return [
        ChangedOutput(_name(new), name, integers and before[name][1])
        for name, (digest, integers) in _digests(new).items()
        if name in before and before[name][0] != digest
    ]


def _differences(old: Run, new: Run) -> list[str]:
    def facts(run: Run) -> dict[str, object]:
        return {"device": run.device, "driver": run.driver, "complete": run.raw["complete"], **run.raw["settings"]}

    before, after = facts(old), facts(new)
    found = [
        f"{name} differs: {before.get(name)}, then {after.get(name)}"
        for name in {**before, **after}
        if before.get(name) != after.get(name)
    ]
    if before.get("seed") != after.get("seed"):
        found.append("outputs are not compared, since the seed decides the inputs")
    if old.on_cpu or new.on_cpu:
        found.append("a run is of a CPU device: its times are not a GPU's")
    return found


def compare(old: Run, new: Run, threshold: float) -> Comparison:
    before, after = ({case.identity: case for case in run.cases} for run in (old, new))
    changes = [
        _judge(before[key], case, threshold, old.shared_device or new.shared_device)
        if key in before
        else Change(_name(case), "appeared", new_ns=_median(case))
        for key, case in after.items()
    ]
    changes += [Change(_name(case), "vanished", _median(case)) for key, case in before.items() if key not in after]
    same_inputs = old.raw["settings"].get("seed") == new.raw["settings"].get("seed")
    shared = [key for key in after if key in before and same_inputs]
    outputs = [each for key in shared for each in _changed_outputs(before[key], after[key])]
    return Comparison(_differences(old, new), changes, outputs)

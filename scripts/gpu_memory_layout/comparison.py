"""Matches the cases of two runs, judges each pair, and decides whether the new run passes."""

from collections import Counter
from dataclasses import dataclass, replace

from .changed_outputs import ChangedOutput, OutputComparison
from .margins import Margins, Pair, pair_of
from .quantities import format_value
from .runs import Case, Identity, Run

FAILING = ("slower", "broken", "failed")


@dataclass(frozen=True)
class Rules:
    threshold: float = 0.03
    accept_vanished: bool = False
    accept_changed_outputs: bool = False


@dataclass(frozen=True)
class Change:
    case: str
    verdict: str  # faster, slower, same, unclear, changed, broken, failed, fixed, not run, appeared, vanished
    old_ns: float | None = None
    new_ns: float | None = None
    time_ratio: float | None = None  # new over old
    ci95: tuple[float, float] | None = None
    note: str = ""
    margin: float | None = None  # the time_ratio past which it is slower


@dataclass(frozen=True)
class Comparison:
    differences: list[str]
    changes: list[Change]
    outputs: list[ChangedOutput]
    failures: list[str]  # what got worse, or may have
    cannot_judge: str | None

    @property
    def exit_status(self) -> int:
        return 1 if self.failures else 2 if self.cannot_judge else 0


def _name(case: Case) -> str:
    axes = (f"{name}={format_value(name, value)}" for name, value in case.params.items())
    return " ".join([case.experiment, case.variant, *axes])


def _median(case: Case | None) -> float | None:
    return case.time.value if case and case.time else None


def _judge_times(pair: Pair, margins: Margins) -> Change:
    margin, limit = margins.of(pair), 1 + margins.threshold
    if pair.judged_ratio > margin.factor:
        verdict = "slower"
    elif pair.judged_ratio < 1 / margin.factor:
        verdict = "faster"
    elif pair.interval and not margin.disturbed and 1 / limit <= pair.interval[0] and pair.interval[1] <= limit:
        verdict = "same"
    else:
        verdict = "unclear"
    note = "" if verdict == "same" else ", ".join([f"margin {margin.factor:.2f}x", *margin.doubts])
    times = _median(pair.old), _median(pair.new), pair.ratio, pair.interval
    return Change(_name(pair.new), verdict, *times, note, margin.factor)


def _judge_status(old: Case | None, new: Case) -> Change:
    """For a case that lacks a time in either run."""
    if old and old.time:
        verdict = "broken"
    elif new.status == "failed":
        verdict = "failed"
    else:
        verdict = "appeared" if not old else "fixed" if new.time else "not run"
    note = "" if new.time else f"{new.status}: {new.raw['reason']}"
    return Change(_name(new), verdict, _median(old), _median(new), note=note)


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
        found.append("the seed decides the inputs, so only a reference can vouch for an output")
    for which, run in (("old", old), ("new", new)):
        if drop := run.raw.get("clock_drop"):
            found.append(f"in the {which} run the clock settled {drop:.0%} below its best")
    if old.on_cpu or new.on_cpu:
        found.append("a run is of a CPU device: its times are not a GPU's")
    return found


def _failures(old: Run, new: Run, changes: list[Change], outputs: list[ChangedOutput], rules: Rules) -> list[str]:
    counts = Counter(change.verdict for change in changes)
    found = [f"{counts[verdict]} {verdict}" for verdict in FAILING if counts[verdict]]
    found += [
        f"the {which} run is incomplete" for which, run in (("old", old), ("new", new)) if not run.raw["complete"]
    ]
    if counts["vanished"] and not rules.accept_vanished:
        found.append(f"{counts['vanished']} vanished (if that is meant, give --accept-vanished)")
    if (count := sum(output.fails for output in outputs)) and not rules.accept_changed_outputs:
        found.append(f"{count} changed output{'s' * (count > 1)} (if that is meant, give --accept-changed-outputs)")
    return found


def _cannot_judge(old: Run, new: Run, pairs: list[Pair]) -> str | None:
    if not pairs:
        return "no case could be judged: none has a time in both runs"
    if old.device != new.device:
        return "the runs are of different devices, so they cannot show that the code is no slower"
    return None


def _cases_to_judge(run: Run, tuned: set[str], with_failures: bool) -> dict[Identity, Case]:
    """A search may try other configurations each time, and times most of them only roughly. So its best at each point
    stands for it, whichever configuration that is."""
    cases = {
        case.identity: case
        for case in run.cases
        if case.experiment not in tuned or (with_failures and case.status == "failed")
    }
    problems: Counter[object] = Counter()
    for point, case in run.best_cases():
        if case.experiment in tuned:
            place = frozenset(point.items())
            problems[case.experiment, place] += 1
            cases[case.experiment, "", place | {("", problems[case.experiment, place])}] = case
    return cases


def compare(old: Run, new: Run, rules: Rules) -> Comparison:
    tuned = {search["experiment"] for run in (old, new) for search in run.raw.get("tuning", [])}
    before, after = _cases_to_judge(old, tuned, with_failures=False), _cases_to_judge(new, tuned, with_failures=True)
    pairs = {key: pair for key, case in after.items() if key in before and (pair := pair_of(before[key], case))}
    margins = Margins(old, new, list(pairs.values()), rules.threshold)
    bits = OutputComparison(old, new)
    changes, outputs = [], []
    for key, case in after.items():
        change = _judge_times(pairs[key], margins) if key in pairs else _judge_status(before.get(key), case)
        changed = bits.of(case, change.case, before.get(key))
        # The time of what may be a wrong answer earns no praise.
        if any(output.fails for output in changed) and not rules.accept_changed_outputs and change.verdict != "slower":
            change = replace(change, verdict="changed", note="its output changed")
        changes.append(change)
        outputs += changed
    changes += [Change(_name(case), "vanished", _median(case)) for key, case in before.items() if key not in after]
    failures = _failures(old, new, changes, outputs, rules)
    return Comparison(_differences(old, new), changes, outputs, failures, _cannot_judge(old, new, list(pairs.values())))

"""How far a case's time may move between two runs before the gate calls that a change.

The figures cover what identical runs on an H100 were seen to do: see docs/performance.md.
"""

import math
import statistics
from dataclasses import dataclass

from .runs import Case, Run

# No doubt excuses more on a GPU. Noise of up to this factor, either way, neither fails a run nor hides a tripled time.
WIDEST = math.sqrt(3)
CPU_DEVICE = 2.0
FEW_SAMPLES = 1.5
UNSTEADY_CLOCK = 1.5
HOST = 1.35
OTHER_FLAG = 1.25
STEP_JITTER_NS = 600  # of each dispatch, however little it does
CLOCK_STEP = 1.015  # a card's clock has levels about this close, and moves between them at will
# What chance may add to the threshold: nothing up to FEW_CASES, and from MANY_CASES on between these two shares.
FEW_CASES, MANY_CASES = 10, 2000
LEAST_CHANCE, MOST_CHANCE = 0.05, 0.15


@dataclass(frozen=True)
class Pair:
    """One case that has a time in both runs."""

    old: Case
    new: Case
    ratio: float  # new over old
    interval: tuple[float, float] | None

    @property
    def judged_ratio(self) -> float:
        """What is held against the margin."""
        if not self.old.raw["executor"] == self.new.raw["executor"] == "cpu":
            return self.ratio
        return self.ratio * _undisturbed_share(self.new) / _undisturbed_share(self.old)


def _undisturbed_share(case: Case) -> float:
    """Other programs only add to a CPU variant's time, and often to about half of its samples, so that the median
    jumps between two levels. The faster half moves less."""
    samples = sorted(case.raw["samples_ns"])
    if len(samples) < 2 or samples[0] <= 0:
        return 1
    return float(statistics.geometric_mean(samples[: len(samples) // 2]) / statistics.median(samples))


@dataclass(frozen=True)
class Margin:
    factor: float
    doubts: list[str]
    disturbed: bool  # even a time that has not moved may be wrong


def pair_of(old: Case, new: Case) -> Pair | None:
    if not old.time or not new.time:
        return None
    before, after = old.time.interval, new.time.interval
    interval = (after[0] / before[1], after[1] / before[0]) if before and after else None
    return Pair(old, new, new.time.value / old.time.value, interval)


def _depends_on_host(case: Case) -> bool:
    older_runs = case.raw["timer"] == "host" or case.raw["executor"] != "shader" or "host" in case.raw["memory"]
    return bool(case.raw.get("depends_on_host", older_runs))


def _jitter(pair: Pair) -> float:
    steps = max(1, sum(each.get("count", 1) for each in pair.old.raw["dispatches"]))
    return float(STEP_JITTER_NS * steps / pair.old.raw["median_ns"])


def _clock_change(pair: Pair) -> float:
    before, after = pair.old.raw["canary_ns"], pair.new.raw["canary_ns"]
    return float(max(before / after, after / before)) if before and after else 1


def _flag_doubts(pair: Pair) -> dict[str, float]:
    flags = sorted(pair.old.warnings | pair.new.warnings)
    return {flag: UNSTEADY_CLOCK if flag == "clock_unsteady" else OTHER_FLAG for flag in flags}


def _method_doubts(pair: Pair) -> dict[str, float]:
    doubts = {}
    if "cpu" in (pair.old.raw["executor"], pair.new.raw["executor"]):
        doubts["runs on the CPU"] = WIDEST
    elif _depends_on_host(pair.old) or _depends_on_host(pair.new):
        doubts["depends on the host"] = HOST
    if not pair.interval:
        doubts["no interval"] = FEW_SAMPLES
    return doubts


def _chance(pairs: list[Pair]) -> float:
    """Among many cases, a few move further than any interval foretells. Noise works both ways, so the largest small
    gain of a steady case tells how far. A gain past MOST_CHANCE is no noise."""
    steady = (pair for pair in pairs if not _flag_doubts(pair) and not _method_doubts(pair))
    gains = [gain for pair in steady if (gain := 1 / pair.ratio - 1 - _jitter(pair)) <= MOST_CHANCE]
    weight = math.log(max(len(pairs), FEW_CASES) / FEW_CASES, MANY_CASES / FEW_CASES)
    return min(weight, 1) * min(max(2 * max(gains, default=0), LEAST_CHANCE), MOST_CHANCE)


class Margins:
    def __init__(self, old: Run, new: Run, pairs: list[Pair], threshold: float) -> None:
        self.threshold = threshold
        self.chance = _chance(pairs)
        self._on_cpu = old.on_cpu or new.on_cpu
        self._shared_device = old.shared_device or new.shared_device

    def of(self, pair: Pair) -> Margin:
        steady = 1 + self.threshold + self.chance + _jitter(pair)
        disturbances = _flag_doubts(pair)
        if self._shared_device:
            disturbances["the device was shared"] = WIDEST
        if (clock := _clock_change(pair)) > CLOCK_STEP:
            disturbances[f"the clock differs by {clock - 1:.0%}"] = steady * clock
        doubts = {**disturbances, **_method_doubts(pair)}
        if pair.interval and pair.interval[0] <= 1 <= pair.interval[1]:
            doubts["the intervals overlap"] = WIDEST
        factor = CPU_DEVICE if self._on_cpu else min(max(steady, *doubts.values(), 1), WIDEST)
        return Margin(max(factor, 1 + self.threshold), list(doubts), bool(disturbances))

"""Holds explained cases against counters, each other and the clock."""

import math
from collections import defaultdict
from dataclasses import dataclass

from counters import Counts, Json

ACCESSES = ("load", "store", "atomic")
BYTES_ALLOWED = 30e6  # about as many written bytes are still in the cache when the counters stop
Pairs = list[tuple[Json, Counts]]


@dataclass
class Finding:
    strain: float  # the share of its allowance that it uses
    words: str


@dataclass
class Row:
    figure: str
    goal: str
    cases: list[list[Finding]]  # a case is within the goal if all of its findings are
    share_needed: float = 1

    def worst_of_each(self) -> list[Finding]:
        return [max(findings, key=lambda each: each.strain) for findings in self.cases if findings]

    @property
    def within(self) -> int:
        return sum(each.strain <= 1 for each in self.worst_of_each())

    @property
    def verdict(self) -> str:
        if not self.worst_of_each():
            return "not measured"
        return "met" if self.within >= self.share_needed * len(self.worst_of_each()) else "missed"

    def text(self) -> str:
        found = self.worst_of_each()
        worst = max(found, key=lambda each: each.strain).words if found else ""
        return f"| {self.figure} | {self.goal} | {self.within} of {len(found)} | {worst} | {self.verdict} |"


def name_of(case: Json) -> str:
    axes = (f"{name}={value}" for name, value in case["params"].items() if name not in ("SIDE", "size_bytes", "cache"))
    number = case["experiment"].split("_")[0]
    return " ".join([number] * number.isdigit() + [case["variant"], *axes])


def counts_of(case: Json) -> Counts:
    """By the names of COUNTERS. What --explain could not give is not a number, and misses every goal."""
    counts: Counts = defaultdict(float)
    for site in case["explain"]["sites"]:
        for figure in ("requests", "cost"):
            counts[f"{site['space']} {site['access']} {figure}"] += site[figure]
    for figure in ("read", "written"):
        amount = case["explain"][f"memory_{figure}_bytes"]
        counts[figure] = math.nan if amount is None else amount
    return counts


def _mean_cost(counts: Counts, *kinds: str) -> float:
    requests = sum(counts[f"{kind} requests"] for kind in kinds)
    return sum(counts[f"{kind} cost"] for kind in kinds) / requests if requests else 0


def _differ(what: str, ours: float, theirs: float, share: float, at_least: float = 0) -> Finding:
    allowed = max(share * theirs, at_least)
    strain = abs(ours - theirs) / allowed if allowed and not math.isnan(ours + theirs) else math.inf
    return Finding(strain, f"{what}: {ours / theirs - 1:+.1%}" if theirs else f"{what}: {ours:g} against none")


def _requests(case: Json, theirs: Counts, space: str, share: float, apart: bool = True) -> list[Finding]:
    """Loads, stores and atomics apart, or together."""
    ours, findings = counts_of(case), []
    for accesses in [[access] for access in ACCESSES] if apart else [list(ACCESSES)]:
        kinds = [f"{space} {access}" for access in accesses]
        what = f"{name_of(case)}, {accesses[0] if apart else 'all'}"
        own, other = (sum(counts[f"{kind} requests"] for kind in kinds) for counts in (ours, theirs))
        if own or other:
            costs = _mean_cost(ours, *kinds), _mean_cost(theirs, *kinds)
            findings.append(_differ(f"{what} requests", own, other, share))
            findings.append(_differ(f"{what} {'passes' if space == 'shared' else 'sectors'}", *costs, share))
    return findings


def _traffic(case: Json, theirs: Counts, share: float, at_least: float) -> list[Finding]:
    ours = counts_of(case)
    findings = [_differ("", ours[way], theirs[way], share, at_least) for way in ("read", "written")]
    for finding, way in zip(findings, ("read", "written"), strict=True):
        finding.words = f"{name_of(case)}, {way}: {ours[way] / 1e6:.1f} against {theirs[way] / 1e6:.1f} MB"
    return findings


def against_counters(pairs: Pairs) -> list[Row]:
    return [
        Row("requests, and sectors a request", "2%", [_requests(*pair, "global", 0.02) for pair in pairs]),
        Row(
            "shared requests, and passes a request",
            "10%",
            [_requests(*pair, "shared", 0.1, apart=False) for pair in pairs],
        ),
        Row("bytes read and written", "15%, or 30 MB", [_traffic(*pair, 0.15, BYTES_ALLOWED) for pair in pairs]),
    ]


def against_lavapipe(on_gpu: list[Json], on_lavapipe: list[Json]) -> Row:
    """Memory traffic is left out: it depends on the order in which a device runs the workgroups."""
    pairs = zip(on_lavapipe, map(counts_of, on_gpu), strict=True) if on_gpu and on_lavapipe else ()
    cases = [_requests(*pair, "global", 0.02) + _requests(*pair, "shared", 0.02) for pair in pairs]
    return Row("lavapipe's counts against the GPU's", "2%", cases)


def predicted_times(of_what: str, cases: list[Json]) -> Row:
    shaders = (case for case in cases if case["status"] == "ok" and case["executor"] == "shader")
    findings = [
        [_differ(name_of(case), case.get("explain", {}).get("predicted_ns") or math.nan, case["median_ns"], 0.25)]
        for case in shaders
    ]
    return Row(f"predicted time of {of_what}", "25%, for 80% of them", findings, 0.8)


def phase_cost(of_what: str, seconds: list[tuple[Json, float]], most: float) -> Row:
    findings = [[Finding(time / most, f"{name_of(case)}: {time:.3g} s")] for case, time in seconds]
    return Row(f"cost of {of_what}", f"{most:g} s a case", findings)


def kernel_table(pairs: Pairs) -> str:
    """Loads, stores and atomics together."""
    headings = ["kernel", "requests (k)", "sectors each", "shared passes each", "read (MB)", "written (MB)"]
    lines = [f"| {' | '.join(headings)} | predicted / measured (µs) | limit |", "|---" + "|--:" * 6 + "|---|"]
    for case, theirs in pairs:
        columns = [
            [
                f"{sum(counts[f'global {access} requests'] for access in ACCESSES) / 1e3:.0f}",
                *(
                    f"{_mean_cost(counts, *(f'{space} {each}' for each in ACCESSES)):.2f}"
                    for space in ("global", "shared")
                ),
                *(f"{counts[way] / 1e6:.0f}" for way in ("read", "written")),
                f"{(ns or math.nan) / 1e3:.0f}",
            ]
            for counts, ns in ((counts_of(case), case["explain"]["predicted_ns"]), (theirs, case["median_ns"]))
        ]
        cells = (f"{a} / {b}".replace("0.00 / 0.00", "") for a, b in zip(*columns, strict=True))
        lines.append(f"| {name_of(case)} | {' | '.join(cells)} | {case['explain']['limit']} |")
    return "\n".join(lines)

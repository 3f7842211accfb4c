"""Stands in for the executable where it has resolved nothing: in runs of version 0.1, and in a manifest that is read
with no build.

The executable owns these rules, and what it wrote into a run always comes first. tests/test_resolved.py holds this
file to its answers.
"""

import math
import re
from typing import TYPE_CHECKING

from .files import Json
from .schema import number_in

if TYPE_CHECKING:
    from .runs import Case

Value = float | str


def axis_value(axis: str, value: Value) -> Value:
    """A number in quotes is a number, and so is a size such as "64K". A resolved value stays as it is."""
    if not isinstance(value, str) or axis == "variant":
        return value
    if axis == "cache":
        return value.lower()
    size = re.fullmatch(r"(.*?)(?:([kmgt])(?:i?b)?|b)?", value.strip().lower()) if axis.endswith("_bytes") else None
    number = number_in(size[1] if size else value)
    if number is None or not math.isfinite(number):
        return value
    return number * 1024 ** " kmgt".index(size[2]) // 1 if size and size[2] else number


def baseline_of(entry: Json) -> str | Json | None:
    """A variant's name, {axis: value}, or None."""
    baseline: str | Json | None = entry.get("baseline", entry["variants"][0]["name"])
    if isinstance(baseline, dict):
        return {axis: axis_value(axis, value) for axis, value in baseline.items()}
    return baseline


def answers_to(entry: Json) -> Json:
    numbered = re.fullmatch(r"([0-9]+)_(.*)", entry["id"])
    return {
        "names": [entry["id"], *([numbered[2]] if numbered else [])],
        "number": float(numbered[1]) if numbered else None,
        "groups": list(filter(None, ["all", entry.get("track")])) if entry.get("enabled", True) else [],
    }


def speedup_over(entry: Json, case: "Case", cases: list["Case"]) -> "Case | None":
    """The fastest of the cases that differ from this one only in the baseline's variant or axis."""
    baseline = baseline_of(entry)
    swept = baseline if isinstance(baseline, dict) else {}
    found = [
        other
        for other in cases
        if other.time
        and ((other.variant == case.variant and other.is_baseline) if swept else other.variant == baseline)
        and all(value == case.params.get(name, value) for name, value in other.params.items() if name not in swept)
    ]
    return min(found, key=lambda other: other.time.value / (other.items or 1) if other.time else 0, default=None)


def registers_of(case: Json) -> float | None:
    statistics = (each.get("statistics", {}) for each in case.get("dispatches", []))
    counts = (each.get(name) for each in statistics for name in ("Register Count", "VGPRs"))
    return max(filter(None, counts), default=None)


def is_bound(case: Json) -> bool:
    """Whether its ceiling bounds it, the roofline aside."""
    reuses = case["bytes"] > 2 * (case.get("working_set_bytes") or case["bytes"])
    in_cache = "cache_assisted" in case["flags"] and case["params"].get("cache") == "warm"
    return case.get("ceiling") == "fp32" or not (reuses or in_cache or case.get("depends_on_host"))

"""trace.json: an explained run of just the cases that a lesson shows. It needs only the standard library."""

from pathlib import Path
from typing import Any

from ..archive import one_case_a_line, parts_of
from ..destinations import write_if_changed
from ..files import InputError, Json, file_name, warn
from ..manifest import Manifest
from ..runs import Case, Run
from ..schema import hint, number_in
from ..unresolved import axis_value
from .markup import Block, read_lesson

TRACE_FILE = "trace.json"
WHOLE_SIZE = "size"
_NOT_FOR_A_TRACE = {"axes", "sweeps", "slow", "charts", "claims", "portrait", "mistakes", "lesson", "table"}


def named_point(subject: str) -> tuple[str, dict[str, Any]]:
    """'read stride=8' as a variant and the values of its axes."""
    variant, *settings = subject.split() or [""]
    pairs = [setting.partition("=") for setting in settings]
    if not all(name and value for name, _, value in pairs):
        raise InputError(f"'{subject}' is not a variant followed by AXIS=VALUE")
    return variant, {name: value if (number := number_in(value)) is None else number for name, _, value in pairs}


def point_of(entry: Json, subject: str) -> tuple[str, dict[str, Any]]:
    """With the axes that need not be named: those with one value, and the size."""
    name, point = named_point(subject)
    variants = {each["name"]: each for each in entry["variants"]}
    if name not in variants:
        raise InputError(f"'{subject}': there is no variant '{name}'{hint(name, list(variants))}")
    for axis, listed in {**entry.get("axes", {}), **variants[name].get("axes", {})}.items():
        values = listed if isinstance(listed, list) else [] if "range" in listed else listed["values"]
        if axis not in point and len(values) != 1 and axis != "size_bytes":
            raise InputError(f"'{subject}': give a value of {axis}")
        point.setdefault(axis, values[0] if len(values) == 1 else WHOLE_SIZE)
    point.setdefault("size_bytes", WHOLE_SIZE)
    return name, point


def traced_case(entry: Json, subject: str, trace: Run) -> Case:
    variant, point = point_of(entry, subject)
    fixed = {axis: axis_value(axis, value) for axis, value in point.items() if value != WHOLE_SIZE}
    found = [
        case
        for case in trace.cases
        if case.variant == variant and case.time and all(case.get(axis) == value for axis, value in fixed.items())
    ]
    if not found:
        raise InputError(f"'{subject}' is not in {TRACE_FILE}; collect it with --lessons")
    return max(found, key=lambda case: [case.params.get(axis, 0) for axis in point if axis not in fixed])


def _tracing_entry(entry: Json, folder: Path) -> Json | None:
    def kept(owner: Json) -> Json:
        return {key: value for key, value in owner.items() if key not in _NOT_FOR_A_TRACE}

    try:
        blocks = [each for each in read_lesson(folder) if isinstance(each, Block) and each.kind != "code"]
        points = [point_of(entry, item.subject) for block in blocks for item in block.items]
    except InputError as error:  # one lesson's mistake must not cost the others their traces
        warn(f"{entry['id']} is not traced: {error}")
        return None
    sweeps = [
        {"variants": [name], "axes": {axis: [value] for axis, value in point.items()}}
        for index, (name, point) in enumerate(points)
        if (name, point) not in points[:index]
    ]
    variants = [kept(each) for each in entry["variants"] if any(name == each["name"] for name, _ in points)]
    return {**kept(entry), "baseline": None, "variants": variants, "sweeps": sweeps} if sweeps else None


def tracing_manifest(manifest: Manifest, root: Path) -> Json:
    """Has a sweep of one point for each case that a lesson under the root names."""
    entries = [_tracing_entry(entry, root / file_name(name)) for name, entry in manifest.entries.items()]
    if not any(entries):
        raise InputError(f"no README under {root} names a case to trace")
    return {"shader_dir": str(manifest.shader_folder.resolve()), "experiments": list(filter(None, entries))}


def _without_bulk(case: Json) -> Json:
    def rounded(site: Json) -> Json:
        return {key: round(value, 2) if isinstance(value, float) else value for key, value in site.items()}

    small = {**case, "samples_ns": [], "batches": []}
    if explanation := case.get("explain"):
        small["explain"] = {**explanation, "sources": {}, "sites": list(map(rounded, explanation["sites"]))}
    return small


def store_traces(run: Json, root: Path) -> list[Path]:
    """An experiment that was cut short, or in which a case failed, keeps the trace that it had."""
    paths = []
    for identifier, part in parts_of(run):
        if part["complete"] and part["cases"] and all(case["status"] != "failed" for case in part["cases"]):
            paths.append(root / file_name(identifier) / TRACE_FILE)
            small = {**part, "cases": list(map(_without_bulk, part["cases"]))}
            write_if_changed(paths[-1], one_case_a_line(small).encode())
    return paths

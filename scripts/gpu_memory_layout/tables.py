"""Cases as rows: exact for CSV, rounded for reading."""

import csv
import io
from collections.abc import Callable
from typing import Any

from .files import Json
from .plot import keep_only
from .quantities import figure, format_time, format_value, quantity
from .runs import Case, Estimate, Run

Row = dict[str, Any]
Table = tuple[list[str], list[list[str]]]  # headings and rows


def _with_interval(name: str, estimate: Estimate | None, unit: str = "") -> Row:
    low, high = (estimate and estimate.interval) or (None, None)
    return {f"{name}{unit}": estimate and estimate.value, f"{name}_low{unit}": low, f"{name}_high{unit}": high}


def _csv_row(run: Run, case: Case) -> Row:
    rates = {name: quantity(name).of(case) for name in ("gb_per_s", "gflop_per_s", "items_per_s", "ceiling_share")}
    return {
        "device": run.device,
        "device_type": run.raw["device"]["type"],
        "started_utc": run.started,
        "experiment": case.experiment,
        "variant": case.variant,
        **{key: case.raw.get(key) for key in ("status", "reason", "executor", "check", "timer", "memory")},
        "samples": len(case.raw.get("samples_ns") or []),
        **_with_interval("median", case.time, "_ns"),
        "p95_ns": case.p95_ns,
        **{name: rate and rate.value for name, rate in rates.items()},
        **_with_interval("speedup", case.speedup),
        **{key: case.raw.get(key) for key in ("bytes", "flops", "items", "working_set_bytes")},
        "flags": " ".join(case.flags),
        **({"fallback": case.raw["fallback"]} if "fallback" in case.raw else {}),
        **{f"param.{name}": value for name, value in case.params.items()},
        **{f"metric.{name}": value for name, value in case.metrics.items()},
        **{f"stage_ns.{name}": value for name, value in case.stages_ns.items()},
        **{f"speedup_over.{name}": each.value for name, each in case.speedups_over.items()},
    }


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return "'" + value  # or a spreadsheet would run it as a formula
    return f"{value:.12g}" if isinstance(value, float) else value


def _columns(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def to_csv(runs: list[Run], experiment: str) -> bytes:
    rows = [_csv_row(run, case) for run in runs for case in run.cases_of(experiment)]
    text = io.StringIO()
    writer = csv.DictWriter(text, _columns(rows), lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: _csv_cell(value) for name, value in row.items()} for row in rows)
    return text.getvalue().encode()


def _speedup_words(case: Case) -> str:
    if not case.speedup or case.is_baseline:
        return "baseline" if case.speedup else ""
    interval = " ({} to {})".format(*map(figure, case.speedup.interval)) if case.speedup.interval else ""
    return f"{figure(case.speedup.value)}×{interval}"


def _measurements(case: Case, entry: Json) -> Row:
    if not case.time or not case.p95_ns:
        return {"check": case.status}
    table, unit, low_high = entry.get("table", {}), entry.get("unit"), case.time.interval

    def cell(name: str, format_number: Callable[[float], str] | None = None) -> str:
        estimate = None if name in table.get("hide", []) else quantity(name).of(case)
        return (format_number or quantity(name).format)(estimate.value) if estimate else ""

    return {
        "check": "differs" if case.raw.get("differs") else case.raw.get("check"),
        **{f" {heading}": cell(name) for name, heading in table.get("show", {}).items()},
        "median": format_time(case.time.value),
        "p95": format_time(case.p95_ns),
        "interval": f"±{(low_high[1] - low_high[0]) / 2 / case.time.value:.2%}" if low_high else "n/a",
        "GB/s": cell("gb_per_s", figure),
        "GFLOP/s": cell("gflop_per_s", figure),
        f"M{unit}/s": cell("items_per_s", lambda rate: figure(rate / 1e6)) if unit else "",
        "ceiling": cell("ceiling_share") if case.ceiling_binds else "",
        "speedup": _speedup_words(case),
        **{f"over {name}": figure(each.value) + "×" for name, each in case.speedups_over.items()},
    }


def varying_axes(cases: list[Case]) -> list[str]:
    return [name for name in _columns([case.params for case in cases]) if len({case.get(name) for case in cases}) > 1]


def case_name(case: Case, axes: list[str]) -> str:
    settings = (f"{name} = {format_value(name, case.params[name])}" for name in axes if name in case.params)
    return ", ".join([case.variant, *settings])


def _notes(case: Case) -> str:
    fallback = [f"fallback: {case.raw['fallback']}"] if "fallback" in case.raw else []
    return ", ".join(["host timer"] * (case.raw.get("timer") == "host") + case.flags + fallback)


def readable_table(entry: Json, cases: list[Case]) -> Table:
    """Headings and rows, without the axes that never change and the columns that stay empty."""
    axes = varying_axes(cases)
    identities = [
        {"variant": case.variant, **{f"{name} ": format_value(name, case.params.get(name, "")) for name in axes}}
        for case in cases
    ]
    remarks = [
        {
            "stages": ", ".join(f"{name} {format_time(ns)}" for name, ns in case.stages_ns.items()),
            "notes": case.raw.get("reason") or _notes(case),
        }
        for case in cases
    ]
    parts = [identities, [_measurements(case, entry) for case in cases], remarks]
    kept = [(part, name) for part in parts for name in _columns(part) if any(row.get(name) for row in part)]
    return [name.strip() for _, name in kept], [
        [part[i].get(name) or "" for part, name in kept] for i in range(len(cases))
    ]


def claim_beside(claim: Json, cases: list[Case]) -> str:
    """What the cases measure where a published claim applies."""
    measure = quantity(claim["y"])
    values = sorted(each.value for case in keep_only(cases, claim["only"]) if (each := measure.of(case)))
    return " to ".join(dict.fromkeys(map(measure.format, values[:1] + values[-1:]))) or "not measured at that point"


def claim_table(entry: Json, shown: list[Run]) -> Table | None:
    gpus = [run for run in shown if not run.on_cpu]
    rows = [
        [claim["text"], *(claim_beside(claim, run.cases_of(entry["id"])) for run in gpus)]
        for claim in entry.get("claims", [])
    ]
    return (["published claim", *(run.device for run in gpus)], rows) if rows and gpus else None

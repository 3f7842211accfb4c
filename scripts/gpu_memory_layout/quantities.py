"""What a chart or a table can show of a case, by the name that the manifest uses."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from .runs import CEILINGS, Case, Estimate
from .unresolved import Value

TIME_UNITS = ["ns", "µs", "ms", "s"]
COUNT_PREFIXES = ["", "k", "M", "G", "T"]
RELATIVE = ("speedup", "slowdown")  # to the baseline


def figure(value: float) -> str:
    """Three significant digits, or all of the whole part."""
    decimals = 2 - math.floor(math.log10(abs(float(f"{value:.3g}")))) if value else 0
    return f"{value:,.{max(decimals, 0)}f}" if abs(value) >= 1e4 else f"{value:.{max(decimals, 0)}f}"


def percent(share: float) -> str:
    return figure(100 * share) + "%"


def _scaled(value: float, step: int, units: list[str]) -> tuple[float, str]:
    power = min(max(int(math.log(value * (1 + 1e-12), step)), 0), len(units) - 1) if value > 0 else 0
    return value / step**power, units[power]


def format_size(size: float) -> str:
    return "{:.4g} {}".format(*_scaled(size, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]))


def format_time(ns: float) -> str:
    value, unit = _scaled(ns, 1000, TIME_UNITS)
    return f"{figure(value)} {unit}"


def format_count(count: float) -> str:
    value, unit = _scaled(count, 1000, COUNT_PREFIXES)
    return f"{float(figure(value).replace(',', '')):g}{unit}"


def format_value(name: str, value: Value) -> str:
    """An axis's value."""
    if isinstance(value, str):
        return value
    return format_size(value) if name.endswith("_bytes") else f"{value:.15g}"


def ceiling_of(case: Case) -> float | None:
    name = CEILINGS.get(case.raw.get("ceiling") or "")
    return case.ceilings[name] if name and case.raw.get("executor") != "cpu" else None


def _per_time(case: Case, amount: float) -> Estimate | None:
    return case.time.inverse().times(amount) if case.time and amount else None


def _ceiling_share(case: Case) -> Estimate | None:
    ceiling = ceiling_of(case)
    work = case.flops if case.raw.get("ceiling") == "fp32" else case.bytes
    return _per_time(case, work / ceiling) if ceiling else None


def _exact(value: float | None) -> Estimate | None:
    return None if value is None else Estimate(float(value))


def _groups(case: Case) -> Estimate | None:
    grids = [math.prod(each["grid"]) for each in case.raw.get("dispatches", []) if each["grid"]]
    return _exact(max(grids, default=None))


@dataclass(frozen=True)
class Quantity:
    name: str
    label: str
    of: Callable[[Case], Estimate | None]
    format: Callable[[float], str]
    higher_is_better: bool = False
    tick: Callable[[float], str] = "{:,.10g}".format
    is_speed: bool = False


def _round_time(ns: float) -> str:
    return "{:.4g} {}".format(*_scaled(ns, 1000, TIME_UNITS))


def _with_unit(unit: str) -> Callable[[float], str]:
    return lambda value: figure(value) + unit


def _rate(name: str, label: str, unit: str, amount: Callable[[Case], float]) -> Quantity:
    return Quantity(name, label, lambda case: _per_time(case, amount(case)), _with_unit(unit), True, is_speed=True)


def _duration(name: str, label: str, of: Callable[[Case], Estimate | None]) -> Quantity:
    return Quantity(name, label, of, format_time, tick=_round_time, is_speed=True)


def _ratio(name: str, label: str, of: Callable[[Case], Estimate | None]) -> Quantity:
    return Quantity(name, label, of, _with_unit("×"), name == "speedup", "{:.4g}×".format, is_speed=True)


@cache
def _built_in(unit: str) -> dict[str, Quantity]:
    def per_second(rate: float) -> str:
        value, prefix = _scaled(rate, 1000, COUNT_PREFIXES)
        return f"{figure(value)}{prefix} {unit}/s"

    quantities = [
        _rate("gb_per_s", "useful bytes (GB/s)", " GB/s", lambda c: c.bytes),
        _rate("gflop_per_s", "GFLOP/s", " GFLOP/s", lambda c: c.flops),
        replace(
            _rate("items_per_s", f"{unit} a second", "", lambda c: 1e9 * c.items), format=per_second, tick=format_count
        ),
        _duration(
            "ns_per_item",
            f"time divided by {unit}",
            lambda c: c.time.times(1 / c.items) if c.time and c.items else None,
        ),
        _duration("median_ns", "median time", lambda c: c.time),
        _ratio("speedup", "speedup over the baseline", lambda c: c.speedup),
        _ratio("slowdown", "slowdown against the baseline", lambda c: c.speedup and c.speedup.inverse()),
        Quantity("ceiling_share", "share of the ceiling", _ceiling_share, percent, True, "{:.0%}".format, True),
        Quantity("flops_per_byte", "flops a byte", lambda c: _exact(c.flops / c.bytes if c.bytes else None), figure),
        Quantity("items", unit, lambda c: _exact(c.items), format_count, tick=format_count),
        Quantity("groups", "workgroups", _groups, format_count, tick=format_count),
        Quantity("registers", "registers a thread", lambda c: _exact(c.registers), "{:g}".format),
    ]
    return {each.name: each for each in quantities}


def quantity(name: str, unit: str = "items") -> Quantity:
    """Any name that is not built in is a metric or an axis."""
    if name in _built_in(unit):
        return _built_in(unit)[name]

    def value_of(case: Case) -> Estimate | None:
        value = case.params.get(name, case.metrics.get(name))
        return None if isinstance(value, str) else _exact(value)

    label = name if name.isupper() else name.removesuffix("_bytes").removesuffix("_ns").replace("_", " ")
    if name.endswith("_ns"):
        return Quantity(name, label, value_of, format_time, tick=_round_time)
    if name.endswith("_bytes"):
        return Quantity(name, label, value_of, format_size, tick=format_size)
    return Quantity(name, label, value_of, lambda value: f"{value:.15g}" if value == int(value) else figure(value))

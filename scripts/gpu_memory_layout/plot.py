"""A chart's description and some runs, turned into panels of series. Nothing here draws."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from .files import Json
from .quantities import RELATIVE, Quantity, ceiling_of, format_size, format_value, quantity
from .runs import Case, Estimate, Run
from .unresolved import Value, axis_value, baseline_of

MOST_SERIES = 10


@dataclass(frozen=True)
class Point:
    x: Value | None  # None for a case that lacks the axis, which then holds for all of it
    y: Estimate
    case: Case
    has_warning: bool = False  # warnings are about times, so an error or a count has none


@dataclass
class Series:
    run: Run
    variant: str  # empty where the variants are the categories
    axes: str  # the other axes that set it apart
    points: list[Point] = field(default_factory=list)
    is_scatter: bool = False  # its points differ in more than x, so no line joins them

    @property
    def name(self) -> str:
        return ", ".join(filter(None, (self.variant, self.axes)))


@dataclass
class Panel:
    title: str
    series: list[Series]


@dataclass
class Plot:
    chart: Json
    entry: Json
    runs: list[Run]
    x: Quantity
    y: Quantity
    panels: list[Panel]

    @property
    def x_label(self) -> str:
        return str(self.chart.get("x_label", self.x.label))

    @property
    def y_label(self) -> str:
        return str(self.chart.get("y_label", self.y.label.replace("the baseline", self.baseline_words)))

    @property
    def y_name(self) -> str:
        return "bandwidth" if self.y.name == "gb_per_s" else self.y_label.partition(" (")[0]

    @property
    def baseline_words(self) -> str:
        baseline = baseline_of(self.entry)
        if not isinstance(baseline, dict):
            return str(baseline)
        name, value = next(iter(baseline.items()))
        if name == self.x.name and not isinstance(value, str):
            return self.x_words(float(value))
        return axis_words(name, value)

    def x_words(self, x: Value) -> str:
        """A place on the x axis. A unit that the label has in brackets goes behind the number."""
        if isinstance(x, str):
            return x
        return self._along_x(self.x.format(x))

    def x_range(self, first: Value, last: Value) -> str:
        return self._along_x(f"{self.format_x(first)} to {self.format_x(last)}")

    def x_list(self, xs: list[Value]) -> str:
        return self._along_x(listed([self.format_x(x) for x in xs]))

    def _along_x(self, values: str) -> str:
        name, _, unit = self.x_label.removesuffix(")").partition(" (")
        if unit not in ("", "%"):
            unit = " " + (re.sub(r"(?<=[a-z]{3})s$", "", unit) if values == "1" else unit)
        return f"{name} = {values}{unit}"

    def with_y_unit(self, values: str) -> str:
        """Figures of y, with what they count if their format does not say."""
        if self.y.name == "ceiling_share":
            return f"{values} of the ceiling"
        if not values[-1].isdigit() and values[-1] != "×":
            return values
        unit = self.y_label.removesuffix(")").partition(" (")[2]
        return f"{values} {unit} as its {self.y_name}" if unit else f"{values} {self.y_name}"

    @property
    def y_is_log(self) -> bool:
        values = [point.y.value for series in self.all_series() for point in series.points]
        wide = self.chart["kind"] == "line" and not self.y.higher_is_better and max(values) > 30 * min(values)
        spread = 0 < 1.01 * min(values) < max(values)  # a logarithmic axis around one value collapses
        return spread and self.chart.get("y_scale", "log" if wide else "linear") == "log"

    def is_log_x(self, numbers: list[float]) -> bool:
        """For a panel with these places, in order."""
        wide = numbers[-1] >= 8 * numbers[0] and numbers[-1] > 2 * numbers[len(numbers) // 2]
        return numbers[0] > 0 and self.chart.get("x_scale", "log" if wide or len(numbers) < 5 else "linear") == "log"

    def numbers_along_x(self, point: Point) -> list[float]:
        """The places of the panel that holds the point."""
        panel = next(panel for panel in self.panels if any(point in series.points for series in panel.series))
        return sorted({each.x for series in panel.series for each in series.points if isinstance(each.x, float)})

    def all_series(self) -> list[Series]:
        return [series for panel in self.panels for series in panel.series]

    def format_x(self, x: Value) -> str:
        return x if isinstance(x, str) else self.x.format(x)


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def axis_words(name: str, value: Value) -> str:
    if isinstance(value, str):
        return f"{value} cache" if name == "cache" else value
    return f"{quantity(name).label} = {format_value(name, value)}"


def keep_only(cases: Iterable[Case], only: Json) -> list[Case]:
    """A filter on an axis passes the cases that lack that axis."""
    kept = list(cases)
    for name, wanted in sorted(only.items(), key=lambda item: item[1] in ("min", "max")):
        allowed: list[Value | None] = [axis_value(name, v) for v in (wanted if isinstance(wanted, list) else [wanted])]
        numbers = [value for case in kept if isinstance(value := case.get(name), float)]
        if numbers and wanted in ("min", "max"):
            allowed = [max(numbers) if wanted == "max" else min(numbers)]
        kept = [case for case in kept if case.get(name) is None or case.get(name) in allowed]
    return kept


def conditions(cases: list[Case]) -> str:
    """The size and the cache mode."""
    sizes = sorted({float(case.params["size_bytes"]) for case in cases if "size_bytes" in case.params})
    caches = sorted({str(case.params["cache"]) for case in cases if "cache" in case.params})
    size = " to ".join(map(format_size, sizes[:1] + sizes[1:][-1:]))
    return f"{size}{', ' * bool(size)}{' and '.join(caches)} cache"


def points_of(cases: list[Case], x: Quantity, y: Quantity) -> list[Point]:
    points = []
    for case in cases:
        height, derived = y.of(case), x.of(case)
        if height and case.time:
            warned = y.is_speed and case.has_warning
            points.append(Point(derived.value if derived else case.get(x.name), height, case, warned))
    return points


def separating_axes(points: list[Point]) -> list[str]:
    """The axes that tell apart points which would otherwise fall on each other."""
    seen: dict[tuple[object, ...], set[Value]] = defaultdict(set)
    for point in points:
        for name, value in point.case.params.items():
            seen[name, point.case.variant, point.x].add(value)
    return list(dict.fromkeys(str(key[0]) for key, values in seen.items() if len(values) > 1))


def _series(run: Run, points: list[Point], by_variant: bool) -> list[Series]:
    found: dict[tuple[str, str], Series] = {}
    own_axes = {
        variant: separating_axes([point for point in points if point.case.variant == variant or not by_variant])
        for variant in {point.case.variant for point in points}
    }
    for point in points:
        case = point.case
        axes = ", ".join(axis_words(name, case.params[name]) for name in own_axes[case.variant] if name in case.params)
        key = (case.variant if by_variant else "", axes)
        found.setdefault(key, Series(run, *key)).points.append(point)
    if len(found) > MOST_SERIES and all(len(series.points) == 1 for series in found.values()) and by_variant:
        variants = dict.fromkeys(point.case.variant for point in points)
        found = {(v, ""): Series(run, v, "", [p for p in points if p.case.variant == v], True) for v in variants}
    for series in found.values():
        if all(isinstance(point.x, float) for point in series.points):
            series.points.sort(key=lambda point: point.x or 0)
    return list(found.values())


def _panel_title(name: str, value: Value | None) -> str:
    if isinstance(value, str) and name not in ("variant", "cache"):
        return f"{quantity(name).label} = {value}"
    return "" if value is None else axis_words(name, value)


def build_plot(entry: Json, chart: Json, runs: list[Run]) -> Plot | None:
    """None when the runs have nothing to draw."""
    unit = entry.get("unit", "items")
    x, y = quantity(chart.get("x", "variant"), unit), quantity(chart["y"], unit)
    split = chart.get("panels", "")
    by_run = [(run, points_of(keep_only(run.cases_of(entry["id"]), chart.get("only", {})), x, y)) for run in runs]
    # A speedup is over the baseline that its run had, whatever the manifest says now.
    baselines = {run: baseline_of(run.entries[entry["id"]]) for run, points in by_run if points}
    entry = {**entry, "baseline": next(iter(baselines.values()), None)}
    if {x.name, y.name} & set(RELATIVE):
        by_run = [(run, points) for run, points in by_run if baselines.get(run) == entry["baseline"]]
    values = list(dict.fromkeys(point.case.get(split) for _, points in by_run for point in points))
    panels = []
    for value in [each for each in values if each is not None or values == [None]]:
        series = [
            each
            for run, points in by_run
            for each in _series(run, [p for p in points if p.case.get(split) in (value, None)], x.name != "variant")
        ]
        panels.append(Panel(_panel_title(split, value), series))
    return Plot(chart, entry, [run for run, points in by_run if points], x, y, panels) if panels else None


def predicted(plot: Plot, run: Run, case: Case, metric: str) -> float | None:
    """A model's metric, in the terms of the chart's y."""
    value = case.metrics.get(metric)
    if value and plot.y.name == "gb_per_s":
        ceiling = ceiling_of(case)
        return ceiling * case.bytes / value if ceiling else None
    if value and plot.y.name in RELATIVE:
        base = run.baseline_of(case)
        if not base or not base.metrics.get(metric):
            return None
        slowdown = (value / (case.items or 1)) / (base.metrics[metric] / (base.items or 1))
        return slowdown if plot.y.name == "slowdown" else 1 / slowdown
    return value

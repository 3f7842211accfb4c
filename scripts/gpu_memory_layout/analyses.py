"""The named analyses. Each states a chart's finding, from the points that it plots for its first device."""

import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .manifest import baseline_of
from .plot import Panel, Plot, Point, Series, axis_words
from .quantities import figure

PLATEAU_SHARE = 0.9
STEP_SPREAD = 1.15
TIE = 1.03
MOST_CLAUSES = 4


@dataclass(frozen=True)
class Spot:
    panel: Panel
    series: Series
    point: Point

    @property
    def speedup(self) -> float:
        return self.point.case.speedup.value if self.point.case.speedup else 1


def _lines(plot: Plot) -> Iterator[tuple[Panel, Series]]:
    return ((panel, series) for panel in plot.panels for series in panel.series if series.run is plot.runs[0])


def _spots(plot: Plot) -> list[Spot]:
    """A case with a warning makes no headline while there are others."""
    spots = [Spot(panel, series, point) for panel, series in _lines(plot) for point in series.points]
    trusted = [spot for spot in spots if not spot.point.case.has_warning]
    return trusted if len(trusted) > 1 else spots


def _x_words(plot: Plot, point: Point) -> str:
    if point.x is None or plot.x.name == "variant":
        return ""
    return point.x if isinstance(point.x, str) else f"{plot.x_label.split(' (')[0]} {plot.format_x(point.x)}"


def _place(plot: Plot, spot: Spot) -> str:
    title = "" if spot.panel.title == spot.point.case.variant else spot.panel.title
    words = ", ".join(filter(None, (_x_words(plot, spot.point), spot.series.axes, title)))
    return f" ({words})" if words else ""


def _baseline_words(plot: Plot) -> str:
    baseline = baseline_of(plot.entry)
    return "at " + axis_words(*next(iter(baseline.items()))) if isinstance(baseline, dict) else str(baseline)


def _against_baseline(plot: Plot, spot: Spot) -> str:
    ratio = f"{figure(spot.speedup)}× as fast as" if spot.speedup > 1 else f"{figure(1 / spot.speedup)}× slower than"
    return f"{spot.point.case.variant} is up to {ratio} {_baseline_words(plot)}{_place(plot, spot)}"


def _extremes(plot: Plot, best_first: bool) -> str:
    spots = _spots(plot)
    compared = [spot for spot in spots if spot.point.case.speedup and not spot.point.case.is_baseline]
    if compared and plot.y.is_speed:
        ends = sorted(compared, key=lambda spot: spot.speedup)
        gain = [ends[-1]] if ends[-1].speedup > TIE else []
        loss = [ends[0]] if ends[0].speedup < 1 / TIE else []
        notable = gain + loss if best_first else loss + gain
        return _against_baseline(plot, notable[0]) if notable else f"All are within 3% of the speed {_of(plot)}"
    spots.sort(key=lambda spot: spot.point.y.value, reverse=plot.y.higher_is_better == best_first)
    first, last = (
        f"{plot.y.format(spot.point.y.value)} for {spot.point.case.variant}{_place(plot, spot)}"
        for spot in (spots[0], spots[-1])
    )
    return f"From {first} to {last}" if len(spots) > 1 else first


def _of(plot: Plot) -> str:
    words = _baseline_words(plot)
    return words if isinstance(baseline_of(plot.entry), dict) else f"of {words}"


def best(plot: Plot) -> str:
    return _extremes(plot, best_first=True)


def worst(plot: Plot) -> str:
    return _extremes(plot, best_first=False)


def _holds_from(points: list[Point], holds: Callable[[Point], bool]) -> Point | None:
    """The first point from which all the rest hold."""
    start = None
    for point in reversed(points):
        if not holds(point):
            break
        start = point
    return start


def _join(clauses: list[str]) -> str:
    return "; ".join(clauses[:MOST_CLAUSES]) + ("; …" if len(clauses) > MOST_CLAUSES else "")


def roof(plot: Plot) -> tuple[float, float] | None:
    """The GB/s and GFLOP/s that the points reach, if the chart is a roofline."""
    if (plot.x.name, plot.y.name) != ("flops_per_byte", "gflop_per_s"):
        return None
    points = [spot.point for spot in _spots(plot) if spot.point.x]
    return max(point.y.value / float(point.x or 1) for point in points), max(point.y.value for point in points)


def plateau(plot: Plot) -> str:
    if limits := roof(plot):
        bandwidth, peak = limits
        return f"{figure(bandwidth)} GB/s meets {figure(peak)} GFLOP/s at {figure(peak / bandwidth)} flops a byte"
    clauses = []
    for series in (series for panel, series in _lines(plot) if panel is plot.panels[0]):
        level = series.points[-1].y.value

        def is_level(point: Point, level: float = level) -> bool:
            return PLATEAU_SHARE * level <= point.y.value <= level / PLATEAU_SHARE

        start = _holds_from(series.points, is_level)
        if start and start.x is not None and start is not series.points[-1]:
            clauses.append(f"{series.name} at {plot.y.format(level)} from {plot.format_x(start.x)}")
    where = f" ({plot.panels[0].title})" if plot.panels[0].title else ""
    return f"Level within 10%{where}: {_join(clauses)}" if clauses else best(plot)


def levels(points: list[Point]) -> list[list[Point]]:
    """Stretches of two or more points at about one height."""
    stretches: list[list[Point]] = []
    for point in points:
        start = stretches[-1][0].y.value if stretches else 0
        if stretches and start / STEP_SPREAD <= point.y.value <= start * STEP_SPREAD:
            stretches[-1].append(point)
        else:
            stretches.append([point])
    return [stretch for stretch in stretches if len(stretch) > 1]


def steps(plot: Plot) -> str:
    series = max((series for _, series in _lines(plot)), key=lambda series: len(series.points))
    found = levels(series.points)
    clauses = [
        f"{plot.y.format(statistics.median(point.y.value for point in level))} up to {plot.format_x(level[-1].x or 0)}"
        for level in found
    ]
    return f"{series.name} has {len(found)} levels: {', '.join(clauses)}" if len(found) > 1 else best(plot)


def _wins(point: Point) -> bool:
    speedup = point.case.speedup
    return speedup is not None and (speedup.interval[0] if speedup.interval else speedup.value) > 1


def crossover(plot: Plot) -> str:
    clauses: dict[str, list[str]] = {}
    for panel, series in _lines(plot):
        points = [point for point in series.points if point.case.speedup and not point.case.is_baseline]
        if not points:
            continue
        start, end = _holds_from(points, _wins), _holds_from(points[::-1], _wins)
        if start is points[0]:
            verdict = "throughout"
        elif start or end:
            verdict = f"{'from' if start else 'up to'} {_x_words(plot, start or end or points[0])}"
        else:
            verdict = "only in places" if any(map(_wins, points)) else "nowhere"
        clauses.setdefault(series.name, []).append(verdict + (f" ({panel.title})" if panel.title else ""))
    sentences = [f"{name} beats {_baseline_words(plot)} {', '.join(each)}" for name, each in clauses.items()]
    return _join(sentences) if sentences else best(plot)


def finding(plot: Plot) -> str:
    by_name = {"best": best, "worst": worst, "plateau": plateau, "steps": steps, "crossover": crossover}
    return by_name.get(plot.chart.get("analysis", "best"), best)(plot)

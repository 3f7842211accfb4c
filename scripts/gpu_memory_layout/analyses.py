"""The named analyses. Each states a chart's finding, from the points that it plots for its first device."""

import math
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from .plot import Panel, Plot, Point, Series, axis_words
from .quantities import figure, quantity
from .runs import Case, Run
from .unresolved import baseline_of

PLATEAU_SHARE = 0.9
STEP_SPREAD = 1.15
TIE = 1.03
MOST_CLAUSES = 4
NVIDIA = 0x10DE
SMALLEST_L1_BYTES = 16 << 10

Item = TypeVar("Item")


@dataclass(frozen=True)
class Spot:
    panel: Panel
    series: Series
    point: Point
    baseline: Case | None

    @property
    def speedup(self) -> float:
        return self.point.case.speedup.value if self.point.case.speedup else 1


def _lines(plot: Plot) -> Iterator[tuple[Panel, Series]]:
    return ((panel, series) for panel in plot.panels for series in panel.series if series.run is plot.runs[0])


def _spots(plot: Plot) -> list[Spot]:
    return [
        Spot(panel, series, point, series.run.baseline_of(point.case))
        for panel, series in _lines(plot)
        for point in series.points
    ]


def is_yardstick(plot: Plot, case: Case) -> bool:
    """Whether its variant only shows a bound, by doing less than the job."""
    return any(each["name"] == case.variant and each.get("yardstick") for each in plot.entry["variants"])


def _trusted(spots: list[Spot]) -> list[Spot]:
    """A case with a warning makes no headline while there are others."""
    trusted = [spot for spot in spots if not spot.point.has_warning]
    return trusted if len(trusted) > 1 else spots


def _place(plot: Plot, spot: Spot) -> list[str]:
    """What sets a point apart, starting with its variant."""
    x = "" if spot.point.x is None else plot.x_words(spot.point.x)
    parts = [spot.point.case.variant, x, *spot.series.axes.split(", "), spot.panel.title]
    return list(dict.fromkeys(filter(None, parts)))


def _bracketed(parts: list[str]) -> str:
    return f" ({', '.join(parts)})" if parts else ""


def _name(series: Series) -> str:
    return f"{series.variant} ({series.axes})" if series.variant and series.axes else series.name


def _shows_speedup(plot: Plot, spot: Spot, plotted: dict[int, float]) -> bool:
    """Whether a reader can find the spot's speedup in the chart: as its height, or against its baseline's."""
    if not spot.point.case.speedup or spot.point.case.is_baseline or not plot.y.is_speed:
        return False
    if plot.y.name in ("speedup", "slowdown"):
        return True
    if not spot.baseline or id(spot.baseline) not in plotted:
        return False
    ratio = spot.point.y.value / plotted[id(spot.baseline)]
    return math.isclose(ratio if plot.y.higher_is_better else 1 / ratio, spot.speedup, rel_tol=0.01)


def _baseline_was_chosen(spot: Spot) -> bool:
    """Whether the baseline was measured at several values of an axis that the spot lacks."""
    base = spot.baseline
    if not base:
        return False
    shared = base.params.keys() & spot.point.case.params.keys()
    others = (case for case in spot.series.run.cases_of(base.experiment) if case.time and case is not base)
    return any(case.variant == base.variant and all(case.get(n) == base.get(n) for n in shared) for case in others)


def _against_baseline(plot: Plot, spot: Spot, is_one_of_several: bool) -> str:
    gains = spot.speedup > 1
    ratio, link = (
        (f"{figure(spot.speedup)}× as fast", "as") if gains else (f"{figure(1 / spot.speedup)}× slower", "than")
    )
    variant, *place = _place(plot, spot)
    baseline = baseline_of(plot.entry)
    if isinstance(baseline, dict) and (name := next(iter(baseline))) in spot.point.case.params:
        value = spot.point.case.params[name]
        own = plot.x_words(value) if name == plot.x.name else axis_words(name, value)
        rest = _bracketed([part for part in place if part != own])
        if isinstance(value, str) and name != "cache":
            own = f"{plot.x_label if name == plot.x.name else quantity(name).label} = {value}"
        return f"{variant} is {ratio} at {own} {link} at {plot.baseline_words.split(' = ')[-1]}{rest}"
    other = f"{'the fastest ' * _baseline_was_chosen(spot)}{plot.baseline_words}"
    return f"{variant} is {'up to ' * is_one_of_several}{ratio} {link} {other}{_bracketed(place)}"


def _comparison(plot: Plot, spots: list[Spot], best_first: bool) -> tuple[str, list[Spot]]:
    """The words, and the spots that they rest on."""
    ends = sorted(spots, key=lambda spot: spot.speedup)
    gain = [ends[-1]] if ends[-1].speedup > TIE else []
    loss = [ends[0]] if ends[0].speedup < 1 / TIE else []
    for spot in gain + loss if best_first else loss + gain:
        own = [each for each in spots if each.point.case.variant == spot.point.case.variant]
        return _against_baseline(plot, spot, len(own) > 1), [spot]
    return f"All are within 3% of the speed of {plot.baseline_words}", []


def _range(plot: Plot, spots: list[Spot], best_first: bool) -> tuple[str, list[Spot]]:
    ranked = sorted(spots, key=lambda spot: spot.point.y.value, reverse=plot.y.higher_is_better == best_first)
    ends = [ranked[0], ranked[-1]]
    first, last = (_place(plot, spot) for spot in ends)
    start, end = (plot.y.format(spot.point.y.value) for spot in ends)
    lacks_unit = start[-1].isdigit() or start.endswith(("%", "×"))
    subject = plot.y_label if lacks_unit else ""
    if len({spot.point.case.variant for spot in spots}) == 1:
        subject = ", ".join(filter(None, (first.pop(0), subject)))
        last.pop(0)
    else:
        subject = subject[:1].upper() + subject[1:]
    if start == end:
        return f"{subject or 'All'}: {start}", ends
    shared = [part for part in first if part in last and part != ends[0].point.case.variant]
    own_first, own_last = (_bracketed([part for part in place if part not in shared]) for place in (first, last))
    both = f", both at {', '.join(shared)}" if shared else ""
    return f"{subject + ': from' if subject else 'From'} {start}{own_first} to {end}{own_last}{both}", ends


def _extremes(plot: Plot, best_first: bool) -> str:
    """Cases with a warning are passed over while most have none. Either way the title says so."""
    spots = _spots(plot)
    plotted = {id(spot.point.case): spot.point.y.value for spot in spots}
    spots = [spot for spot in spots if not is_yardstick(plot, spot.point.case)] or spots
    compared = [spot for spot in spots if _shows_speedup(plot, spot, plotted)]
    hidden = [spot for spot in spots if spot.baseline and not spot.point.case.is_baseline and spot not in compared]
    if hidden and all(1 / TIE <= spot.speedup <= TIE for spot in compared):
        compared = []  # "all are within 3%" would not be true of the others
    describe, spots = (_comparison, compared) if compared else (_range, spots)

    def is_doubtful(spot: Spot) -> bool:
        return spot.point.has_warning or bool(compared and spot.baseline and spot.baseline.has_warning)

    title, grounds = describe(plot, spots, best_first)
    if not any(map(is_doubtful, grounds or spots)):
        return title
    trusted = [spot for spot in spots if not is_doubtful(spot)]
    if grounds and 2 * len(trusted) > len(spots):
        other_title, grounds = describe(plot, trusted, best_first)
        if grounds:
            return other_title + ", warnings aside"
    return title + ", with a warning"


def best(plot: Plot) -> str:
    return _extremes(plot, best_first=True)


def worst(plot: Plot) -> str:
    return _extremes(plot, best_first=False)


def holds_from(points: list[Item], holds: Callable[[Item], bool]) -> Item | None:
    """The first point from which all the rest hold."""
    start = None
    for point in reversed(points):
        if not holds(point):
            break
        start = point
    return start


def join_clauses(clauses: list[str]) -> str:
    return "; ".join(clauses[:MOST_CLAUSES]) + ("; …" if len(clauses) > MOST_CLAUSES else "")


def roof(plot: Plot) -> tuple[float, float] | None:
    """The GB/s and GFLOP/s that the points reach, if the chart is a roofline."""
    if (plot.x.name, plot.y.name) != ("flops_per_byte", "gflop_per_s"):
        return None
    points = [spot.point for spot in _trusted(_spots(plot)) if spot.point.x]
    if not points:
        return None
    return max(point.y.value / float(point.x or 1) for point in points), max(point.y.value for point in points)


def plateau(plot: Plot) -> str:
    if limits := roof(plot):
        bandwidth, peak = limits
        return f"{figure(bandwidth)} GB/s meets {figure(peak)} GFLOP/s at {figure(peak / bandwidth)} flops a byte"
    clauses, others = [], []
    for series in (series for panel, series in _lines(plot) if panel is plot.panels[0]):
        level = series.points[-1].y.value

        def is_level(point: Point, level: float = level) -> bool:
            return PLATEAU_SHARE * level <= point.y.value <= level / PLATEAU_SHARE

        start = holds_from(series.points, is_level)
        if start and start.x is not None and start is not series.points[-1]:
            clauses.append(f"{_name(series)} at {plot.y.format(level)} from {plot.format_x(start.x)}")
        elif len(series.points) > 1:
            others.append(f"not {_name(series)}")
    where = f" ({plot.panels[0].title})" if plot.panels[0].title else ""
    return f"Level within 10%{where}: {join_clauses(clauses + others)}" if clauses else best(plot)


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


def height_of(level: list[Point]) -> float:
    return statistics.median(point.y.value for point in level)


def extent_of(plot: Plot, level: list[Point], points: list[Point]) -> str:
    """A level that lasts to the end of the sweep has no known end."""
    if level[-1] is points[-1]:
        return f"from {plot.format_x(level[0].x or 0)}"
    return f"up to {plot.format_x(level[-1].x or 0)}"


def steps(plot: Plot) -> str:
    series = max((series for _, series in _lines(plot)), key=lambda series: len(series.points))
    found = levels(series.points)
    clauses = [f"{plot.y.format(height_of(level))} {extent_of(plot, level, series.points)}" for level in found]
    return f"{series.name} has {len(found)} levels: {', '.join(clauses)}" if len(found) > 1 else best(plot)


def cache_names(run: Run, found: list[list[Point]]) -> list[str]:
    """For the levels of a sweep of the working set. Caches are numbered as they were met."""
    ends = [float(level[-1].x or 0) for level in found]
    count = sum(end <= run.ceilings["last_cache_bytes"] for end in ends)
    # NVIDIA's GPUs have two caches. The larger GPUs split their L2, and its far part shows as a level of its own.
    deepest = 2 if run.raw["device"].get("vendor_id") == NVIDIA else math.inf
    first = 1 if found and float(found[0][0].x or 0) <= SMALLEST_L1_BYTES else 2
    names = [f"L{n}" if n <= deepest else "L2, slower part" for n in range(first, first + count)]
    return names + ["memory"] * (len(found) - count)


def caches(plot: Plot) -> str:
    series = max((series for _, series in _lines(plot)), key=lambda series: len(series.points))
    found = levels(series.points) if all(isinstance(point.x, float) for point in series.points) else []
    clauses = [
        f"{name}: {plot.y.format(height_of(level))} {extent_of(plot, level, series.points)}"
        for name, level in zip(cache_names(series.run, found), found, strict=True)
    ]
    return "; ".join(clauses) if len(found) > 1 else best(plot)


def _wins(point: Point) -> bool:
    speedup = point.case.speedup
    return speedup is not None and (speedup.interval[0] if speedup.interval else speedup.value) > 1


def _verdict(plot: Plot, points: list[Point]) -> str:
    wins = [point for point in points if _wins(point)]
    if len(wins) in (0, len(points)):
        return "throughout" if wins else "nowhere"
    start, end = holds_from(points, _wins), holds_from(points[::-1], _wins)
    if start:
        return f"from {plot.x_words(start.x or 0)}{'' if start is wins[0] else ' and in places below'}"
    if end:
        return f"up to {plot.x_words(end.x or 0)}{'' if end is wins[-1] else ' and in places above'}"
    return "only in places"


def crossover(plot: Plot) -> str:
    panels_by_verdict: dict[str, dict[str, list[str]]] = {}
    for panel, series in _lines(plot):
        contenders = [point for point in series.points if not is_yardstick(plot, point.case)]
        if points := [point for point in contenders if point.case.speedup and not point.case.is_baseline]:
            titles = panels_by_verdict.setdefault(_name(series), {}).setdefault(_verdict(plot, points), [])
            titles += filter(None, [panel.title])
    alike: dict[str, list[str]] = {}
    for name, verdicts in panels_by_verdict.items():
        words = ", ".join(verdict + _bracketed(titles) for verdict, titles in verdicts.items())
        alike.setdefault(words, []).append(name)
    sentences = []
    for verdict, names in alike.items():
        subject, verb = " and ".join(names), f"beat{'s' * (len(names) == 1)} {plot.baseline_words}"
        sentences.append(f"{subject} never {verb}" if verdict == "nowhere" else f"{subject} {verb} {verdict}")
    return join_clauses(sentences) if sentences else best(plot)


def finding(plot: Plot) -> str:
    by_name = {each.__name__: each for each in (best, worst, plateau, steps, caches, crossover)}
    return by_name.get(plot.chart.get("analysis", "best"), best)(plot)

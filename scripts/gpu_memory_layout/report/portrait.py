"""A GPU's traits, each derived from one run as the manifest's `portrait` says."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field

from ..analyses import cache_names, height_of, levels, roof
from ..files import Json
from ..plot import Panel, Plot, Point, Series, keep_only
from ..quantities import figure, quantity
from ..runs import Run
from .headlines import NOT_RUN, WARNED, NoHeadlineError, check_run, circumstances, timed

# When x doubles, a cost that is proportional to it grows by at least the first factor, and a level one by at most
# the second. What lies between proves neither.
DOUBLED = 1.6
LEVEL = 1.35


@dataclass
class Trait:
    experiment: str
    label: str
    note: str
    value: str = ""
    rows: list[tuple[str, str]] = field(default_factory=list)  # in place of one value
    basis: str = ""
    why_missing: str = ""


def _points(plot: Plot) -> list[Point]:
    return plot.panels[0].series[0].points


def _sweep(plot: Plot) -> list[tuple[float, float]]:
    pairs = [(point.x, point.y.value) for point in _points(plot) if isinstance(point.x, float)]
    if len(dict(pairs)) < len(_points(plot)):
        raise NoHeadlineError(f"its cases are not one sweep of {plot.x.name}")
    return pairs


def _best(plot: Plot, trait: Trait) -> list[Point]:
    point = (max if plot.y.higher_is_better else min)(_points(plot), key=lambda point: point.y.value)
    trait.value = plot.y.format(point.y.value)
    return [point]


def _levels(plot: Plot, trait: Trait) -> list[Point]:
    _sweep(plot)
    found = levels(_points(plot))
    if not found:
        raise NoHeadlineError("its sweep shows no level")
    names = cache_names(plot.runs[0], found) if plot.chart["kind"] == "caches" else [""] * len(found)
    for name, level in zip(names, found, strict=True):
        span = " to ".join(plot.format_x(point.x or 0) for point in (level[0], level[-1]))
        trait.rows.append((f"{name}: {span}" if name else span, plot.y.format(height_of(level))))
    return _points(plot)


def _last_doubling(plot: Plot) -> tuple[float, bool]:
    """The x up to which, from 1, y doubles with x; and whether the sweep goes on to show that it stops there."""
    heights = dict(_sweep(plot))
    for x in (2.0**power for power in itertools.count()):
        growth = heights[2 * x] / heights[x] if x in heights and 2 * x in heights else None
        if growth is None or growth < DOUBLED:
            break
    if x == 1:
        raise NoHeadlineError(f"its sweep does not show a cost that doubles with {plot.x.name}")
    return x, growth is not None and growth <= LEVEL


def _knee(plot: Plot, trait: Trait) -> list[Point]:
    x, stops = _last_doubling(plot)
    # No more lanes can meet in a bank than a subgroup has. With more banks than that, stride 2 would have been free.
    stops |= plot.chart["kind"] == "banks" and x == plot.runs[0].raw["device"].get("subgroup_size")
    trait.value = (
        f"{'' if stops else 'at least '}{x * plot.chart.get('scale', 1):g} {plot.chart.get('unit', '')}".strip()
    )
    return _points(plot)


def _ridge(plot: Plot, trait: Trait) -> list[Point]:
    limits, xs = roof(plot), [x for x, _ in _sweep(plot)]
    if not limits or not 2 * min(xs) <= limits[1] / limits[0] <= max(xs) / 2:
        raise NoHeadlineError("its sweep does not reach both sides of the ridge")
    trait.value = f"{figure(limits[1] / limits[0])} flops a byte"
    trait.note = f"{figure(limits[0])} GB/s meets {figure(limits[1])} GFLOP/s. {trait.note}".strip()
    return _points(plot)


# Each fills the trait in, and gives the points that it rests on.
KINDS: dict[str, Callable[[Plot, Trait], list[Point]]] = {
    "best": _best,
    "levels": _levels,
    "caches": _levels,
    "knee": _knee,
    "banks": _knee,
    "ridge": _ridge,
}


def _plot(entry: Json, wanted: Json, run: Run) -> Plot:
    """One series of the cases that the trait may use."""
    unit = entry.get("unit", "items")
    x, y = quantity(wanted.get("x", "size_bytes"), unit), quantity(wanted["y"], unit)
    measured = timed(keep_only(run.cases_of(entry["id"]), wanted.get("only", {})))
    tolerated = wanted.get("tolerates", [])
    cases = [case for case in measured if case.warnings <= set(tolerated)]
    if not cases:
        raise NoHeadlineError(WARNED)
    if "cache_assisted" not in tolerated:
        beyond_cache = [case for case in cases if "cache_assisted" not in case.flags]
        if not beyond_cache:
            raise NoHeadlineError("its size is too small to tell memory from the cache")
        # A sweep keeps its far end, where sparse accesses touch few bytes of a large buffer.
        cases = beyond_cache if wanted["kind"] == "best" else cases
    points = [
        Point(place.value if (place := x.of(case)) else None, height, case) for case in cases if (height := y.of(case))
    ]
    if not points:
        raise NoHeadlineError(NOT_RUN)
    points.sort(key=lambda point: point.x or 0)
    return Plot(wanted, entry, [run], x, y, [Panel("", [Series(run, "", "", points)])])


def traits_of(entry: Json, run: Run | None) -> list[Trait]:
    traits = []
    for wanted in entry.get("portrait", []):
        trait = Trait(entry["id"], wanted["label"], wanted.get("note", ""))
        try:
            if not run:
                raise NoHeadlineError("not run")
            check_run(run)
            cases = [point.case for point in KINDS[wanted["kind"]](_plot(entry, wanted, run), trait)]
            warnings = sorted({flag for case in cases for flag in case.warnings})
            trait.basis = ", ".join([circumstances(run, cases), *warnings])
        except NoHeadlineError as reason:
            trait.why_missing = str(reason)
        traits.append(trait)
    return traits

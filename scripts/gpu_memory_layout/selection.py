"""Finds the points that a clause of a chart's `answer` names, and the words that tell them from the rest."""

import math
from dataclasses import dataclass

from .analyses import is_yardstick
from .files import Json
from .plot import Plot, Point, axis_words, keep_only, listed, points_of, separating_axes
from .quantities import RELATIVE, format_value, quantity
from .runs import Estimate
from .unresolved import Value

RANKS = ("best", "worst")
X = ""  # stands for the chart's x among the names of axes


@dataclass(frozen=True)
class Pair:
    point: Point
    other: Point
    ratio: Estimate  # above 1 if `point` is faster, or for what is not a speed, higher

    @property
    def wins(self) -> bool:
        return (self.ratio.interval or (self.ratio.value,))[0] > 1

    @property
    def x(self) -> Value:
        return self.point.x or 0.0


@dataclass(frozen=True)
class Name:
    variants: str
    axes: list[str]

    def __str__(self) -> str:
        return self.variants + f" ({', '.join(self.axes)})" * bool(self.axes)


def _quotient(above: Estimate, below: Estimate) -> Estimate:
    (low, high), (least, most) = (each.interval or (each.value, each.value) for each in (above, below))
    return Estimate(above.value / below.value, (low / most, high / least))


def _values(points: list[Point], name: str) -> list[Value]:
    found = (point.x if name == X else point.case.get(name) for point in points)
    return list(dict.fromkeys(value for value in found if value is not None))


class Selector:
    """Over the points of the plot's first device."""

    def __init__(self, plot: Plot) -> None:
        self.plot, self.run = plot, plot.runs[0]
        plotted = (point for series in plot.all_series() if series.run is self.run for point in series.points)
        self.points = list({id(point.case): point for point in plotted}.values())
        axes = [*separating_axes(self.points), plot.chart.get("panels", "variant")]
        self.axes = [name for name in dict.fromkeys(axes) if name not in ("variant", plot.x.name)]

    def merit(self, point: Point) -> float:
        return point.y.value if self.plot.y.higher_is_better else -point.y.value

    def baseline(self, point: Point) -> Point | None:
        """A chart of speedups shows it as the line at 1, even if it has no point."""
        base = self.run.baseline_of(point.case)
        plotted = [each for each in self.points if each.case is base]
        if base and not plotted and self.plot.y.name in RELATIVE:
            plotted = points_of([base], self.plot.x, self.plot.y)
        return plotted[0] if plotted else None

    def choose(self, clause: Json, side: str) -> list[Point]:
        """A rank stands for the value that the best or worst point has, unless the axis has such a value."""
        wanted = clause.get(side, {})
        ranks = {
            name: value
            for name, value in wanted.items()
            if value in RANKS and all(point.case.get(name) != value for point in self.points)
        }
        plain = {**clause.get("at", {}), **{name: value for name, value in wanted.items() if name not in ranks}}
        kept = set(map(id, keep_only((point.case for point in self.points), plain)))
        points = [point for point in self.points if id(point.case) in kept]
        if "variant" not in plain:
            points = [point for point in points if not is_yardstick(self.plot, point.case)]
        if own := [name for name in wanted if name not in clause.get("at", {})]:
            points = [point for point in points if any(point.case.get(name) is not None for name in own)]
        for name, rank in ranks.items():
            if points:
                chosen = (max if rank == "best" else min)(points, key=self.merit).case.get(name)
                points = [point for point in points if point.case.get(name) == chosen]
        return points

    def _pair(self, point: Point, other: Point) -> Pair:
        y, speedup = self.plot.y, point.case.speedup
        above, below = (other, point) if y.is_speed and not y.higher_is_better else (point, other)
        ratio = _quotient(above.y, below.y)
        # The run's own speedup is the same figure with a tighter interval, and is what the table shows.
        is_same = y.is_speed and speedup and math.isclose(speedup.value, ratio.value, rel_tol=0.02)
        return Pair(point, other, speedup if speedup and is_same and self.baseline(point) == other else ratio)

    def pairs(self, clause: Json) -> list[Pair]:
        """Each point of `of` with the best one of `over` that is equal in all that neither names."""
        named = {*clause["of"], *clause.get("over", {})}
        others, pairs = self.choose(clause, "over"), []
        for point in self.choose(clause, "of"):
            settings = [(name, point.case.get(name)) for name in ("variant", *point.case.params) if name not in named]
            alike = [each for each in others if all(each.case.get(name) in (value, None) for name, value in settings)]
            other = max(alike, key=self.merit, default=None) if "over" in clause else self.baseline(point)
            if other and other.case is not point.case and min(point.y.value, other.y.value) > 0:
                pairs.append(self._pair(point, other))
        return pairs

    def compares_speeds(self, pair: Pair) -> bool:
        """Not where the two heights are relative to different things, or count different work for an item."""
        y, cases = self.plot.y, (pair.point.case, pair.other.case)
        if y.name in RELATIVE:
            return len({id((self.baseline(each) or each).case) for each in (pair.point, pair.other)}) == 1
        ceilings = {case.raw.get("ceiling") for case in cases}
        if y.name == "ceiling_share" and len(ceilings) > 1:
            return False
        if y.name in ("gb_per_s", "gflop_per_s", "ceiling_share") and all(case.items for case in cases):
            counts_flops = y.name == "gflop_per_s" or (y.name == "ceiling_share" and ceilings == {"fp32"})
            one, other = ((case.flops if counts_flops else case.bytes) / case.items for case in cases)
            return math.isclose(one, other, rel_tol=0.02)
        return y.is_speed

    def lines(self, pairs: list[Pair]) -> list[list[Pair]]:
        lines: dict[tuple[Value | None, ...], list[Pair]] = {}
        for pair in pairs:
            if pair.point.x is not None:
                lines.setdefault(tuple(map(pair.point.case.get, ("variant", *self.axes))), []).append(pair)
        return list(lines.values())

    def _axis_words(self, name: str, values: list[Value], every: list[Value]) -> str:
        numbers = sorted(value for value in values if isinstance(value, float))
        if len(numbers) < len(values):
            if "cache" in (name, name or self.plot.x.name):
                return listed([axis_words("cache", value) for value in values])
            return f"{quantity(name).label if name else self.plot.x_label} = {listed(list(map(str, values)))}"
        between = [value for value in every if isinstance(value, float) and numbers[0] <= value <= numbers[-1]]
        is_range = len(between) == len(numbers) > 2
        if name == X:
            return self.plot.x_range(numbers[0], numbers[-1]) if is_range else self.plot.x_list(list(numbers))
        words = [format_value(name, value) for value in numbers]
        return f"{quantity(name).label} = {f'{words[0]} to {words[-1]}' if is_range else listed(words)}"

    def name(self, points: list[Point], along_x: bool = False) -> Name:
        """The variants, and each axis of which the points have one value, or not every value that is plotted."""
        axes = [X] * (self.plot.x.name != "variant" and not along_x) + self.axes
        values = {name: _values(points, name) for name in ["variant", *axes]}
        parts = []
        for name in axes:
            rest = [other for other in values if other != name and values[other]]
            around = [p for p in self.points if all(set(_values([p], other)) <= set(values[other]) for other in rest)]
            if len(values[name]) == 1 or 0 < len(values[name]) < len(_values(around, name)):
                parts.append(self._axis_words(name, values[name], _values(around, name)))
        return Name(listed(list(map(str, values["variant"]))), parts)

    def names(self, pairs: list[Pair], along_x: bool = False) -> tuple[Name, Name, list[str]]:
        """A name for each side, and the setting that they share."""
        one, other = (
            self.name([pair.point for pair in pairs], along_x),
            self.name([pair.other for pair in pairs], along_x),
        )
        shared = [part for part in one.axes if part in other.axes]
        one, other = (Name(each.variants, [part for part in each.axes if part not in shared]) for each in (one, other))
        return one, other, shared

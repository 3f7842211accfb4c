"""Finds the points that a clause of a chart's `answer` names, and the words that tell them from the rest."""

from collections.abc import Iterator

from .analyses import is_yardstick
from .files import Json
from .plot import Plot, Point, axis_words, keep_only, listed, points_of, separating_axes
from .quantities import format_value, quantity
from .unresolved import Value

RANKS = ("best", "worst")
X = ""  # stands for the chart's x among the names of axes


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
        if base and not plotted and self.plot.y.name in ("speedup", "slowdown"):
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

    def pairs(self, clause: Json) -> Iterator[tuple[Point, Point]]:
        """Each point of `of` with the best one of `over` that is equal in all that neither names."""
        named = {*clause.get("of", {}), *clause.get("over", {})}
        others = self.choose(clause, "over") if "over" in clause else []
        for point in self.choose(clause, "of"):
            settings = [(name, point.case.get(name)) for name in ("variant", *point.case.params) if name not in named]
            alike = [each for each in others if all(each.case.get(name) in (value, None) for name, value in settings)]
            other = max(alike, key=self.merit, default=None) if "over" in clause else self.baseline(point)
            if other and other.case is not point.case:
                yield point, other

    def line_of(self, point: Point) -> tuple[Value | None, ...]:
        return tuple(point.case.get(name) for name in ("variant", *self.axes))

    def _values(self, points: list[Point], name: str) -> list[Value]:
        found = (point.x if name == X else point.case.get(name) for point in points)
        return list(dict.fromkeys(value for value in found if value is not None))

    def _axis_words(self, name: str, values: list[Value], every: list[Value]) -> str:
        numbers = sorted(value for value in values if isinstance(value, float))
        if len(numbers) < len(values):
            return listed([axis_words(name, value) for value in values])
        between = [value for value in every if isinstance(value, float) and numbers[0] <= value <= numbers[-1]]
        is_range = len(between) == len(numbers) > 2
        if name == X:
            return self.plot.x_range(numbers[0], numbers[-1]) if is_range else self.plot.x_list(list(numbers))
        words = [format_value(name, value) for value in numbers]
        return f"{quantity(name).label} = {f'{words[0]} to {words[-1]}' if is_range else listed(words)}"

    def _parts(self, points: list[Point], along_x: bool) -> list[str]:
        """The variants, then each axis of which the points do not have every plotted value."""
        variants = self._values(points, "variant")
        relatives = [point for point in self.points if point.case.variant in variants]
        parts = [listed([str(variant) for variant in variants])]
        for name in [X] * (self.plot.x.name != "variant" and not along_x) + self.axes:
            values, every = self._values(points, name), self._values(relatives, name)
            if len(values) == 1 or 0 < len(values) < len(every):
                parts.append(self._axis_words(name, values, every))
        return parts

    def name(self, points: list[Point], along_x: bool = False) -> tuple[str, str]:
        """The points' name, and their setting."""
        variants, *axes = self._parts(points, along_x)
        return variants, ", ".join(axes)

    def names(self, points: list[Point], others: list[Point], along_x: bool) -> tuple[str, str, str]:
        """A name for each side, and the setting that they share."""
        (variant, *axes), (other_variant, *other_axes) = (self._parts(each, along_x) for each in (points, others))
        own, other_own = ([part for part in a if part not in b] for a, b in ((axes, other_axes), (other_axes, axes)))
        shared = [part for part in axes if part in other_axes]
        if variant == other_variant and own and other_own:
            has_several = len(self._values(self.points, "variant")) > 1
            return f"{variant} at " * has_several + ", ".join(own), ", ".join(other_own), ", ".join(shared)
        was_chosen = not other_own and len({id(each.case) for each in others}) < len(self._alternatives(points, others))
        first, second = (
            name + f" ({', '.join(parts)})" * bool(parts)
            for name, parts in ((variant, own), (other_variant, other_own))
        )
        return first, "the best " * was_chosen + second, ", ".join(shared)

    def _alternatives(self, points: list[Point], others: list[Point]) -> list[Point]:
        """The points that differ from one of `others` only in axes that `points` lack."""
        axes = {"variant", *(name for point in points for name in point.case.params)}
        taken = {tuple(each.case.get(name) for name in axes) for each in others}
        return [each for each in self.points if tuple(each.case.get(name) for name in axes) in taken]

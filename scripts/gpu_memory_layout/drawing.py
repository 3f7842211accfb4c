"""Draws the panels of a plot: its lines, bars, models and ceilings. The first device is drawn in full, and the others
faintly behind it, so that a chart stays as legible as with one."""

import math
from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator, NullLocator

from .analyses import roof
from .plot import Panel, Plot, Point, Series, predicted
from .quantities import ceiling_of
from .unresolved import Value

# Okabe and Ito's colours and four of Paul Tol's, all safe for colour-blind readers.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255", "#999933", "#44AA99"]
MARKERS = "osD^vP*X"
DASHES = ["-", "--", "-.", ":"]
MODEL_DASHES = [(0, (1, 1.5)), (0, (5, 2)), (0, (5, 1.5, 1, 1.5))]
HATCHES = ["", "///", "...", "xxx", "\\\\\\", "ooo"]
DEVICE_MARKERS = "x+1*2"
FAINT = 0.4
GREY = "#555555"
GAP_BETWEEN_GROUPS = 0.45


class Painter:
    def __init__(self, plot: Plot) -> None:
        self.plot = plot
        self.legend: dict[str, Any] = {}
        self.notes: dict[str, Any] = {}  # the legend's entries that are not data, which come last
        self.devices: dict[str, Any] = {}
        series = plot.all_series()
        self.variants = [variant["name"] for variant in plot.entry["variants"]]
        self.variants += sorted({p.case.variant for each in series for p in each.points} - set(self.variants))
        self.settings = list(dict.fromkeys(each.axes for each in series))
        # A variant keeps its colour, unless colour is needed to tell one variant's series apart.
        alone = all(len({each.variant for each in panel.series}) == 1 for panel in plot.panels)
        self.colours_settings = alone and len(self.settings) > 1
        self.of_lines = plot.chart["kind"] == "line"
        self.rows = [] if self.of_lines else [self.bar_rows(panel) for panel in plot.panels]
        self.rows_repeat = len({tuple(dict.fromkeys(words for _, words, _, _ in rows)) for rows in self.rows}) == 1
        count = len(plot.panels)
        self.columns = min(count, 3 if (self.of_lines or self.rows_repeat) and count not in (2, 4) else 2)
        if not self.rows_repeat and any(len(words) > 34 for rows in self.rows for _, words, _, _ in rows):
            self.columns = 1

    def look(self, series: Series, point: Point) -> tuple[str, int]:
        """A colour, and the number of a pattern."""
        setting = self.settings.index(series.axes)
        if self.colours_settings:
            return PALETTE[setting % len(PALETTE)], setting // len(PALETTE)
        own = list(dict.fromkeys(each.axes for each in self.plot.all_series() if each.variant == series.variant))
        colour = PALETTE[self.variants.index(point.case.variant) % len(PALETTE)]
        return colour, own.index(series.axes)

    def label(self, series: Series) -> str:
        return series.axes if self.colours_settings else series.name

    def is_first(self, series: Series) -> bool:
        return series.run is self.plot.runs[0]

    def device_marker(self, series: Series) -> str:
        """Of a device other than the first, which it enters in the legend."""
        marker = DEVICE_MARKERS[(self.plot.runs.index(series.run) - 1) % len(DEVICE_MARKERS)]
        look: dict[str, Any] = {"color": GREY, "alpha": 0.6} if self.of_lines else {"color": "k", "linestyle": "none"}
        self.devices[series.run.device] = Line2D([], [], marker=marker, linewidth=1, **look)
        return marker

    def categories(self, panel: Panel) -> list[Value]:
        found = list(dict.fromkeys(p.x for each in panel.series for p in each.points if p.x is not None))
        if self.plot.x.name == "variant":
            return sorted(found, key=self.variants.index)
        return sorted(found) if all(isinstance(x, float) for x in found) else found

    def scale_values(self, axis: Axis, set_scale: Callable[[str], None]) -> None:
        if self.plot.y_is_log:
            set_scale("log")
            values = [point.y.value for series in self.plot.all_series() for point in series.points]
            span = max(values) / min(values)
            dense = span < (300 if self.of_lines else 30 if self.columns == 1 else 8)
            axis.set_major_locator(LogLocator(subs=(1, 1.5, 2, 3, 5, 7) if span < 4 else (1, 2, 5) if dense else (1,)))
            axis.set_minor_locator(NullLocator())
        elif not self.of_lines:
            axis.set_major_locator(MaxNLocator({1: 8, 2: 5, 3: 4}[self.columns], steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda value, _: self.plot.y.tick(value)))
        axis.grid(True)

    def draw_references(self, panel: Panel, draw_line: Callable[..., Any]) -> None:
        if self.plot.y.name in ("speedup", "slowdown", "ceiling_share"):
            draw_line(1, color=GREY, linewidth=0.8, zorder=1.8)
        for index, run in enumerate(self.plot.runs):
            cases = [point.case for series in panel.series if series.run is run for point in series.points]
            rates = [(ceiling_of(case) or 0, case.raw.get("ceiling")) for case in cases]
            wanted = {"gb_per_s": ("read", "write", "copy"), "gflop_per_s": ("fp32",)}.get(self.plot.y.name, ())
            level, name = max(((rate, name) for rate, name in rates if name in wanted), default=(0, ""))
            if level:
                style = {"color": "k", "linewidth": 0.9, "linestyle": DASHES[index % len(DASHES)], "zorder": 1.8}
                line, words = draw_line(level, alpha=FAINT if index else 1, **style), self.plot.y.format(level)
                (self.devices if index else self.notes)[f"{'its ' * bool(index)}{name} ceiling, {words}"] = line

    def draw_models(self, axes: Axes, panel: Panel, position: Callable[[Value], float]) -> None:
        """In the colour of the series that it predicts, or grey if it predicts several."""
        for index, (metric, words) in enumerate(self.plot.chart.get("models", {}).items()):
            style: dict[str, Any] = {"linestyle": MODEL_DASHES[index % len(MODEL_DASHES)], "linewidth": 1.1}
            curves: dict[tuple[tuple[float, float], ...], str] = {}
            for series in (each for each in panel.series if each.run is self.plot.runs[0]):
                pairs = [(point.x, predicted(self.plot, series.run, point.case, metric)) for point in series.points]
                if curve := tuple(
                    (position(x), float(f"{y:.3g}")) for x, y in pairs if x is not None and y is not None
                ):
                    curves[curve] = GREY if curve in curves else self.look(series, series.points[0])[0]
            for curve, colour in curves.items():
                axes.plot(*zip(*curve, strict=True), color=colour, **style)
                self.notes[f"model: {words}"] = Line2D([], [], color=GREY, **style)

    def most_ticks(self, numbers: list[float]) -> float:
        letters_across = {1: 100, 2: 62, 3: 40}[self.columns]
        return letters_across / (2.5 + max(len(self.plot.x.tick(x)) for x in numbers))

    def scale_x(self, axes: Axes, xs: list[Value]) -> Callable[[Value], float]:
        numbers = [x for x in xs if isinstance(x, float)]
        if len(numbers) < len(xs) or not xs:
            axes.set_xticks(range(len(xs)), [self.plot.format_x(x) for x in xs], rotation=20, ha="right")
            return xs.index
        log = self.plot.is_log_x(numbers)
        if log:
            axes.set_xscale("log", base=2)
        place: Callable[[float], float] = math.log if log else float
        room = (place(numbers[-1]) - place(numbers[0])) / self.most_ticks(numbers)
        powers = [x for x in numbers if log and math.log2(x).is_integer()]
        ticks: list[float] = []
        for x in powers if len(powers) > 3 else numbers:
            if not ticks or place(x) - place(ticks[-1]) >= room:
                ticks.append(x)
        axes.xaxis.set_major_locator(FixedLocator(ticks))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: self.plot.x.tick(value)))
        return float

    def draw_series(self, axes: Axes, series: Series, position: Callable[[Value], float], weight: float) -> None:
        """Earlier series have more weight, so that they show behind later ones at the same height."""
        colour, pattern = self.look(series, series.points[0])
        style: dict[str, Any] = {
            "color": colour,
            "linestyle": "none" if series.is_scatter else DASHES[pattern % len(DASHES)],
            "linewidth": 1.1 + weight,
            "markersize": 4 + 3.5 * weight,
        }
        points = [point for point in series.points if point.x is not None]
        if not points:
            style["linewidth"] += 0.7  # it has no markers to be found by
            warning = " (has a warning)" * series.points[0].has_warning
            self.legend[self.label(series) + warning] = axes.axhline(series.points[0].y.value, **style)
            return
        places = [position(point.x) for point in points if point.x is not None]
        heights = [point.y.value for point in points]
        style["marker"] = MARKERS[(PALETTE.index(colour) + pattern) % len(MARKERS)]
        self.legend[self.label(series)] = axes.plot(places, heights, **style)[0]
        axes.errorbar(places, heights, yerr=_margins(points), fmt="none", ecolor=colour, elinewidth=1, capsize=2)
        if warned := [(x, point.y.value) for x, point in zip(places, points, strict=True) if point.has_warning]:
            hollow: dict[str, Any] = {"linestyle": "none", "markerfacecolor": "white"}
            axes.plot(*zip(*warned, strict=True), **{**style, **hollow}, zorder=2.2)
            self.notes["hollow: has a warning"] = Line2D([], [], color=GREY, marker="o", **hollow)

    def draw_faintly(self, axes: Axes, series: Series, position: Callable[[Value], float]) -> None:
        colour, pattern = self.look(series, series.points[0])
        dashes = "none" if series.is_scatter else DASHES[pattern % len(DASHES)]
        style: dict[str, Any] = {"color": colour, "linestyle": dashes, "linewidth": 1, "alpha": FAINT, "zorder": 1.9}
        marker = self.device_marker(series)
        if pairs := [(position(point.x), point.y.value) for point in series.points if point.x is not None]:
            line = axes.plot(*zip(*pairs, strict=True), marker=marker, markersize=5, **style)[0]
        else:
            line = axes.axhline(series.points[0].y.value, **style)
        self.legend.setdefault(self.label(series), line)

    def draw_lines(self, axes: Axes, panel: Panel) -> None:
        xs = self.categories(panel)
        position = self.scale_x(axes, xs)
        self.scale_values(axes.yaxis, axes.set_yscale)
        names = list(dict.fromkeys(map(self.label, self.plot.all_series())))
        for series in (each for each in panel.series if not self.is_first(each)):
            self.draw_faintly(axes, series, position)
        for series in filter(self.is_first, panel.series):
            behind = len(names) - 1 - names.index(self.label(series))
            self.draw_series(axes, series, position, behind / (len(names) - 1) if len(names) > 1 else 0.3)
        self.draw_models(axes, panel, position)
        if limits := roof(self.plot):
            corners = sorted([float(xs[0]), limits[1] / limits[0], float(xs[-1])])
            self.notes["roof"] = axes.plot(
                corners, [min(limits[0] * x, limits[1]) for x in corners], color=GREY, linewidth=1, linestyle="--"
            )[0]
        self.draw_references(panel, axes.axhline)
        axes.set_xlabel(self.plot.x_label)

    def bar_rows(self, panel: Panel) -> list[tuple[float, str, Series, Point]]:
        """A row for each point, grouped by category: its place and its label. Devices share their rows."""
        order = [*self.categories(panel), None]
        names = [series.name for series in panel.series]
        pairs = sorted(
            ((series, point) for series in panel.series for point in series.points),
            key=lambda pair: (order.index(pair[1].x), names.index(pair[0].name)),
        )
        several = len(set(names)) > 1
        keys = list(dict.fromkeys((point.x, series.name) for series, point in pairs))
        gap = GAP_BETWEEN_GROUPS if len(keys) > len(order) else 0
        rows = []
        for series, point in pairs:
            category = "" if point.x is None else self.plot.x_words(point.x)
            name = (series.axes if self.colours_settings else series.name) if several or not category else ""
            words = shortened(", ".join(filter(None, (category, name))))
            rows.append((keys.index((point.x, series.name)) + gap * order.index(point.x), words, series, point))
        return rows

    def draw_stages(self, axes: Axes, row: float, point: Point) -> float:
        cases = [each.case for series in self.plot.all_series() for each in series.points]
        stages = list(dict.fromkeys(stage for case in cases for stage in case.stages_ns))
        if not point.case.stages_ns:
            self.notes["whole case"] = axes.barh(row, point.y.value, height=0.7, color="#aaaaaa")
        start = 0.0
        for stage, ns in point.case.stages_ns.items():
            index = stages.index(stage)
            style: dict[str, Any] = {
                "color": PALETTE[index % len(PALETTE)],
                "hatch": HATCHES[index // len(PALETTE) % len(HATCHES)],
            }
            self.legend[stage] = axes.barh(row, ns, left=start, height=0.7, **style)
            start += ns
        self.notes["total, timed apart"] = axes.plot(point.y.value, row, "k|", markersize=12)[0]
        return max(start, point.y.value)

    def draw_bars(self, axes: Axes, panel: Panel) -> None:
        self.scale_values(axes.xaxis, axes.set_xscale)
        number = [each is panel for each in self.plot.panels].index(True)
        labels = {row: words for row, words, _, _ in self.rows[number]}
        rows = [each for each in self.rows[number] if self.is_first(each[2])]
        others = [each for each in self.rows[number] if not self.is_first(each[2])]
        for row, _, series, point in others:  # on the bar's lower edge, clear of the first device's figure
            axes.plot(point.y.value, row + 0.36, self.device_marker(series), color="k", markersize=5, zorder=4)
        for row, _, series, point in rows:
            end = point.y.interval[1] if point.y.interval else point.y.value
            if self.plot.chart["kind"] == "stages":
                end = max(end, self.draw_stages(axes, row, point))
            else:
                axes.barh(row, point.y.value, height=0.7, color=self.look(series, point)[0], edgecolor="white")
            if point.has_warning:
                self.notes["† has a warning"] = Line2D([], [], linestyle="none")
            axes.annotate(
                self.plot.y.format(point.y.value) + " †" * point.has_warning,
                (end, row),
                xytext=(5, 0),
                textcoords="offset points",
                va="center",
                fontsize=8.5,
                bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.6},
            )
            for index, (metric, words) in enumerate(self.plot.chart.get("models", {}).items()):
                if (value := predicted(self.plot, series.run, point.case, metric)) is not None:
                    marker = MARKERS[(index + 4) % len(MARKERS)]
                    mark = axes.plot(value, row - 0.38, marker, color="black", markersize=4, zorder=4)
                    self.notes[f"model: {words}"] = mark[0]
        places, points = [row[0] for row in rows], [row[3] for row in rows]
        if timed := [(place, point) for place, point in zip(places, points, strict=True) if point.y.interval]:
            margins = _margins([point for _, point in timed])
            centres = [point.y.value for _, point in timed]
            axes.errorbar(centres, [at for at, _ in timed], xerr=margins, fmt="none", ecolor="k", lw=1, capsize=2)
        axes.set_yticks(list(labels), list(labels.values()))
        axes.tick_params(labelbottom=True, labelleft=not self.rows_repeat or number % self.columns == 0)
        axes.set_ylim(max(labels) + 0.6, -0.6)
        axes.margins(x={1: 0.18, 2: 0.28 if self.rows_repeat else 0.4, 3: 0.45}[self.columns])
        self.draw_references(panel, axes.axvline)
        axes.set_xlabel(self.plot.y_label + ", log scale" * self.plot.y_is_log)


def shortened(label: str, most: int = 64) -> str:
    """The middle goes, since names tend to differ at their ends."""
    return label if len(label) <= most else f"{label[: most // 2]}…{label[1 - most // 2 :]}"


def _margins(points: list[Point]) -> list[list[float]]:
    intervals = [(point.y.value, *(point.y.interval or (point.y.value, point.y.value))) for point in points]
    return [
        [max(value - low, 0) for value, low, _ in intervals],
        [max(high - value, 0) for value, _, high in intervals],
    ]

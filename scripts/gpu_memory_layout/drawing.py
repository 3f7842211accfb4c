"""Draws a plot as a PNG."""

import io
import math
import textwrap
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, NullLocator

from .analyses import roof
from .plot import Panel, Plot, Point, Series, conditions, predicted
from .quantities import ceiling_of
from .runs import CPU_NOTE, Run, Value

# Okabe and Ito's colours and four of Paul Tol's, all safe for colour-blind readers.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#332288", "#882255", "#999933", "#44AA99"]
MARKERS = "osD^vP*X"
DASHES = ["-", "--", "-.", ":"]
MODEL_DASHES = [(0, (1, 1.5)), (0, (5, 2)), (0, (5, 1.5, 1, 1.5))]
HATCHES = ["", "///", "...", "xxx", "\\\\\\", "ooo"]
GREY = "#555555"
STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
}


class Painter:
    def __init__(self, plot: Plot) -> None:
        self.plot = plot
        self.legend: dict[str, Any] = {}
        series = plot.all_series()
        self.variants = [variant["name"] for variant in plot.entry["variants"]]
        self.variants += sorted({p.case.variant for each in series for p in each.points} - set(self.variants))
        self.settings = list(dict.fromkeys(each.axes for each in series))
        # A variant keeps its colour, unless colour is needed to tell one variant's series apart.
        alone = all(len({each.variant for each in panel.series}) == 1 for panel in plot.panels)
        self.colours_settings = alone and len(self.settings) > 1

    def look(self, series: Series, point: Point) -> tuple[str, int]:
        """A colour, and the number of a pattern."""
        device, setting = self.plot.runs.index(series.run), self.settings.index(series.axes)
        if self.colours_settings:
            return PALETTE[setting % len(PALETTE)], device + setting // len(PALETTE)
        own = list(dict.fromkeys(each.axes for each in self.plot.all_series() if each.variant == series.variant))
        colour = PALETTE[self.variants.index(point.case.variant) % len(PALETTE)]
        return colour, device * len(own) + own.index(series.axes)

    def label(self, series: Series) -> str:
        name = series.axes if self.colours_settings else series.name
        return ", ".join(filter(None, (name, series.run.device if len(self.plot.runs) > 1 else "")))

    def categories(self, panel: Panel) -> list[Value]:
        found = list(dict.fromkeys(p.x for each in panel.series for p in each.points if p.x is not None))
        if self.plot.x.name == "variant":
            return sorted(found, key=self.variants.index)
        return sorted(found) if all(isinstance(x, float) for x in found) else found

    def is_log(self) -> bool:
        values = [point.y.value for series in self.plot.all_series() for point in series.points]
        wide = self.plot.chart["kind"] == "line" and not self.plot.y.higher_is_better and max(values) > 30 * min(values)
        return min(values) > 0 and self.plot.chart.get("y_scale", "log" if wide else "linear") == "log"

    def scale_values(self, axis: Axis, set_scale: Callable[[str], None]) -> None:
        if self.is_log():
            set_scale("log")
            values = [point.y.value for series in self.plot.all_series() for point in series.points]
            axis.set_major_locator(LogLocator(subs=(1, 2, 5) if max(values) < 300 * min(values) else (1,)))
            axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(FuncFormatter(lambda value, _: self.plot.y.tick(value)))
        axis.grid(True)

    def draw_references(self, panel: Panel, draw_line: Callable[..., Any]) -> None:
        if self.plot.y.name in ("speedup", "slowdown", "ceiling_share"):
            draw_line(1, color=GREY, linewidth=0.8)
        for index, run in enumerate(self.plot.runs):
            cases = [point.case for series in panel.series if series.run is run for point in series.points]
            rates = [(ceiling_of(case) or 0, case.raw.get("ceiling")) for case in cases]
            wanted = {"gb_per_s": ("read", "write", "copy"), "gflop_per_s": ("fp32",)}.get(self.plot.y.name, ())
            level, name = max(((rate, name) for rate, name in rates if name in wanted), default=(0, ""))
            if level:
                owner = f", {run.device}" if len(self.plot.runs) > 1 else ""
                line = draw_line(level, color="black", linewidth=0.9, linestyle=DASHES[index % len(DASHES)])
                self.legend[f"{name} ceiling, {self.plot.y.format(level)}{owner}"] = line

    def draw_models(self, axes: Axes, series: Series, position: Callable[[Value], float]) -> None:
        for index, (metric, words) in enumerate(self.plot.chart.get("models", {}).items()):
            pairs = [
                (position(p.x), predicted(self.plot, series.run, p.case, metric))
                for p in series.points
                if p.x is not None
            ]
            known = [(x, y) for x, y in pairs if y is not None]
            if known:
                style: dict[str, Any] = {"linestyle": MODEL_DASHES[index % len(MODEL_DASHES)], "linewidth": 1.1}
                axes.plot(*zip(*known, strict=True), color=GREY, **style)
                self.legend[f"model: {words}"] = axes.plot([], [], color=GREY, **style)[0]

    def most_ticks(self, numbers: list[float]) -> float:
        letters_across = {1: 85, 2: 55, 3: 36}[_columns(self.plot)]
        return letters_across / (2.5 + max(len(self.plot.x.tick(x)) for x in numbers))

    def scale_x(self, axes: Axes, xs: list[Value]) -> Callable[[Value], float]:
        numbers = [x for x in xs if isinstance(x, float)]
        if len(numbers) < len(xs) or not xs:
            axes.set_xticks(range(len(xs)), [self.plot.format_x(x) for x in xs], rotation=20, ha="right")
            return xs.index
        wide = min(numbers) > 0 and max(numbers) >= 8 * min(numbers) and max(numbers) > 2 * numbers[len(numbers) // 2]
        log = min(numbers) > 0 and self.plot.chart.get("x_scale", "log" if wide or len(xs) < 5 else "linear") == "log"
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

    def draw_lines(self, axes: Axes, panel: Panel) -> None:
        xs = self.categories(panel)
        position = self.scale_x(axes, xs)
        self.scale_values(axes.yaxis, axes.set_yscale)
        for series in panel.series:
            colour, pattern = self.look(series, series.points[0])
            dash = DASHES[pattern % len(DASHES)]
            points = [point for point in series.points if point.x is not None]
            if not points:
                self.legend[self.label(series)] = axes.axhline(series.points[0].y.value, color=colour, linestyle=dash)
                continue
            places = [position(point.x) for point in points if point.x is not None]
            marker = MARKERS[pattern % len(MARKERS)]
            heights = [point.y.value for point in points]
            self.legend[self.label(series)] = axes.plot(
                places, heights, color=colour, linestyle=dash, marker=marker, markersize=4
            )[0]
            axes.errorbar(places, heights, yerr=_margins(points), fmt="none", ecolor=colour, elinewidth=1, capsize=2)
        for series in panel.series:
            if series.run is self.plot.runs[0]:
                self.draw_models(axes, series, position)
        if limits := roof(self.plot):
            corners = sorted([float(xs[0]), limits[1] / limits[0], float(xs[-1])])
            self.legend["roof"] = axes.plot(
                corners, [min(limits[0] * x, limits[1]) for x in corners], color=GREY, linewidth=1, linestyle="--"
            )[0]
        self.draw_references(panel, axes.axhline)
        axes.set_xlabel(self.plot.x_label)

    def bar_rows(self, panel: Panel) -> list[tuple[str, Series, Point]]:
        """A row for each point, grouped by category."""
        order = [*self.categories(panel), None]
        pairs = sorted(
            ((series, point) for series in panel.series for point in series.points),
            key=lambda pair: order.index(pair[1].x),
        )
        several = len({self.label(series) or series.name for series in panel.series}) > 1
        rows = []
        for series, point in pairs:
            category = "" if point.x is None else self.plot.format_x(point.x)
            if isinstance(point.x, float):
                category = f"{self.plot.x_label} {category}"
            rows.append((", ".join(filter(None, (category, self.label(series) if several else ""))), series, point))
        return rows

    def draw_stages(self, axes: Axes, row: int, point: Point) -> float:
        cases = [each.case for series in self.plot.all_series() for each in series.points]
        stages = list(dict.fromkeys(stage for case in cases for stage in case.stages_ns or ["whole case"]))
        start = 0.0
        for stage, ns in (point.case.stages_ns or {"whole case": point.y.value}).items():
            index = stages.index(stage)
            style: dict[str, Any] = {
                "color": PALETTE[index % len(PALETTE)],
                "hatch": HATCHES[index // len(PALETTE) % len(HATCHES)],
            }
            self.legend[stage] = axes.barh(row, ns, left=start, height=0.7, **style)
            start += ns
        self.legend["total, timed apart"] = axes.plot(point.y.value, row, "k|", markersize=12)[0]
        return max(start, point.y.value)

    def draw_bars(self, axes: Axes, panel: Panel) -> None:
        self.scale_values(axes.xaxis, axes.set_xscale)
        rows = self.bar_rows(panel)
        for row, (_, series, point) in enumerate(rows):
            end = point.y.interval[1] if point.y.interval else point.y.value
            if self.plot.chart["kind"] == "stages":
                end = max(end, self.draw_stages(axes, row, point))
            else:
                hatch = HATCHES[self.plot.runs.index(series.run) % len(HATCHES)]
                axes.barh(
                    row, point.y.value, height=0.7, color=self.look(series, point)[0], hatch=hatch, edgecolor="white"
                )
            axes.errorbar(
                point.y.value, row, xerr=_margins([point]), fmt="none", ecolor="black", elinewidth=1, capsize=2
            )
            axes.annotate(
                self.plot.y.format(point.y.value),
                (end, row),
                xytext=(5, 0),
                textcoords="offset points",
                va="center",
                fontsize=8.5,
                bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.6},
            )
            for index, (metric, words) in enumerate(self.plot.chart.get("models", {}).items()):
                if (value := predicted(self.plot, series.run, point.case, metric)) is not None:
                    mark = axes.plot(value, row - 0.3, MARKERS[(index + 4) % len(MARKERS)], color="black", markersize=4)
                    self.legend[f"model: {words}"] = mark[0]
        axes.set_yticks(range(len(rows)), [words for words, _, _ in rows])
        axes.set_ylim(len(rows) - 0.4, -0.6)
        axes.margins(x=0.2)
        self.draw_references(panel, axes.axvline)
        axes.set_xlabel(self.plot.chart.get("y_label", self.plot.y.label))


def _columns(plot: Plot) -> int:
    count = len(plot.panels)
    return min(count, 3 if plot.chart["kind"] == "line" and count in (3, 5, 6) else 2)


def _margins(points: list[Point]) -> list[list[float]]:
    intervals = [(point.y.value, *(point.y.interval or (point.y.value, point.y.value))) for point in points]
    return [
        [max(value - low, 0) for value, low, _ in intervals],
        [max(high - value, 0) for value, _, high in intervals],
    ]


def _device_line(plot: Plot, run: Run) -> str:
    cases = [point.case for series in plot.all_series() if series.run is run for point in series.points]
    caveats = f" ({', '.join(run.caveats)} run)" if run.caveats else ""
    return f"{run.device}: {conditions(cases)}{caveats}" + (f". {CPU_NOTE}" if run.on_cpu else "")


def _lay_out(painter: Painter) -> tuple[Figure, list[Axes]]:
    plot = painter.plot
    count = len(plot.panels)
    of_lines = plot.chart["kind"] == "line"
    columns = _columns(plot)
    rows = math.ceil(count / columns)
    bars = 0 if of_lines else max(len(painter.bar_rows(panel)) for panel in plot.panels)
    height = (3.9 if rows == 1 else 3.0) if of_lines else 0.9 + 0.25 * bars
    figure = Figure(figsize=(8.5 if columns == 1 else 11, 1.2 + rows * height), layout="constrained")
    same_scale = of_lines or plot.y.higher_is_better
    grid = list(figure.subplots(rows, columns, squeeze=False, sharey=of_lines, sharex=same_scale and not of_lines).flat)
    for spare in grid[count:]:
        spare.remove()
    return figure, grid[:count]


def draw(plot: Plot, title: str) -> bytes:
    with mpl.rc_context(STYLE):
        painter = Painter(plot)
        figure, grid = _lay_out(painter)
        for axes, panel in zip(grid, plot.panels, strict=True):
            (painter.draw_lines if plot.chart["kind"] == "line" else painter.draw_bars)(axes, panel)
            axes.set_title(panel.title, fontsize=10)
        if plot.chart["kind"] == "line":
            figure.supylabel(plot.chart.get("y_label", plot.y.label), fontsize=9.5)
            if not painter.is_log() and plot.y.name != "speedup":
                grid[0].set_ylim(bottom=0)
        width = int(figure.get_figwidth() * 9.6)
        if len(plot.runs) > 1:
            title += f", on {plot.runs[0].device}"
        figure.suptitle(textwrap.fill(title, width), fontsize=11.5, fontweight="bold")
        figure.supxlabel("\n".join(_device_line(plot, run) for run in plot.runs), fontsize=8.5, color=GREY)
        if painter.legend:
            labels = [textwrap.fill(label, 30) for label in painter.legend]
            figure.legend(painter.legend.values(), labels, loc="outside right center", frameon=False, fontsize=8.5)
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=100, metadata={"Software": None})
        return image.getvalue()

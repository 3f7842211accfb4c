"""Lays a plot's panels, title, device and legend out as a PNG."""

import io
import math
import re
import textwrap
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from PIL import Image, PngImagePlugin

from .drawing import GREY, Painter, shortened
from .plot import Plot, conditions
from .quantities import format_value, quantity
from .runs import AXES_OF_EVERY_CASE, CPU_NOTE, Case, Run

DPI = 100
SMALL_POINTS = 9
LINE_INCHES = 0.19
LEGEND_KEY_INCHES = 0.62
TITLE_FONT = FontProperties(size=12, weight="bold")
DEVICE_FONT = FontProperties(size=10)
SMALL_FONT = FontProperties(size=SMALL_POINTS)
STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
}
_RULER: Any = RendererAgg(1, 1, DPI)  # type: ignore[no-untyped-call]


def _inches(text: str, font: FontProperties) -> float:
    widths = (_RULER.get_text_width_height_descent(line, font, False)[0] for line in text.splitlines())
    return float(max(widths, default=0)) / DPI


def _wrap(text: str, font: FontProperties, inches: float) -> str:
    """Into the fewest lines that fit, of about one length. A number stays with its name and its unit."""
    text = re.sub(r"(?<=\d) (?=([KMGT]i)?B\b|[nµm]?s\b|G\w+/s)", "\xa0", text.replace(" = ", "\xa0=\xa0"))
    lines = math.ceil(_inches(text, font) / inches)
    if lines <= 1:
        return text
    letters = len(text) // lines
    while len(textwrap.wrap(text, letters)) > lines:
        letters += 1
    while letters > 1 and _inches(textwrap.fill(text, letters), font) > inches:
        letters -= 1
    return textwrap.fill(text, letters)


def _wrap_title(title: str, inches: float) -> str:
    """A line ends where a clause does, unless that takes more lines."""
    lines: list[str] = []
    for clause in re.split(r"(?<=;) |(?<=\),) (?=and )", title):
        if lines and _inches(f"{lines[-1]} {clause}", TITLE_FONT) <= inches:
            lines[-1] += f" {clause}"
        else:
            lines.append(clause)
    by_clause, flowing = "\n".join(_wrap(line, TITLE_FONT, inches) for line in lines), _wrap(title, TITLE_FONT, inches)
    return by_clause if by_clause.count("\n") <= flowing.count("\n") else flowing


def _fixed_axes(plot: Plot, cases: list[Case]) -> list[str]:
    """Where the chart's filter leaves an axis one value, nothing else in the picture tells it."""
    names = [name for name in plot.chart.get("only", {}) if name not in AXES_OF_EVERY_CASE]
    values = {name: {case.params[name] for case in cases if name in case.params} for name in names}
    return [f"{quantity(name).label} = {format_value(name, *one)}" for name, one in values.items() if len(one) == 1]


def _device_line(plot: Plot, run: Run) -> str:
    cases = [point.case for series in plot.all_series() if series.run is run for point in series.points]
    caveats = f" ({', '.join(run.caveats)} run)" if run.caveats else ""
    words = ", ".join([*_fixed_axes(plot, cases), conditions(cases)])
    return f"{run.device}: {words}{caveats}" + (f". {CPU_NOTE}" if run.on_cpu else "")


def _draw_panels(painter: Painter) -> Figure:
    plot, columns = painter.plot, painter.columns
    rows = math.ceil(len(plot.panels) / columns)
    if painter.of_lines:
        height = 4.1 if rows == 1 else 2.9
    else:
        height = 1.0 + 0.24 * max(each[-1][0] + 1 for each in painter.rows)
    figure = Figure(figsize=(8.5 if columns == 1 else 11, rows * height), dpi=DPI)
    # Times differ too much between panels for bars of one scale.
    same_bars = not painter.of_lines and plot.y.name != "median_ns"
    grid: list[Axes] = list(
        figure.subplots(rows, columns, squeeze=False, sharey=painter.of_lines, sharex=same_bars).flat
    )
    for spare in grid[len(plot.panels) :]:
        spare.remove()
    for axes, panel in zip(grid, plot.panels, strict=False):
        (painter.draw_lines if painter.of_lines else painter.draw_bars)(axes, panel)
        axes.set_title(panel.title, fontsize=10, y=1)
    if painter.of_lines:
        for axes in grid[: len(plot.panels) : columns]:
            axes.set_ylabel(_wrap(plot.y_label, SMALL_FONT, height - 0.9))
        if not plot.y_is_log and plot.y.name != "speedup":
            grid[0].set_ylim(bottom=0)
    return figure


def _frame(figure: Figure, painter: Painter, title: str) -> None:
    """Grows the figure by the title and its device above the panels, and by the legend and any other devices below."""
    plot, width = painter.plot, figure.get_figwidth()
    room = width - 0.3
    title = _wrap_title(title, room)
    device = _wrap(_device_line(plot, plot.runs[0]), DEVICE_FONT, room)
    footer = "\n".join(_wrap(f"Also drawn: {_device_line(plot, run)}", SMALL_FONT, room) for run in plot.runs[1:])
    entries = {**painter.legend, **painter.notes, **painter.devices}
    labels = [shortened(label, 90) for label in entries]
    widths = [_inches(label, SMALL_FONT) + LEGEND_KEY_INCHES for label in labels]
    legend_rows = 0 if not labels else 1
    if sum(widths) > room:
        legend_rows = math.ceil(len(labels) / max(int(room / max(widths)), 1))
    title_height = 0.12 + 0.21 * len(title.splitlines())
    above = title_height + LINE_INCHES * len(device.splitlines())
    footer_height = 0.08 + 0.16 * len(footer.splitlines())
    below = footer_height + LINE_INCHES * legend_rows + 0.08
    height = figure.get_figheight() + above + below
    figure.set_figheight(height)
    figure.text(0.5, 1 - 0.1 / height, title, fontproperties=TITLE_FONT, ha="center", va="top")
    figure.text(0.5, 1 - title_height / height, device, fontproperties=DEVICE_FONT, ha="center", va="top")
    figure.text(0.5, 0.06 / height, footer, fontsize=SMALL_POINTS, color=GREY, ha="center", va="bottom")
    if labels:
        place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, footer_height / height)}
        look: dict[str, Any] = {"frameon": False, "borderaxespad": 0, "columnspacing": 1.4, "handlelength": 2.6}
        columns = math.ceil(len(labels) / legend_rows)
        figure.legend(entries.values(), labels, ncols=columns, fontsize=SMALL_POINTS, **place, **look)
    figure.tight_layout(rect=(0, below / height, 1, 1 - above / height), pad=0.6, h_pad=1.2, w_pad=1.2)


def _encode(canvas: Any, comment: str) -> bytes:
    """With a palette, a chart takes a third of the bytes."""
    pixels = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba(), "raw", "RGBA", 0, 1)
    image = pixels.convert("RGB").quantize(128, Image.Quantize.FASTOCTREE)
    palette, background = image.getpalette() or [], image.tobytes()[0]
    palette[3 * background : 3 * background + 3] = [255, 255, 255]  # quantising tints it
    image.putpalette(palette)
    texts = PngImagePlugin.PngInfo()
    texts.add_text("Comment", comment)
    png = io.BytesIO()
    image.save(png, "png", pnginfo=texts)
    return png.getvalue()


def draw(plot: Plot, title: str, comment: str) -> bytes:
    """The comment is stored in the PNG as plain text."""
    with mpl.rc_context(STYLE):
        painter = Painter(plot)
        figure = _draw_panels(painter)
        canvas: Any = FigureCanvasAgg(figure)
        _frame(figure, painter, title)
        canvas.draw()
        return _encode(canvas, comment)

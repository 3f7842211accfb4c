"""An experiment's charts. A stored PNG is reused if its fingerprint shows that drawing would give the same picture."""

import hashlib
import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .answers import title_of
from .files import PACKAGE, Json, distinct, file_name, slug
from .plot import Plot, build_plot
from .runs import Run
from .unresolved import baseline_of

DEFAULT_CHART = {"name": "times", "kind": "bar", "y": "median_ns"}
DRAWING_MODULES = ("analyses", "drawing", "figures", "plot", "quantities", "runs", "unresolved")
PNG_END = b"IEND\xaeB`\x82"


@dataclass(frozen=True)
class Chart:
    file: str
    title: str
    device: str  # the one that the title is about
    on_cpu: bool
    png: bytes


@cache
def _drawing_code() -> list[str]:
    return [(PACKAGE / f"{name}.py").read_text("utf-8") for name in DRAWING_MODULES]


def _fingerprint(plot: Plot, title: str) -> str:
    entry = plot.entry
    described = [
        title,
        plot.chart,
        entry.get("unit"),
        baseline_of(entry),
        [variant["name"] for variant in entry["variants"]],
    ]
    measured = [
        [run.device, run.on_cpu, run.caveats, run.ceilings, [case.raw for case in run.cases_of(entry["id"])]]
        for run in plot.runs
    ]
    return hashlib.sha256(json.dumps([_drawing_code(), described, measured]).encode()).hexdigest()


def _picture(plot: Plot, title: str, stored: list[Path]) -> bytes:
    fingerprint = _fingerprint(plot, title)
    for png in (path.read_bytes() for path in stored if path.is_file()):
        if fingerprint.encode() in png and png.endswith(PNG_END):
            return png
    from .figures import draw  # loading matplotlib takes longer than reusing every chart

    return draw(plot, title, fingerprint)


def charts_of(entry: Json, shown: list[Run], folders: list[Path], taken: Collection[str] = ()) -> list[Chart]:
    """GPUs share a chart; a CPU device has its own. The folders may hold charts that were drawn before.
    No chart gets a name that is `taken`."""
    groups = [("", [run for run in shown if not run.on_cpu])]
    groups += [(f".{slug(run.device)}", [run]) for run in shown if run.on_cpu]
    charts: dict[str, Chart] = {}
    for suffix, runs in groups:
        for chart in entry.get("charts") or [DEFAULT_CHART]:
            if plot := build_plot(entry, chart, runs):
                name, title = distinct(file_name(chart["name"]) + suffix, [*charts, *taken]), title_of(plot)
                png = _picture(plot, title, [folder / f"{name}.png" for folder in folders])
                charts[name] = Chart(f"{name}.png", title, plot.runs[0].device, bool(suffix), png)
    return list(charts.values())


def linked_charts(folder: Path) -> list[Path]:
    """Those that an experiment's results.md shows, in its order."""
    page = folder / "results.md"
    text = page.read_text("utf-8", "replace") if page.is_file() else ""
    return [folder / name for name in re.findall(r"\]\((results/[\w.-]+\.png)\)$", text, re.MULTILINE)]

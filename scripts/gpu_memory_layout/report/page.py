"""The sections as one HTML page. Jinja escapes all text; only what this file marks as markup is not."""

import base64
import math
import re
import struct
from dataclasses import dataclass
from typing import Any

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from ..charts import Chart
from ..files import GLOSSARY, distinct, file_name, slug
from ..quantities import figure, format_size
from ..request_picture import counted
from ..runs import CPU_NOTE
from .explained import place_of
from .mistakes import Mistake
from .portrait import Trait
from .sections import RunTable, Section


@dataclass
class Device:
    name: str
    anchor: str
    on_cpu: bool
    tables: list[RunTable]
    traits: list[Trait]
    ranked: list[Mistake]
    unranked: list[Mistake]

    def bar_percent(self, mistake: Mistake) -> str:
        """On a logarithmic scale, where the costliest fills the bar."""
        share = math.log(mistake.cost) / math.log(self.ranked[0].cost) if mistake.is_measurable else 0
        return f"{100 * share:.1f}"

    def gaps(self, items: list[Trait] | list[Mistake]) -> dict[str, list[Any]]:
        """What could not be derived, by its reason."""
        reasons = dict.fromkeys(item.why_missing for item in items if item.why_missing)
        return {reason: [item for item in items if item.why_missing == reason] for reason in reasons}


def _device(anchor: str, tables: list[RunTable], sections: list[Section]) -> Device:
    name = tables[0].device
    traits = [trait for section in sections for trait in section.traits.get(name, section.traits[None])]
    mistakes = [each for section in sections for each in section.mistakes.get(name, section.mistakes[None])]
    measured = (mistake for mistake in mistakes if not mistake.why_missing)
    ranked = sorted(measured, key=lambda mistake: (mistake.is_measurable, mistake.cost), reverse=True)
    unranked = [mistake for mistake in mistakes if mistake.why_missing]
    return Device(name, anchor, tables[0].on_cpu, tables, traits, ranked, unranked)


def _devices(sections: list[Section]) -> list[Device]:
    """GPUs first, the most recently measured of them first."""
    tables: dict[str, list[RunTable]] = {}
    for table in (table for section in sections for table in section.tables):
        tables.setdefault(table.device, []).append(table)
    devices: list[Device] = []
    for name, own in tables.items():
        devices.append(_device(distinct(f"device-{slug(name)}", [each.anchor for each in devices]), own, sections))
    return sorted(devices, key=lambda each: (not each.on_cpu, max(t.started for t in each.tables)), reverse=True)


def _anchor(identifier: str) -> str:
    return f"experiment-{file_name(identifier)}"


def _prose(markdown: str, anchors: set[str]) -> Markup:
    """Links work offline or become text."""
    parser = MarkdownIt("js-default").disable("image")
    tokens = parser.parse(markdown)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h3"
        for link in (child for child in token.children or [] if child.type == "link_open"):
            target = str(link.attrs.pop("href"))
            other = re.match(r"\.\./([^/]+)", target)
            if other and _anchor(other[1]) in anchors:
                link.attrs["href"] = f"#{_anchor(other[1])}"
            elif target.startswith("https://"):
                link.attrs["href"] = target
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _image(chart: Chart) -> Markup:
    width, height = struct.unpack(">II", chart.png[16:24])
    tag = Markup('<img alt="{}" width="{}" height="{}" src="data:image/png;base64,{}">')
    return tag.format(chart.title, width, height, base64.b64encode(chart.png).decode())


def _code(source: str) -> Markup:
    parts = re.split(r"(//[^\n]*|/\*.*?\*/)", source, flags=re.DOTALL)
    return Markup().join(Markup("<i>{}</i>").format(part) if i % 2 else escape(part) for i, part in enumerate(parts))


def render(sections: list[Section]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("gpu_memory_layout"), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    anchors = {_anchor(section.entry["id"]) for section in sections}
    templates.filters.update(anchor=_anchor, code=_code, figure=figure, image=_image)
    templates.filters.update(counted=counted, size=format_size, place=place_of)
    templates.filters.update(prose=lambda markdown: _prose(markdown, anchors), kind=lambda part: type(part).__name__)
    tracks: dict[str, list[Section]] = {}
    for section in sections:
        tracks.setdefault(str(section.entry.get("track", "custom")), []).append(section)
    page = templates.get_template("report.html.j2")
    glossary = GLOSSARY.read_text("utf-8").partition("\n")[2] if GLOSSARY.is_file() else ""
    return page.render(
        glossary=glossary, devices=_devices(sections), tracks=tracks, count=len(sections), cpu_note=CPU_NOTE
    )

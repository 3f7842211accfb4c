"""plan.md and results.md."""

from typing import Any

import jinja2

from .charts import Chart
from .digests import compares_bits, digest_table
from .files import Json, file_name, shown_path
from .markdown import Verbatim, as_markdown_text, markdown_table
from .plot import conditions
from .quantities import figure, format_size
from .runs import CPU_NOTE, Run
from .tables import claim_table, readable_table
from .unresolved import baseline_of


def _axes_words(owner: Json) -> str:
    def values(axis: Json | list[Any]) -> str:
        if isinstance(axis, list):
            return ", ".join(map(str, axis))
        span = axis.get("range")
        listed = [f"{span['from']} to size, ×{span['factor']}"] if span else []
        quick = f" (quick: {values(axis['quick'])})" if "quick" in axis else ""
        return values(listed + axis.get("values", [])) + quick

    return "; ".join(f"{name}: {values(axis)}" for name, axis in owner.get("axes", {}).items())


def _variant_table(entry: Json) -> Verbatim:
    def settings(variant: Json) -> str:
        parts = [f"{name} = {value}" for name, value in variant.get("defines", {}).items()] + [_axes_words(variant)]
        parts += [
            f"{words} {variant[key]}" for key, words in (("where", "where"), ("slow", "slow where")) if key in variant
        ]
        return "; ".join(filter(None, parts))

    rows = [
        [
            each["name"],
            each.get("description", ""),
            each.get("workload", entry.get("workload")),
            shown_path(each.get("shader", "")),
            settings(each),
        ]
        for each in entry["variants"]
    ]
    return markdown_table(["variant", "what it does", "workload", "shader", "settings"], rows)


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__ or ""),
    finalize=as_markdown_text,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.globals.update(axes_words=_axes_words, conditions=conditions, figure=figure, format_size=format_size)


def plan_page(entry: Json) -> str:
    template = _TEMPLATES.get_template("plan.md.j2")
    return template.render(entry=entry, variants=_variant_table(entry), baseline=baseline_of(entry))


def results_page(entry: Json, shown: list[Run], all_runs: list[Run], charts: list[Chart]) -> str:
    identifier = entry["id"]
    claims = claim_table(entry, shown)
    return _TEMPLATES.get_template("results.md.j2").render(
        entry=entry,
        charts=[(Verbatim(chart.file), chart.title, chart.on_cpu) for chart in charts],
        claims=markdown_table(*claims) if claims else None,
        digests=markdown_table(*digest_table(identifier, all_runs)) if compares_bits(entry) else None,
        runs=[(run, markdown_table(*readable_table(entry, run.cases_of(identifier)))) for run in shown],
        cpu_note=CPU_NOTE,
    )


def index_page(entries: list[Json]) -> str:
    linked = [(entry, Verbatim(file_name(entry["id"]))) for entry in entries]
    tracks: dict[str, list[tuple[Json, Verbatim]]] = {}
    for pair in linked:
        tracks.setdefault(pair[0].get("track", ""), []).append(pair)
    reading = sorted((pair for pair in linked if "reading_order" in pair[0]), key=lambda pair: pair[0]["reading_order"])
    return _TEMPLATES.get_template("index.md.j2").render(tracks=tracks, reading=reading)

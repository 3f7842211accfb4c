"""A result on one device as HTML: for each problem, its ranking as a table with a bar chart in it."""

from html import escape
from typing import TYPE_CHECKING

from ..quantities import format_time
from .outcome import Outcome

if TYPE_CHECKING:
    from .result import Best, Case, Result

MOST_ROWS = 20
BAR_WIDTH = 240
COLOURS = {True: "#0072b2", False: "#999999"}  # by whether it is the best, or ties with it
LEFT = ' style="text-align:left; padding:2px 8px"'


def _text(value: object) -> str:
    """Jupyter would take what stands between two dollar signs for a formula."""
    return escape(str(value)).replace("$", "<span>$</span>")


def _bar(case: "Case", longest_ns: float, leads: bool) -> str:
    median = case.median_ns or 0
    width, low, high = (BAR_WIDTH * ns / longest_ns for ns in (median, *(case.ci95_ns or (median, median))))
    return (
        f'<svg width="{BAR_WIDTH}" height="14" role="img" aria-label="{format_time(median)}">'
        f'<rect width="{width:.1f}" height="14" fill="{COLOURS[leads]}"/>'
        f'<line x1="{low:.1f}" x2="{high:.1f}" y1="7" y2="7" stroke="currentColor" stroke-width="2"/></svg>'
    )


def _table(headings: list[str], rows: list[list[str]], count: int) -> str:
    head = "".join(f"<th{LEFT}>{heading}</th>" for heading in headings)
    body = "".join("<tr>" + "".join(f"<td{LEFT}>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    more = f"<p>and {count - len(rows)} more, in <code>cases</code></p>" if count > len(rows) else ""
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>{more}"


def _ranking(best: "Best", cases: "list[Case]") -> str:
    shown = sorted(cases, key=lambda case: (case.rank is None, case.rank or case.median_ns))[:MOST_ROWS]
    longest_ns = max(max(case.median_ns or 0, *(case.ci95_ns or (0, 0))) for case in shown)
    rows = []
    for case in shown:
        standing = "best" if case.raw is best.raw else "tie" if case in best.ties else ""
        notes = [standing, "few samples" if case.raw.get("stage") == "screened" else "", *case.flags]
        check = {"baseline": "agrees with the others", "none": "no reference"}.get(case.check, case.check)
        cells = [case.name, format_time(case.median_ns or 0), check, ", ".join(filter(None, notes))]
        name, time, *rest = map(_text, cells)
        rows.append([name, time, _bar(case, longest_ns, bool(standing)), *rest])
    return _table(["case", "median", "time, with its 95% interval", "check", ""], rows, len(cases))


def result_html(result: "Result", outcome: Outcome) -> str:
    device = outcome.run["device"]
    notes = [device.get("note"), *outcome.run["warnings"]]
    if outcome.run["shared_device"]:
        notes.append("Another run used the device at the same time: the times are not to be trusted.")
    parts = [f"<p><b>{_text(device['name'])}</b></p>", *(f"<p>{_text(note)}</p>" for note in notes if note)]
    for best in result.bests:
        parts.append(_ranking(best, [case for case in result.cases if case.problem == best.problem]))
    if rest := [case for case in result.cases if case.problem is None]:
        rows = [
            [_text(case.name), case.status, _text(format_time(case.median_ns) if case.median_ns else case.reason or "")]
            for case in rest[:MOST_ROWS]
        ]
        parts.append(_table(["not ranked", "status", ""], rows, len(rest)))
    if any(case.explain for case in result.cases):
        parts.append(f"<details open><summary>Explanation</summary><pre>{escape(outcome.table)}</pre></details>")
    return f"<div>{''.join(parts)}</div>"

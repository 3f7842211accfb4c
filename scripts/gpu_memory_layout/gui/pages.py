"""Writes a lesson, and what --explain found, into a document."""

from ..lessons.parts import ChartPlace, Code, Counts, Missing, Part, Pictures, Prose
from ..report.explained import ExplainedCase, ExplainedRun, place_of
from ..request_picture import counted
from .document import Document

NO_LESSON = "There is no lesson. A README.md in the experiment's folder would be shown here."
NO_EXPLANATION = "Press Explain to have each access of the shaders counted."


def _write_part(page: Document, part: Part, charts: dict[str, bytes]) -> None:
    match part:
        case Prose(markdown):
            page.markdown(markdown)
        case ChartPlace(file) if file in charts:
            page.image(charts[file])
        case Pictures(requests, legend):
            for request in requests:
                page.paragraph(request.case, "strong")
                page.code(request.source)
                page.paragraph(request.summary)
                page.picture(request.picture)
            page.paragraph(legend, "quiet")
        case Code(excerpts):
            for excerpt in excerpts:
                page.paragraph(f"{excerpt.label} ({', '.join(excerpt.files)})", "strong")
                page.code(excerpt.text)
        case Counts(table, caption):
            page.table(table)
            page.paragraph(caption, "quiet")
        case Missing(reason):
            page.paragraph(f"Not shown: {reason}", "warning")


def write_lesson(page: Document, parts: list[Part], charts: dict[str, bytes]) -> None:
    """The charts are those of the run on show, by the names that a README gives them."""
    page.clear()
    for part in parts:
        _write_part(page, part, charts)
    if not parts:
        page.paragraph(NO_LESSON, "quiet")


def _write_case(page: Document, case: ExplainedCase) -> None:
    page.heading(case.name)
    notes = [f"Counted for {case.raw.get('for') or 'this device'}, with {case.raw['lanes']:g} lanes."]
    notes += ["Counts are scaled up from a sample."] * bool(case.raw.get("sampled"))
    notes += ["Only the first iterations of each place were logged."] * bool(case.raw.get("cut"))
    page.paragraph(" ".join(notes), "quiet")
    for finding in case.raw.get("findings", []):
        page.paragraph(": ".join(filter(None, (place_of(finding), finding["text"]))), "warning")
    for file, lines in case.listings.items():
        page.paragraph(file, "strong")
        for line in (line for line in lines if line.sites):
            page.code(
                f"{line.number or '':>4}  {line.text.strip()}", *["marked"] * any(s["advice"] for s, _ in line.sites)
            )
            for site, picture in line.sites:
                unit = "pass" if site["space"] == "shared" else "sector"
                cost, ideal = (site[key] / (site["requests"] or 1) for key in ("cost", "ideal_cost"))
                words = f"{site['access']} of {site['resource']}: {counted(cost, unit)} a request, ideally {ideal:.3g}"
                page.paragraph("; ".join(filter(None, (words, site.get("pattern")))) + ".")
                if site["advice"]:
                    page.paragraph(f"Advice: {site['advice']}.", "warning")
                if picture:
                    page.picture(picture)
                    page.paragraph(picture.caption, "quiet")
    for record in (each for each in case.raw.get("records", []) if each.get("advice")):
        page.paragraph(f"Records of {record['resource']}: {record['advice']}.", "warning")
    for omission in case.raw.get("not_counted", []):
        page.paragraph(f"Not counted: {omission['what']} {place_of(omission)}", "quiet")


def write_explanation(page: Document, explained: ExplainedRun | None, is_the_lessons: bool) -> None:
    page.clear()
    if not explained:
        page.paragraph(NO_EXPLANATION, "quiet")
        return
    if is_the_lessons:
        words = f"These are the lesson's cases, traced on {explained.device}, and not the run that is named above."
        page.paragraph(f"{words} {NO_EXPLANATION}", "warning")
    headings, rows = explained.table
    filled = [index for index in range(len(headings)) if any(row[index] for row in rows)]
    page.table(([headings[i] for i in filled], [[row[i] for i in filled] for row in rows]))
    for case in explained.cases:
        _write_case(page, case)

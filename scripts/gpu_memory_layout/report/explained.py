"""What --explain found in an experiment's cases, arranged by source line."""

import re
from dataclasses import dataclass, field

from ..files import Json
from ..quantities import format_size, format_time
from ..request_picture import Picture, picture_of
from ..runs import Case, Run, runs_to_show
from ..tables import Table, case_name, varying_axes

MOST_CASES = 12  # with their source; the others have a row of the table
MOST_PICTURES = 4  # a case
LONGEST_WHOLE_FILE = 120  # lines; of a longer one, only the surroundings of its accesses are shown
SURROUNDINGS = 5


@dataclass
class Line:
    number: int  # 0 for an instruction of a module without debug information
    text: str
    follows_a_gap: bool = False
    sites: list[tuple[Json, Picture | None]] = field(default_factory=list)


@dataclass
class ExplainedCase:
    name: str
    raw: Json
    listings: dict[str, list[Line]]  # by file


@dataclass
class ExplainedRun:
    device: str
    started: str
    table: Table
    cases: list[ExplainedCase]


def place_of(item: Json) -> str:
    if not item.get("file"):
        return ""
    return f"{item['file']}:{item['line']}" if item.get("line") else f"{item['file']}, {_instruction(item)}"


def _instruction(item: Json) -> str:
    return f"instruction {item.get('instruction', '?')}"


def _listing(sites: list[tuple[Json, Picture | None]], source: str | None) -> list[Line]:
    # Not splitlines, which also breaks at form feeds and the like, as no compiler does.
    texts = re.split(r"\r\n?|\n", source.removeprefix("\ufeff").rstrip()) if source else []
    reach = len(texts) if len(texts) <= LONGEST_WHOLE_FILE else SURROUNDINGS
    near = {int(site["line"]) + step for site, _ in sites if site["line"] for step in range(-reach, reach + 1)}
    lines = {number: Line(number, texts[number - 1]) for number in near if 1 <= number <= len(texts)}
    instructions = []
    for site, picture in sites:
        if site["line"]:
            lines.setdefault(site["line"], Line(site["line"], site.get("source") or "")).sites.append((site, picture))
        else:
            instructions.append(Line(0, _instruction(site), sites=[(site, picture)]))
    for number, line in lines.items():
        line.follows_a_gap = number > 1 and number - 1 not in lines
    return [lines[number] for number in sorted(lines)] + instructions


def _listings(explanation: Json) -> dict[str, list[Line]]:
    by_file: dict[str, list[tuple[Json, Picture | None]]] = {}
    drawn: set[tuple[str, ...]] = set()
    for site in explanation["sites"]:  # the most wasteful first
        look = (site["resource"], site["access"], site.get("pattern", ""))
        is_wanted = site["advice"] and look not in drawn and len(drawn) < MOST_PICTURES
        picture = picture_of(site, explanation) if is_wanted else None
        drawn |= {look} if picture else set()
        by_file.setdefault(site["file"], []).append((site, picture))
    return {name: _listing(sites, explanation.get("sources", {}).get(name)) for name, sites in by_file.items()}


def _over_ideal(explanation: Json, is_shared: bool) -> float:
    """0 if it has no such access."""
    sites = [site for site in explanation["sites"] if (site["space"] == "shared") == is_shared]
    ideal = sum(site["ideal_cost"] for site in sites)
    return float(sum(site["cost"] for site in sites) / ideal) if ideal else 0


def _row(name: str, case: Case) -> list[str]:
    explanation = case.raw["explain"]
    times = [case.time.value if case.time else None, explanation["predicted_ns"]]
    ratios = [_over_ideal(explanation, is_shared) for is_shared in (False, True)]
    traffic = [explanation["memory_read_bytes"], explanation["memory_written_bytes"]]
    return [
        name,
        *(format_time(ns) if ns else "" for ns in times),
        *(f"{ratio:.2f}×" if ratio else "" for ratio in ratios),
        *("" if amount is None else format_size(amount) for amount in traffic),
        explanation["limit"],
    ]


def _to_show_in_full(cases: list[Case]) -> list[Case]:
    """The worst of each variant has priority, and then the worst of the others. Findings are worse than any waste."""

    def badness(case: Case) -> tuple[bool, float]:
        explanation = case.raw["explain"]
        return bool(explanation.get("findings")), max(_over_ideal(explanation, False), _over_ideal(explanation, True))

    ranked = sorted(cases, key=badness, reverse=True)
    worst = {case.variant: case for case in reversed(ranked)}
    chosen = sorted(ranked, key=lambda case: worst[case.variant] is not case)[:MOST_CASES]
    return [case for case in ranked if case in chosen]


def _explained_cases(experiment: str, run: Run) -> list[Case]:
    return [case for case in run.cases_of(experiment) if "explain" in case.raw]


def explained_runs(experiment: str, runs: list[Run]) -> list[ExplainedRun]:
    """One for each device, which need not be the run whose times are charted."""
    found = []
    for run in runs_to_show(run for run in runs if _explained_cases(experiment, run)):
        cases = _explained_cases(experiment, run)
        axes = varying_axes(cases)
        headings = ["case", "median", "predicted", "sectors / ideal", "passes / ideal", "read", "written", "limit"]
        rows = [_row(case_name(case, axes), case) for case in cases]
        in_full = [
            ExplainedCase(case_name(case, axes), case.raw["explain"], _listings(case.raw["explain"]))
            for case in _to_show_in_full(cases)
        ]
        found.append(ExplainedRun(run.device, run.started, (headings, rows), in_full))
    return found

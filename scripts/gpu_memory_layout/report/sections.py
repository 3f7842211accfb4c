"""Everything that the report holds of one experiment."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ..charts import Chart, charts_of
from ..digests import compares_bits, digest_table
from ..files import Json, file_name
from ..lessons.parts import Part, lesson_parts
from ..plot import conditions
from ..runs import Run, runs_of, runs_to_show
from ..tables import Table, case_name, claim_table, readable_table, varying_axes
from .explained import ExplainedRun, explained_runs
from .mistakes import Mistake, mistakes_of
from .portrait import Trait, traits_of
from .sources import sources_of


@dataclass
class RunTable:
    device: str
    on_cpu: bool
    started: str
    driver: str
    summary: str
    caveats: list[str]
    table: Table
    left_out: list[tuple[str, str, list[str]]]  # status, reason, cases


@dataclass
class Section:
    entry: Json
    lesson: list[Part]
    charts: list[Chart]
    tables: list[RunTable]
    claims: Table | None
    digests: Table | None
    sources: dict[str, str | None]
    explained: list[ExplainedRun]
    # By a GPU's name. None has what is said of a GPU that did not run this experiment.
    traits: dict[str | None, list[Trait]] = field(default_factory=dict)
    mistakes: dict[str | None, list[Mistake]] = field(default_factory=dict)


def _run_table(entry: Json, run: Run) -> RunTable:
    cases = run.cases_of(entry["id"])
    axes = varying_axes(cases)
    reasons = defaultdict(list)
    for case in cases:
        if not case.time:
            reasons[case.status, str(case.raw.get("reason"))].append(case_name(case, axes))
    summary = f"{conditions(cases)}; {run.queue} queue; driver {run.driver}; version {run.tool}; run of {run.started}"
    left_out = [(status, reason, names) for (status, reason), names in sorted(reasons.items())]
    table = readable_table(entry, cases)
    return RunTable(run.device, run.on_cpu, run.started, run.driver, summary, run.caveats, table, left_out)


def build_section(entry: Json, roots: list[Path], shader_folders: list[Path]) -> Section:
    folders = [root / file_name(entry["id"]) for root in roots]
    runs = runs_of(entry["id"], folders)
    shown = runs_to_show(runs)
    section = Section(
        entry,
        lesson_parts(entry, folders),
        charts_of(entry, shown, [folder / "results" for folder in folders]),
        [_run_table(entry, run) for run in shown],
        claim_table(entry, shown),
        digest_table(entry["id"], runs) if runs and compares_bits(entry) else None,
        sources_of(entry, shown, shader_folders),
        explained_runs(entry["id"], runs),
    )
    for name, run in [(None, None), *((run.device, run) for run in shown if not run.on_cpu)]:
        section.traits[name], section.mistakes[name] = traits_of(entry, run), mistakes_of(entry, run)
    return section

"""Everything that the report holds of one experiment."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ..charts import Chart, charts_of
from ..digests import compares_bits, digest_table
from ..files import InputError, Json, file_name, slug
from ..plot import conditions
from ..runs import Run, archived_runs, runs_to_show
from ..tables import Table, claim_table, readable_table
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
    explanation: str  # Markdown
    charts: list[Chart]
    tables: list[RunTable]
    claims: Table | None
    digests: Table | None
    sources: dict[str, str | None]
    # By the slug of a GPU's name. The empty one has what is said of a GPU that did not run this experiment.
    traits: dict[str, list[Trait]] = field(default_factory=dict)
    mistakes: dict[str, list[Mistake]] = field(default_factory=dict)


def _content(run: Run) -> str:
    return json.dumps([run.raw["device"], run.started, run.raw["cases"]])


def _run_table(entry: Json, run: Run) -> RunTable:
    cases = run.cases_of(entry["id"])
    headings, rows = readable_table(entry, cases)
    axes = headings[1 : headings.index("check")]
    reasons = defaultdict(list)
    for case, row in zip(cases, rows, strict=True):
        if not case.time:
            settings = (f"{name} = {value}" for name, value in zip(axes, row[1:], strict=False) if value)
            reasons[case.status, str(case.raw.get("reason"))].append(", ".join([case.variant, *settings]))
    summary = f"{conditions(cases)}; {run.queue} queue; driver {run.driver}; version {run.tool}; run of {run.started}"
    left_out = [(status, reason, names) for (status, reason), names in sorted(reasons.items())]
    table = (headings, rows)
    return RunTable(run.device, run.on_cpu, run.started, run.driver, summary, run.caveats, table, left_out)


def _build(entry: Json, roots: list[Path], shader_folders: list[Path]) -> Section:
    folders = [root / file_name(entry["id"]) for root in roots]
    # A copy of a run is not a second run.
    found = {_content(run): run for folder in folders for run in archived_runs(folder) if run.cases_of(entry["id"])}
    runs = list(found.values())
    shown = runs_to_show(runs)
    readmes = [folder / "README.md" for folder in folders if (folder / "README.md").is_file()]
    section = Section(
        entry,
        readmes[0].read_text("utf-8-sig", "replace") if readmes else "",
        charts_of(entry, shown, [folder / "results" for folder in folders]),
        [_run_table(entry, run) for run in shown],
        claim_table(entry, shown),
        digest_table(entry["id"], runs) if runs and compares_bits(entry) else None,
        sources_of(entry, shown, shader_folders),
    )
    for name, run in [("", None), *((slug(run.device), run) for run in shown if not run.on_cpu)]:
        section.traits[name], section.mistakes[name] = traits_of(entry, run), mistakes_of(entry, run)
    return section


def build_section(entry: Json, roots: list[Path], shader_folders: list[Path]) -> Section:
    try:
        return _build(entry, roots, shader_folders)
    except (KeyError, TypeError) as error:
        raise InputError(
            f"the manifest entry {entry['id']} is damaged ({error!r}); the executable's --list names the place"
        ) from error

"""What the window shows of a manifest and of its experiments' files."""

from dataclasses import dataclass
from pathlib import Path

from ..charts import linked_charts
from ..files import BUNDLED_EXPERIMENTS, DEFAULT_MANIFEST, Json, file_name
from ..manifest import load_manifest
from ..runs import CPU_NOTE, Run, runs_of, runs_to_show
from ..tables import readable_table


@dataclass(frozen=True)
class Experiment:
    id: str
    track: str
    title: str
    question: str
    enabled: bool
    entry: Json

    def matches(self, search: str) -> bool:
        text = f"{self.id} {self.track} {self.title} {self.question}".casefold()
        return all(word in text for word in search.casefold().split())


@dataclass(frozen=True)
class Catalogue:
    manifest: Path
    experiments: list[Experiment]

    def folders(self, experiment: Experiment, root: Path) -> list[Path]:
        """Where its results may be: under the root, then among the bundled ones."""
        roots = [root, BUNDLED_EXPERIMENTS] if self.manifest == DEFAULT_MANIFEST else [root]
        return [each / file_name(experiment.id) for each in dict.fromkeys(roots)]


@dataclass(frozen=True)
class Table:
    caption: str
    headings: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class Results:
    charts: list[Path]
    tables: list[Table]
    warnings: list[str]


def load_catalogue(manifest: Path) -> Catalogue:
    experiments = [
        Experiment(
            id=identifier,
            track=entry.get("track") or "other",
            title=entry.get("title", ""),
            question=entry.get("question", ""),
            enabled=entry.get("enabled", True),
            entry=entry,
        )
        for identifier, entry in load_manifest(manifest).entries.items()
    ]
    return Catalogue(manifest.absolute(), experiments)


def _when(run: Run) -> str:
    return run.started[:16].replace("T", " ")


def last_run(experiment: Experiment, folders: list[Path]) -> str:
    run = max(runs_of(experiment.id, folders), key=lambda run: run.started, default=None)
    return f"{_when(run)}, {run.device}" if run else "never"


def _table(experiment: Experiment, run: Run) -> Table:
    caption = ", ".join([run.device, f"{_when(run)} UTC", *run.caveats]) + (f". {CPU_NOTE}" if run.on_cpu else "")
    return Table(caption, *readable_table(experiment.entry, run.cases_of(experiment.id)))


def load_results(experiment: Experiment, folders: list[Path]) -> Results:
    """The tables are those of results.md, after the newest run's even if that is narrowed or was stopped."""
    warnings: list[str] = []
    runs = runs_of(experiment.id, folders, warnings.append)
    newest = sorted(runs, key=lambda run: (run.started, run.path.name))[-1:]
    tables = [_table(experiment, run) for run in dict.fromkeys(newest + runs_to_show(runs))]
    return Results(next(filter(None, map(linked_charts, folders)), []), tables, warnings)

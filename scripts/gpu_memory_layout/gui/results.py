"""Reads what the window shows of an experiment or of a user's shader. Nothing here touches Tk."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..charts import charts_of
from ..files import SHADERS, InputError, Json, slug
from ..lessons.parts import Part, lesson_parts
from ..lessons.traces import TRACE_FILE
from ..report.explained import ExplainedRun, explained_runs
from ..report.sources import MOST_BYTES, sources_of
from ..runs import Run, load_run, runs_of, runs_to_show
from .catalogue import Catalogue, Experiment

_DRAWING = threading.Lock()  # matplotlib's settings are global


@dataclass(frozen=True)
class Results:
    entry: Json = field(default_factory=dict)
    folders: list[Path] = field(default_factory=list)  # none for a user's shader
    runs: list[tuple[str, Run]] = field(default_factory=list)  # each after its caption
    lesson: list[Part] = field(default_factory=list)
    sources: dict[str, str | None] = field(default_factory=dict)
    output: str = ""  # the executable's
    warnings: list[str] = field(default_factory=list)
    is_loading: bool = False


@dataclass(frozen=True)
class RunDetails:
    charts: dict[str, bytes] = field(default_factory=dict)  # by the name that a lesson knows
    explained: ExplainedRun | None = None
    explains_the_lesson: bool = False
    is_loading: bool = False


def _caption(run: Run, *remarks: str) -> str:
    return ", ".join([run.device, f"{run.started[:16].replace('T', ' ')} UTC", *run.caveats, *remarks])


def _ordered(runs: list[Run], folders: list[Path]) -> list[tuple[str, Run]]:
    """The newest run under the root comes first, even if it is narrowed or was stopped. Then come those that
    results.md shows, and the bundled ones last."""
    own = [run for run in runs if run.path.is_relative_to(folders[0])]
    newest = sorted(own, key=lambda run: (run.started, run.path.name))[-1:]
    bundled = runs_to_show(run for run in runs if run not in own)
    shown = [(_caption(run), run) for run in dict.fromkeys(newest + runs_to_show(own))]
    return shown + [(_caption(run, "bundled"), run) for run in bundled]


def last_run(experiment: Experiment, folders: list[Path]) -> str:
    return next((caption for caption, _ in _ordered(runs_of(experiment.id, folders), folders)), "never")


def experiment_results(catalogue: Catalogue, experiment: Experiment, root: Path) -> Results:
    warnings: list[str] = []
    entry, folders = experiment.entry, catalogue.folders(experiment, root)
    runs = _ordered(runs_of(experiment.id, folders, warnings.append), folders)
    sources = sources_of(entry, [run for _, run in runs], [catalogue.shader_folder, catalogue.manifest.parent, SHADERS])
    return Results(entry, folders, runs, lesson_parts(entry, folders), sources, warnings=warnings)


def shader_results(shader: Path, run_file: Path | None, output: str) -> Results:
    is_text = shader.is_file() and shader.suffix.lower() != ".spv" and shader.stat().st_size <= MOST_BYTES
    sources = {shader.name: shader.read_text("utf-8-sig", "replace") if is_text else None}
    if not run_file or not run_file.is_file():
        return Results(sources=sources, output=output)
    run = load_run(run_file)
    return Results(next(iter(run.entries.values())), [], [(_caption(run), run)], sources=sources, output=output)


def _charts(results: Results, run: Run) -> dict[str, bytes]:
    """With the other GPUs behind a GPU's. A stored chart is used only if it is of these very runs."""
    others = runs_to_show(each for _, each in results.runs if each.device != run.device and not each.on_cpu)
    stored = [folder / "results" for folder in results.folders]
    with _DRAWING:
        charts = charts_of(results.entry, [run] if run.on_cpu else [run, *others], stored)
    own = (chart for chart in charts if chart.device == run.device)
    return {chart.file.replace(f".{slug(run.device)}.png", ".png"): chart.png for chart in own}


def details_of(results: Results, run: Run | None) -> RunDetails:
    if not results.entry:
        return RunDetails()
    identifier = results.entry["id"]
    explained = explained_runs(identifier, [run] if run else [])
    traces = [path for folder in results.folders if not explained and (path := folder / TRACE_FILE).is_file()][:1]
    with suppress(InputError):  # the lesson says what is wrong with its trace
        explained += explained_runs(identifier, list(map(load_run, traces)))
    return RunDetails(
        _charts(results, run) if run and results.folders else {},
        next(iter(explained), None),
        bool(traces),
    )

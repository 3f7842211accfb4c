"""Turns archived runs into CSV, charts and results.md, and the manifest into plan.md."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from .archive import archive_abandoned
from .charts import charts_of, linked_charts
from .files import (
    BUNDLED_EXPERIMENTS,
    DEFAULT_MANIFEST,
    InputError,
    Json,
    add_place_options,
    file_name,
    warn,
    write_if_changed,
)
from .manifest import choose, load_manifest
from .pages import index_page, plan_page, results_page
from .runs import Run, archived_runs, load_run, runs_of, runs_to_show
from .tables import to_csv


def generate(entry: Json, root: Path, given: Run | None) -> Path | None:
    """Gives results.md, or None without a run."""
    folder = root / file_name(entry["id"])
    runs = [given] * bool(given.cases_of(entry["id"])) if given else runs_of(entry["id"], [folder])
    if runs or folder.is_dir():
        write_if_changed(folder / "plan.md", plan_page(entry).encode())
    if not runs:
        return None
    shown, page = runs_to_show(runs), folder / "results.md"
    charts = charts_of(entry, shown, [folder / "results"])
    for chart in charts:
        write_if_changed(folder / "results" / chart.file, chart.png)
    for outdated in linked_charts(folder):
        if outdated.name not in {chart.file for chart in charts}:
            outdated.unlink(missing_ok=True)
    write_if_changed(folder / "results" / "cases.csv", to_csv(shown, entry["id"]))
    write_if_changed(page, results_page(entry, shown, runs, charts).encode())
    return page


def known_entries(listed: dict[str, Json], root: Path, given: Run | None) -> dict[str, Json]:
    """The manifest steers the charts. A run carries its own entries for experiments that the manifest lacks."""
    folders = {file_name(identifier) for identifier in listed}
    others = [run for folder in sorted(root.glob("*/")) if folder.name not in folders for run in archived_runs(folder)]
    runs = [given] if given else sorted(others, key=lambda run: run.started)
    return {**{name: entry for run in runs for name, entry in run.entries.items()}, **listed}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--experiment", action="append", help="as for the executable (default: all)")
    parser.add_argument("--run", type=Path, help="show this run instead of the archived ones")
    add_place_options(parser)
    return parser


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    given = load_run(options.run) if options.run else None
    listed = load_manifest(options.manifest).entries
    archive_abandoned(options.root)
    entries = choose(known_entries(listed, options.root, given), options.experiment or ["*"])
    work = partial(generate, root=options.root, given=given)
    if len(entries) == 1:
        pages = [work(entries[0])]
    else:
        with ProcessPoolExecutor() as pool:
            pages = list(pool.map(work, entries))
    for page in filter(None, pages):
        print(page)
    if options.root == BUNDLED_EXPERIMENTS and options.manifest == DEFAULT_MANIFEST:
        write_if_changed(options.root / "README.md", index_page(list(listed.values())).encode())
    missing = ", ".join(entry["id"] for entry, page in zip(entries, pages, strict=True) if not page)
    if not any(pages):
        raise InputError(
            f"{options.run or options.root} has no run of {missing}; collect one with run_experiment_data_collection.py"
        )
    if missing and options.experiment:
        warn(f"there is no run of {missing}")
    return 0

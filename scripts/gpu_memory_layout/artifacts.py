"""Turns archived runs into CSV, charts and results.md, and the manifest into plan.md. Fills the lessons."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from .answers import unknown_names
from .archive import archive_abandoned
from .charts import charts_of, linked_charts
from .destinations import is_users, write_if_changed
from .files import (
    BUNDLED_EXPERIMENTS,
    DEFAULT_MANIFEST,
    InputError,
    Json,
    add_place_options,
    file_name,
    warn,
)
from .lessons.readme import PICTURES, filled_readme
from .manifest import choose, load_manifest
from .pages import index_page, plan_page, results_page
from .runs import Run, archived_runs, load_run, runs_of, runs_to_show
from .tables import to_csv


@dataclass
class Outcome:
    page: Path | None = None  # results.md, once it is written
    has_run: bool = False
    in_the_way: list[Path] = field(default_factory=list)

    def write(self, path: Path, content: bytes) -> bool:
        if is_users(path):
            self.in_the_way.append(path)
            return False
        write_if_changed(path, content)
        return True


def _fill_lesson(entry: Json, folder: Path, outcome: Outcome) -> None:
    """Of a README, only what stands inside its blocks is the generator's."""
    try:
        readme = filled_readme(entry, folder)
    except InputError as error:
        warn(str(error))
        return
    for problem in dict.fromkeys(readme.problems):
        warn(f"{folder / 'README.md'}: {problem}")
    if not readme.has_blocks:
        return
    if "\ufffd" in readme.text:  # writing it back would lose the bytes that could not be read
        warn(f"{folder / 'README.md'} is left as it is: save it as UTF-8")
        return
    for name, picture in readme.pictures.items():
        outcome.write(folder / name, picture.encode())
    write_if_changed(folder / "README.md", readme.text.encode())
    for path in (folder / PICTURES).glob("*.svg"):
        if f"]({PICTURES}/{path.name})" not in readme.text and not is_users(path) and not path.is_symlink():
            path.unlink()


def generate(entry: Json, root: Path, given: Run | None) -> Outcome:
    folder = root / file_name(entry["id"])
    runs = [given] * bool(given.cases_of(entry["id"])) if given else runs_of(entry["id"], [folder])
    outcome = Outcome(has_run=bool(runs))
    if runs or folder.is_dir():
        outcome.write(folder / "plan.md", plan_page(entry).encode())
    _fill_lesson(entry, folder, outcome)
    if not runs:
        return outcome
    shown, results, page = runs_to_show(runs), folder / "results", folder / "results.md"
    whole = [run for run in shown if not run.caveats and not run.on_cpu]  # other runs may lack an axis
    if whole and (unknown := unknown_names(entry, whole)):
        warn(f"{entry['id']}: a chart's answer names {', '.join(unknown)}, which is neither a variant nor an axis")
    users_pictures = [path for path in results.glob("*.png") if is_users(path)]
    charts = charts_of(entry, shown, [results], [path.stem for path in users_pictures])
    for chart in charts:
        outcome.write(results / chart.file, chart.png)
    outcome.write(results / "cases.csv", to_csv(shown, entry["id"]))
    outdated = set(linked_charts(folder)) - {*users_pictures, *(results / chart.file for chart in charts)}
    if outcome.write(page, results_page(entry, shown, runs, charts).encode()):
        outcome.page = page
        for path in outdated:
            if path.is_file() and not path.is_symlink():
                path.unlink(missing_ok=True)
    return outcome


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
    parser.add_argument("--lessons", action="store_true", help="only fill the generated blocks of the READMEs")
    add_place_options(parser)
    return parser


def _report_left_alone(outcomes: list[Outcome]) -> None:
    if in_the_way := ", ".join(str(path) for each in outcomes for path in each.in_the_way):
        raise OSError(f"left alone, since the generator did not make them: {in_the_way}; rename them and run it again")


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    given = load_run(options.run) if options.run else None
    listed = load_manifest(options.manifest).entries
    if options.lessons:
        lessons = Outcome()
        for entry in choose(listed, options.experiment or ["*"]):
            _fill_lesson(entry, options.root / file_name(entry["id"]), lessons)
        _report_left_alone([lessons])
        return 0
    archive_abandoned(options.root)
    entries = choose(known_entries(listed, options.root, given), options.experiment or ["*"])
    work = partial(generate, root=options.root, given=given)
    if len(entries) == 1:
        outcomes = [work(entries[0])]
    else:
        with ProcessPoolExecutor() as pool:
            outcomes = list(pool.map(work, entries))
    for page in filter(None, (each.page for each in outcomes)):
        print(page)
    missing = ", ".join(entry["id"] for entry, each in zip(entries, outcomes, strict=True) if not each.has_run)
    index = Outcome()
    if options.root == BUNDLED_EXPERIMENTS and options.manifest == DEFAULT_MANIFEST:
        index.write(options.root / "README.md", index_page(list(listed.values())).encode())
    if not any(each.has_run for each in outcomes):
        raise InputError(
            f"{options.run or options.root} has no run of {missing}; collect one with run_experiment_data_collection.py"
        )
    if missing and options.experiment:
        warn(f"there is no run of {missing}")
    _report_left_alone([*outcomes, index])
    return 0

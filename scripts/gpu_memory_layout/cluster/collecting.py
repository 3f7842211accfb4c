"""gml collect --scheduler: each chosen experiment once on each model of GPU, archived as soon as it has ended."""

import argparse
import secrets
import sys
from contextlib import closing
from pathlib import Path

from distributed import Client

from ..api.errors import Error, UsageError
from ..api.progress import shown_progress
from ..api.worker import Worker
from ..archive import store_parts
from ..files import InputError, read_json
from .pool import Pool
from .remote import Parcel, Task
from .travel import Files, gather_files, list_inputs

WITH_LOCAL_FILES = ("--against", "--save-outputs", "--best-json", "--best-header", "--configurations")


def _parse(arguments: list[str]) -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(allow_abbrev=False, add_help=False)
    parser.add_argument("--experiment", action="append", default=[])
    parser.add_argument("--manifest", type=Path)
    parser.add_argument("--device")
    options, rest = parser.parse_known_args(arguments)
    for name in {word.split("=")[0] for word in rest}.intersection(WITH_LOCAL_FILES):
        raise InputError(f"{name} names a file of this machine, so it cannot go with --scheduler")
    if not options.experiment and not options.manifest:
        raise InputError("say what to run, as in --experiment 06 or --experiment all")
    return options, rest


def _prepare(worker: Worker, options: argparse.Namespace, rest: list[str]) -> tuple[Parcel, list[list[str]]]:
    """Also gives the selectors of each task."""
    manifest = [f"--manifest={options.manifest}"] if options.manifest else []
    selectors = [f"--experiment={each}" for each in options.experiment or ["all"]]
    with worker.turn() as scratch:
        inputs = list_inputs(worker, [*manifest, *selectors, *rest])
        files = gather_files(inputs, scratch) if manifest else Files()  # each worker has the built-in ones
    listed = inputs["experiments"]
    parcel = Parcel(secrets.token_hex(8), files, timeout=None)
    if manifest:
        parcel.manifest = files.place_of(options.manifest)
        files.note_places(read_json(options.manifest))
    # A variant or an axis need only be known to one of the experiments, and a selector cannot hold every name.
    narrowed = any(word.startswith(("--variant", "--axis")) for word in rest)
    together = narrowed or any(set(name) & set(",*?") for name in listed)
    return parcel, [selectors] if together else [[f"--experiment={name}"] for name in listed]


def _collect(client: Client, worker: Worker, arguments: list[str], root: Path, label: str, show_table: bool) -> int:
    options, rest = _parse(arguments)
    parcel, selectors = _prepare(worker, options, rest)
    pool = Pool(client, parcel, options.device)
    pool.waiting += [Task(model, [*each, *rest]) for model in pool.models for each in selectors]
    done, total, status = 0, len(pool.waiting), 0
    with shown_progress(True) as draw, closing(pool.outcomes(lambda: draw(done, total))) as outcomes:
        for task, outcome in outcomes:
            done += 1
            if isinstance(outcome, Error):
                complaints = [str(outcome)]
            else:
                print(*[outcome.table] * show_table, *store_parts(outcome.run, root, label), sep="\n", flush=True)
                failed = [case for case in outcome.run["cases"] if case["status"] == "failed"]
                complaints = [outcome.trouble, *(f"{case['variant']}: {case['reason']}" for case in failed[:1])]
            for complaint in filter(None, complaints):
                print(f"error: {task.model}, {task.arguments[0]}: {complaint}", file=sys.stderr)
                status = 1
    return status


def collect_on_cluster(
    address: str, worker: Worker, arguments: list[str], root: Path, label: str, show_table: bool
) -> int:
    _parse(arguments)  # before the wait for a connection
    try:
        with Client(address, set_as_default=False) as client:
            return _collect(client, worker, arguments, root, label, show_table)
    except UsageError as error:
        raise InputError(str(error)) from None
    except Error as error:
        raise OSError(str(error)) from None

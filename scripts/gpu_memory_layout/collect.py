"""Runs experiments and archives each one's raw JSON under <root>/<id>/runs/<device>/."""

import argparse
import importlib.util
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from .archive import archive, archive_abandoned, collection
from .binary import find_binary, warn_if_stale
from .destinations import is_stream, refuse_inputs
from .files import DEFAULT_MANIFEST, InputError, add_place_options, read_json, warn
from .launch import STOP_SIGNALS
from .lessons.traces import store_traces, tracing_manifest
from .manifest import load_manifest

OPTIONS_THAT_MEASURE_NOTHING = {"--list", "--device-info", "--version", "--profile", "--verify-only", "--list-inputs"}


def _execute(command: list[str], show_table: bool) -> int:
    with subprocess.Popen(command, stdout=None if show_table else subprocess.DEVNULL, close_fds=False) as process:

        def pass_on(_number: int, _frame: object) -> None:
            # Ctrl-C reaches the whole group, and a second SIGINT would end the executable before it has saved.
            if os.name != "nt":
                process.terminate()

        for number in STOP_SIGNALS:
            signal.signal(number, pass_on)
        status = process.wait()
    if status < 0:
        warn(f"the executable was ended by signal {-status}")
    return status if status >= 0 else 1


def _changed_at(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.is_file() else None


def _parser() -> argparse.ArgumentParser:
    epilog = "Every other option, such as --experiment, goes to the executable: see its --help."
    parser = argparse.ArgumentParser(description=__doc__, epilog=epilog, allow_abbrev=False)
    parser.add_argument(
        "--binary", type=Path, help="the executable (default: the installed one, or the newest Release build)"
    )
    parser.add_argument("--label", default="", help="added to the files' names")
    add_place_options(parser, manifest=False)
    parser.add_argument("--table", action="store_true", help="print the executable's table too")
    parser.add_argument("--output", help="also write the whole run here; - prints it")
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run once on each model of GPU of this Dask cluster, and archive here"
    )
    parser.add_argument(
        "--lessons",
        action="store_true",
        help="instead, explain the cases that the lessons show, and store each trace.json",
    )
    return parser


def _trace_lessons(options: argparse.Namespace, binary: Path, passed_on: list[str]) -> int:
    given = {each.partition("=")[0] for each in passed_on}
    if given & {*OPTIONS_THAT_MEASURE_NOTHING, "--manifest"} or options.output or options.scheduler or options.label:
        raise InputError(
            "--lessons measures the built-in lessons here: it takes no manifest, output, label or scheduler"
        )
    with tempfile.TemporaryDirectory() as scratch:
        manifest, run = Path(scratch, "lessons.json"), Path(scratch, "run.json")
        manifest.write_text(json.dumps(tracing_manifest(load_manifest(DEFAULT_MANIFEST), options.root)), "utf-8")
        chosen = [] if "--experiment" in given else ["--experiment", "all"]
        command = [str(binary), "--manifest", str(manifest), "--explain", *chosen, *passed_on, "--output", str(run)]
        status = _execute(command, options.table)
        if run.is_file():
            print(*store_traces(read_json(run), options.root), sep="\n")
    return status


def _collect_on_cluster(options: argparse.Namespace, binary: Path, passed_on: list[str]) -> int:
    if options.output or OPTIONS_THAT_MEASURE_NOTHING & set(passed_on):
        raise InputError("--scheduler archives a run for each model of GPU: it takes no --output, and only measures")
    if not importlib.util.find_spec("distributed"):
        raise InputError("--scheduler needs Dask: pip install distributed, or this package's extra 'cluster'")
    from .api.worker import Worker
    from .cluster.collecting import collect_on_cluster

    return collect_on_cluster(options.scheduler, Worker(binary), passed_on, options.root, options.label, options.table)


def main(arguments: list[str]) -> int:
    options, passed_on = _parser().parse_known_args(arguments)
    binary = (options.binary or find_binary()).absolute()
    if not binary.is_file():
        raise InputError(f"there is no executable at {binary}")
    if not options.binary:
        print(f"Using {binary}", file=sys.stderr)
    warn_if_stale(binary)
    if options.lessons:
        return _trace_lessons(options, binary, passed_on)
    if options.scheduler:
        return _collect_on_cluster(options, binary, passed_on)
    if options.output:  # the executable guards its own inputs
        refuse_inputs(Path(options.output), [("the executable", binary)])
    if OPTIONS_THAT_MEASURE_NOTHING & set(passed_on):
        return subprocess.call([binary, *passed_on, *(["--output", options.output] if options.output else [])])
    archive_abandoned(options.root)
    prints_json = options.output == "-"
    show_table = (options.table or "--verbose-progress" in passed_on) and not prints_json
    output = Path(options.output) if options.output and not prints_json else None
    stream = output if output and is_stream(output) else None
    with collection(options.root, options.label) as scratch:
        whole_run = output if output and not stream else scratch
        before = _changed_at(whole_run)
        status = _execute([str(binary), *passed_on, "--output", str(whole_run)], show_table)
        if _changed_at(whole_run) in (None, before):
            return status
        paths = archive(whole_run, options.root, options.label)
        content = whole_run.read_bytes()
    print(*paths, sep="\n", file=sys.stderr if prints_json else sys.stdout)
    if prints_json:
        print(content.decode(errors="replace"))
    if stream:
        stream.write_bytes(content)
    return status

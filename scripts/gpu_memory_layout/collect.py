"""Runs experiments and archives each one's raw JSON under <root>/<id>/runs/<device>/."""

import argparse
import itertools
import json
import os
import signal
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from .binary import find_binary, warn_if_stale
from .files import DEFAULT_ROOT, InputError, Json, file_name, slug, warn, write_if_changed
from .launch import STOP_SIGNALS
from .runs import Run, load_run

OPTIONS_THAT_MEASURE_NOTHING = {"--list", "--device-info", "--version"}


def _execute(command: list[str], show_table: bool) -> int:
    with subprocess.Popen(command, stdout=None if show_table else subprocess.DEVNULL) as process:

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


def _one_case_a_line(run: Json) -> str:
    def member(key: str) -> str:
        if key == "cases":
            return '"cases": [\n' + ",\n".join(json.dumps(case, separators=(",", ":")) for case in run[key]) + "\n]"
        return f"{json.dumps(key)}: {json.dumps(run[key])}"

    return "{\n" + ",\n".join(map(member, run)) + "\n}\n"


def _claim_name(folder: Path, started: datetime, label: str | None) -> Path:
    """Creates an empty file, named by the first free second."""
    folder.mkdir(parents=True, exist_ok=True)
    for seconds in itertools.count():
        stamp = f"{started + timedelta(seconds=seconds):%Y%m%dT%H%M%SZ}"
        path = folder / f"{stamp}{'_' + file_name(label) if label else ''}.json"
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        break
    return path


def archive(run: Run, root: Path, label: str | None) -> list[Path]:
    paths = []
    started = datetime.strptime(run.started, "%Y-%m-%dT%H:%M:%SZ")
    for identifier, entry in run.entries.items():
        whole = identifier not in run.raw.get("unfinished", [] if run.raw["complete"] else run.entries)
        cases = [case.raw for case in run.cases_of(identifier)]
        part = {
            **run.raw,
            "complete": whole,
            "unfinished": [] if whole else [identifier],
            **({"label": label} if label else {}),
            "experiments": [entry],
            "cases": cases,
        }
        paths.append(_claim_name(root / file_name(identifier) / "runs" / slug(run.device), started, label))
        write_if_changed(paths[-1], _one_case_a_line(part).encode())
    return paths


def _parser() -> argparse.ArgumentParser:
    epilog = "Every other option, such as --experiment, goes to the executable: see its --help."
    parser = argparse.ArgumentParser(description=__doc__, epilog=epilog, allow_abbrev=False)
    parser.add_argument(
        "--binary", type=Path, help="the executable (default: the installed one, or the newest Release build)"
    )
    parser.add_argument("--label", help="added to the files' names")
    parser.add_argument("--root", type=Path, default=DEFAULT_ROOT, help="stands in for experiments/")
    parser.add_argument("--table", action="store_true", help="print the executable's table too")
    parser.add_argument("--output", help="also write the whole run here; - prints it")
    return parser


def main(arguments: list[str]) -> int:
    options, passed_on = _parser().parse_known_args(arguments)
    binary = (options.binary or find_binary()).absolute()
    if not binary.is_file():
        raise InputError(f"there is no executable at {binary}")
    if not options.binary:
        print(f"Using {binary}", file=sys.stderr)
    warn_if_stale(binary)
    if OPTIONS_THAT_MEASURE_NOTHING & set(passed_on):
        return subprocess.call([binary, *passed_on])
    prints_json = options.output == "-"
    options.root.mkdir(parents=True, exist_ok=True)
    # Not a temporary folder: if archiving fails, the run must stay.
    folder = Path(tempfile.mkdtemp(prefix="collecting-", dir=options.root))
    scratch = folder / "run.json"
    whole_run = Path(options.output) if options.output and not prints_json else scratch
    before = whole_run.stat().st_mtime_ns if whole_run.is_file() else None
    show_table = (options.table or "--verbose-progress" in passed_on) and not prints_json
    status = _execute([str(binary), *passed_on, "--output", str(whole_run)], show_table)
    if whole_run.is_file() and whole_run.stat().st_mtime_ns != before:
        try:
            paths = archive(load_run(whole_run), options.root, options.label)
        except OSError as error:
            raise OSError(f"cannot archive the run, which is kept in {whole_run}: {error}") from error
        print(*paths, sep="\n", file=sys.stderr if prints_json else sys.stdout)
        if prints_json:
            print(whole_run.read_text("utf-8"))
    scratch.unlink(missing_ok=True)
    if not any(folder.iterdir()):
        folder.rmdir()
    return status

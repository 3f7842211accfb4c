"""The ways into a command: a script, `gml` and the installed executable. They need only the standard library."""

import argparse
import importlib
import io
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from .binary import find_binary
from .files import DATA, InputError

COMMANDS = {
    "collect": "run experiments and archive the runs",
    "artifacts": "turn runs into tables and charts",
    "compare": "tell what changed between two runs",
    "report": "write one HTML file of all runs",
    "gui": "open the window",
}
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


def _become(program: Path, arguments: list[str]) -> NoReturn:
    if os.name != "nt":
        os.execv(program, [str(program), *arguments])
    # On Windows exec would return to the shell at once. Ctrl-C reaches the child too, which needs time to save.
    for number in STOP_SIGNALS:
        signal.signal(number, lambda _number, _frame: None)
    sys.exit(subprocess.call([program, *arguments]))


def _run(command: str, arguments: list[str]) -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe's code page, or the C locale, cannot hold every name
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        sys.exit(importlib.import_module(f"{__package__}.{command}").main(arguments))
    except ModuleNotFoundError as error:
        print(f"error: {error}; run scripts/setup.sh or install scripts/requirements.txt", file=sys.stderr)
        sys.exit(1)
    except (InputError, OSError, UnicodeEncodeError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except KeyboardInterrupt:
        sys.exit(130)


def launch(command: str) -> NoReturn:
    """For a script: runs the command inside the checkout's .venv, if there is one."""
    venv = DATA / ".venv"
    python = venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if python.exists() and not venv.samefile(sys.prefix):
        _become(python, sys.argv)
    _run(command, sys.argv[1:])


def gml() -> NoReturn:
    parser = argparse.ArgumentParser(prog="gml", epilog="gml COMMAND --help tells a command's options.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        commands.add_parser(name, help=purpose)
    command = parser.parse_args(sys.argv[1:2]).command
    sys.argv[0] = f"gml {command}"  # for the command's own usage line
    _run(command, sys.argv[2:])


def executable() -> NoReturn:
    _become(find_binary(), sys.argv[1:])

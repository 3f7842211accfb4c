"""Starts a command, inside the checkout's .venv if there is one. It needs nothing but the standard library."""

import importlib
import os
import subprocess
import sys

from .files import DATA, InputError


def _enter_venv() -> None:
    venv = DATA / ".venv"
    python = venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists() or venv.samefile(sys.prefix):
        return
    if os.name == "nt":  # exec there would return to the shell at once
        sys.exit(subprocess.call([python, *sys.argv]))
    os.execv(python, [str(python), *sys.argv])


def launch(command: str) -> None:
    _enter_venv()
    try:
        sys.exit(importlib.import_module(f"{__package__}.{command}").main(sys.argv[1:]))
    except ModuleNotFoundError as error:
        print(f"error: {error}; run scripts/setup.sh or install scripts/requirements.txt", file=sys.stderr)
        sys.exit(1)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except KeyboardInterrupt:
        sys.exit(130)

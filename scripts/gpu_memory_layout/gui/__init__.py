"""Opens a window to run and read the experiments, and to measure, explain and tune a shader of your own."""

import argparse
import signal
import sys
from pathlib import Path

from ..files import add_place_options
from ..launch import STOP_SIGNALS
from .catalogue import load_catalogue
from .commands import DEFAULT_REPORT


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add_place_options(parser)
    parser.add_argument(
        "--report", type=Path, default=DEFAULT_REPORT, help="the report's file (default: out/report.html)"
    )
    return parser


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    catalogue = load_catalogue(options.manifest)
    try:
        import tkinter
    except ImportError:
        print("error: this Python has no Tk; install python3-tk (Debian) or python-tk (Homebrew)", file=sys.stderr)
        return 1
    from .window import Window

    try:
        top = tkinter.Tk(className="gpu-memory-layout")
    except tkinter.TclError as error:
        reason = str(error).splitlines()[0]
        print(f"error: cannot open a window ({reason}); the other commands need no display", file=sys.stderr)
        return 1
    window = Window(top, catalogue, options.root.absolute(), options.report.absolute())
    for number in STOP_SIGNALS:
        signal.signal(number, lambda _number, _frame: window.close())
    top.mainloop()
    return 0

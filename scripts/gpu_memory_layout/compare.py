"""Says which cases got faster or slower between two runs.

Exit status: 1 if a case is slower, failed, no longer runs or vanished, a run is incomplete, or an output changed that
nothing vouches for; 2 on unreadable input, or when the runs cannot be judged; else 0.
"""

import argparse
import json
import math
import re
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from .comparison import Change, Comparison, Rules, compare
from .files import warn
from .markdown import as_markdown_text, markdown_table
from .quantities import format_time
from .runs import load_run

HEADINGS = ["case", "verdict", "old", "new", "time", "95% interval", "note"]


def _percent(ratio: float) -> str:
    return f"{ratio - 1:+.1%}"


def _row(change: Change) -> list[str]:
    times = [format_time(ns) if ns else "" for ns in (change.old_ns, change.new_ns)]
    ratio = _percent(change.time_ratio) if change.time_ratio else ""
    return [change.case, change.verdict, *times, ratio, " to ".join(map(_percent, change.ci95 or ())), change.note]


def _remarks(comparison: Comparison) -> list[str]:
    outputs = [
        f"{'integer output' if each.integers else 'output'} changed: {each.output} of {each.case}; {each.why}"
        for each in comparison.outputs
    ]
    counts = Counter(change.verdict for change in comparison.changes)
    failures = [f"fails the gate: {failure}" for failure in comparison.failures]
    return [*comparison.differences, *outputs, *failures, ", ".join(f"{n} {verdict}" for verdict, n in counts.items())]


def as_text(comparison: Comparison) -> str:
    rows = [HEADINGS, *map(_row, comparison.changes)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    # A run's text must not steer the terminal.
    return "\n".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", "?", line) for line in [*lines, "", *_remarks(comparison)])


def as_markdown(comparison: Comparison) -> str:
    table = markdown_table(HEADINGS, list(map(_row, comparison.changes)))
    return "\n".join([table, "", *(f"- {as_markdown_text(remark)}" for remark in _remarks(comparison))])


def as_json(comparison: Comparison) -> str:
    return json.dumps({**asdict(comparison), "exit_status": comparison.exit_status}, indent=1)


def _threshold(text: str) -> float:
    percent = float(text.removesuffix("%"))
    if not 0 < percent < math.inf:
        raise ValueError
    return percent / 100


def main(arguments: list[str]) -> int:
    formats = {"text": as_text, "markdown": as_markdown, "json": as_json}
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("--threshold", type=_threshold, default="3", metavar="PERCENT", help="default: 3")
    parser.add_argument("--format", choices=formats, default="text")
    parser.add_argument("--accept-vanished", action="store_true", help="pass though cases of the old run are gone")
    parser.add_argument(
        "--accept-changed-outputs", action="store_true", help="pass though outputs changed that nothing vouches for"
    )
    options = parser.parse_args(arguments)
    rules = Rules(options.threshold, options.accept_vanished, options.accept_changed_outputs)
    comparison = compare(load_run(options.old), load_run(options.new), rules)
    print(formats[options.format](comparison))
    if comparison.cannot_judge:
        warn(comparison.cannot_judge)
    return comparison.exit_status

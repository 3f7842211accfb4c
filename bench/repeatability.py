#!/usr/bin/env python3
"""Tells how well two runs of the same cases agree, and whether their intervals said so."""

import argparse
import json
from pathlib import Path
from statistics import mean, median
from typing import Any

Json = dict[str, Any]


def timed_cases(path: Path) -> dict[str, Json]:
    cases = json.loads(path.read_text("utf-8"))["cases"]
    return {
        json.dumps([each["experiment"], each["variant"], each["params"]]): each for each in cases if each["ci95_ns"]
    }


def row(kind: str, pairs: list[tuple[Json, Json]]) -> str:
    overlap = mean(a["ci95_ns"][0] <= b["ci95_ns"][1] and b["ci95_ns"][0] <= a["ci95_ns"][1] for a, b in pairs)
    width = median((each["ci95_ns"][1] - each["ci95_ns"][0]) / 2 / each["median_ns"] for pair in pairs for each in pair)
    agree = mean(abs(a["median_ns"] / b["median_ns"] - 1) <= 0.01 for a, b in pairs if a["median_ns"] > 20e3)
    return f"| {kind} | {len(pairs)} | {overlap:.1%} | {width:.2%} | {agree:.1%} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs=2)
    first, second = map(timed_cases, parser.parse_args().runs)
    pairs = [(case, second[key]) for key, case in first.items() if key in second]
    print("| cases | count | intervals overlap | median half-width | within 1%, of those over 20 µs |")
    print("|---|--:|--:|--:|--:|")
    for kind, on_host in (("on the device alone", False), ("that depend on the host", True)):
        if chosen := [(a, b) for a, b in pairs if (a["depends_on_host"] or b["depends_on_host"]) == on_host]:
            print(row(kind, chosen))


if __name__ == "__main__":
    main()

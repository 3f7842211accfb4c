#!/usr/bin/env python3
"""Counts how often --against calls an identical shader slower, and one with 2% more work, at 64 MiB and 1 GiB."""

import argparse
import json
import subprocess
import time
from collections import Counter, defaultdict
from pathlib import Path

BENCH = Path(__file__).resolve().parent


def try_pairs(binary: Path, new: str, pairs: int) -> None:
    manifests = ["--manifest", str(BENCH / "gate" / f"{new}.json"), "--against", str(BENCH / "gate" / "plain.json")]
    verdicts: dict[int, Counter[str]] = defaultdict(Counter)
    ratios = defaultdict(list)
    longest = 0.0
    for _ in range(pairs):
        start = time.monotonic()
        done = subprocess.run(
            [binary, *manifests, "--threshold", "1", "--output", "-"], capture_output=True, check=False
        )
        longest = max(longest, time.monotonic() - start)
        for change in json.loads(done.stdout)["against"]["changes"]:
            size = change["params"]["size_bytes"] >> 20
            verdicts[size][change["verdict"]] += 1
            ratios[size].append(change["time_ratio"] - 1)
    for size, counts in verdicts.items():
        told = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
        spread = f"{min(ratios[size]):+.2%} to {max(ratios[size]):+.2%}"
        print(f"| {new} | {size} MiB | {told} | {spread} | {longest:.2f} s |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=BENCH.parent / "build/release/gpu_memory_layout_experiments")
    parser.add_argument("--identical", type=int, default=100, metavar="PAIRS")
    parser.add_argument("--slower", type=int, default=20, metavar="PAIRS")
    options = parser.parse_args()
    print("| new version | size | verdicts | change in time | longest command, for both sizes |\n|---|--:|---|---|--:|")
    try_pairs(options.binary, "plain", options.identical)
    try_pairs(options.binary, "more_work", options.slower)


if __name__ == "__main__":
    main()

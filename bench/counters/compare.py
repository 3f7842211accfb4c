#!/usr/bin/env python3
"""Sets the figures of --explain beside Nsight Compute's counters, and says which of its goals it meets."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

from counters import HERE, Json, profile, read_counters
from verdicts import Row, against_counters, against_lavapipe, kernel_table, phase_cost, predicted_times

CHECKOUT = HERE.parent.parent
KERNELS = ["--manifest", str(HERE / "manifest.json")]
EXPERIMENTS = "04,05,06,07,08,09,10,11,12,13,26,29,33"
GPU, LAVAPIPE = ["--device", "NVIDIA"], ["--device", "llvmpipe"]
ONCE = ["--iterations", "1", "--warmup", "0", "--clock-guard", "off"]
# Buffers of SIDE by SIDE words: 2048 makes 16 MiB, and 16384 makes 1 GiB.
AT_16_MIB, AT_64_MIB, AT_1_GIB = (["--axis", f"SIDE={side}"] for side in (2048, 4096, 16384))
RUNS = {
    "kernels": [*GPU, *KERNELS, "--explain", "--iterations", "5"],
    "experiments": [*GPU, "--experiment", EXPERIMENTS, "--explain", "--iterations", "5"],
    "large": [*GPU, *KERNELS, *AT_1_GIB, *ONCE, "--explain"],
    "checked": [*GPU, *KERNELS, *AT_64_MIB, *ONCE, "--axis", "cache=cold,warm"],
    "small": [*GPU, *KERNELS, *AT_16_MIB, *ONCE, "--explain"],
    "lavapipe": [*LAVAPIPE, *KERNELS, *AT_16_MIB, *ONCE, "--explain"],
}
STEPS = ["kernels", "counters", *list(RUNS)[1:]]


def take(step: str, binary: Path, folder: Path) -> None:
    print(f"{step} ...", file=sys.stderr)
    if step == "counters":
        run = load(folder, "kernels") or sys.exit("error: the step 'counters' needs the step 'kernels' first")
        (folder / "counters.csv").write_text(profile(run), "utf-8")
        return
    log = folder / f"{step}.log"
    command = [str(binary), *RUNS[step], "--verbose-progress", "--output", str(folder / f"{step}.json")]
    with log.open("wb") as messages:
        if subprocess.run(command, stdout=subprocess.DEVNULL, stderr=messages, check=False).returncode != 0:
            sys.exit(f"error: the step '{step}' failed; see {log}")


def text_of(path: Path) -> str:
    return path.read_text("utf-8") if path.is_file() else ""


def load(folder: Path, step: str) -> Json:
    run: Json = json.loads(text_of(folder / f"{step}.json") or "{}")
    if run and not run["complete"]:
        sys.exit(f"error: the step '{step}' did not finish; take it again")
    return run


def phase_times(folder: Path, step: str, phase: str) -> list[float]:
    """The seconds that --verbose-progress gives for it, case by case."""
    seconds = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}
    found = re.findall(rf"^  {phase} +([\d.]+) (\w+)$", text_of(folder / f"{step}.log"), re.MULTILINE)
    return [float(time) * seconds[unit] for time, unit in found]


def explaining_times(folder: Path, step: str) -> list[tuple[Json, float]]:
    """Without the device's rates, which the first case measures for the whole run."""
    times = phase_times(folder, step, "explain")
    for once in phase_times(folder, step, "rates"):
        times[0] -= once
    return list(zip(load(folder, step).get("cases", []), times, strict=True))


def checking_times(folder: Path) -> list[tuple[Json, float]]:
    """All of the verification, not just its bounds. Each warm case finds its shaders compiled by the cold one."""
    timed = zip(load(folder, "checked").get("cases", []), phase_times(folder, "checked", "verify"), strict=True)
    return [(case, time) for case, time in timed if case["params"]["cache"] == "warm"]


def print_tables(folder: Path) -> list[Row]:
    kernels, experiments, small, lavapipe = (
        load(folder, step).get("cases", []) for step in ("kernels", "experiments", "small", "lavapipe")
    )
    profiled = text_of(folder / "counters.csv")
    pairs = list(zip(kernels, read_counters(profiled), strict=True)) if profiled else []
    rows = [
        *against_counters(pairs),
        against_lavapipe(small, lavapipe),
        predicted_times("the kernels", kernels),
        predicted_times("experiments 04 to 13, 26, 29 and 33", experiments),
        phase_cost("`--explain` at 1 GiB on the GPU", explaining_times(folder, "large"), 0.3),
        phase_cost("`--explain` at 16 MiB on lavapipe", explaining_times(folder, "lavapipe"), 5),
        phase_cost("the default check at 64 MiB on the GPU", checking_times(folder), 0.01),
    ]
    if pairs:
        print(f"{load(folder, 'kernels')['device']['name']}: ours / the counters'\n\n{kernel_table(pairs)}\n")
    print("| figure | goal | within it | the worst | verdict |\n|---|---|--:|---|---|")
    print("\n".join(row.text() for row in rows))
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    binary = CHECKOUT / "build" / "release" / "gpu_memory_layout_experiments"
    parser.add_argument("--binary", type=Path, default=binary, help="default: the release build")
    parser.add_argument(
        "--folder", type=Path, default=CHECKOUT / "build" / "counters", help="keeps each step's results"
    )
    parser.add_argument("--steps", nargs="*", choices=STEPS, default=STEPS, help="take only these anew; default: all")
    options = parser.parse_args()
    if options.steps and not options.binary.is_file():
        sys.exit(f"error: there is no {options.binary}; build the preset 'release', or give --binary")
    options.folder.mkdir(parents=True, exist_ok=True)
    for step in options.steps:
        take(step, options.binary.resolve(), options.folder)
    return int(any(row.verdict == "missed" for row in print_tables(options.folder)))


if __name__ == "__main__":
    sys.exit(main())

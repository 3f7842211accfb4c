#!/usr/bin/env python3
"""Times the tuned kernels beside CUDA's libraries, on one GPU in one go, and prints the ratios."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
CHECKOUT = BENCH.parent
BUILD = CHECKOUT / "build" / "cuda"
Json = dict[str, Any]


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, cwd=CHECKOUT, check=False)
    if done.returncode != 0:
        sys.exit(f"error: {command[0]} ended with status {done.returncode}")
    return done.stdout


def as_one_case(job: Json, index: int, entries: list[Json]) -> Json:
    """The job's experiment, narrowed to its variant and to one value on each axis that the job names."""
    entry = next(each for each in entries if each["id"] == job["experiment"])
    variant = next(each for each in entry["variants"] if each["name"] == job["variant"])
    axes = {**entry.get("axes", {}), **variant.get("axes", {}), "size_bytes": ["size"], "cache": ["cold"]}
    axes.update({name: [value] for name, value in job.get("axes", {}).items()})
    kept = {key: variant[key] for key in ("name", "shader", "defines") if key in variant}
    workload = variant.get("workload", entry.get("workload"))
    return {"id": str(index), "workload": workload, "size": job["size"], "axes": axes, "variants": [kept]}


def run_product(binary: Path, jobs: list[Json], device: str) -> list[Json]:
    entries = json.loads((CHECKOUT / "config" / "experiment_manifest.json").read_text("utf-8"))["experiments"]
    experiments = [as_one_case(job, index, entries) for index, job in enumerate(jobs)]
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder) / "jobs.json"
        manifest.write_text(json.dumps({"shader_dir": str(CHECKOUT / "shaders"), "experiments": experiments}), "utf-8")
        options = ["--device", device, "--iterations", "21", "--output", "-"]
        cases: list[Json] = json.loads(output_of(binary, "--manifest", manifest, *options))["cases"]
    if len(cases) != len(jobs):
        sys.exit("error: a job must name one value for each axis of its experiment")
    if any(case["params"]["size_bytes"] != job["size"] for case, job in zip(cases, jobs, strict=True)):
        sys.exit("error: the device has too little memory for the jobs' sizes")
    return cases


def table_row(job: Json, case: Json, peer: Json) -> str:
    if case["status"] != "ok":
        return f"| {job['name']} | {peer['peer']} | | | {case['status']}: {case['reason']} |"
    warnings = "".join(f" ({flag})" for flag in case["flags"] if flag != "cache_assisted")
    times = f"{peer['median_ns'] / 1e3:.1f} | {case['median_ns'] / 1e3:.1f}"
    return f"| {job['name']} | {peer['peer']} | {times} | {peer['median_ns'] / case['median_ns']:.3f}x{warnings} |"


def main() -> None:
    groups = sorted(path.stem for path in (BENCH / "jobs").glob("*.json"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", action="append", choices=groups, help="default: all")
    parser.add_argument("--binaries", type=Path, help="a folder that holds both executables; default: build them")
    options = parser.parse_args()
    if not options.binaries:
        output_of("cmake", "--preset", "cuda")
        output_of("cmake", "--build", "--preset", "cuda", "--parallel")
    folder = (options.binaries or BUILD).resolve()
    files = [BENCH / "jobs" / f"{group}.json" for group in options.jobs or groups]
    jobs = [job for file in files for job in json.loads(file.read_text("utf-8"))]
    lines = output_of(folder / "cuda_baseline", *(job["cuda"] for job in jobs)).splitlines()
    peers = [json.loads(line) for line in lines]
    cases = run_product(folder / "gpu_memory_layout_experiments", jobs, peers[0]["device"])
    print(f"{peers[0]['device']}, cold cache, median of 21 samples\n")
    print("| job | peer | peer (µs) | ours (µs) | our speed |\n|---|---|--:|--:|--:|")
    for job, case, peer in zip(jobs, cases, peers, strict=True):
        print(table_row(job, case, peer))


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Times the tuned kernels beside their peers, on one GPU in one go, and prints the ratios.

A file in jobs/ lists jobs. Each has a `name`, our `experiment`, `variant`, `size` and `axes`, and gets a row for each
of these that it has:

    "cuda": "multiply:4096"             an argument of cuda_baseline
    "program": ["attention.py", "32k"]  a program in this folder, and an argument of it
    "ceiling": "read"                   the same run's read, write, copy or fp32 ceiling
    "against": "onesweep"               another variant of the experiment, on the same axes

A program is run once, with the arguments of all its jobs. For each it prints one or more lines of JSON with "job" (the
argument), "peer", "device" and "median_ns". Of several lines for one job, the fastest is the peer.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
CHECKOUT = BENCH.parent
CUDA_BASELINE = "cuda_baseline"
Json = dict[str, Any]
Call = tuple[str, str]  # a program and one argument


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, cwd=CHECKOUT, check=False)
    if done.returncode != 0:
        sys.exit(f"error: {command[0]} ended with status {done.returncode}")
    return done.stdout


def calls_of(job: Json) -> Iterator[Call]:
    if "cuda" in job:
        yield CUDA_BASELINE, job["cuda"]
    if "program" in job:
        yield job["program"][0], job["program"][1]


def run_programs(binaries: Path, calls: list[Call]) -> dict[Call, Json]:
    fastest: dict[Call, Json] = {}
    for program in dict.fromkeys(name for name, _ in calls):
        command: list[str | Path] = (
            [sys.executable, BENCH / program] if program.endswith(".py") else [binaries / program]
        )
        arguments = dict.fromkeys(argument for name, argument in calls if name == program)
        peers = [json.loads(line) for line in output_of(*command, *arguments).splitlines()]
        for peer in sorted(peers, key=lambda each: each["median_ns"]):
            fastest.setdefault((program, peer["job"]), peer)
    for program, argument in set(calls) - set(fastest):
        sys.exit(f"error: {program} printed no time for {argument}")
    return fastest


def variants_of(job: Json) -> list[str]:
    return [job[key] for key in ("variant", "against") if key in job]


def as_experiment(job: Json, index: int, entries: list[Json]) -> Json:
    """The job's experiment, narrowed to its variants and to one value on each axis that the job names."""
    entry = next(each for each in entries if each["id"] == job["experiment"])
    named = {name: [value] for name, value in job.get("axes", {}).items()}
    variants = []
    for name in variants_of(job):
        variant = next(each for each in entry["variants"] if each["name"] == name)
        defines = {**entry.get("defines", {}), **variant.get("defines", {})}
        kept = {key: variant[key] for key in ("name", "shader", "workload") if key in variant}
        own_axes = {key: values for key, values in variant.get("axes", {}).items() if key not in named}
        variants.append(kept | {"axes": own_axes, "defines": {k: v for k, v in defines.items() if k not in named}})
    axes = {**entry.get("axes", {}), "size_bytes": ["size"], "cache": ["cold"], **named}
    workload = variants[0].get("workload", entry.get("workload"))
    sizes = {"size": job["size"], "quick_size": job["size"]}  # the second is a CPU device's
    return {"id": str(index), "workload": workload, **sizes, "axes": axes, "variants": variants}


def run_product(binary: Path, jobs: list[Json], options: list[str]) -> Json:
    entries = json.loads((CHECKOUT / "config" / "experiment_manifest.json").read_text("utf-8"))["experiments"]
    experiments = [as_experiment(job, index, entries) for index, job in enumerate(jobs)]
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder) / "jobs.json"
        manifest.write_text(json.dumps({"shader_dir": str(CHECKOUT / "shaders"), "experiments": experiments}), "utf-8")
        run: Json = json.loads(
            output_of(binary, "--manifest", manifest, *options, "--iterations", "21", "--output", "-")
        )
    if len(run["cases"]) != sum(len(variants_of(job)) for job in jobs):
        sys.exit("error: a job must name one value for each axis of its experiment")
    if any(case["params"]["size_bytes"] != jobs[int(case["experiment"])]["size"] for case in run["cases"]):
        sys.exit("error: the device has too little memory for the jobs' sizes")
    return run


def row(job: Json, ours: Json, peer: Json, is_share: bool = False) -> str:
    for side in (ours, peer):
        if side.get("status", "ok") != "ok":
            return f"| {job['name']} | {peer['peer']} | | | {side['status']}: {side['reason']} |"
    flags = dict.fromkeys([*ours["flags"], *peer.get("flags", [])])
    warnings = "".join(f" ({flag})" for flag in flags if flag != "cache_assisted")
    ratio = peer["median_ns"] / ours["median_ns"]
    times = f"{peer['median_ns'] / 1e3:.1f} | {ours['median_ns'] / 1e3:.1f}"
    speed = f"{ratio:.1%}" if is_share else f"{ratio:.3f}x"
    return f"| {job['name']} | {peer['peer']} | {times} | {speed}{warnings} |"


def at_ceiling(name: str, case: Json, ceilings: Json | None) -> Json:
    """A peer that does the case's work at the ceiling's rate."""
    work, key = ("flops", "fp32_gflop_per_s") if name == "fp32" else ("bytes", f"{name}_gb_per_s")
    rate = (ceilings or {}).get(key)
    timed = {"median_ns": case[work] / rate} if rate else {"status": "skipped", "reason": "it was not measured"}
    return {"peer": f"the {name} ceiling", **timed}


def rows_of(job: Json, cases: dict[str, Json], peers: dict[Call, Json], ceilings: Json | None) -> Iterator[str]:
    ours = cases[job["variant"]]
    for call in calls_of(job):
        yield row(job, ours, peers[call])
    if "against" in job:
        yield row(job, ours, cases[job["against"]] | {"peer": f"our `{job['against']}`"})
    if "ceiling" in job:
        yield row(job, ours, at_ceiling(job["ceiling"], ours, ceilings), is_share=True)


def build(needs_cuda: bool) -> Path:
    preset = "cuda" if needs_cuda else "release"
    output_of("cmake", "--preset", preset)
    output_of("cmake", "--build", "--preset", preset, "--parallel")
    return CHECKOUT / "build" / preset


def main() -> None:
    groups = {path.stem: path for path in sorted((BENCH / "jobs").glob("*.json"))}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--jobs", action="append", choices=groups, help="default: all")
    parser.add_argument("--only", action="append", metavar="GLOB", help="of those, the jobs with such a name")
    parser.add_argument("--binaries", type=Path, help="a folder that holds the executables; default: build them")
    options = parser.parse_args()
    jobs = [job for group in options.jobs or groups for job in json.loads(groups[group].read_text("utf-8"))]
    jobs = [job for job in jobs if any(fnmatchcase(job["name"], glob) for glob in options.only or ["*"])]
    if not jobs:
        sys.exit("error: no job has such a name")
    calls = [call for job in jobs for call in calls_of(job)]
    binaries = (options.binaries or build(any(not name.endswith(".py") for name, _ in calls))).resolve()
    peers = run_programs(binaries, calls)
    devices = {peer["device"] for peer in peers.values()}
    if len(devices) > 1:
        sys.exit(f"error: the peers ran on different devices: {', '.join(sorted(devices))}")
    run = run_product(binaries / "gpu_memory_layout_experiments", jobs, ["--device", *devices] if devices else [])
    print(f"{run['device']['name']}, cold cache, median of 21 samples\n")
    print("| job | peer | peer (µs) | ours (µs) | our speed |\n|---|---|--:|--:|--:|")
    for index, job in enumerate(jobs):
        cases = {case["variant"]: case for case in run["cases"] if case["experiment"] == str(index)}
        print(*rows_of(job, cases, peers, run["ceilings"]), sep="\n")


if __name__ == "__main__":
    main()

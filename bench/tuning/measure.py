#!/usr/bin/env python3
"""Measures the tuner: its time and winner on the stencil, a budget on the matrix product, and its memory."""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parent.parent
STENCIL = HERE / "stencil" / "manifest.json"
MATMUL = CHECKOUT / "examples" / "tuned_matmul" / "manifest.json"
RECORDING = HERE / "matmul_h200.json"
Json = dict[str, Any]


def entry_of(manifest: Path) -> Json:
    entry: Json = json.loads(manifest.read_text("utf-8"))["experiments"][0]
    return entry


def run(options: argparse.Namespace, manifest: Path, *more: str, cached: bool = False) -> tuple[Json, float]:
    """The run, and the seconds that its command took."""
    command = [options.binary, "--manifest", manifest, "--output", "-", *more, *["--quick"] * options.quick]
    no_cache = {} if cached else {"__GL_SHADER_DISK_CACHE": "0", "MESA_SHADER_CACHE_DISABLE": "true"}
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **no_cache}, check=False)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        sys.exit(done.stderr)
    return json.loads(done.stdout), seconds


def chosen(case: Json, names: list[str]) -> str:
    return " ".join(f"{name}={case['params'][name]}" for name in names)


def measure_stencil(options: argparse.Namespace) -> None:
    """The long run sweeps the same values as axes, so that every configuration is sampled in every round."""
    entry = entry_of(STENCIL)
    names = list(entry["tune"])
    entry["variants"][0]["axes"] = entry.pop("tune")
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder) / "long.json"
        manifest.write_text(json.dumps({"shader_dir": str(STENCIL.parent), "experiments": [entry]}), "utf-8")
        long_run, _ = run(options, manifest, "--iterations", "96", cached=True)
    times = {chosen(case, names): case["median_ns"] for case in long_run["cases"]}
    best = min(times, key=times.__getitem__)
    print(f"{long_run['device']['name']}: the long run's best is {best}, in {times[best] / 1e3:.2f} us")
    seconds, near = [], 0
    for seed in range(1, options.runs + 1):
        tuned, took = run(options, STENCIL, "--seed", str(seed))
        winner = chosen(tuned["best"][0], names)
        seconds.append(took)
        near += times[winner] <= 1.01 * times[best]
        print(f"{took:.2f} s: {winner}, which took {times[winner] / times[best]:.4f} of the best in the long run")
    print(f"median {statistics.median(seconds):.2f} s; {near} of {options.runs} winners are within 1%")


def number_of(case: Json, space: dict[str, list[int]]) -> int:
    """As the engine numbers configurations."""
    number = 0
    for name, values in space.items():
        number = number * len(values) + values.index(case["params"][name])
    return number


def matmul_space() -> dict[str, list[int]]:
    tune = entry_of(MATMUL)["variants"][-1]["tune"]
    return {name: axis["values"] if isinstance(axis, dict) else axis for name, axis in tune.items()}


def record(options: argparse.Namespace) -> None:
    whole = json.loads(options.run.read_text("utf-8")) if options.run else run(options, MATMUL)[0]
    space = matmul_space()
    cases = [case for case in whole["cases"] if case["variant"] == "tiled" and case["status"] == "ok"]
    recording = {
        "device": whole["device"]["name"],
        "driver": whole["device"]["driver"],
        "threads": whole["host"]["threads"],
        "max_workgroup_threads": max(math.prod(case["dispatches"][0]["workgroup"]) for case in cases),
        "max_shared_bytes": options.shared_bytes,
        "elapsed_s": whole["elapsed_s"],
        "fixed_s": options.fixed,
        "space_size": math.prod(map(len, space.values())),
        "configurations": [number_of(case, space) for case in cases],
        "median_ns": [round(case["median_ns"]) for case in cases],
    }
    lines = (f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in recording.items())
    options.recording.write_text("{" + ",\n".join(lines) + "}\n", "utf-8")


def search_live(options: argparse.Namespace) -> None:
    recording = json.loads(options.recording.read_text("utf-8"))
    times = dict(zip(recording["configurations"], recording["median_ns"], strict=True))
    space = matmul_space()
    for seed in range(1, options.runs + 1):
        tuned, took = run(options, MATMUL, "--budget", str(options.budget), "--seed", str(seed))
        best = tuned["best"][0]
        ratio = times[number_of(best, space)] / min(times.values()) if best["variant"] == "tiled" else math.inf
        tried = tuned["tuning"][0]["tried"]
        print(
            f"{took:.2f} s, 1/{recording['elapsed_s'] / took:.1f} of the recording's: tried {tried}, "
            f"found {best['median_ns'] / 1e3:.1f} us, which took {ratio:.4f} of the best in the recording"
        )


def measure_memory(options: argparse.Namespace) -> None:
    """Every configuration is another shader. It reads the process's memory from Linux's /proc."""
    entry = {
        **entry_of(STENCIL),
        "axes": {"n": [16]},
        "defines": {"GROUP_X": 16, "GROUP_Y": 1, "TILE_X": 1, "TILE_Y": 1},
    }
    entry["tune"] = {"FIRST": list(range(100)), "SECOND": list(range(100))}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = (STENCIL.parent / entry["shader"]).read_text("utf-8")
        (folder / entry["shader"]).write_text(source.replace("x < n", "x < min(n, 100 * FIRST + SECOND + 16)"), "utf-8")
        (folder / "m.json").write_text(json.dumps({"experiments": [entry]}), "utf-8")
        command = [options.binary, "--manifest", folder / "m.json", "--output", folder / "run.json", "--progress-json"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
            for line in process.stderr or []:
                done = json.loads(line)["progress"]["done"] if line.startswith("{") else 0
                if done and done % 1000 == 0:
                    status = Path(f"/proc/{process.pid}/status").read_text("utf-8").split()
                    now, peak = (int(status[status.index(key) + 1]) // 1024 for key in ("VmRSS:", "VmHWM:"))
                    print(f"after {done} configurations: {now} MiB, at most {peak} MiB", flush=True)


def main() -> None:
    jobs = {"stencil": measure_stencil, "record": record, "live": search_live, "memory": measure_memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--binary", type=Path, default=CHECKOUT / "build" / "release" / "gpu_memory_layout_experiments")
    parser.add_argument("--runs", type=int, default=10, help="each with its own seed")
    parser.add_argument("--quick", action="store_true", help="only the manifests' quick values")
    parser.add_argument("--recording", type=Path, default=RECORDING)
    parser.add_argument("--budget", type=float, default=5, help="live: in seconds")
    parser.add_argument("--run", type=Path, help="record: from this exhaustive run, instead of a new one")
    parser.add_argument("--shared-bytes", type=int, default=49152, help="record: the device's limit")
    parser.add_argument("--fixed", type=float, default=1.7, help="record: seconds for the start and the finals")
    options = parser.parse_args()
    jobs[options.job](options)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Tunes the stencil's CUDA version with Kernel Tuner, over the space in the stencil's manifest. It needs CuPy."""

import argparse
import importlib
import json
import os
import tempfile
import time
from pathlib import Path

import numpy as np

STENCIL = Path(__file__).resolve().parent / "stencil"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--unverified", action="store_true", help="do not check the outputs")
    parser.add_argument("--quick", action="store_true", help="only the manifest's quick values")
    options = parser.parse_args()
    (entry,) = json.loads((STENCIL / "manifest.json").read_text("utf-8"))["experiments"]
    space = {name: axis["quick" if options.quick else "values"] for name, axis in entry["tune"].items()}
    (n,) = entry["axes"]["n"]["values"]
    source = np.random.default_rng(1).uniform(-1, 1, (n, n)).astype(np.float32)
    edged = np.pad(source, 1, mode="edge")
    answer = np.float32(0.2) * (source + edged[1:-1, :-2] + edged[1:-1, 2:] + edged[:-2, 1:-1] + edged[2:, 1:-1])
    with tempfile.TemporaryDirectory() as empty_cache:
        os.environ.update(CUPY_CACHE_DIR=empty_cache, CUDA_CACHE_DISABLE="1")
        kernel_tuner = importlib.import_module("kernel_tuner")
        start = time.perf_counter()
        results, _ = kernel_tuner.tune_kernel(
            "stencil",
            (STENCIL / "stencil.cu").read_text("utf-8"),
            (n, n),
            [np.zeros_like(source), source, np.int32(n)],
            space,
            block_size_names=["GROUP_X", "GROUP_Y"],
            grid_div_x=["GROUP_X", "TILE_X"],
            grid_div_y=["GROUP_Y", "TILE_Y"],
            answer=None if options.unverified else [answer, None, None],
            lang="cupy",
            quiet=True,
        )
        seconds = time.perf_counter() - start
    best = min(results, key=lambda result: result["time"])
    values = " ".join(f"{name}={best[name]}" for name in space)
    print(f"{len(results)} configurations in {seconds:.1f} s; the best is {values}, in {1e3 * best['time']:.1f} us")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Times one decoding step with PyTorch's scaled_dot_product_attention, as harness.cu times CUDA's libraries.

Each job is attention:TOKENS. Every fused backend is tried on both layouts of the cache, with the queries as 32 heads
and as four rows of each KV head. The fastest is printed, and all of them go to standard error.
"""

import argparse
import functools
import itertools
import json
import statistics
import sys
import warnings
from collections.abc import Callable

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

QUERY_HEADS, KV_HEADS, WIDTH = 32, 8, 128
BACKENDS = (SDPBackend.FLASH_ATTENTION, SDPBackend.CUDNN_ATTENTION, SDPBackend.EFFICIENT_ATTENTION)
WARMUPS, SAMPLES = 3, 21
# Reading this leaves no dirty line in the cache, and keeps the device busy while Python queues the timed call.
EVICTION_FLOATS = 1 << 29


def median_ns(run: Callable[[], object], eviction: torch.Tensor) -> float:
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    samples = []
    for _ in range(WARMUPS + SAMPLES):
        eviction.sum()
        start.record()
        run()
        stop.record()
        stop.synchronize()
        samples.append(float(start.elapsed_time(stop)) * 1e6)
    return statistics.median(samples[WARMUPS:])


def times_of(tokens: int, eviction: torch.Tensor) -> dict[tuple[str, str, str], float]:
    def random(*shape: int) -> torch.Tensor:
        return torch.randn(1, *shape, WIDTH, dtype=torch.float16, device="cuda")

    caches = {
        "head-major": [random(KV_HEADS, tokens) for _ in range(2)],
        "token-major": [random(tokens, KV_HEADS).transpose(1, 2) for _ in range(2)],
    }
    queries = {"heads": random(QUERY_HEADS, 1), "rows": random(KV_HEADS, QUERY_HEADS // KV_HEADS)}
    times = {}
    for backend, layout, form in itertools.product(BACKENDS, caches, queries):
        run = functools.partial(
            scaled_dot_product_attention, queries[form], *caches[layout], enable_gqa=form == "heads"
        )
        way = (backend.name.lower().removesuffix("_attention"), layout, form)
        try:
            with sdpa_kernel(backend):
                times[way] = median_ns(run, eviction)
            print(f"{tokens} tokens, {', '.join(way)}: {times[way] / 1e3:.1f} us", file=sys.stderr)
        except RuntimeError as error:
            print(f"{tokens} tokens, {', '.join(way)}: {str(error).splitlines()[0]}", file=sys.stderr)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="+", metavar="attention:TOKENS")
    jobs = parser.parse_args().jobs
    for job in jobs:
        if not job.startswith("attention:") or not job.removeprefix("attention:").isdecimal():
            parser.error(f"{job} is not attention:TOKENS")
    if not torch.cuda.is_available():
        sys.exit("error: PyTorch finds no CUDA device")
    warnings.simplefilter("ignore")  # each backend that declines a call says why at length
    eviction = torch.zeros(EVICTION_FLOATS, device="cuda")
    measured = {job: times_of(int(job.removeprefix("attention:")), eviction) for job in dict.fromkeys(jobs)}
    for job in jobs:
        if not measured[job]:
            sys.exit(f"error: no fused backend runs {job}")
        way, time = min(measured[job].items(), key=lambda each: each[1])
        peer = f"PyTorch {torch.__version__.partition('+')[0]} SDPA, {way[0]}"
        print(json.dumps({"job": job, "peer": peer, "device": torch.cuda.get_device_name(), "median_ns": round(time)}))


if __name__ == "__main__":
    main()

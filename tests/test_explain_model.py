"""The order in which the model of the cache sees accesses, and the rates behind a prediction."""

import pytest

from product import PRODUCT, measure
from shader_cases import BUFFERS, source, write
from test_explain import explain

INTEL = ("--explain-for", "intel")  # a cache of 16 MiB


def test_threads_that_run_together_share_the_cache(tmp_path):
    """Lavapipe runs a few threads at a time, so in its own order every second pass would hit."""
    threads = 1 << 15
    twice = "float s = 0; for (uint k = 0; k < 2 * {0}; k++) s += x[(8 * i + k % {0}) * 32]; z[i] = s;"
    shaders = [twice.format(lines) for lines in (3, 8)]
    fits, too_many = explain(tmp_path, *shaders, threads=threads, inputs=256 * threads, options=INTEL, binary=PRODUCT)
    assert fits["memory_read_bytes"] == pytest.approx(3 * threads * 64, rel=0.03)
    assert too_many["memory_read_bytes"] == pytest.approx(16 * threads * 64, rel=0.03)


def test_a_thread_finishes_with_its_line_before_the_others_push_it_out(tmp_path):
    threads = 1 << 17
    shader = "for (uint k = 0; k < 32; k += 8) z[32 * i + k] = x[32 * i + k];"
    buffers = [
        {"name": "x", "type": "f32", "count": 32 * threads, "init": "random"},
        {"name": "z", "type": "f32", "count": 32 * threads, "init": "zero", "output": True},
    ]
    (chunks,) = explain(tmp_path, shader, threads=threads, buffers=buffers, options=INTEL, binary=PRODUCT)
    assert chunks["memory_written_bytes"] == pytest.approx(128 * threads, rel=0.03)
    assert chunks["memory_read_bytes"] == pytest.approx(2 * 128 * threads, rel=0.03), "x, and the sectors of z"


def test_a_prediction_lies_near_its_limits(tmp_path):
    """On lavapipe disguised as a GPU: the rates' kernels must pass their checks, though their times mean nothing."""
    body = "tile[t] = x[64 * i]; barrier(); z[i] = tile[63 - t];"
    manifest = write(tmp_path, source(body, BUFFERS + "shared float tile[64];"), inputs=64 * 256)
    options = ("--explain", "--iterations", 1, "--clock-guard", "off")
    (case,) = measure(
        "--manifest", manifest, *options, sabotage="gpu_after_cpu,small_budget", device=("--device", "1")
    )["cases"]
    limits = case["explain"]["limits_ns"]
    for unit in ({"launch"}, {"first cache", "shared memory"}, {"latency", "barriers"}):
        assert len(unit & set(limits)) == 1
    assert max(limits.values()) <= case["explain"]["predicted_ns"] <= 2 * sum(limits.values())

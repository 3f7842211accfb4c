"""Charts' titles and models, from made-up runs whose answers are known."""

from pathlib import Path

import pytest

from gpu_memory_layout.analyses import finding
from gpu_memory_layout.digests import digest_table
from gpu_memory_layout.plot import build_plot, keep_only, predicted
from gpu_memory_layout.runs import Run

ENTRY = {"id": "x", "variants": [{"name": "old"}, {"name": "new"}]}
CEILINGS = dict.fromkeys(
    ("read_gb_per_s", "write_gb_per_s", "copy_gb_per_s", "fp32_gflop_per_s", "last_cache_bytes"), 100
)


def case(variant, n, ns, speedup=None, **more):
    return {
        "experiment": "x", "variant": variant, "params": {"n": n}, "status": "ok", "median_ns": ns, "p95_ns": ns,
        "ci95_ns": None, "speedup": speedup and {"ratio": speedup, "ci95": [speedup - 0.05, speedup + 0.05]},
        "baseline": variant == "old", "bytes": 1000, "flops": 0, "items": 1, "ceiling": "read", "flags": [],
        "metrics": {}, **more,
    }  # fmt: skip


def run_of(cases, device="GPU", entry=ENTRY):
    settings = {"queue": "compute", "quick": False, "validation": False, "narrowed": False, "seed": 1}
    raw = {"device": {"name": device, "driver": "", "type": "discrete"}, "started_utc": "", "complete": True}
    tool = {"version": "", "commit": ""}
    return Run(
        {**raw, "tool": tool, "settings": settings, "ceilings": CEILINGS, "experiments": [entry], "cases": cases},
        Path(),
    )


def plot_of(cases, y, **chart):
    return build_plot(ENTRY, {"kind": "line", "x": "n", "y": y, **chart}, [run_of(cases)])


def compared(*speedups):
    return [
        each
        for n, ratio in enumerate(speedups, 1)
        for each in (case("old", n, 100, 1), case("new", n, 100 / ratio, ratio))
    ]


def test_best_and_worst_pass_over_cases_with_a_warning():
    cases = [*compared(0.5, 4), case("old", 3, 100, 1), case("new", 3, 1, 100, flags=["noisy"])]
    assert (
        finding(plot_of(cases, "gb_per_s", analysis="best"))
        == "new is up to 4.00× as fast as old (n = 2), warnings aside"
    )
    assert finding(plot_of(cases, "gb_per_s", analysis="worst")) == "new is up to 2.00× slower than old (n = 1)"
    assert finding(plot_of(compared(1.01, 0.99), "speedup")) == "All are within 3% of the speed of old"


@pytest.mark.parametrize(
    ("speedups", "verdict"),
    [
        ((0.5, 1.02, 2, 3), "from n = 3"),
        ((2, 2, 0.5), "up to n = 2"),
        ((0.5, 2, 0.5), "only in places"),
        ((0.5, 2, 0.5, 2), "from n = 4 and in places below"),
        ((2, 2), "throughout"),
    ],
)
def test_crossover_needs_the_whole_interval_above_one(speedups, verdict):
    assert finding(plot_of(compared(*speedups), "speedup", analysis="crossover")) == f"new beats old {verdict}"


def test_a_title_admits_a_warning_that_it_cannot_avoid():
    cases = [case("old", 1, 100, 1, flags=["noisy"]), case("new", 1, 50, 2)]
    assert finding(plot_of(cases, "gb_per_s")) == "new is 2.00× as fast as old (n = 1), with a warning"
    assert finding(plot_of(compared(0.5, 1), "speedup", analysis="crossover")) == "new never beats old"


def test_a_warning_casts_no_doubt_on_what_is_not_a_time():
    cases = [case("old", 1, 9, metrics={"error": 1}), case("new", 1, 9, metrics={"error": 3}, flags=["noisy"])]
    assert finding(plot_of(cases, "error")) == "Error: from 1 (old) to 3 (new), both at n = 1"


def test_a_title_gives_only_a_speedup_that_the_chart_shows():
    assert finding(plot_of(compared(2, 4), "gb_per_s", only={"variant": "new"})) == (
        "new: from 40.0 GB/s (n = 2) to 20.0 GB/s (n = 1)"
    )
    twice_the_items = [case("old", 1, 100, 1), case("new", 1, 80, 2.5, items=2)]
    assert finding(plot_of(twice_the_items, "gb_per_s")) == "From 12.5 GB/s (new) to 10.0 GB/s (old), both at n = 1"


def test_a_title_claims_no_tie_for_points_that_it_left_out():
    cases = [*compared(1.01), case("old", 2, 100, 1), case("new", 2, 80, 1.5)]
    assert finding(plot_of(cases, "gb_per_s")) == "From 12.5 GB/s (new) to 10.0 GB/s (old), both at n = 2"


def test_a_title_names_the_kind_of_baseline():
    cases = [case("old", 1, 100, 1), case("old", 2, 200, 1), case("new", 1, 50, 2, params={})]
    assert finding(plot_of(cases, "gb_per_s")) == "new is 2.00× as fast as the fastest old"
    cases = [case("old", 1, 100, 1), case("old", 8, 400, 0.25, baseline=False)]
    chart = {"kind": "line", "x": "n", "x_label": "stride (words)", "y": "slowdown"}
    plot = build_plot(ENTRY, chart, [run_of(cases, entry={**ENTRY, "baseline": {"n": "1"}})])
    assert finding(plot) == "old is 4.00× slower at stride = 8 words than at 1 word"


def test_a_speedup_is_over_the_baseline_that_its_run_had():
    edited = {**ENTRY, "baseline": "new"}
    runs = [run_of(compared(2)), run_of(compared(3), "B", edited)]
    plot = build_plot(edited, {"kind": "line", "x": "n", "y": "speedup"}, runs)
    assert (finding(plot), plot.runs) == ("new is 2.00× as fast as old (n = 1)", runs[:1])
    assert build_plot(edited, {"kind": "line", "x": "n", "y": "gb_per_s"}, runs).runs == runs


@pytest.mark.parametrize(
    ("analysis", "title"), [("best", "new is 2.00× as fast as old (n = 1)"), ("crossover", "new beats old throughout")]
)
def test_a_yardstick_is_drawn_but_never_named(analysis, title):
    entry = {**ENTRY, "variants": [*ENTRY["variants"], {"name": "floor", "yardstick": True}]}
    run = run_of([*compared(2), case("floor", 1, 10, 10)])
    plot = build_plot(entry, {"kind": "line", "x": "n", "y": "median_ns", "analysis": analysis}, [run])
    assert (finding(plot), len(plot.all_series())) == (title, 3)


@pytest.mark.parametrize("spelled", [65536, "65536", "64K", "64 KiB", "0.0625m", ["1", "64kb"]])
def test_a_filter_spells_a_value_as_an_axis_may(spelled):
    cases = [case("old", 0, 1, params={"table_bytes": size}) for size in (64, 65536)]
    assert [each.params for each in keep_only(run_of(cases).cases, {"table_bytes": spelled})] == [cases[1]["params"]]


def test_plateau_and_steps():
    rising = [case("old", n, 1000 / rate) for n, rate in enumerate([10, 50, 89, 95, 100], 1)]
    assert finding(plot_of(rising, "gb_per_s", analysis="plateau")) == "Level within 10%: old at 100 GB/s from 4"
    stairs = [case("old", n, ns) for n, ns in enumerate([20, 21, 22, 60, 150, 150], 1)]
    assert finding(plot_of(stairs, "median_ns", analysis="steps")) == "old has 2 levels: 21.0 ns up to 3, 150 ns from 5"


@pytest.mark.parametrize(("vendor", "third"), [(0x10DE, "L2, slower part"), (0x1002, "L3")])
def test_the_levels_of_a_latency_sweep_are_named(vendor, third):
    times = [20, 20, 100, 100, 200, 200, 400, 400]
    sizes = [4, 8, 16, 32, 64, 96, 128, 256]  # the last cache ends at 100
    plot = plot_of([case("old", n, ns) for n, ns in zip(sizes, times, strict=True)], "median_ns", analysis="caches")
    plot.runs[0].raw["device"]["vendor_id"] = vendor
    assert (
        finding(plot) == f"L1: 20.0 ns up to 8; L2: 100 ns up to 32; {third}: 200 ns up to 96; memory: 400 ns from 128"
    )


def test_a_roofline_names_its_ridge():
    cases = [case("old", n, max(10, n), flops=1000 * n) for n in (1, 4, 16, 64)]
    plot = plot_of(cases, "gflop_per_s", x="flops_per_byte", analysis="plateau")
    assert finding(plot) == "100 GB/s meets 1000 GFLOP/s at 10.0 flops a byte"


@pytest.mark.parametrize(("y", "expected"), [("gb_per_s", 50), ("speedup", 4), ("slowdown", 0.25), ("median_ns", 2000)])
def test_a_model_is_put_in_the_terms_of_the_chart(y, expected):
    plot = plot_of(
        [case("old", 1, 9, 1, metrics={"traffic": 8000}), case("new", 1, 3, 3, metrics={"traffic": 2000})], y
    )
    assert predicted(plot, plot.runs[0], plot.runs[0].cases[1], "traffic") == pytest.approx(expected)


def test_digests_are_compared_between_runs_and_between_devices():
    def probes(device, *digests):
        return run_of(
            [case("old", n, 1, digests=[digest], repeatable=True) for n, digest in enumerate(digests)], device
        )

    _, rows = digest_table("x", [probes("A", "a", "b", "c"), probes("A", "a", "b", "d"), probes("B", "a", "e", "c")])
    assert [row[2:] for row in rows] == [
        ["identical in 2 runs", "identical in 1 run", "identical"],
        ["identical in 2 runs", "identical in 1 run", "differs"],
        ["differs in 2 runs", "identical in 1 run", "differs"],
    ]

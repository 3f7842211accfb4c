"""Cases that are compared take turns, on clocks and timestamps that are not an H100's."""

import json
import statistics

import pytest

from product import execute, measure
from user_shaders import COPY, X, Z, taking, write_experiment

THREE = {"base": taking(2), "twice": taking(1), "slower": taking(2.1)}
GUARDED = ("--clock-guard", "on", "--verbose-progress", "--output", "-")


def batch_medians(case):
    samples = iter(case["samples_ns"])
    return {turn: statistics.median(next(samples) for _ in range(count)) for turn, count in case["batches"]}


def test_a_speedup_is_the_median_of_the_ratios_within_rounds():
    base, strided = measure("--experiment", "11", "--variant", "write", "--iterations", 12)["cases"]
    before, after = batch_medians(base), batch_medians(strided)
    ratios = [before[turn] / after[turn] * strided["items"] / base["items"] for turn in before]
    assert (len(before), before.keys(), strided["speedup"]["rounds"]) == (6, after.keys(), 6)
    assert strided["speedup"]["ratio"] == pytest.approx(statistics.median(ratios))
    low, high = strided["speedup"]["ci95"]
    assert low <= min(ratios) * 1.000001 <= max(ratios) * 1.000001 <= high * 1.000002
    assert strided["ci95_ns"][0] <= min(after.values()) <= max(after.values()) <= strided["ci95_ns"][1]


def test_the_order_changes_from_round_to_round(tmp_path):
    options = ("--manifest", write_experiment(tmp_path, THREE), "--iterations", 6, "--clock-guard", "on")
    first, _, last = measure(*options, sabotage="clock_drift")["cases"]
    is_later = [b / 2.1 > a / 2 for a, b in zip(first["samples_ns"], last["samples_ns"], strict=True)]
    assert is_later == [True, False] * 3


def test_a_slow_case_has_an_interval_too(tmp_path):
    (case,) = measure("--manifest", write_experiment(tmp_path, {"a": taking(500)}), sabotage="false_plateau")["cases"]
    assert (len(case["batches"]), case["ci95_ns"] is not None) == (6, True)


def test_a_case_finds_its_own_inputs_after_others_have_used_the_memory(tmp_path):
    """Under validation every batch is verified, not only the first."""
    buffers = [{**X, "init": "value"}, Z]
    manifest = write_experiment(tmp_path, {"a": COPY, "b": COPY}, buffers=buffers, axes={"value": [1, 2, 3]})
    assert len(measure("--manifest", manifest, "--validation", "--iterations", 6)["cases"]) == 6


@pytest.mark.parametrize(
    ("clock", "percent", "drop", "most_waits"),
    [("clock_drop", 4, 0.04, 1), ("clock_drop", 20, 0.2, 1), ("clock_drift", 0, None, 8)],
)
def test_a_clock_that_sinks_floods_nothing_and_leaves_the_speedups_right(tmp_path, clock, percent, drop, most_waits):
    manifest = write_experiment(tmp_path, THREE, axes={"n": [1, 2, 3, 4]}, items="n")
    settings = {"GML_DROP_READINGS": "70", "GML_DROP_PERCENT": str(percent)}
    done = execute("--manifest", manifest, *GUARDED, sabotage=clock, **settings)
    run = json.loads(done.stdout)
    assert run["clock_drop"] == pytest.approx(drop) if drop else run["clock_drop"] > 0.03
    assert 1 <= done.stderr.count("after 1.000 ms of load") <= most_waits
    assert done.stderr.count("] mine ") == 12
    assert not any("clock_unsteady" in case["flags"] for case in run["cases"])
    for case in run["cases"]:
        assert case["speedup"]["ratio"] == pytest.approx(2 / THREE[case["variant"]][1]["defines"]["SIMULATED_MS"], 0.01)


def test_the_table_says_that_the_clock_settled(tmp_path):
    options = ("--manifest", write_experiment(tmp_path, THREE), "--clock-guard", "on")
    done = execute(*options, sabotage="clock_drop", GML_DROP_READINGS="40", GML_DROP_PERCENT="20")
    assert "The clock settled 20% below its best" in done.stdout


@pytest.mark.parametrize("good", [0, 3, 14, 20])
@pytest.mark.parametrize("fault", ["stamps_zero", "stamps_deferred", "stamps_end_encoder", "stamps_wrong_unit"])
def test_the_hosts_clock_takes_over_from_stamps_that_fail(fault, good):
    options = ("--experiment", "03", "--variant", "word_per_thread,copy", "--iterations", 8)
    for case in measure(*options, sabotage=fault, GML_GOOD_STAMPS=str(good))["cases"]:
        assert (case["timer"], len(case["samples_ns"])) == ("host", 8)
        assert min(case["samples_ns"]) > 1e5  # the false stamps give under 0.1 ms for what takes lavapipe milliseconds

"""How a case is measured."""

import json
import signal
import statistics

import pytest

from product import CHECKOUT, execute, measure, schema, start, write_manifest

COPY = ("--experiment", "03", "--variant", "copy")


def by_variant(run):
    return {case["variant"]: case for case in run["cases"]}


def test_iterations_are_exact_and_the_summary_is_of_the_samples():
    (case,) = measure(*COPY, "--iterations", 600, "--warmup", 2, "--size", "4K")["cases"]
    ranked = sorted(case["samples_ns"])
    assert len(ranked) == 600
    assert case["median_ns"] == statistics.median(ranked)
    assert case["p95_ns"] == pytest.approx(statistics.quantiles(ranked, n=20, method="inclusive")[-1])
    assert case["ci95_ns"][0] <= ranked[275] <= ranked[324] <= case["ci95_ns"][1]
    assert (case["bytes"], case["items"], case["timer"]) == (8192, 1024, "timestamp")


def test_sampling_stops_after_six_rounds_when_the_interval_is_narrow():
    (case,) = measure(*COPY, "--size", "128M", sabotage="false_plateau")["cases"]
    assert case["samples_ns"] == [1e6] * 6


def test_speedups_are_per_item_against_the_baseline():
    cases = measure("--experiment", "11", "--variant", "write", "--iterations", 5)["cases"]
    base, strided = cases
    per_item = [case["median_ns"] / case["items"] for case in cases]
    assert (base["baseline"], strided["baseline"]) == (True, False)
    assert (strided["speedup"]["ratio"], strided["speedup"]["ci95"]) == (pytest.approx(per_item[0] / per_item[1]), None)


def test_a_bit_that_flips_after_sampling_is_seen_by_the_digest():
    for case in measure("--experiment", "03,11", "--quick", sabotage="flip_bit_late", status=1)["cases"]:
        assert case["reason"].startswith("wrong result after the last run")


def test_outputs_larger_than_a_staging_chunk_are_verified_to_their_end():
    size = 40_000_004
    assert all(case["status"] == "ok" for case in measure("--experiment", "06", "--quick", "--size", size)["cases"])
    (case,) = measure(*COPY, "--quick", "--size", size, sabotage="flip_bit", status=1)["cases"]
    assert f"value {size // 4 - 1} is" in case["reason"]


def test_a_wide_grid_is_folded():
    run = measure(
        "--experiment",
        "03,06,11,14,16",
        "--quick",
        "--submission-limit",
        100000,
        sabotage="guaranteed_limits,narrow_grid",
    )
    assert all(case["status"] == "ok" for case in run["cases"])
    assert by_variant(run)["word_per_thread"]["dispatches"][0]["grid"] == [98, 20, 1]


def test_without_timestamps_the_host_clock_is_used():
    run = measure("--experiment", "03", "--quick", "--cache", "cold", sabotage="no_timestamps")
    assert {(case["status"], case["timer"]) for case in run["cases"]} == {("ok", "host")}


def test_a_size_past_the_device_is_skipped_and_never_changed():
    (case,) = measure(*COPY, "--size", "1G", sabotage="guaranteed_limits", status=1)["cases"]
    assert (case["status"], case["params"]["size_bytes"], case["median_ns"]) == ("skipped", 2**30, None)
    assert "limit of 134217728 bytes a binding" in case["reason"]


def test_the_seed_decides_the_data():
    digests = [measure(*COPY, "--quick", "--seed", seed)["cases"][0]["digests"] for seed in (5, 5, 6)]
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize("plateau", [5, 15, 21, 27])
def test_what_was_measured_on_a_false_plateau_is_retaken(plateau):
    options = ("--experiment", "03", "--iterations", 5, "--warmup", 2, "--clock-guard", "on", "--verbose-progress")
    done = execute(*options, "--output", "-", sabotage="false_plateau", GML_PLATEAU_READINGS=str(plateau))
    run = json.loads(done.stdout)
    fastest = min(case["median_ns"] for case in run["cases"])
    assert {case["median_ns"] for case in run["cases"]} == {fastest}
    assert not any("clock_unsteady" in case["flags"] for case in run["cases"])
    assert run["ceilings"]["read_gb_per_s"] == pytest.approx(run["ceilings"]["size_bytes"] / fastest)
    assert fastest == 1e6


def test_a_clock_that_never_settles_is_flagged():
    run = measure(*COPY, "--quick", "--clock-guard", "on", sabotage="erratic_clock")
    assert "clock_unsteady" in run["cases"][0]["flags"]
    assert run["ceilings"]["clock_unsteady"]


def test_the_guard_runs_for_real():
    run = measure(*COPY, "--quick", "--clock-guard", "on", "--cache", "cold", "--validation")
    (case,) = run["cases"]
    assert run["settings"]["clock_guard"]
    assert case["canary_ns"] > 0
    assert case["eviction_ns"] > 0
    assert case["params"]["cache"] == "cold"


def test_only_a_case_on_the_bus_depends_on_the_host_and_none_reports_the_best_of_several_takes():
    options = ("--experiment", "28", "--variant", "device_local,host_coherent", "--axis", "job=read", "--size", "4K")
    cases = by_variant(measure(*options))
    assert (cases["device_local"]["depends_on_host"], cases["host_coherent"]["depends_on_host"]) == (False, True)
    for case in cases.values():
        assert case["median_ns"] == statistics.median(case["samples_ns"])
        assert sum(count for _, count in case["batches"]) == len(case["samples_ns"])


def test_a_cpu_device_says_so_and_has_no_guard_or_eviction():
    run = measure(*COPY)
    assert "not a GPU's" in run["device"]["note"]
    assert (run["cases"][0]["canary_ns"], run["cases"][0]["params"]["cache"]) == (None, "warm")
    assert "not a GPU's" in execute(*COPY).stdout


def test_a_run_holds_no_absolute_path(tmp_path):
    variants = [
        {"name": name, "shader": str(path)}
        for name, path in (("there", CHECKOUT / "shaders/engine/copy.comp"), ("missing", tmp_path / "missing.comp"))
    ]
    for variant in variants:
        variant["defines"] = {"operation": "copy"}
    manifest = write_manifest(tmp_path, {"id": "paths", "workload": "stream", "variants": variants})
    run = measure("--manifest", manifest, "--quick", status=1)
    assert [case["status"] for case in run["cases"]] == ["ok", "failed"]
    assert str(CHECKOUT) not in json.dumps(run)
    assert str(tmp_path) not in json.dumps(run)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_finished_cases_survive_a_signal(tmp_path, how):
    variants = [{"name": "copy", "defines": {"operation": "copy"}}]
    short = {"id": "short", "workload": "stream", "variants": variants}
    manifest = write_manifest(
        tmp_path, short, {**short, "id": "endless", "axes": {"a": [*range(99)], "b": [*range(99)]}}
    )
    output = tmp_path / "run.json"
    with start("--manifest", manifest, "--output", output) as process:
        next(line for line in process.stderr if line.startswith("[4/"))
        process.send_signal(how)
        process.stderr.read()
    run = json.loads(output.read_text())
    schema("run").validate(run)
    assert process.returncode == (-how if how == signal.SIGKILL else 130)
    assert run["complete"] is False
    assert len(run["cases"]) >= (1 if how == signal.SIGKILL else 3)
    assert all(case["status"] == "ok" for case in run["cases"])

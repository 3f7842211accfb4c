"""Drivers that misbehave: no crash, hang, leak, lost run or false number."""

import itertools
import json

import pytest

from gpu_memory_layout.runs import load_run
from product import (
    CHECKOUT,
    ENTRIES,
    SABOTEUR,
    SANITIZED_SABOTEUR,
    execute,
    measure,
    schema,
    start,
)

SMALL = ("--experiment", "06", "--quick", "--size", "300K", "--axis", "FIELDS_USED=1", "--output", "-")
AS_ON_A_GPU = ("--submission-limit", 100000)


def runs_with_each_nth(fault, binary, every=1):
    """Until the run ends before the fault strikes. Simulated times give every run the same sequence of calls."""
    for nth in itertools.count(1, every):
        done = execute(*SMALL, *AS_ON_A_GPU, sabotage=f"{fault},false_plateau", binary=binary, GML_NTH=str(nth))
        if f"sabotage: {fault}" not in done.stderr:
            assert (done.returncode, nth > 5) == (0, True), done.stderr
            return
        assert done.returncode in (0, 1, 3), done.stderr
        assert "Sanitizer" not in done.stderr
        run = json.loads(done.stdout) if done.stdout else None
        if run:
            schema("run").validate(run)
            assert (done.returncode == 0) == (run["complete"] and all(c["status"] != "failed" for c in run["cases"]))
        else:
            assert "error: cannot" in done.stderr
        yield run


@pytest.mark.parametrize(
    ("fault", "binary", "every"),
    [
        ("fail_allocation", SANITIZED_SABOTEUR, 1),
        ("fail_submission", SABOTEUR, 1),
        ("fail_submission", SANITIZED_SABOTEUR, 7),
    ],
)
def test_one_failure_costs_one_case_at_most(fault, binary, every):
    for run in filter(None, runs_with_each_nth(fault, binary, every)):
        assert run["complete"]
        assert sum(case["status"] != "ok" for case in run["cases"]) <= 1
        assert all(case["status"] == "ok" or "out of" in case["reason"] for case in run["cases"])


@pytest.mark.parametrize(
    ("fault", "binary", "reason"),
    [("lose_device", SANITIZED_SABOTEUR, "was lost"), ("hang", SABOTEUR, "does not answer")],
)
def test_the_finished_cases_outlive_the_device(fault, binary, reason):
    runs = list(filter(None, runs_with_each_nth(fault, binary, every=5)))
    for run in runs:
        *finished, last = run["cases"]
        assert all(case["status"] == "ok" for case in finished)
        assert (last["status"], reason in last["reason"]) == ("failed", True)
    assert any(len(run["cases"]) > 1 and not run["complete"] for run in runs)


@pytest.mark.parametrize(
    ("fault", "timer"), [("stamps_36_bits", "timestamp"), ("stamps_zero", "host"), ("stamps_wrong_unit", "host")]
)
def test_odd_timestamps(fault, timer):
    for case in measure("--experiment", "03,44", "--quick", *AS_ON_A_GPU, sabotage=fault)["cases"]:
        assert case["timer"] == timer
        assert case["median_ns"] < 1e9 * case["elapsed_s"]  # an unmasked wrap would be centuries


def test_non_coherent_memory():
    run = measure("--experiment", "06,11,28,44,46", "--quick", *AS_ON_A_GPU, sabotage="non_coherent")
    assert {case["status"] for case in run["cases"]} == {"ok"}


def test_every_experiment_has_a_case_for_the_weakest_device():
    run = measure("--experiment", "all", "--quick", sabotage="guaranteed_limits,no_features")
    assert {case["experiment"] for case in run["cases"] if case["status"] == "ok"} == set(ENTRIES)


def test_profile_runs_each_case_and_prints_no_time():
    done = execute("--experiment", "03,40", "--profile", "--validation")
    assert done.returncode == 0, done.stderr
    assert "03_memory_copy_baseline copy size_bytes=1000036 cache=warm: ok" in done.stdout
    assert not any(word in done.stdout for word in (" us", " ms", "GB/s", "Ceilings"))
    assert "wrong result" in execute("--experiment", "03", "--profile", sabotage="drop_work").stdout
    assert execute("--manifest", CHECKOUT / "examples" / "saxpy" / "manifest.json", "--profile").returncode == 0
    assert execute("--experiment", "03", "--profile", "--output", "-").returncode == 2


def test_two_runs_on_a_device_notice_each_other(tmp_path):
    guarded = ("--experiment", "03", "--variant", "copy", "--size", "4K", "--clock-guard", "on")
    assert not measure(*guarded, "--quick", TMPDIR=str(tmp_path))["shared_device"]
    with start(*guarded, "--iterations", 1000000, TMPDIR=str(tmp_path)) as first:
        try:
            next(line for line in first.stderr if "first batch" in line)
            second = measure(*guarded, "--quick", TMPDIR=str(tmp_path))
        finally:
            first.terminate()
        assert "warning: Another run" in first.stderr.read()
    assert second["shared_device"]
    (tmp_path / "run.json").write_text(json.dumps(second))
    assert load_run(tmp_path / "run.json").caveats == ["quick", "narrowed", "disturbed"]

"""Every built-in shader can be traced: its copy validates, gives right outputs, and finds nothing amiss."""

import pytest

from product import ENTRIES, measure, schema

NO_SHADER = {"a copy or a fill by the device", "a step on the host"}
RARE = "an access that no sampled workgroup makes"
LARGER_SIZES = {"56_attention_kv_layout": "512K"}  # its quick sequence does not fit in less


@pytest.mark.parametrize("experiment", ENTRIES)
def test_an_experiment_is_explained_and_clean(experiment):
    run = measure("--experiment", experiment, "--quick", "--explain", "--size", LARGER_SIZES.get(experiment, "64K"))
    cases = [case for case in run["cases"] if case["status"] == "ok"]
    assert cases
    for case in cases:
        found = case["explain"]
        assert found["findings"] == []
        assert {each["what"] for each in found["not_counted"]} <= {*NO_SHADER, RARE}
        assert (found["useful_bytes"] is not None) == bool(case["dispatches"])
        assert all(each["source"] and each["cost"] >= each["ideal_cost"] > 0 for each in found["sites"])


def test_a_gpu_measures_its_rates_and_predicts_a_time():
    arguments = ("--experiment", "03", "--quick", "--explain", "--size", "64K", "--clock-guard", "off")
    run = measure(*arguments, sabotage="gpu_after_cpu,small_budget", device=())
    schema("run").validate(run)
    for found in (case["explain"] for case in run["cases"] if case["dispatches"]):
        assert found["lanes"] == run["device"]["subgroup_size"]
        assert found["predicted_ns"] >= max(found["limits_ns"].values()) > 0

"""The probes of experiment 45 must be comparable between any two runs."""

import pytest

from product import measure


def probes(*options, **settings):
    return {case["variant"]: case for case in measure("--experiment", 45, "--quick", *options, **settings)["cases"]}


@pytest.fixture(scope="module", name="plain")
def plain_run():
    return probes()


def test_size_seed_and_subgroups_change_only_the_unordered_sums(plain):
    other = probes("--size", "12345", "--seed", 9, lanes=4)
    differing = {name for name, case in plain.items() if case["digests"] != other[name]["digests"]}
    assert differing - {"atomic_sum"} == {"subgroup_sum"}


def test_errors_are_measured_against_the_unrounded_result(plain):
    assert plain["integer_atomic_sum"]["metrics"] == {"max_ulp": 0, "mean_ulp": 0}
    correctly_rounded = plain["sqrt"]["metrics"]
    assert correctly_rounded["max_ulp"] == pytest.approx(0.5, abs=0.001)
    assert correctly_rounded["mean_ulp"] == pytest.approx(0.25, abs=0.01)
    assert plain["precise_multiply_add"]["metrics"]["max_ulp"] == pytest.approx(1, abs=0.01)

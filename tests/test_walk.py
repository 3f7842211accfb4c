"""Walks the manifest, so that every experiment gets these tests."""

import re

import pytest

from product import CHECKOUT, ENTRIES, MANIFEST, SANITIZED_SABOTEUR, measure, schema

every_experiment = pytest.mark.parametrize("experiment", ENTRIES)

# All that lavapipe may skip: reasons by experiment.
MAY_SKIP = {
    "40_async_overlap": "the device has no (second compute|transfer) queue",
    "41_occupancy_model": "the device has no compute queue",
    "55_tensor_core_layouts": "the device lacks cooperative matrices",
}
PAST_A_LIMIT = r"past the device's limit"
WITHOUT_A_CHECK = {("01_dispatch_basics", "no_op")}


def passing_cases(experiment, *arguments, may_skip="", **options):
    run = measure("--experiment", experiment, "--quick", *arguments, **options)
    schema("run").validate(run)
    assert run["device"]["subgroup_size"] == options["lanes"]
    assert {case["variant"] for case in run["cases"]} == {each["name"] for each in ENTRIES[experiment]["variants"]}
    allowed = "|".join(filter(None, (MAY_SKIP.get(experiment), may_skip)))
    for case in run["cases"]:
        assert case["status"] == "ok" or (allowed and re.search(allowed, case["reason"])), case
        assert case["status"] != "ok" or case["check"] != "none" or (experiment, case["variant"]) in WITHOUT_A_CHECK


@every_experiment
def test_subgroups_of_8_in_slices_under_validation(experiment):
    passing_cases(experiment, "--validation", "--submission-limit", 100000, lanes=8)


@every_experiment
def test_subgroups_of_4_with_guaranteed_limits_under_sanitizers(experiment):
    passing_cases(experiment, lanes=4, binary=SANITIZED_SABOTEUR, sabotage="guaranteed_limits", may_skip=PAST_A_LIMIT)


@every_experiment
def test_subgroups_of_16_at_a_prime_size(experiment):
    passing_cases(experiment, "--size", 777781, lanes=16)


@every_experiment
def test_a_device_without_optional_features(experiment):
    passing_cases(experiment, lanes=8, sabotage="no_features", may_skip="the device lacks|cannot pin")


@every_experiment
@pytest.mark.parametrize(
    ("sabotage", "when"), [("drop_work", "first"), ("first_run_only", "last"), ("flip_bit", "first")]
)
def test_every_checked_case_notices(experiment, sabotage, when):
    run = measure("--experiment", experiment, "--quick", sabotage=sabotage, status=1)
    schema("run").validate(run)
    for case in run["cases"]:
        if case["status"] != "skipped" and case["check"] != "none":
            assert case["status"] == "failed", case
            assert case["reason"].startswith(f"wrong result after the {when} run"), case


def test_the_manifest_follows_its_schema():
    schema("manifest").check_schema(schema("manifest").schema)
    schema("manifest").validate(MANIFEST)


@every_experiment
def test_the_entry_is_documented(experiment):
    entry = ENTRIES[experiment]
    assert all(entry.get(key) for key in ("track", "title", "question", "counts", "charts"))
    assert all(variant.get("description") for variant in entry["variants"])
    assert (CHECKOUT / "experiments" / experiment / "README.md").read_text("utf-8").startswith("# ")

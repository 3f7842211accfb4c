"""Default sizes fit the device's last cache and its memory. The GPUs are those of simulated_gpu.c."""

import pytest

from product import CHECKOUT, measure
from user_shaders import COPY, write_experiment

SIMULATED_GPU = CHECKOUT / "build" / "tests" / "simulated_gpu"
MIB = 2**20
A_STREAM = ("--experiment", "04", "--iterations", 1)
LAPTOP = {"GML_GB_PER_S": "50", "GML_MEMORY_MIB": "2048", "GML_CACHE_MIB": "4"}


def card(cache_mib, memory_mib=16000):
    return {
        "GML_DISCRETE": "1",
        "GML_GB_PER_S": "900",
        "GML_MEMORY_MIB": str(memory_mib),
        "GML_CACHE_MIB": str(cache_mib),
    }


@pytest.fixture
def simulate(tmp_path):
    return lambda gpu, *arguments: measure(*arguments, binary=SIMULATED_GPU, GML_CACHE_DIR=str(tmp_path), **gpu)


def largest_mib(run):
    return max(case["params"]["size_bytes"] for case in run["cases"]) / MIB


@pytest.mark.parametrize(
    ("gpu", "mib"),
    [
        (card(4), 256),
        (card(50), 256),
        (card(60), 256),
        (card(72), 512),
        (card(96), 512),
        (card(128), 1024),
        (LAPTOP, 32),
        ({**LAPTOP, "GML_CACHE_MIB": "8"}, 64),
    ],
)
def test_a_default_working_set_outgrows_the_last_cache(simulate, gpu, mib):
    run = simulate(gpu, *A_STREAM)
    assert largest_mib(run) == mib
    assert not any("cache_assisted" in case["flags"] for case in run["cases"])


def test_later_runs_keep_the_size_though_the_cache_measures_otherwise(simulate):
    assert largest_mib(simulate(card(64), *A_STREAM)) == 512
    later = simulate(card(63), *A_STREAM)
    assert (largest_mib(later), later["ceilings"]["last_cache_bytes"]) == (512, 64 * MIB)


def test_a_cache_that_was_measured_on_an_unguarded_clock_is_not_remembered(simulate):
    assert largest_mib(simulate(card(64), *A_STREAM, "--clock-guard", "off")) == 512
    assert largest_mib(simulate(card(63), *A_STREAM)) == 256


def test_it_grows_only_as_far_as_memory_allows(simulate):
    assert largest_mib(simulate(card(128, memory_mib=4000), *A_STREAM)) == 512


def test_it_never_grows_past_a_size_whose_double_fits_a_binding(simulate):
    assert largest_mib(simulate(card(128), "--experiment", "03", "--iterations", 1)) == 1024


def test_an_asked_size_and_one_that_is_not_about_memory_stay(simulate):
    assert largest_mib(simulate(card(96), *A_STREAM, "--size", "256M")) == 256
    assert largest_mib(simulate(card(96), "--experiment", "19", "--iterations", 1)) == 16


@pytest.mark.parametrize("gpu", [card(96), LAPTOP])
def test_a_users_size_stays(simulate, gpu, tmp_path):
    manifest = write_experiment(tmp_path, {"a": COPY}, size="256M", bytes="size_bytes")
    assert largest_mib(simulate(gpu, "--manifest", manifest, "--iterations", 1)) == 256


@pytest.mark.parametrize(("gpu", "mib"), [(card(50, memory_mib=4500), 3072), (LAPTOP, 256)])
def test_the_tlb_is_tried_on_most_of_a_cards_memory_but_on_little_of_the_hosts(simulate, gpu, mib):
    run = simulate(gpu, "--experiment", "59", "--variant", "one_thread", "--iterations", 1)
    assert largest_mib(run) == mib
    assert {case["status"] for case in run["cases"]} == {"ok"}


def test_a_laptop_keeps_the_size_that_fixed_shapes_need(simulate):
    assert largest_mib(simulate(LAPTOP, "--experiment", "46", "--iterations", 1)) == 64


def test_a_laptop_has_the_memory_for_the_largest_defaults(simulate):
    cases = simulate({**LAPTOP, "GML_CACHE_MIB": "8"}, "--experiment", "03,08,34", "--iterations", 1)["cases"]
    assert [case["reason"] for case in cases if "budget" in (case["reason"] or "")] == []

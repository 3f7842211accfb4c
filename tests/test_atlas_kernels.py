"""The points of the on-chip, texture, placement and stencil experiments that their quick values leave out."""

import pytest

from product import measure


def cases_of(experiment, *options, status=0, **axes):
    narrowed = [word for name, values in axes.items() for word in ("--axis", f"{name}={values}")]
    return measure("--experiment", experiment, "--quick", *options, *narrowed, status=status)["cases"]


def passing(experiment, *options, **axes):
    cases = cases_of(experiment, *options, **axes)
    assert {(case["status"], case["check"]) for case in cases} == {("ok", "exact")}
    return cases


def test_conflict_degrees():
    cases = passing(29, ACCESS="load", stride="1,6,32,33,34,64", walk="row,column,diagonal")
    degrees = {}
    for case in cases:
        degrees.setdefault(case["variant"], []).append(case["metrics"]["conflict_degree"])
    assert degrees == {
        "consecutive": [1],
        "broadcast": [1],
        "strided": [1, 2, 32, 1, 2, 32],
        "tile": [1, 32, 1],
        "padded_tile": [1, 1, 2],
        "swizzled_tile": [1, 1, 32],
    }


def test_paths_that_a_subgroup_of_8_runs():
    paths = {case["variant"]: case["metrics"]["paths_run"] for case in passing(19, odds_percent=10)}
    expected = {"uniform": 1, "per_subgroup": 1, "alternating": 2, "branch_free": 2, "selected_operand": 1}
    assert paths == pytest.approx({**expected, "random": 1.569533})


def test_work_is_equal_whatever_is_live():
    cases = passing(18, "--variant", "arithmetic", "--size", "10K", LIVE="4,64")
    assert [case["items"] for case in cases] == [10 * 10 * 512] * 2


def test_a_tile_sets_the_workgroup():
    (case,) = passing(17, "--variant", "shared_tiled", RADIUS=2, tile=384, PER_THREAD=4)
    assert case["dispatches"][0]["workgroup"] == [96, 1, 1]


@pytest.mark.parametrize("pattern", ["linear", "column", "broadcast"])
def test_every_read_path_gives_the_same_sums(pattern):
    cases = passing(49, pattern=pattern, table_bytes="8K")
    assert len(cases) == 6
    assert len({case["digests"][0] for case in cases}) == 1


@pytest.mark.parametrize("size", [16, 4100])
def test_borders_differ_and_methods_agree(size):
    digests = {}
    for case in passing(51, "--size", size, BORDER="clamp,wrap,zero", sides="aligned", GROUP_X=8, GROUP_Z=1):
        digests.setdefault((case["params"]["FILTER"], case["params"]["BORDER"]), set()).add(case["digests"][0])
    assert [len(found) for found in digests.values()] == [1] * 9
    if size > 16:
        assert len(set.union(*digests.values())) == 9


def test_kernels_in_place_on_each_memory():
    cases = passing(28, job="read,write")
    assert {case["memory"].split("+")[-1] for case in cases} == {case["variant"] for case in cases}


def test_only_touched_tiles_are_counted():
    # Of 8 whole tiles of 16 KiB and one of 32 bytes, every fourth.
    cases = passing(50, "--size", 8 * 16384 + 32, touched_percent=25, passes=3)
    assert [case["bytes"] for case in cases] == [3 * (2 * 16384 + 32)] * 3


def test_the_roofline_spans_its_intensities():
    cases = passing(53, "--size", "4K", MULTIPLY_ADDS="1,1024")
    assert [case["flops"] / case["bytes"] for case in cases] == [0.25, 256]


@pytest.mark.parametrize(
    ("experiment", "axes", "reason"),
    [
        (17, {"tile": 130}, "a tile of 130 outputs is no multiple of PER_THREAD, which is 4"),
        (18, {"LIVE": 24}, "LIVE is 24, but must be a power of two"),
        (20, {"EXCHANGES": 3}, "EXCHANGES is 3, but must be a power of two"),
        (50, {"touched_percent": 30}, "touched_percent is 30, but must divide 100"),
    ],
)
def test_a_value_that_the_kernel_cannot_honour_fails(experiment, axes, reason):
    assert {case["reason"] for case in cases_of(experiment, status=1, **axes)} == {reason}

"""What the layout and access experiments count and model, and the values that they refuse."""

import pytest

from product import measure


def cases(experiment, *arguments, **options):
    return measure("--experiment", experiment, "--quick", *arguments, **options)["cases"]


def test_each_glsl_layout_stores_what_the_specification_says():
    found = cases("08", "--size", 8000, "--axis", "OPERATION=update", "--axis", "ELEMENT=Particle")
    stored = {case["variant"]: case["metrics"]["stored_bytes_per_record"] for case in found}
    assert stored == {"std140": 80, "std430": 48, "scalar": 32, "packed": 32}
    assert {(case["status"], case["items"], case["bytes"]) for case in found} == {("ok", 100, 6400)}


def test_a_block_that_fills_a_unit_moves_no_unused_field():
    found = cases("07", "--size", "32K", "--axis", "FIELDS_USED=1", "--axis", "BLOCK=4,16")
    waste = {
        case["params"].get("BLOCK", case["variant"]): case["metrics"]["traffic_64_bytes"] / case["bytes"]
        for case in found
    }
    assert waste == {"aos": 8, "aos_vectors": 8, 4: 4, 16: 1, "soa": 1}


def test_a_shifted_isolated_run_touches_one_more_unit():
    found = cases("26", "--size", "64K", "--variant", "isolated_write", "--axis", "offset=0,1,8,16")
    traffic = {
        case["params"]["offset"]: [case["metrics"][f"traffic_{unit}_bytes"] / case["bytes"] for unit in (32, 64)]
        for case in found
    }
    assert traffic == {0: [1, 1], 1: [1.25, 1.5], 8: [1, 1.5], 16: [1, 1]}


@pytest.mark.parametrize("size", [4, 132, 4100])
def test_sizes_below_one_tile_pass_or_are_skipped(size):
    found = cases("01,04,05,07,09,12,13,26,27", "--size", size)
    assert {case["status"] for case in found} <= {"ok", "skipped"}


@pytest.mark.parametrize("shape", ["8x", "8x0", "2x2x2x2", "8by8", "2000x1"])
def test_a_malformed_shape_is_named(shape):
    (case,) = cases("02", "--variant", "memory_bound_shaped", "--axis", f"shape={shape}", status=1)
    assert case["reason"] == f"shape is {shape}, but must be like 16x16 or 8x8x4, with sides from 1 to 1024"

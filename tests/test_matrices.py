"""The transpose, sum and product at the edges of their tiles, and the product's check."""

import shutil

import pytest

from product import CHECKOUT, measure
from variants import assert_all_exact, cases_of, entry

TRANSPOSE, ADD, MULTIPLY = "33_transpose_2d_locality", "46_matrix_add", "47_matrix_multiply"
TILING = ("TILE_ROWS", "TILE_COLUMNS", "DEPTH", "ROWS", "COLUMNS")


def test_transposes_at_the_edges_of_their_tiles(tmp_path):
    sides = (1, 4, 31, 32, 33, 60, 63, 64, 65, 68, 196)
    shapes = [(side, other) for side in sides for other in (side, 132)] + [(132, side) for side in sides]
    entries = [
        entry(TRANSPOSE, {"shape": ["square"]}, rows=rows) | {"quick_size": 4 * rows * columns}
        for rows, columns in shapes
    ]
    cases = cases_of(tmp_path, *entries)
    assert_all_exact(cases, 8 * len(shapes))
    assert {(case["metrics"]["rows"], case["metrics"]["columns"]) for case in cases} == set(shapes)


def test_each_shape_has_its_proportions(tmp_path):
    axes = {"shape": ["square", "tall", "wide", "odd"]}
    cases = cases_of(tmp_path, entry(TRANSPOSE, axes, "tuned") | {"quick_size": 4 * 256 * 256})
    sides = [(case["metrics"]["rows"], case["metrics"]["columns"]) for case in cases]
    assert sides == [(256, 256), (4096, 16), (16, 4096), (255, 255)]


@pytest.mark.parametrize("experiment", [ADD, MULTIPLY])
def test_plain_kernels_at_the_edges_of_their_blocks(tmp_path, experiment):
    axes = {"n": [1, 15, 16, 17, 50, 300], "TYPE": ["i32", "f32"]}
    assert_all_exact(cases_of(tmp_path, entry(experiment, axes, BLOCK=16, BATCH=16)), 6 * 2 * 5)


@pytest.mark.parametrize(
    "tiling", [(128, 128, 8, 8, 16), (128, 64, 16, 8, 8), (96, 64, 16, 12, 4), (64, 64, 8, 8, 4), (32, 32, 32, 4, 4)]
)
def test_each_tuned_tiling_at_its_edges(tmp_path, tiling):
    tile, depth = tiling[0], tiling[2]
    sizes = sorted({1, 4, depth - 1, depth, depth + 1, tile - 4, tile - 1, tile, tile + 1, tile + 4, 2 * tile + 3})
    tuned = entry(MULTIPLY, {"n": sizes, "TYPE": ["f32"]}, "tuned", **dict(zip(TILING, tiling, strict=True)))
    assert_all_exact(cases_of(tmp_path, tuned), len(sizes))


def test_the_tuned_product_keeps_to_the_guaranteed_limits(tmp_path):
    tuned = entry(MULTIPLY, {"n": [20, 700], "TYPE": ["f32"]}, "tuned") | {"quick_size": "2M"}
    assert_all_exact(cases_of(tmp_path, tuned, sabotage="guaranteed_limits"), 2)


def test_a_tiling_that_does_not_divide_is_refused(tmp_path):
    (case,) = cases_of(tmp_path, entry(MULTIPLY, {"n": [20], "TYPE": ["f32"]}, "tuned", ROWS=6), status=1)
    assert "does not divide evenly" in case["reason"]


def test_a_matrix_past_the_size_names_the_size_that_it_needs(tmp_path):
    small, large = cases_of(tmp_path, entry(ADD, {"n": [500, 501]}, "per_element"))
    assert (small["status"], large["status"]) == ("ok", "skipped")
    assert "--size of 1004004 bytes" in large["reason"]


@pytest.mark.parametrize(
    ("number_type", "fault"),
    [
        ("i32", "sum + int(column == 5)"),
        ("i32", "sum + int(column == 5) - int(column == 6)"),
        ("i32", "sum ^ (int(column < 2) << 31)"),
        ("f32", "sum + 0.25 * float(column == 5)"),
        ("f32", "column == 5 ? uintBitsToFloat(0x7fc00000u) : sum"),
    ],
)
def test_the_product_check_names_a_wrong_row(tmp_path, number_type, fault):
    shutil.copytree(CHECKOUT / "shaders" / "matrix", tmp_path / "matrix")
    shader = tmp_path / "matrix" / "multiply_naive.comp"
    shader.write_text(shader.read_text("utf-8").replace("] = sum;", f"] = row == 21 ? ({fault}) : sum;"), "utf-8")
    naive = entry(MULTIPLY, {"n": [40], "TYPE": [number_type]}, "naive", BLOCK=8)
    (case,) = cases_of(tmp_path, naive, status=1, shader_dir=tmp_path)
    assert "row 21 of the product" in case["reason"]


def test_only_the_offloaded_route_is_timed_by_the_host():
    cases = measure("--experiment", "48", "--quick", "--variant", "offloaded,staged", "--axis", "n=33")["cases"]
    timers = {case["variant"]: case["timer"] for case in cases}
    assert timers == {"cpu_all_threads": "host", "offloaded": "host", "staged": "timestamp"}


@pytest.mark.parametrize("variant", ["naive", "register_tiles"])
def test_f16_products_without_matrix_units_pad_their_sides(tmp_path, variant):
    assert_all_exact(cases_of(tmp_path, entry("55_tensor_core_layouts", {"n": [1, 63, 64, 65, 130]}, variant)), 5)


def test_a_built_in_shader_that_glslang_is_too_old_for_is_skipped(tmp_path):
    (tmp_path / "new.comp").write_text("#version 450\n#extension GL_KHR_of_the_future : require\nvoid main() {}\n")
    both = entry(ADD, {"n": [4]}, "per_element")
    both["variants"].append(both["variants"][0] | {"name": "new", "shader": str(tmp_path / "new.comp")})
    old, new = cases_of(tmp_path, both)
    assert (old["status"], new["status"]) == ("ok", "skipped")
    assert "needs a newer glslang" in new["reason"]

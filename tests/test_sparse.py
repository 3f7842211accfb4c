"""The sparse formats at the edges of their rows, slices, tiles and blocks."""

import shutil

import pytest

from product import CHECKOUT
from variants import assert_all_exact, cases_of, entry

SPARSE = "58_sparse_formats"
KINDS = ["banded", "uniform", "power_law"]


def matrices(rows, mean_row, only=None, kinds=KINDS, **defines):
    return entry(SPARSE, {"matrix": kinds}, only, mean_row=mean_row, **defines) | {"quick_size": 8 * rows * mean_row}


def test_every_format_from_one_row_to_rows_longer_than_a_tile(tmp_path):
    # With one entry a row, 1024 rows end just where a tile does.
    shapes = [(1, 1), (1, 16), (31, 3), (33, 16), (1023, 1), (1024, 1), (1025, 1), (3000, 7)]
    assert_all_exact(cases_of(tmp_path, *(matrices(*shape) for shape in shapes)), len(shapes) * 3 * 6)


@pytest.mark.parametrize("variant", ["balanced", "tuned"])
def test_rows_that_span_many_tiles(tmp_path, variant):
    assert_all_exact(cases_of(tmp_path, matrices(400, 200, variant, WORKGROUP=4, PER_THREAD=8)), 3)


def test_tuned_on_each_side_of_16_bit_columns(tmp_path):
    sizes = (65535 - 1024, 65536 - 1024)
    entries = (matrices(rows, 2, "tuned", ["uniform"], WORKGROUP=128, PER_THREAD=8, by_blocks=0) for rows in sizes)
    short, long = cases_of(tmp_path, *entries)
    assert_all_exact([short, long], 2)
    assert long["metrics"]["stored_per_useful_byte"] - short["metrics"]["stored_per_useful_byte"] == pytest.approx(
        2 / 8, abs=0.01
    )


def test_tuned_by_blocks_of_columns(tmp_path):
    entries = (matrices(rows, 4, "tuned", KINDS[1:], by_blocks=1) for rows in (1, 8192, 8193, 50001))
    cases = cases_of(tmp_path, *entries)
    assert_all_exact(cases, 8)
    assert {case["dispatches"][0]["shader"] for case in cases} == {"sparse/spread.comp"}


def test_stored_bytes_count_the_padding(tmp_path):
    cases = {
        case["variant"]: case for case in cases_of(tmp_path, matrices(4000, 16, None, ["power_law"], longest_row=99))
    }
    stored = {name: case["metrics"]["stored_bytes"] for name, case in cases.items()}
    assert stored["csr_by_thread"] == 8 * cases["ell"]["items"] + 4 * 4001
    assert stored["csr_by_thread"] < stored["sliced_ell"] < stored["ell"] == 8 * 4000 * 99


def test_one_dropped_entry_fails(tmp_path):
    shutil.copytree(CHECKOUT / "shaders" / "sparse", tmp_path / "sparse")
    path = tmp_path / "sparse" / "walk.glsl"
    path.write_text(path.read_text("utf-8").replace("return values", "return i == 777 ? 0 : values"), "utf-8")
    cases = cases_of(tmp_path, matrices(500, 16, "csr_by_thread"), status=1, shader_dir=tmp_path)
    assert [case["reason"].startswith("wrong result") for case in cases] == [True] * 3

"""The radix sort at the edges of its tiles, on weak devices, and with its fallback forced."""

import pytest

from sorts import SCATTER, SMALL_SHAPE, SMALL_TILE, SWEEP, passes, sort


def around(tile):
    return [1, tile - 1, tile, tile + 1, 41 * tile + 3]


@pytest.mark.parametrize("lanes", [4, 8, 16])
def test_one_sweep_at_the_edges_of_a_tile(tmp_path, lanes):
    for case in sort(tmp_path, around(SMALL_TILE), SMALL_SHAPE, lanes=lanes):
        grids = {dispatch["grid"][0] for dispatch in case["dispatches"] if dispatch["shader"] == SWEEP}
        assert grids == {-(-case["items"] // SMALL_TILE)}


def test_a_tile_that_passes_through_shared_memory_in_rounds(tmp_path):
    shape = {"WORKGROUP": 64, "PER_THREAD": 3, "ROUNDS": 3}
    sort(tmp_path, [63, 64, 65, *around(192)], shape, {"PAIRS": [1]})


def test_a_workgroup_with_more_threads_than_digits(tmp_path):
    sort(tmp_path, around(192), {"WORKGROUP": 96, "PER_THREAD": 2}, {"PAIRS": [0]})


@pytest.mark.parametrize("period", [1, 3])
def test_stalled_tiles_are_counted_by_their_successors(tmp_path, period):
    sort(tmp_path, [SMALL_TILE + 1, 12 * SMALL_TILE + 3], {**SMALL_SHAPE, "SILENT_PERIOD": period}, {"PAIRS": [1]})


@pytest.mark.parametrize(("digit_bits", "expected_passes"), [(4, 8), (6, 6), (8, 4)])
def test_multi_pass_at_the_edges_of_a_tile(tmp_path, digit_bits, expected_passes):
    cases = sort(tmp_path, around(2048), {"digit_bits": digit_bits})
    assert {passes(case, SCATTER) for case in cases} == {expected_passes}


def test_without_subgroup_operations_the_multi_pass_sort_runs(tmp_path):
    cases = sort(tmp_path, around(1024), {}, sabotage="no_features,guaranteed_limits")
    assert {(passes(case, SWEEP), passes(case, SCATTER)) for case in cases} == {(0, 4)}


def test_a_folded_grid_sorts_every_tile_once(tmp_path):
    sort(tmp_path, [101 * SMALL_TILE - 1], SMALL_SHAPE, sabotage="guaranteed_limits,narrow_grid")


def test_fewer_key_bits_take_fewer_passes(tmp_path):
    cases = sort(tmp_path, [5000], SMALL_SHAPE, {"key_bits": [1, 6, 7, 13, 31]})
    found = {(case["params"]["key_bits"], passes(case, SWEEP)) for case in cases}
    assert found == {(1, 1), (6, 1), (7, 2), (13, 3), (31, 6)}


@pytest.mark.parametrize("sabotage", ["guaranteed_limits", "no_features,guaranteed_limits"])
def test_one_digit_of_pairs_needs_only_four_storage_buffers(tmp_path, sabotage):
    cases = sort(tmp_path, [5000], SMALL_SHAPE, {"key_bits": [1, 5], "PAIRS": [1]}, sabotage=sabotage)
    assert {passes(case, SWEEP) + passes(case, SCATTER) for case in cases} == {2}


def test_rounds_must_divide_a_threads_items(tmp_path):
    cases = sort(tmp_path, [100], {**SMALL_SHAPE, "ROUNDS": 3}, status=1)
    assert {case["reason"] for case in cases} == {"ROUNDS is 3, but must divide PER_THREAD, which is 4"}

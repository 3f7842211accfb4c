"""The hybrid sort at the boundaries between its paths. Small workgroups bring those down to small counts."""

import pytest

from sorts import SMALL_SHAPE, SMALL_TILE, SWEEP, passes, sort

# With 6-bit digits the leading two have 8 bits.
BUCKETS = 256
CAPACITY = 80
SMALL_KERNELS = {
    **SMALL_SHAPE,
    "SPLIT_WORKGROUP": 64,
    "SPLIT_PER_THREAD": 4,
    "SPLIT_COPIES": 4,
    "FINISH_MOST_THREADS": 16,
    "FINISH_PER_THREAD": 5,
}
BY_BUCKETS = {**SMALL_KERNELS, "always_by_buckets": 1}
BYTE_DIGITS = {**SMALL_KERNELS, "WORKGROUP": 256, "PER_THREAD": 4, "SPLIT_WORKGROUP": 256, "FINISH_PER_THREAD": 17}
FINISH = "sort/finish.comp"


def plans(cases, metric):
    """By the kind of keys and their count. Keys and pairs must agree."""
    found = {}
    for case in cases:
        value = case["metrics"][metric]
        assert found.setdefault((case["params"]["keys"], case["items"]), value) == value
    return found


@pytest.mark.parametrize("lanes", [4, 8, 16])
def test_every_boundary_between_the_paths(tmp_path, lanes):
    under, full, over = (BUCKETS * (CAPACITY + more) for more in (-2, 0, 2))
    sixteen_tiles = 16 * SMALL_TILE
    counts = [1, SMALL_TILE - 1, SMALL_TILE, SMALL_TILE + 1, sixteen_tiles, under, full, full + 1, over]
    cases = sort(tmp_path, counts, BY_BUCKETS, {"keys": ["sorted", "independent", "few_values"]}, lanes=lanes)
    finished, large = plans(cases, "finished_percent"), plans(cases, "large_buckets")
    assert (finished["sorted", under], large["sorted", under]) == (100, 0)
    assert (finished["sorted", over], large["sorted", over]) == (0, BUCKETS)
    assert 30 < finished["independent", full] < 70
    assert finished["few_values", SMALL_TILE] == 100
    assert finished["few_values", sixteen_tiles] == 0


@pytest.mark.parametrize("lanes", [4, 8, 16])
def test_keys_that_overfill_one_bucket_and_crowd_their_bins(tmp_path, lanes):
    count = BUCKETS * 40 + 3
    cases = sort(tmp_path, [count], BY_BUCKETS, {"keys": ["one_bucket", "morton_clusters", "zipf"]}, lanes=lanes)
    assert plans(cases, "large_buckets")["one_bucket", count] == 1
    assert all(case["metrics"]["merged_segments"] > 0 for case in cases if case["params"]["keys"] != "one_bucket")


def test_bytes_as_digits_and_the_full_network(tmp_path):
    count = 400009
    kinds = ["independent", "one_bin", "one_bucket", "morton_clusters"]
    cases = sort(tmp_path, [count], {**BYTE_DIGITS, "any_count": 1}, {"keys": kinds}, lanes=16)
    merged = {(case["params"]["keys"], case["params"]["PAIRS"]): case["metrics"]["merged_segments"] for case in cases}
    assert max(merged["independent", 0], merged["independent", 1]) < 5
    assert min(merged["one_bin", 0], merged["one_bin", 1]) > 100
    assert plans(cases, "large_buckets")["one_bucket", count] == 1
    # Each digit alone is even enough. Only the sample shows that together they crowd.
    assert plans(cases, "finished_percent")["morton_clusters", count] == 0


def test_the_device_takes_buckets_only_where_they_are_small(tmp_path):
    count = BUCKETS * 50
    kinds = ["random", "sorted", "small", "normal_floats", "zipf"]
    cases = sort(tmp_path, [count], {**SMALL_KERNELS, "any_count": 1}, {"keys": kinds}, arguments=["--validation"])
    finished = plans(cases, "finished_percent")
    assert {kind for kind in kinds if finished[kind, count] > 90} == {"random", "sorted", "small"}
    assert {kind for kind in kinds if finished[kind, count] == 0} == {"normal_floats", "zipf"}


def test_bits_that_decide_nothing_travel_along_in_order(tmp_path):
    cases = sort(tmp_path, [9001], BY_BUCKETS, {"key_bits": [13, 20, 24, 25], "keys": ["random", "few_values"]})
    assert all(passes(case, FINISH) == 1 for case in cases)


def test_stalled_tiles_of_a_large_bucket(tmp_path):
    cases = sort(tmp_path, [20011], {**BY_BUCKETS, "SILENT_PERIOD": 2}, {"keys": ["zipf"], "PAIRS": [1]})
    assert cases[0]["metrics"]["large_buckets"] > 1


def test_folded_grids_in_slices_under_validation(tmp_path):
    arguments = ["--validation", "--submission-limit", 100000]
    cases = sort(
        tmp_path,
        [BUCKETS * CAPACITY],
        BY_BUCKETS,
        {"keys": ["independent"]},
        arguments=arguments,
        sabotage="narrow_grid",
    )
    assert all(100 < case["metrics"]["large_buckets"] < 156 for case in cases)


@pytest.mark.parametrize(("defines", "sabotage"), [(SMALL_KERNELS, ""), (BY_BUCKETS, "guaranteed_limits")])
def test_few_keys_or_few_bindings_take_the_sweeps(tmp_path, defines, sabotage):
    cases = sort(tmp_path, [5000], defines, {"keys": ["random"]}, sabotage=sabotage)
    assert {(passes(case, SWEEP), passes(case, FINISH)) for case in cases} == {(6, 0)}

"""Reduction, scan, histogram and compaction, at the edges of their tiles and on the look-back's rare paths."""

import shutil

import pytest

from product import CHECKOUT, ENTRIES, measure, write_manifest

REDUCTIONS = ("21_parallel_reduction", "30_subgroup_reduction")
HISTOGRAM = "23_histogram_atomic_contention"
SCAN = "31_subgroup_scan"
COMPACTION = "32_subgroup_compaction"
SMALL_TILE = {"WORKGROUP": [32], "PER_THREAD": [8]}
TILE_EDGES = [1, 2, 3, 5] + [2**power + step for power in range(7, 16) for step in (-1, 0, 1)]
# Three levels of tiles that hold 256 words.
SEVERAL_LEVELS = 256 * 256 + 257


def narrowed(experiment, counts, variant=None, **axes):
    """The experiment at these numbers of words. `axes` replace the variants' own, and the rest take quick values."""
    entry = ENTRIES[experiment]
    quick = {name: axis["quick"] for name, axis in entry.get("axes", {}).items()}
    variants = [
        {key: each[key] for key in ("name", "shader", "defines") if key in each}
        | {"axes": {name: axis["quick"] for name, axis in each.get("axes", {}).items() if name not in axes}}
        for each in entry["variants"]
        if variant in (None, each["name"])
    ]
    sizes = {"size_bytes": [4 * count for count in counts]}
    return {
        "id": experiment,
        "workload": entry["workload"],
        "size": 4 * max(counts),
        "baseline": None,
        "axes": quick | sizes | axes,
        "variants": variants,
    }


def cases_of(folder, entry, shaders=CHECKOUT / "shaders", **options):
    manifest = write_manifest(folder, entry, shader_dir=shaders)
    size = entry["size"]
    cases = measure("--manifest", manifest, "--size", size, "--iterations", 1, "--warmup", 0, **options)["cases"]
    assert {case["params"]["size_bytes"] for case in cases} == set(entry["axes"]["size_bytes"])
    return cases


def assert_exact(cases):
    assert [case for case in cases if (case["status"], case["check"]) != ("ok", "exact")] == []


def shaders_with(folder, name, old, new):
    shaders = shutil.copytree(CHECKOUT / "shaders", folder / "shaders")
    source = (shaders / name).read_text("utf-8")
    assert old in source
    (shaders / name).write_text(source.replace(old, new), "utf-8")
    return shaders


@pytest.mark.parametrize(
    "experiment", [*REDUCTIONS, "22_prefix_sum_scan", HISTOGRAM, "24_stream_compaction", SCAN, COMPACTION]
)
def test_every_variant_at_the_edges_of_its_tile(tmp_path, experiment):
    assert_exact(cases_of(tmp_path, narrowed(experiment, [*TILE_EDGES, SEVERAL_LEVELS])))


@pytest.mark.parametrize(("experiment", "dispatches"), [("22_prefix_sum_scan", 5), (SCAN, 5), (REDUCTIONS[1], 3)])
def test_three_levels_of_tiles(tmp_path, experiment, dispatches):
    entry = narrowed(experiment, [SEVERAL_LEVELS], PER_THREAD=[1])
    entry["variants"] = [each for each in entry["variants"] if each["name"] != "tuned"]
    cases = cases_of(tmp_path, entry)
    assert_exact(cases)
    assert {len(case["dispatches"]) for case in cases} == {dispatches}


@pytest.mark.parametrize("lanes", [4, 8, 16])
@pytest.mark.parametrize("experiment", [SCAN, COMPACTION])
def test_look_back_past_tiles_that_never_post(tmp_path, experiment, lanes):
    axes = {**SMALL_TILE, "SILENT_PERIOD": [0, 1, 3], "NARROW_POSTS": [0, 1]}
    cases = cases_of(tmp_path, narrowed(experiment, [257, 40 * 256 + 7], "tuned", **axes), lanes=lanes)
    assert_exact(cases)
    assert {len(case["dispatches"]) for case in cases} == {2}  # the clearing and the single pass


@pytest.mark.parametrize("experiment", [SCAN, COMPACTION])
def test_look_back_without_tickets(tmp_path, experiment):
    """lavapipe starts workgroups out of order, so here the fallback is taken unforced."""
    entry = narrowed(experiment, [200 * 256 + 7], "tuned", **SMALL_TILE, TICKETS=[0])
    assert_exact(cases_of(tmp_path, entry))


@pytest.mark.parametrize("experiment", [SCAN, COMPACTION])
def test_look_back_over_thousands_of_tiles(tmp_path, experiment):
    entry = narrowed(experiment, [4100 * 256 + 7], "tuned", **SMALL_TILE, SILENT_PERIOD=[0, 3])
    assert_exact(cases_of(tmp_path, entry))


def test_compaction_at_the_edges_of_its_large_tile(tmp_path):
    entry = narrowed(COMPACTION, [171 * 256 * 48 + step for step in (-1, 0, 1)], "tuned", kept_percent=[50])
    cases = cases_of(tmp_path, entry)
    assert_exact(cases)
    assert [case["dispatches"][-1]["grid"][0] for case in cases] == [171, 171, 172]


@pytest.mark.parametrize(("experiment", "shader"), [(SCAN, "scan"), (COMPACTION, "compact")])
def test_a_silent_tile_is_recomputed_from_the_input(tmp_path, experiment, shader):
    share = "uint tile_total_share(uint tile) {"
    shaders = shaders_with(tmp_path, f"{shader}/single_pass.comp", share, share + " if (tile == 3) return 0;")
    entry = narrowed(experiment, [5 * 256], "tuned", **SMALL_TILE, SILENT_PERIOD=[3])
    assert {case["status"] for case in cases_of(tmp_path, entry, shaders, status=1)} == {"failed"}


def test_the_right_words_in_another_order_fail_a_stable_compaction(tmp_path):
    rank = "subgroupBallotExclusiveBitCount(kept_lanes)"
    reversed_rank = f"(subgroupBallotBitCount(kept_lanes) - 1 - {rank})"
    shaders = shaders_with(tmp_path, "compact/single_pass.comp", rank, reversed_rank)
    (case,) = cases_of(tmp_path, narrowed(COMPACTION, [1000], "tuned", kept_percent=[50]), shaders, status=1)
    assert "wrong result" in case["reason"]


def test_a_wrong_word_fails_an_unordered_compaction(tmp_path):
    shaders = shaders_with(
        tmp_path, "compact/ballot_append.comp", "kept[place] = word", "kept[place] = word ^ uint(place == 7)"
    )
    entry = narrowed(COMPACTION, [1000], "ballot_per_subgroup", kept_percent=[50])
    (case,) = cases_of(tmp_path, entry, shaders, status=1)
    assert "are not the kept ones" in case["reason"]


def test_compaction_counts_the_bytes_that_it_keeps(tmp_path):
    # Sorted, these words are 256 runs of 40, less one word.
    entry = narrowed(COMPACTION, [10239], kept_percent=[0, 50, 100], data=["sorted"])
    cases = cases_of(tmp_path, entry)
    assert_exact(cases)
    kept = {0: 0, 50: 128 * 40, 100: 255 * 40}
    for case in cases:
        assert case["metrics"]["kept_words"] == kept[case["params"]["kept_percent"]]
        assert case["bytes"] == 4 * (10239 + case["metrics"]["kept_words"])


@pytest.mark.parametrize("sabotage", ["guaranteed_limits,narrow_grid", "guaranteed_limits,narrow_grid,no_features"])
@pytest.mark.parametrize("experiment", [REDUCTIONS[1], HISTOGRAM, SCAN, COMPACTION])
def test_tuned_kernels_on_a_weak_device(tmp_path, experiment, sabotage):
    entry = narrowed(experiment, [1, 511, 512, 513, 4095, 4096, 4097, 1_000_003], "tuned")
    assert_exact(cases_of(tmp_path, entry, lanes=4, sabotage=sabotage))


@pytest.mark.parametrize("experiment", [HISTOGRAM, SCAN, COMPACTION])
def test_tuned_kernels_on_uneven_data(tmp_path, experiment):
    entry = narrowed(experiment, [SEVERAL_LEVELS], "tuned", data=["skewed", "one_value", "sorted"])
    assert_exact(cases_of(tmp_path, entry))


@pytest.mark.parametrize("experiment", [REDUCTIONS[1], SCAN, COMPACTION])
def test_a_workgroup_narrower_than_a_subgroup_is_skipped(tmp_path, experiment):
    narrow, whole = cases_of(tmp_path, narrowed(experiment, [1000], "tuned", WORKGROUP=[8, 16]), lanes=16)[:2]
    assert (narrow["status"], narrow["reason"]) == ("skipped", "a workgroup of 8 is not made of whole subgroups")
    assert_exact([whole])


def test_a_row_of_part_of_a_vector_is_refused(tmp_path):
    (case,) = cases_of(tmp_path, narrowed(SCAN, [1000], "tuned", PER_THREAD=[6]), status=1)
    assert case["reason"] == "PER_THREAD is 6, but must be a multiple of 4"

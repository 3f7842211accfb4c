"""The experiments on scenes: culling, light assignment, binning and GPU-built draws."""

import pytest

from product import execute, measure


def cases(experiment, *options, sabotage="", **axes):
    narrowed = [word for name, values in axes.items() for word in ("--axis", f"{name}={values}")]
    found = measure("--experiment", experiment, "--quick", *narrowed, *options, sabotage=sabotage)["cases"]
    assert {case["status"] for case in found} == {"ok"}
    return found


def metric(found, name, variant, **params):
    (value,) = {
        case["metrics"][name]
        for case in found
        if case["variant"] == variant and params.items() <= case["params"].items()
    }
    return value


def test_clusters_skip_objects_only_in_spatial_order():
    found = cases("36", "--size", "4M", CLUSTER=32, visible_percent=50)
    assert 48 < metric(found, "tested_percent", "cluster_reject", order="spatial") < 56
    assert metric(found, "tested_percent", "cluster_accept", order="spatial") < 10
    assert metric(found, "tested_percent", "cluster_reject", order="shuffled") > 99


def test_an_overflowed_light_list_is_counted_and_changes_no_pixel():
    found = cases("37", capacity="2,1024", tile=16)
    assert len({tuple(case["digests"]) for case in found}) == 1
    for variant in ("all_lights_per_tile", "cooperative_lists", "depth_clusters"):
        assert metric(found, "overflowed_tiles", variant, capacity=2) > 0
        assert metric(found, "overflowed_tiles", variant, capacity=1024) == 0


def test_depth_slices_shorten_the_lists_in_a_forest():
    found = cases("37", capacity=1024, tile=8)
    whole = metric(found, "lights_per_list", "cooperative_lists")
    assert metric(found, "lights_per_list", "all_lights_per_tile") == whole
    assert metric(found, "lights_per_list", "depth_clusters") < whole / 2


@pytest.mark.parametrize("scene", ["clearing", "forest"])
def test_bit_masks_at_the_edges_of_their_words(scene):
    found = cases("37", "--variant", "depth_bins", scene=scene, lights="1,31,32,33,1100", tile=12, capacity=1024)
    assert len({(case["params"]["lights"], *case["digests"]) for case in found}) == 5
    assert [case["check"] for case in found if case["variant"] == "depth_bins"] == ["exact"] * 5


def test_every_variant_follows_the_motion():
    found = cases("43", moving_percent="0,10,100", speed=64)
    assert len({(case["params"]["moving_percent"], *case["digests"]) for case in found}) == 3
    assert len({tuple(case["digests"]) for case in found}) == 3


@pytest.mark.parametrize(("threads", "speed"), [(1, 64), (5, 0), (5, 21), (5, 22), (40, 64)])
def test_the_reference_follows_particles_across_slabs_and_round_the_world(threads, speed):
    options = ("--experiment", "43", "--quick", "--size", "512K", "--axis", f"speed={speed}")
    assert {case["status"] for case in measure(*options, OMP_NUM_THREADS=str(threads))["cases"]} == {"ok"}


def test_a_readback_is_compared_on_the_same_clock():
    found = cases("44", clock="host")
    assert {case["timer"] for case in found} == {"host"}


@pytest.mark.parametrize("experiment", ["36", "44"])
def test_indirect_dispatches_are_folded_like_direct_ones(experiment):
    cases(experiment, "--size", "4M", sabotage="guaranteed_limits,narrow_grid", visible_percent=100)


@pytest.mark.parametrize("size", [16, 52, 1100])
def test_tiny_scenes(size):
    cases("25,36,37,43,44", "--size", size)


def test_a_cluster_size_that_would_split_a_word_is_refused():
    done = execute("--experiment", "36", "--quick", "--axis", "CLUSTER=48")
    assert done.returncode == 1
    assert "CLUSTER is 48, but must be a power of two" in done.stdout

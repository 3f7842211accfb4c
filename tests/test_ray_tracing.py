"""The check of closest hits allows for rounding, so it must be shown to catch traversals that are nearly right."""

import shutil

import pytest

from product import CHECKOUT, ENTRIES, measure, write_manifest

ONE_LAYOUT = ("--experiment", 35, "--quick", "--axis", "node_order=depth_first")


@pytest.mark.parametrize("triangles", [2, 3, 33, 20000])
def test_trees_of_any_size_give_the_closest_hit(triangles):
    """The largest is past brute force, so the CPU walks the tree too."""
    cases = measure(*ONE_LAYOUT, "--size", 128 * triangles, "--axis", "rays=coherent,bounce,random,sky")["cases"]
    assert {case["status"] for case in cases} == {"ok"}
    pairs = triangles - 1
    node_bytes = {case["variant"]: case["metrics"]["node_bytes"] for case in cases}
    assert 80 * pairs / 24 <= node_bytes.pop("wide") <= max(80, 80 * pairs / 4)  # a node holds 24 triangles at most
    assert node_bytes == {"padded": 128 * pairs, "compact": 64 * pairs, "quantised": 32 * pairs}


@pytest.mark.parametrize(
    ("right", "wrong", "reason"),
    [
        (" && at.z < hit.distance", "", "passes through a nearer triangle"),
        ("if (in_left && in_right)", "if (in_left && in_right && height < 2)", "passes through a nearer triangle"),
        ("at.x + at.y <= 1", "at.x + at.y <= 1.05", "names a triangle that it does not touch"),
        ("Hit(at.z, at.x,", "Hit(at.z * 0.999, at.x,", "has the wrong distance or coordinates"),
    ],
)
def test_a_nearly_right_traversal_fails(tmp_path, right, wrong, reason):
    shaders = shutil.copytree(CHECKOUT / "shaders", tmp_path / "shaders")
    trace = shaders / "ray_tracing" / "trace.comp"
    source = trace.read_text("utf-8")
    assert right in source
    trace.write_text(source.replace(right, wrong), "utf-8")
    manifest = write_manifest(tmp_path, ENTRIES["35_bvh_node_layout"], shader_dir=shaders)
    options = ("--manifest", manifest, "--variant", "padded", "--axis", "rays=coherent")
    (case,) = measure(*ONE_LAYOUT, *options, status=1)["cases"]
    assert case["reason"].endswith(reason)

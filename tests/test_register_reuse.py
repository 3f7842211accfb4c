"""The kernels that move vectors and reuse registers, at the edges of their vectors and tiles."""

import pytest

from product import CHECKOUT, ENTRIES, measure, write_manifest


def verify(folder, experiment, variant, words, **axes):
    """Runs one variant over these axes alone, at each number of words."""
    entry = ENTRIES[experiment]
    (chosen,) = (each for each in entry["variants"] if each["name"] == variant)
    narrowed = {
        "id": experiment,
        "workload": entry["workload"],
        "baseline": None,
        "axes": {"size_bytes": [4 * count for count in words], **axes},
        "variants": [{key: chosen[key] for key in ("name", "shader", "defines")}],
    }
    manifest = write_manifest(folder, narrowed, shader_dir=CHECKOUT / "shaders")
    cases = measure("--manifest", manifest, "--quick", "--size", 4 * max(words))["cases"]
    assert {(case["status"], case["check"]) for case in cases} == {("ok", "exact")}
    assert len({case["params"]["size_bytes"] for case in cases}) == len(words)


@pytest.mark.parametrize(("fields", "used"), [(8, 4), (8, 6), (8, 3), (6, 4), (5, 4)])
def test_vectors_of_a_record_leave_its_other_fields(tmp_path, fields, used):
    verify(tmp_path, "06_aos_vs_soa", "aos_vectors", [fields, 257 * fields], FIELDS=[fields], FIELDS_USED=[used])


@pytest.mark.parametrize("radius", [0, 1, 2, 3, 16, 17, 200])
def test_a_sliding_window_at_the_edges_of_its_tile(tmp_path, radius):
    outputs = [1, 3, *range(255, 262), 3 * 256 + 5]
    words = [count + 2 * radius for count in outputs]
    verify(tmp_path, "16_shared_memory_tiling", "tuned", words, RADIUS=[radius], PER_THREAD=[8], tile=[256])


@pytest.mark.parametrize("sides", ["aligned", "odd"])
@pytest.mark.parametrize(
    ("kind", "radius", "border"),
    [("blur", 3, "wrap"), ("blur", 8, "zero"), ("blur", 16, "clamp"), ("sobel", 1, "zero")],
)
def test_a_fused_filter_at_every_alignment_of_its_rows(tmp_path, kind, radius, border, sides):
    # Small sides are not rounded, so rows start at every word of a vector. The large ones span several tiles.
    words = [side * (side + 1) for side in (17, 18, 19, 20, 95, 97, 239, 241, 497)]
    axes = {"FILTER": [kind], "RADIUS": [radius], "BORDER": [border], "sides": [sides], "GROUP_X": [32]}
    verify(tmp_path, "51_image_and_volume_stencil", "tuned", words, **axes)

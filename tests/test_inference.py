"""The quantised product, attention and the fused rows at the edges of their tiles, and what their checks reject."""

import shutil

import pytest

from product import CHECKOUT, ENTRIES, measure, write_manifest

MATVEC, ATTENTION, FUSION = "54_quantised_matvec", "56_attention_kv_layout", "57_kernel_fusion"


def cases_of(folder, experiment, variants, axes, size="1M", shader_dir=CHECKOUT / "shaders", **options):
    """Some of the experiment's variants on other axes."""
    entry = ENTRIES[experiment]
    chosen = [
        {key: each[key] for key in ("name", "shader", "defines") if key in each}
        for each in entry["variants"]
        if each["name"] in variants.split()
    ]
    narrowed = {"id": "edges", "workload": entry["workload"], "quick_size": size, "axes": axes, "variants": chosen}
    return measure("--manifest", write_manifest(folder, narrowed, shader_dir=shader_dir), "--quick", **options)["cases"]


def assert_all_pass(cases, count):
    assert [(case["status"], case["reason"]) for case in cases] == [("ok", None)] * count


def assert_all_wrong(cases, count):
    assert [case["reason"].startswith("wrong result") for case in cases] == [True] * count


def shaders_with(folder, name, old, new):
    copy = shutil.copytree(CHECKOUT / "shaders", folder / "shaders")
    text = (copy / name).read_text("utf-8")
    assert text.count(old) == 1
    (copy / name).write_text(text.replace(old, new), "utf-8")
    return copy


def test_products_at_the_edges_of_blocks_and_tiles(tmp_path):
    axes = {"rows": [1, 4, 33], "columns": [1, 32, 33, 4129], "weights": ["q4"], "activations": ["f32", "i8"]}
    assert_all_pass(cases_of(tmp_path, MATVEC, "inline_scales scales_apart rows_interleaved tuned", axes), 96)


@pytest.mark.parametrize(
    ("weights", "activations", "shape", "lanes"),
    [
        ("q4", "f32", (128, 64, 1, 1, 0), 16),
        ("q4", "f32", (192, 96, 1, 0, 1), 16),
        ("q4", "f32", (120, 40, 0, 0, 1), 4),
        ("q4", "i8", (128, 32, 1, 0, 1), 16),
        ("q8", "i8", (64, 32, 1, 0, 0), 8),
        ("q8", "f32", (64, 32, 1, 0, 0), 8),
        ("f16", "f32", (64, 32, 1, 0, 0), 16),
    ],
)
def test_each_form_of_the_tuned_product_is_as_accurate_as_floats(tmp_path, weights, activations, shape, lanes):
    axes = {"rows": [97], "columns": [33, 2100], "weights": [weights], "activations": [activations]}
    names = ("WORKGROUP", "TILE_ROWS", "TEAMS", "DIGITS", "PREFETCH")
    axes |= {name: [value] for name, value in zip(names, shape, strict=True)}
    cases = cases_of(tmp_path, MATVEC, "tuned", axes, lanes=lanes)
    assert_all_pass(cases, 2)
    assert max(case["largest_error"] for case in cases) < 3e-5


def test_8_bit_activations_report_their_error(tmp_path):
    axes = {"rows": [400], "columns": [2048], "weights": ["q8", "q4"], "activations": ["f32", "i8"]}
    errors = {"f32": [], "i8": []}
    for case in cases_of(tmp_path, MATVEC, "scales_apart", axes):
        errors[case["params"]["activations"]].append(case["metrics"].get("error_percent"))
    assert errors["f32"] == [None, None]
    # A step is the block's peak, about 2.2 deviations, over 127, and rounding errs by a step over the root of 12.
    assert errors["i8"] == pytest.approx([100 * 2.2 / 127 / 12**0.5] * 2, rel=0.2)


def test_a_long_row_without_its_last_word_is_wrong(tmp_path):
    shaders = shaders_with(tmp_path, "matvec/scales_apart.comp", "i < blocks * BLOCK_WORDS", "i + 1 < blocks * BITS")
    axes = {"rows": [4], "columns": [14336], "weights": ["f16", "q4"], "activations": ["f32"]}
    assert_all_wrong(cases_of(tmp_path, MATVEC, "scales_apart", axes, shader_dir=shaders, status=1), 2)


def test_plain_attention_at_the_edges_of_tiles_and_pages(tmp_path):
    axes = {"tokens": [1, 32, 33, 257], "layout": ["paged"], "page_tokens": [5]}
    assert_all_pass(cases_of(tmp_path, ATTENTION, "three_passes online_split", axes), 8)


@pytest.mark.parametrize("lanes", [4, 8, 16])
def test_tuned_attention_over_many_steps_and_many_splits(tmp_path, lanes):
    axes = {"tokens": [1, 9, 1031], "layout": ["paged"], "WORKGROUP": [128], "GROUPS_PER_UNIT": [1, 32]}
    assert_all_pass(cases_of(tmp_path, ATTENTION, "tuned", axes, size="4M", lanes=lanes), 6)


def test_tuned_attention_names_its_fallback(tmp_path):
    axes = {"tokens": [40], "layout": ["head_major"]}
    (case,) = cases_of(tmp_path, ATTENTION, "tuned", axes, sabotage="no_features")
    assert (case["status"], case["fallback"]) == ("ok", "online_split")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("tokens - first)", "tokens - 1 - first)"),
        ("vec4 shrink = weight_of(old_peak, peak)", "vec4 shrink = vec4(1)"),
        ("peak = max(peak, tile[t])", "peak = vec4(0)"),
    ],
)
def test_attention_without_a_token_a_rescaling_or_a_peak_is_wrong(tmp_path, old, new):
    shaders = shaders_with(tmp_path, "attention/online_split.comp", old, new)
    axes = {"tokens": [8192], "layout": ["head_major"]}
    assert_all_wrong(cases_of(tmp_path, ATTENTION, "online_split", axes, "16M", shaders, status=1), 1)


@pytest.mark.parametrize("lanes", [4, 16])
def test_tuned_rows_from_one_column_to_more_than_the_registers_hold(tmp_path, lanes):
    axes = {"operation": ["norm", "softmax"], "columns": [1, 128, 1001, 4100], "MOST_PER_THREAD": [8]}
    assert_all_pass(cases_of(tmp_path, FUSION, "tuned", axes, size=70000, lanes=lanes), 8)


def test_a_softmax_of_large_inputs_does_not_overflow(tmp_path):
    axes = {"operation": ["softmax"], "columns": [600], "scale": [200]}
    assert_all_pass(cases_of(tmp_path, FUSION, "separate fused in_registers tuned", axes, size="64K"), 4)


@pytest.mark.parametrize(
    ("operation", "old", "new"),
    [
        ("norm", "squares += h * h", "squares += c < 16 ? 0 : h * h"),
        ("softmax", "total += exp(", "total += c < 16 ? 0 : exp("),
    ],
)
def test_the_longest_rows_without_16_columns_in_their_sum_are_wrong(tmp_path, operation, old, new):
    shaders = shaders_with(tmp_path, "fusion/fused.comp", old, new)
    axes = {"operation": [operation], "columns": [32768]}
    assert_all_wrong(cases_of(tmp_path, FUSION, "fused", axes, shader_dir=shaders, status=1), 1)


def test_data_past_the_size_is_skipped_with_the_size_that_it_needs(tmp_path):
    axes = {"rows": [4096], "columns": [14336], "weights": ["q4"], "activations": ["f32"]}
    (product,) = cases_of(tmp_path, MATVEC, "tuned", axes, status=1)
    assert product["reason"] == f"these 4096 x 14336 weights need a --size of {4096 * 448 * 18} bytes"
    (attention,) = cases_of(tmp_path, ATTENTION, "tuned", {"tokens": [1024], "layout": ["paged"]}, status=1)
    assert attention["reason"] == f"the keys of 1024 tokens need a --size of {1024 * 2048} bytes"

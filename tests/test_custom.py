"""Users' own shaders: the examples, the data, the checks, and the mistakes."""

import json
import shutil

import numpy as np
import pytest

from product import CHECKOUT, LAVAPIPE, PRODUCT, SANITIZED_SABOTEUR, execute, measure, schema, script

EXAMPLES = sorted(CHECKOUT.glob("examples/*/manifest.json"))
X = {"name": "x", "type": "f32", "count": 100, "init": "random"}
Z = {"name": "z", "type": "f32", "count": 100, "output": True}
BUFFERS = "layout(binding = 0) buffer X { float x[]; };\nlayout(binding = 1) buffer Z { float z[]; };"
COPY = "if (i < 100) z[i] = x[i];"


@pytest.fixture
def custom(tmp_path):
    """Runs one variant for each body, and gives the cases."""

    def run(*bodies, head=BUFFERS, status=0, options=(), variants=(), **entry):
        listed = []
        for index, body in enumerate(bodies):
            main = f"void main() {{\nuint i = gl_GlobalInvocationID.x;\n{body}\n}}\n"
            (tmp_path / f"{index}.comp").write_text(f"#version 450\n{head}\nlayout(local_size_x = 64) in;\n{main}")
            listed.append({"name": f"v{index}", "shader": f"{index}.comp", **(variants[index] if variants else {})})
        experiment = {
            "id": "mine",
            "workload": "custom",
            "buffers": [X, Z],
            "threads": 100,
            "variants": listed,
            **entry,
        }
        (tmp_path / "m.json").write_text(
            json.dumps({"experiments": [{k: v for k, v in experiment.items() if v is not None}]})
        )
        arguments = ("--manifest", tmp_path / "m.json", "--quick", "--save-outputs", tmp_path / "out", *options)
        binary = PRODUCT if "--validation" in options else SANITIZED_SABOTEUR  # the layers themselves leak
        return measure(*arguments, status=status, binary=binary)["cases"]

    run.saved = lambda name, variant="v0": np.load(tmp_path / "out" / "mine" / variant / f"{name}.npy")
    return run


@pytest.mark.parametrize("manifest", EXAMPLES, ids=lambda path: path.parent.name)
def test_an_example_runs_and_can_fail(manifest):
    schema("manifest").validate(json.loads(manifest.read_text()))
    run = measure("--manifest", manifest, "--quick", "--validation")
    schema("run").validate(run)
    assert {case["status"] for case in run["cases"]} == {"ok"}
    assert all(case["check"] != "none" or case["baseline"] for case in run["cases"])
    assert all(case["digests"] and case["dispatches"][0]["spirv_hash"] for case in run["cases"])
    for case in measure("--manifest", manifest, "--quick", sabotage="first_run_only", status=1)["cases"]:
        assert case["status"] == "failed" or case["check"] == "none"


def test_the_scripts_take_a_users_manifest_and_the_table_ends_with_the_winner(tmp_path):
    options = ("--manifest", CHECKOUT / "examples" / "saxpy" / "manifest.json", "--root", tmp_path)
    table = script("run_experiment_data_collection", *options, "--binary", PRODUCT, *LAVAPIPE, "--table").stdout
    (verdict,) = [line for line in table.splitlines() if line.startswith("  n=65536 cache=warm: ")]
    assert " wins, " in verdict or "within the noise" in verdict
    assert script("generate_experiment_artifacts", *options).returncode == 0
    assert len(list(tmp_path.glob("saxpy/results/*.png"))) == 1


def test_saved_outputs_serve_as_expect_and_a_mismatch_is_located(custom, tmp_path):
    custom(COPY)
    values = custom.saved("z")
    assert values.dtype == np.float32
    assert -1 <= values.min() < -0.9 < 0.9 < values.max() < 1
    shutil.copy(tmp_path / "out" / "mine" / "v0" / "z.npy", tmp_path)
    checked = [X, {**Z, "expect": {"file": "z.npy"}}]
    right, wrong = custom(
        COPY, "if (i < 100) z[i] = x[i] + (i == 7 ? 0.5 : i == 9 ? 2 : 0);", buffers=checked, status=1
    )
    assert (right["status"], right["check"]) == ("ok", "tolerance")
    assert f"z[7] is {values[7] + np.float32(0.5):.9g}, expected {values[7]:.9g}" in wrong["reason"]
    assert "2 value(s) differ, and the largest error is 2. " in wrong["reason"]


def test_a_variant_is_checked_against_a_baseline_that_is_listed_after_it(custom):
    wrong, right, base = custom("if (i < 99) z[i] = x[i];", COPY, COPY, baseline="v2", status=1)
    assert "z[99] is unwritten" in wrong["reason"]
    assert [(case["status"], case["check"]) for case in (right, base)] == [("ok", "baseline"), ("ok", "none")]


def test_another_order_of_summation_passes_and_a_missed_element_does_not(custom):
    def summing(loop):
        return f"precise float s = 0; for (int k = {loop}) s += 1e-9 * x[k]; if (i == 0) z[0] = s;"

    loops = ("0; k < 20000; k++", "19999; k >= 0; k--", "1; k < 20000; k++")
    cases = custom(*map(summing, loops), buffers=[{**X, "count": 20000}, {**Z, "count": 1}], threads=1, status=1)
    assert [case["status"] for case in cases] == ["ok", "ok", "failed"]


def test_unordered_outputs_up_to_a_counter(custom):
    head = BUFFERS + "\nlayout(binding = 2) buffer N { uint n; };"
    buffers = [
        X,
        {**Z, "unordered": True, "valid_up_to": "n"},
        {"name": "n", "type": "u32", "count": 1, "init": 0, "scratch": True},
    ]
    bodies = [
        f"if (i < 100 && x[{at}] > {least}) z[atomicAdd(n, 1)] = {scale} * x[{at}];"
        for at, least, scale in (("i", 0, 1), ("99 - i", 0, 1), ("i", 0.2, 1), ("i", 0, 2))
    ]
    _, reordered, fewer, changed = custom(*bodies, head=head, buffers=buffers, status=1)
    assert reordered["status"] == "ok"
    assert "valid elements, expected" in fewer["reason"]
    assert "once sorted, z[0] is" in changed["reason"]


@pytest.mark.parametrize(
    ("kind", "init", "holds"),
    [
        ("u8", "index", lambda v: (v == np.arange(100)).all()),
        ("i16", -7, lambda v: (v == -7).all()),
        ("u32", "permutation", lambda v: (np.sort(v) == np.arange(100)).all() and (v != np.arange(100)).any()),
        ("i64", "random", lambda v: v.min() < -(2**61) and v.max() > 2**61),
        ("i8", {"random": [-2, 2]}, lambda v: set(v) == {-2, -1, 0, 1}),
        ("f16", "random", lambda v: -1 <= v.min() < -0.9 < 0.9 < v.max() < 1),
        ("f64", "zero", lambda v: not v.any()),
        ("vec3", [1, "1 + 1", 0.5], lambda v: v.shape == (100, 3) and (v == [1, 2, 0.5]).all()),
    ],
)
def test_types_and_initial_values(custom, kind, init, holds):
    custom("", head="", buffers=[{**Z, "type": kind, "init": init}], allow_unchanged=True)
    assert holds(custom.saved("z"))


def test_each_layout_holds_the_same_records_where_glsl_expects_them(custom):
    head = """#extension GL_EXT_scalar_block_layout : require
        struct R { float a; vec3 b; vec2 c; };
        struct Block { float a[4]; vec3 b[4]; vec2 c[4]; };
        layout(binding = 0) buffer Z { float z[]; };
        layout(binding = 1, std430) buffer A { R r430[]; };
        layout(binding = 1, scalar) buffer B { R tight[]; };
        layout(binding = 1, std140) buffer C { Block blocks[]; };
        layout(binding = 1, std430) buffer D { float a[100]; vec3 b[100]; vec2 c[100]; };
        layout(binding = 2) buffer E { vec3 bs[]; };
        layout(binding = 3) buffer F { vec2 cs[]; };"""
    reads = {
        ("aos", "std430"): "r430[i].a + 2 * r430[i].b.z + 4 * r430[i].c.y",
        ("aos", "scalar"): "tight[i].a + 2 * tight[i].b.z + 4 * tight[i].c.y",
        ("aosoa:4", "std140"): "blocks[i / 4].a[i % 4] + 2 * blocks[i / 4].b[i % 4].z + 4 * blocks[i / 4].c[i % 4].y",
        ("soa", "std430"): "a[i] + 2 * b[i].z + 4 * c[i].y",
        ("separate", "std430"): "a[i] + 2 * bs[i].z + 4 * cs[i].y",
        ("soa", "scalar"): "a[i] + 2 * b[i].z + 4 * c[i].y",
    }
    fields = [{"name": "a", "type": "f32"}, {"name": "b", "type": "f32x3"}, {"name": "c", "type": "vec2"}]
    cases = custom(
        *(f"if (i < 100) z[i] = {read};" for read in reads.values()),
        head=head,
        status=1,
        variants=[{"layout": layout, "rules": rules} for layout, rules in reads],
        buffers=[Z, {"name": "r", "count": 100, "fields": fields, "init": "random"}],
    )
    assert [case["status"] for case in cases] == ["ok"] * 5 + ["failed"]


def test_push_constants_land_at_the_shaders_offsets(custom):
    head = (
        BUFFERS
        + """\nstruct L { int k; };
        layout(push_constant) uniform P { layout(offset = 16, row_major) mat2 m; vec3 v; float a[2]; L l[2]; } p;"""
    )
    body = "float all[] = {p.m[0].y, p.m[1].x, p.v.z, p.a[1], p.l[1].k}; if (i < 5) z[i] = all[i];"
    named = {"m": [[1, 2], [3, 4]], "v": [5, 6, 7], "a": [8, "3 * 3"], "l": [{"k": 0}, {"k": -4}]}
    listed = {"push": [1, 2, 3, 4, 5, 6, 7, 8, 9, 0, -4]}
    custom(body, body, head=head, push=named, buffers=[X, {**Z, "count": 5}], variants=[{}, listed])
    assert list(custom.saved("z")) == [2, 3, 7, 9, -4]


def test_passes_repeat_swap_and_take_an_indirect_grid(custom):
    grid = {"name": "grid", "type": "u32", "count": 4, "init": [9, 2, 1, 1]}
    passes = [
        {
            "repeat": 3,
            "swap": ["z", "x"],
            "bindings": ["z", "x"],
            "push": {"add": "repeat_index"},
            "indirect": "grid",
            "indirect_offset": 4,
        }
    ]
    head = BUFFERS + "\nlayout(push_constant) uniform P { float add; };"
    buffers = [{"name": "x", "type": "f32", "count": 100}, {**Z, "init": "index"}, grid]
    custom(
        "if (i < 100) z[i] = 2 * x[i] + add;", head=head, buffers=buffers, passes=passes, options=["--iterations", 3]
    )
    assert (custom.saved("z") == 8 * np.arange(100) + 4).all()


def test_a_variants_repeat_and_offset_reach_the_experiments_passes(custom):
    grid = {"name": "grid", "type": "u32", "count": 4, "init": [1, 2, 1, 1]}
    entry = {"buffers": [X, {**Z, "init": 0}, grid], "passes": [{}], "variants": [{"repeat": 3, "indirect_offset": 4}]}
    custom("if (i < 100) z[i] += 1;", threads=None, indirect="grid", **entry)
    assert (custom.saved("z") == 3).all()


def test_a_buffer_whose_length_is_read_is_bound_exactly(custom):
    (case,) = custom("if (i < z.length()) z[i] = x.length();")
    assert case["status"] == "ok"
    assert (custom.saved("z") == 100).all()


def test_a_3d_image_and_a_shader_with_macros_of_its_own(custom):
    head = "const uint SUBGROUP_SIZE = 7;\nlayout(binding = 0, r32ui) uniform uimage3D v;"
    body = "if (i < 24) imageStore(v, ivec3(i % 4, i / 4 % 3, i / 12), uvec4(i * SUBGROUP_SIZE * lower));"
    custom(
        body,
        head=head,
        buffers=[{"name": "v", "format": "r32ui", "extent": [4, 3, 2], "output": True}],
        variants=[{"defines": {"lower": 2}}],
    )
    assert (custom.saved("v") == 14 * np.arange(24).reshape(2, 3, 4)).all()


@pytest.mark.parametrize(
    ("body", "changes", "message"),
    [
        ("z[i] = x[0];", {}, "writes past the end of z, at byte 400 of 400"),
        (COPY + " x[0] = 5;", {}, "changes the input x"),
        ("", {}, "nothing was written to z"),
        (COPY, {"buffers": [Z]}, "uses set 0, binding 1 (Z), where the manifest has no buffer"),
        (COPY, {"buffers": [X, {**Z, "output": False}]}, "no buffer is an 'output'"),
        (COPY, {"buffers": [{**X, "count": "100/0"}, Z]}, 'buffer x: count: in "100/0": division by zero'),
        (COPY, {"buffers": [{**X, "count": "100/3"}, Z]}, "ceil_div rounds up"),
        (COPY, {"buffers": [{**X, "type": "float5"}, Z]}, "give a 'type' such as u8, i32, f16 or f32x4, not float5"),
        (COPY, {"buffers": [{**X, "init": {"file": "doubles.npy"}}, Z]}, "holds <f8, but the type is f32"),
        (COPY, {"buffers": [{**X, "init": {"file": "short.bin"}}, Z]}, "holds 99 values of f32, but 100 are needed"),
        (
            COPY,
            {"buffers": [X, {"name": "z", "format": "r32f", "extent": [9, 9], "output": True}]},
            "which is a buffer",
        ),
        (COPY, {"buffers": [{**X, "init": "rand"}, Z]}, "init: 'rand' is not random, zero, index, permutation"),
        (COPY, {"buffers": [{**X, "fields": [{"name": "a", "type": "u8"}] * 2}, Z]}, "the field 'a' is listed twice"),
        (COPY, {"threads": "m"}, "threads: in \"m\": unknown name 'm'"),
        (COPY, {"variants": [{"shader": "broken.spv"}]}, "broken.spv: the SPIR-V does not validate"),
        (COPY, {"variants": [{"shader": "scale.spv", "entry": "main"}]}, "one of its entry points: scale_values"),
        (
            "z[0] = k;",
            {"head": BUFFERS + "layout(push_constant) uniform P { uint k; };"},
            "'push' lacks the shader's member 'k'",
        ),
        (
            "z[0] = k;",
            {"head": BUFFERS + "layout(push_constant) uniform P { uint k; };", "push": {"k": -1}},
            "'k' is u32, which cannot hold -1",
        ),
        ("s[i] = 1; z[0] = s[9];", {"head": BUFFERS + "shared float s[65536];"}, "256 KiB of shared memory is past"),
        (
            "z[0] = texelFetch(t, ivec2(0), 1).x;",
            {"head": BUFFERS + "layout(binding = 2) uniform sampler2DMS t;"},
            "is a multisampled image",
        ),
        (
            COPY,
            {"head": "#extension GL_ACME_new : require\n" + BUFFERS},
            "compile the shader yourself and give the .spv",
        ),
        (COPY, {"threads": 64 * 65536}, "65536 workgroups along x are past the device's limit"),
    ],
    ids=lambda value: None if isinstance(value, dict) else value[:24],
)
def test_a_mistake_is_named(custom, tmp_path, body, changes, message):
    np.save(tmp_path / "doubles.npy", np.zeros(100))
    np.zeros(99, np.float32).tofile(tmp_path / "short.bin")
    spirv = shutil.copy(CHECKOUT / "examples" / "spirv" / "scale.spv", tmp_path)
    np.fromfile(spirv, np.uint32)[:-1].tofile(tmp_path / "broken.spv")
    (case,) = custom(body, status=1, **changes)
    assert message in case["reason"]


def test_a_variant_is_not_passed_when_its_baseline_fails(custom):
    _, variant = custom("", COPY, status=1)
    assert variant["reason"].startswith("it cannot be checked without the baseline")


def test_size_is_refused_where_it_would_change_nothing():
    done = execute("--manifest", EXAMPLES[0], "--size", "1M")
    assert (done.returncode, "--size would change nothing" in done.stderr) == (2, True)


@pytest.mark.parametrize("target", ["vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3"])
def test_the_workgroup_and_shared_memory_are_read_after_specialisation(custom, target):
    head = (
        BUFFERS + "\nlayout(local_size_y_id = 5) in;\nlayout(constant_id = 6) const uint K = 1;\nshared float s[2 * K];"
    )
    body = "s[K] = 1; barrier(); if (i < 100) z[i] = x[i] * s[K];"
    variants = [{"constants": {"5": 2, "6": 100}}, {"constants": {"5": 2, "6": 1 << 20}}]
    fits, too_large = custom(body, body, head=head, variants=variants, target_env=target, options=["--validation"])
    assert (fits["dispatches"][0]["workgroup"], fits["dispatches"][0]["shared_bytes"]) == ([64, 2, 1], 800)
    assert "8 MiB of shared memory is past" in too_large["reason"]


def test_a_subgroup_size_is_pinned_or_skipped(custom):
    head = "#extension GL_KHR_shader_subgroup_basic : require\n" + BUFFERS
    body = "if (i < 100) z[i] = gl_SubgroupSize;"
    _, other = custom(body, body, head=head, variants=[{"subgroup_size": 8}, {"subgroup_size": 64}])
    assert (custom.saved("z") == 8).all()
    assert (other["status"], other["reason"]) == ("skipped", "the device cannot pin subgroups of 64")


def test_texel_buffers_and_images_without_a_sampler(custom):
    head = """#extension GL_EXT_samplerless_texture_functions : require
        layout(binding = 0) uniform texture2D picture;
        layout(binding = 1) uniform utextureBuffer table;
        layout(binding = 2) buffer Z { float z[]; };"""
    picture = {"name": "picture", "format": "rg16f", "extent": [10, 10], "init": "index"}
    table = {"name": "table", "format": "r8ui", "count": 100, "init": "index"}
    body = "if (i < 100) z[i] = texelFetch(picture, ivec2(i % 10, i / 10), 0).y + texelFetch(table, int(i)).x;"
    custom(body, head=head, buffers=[picture, table, Z], options=["--validation"])
    assert (custom.saved("z") == 3 * np.arange(100) + 1).all()


def test_a_missing_feature_is_named():
    manifest = CHECKOUT / "examples" / "engine_style" / "manifest.json"
    cases = measure("--manifest", manifest, "--quick", sabotage="no_features", status=1)["cases"]
    assert {(case["status"], case["reason"]) for case in cases} == {
        ("skipped", "the device lacks buffer device addresses")
    }

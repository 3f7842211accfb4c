"""Images, samplers, texel buffers and arrays of descriptors, end to end under validation and against numpy."""

import json

import numpy as np
import pytest

from product import SANITIZED_SABOTEUR, execute, measure, schema

RANDOM = np.random.default_rng(7)
Z = {"name": "z", "type": "f32", "count": 64, "output": True}
Z_BLOCK = "layout(binding = 0) buffer Z { float z[]; };"
NONUNIFORM = "#extension GL_EXT_nonuniform_qualifier : require\n"


@pytest.fixture
def run(tmp_path):
    """Runs a body once for each `p`, with `i` as its x, and gives the case. Arrays among the keys become files."""

    def as_file(array):
        np.save(tmp_path / f"{id(array)}.npy", array)
        return {"file": f"{id(array)}.npy"}

    def one(head, body, buffers, fails=None, optional=False, **keys):
        main = "void main() {\nivec3 p = ivec3(gl_GlobalInvocationID);\nint i = p.x;\n" + body + "\n}\n"
        (tmp_path / "a.comp").write_text(f"#version 450\n{head}\nlayout(local_size_x = 1) in;\n{main}")
        entry = {"id": "e", "workload": "custom", "shader": "a.comp", "buffers": buffers, "threads": 64}
        variant = {"name": "v", **{key: keys.pop(key) for key in ("repeat", "swap") if key in keys}}
        text = json.dumps({"experiments": [{**entry, "variants": [variant], **keys}]}, default=as_file)
        schema("manifest").validate(json.loads(text))
        (tmp_path / "m.json").write_text(text)
        options = ("--manifest", tmp_path / "m.json", "--quick", "--save-outputs", tmp_path / "out")
        if fails:
            case = measure(*options, status=1, binary=SANITIZED_SABOTEUR)["cases"][-1]
            assert fails in case["reason"]
            return case
        done = execute(*options, "--validation", "--output", "-")
        case = json.loads(done.stdout)["cases"][-1]
        if optional and case["status"] == "skipped" and "the device lacks" in case["reason"]:
            pytest.skip(case["reason"])  # scripts/check_current_stack.sh runs it on a newer driver
        assert done.returncode == 0, case["reason"]
        assert case["status"] == "ok", case["reason"]
        return case

    def by_mip(name, arrays):
        for mip, array in enumerate(arrays):
            np.save(tmp_path / f"{name}_{mip}.npy", array)
        return {"file": name + "_{mip}.npy"}

    one.saved = lambda name: np.load(tmp_path / "out" / "e" / "v" / f"{name}.npy")
    one.by_mip = by_mip
    return one


def image(name, extent, texel="r32f", **keys):
    return {"name": name, "format": texel, "extent": extent, **keys}


def reals(*shape):
    return RANDOM.random(shape, np.float32)


def pyramid(top):
    mips = [top]
    while (side := mips[-1].shape[-1]) > 1:
        mips.append(mips[-1].reshape(-1, side // 2, 2, side // 2, 2).mean((2, 4)))
    return mips


# Each thread averages the block of mip 0 that lies under its texel, in every mip.
ALL_MIPS_HEAD = "layout(binding = 0, r32f) uniform image2DArray mips[6];"
ALL_MIPS = """for (int m = 1; m < LAST + 1; m++) {
    if (max(p.x, p.y) >= 8 >> m) break;
    float sum = 0;
    for (int k = 0; k < 1 << 2 * m; k++)
        sum += imageLoad(mips[0], ivec3((p.xy << m) + ivec2(k % (1 << m), k >> m), p.z)).x;
    imageStore(mips[m], p, vec4(sum / (1 << 2 * m)));
}"""


def test_an_array_of_storage_images_takes_the_mips_of_one_image_and_each_is_checked(run):
    mips = pyramid(reals(3, 8, 8))
    target = image("p", [8, 8], layers=3, mips="all", output=True, init=mips[0], expect=run.by_mip("p", mips))
    keys = {"threads": [4, 4, 3], "defines": {"LAST": 3}}
    run(ALL_MIPS_HEAD, ALL_MIPS, [target], **keys)
    for level, wanted in enumerate(mips):
        np.testing.assert_allclose(run.saved(f"p.mip{level}"), wanted, rtol=1e-5)
        assert run.saved(f"p.mip{level}").shape == wanted.shape
    run(ALL_MIPS_HEAD, ALL_MIPS, [target], "nothing was written to p.mip3", threads=[4, 4, 3], defines={"LAST": 2})
    mips[2][2, 1, 0] += 1
    run.by_mip("p", mips)
    run(ALL_MIPS_HEAD, ALL_MIPS, [target], "p.mip2[10] is ", **keys)


def test_passes_sample_one_mip_and_write_the_next(run):
    mips = pyramid(reals(1, 8, 8))
    head = "layout(binding = 0) uniform sampler2D above;\nlayout(binding = 1, r32f) uniform image2D below;"
    body = "imageStore(below, p.xy, textureLod(above, (p.xy + 0.5) / imageSize(below), 9));"
    bindings = [{"buffer": "p", "mip": "repeat_index", "mips": 1}, {"buffer": "p", "mip": "repeat_index + 1"}]
    target = image("p", [8, 8], mips=4, filter="linear", output=True, init=mips[0], expect=run.by_mip("p", mips))
    run(head, body, [target], bindings=bindings, repeat=3, threads=["4 / pow(2, repeat_index)"] * 2)
    assert run.saved("p.mip1").shape == (4, 4)


@pytest.mark.parametrize("mip_filter", ["linear", "nearest"])
def test_sampling_reaches_every_mip(run, mip_filter):
    head = Z_BLOCK + "\nlayout(binding = 1) uniform sampler3D t;"
    volume = image("t", [20, 5, 3], mips="all", init="10 * mip", mip_filter=mip_filter)
    run(head, "z[i] = textureLod(t, vec3(0.5), (i + 0.5) / 8).x;", [Z, volume])
    lod = np.minimum((np.arange(64) + 0.5) / 8, 4)
    np.testing.assert_allclose(run.saved("z"), 10 * (lod if mip_filter == "linear" else lod.round()), atol=0.1)


def test_mips_are_restored_swapped_and_kept_from_changing(run):
    head = "layout(binding = 0, r32ui) uniform uimage1D from;\nlayout(binding = 1, r32ui) uniform uimage1D to;"
    body = "imageStore(to, i, imageLoad(from, i) + 1);"
    a = image("a", [8], "r32ui", mips=2, init="mip + 5", init_mips=2, output=True)
    b = image("b", [8], "r32ui", mips=2, init=0)
    keys = {"bindings": [{"buffer": ["a"], "mip": 1}, {"buffer": "b", "mip": 1}], "threads": 4}
    run(head, body, [a, b], repeat=3, swap=["a", "b"], **keys)
    assert run.saved("a.mip1").tolist() == [9] * 4
    assert run.saved("a.mip0").tolist() == [0] * 8
    run(head, body, [a, b], "changes the input b.mip1", **keys)
    run(head, body, [a, {**b, "mips": 3}], "too unlike to swap", swap=["a", "b"], **keys)


def test_each_case_gets_its_own_mips_in_an_image_that_is_reused(run):
    head = Z_BLOCK + "\nlayout(binding = 1) uniform sampler2D t;\nlayout(push_constant) uniform P { float k; };"
    buffers = [{**Z, "expect": np.zeros(64, np.float32)}, image("t", ["side", 4], mips=3, init="mip * k")]
    axes = {"k": [3, 4], "side": [4, 5, 6]}
    run(head, "z[i] = texelFetch(t, ivec2(0), 2).x - 2 * k;", buffers, axes=axes, push={"k": "k"})


def test_cube_maps_layers_and_1d_arrays(run):
    faces, rows = reals(12, 2, 2), reals(3, 5)
    head = f"""{Z_BLOCK}
        layout(binding = 1) uniform samplerCube second;
        layout(binding = 2) uniform samplerCubeArray both;
        layout(binding = 3, r32f) uniform image2D face;
        layout(binding = 4) uniform sampler1DArray rows;
        layout(binding = 5, r32f) uniform imageCube copy;"""
    body = """vec3 ray = vec3(0.5, -1, 0.5);
        z[i] = vec4(textureLod(second, ray, 0).x, textureLod(both, vec4(ray, 0), 0).x, imageLoad(face, ivec2(1, 0)).x,
                    texelFetch(rows, ivec2(4, 2), 0).x)[i % 4];
        if (i < 24) imageStore(copy, ivec3(i % 2, i / 2 % 2, i / 4), vec4(i));"""
    buffers = [
        Z,
        image("faces", [2, 2], layers=12, init=faces),
        image("rows", [5], layers=3, init=rows),
        image("copy", [2, 2], layers=6, output=True),
    ]
    bindings = ["z", {"buffer": "faces", "layer": 6}, "faces", {"buffer": "faces", "layer": 7}, "rows", "copy"]
    run(head, body, buffers, bindings=bindings)
    assert run.saved("z")[:4].tolist() == [faces[9, 0, 1], faces[3, 0, 1], faces[7, 0, 1], rows[2, 4]]
    np.testing.assert_array_equal(run.saved("copy"), np.arange(24).reshape(6, 2, 2))


def test_twelve_samplers_in_an_array_and_one_alone(run):
    row = reals(1, 4)
    borders = {"clamp": "edge", "wrap": "wrap", "mirror": "symmetric", "zero": "constant"}
    kinds = [(filter, border) for filter in ("nearest", "linear", "nearest") for border in borders]
    samplers = [{"name": f"s{n}", "type": "sampler", "filter": f, "border": b} for n, (f, b) in enumerate(kinds)]
    head = f"""{Z_BLOCK}
        layout(set = 1, binding = 0) uniform texture2D t;
        layout(set = 2, binding = 0) uniform sampler many[12];
        layout(set = 2, binding = 1) uniform sampler one;"""
    used = [*(f"many[{k}]" for k in range(12)), "one"]
    body = "".join(f"z[{k}] = textureLod(sampler2D(t, {s}), vec2(5.25 / 4, 0.5), 0).x;" for k, s in enumerate(used))
    names = [sampler["name"] for sampler in samplers]
    bindings = ["z", {"buffer": "t", "set": 1}, {"buffer": names, "set": 2}, {"buffer": "s5", "set": 2}]
    run(head, body, [{**Z, "count": 13}, image("t", [4, 1], init=row), *samplers], bindings=bindings, threads=1)
    padded = [np.pad(row[0], (0, 4), borders[border]) for _, border in kinds]
    wanted = [x[5] if f == "nearest" else 0.25 * x[4] + 0.75 * x[5] for x, (f, _) in zip(padded, kinds, strict=True)]
    np.testing.assert_allclose(run.saved("z"), [*wanted, wanted[5]], atol=1e-6)


def test_variants_that_differ_only_in_a_sampler_or_an_element_are_told_apart(run):
    head = Z_BLOCK + "\nlayout(binding = 1) uniform texture1D t;\nlayout(binding = 2) uniform sampler s[2];"
    samplers = [{"name": name, "type": "sampler", "filter": name} for name in ("nearest", "linear")]
    buffers = [Z, image("t", [4], init="index"), *samplers]
    variants = [{"name": name, "bindings": ["z", "t", ["nearest", name]]} for name in ("nearest", "linear")]
    run(head, "z[i] = textureLod(sampler1D(t, s[1]), i / 64.0, 0).x;", buffers, "z[9] is ", variants=variants)


def test_arrays_of_buffers_and_of_uniform_blocks(run):
    head = f"""{Z_BLOCK}
        layout(binding = 1) buffer X {{ float v[]; }} x[3];
        layout(binding = 2) uniform U {{ float scale; }} u[2];"""
    body = (
        "float sum = 0;\nfor (int k = 0; k < 3; k++) sum += x[k].v[i] * u[k % 2].scale + x[k].v.length();\nz[i] = sum;"
    )
    data = [reals(64 + k) for k in range(3)]
    inputs = [{"name": f"x{k}", "type": "f32", "count": len(x), "init": x} for k, x in enumerate(data)]
    blocks = [{"name": f"u{k}", "values": {"scale": k + 2}} for k in range(2)]
    wanted = 2 * data[0] + 3 * data[1][:64] + 2 * data[2][:64] + np.float32(195)
    run(head, body, [{**Z, "expect": wanted}, *inputs, *blocks], bindings=["z", ["x0", "x1", "x2"], ["u0", "u1"]])


def test_an_element_is_kept_in_bounds(run):
    buffers = [Z, {**Z, "name": "y", "count": 60}]
    body = "x[0].v[i] = 1;\nx[1].v[i] = 2;"
    head = "layout(binding = 0) buffer X { float v[]; } x[2];"
    run(head, body, buffers, "writes past the end of y", bindings=[["z", "y"]])


def test_a_storage_image_may_be_chosen_at_run_time(run):
    head = Z_BLOCK + "\nlayout(binding = 1, r32f) uniform image2D t[3];"
    body = "z[i] = imageLoad(t[i % 3], ivec2(i / 3, 0)).x;\nimageStore(t[i % 3], ivec2(i / 3, 0), vec4(i));"
    images = [image(f"t{k}", [2, 1], init=k + 7, output=True) for k in range(3)]
    run(head, body, [{**Z, "count": 6}, *images], bindings=["z", ["t0", "t1", "t2"]], threads=6)
    assert run.saved("z").tolist() == [7, 8, 9] * 2
    assert run.saved("t2").tolist() == [[2, 5]]


def test_any_index_may_be_known_only_at_run_time(run):
    head = f"""{Z_BLOCK}
        layout(binding = 1, r32f) uniform image2D stored[3];
        layout(binding = 2) uniform sampler2D combined[3];
        layout(binding = 3) uniform texture2D bare[3];
        layout(binding = 4) uniform sampler samplers[2];"""
    body = """int k = i % 3;
        z[i] = imageLoad(stored[k], ivec2(0)).x + 10 * textureLod(combined[k], vec2(0), 0).x
            + 100 * textureLod(sampler2D(bare[k], samplers[i % 2]), vec2(-3), 0).x;"""
    images = [image(f"t{k}", [1, 1], init=k + 1) for k in range(3)]
    samplers = [{"name": name, "type": "sampler", "border": name} for name in ("clamp", "zero")]
    bindings = ["z", *[["t0", "t1", "t2"]] * 3, ["clamp", "zero"]]
    run(head, body, [Z, *images, *samplers], bindings=bindings, optional=True)
    assert run.saved("z")[:6].tolist() == [111, 22, 333, 11, 222, 33]


def test_arrays_without_a_length_indexed_non_uniformly(run):
    head = f"""{NONUNIFORM}{Z_BLOCK}
        layout(binding = 1) buffer X {{ float v; }} x[];
        layout(binding = 2) uniform sampler2D t[];"""
    body = "z[i] = x[nonuniformEXT(i)].v + texelFetch(t[nonuniformEXT(i % 3)], ivec2(0), 0).x;"
    inputs = [{"name": f"x{k}", "type": "f32", "count": 1, "init": k} for k in range(64)]
    images = [image(f"t{k}", [1, 1], init=100 * k) for k in range(3)]
    wanted = (np.arange(64) + np.arange(64) % 3 * 100).astype(np.float32)
    bindings = ["z", [each["name"] for each in inputs], [each["name"] for each in images]]
    run(head, body, [{**Z, "expect": wanted}, *inputs, *images], bindings=bindings, repeat=40, optional=True)


def test_storage_texel_buffers(run):
    head = "layout(binding = 0, r8ui) uniform uimageBuffer bytes;\nlayout(binding = 1, r32ui) uniform uimageBuffer sum;"
    body = "imageStore(bytes, i, uvec4(i + imageSize(bytes)));\nimageAtomicAdd(sum, 0, uint(i));"
    buffers = [
        {"name": "bytes", "format": "r8ui", "count": 7, "output": True, "expect": np.arange(7, 14, dtype=np.uint8)},
        {"name": "sum", "format": "r32ui", "count": 1, "init": 0, "output": True},
    ]
    run(head, body, buffers, threads=7)
    assert run.saved("sum").tolist() == [21]


def texels(name):
    """Random texels of a format as they are stored, the values that a shader sees, and GLSL's prefix."""
    channels = {"r": 1, "rg": 2, "rgb": 4, "rgba": 4}[name.split("1")[0].split("8")[0].split("3")[0]]
    if name == "r11f_g11f_b10f":
        stored = (RANDOM.integers(0, 0x7C00, (16, 3), np.uint16) & np.uint16([0x7FF0, 0x7FF0, 0x7FE0])).view(np.float16)
        return stored, stored, ""
    if name.startswith("rgb10"):
        stored = RANDOM.integers(0, [1024, 1024, 1024, 4], (16, 4), np.uint16)
        return (stored, stored, "u") if name.endswith("ui") else (stored, stored / [1023, 1023, 1023, 3], "")
    bits = next(bits for bits in (8, 16, 32) if str(bits) in name)
    is_signed = name.endswith("snorm") or (name.endswith("i") and not name.endswith("ui"))
    limits = np.iinfo(f"{'' if is_signed else 'u'}int{bits}")
    stored = RANDOM.integers(-limits.max if is_signed else 0, limits.max, (16, channels), limits.dtype)
    if name.endswith("i"):
        return stored, stored, "i" if is_signed else "u"
    return stored, stored / limits.max, ""


FORMATS = [
    ["rgb10_a2", "rgb10_a2ui", "r11f_g11f_b10f", "rg16", "rg32ui", "rg32i"],
    ["r8i", "rg8i", "rgba8i", "r16i", "rg16i", "rgba16i", "rg8ui"],
    ["r8_snorm", "rg8_snorm", "rgba8_snorm", "r16_snorm", "rg16_snorm", "rgba16_snorm", "rg16ui", "rgba16ui"],
]


@pytest.mark.parametrize("names", FORMATS, ids=lambda names: names[0])
def test_a_format_is_initialised_compared_and_saved_by_channel(run, names):
    head, body, buffers, data = "", "", [], {name: texels(name) for name in names}
    for n, (name, (stored, _, prefix)) in enumerate(data.items()):
        head += f"""layout(binding = {3 * n}) uniform {prefix}sampler1D in{n};
            layout(binding = {3 * n + 1}, {name}) uniform {prefix}image1D out{n};
            layout(binding = {3 * n + 2}) buffer Seen{n} {{ vec4 seen{n}[]; }};\n"""
        body += f"imageStore(out{n}, i, texelFetch(in{n}, i, 0));\nseen{n}[i] = texelFetch(in{n}, i, 0);\n"
        buffers += [
            image(f"in{n}", [16], name, init=stored),
            image(name, [16], name, output=True, expect=stored),
            {"name": f"seen{n}", "type": "vec4", "count": 16, "output": True},
        ]
    run(head, body, buffers, threads=16)
    for n, (name, (stored, seen, _)) in enumerate(data.items()):
        np.testing.assert_array_equal(run.saved(name), stored.squeeze(), strict=True)
        np.testing.assert_allclose(run.saved(f"seen{n}")[:, : seen.shape[1]], seen.astype(float), rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "near", "far", "message"),
    [
        ("rgb10_a2", [513, 512, 511, 2], [512, 512, 515, 2], "o[0].z is 512, expected 515"),
        ("r11f_g11f_b10f", [0.505, 0.5, 0.51], [0.5, 0.55, 0.5], "o[0].y is 0.5, expected 0.549"),
    ],
)
def test_a_packed_channel_may_be_off_by_one_step_and_must_be_written(run, name, near, far, message):
    head = f"layout(binding = 0, {name}) uniform image2D o;"
    body = "imageStore(o, p.xy, vec4(0.5002, 0.5002, 0.5002, 0.6));"
    near, far = (np.array([texel] * 4, np.uint16 if len(texel) == 4 else np.float16) for texel in (near, far))
    output = image("o", [4, 1], name, output=True)
    run(head, body, [{**output, "expect": near}], threads=4)
    run(head, body, [{**output, "expect": far}], message, threads=4)
    run(head, body, [{**output, "expect": far, "ignore_channels": ["g", "b"], "partial": True}], threads=3)
    run(head, body, [output], "o[3].x is unwritten (1 of 4 elements", threads=3)


def test_srgb_is_decoded_when_sampled_and_stored_as_written(run):
    stored = RANDOM.integers(0, 256, (1, 16, 4), np.uint8)
    head = """layout(binding = 0) buffer Z { vec4 z[]; };
        layout(binding = 1) uniform sampler2D sampled;
        layout(binding = 2, rgba8) uniform image2D raw;
        layout(binding = 3, rgba8) uniform image2D copy;"""
    body = "z[i] = texelFetch(sampled, p.xy, 0);\nimageStore(copy, p.xy, imageLoad(raw, p.xy));"
    buffers = [
        {**Z, "type": "vec4", "count": 16},
        image("t", [16, 1], "rgba8_srgb", init=stored),
        image("copy", [16, 1], "rgba8_srgb", output=True, expect=stored, tolerance=0),
    ]
    run(head, body, buffers, bindings=["z", "t", "t", "copy"], threads=16)
    x = stored[0] / 255
    x[:, :3] = np.where(x <= 0.04045, x / 12.92, ((x + 0.055) / 1.055) ** 2.4)[:, :3]
    np.testing.assert_allclose(run.saved("z"), x, atol=3e-3)


FLAT = "layout(binding = 1) uniform sampler2D t;", "z[i] = texelFetch(t, p.xy, 0).x;"
CUBE = "layout(binding = 1) uniform samplerCube t;", "z[i] = textureLod(t, vec3(1), 0).x;"
PAIR = "layout(binding = 1) uniform sampler2D t[2];", "z[i] = texelFetch(t[1], p.xy, 0).x;"
SHADOW = "layout(binding = 1) uniform sampler2DShadow t;", "z[i] = textureLod(t, vec3(1), 0);"
HUGE = "layout(binding = 1) uniform sampler2D t[2000];", PAIR[1]
T = image("t", [4, 4], init=0)


@pytest.mark.parametrize(
    ("shader", "given", "binding", "message"),
    [
        (FLAT, {**T, "mips": 4}, "t", "mips"),
        (FLAT, {**T, "mips": 2}, {"buffer": "t", "mip": 2}, "mip"),
        (FLAT, {**T, "layers": 2}, "t", "its binding must pick a 'layer'"),
        (FLAT, {**T, "layers": 2}, {"buffer": "t", "layer": 2}, "layer"),
        (FLAT, {**T, "extent": [4, 4, 4], "layers": 2}, "t", "a 3D image has no 'layers'"),
        (FLAT, {**T, "init_mips": 1}, "t", "'init_mips' needs 'mips' and an 'init'"),
        (FLAT, {**T, "format": "rgb10_a2", "init": 4}, "t", "channel a of rgb10_a2 cannot hold 4"),
        (FLAT, {**T, "format": "r11f_g11f_b10f", "init": -1}, "t", "channel r of r11f_g11f_b10f cannot hold -1"),
        (FLAT, {"name": "t", "type": "sampler"}, "t", "which is no separate sampler"),
        (FLAT, {"name": "t", "type": "sampler", "count": 1}, "t", "a sampler takes no 'count'"),
        (FLAT, T, ["t", "t"], "is no array of descriptors, but 2 are listed"),
        (PAIR, T, ["t", "t", "t"], "is an array of 2, but 3 are listed"),
        (PAIR, T, ["t", "z"], "'z' does not suit set 0, binding 1 (t)"),
        (PAIR, T, ["t", "u"], "'u'"),
        (CUBE, {**T, "layers": 5}, "t", "a square image with 6 'layers'"),
        (CUBE, {**T, "layers": 12}, {"buffer": "t", "layer": 1}, "a multiple of 6"),
        (SHADOW, T, "t", "is a shadow image, which is not supported"),
        (HUGE, T, "t", "past the limit of 1024 descriptors"),
    ],
)
def test_a_mistake_is_named(run, shader, given, binding, message):
    run(f"{Z_BLOCK}\n{shader[0]}", shader[1], [Z, given], message, bindings=["z", binding])

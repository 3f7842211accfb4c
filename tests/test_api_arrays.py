"""numpy's arrays as buffers, and how they find their bindings."""

import numpy as np
import pytest

import gpu_memory_layout as gml
from api_calls import SCALE, X, engine_environment, scaling, shader  # noqa: F401

GLSL = {"f": "float", "i": "int", "u": "uint"}
PARTICLE = np.dtype([("mass", "f4"), ("position", "f4", 3), ("id", "u4")])
PARTICLES = "struct P { float mass; vec3 position; uint id; }; layout(binding = 0) buffer B { P particles[]; };"


def run(source, threads, **buffers):
    return gml.run(source=source, buffers=buffers, threads=threads, device="llvmpipe").outputs


@pytest.mark.parametrize("dtype", ["u1", "i2", "f2", "i4", "u8", "f8", ">f4", ">i8"])
def test_dtype_and_shape_are_kept(dtype):
    dtype = np.dtype(dtype)
    x = (np.arange(30).reshape(2, 3, 5) + (2**60 if dtype == "u8" else 0)).astype(dtype)
    kind = f"{GLSL[dtype.kind]}{8 * dtype.itemsize}_t"
    declarations = f"layout(binding = 0) buffer A {{ {kind} x[]; }}; layout(binding = 1) buffer B {{ {kind} y[]; }};"
    y = run(shader(declarations, f"y[i] = x[i] + {kind}(1);"), 30, x=x, y=gml.output(like=x))["y"]
    assert (y.dtype, y.shape, y.tolist()) == (dtype, x.shape, (x + dtype.type(1)).tolist())


@pytest.mark.parametrize("side", [30, 1500], ids=["small", "mapped"])
@pytest.mark.parametrize(
    "view",
    [
        np.transpose,
        lambda a: a[::-1, ::2],
        lambda a: np.broadcast_to(a[0], a.shape),
        lambda a: a.astype(">f4"),
        np.ravel,
    ],
    ids=["transposed", "strided", "broadcast", "big-endian", "flat"],
)
def test_any_arrangement_in_memory_works(view, side):
    x = view(np.random.default_rng(1).random((side, side + 1), np.float32))
    y = gml.run(**scaling(x)).outputs["y"]
    gml.run(**scaling(x + 1))
    np.testing.assert_array_equal(y, 2 * x)
    y[...] = 0  # it is the caller's own


def test_an_array_that_was_changed_in_place_is_passed_anew():
    x = X.copy()
    for _ in range(3):
        x += 1
        np.testing.assert_array_equal(gml.run(**scaling(x)).outputs["y"], 2 * x)


def test_structured_arrays_are_records_in_the_shaders_layout():
    before = np.zeros((2, 5), PARTICLE)
    before["mass"], before["id"] = 2, np.arange(10).reshape(2, 5)
    before["position"] = np.arange(30).reshape(2, 5, 3)
    after = before.copy()
    after["position"] *= 2
    source = shader(PARTICLES, "particles[i].position *= particles[i].mass;")
    got = run(source, 10, particles=gml.output(init=before, expect=after))["particles"]
    assert got.dtype == PARTICLE
    np.testing.assert_array_equal(got, after)
    after["id"][1, 2] = 99
    with pytest.raises(gml.Error, match=r"particles.id\[7\]"):
        run(source, 10, particles=gml.output(init=before, expect=after))
    run(source, 10, particles=gml.output(init=before, expect=after, fields={"id": {"check": False}}))
    with pytest.raises(gml.Error, match="takes 20 bytes.*takes 32"):
        run(source, 10, particles=gml.output(init=before, rules="scalar"))


def test_variants_that_are_given_the_same_records_compete():
    records = np.ones(8, [("a", "u4"), ("b", "u4")])
    declarations = "layout(binding = 0) buffer R { uint r[]; }; layout(binding = 1) buffer S { uint sums[]; };"
    variants = [
        {"name": layout, "source": shader(declarations, body), "buffers": {"r": gml.buffer(records, layout=layout)}}
        for layout, body in [("aos", "sums[i] = r[2 * i] + r[2 * i + 1];"), ("soa", "sums[i] = r[i] + r[8 + i];")]
    ]
    sums = gml.output(expect=np.full(8, 2, np.uint32))
    result = gml.measure(variants=variants, buffers={"sums": sums}, threads=8, device="llvmpipe")
    assert [case.problem for case in result.cases] == [0, 0]


def test_three_vectors_need_their_type():
    source = shader("layout(binding = 0) buffer B { vec3 v[]; };", "v[i] = v[i].zyx;")
    v = np.arange(12, dtype=np.float32).reshape(4, 3)
    np.testing.assert_array_equal(run(source, 4, v=gml.output(init=v, type="f32x3"))["v"], v[:, ::-1])
    with pytest.raises(gml.Error, match="'v' the type f32x3"):
        run(source, 3, v=gml.output(init=v))


def test_images():
    declarations = "layout(binding = 0) uniform sampler2D photo; layout(binding = 1, r32f) uniform image2D red;"
    body = "ivec2 at = ivec2(gl_GlobalInvocationID); imageStore(red, at, 255 * texelFetch(photo, at, 0));"
    photo = np.arange(3 * 5 * 4, dtype=np.uint8).reshape(3, 5, 4)
    red = gml.output(expect=lambda photo: photo[..., 0].astype(np.float32), format="r32f")
    outputs = run(shader(declarations, body), [5, 3], red=red, photo=gml.buffer(photo, format="rgba8"))
    np.testing.assert_allclose(outputs["red"], photo[..., 0], rtol=1e-5)


def test_a_counted_output_comes_back_as_long_as_it_is():
    declarations = "layout(binding = 0) buffer A { uint found[]; }; layout(binding = 1) buffer B { uint total; };"
    source = shader(declarations, "if (i % 3 == 0) found[atomicAdd(total, 1)] = i;")
    wanted = np.arange(0, 10, 3, dtype=np.uint32)
    found = gml.output(like=np.empty(10, np.uint32), expect=wanted, valid_up_to="total", unordered=True)
    outputs = run(source, 10, found=found, total=gml.output(like=np.uint32(0), init="zero"))
    assert (sorted(outputs["found"]), outputs["total"].tolist()) == (wanted.tolist(), 4)


def test_a_manifests_entries_work_too():
    buffers = [
        {"name": "x", "type": "f32", "count": 8, "init": "index"},
        {"name": "y", "type": "f32", "count": 8, "output": True},
    ]
    assert gml.run(**scaling(X[:8], buffers=buffers)).outputs["y"].tolist() == list(range(0, 16, 2))


def test_expect_may_be_a_function_of_inputs_and_push_values():
    buffers = {"y": gml.output(expect=lambda count, x, factor=2: factor * x[:count]), "x": X}
    assert gml.run(**scaling(buffers=buffers)).cases[0].check == "tolerance"


@pytest.mark.parametrize(("first", "second"), [("y", "x"), ("Out", "In"), ("y", "other"), ("other", "x")])
def test_buffers_go_where_the_shader_has_their_names(first, second):
    outputs = gml.run(**scaling(buffers={first: gml.output(like=X), second: X})).outputs
    np.testing.assert_array_equal(outputs[first], 2 * X)


def test_a_name_finds_an_instance_in_any_set_but_not_a_member_that_several_blocks_have():
    declarations = """layout(set = 1, binding = 3) buffer A { float data[]; } to;
        layout(binding = 1) buffer B { float data[]; } b; layout(binding = 0) buffer C { float data[]; } c;"""
    outputs = run(
        shader(declarations, "to.data[i] = c.data[i] - b.data[i];"), X.size, to=gml.output(like=X), data=3 * X, other=X
    )
    np.testing.assert_allclose(outputs["to"], 2 * X, rtol=1e-6)


def test_other_names_go_in_order_and_bindings_overrule_names():
    gml.run(**scaling(buffers={"a": X, "b": gml.output(expect=2 * X)}))
    gml.run(**scaling(buffers={"y": X, "x": gml.output(expect=2 * X)}, bindings=["y", "x"]))


@pytest.mark.parametrize(
    ("x", "y", "words"),
    [
        (X.astype("f8"), gml.output(like=X), "'x' is f64.*In holds f32"),
        (X, gml.output(like=X.astype("i4")), "'y' is i32.*Out holds f32"),
        (X > 1, gml.output(like=X), "buffer x.*bool"),
        (X.astype("c8"), gml.output(like=X), "buffer x.*complex64"),
        (X.tolist(), gml.output(like=X), "buffer x.*list"),
        (X[:0], gml.output(like=X), "buffer x.*empty"),
        (X[:500], gml.output(like=X), r"\bx\b.*(bounds|past|range)|(bounds|past|range).*\bx\b"),
        (np.zeros(5, [("m", "f4", (4, 4))]), gml.output(like=X), r"buffer x, field m.*\(4, 4\)"),
        (X, gml.output(), "buffer y.*count"),
        (X, gml.output(like=X, expect=X.astype("f8")), "buffer y.*float64.*float32"),
        (X, gml.output(like=X, expect=X.reshape(10, 100)), r"buffer y.*\(10, 100\).*\(1000,\)"),
        (X, gml.output(expect=lambda z: z), "buffer y.*'z'.*x"),
        (X, gml.output(expect=lambda x: None), "buffer y.*object"),
        (X, gml.output(like=X, atoll=1), "atoll.*atol"),
        (X, gml.output(like=X, format="rgba32f"), r"buffer y.*\(1000,\).*rgba32f"),
    ],
)
def test_a_wrong_dtype_shape_or_name_is_named(x, y, words):
    with pytest.raises(gml.Error, match=words):
        gml.run(**scaling(buffers={"x": x, "y": y}))


def test_a_missing_buffer_is_named():
    with pytest.raises(gml.Error, match=r"binding 0 \(In\)"):
        gml.run(**scaling(source=SCALE, buffers={"y": gml.output(like=X)}))

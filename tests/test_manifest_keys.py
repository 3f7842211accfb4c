"""Macros, preambles, constants, workgroups, loops, tables of addresses and data files."""

import numpy as np
import pytest

from manifests import output, shader

PUSH = "layout(push_constant) uniform P { uint k; };"
ADDRESSES = """#extension GL_EXT_buffer_reference : require
    layout(buffer_reference) buffer Words { uint at[]; };"""


def test_macros_take_parameters_and_any_text_and_the_nearest_stands(bench):
    source = shader("QUALIFIER uint n = twice(2, 1); store(z, 0, n); store(z, 1, A); store(z, 2, B); z[3] = C;")
    defines = {"QUALIFIER": "", "store(b, i, v)": "{ b[i] = v; }", "twice(x)": "0", "A": 1, "B": 1, "C": 1}
    variant = {"name": "a", "defines": {"twice(x,y)": "(2 * (x) + y)", "B": 2, "C": 2}}
    entry = {"defines": defines, "variants": [variant], "passes": [{"defines": {"C": "B + 1"}}]}
    assert bench.values(source, buffers=[output(count=4)], **entry) == [5, 1, 2, 3]


def test_a_pass_takes_texts_and_any_number(bench):
    body = "EMPTY T t = half(NEGATIVE); z[0] = t * FRACTION;\n#ifdef T_float\nz[1] = SUM;\n#endif"
    defines = {"EMPTY": "", "T": "float", "half(n)": "n / 2.0", "NEGATIVE": "-n", "FRACTION": 0.5, "SUM": "i + 7"}
    entry = {"axes": {"n": [3]}, "passes": [{"defines": defines}], "buffers": [output("f32", 2)]}
    assert bench.values(shader(body, element="float"), **entry) == [-0.75, 7]


def test_the_command_line_sweeps_an_experiments_define_of_any_case(bench):
    assert bench.values(shader("z[0] = lower;"), defines={"lower": 1}, options=["--axis", "lower=5"]) == [5]


@pytest.mark.parametrize(
    ("defines", "message"),
    [
        ({"f(x": "x"}, "write a macro's parameters as in load(b,i)"),
        ({"f(x) y": "x"}, "write a macro's parameters as in load(b,i)"),
        ({"a-b": 1}, "a name takes ASCII letters"),
        ({"A": "1\n2"}, "put a long macro in a 'preamble' file"),
        ({"A": "1 \\"}, "cannot end in a backslash"),
    ],
)
def test_a_macro_that_would_spill_over_its_line_is_refused(bench, defines, message):
    assert message in bench.refusal("", defines=defines)
    assert message in bench.reason("", passes=[{"defines": defines}])


def test_a_preamble_sees_the_macros(bench):
    files = {"a.comp": shader("z[0] = scaled(3);"), "before.glsl": "#define scaled(x) \\\n (SCALE * (x))\n"}
    assert bench.values(files, preamble="before.glsl", axes={"SCALE": [5]}) == [15]
    run = bench.run(files, preamble=str(bench.folder / "before.glsl"), axes={"SCALE": [5]})
    assert str(bench.folder) not in str(run)
    assert "cannot read the preamble none.glsl" in bench.reason(files, preamble="none.glsl")


def test_constants_by_name_and_by_id_override_each_other(bench):
    head = "".join(f"layout(constant_id = {index}) const uint {name} = 0;" for index, name in enumerate("abc"))
    variant = {"name": "a", "constants": {"a": "n + 1", "1": 5}}
    entry = {"axes": {"n": [3]}, "constants": {"0": 1, "b": 1, "c": 6, "absent": 1}, "variants": [variant]}
    assert bench.values(shader("z[0] = a; z[1] = b; z[2] = c;", head), buffers=[output(count=3)], **entry) == [4, 5, 6]


@pytest.mark.parametrize("size", ["", "layout(local_size_x_id = 233, local_size_y_id = 234) in;"])
def test_the_host_gives_the_workgroup(bench, size):
    source = shader("atomicAdd(z[0], 1);", size=size)
    assert bench.values(source, buffers=[output(init=0)], axes={"n": [4]}, workgroup=["2 * n", 3]) == [24]


def test_a_shader_without_a_workgroup_size_names_the_key(bench):
    assert "'workgroup'" in bench.reason(shader("z[0] = 1;", size=""))


def test_loops_nest_swap_and_hand_their_keys_down(bench):
    source = shader("z[0] = (3 * x[0] + k) % 1000003;", PUSH + "layout(binding = 1) buffer X { uint x[]; };")
    steps = [
        {"push": {"k": "10 * outer + repeat_index"}, "swap": ["z", "x"]},
        {"repeat": "repeat_index", "push": {"k": "100 + repeat_index"}, "swap": [["z", "x"]]},
        {},
    ]
    loop = {"name": "inner", "repeat": 3, "push": {"k": 7}, "swap": ["z", "x"], "passes": steps}
    passes = [{"repeat": 2, "index": "outer", "passes": [loop]}, {"name": "last", "push": {"k": "repeat_index"}}]
    want = 1
    for k in (k for o in range(2) for n in range(3) for k in (10 * o + n, *range(100, 100 + n), 7)):
        want = (3 * want + k) % 1000003
    buffers = [output(), {"name": "x", "type": "u32", "count": 1, "init": 1}]
    assert bench.values(source, buffers=buffers, passes=passes) == [3 * want % 1000003]
    assert set(bench.run(source, buffers=buffers, passes=passes)["cases"][0]["stages_ns"]) == {"inner", "last"}


@pytest.mark.parametrize(("kind", "value", "want"), [("f32", 1.0, 1), ("f32", "0x40000000", 2), ("f16", -0.5, -0.5)])
def test_a_clear_takes_a_word_or_a_float(bench, kind, value, want):
    assert bench.values("", buffers=[output(kind, 2)], passes=[{"clear": "z", "value": value}]) == [want] * 2


def nested(depth, innermost, **loop):
    return [{**loop, "passes": nested(depth - 1, innermost, **loop)} if depth else innermost]


@pytest.mark.parametrize(
    ("passes", "message"),
    [
        (nested(9, {}), "loops nest deeper than the limit of 8"),
        (nested(2, {}, repeat=101), "past the limit of 10000 steps"),
        (nested(8, {"repeat": 0}, repeat=10000), "past the limit of 10000 steps"),
        (nested(1, {"threads": "m"}), "passes[0].passes[0]: threads: in \"m\": unknown name 'm'"),
        ([{"swap": ["z"]}], "'swap' takes two names, or a list of such pairs"),
        ([{"clear": "z", "shader": "a.comp"}], "a pass that clears does nothing else"),
    ],
    ids=range(6),
)
def test_a_mistake_in_a_loop_is_named(bench, passes, message):
    assert message in bench.reason(shader("z[0] = 1;"), passes=passes)


@pytest.mark.parametrize("kind", ["u64", "uvec2"])
def test_a_table_of_addresses(bench, kind):
    head = ADDRESSES + "\nlayout(binding = 1) buffer T { Words table[]; };"
    source = shader("z[i] = uint64_t(table[i]) == 0 ? 0 : table[i].at[1];", head)
    table = {"name": "table", "type": kind, "count": 6, "init": [{"address_of": "b"}, 0, {"address_of": "a"}]}
    targets = [{"name": name, "type": "u32", "count": 2, "init": init} for name, init in (("a", 5), ("b", [6, 7]))]
    assert bench.values(source, buffers=[output(count=6), table, *targets], threads=6) == [7, 0, 5] * 2


def test_addresses_in_records_and_an_output_written_through_one(bench):
    head = ADDRESSES + "\nstruct Job { uint value; Words to; }; layout(binding = 1) buffer J { Job jobs[]; };"
    fields = [
        {"name": "value", "type": "u32", "init": [8, 9]},
        {"name": "to", "type": "u64", "init": {"address_of": "z"}},
    ]
    buffers = [output(count=2), {"name": "jobs", "count": 2, "fields": fields}]
    assert bench.values(shader("jobs[i].to.at[i] = jobs[i].value;", head), buffers=buffers, threads=2) == [8, 9]
    fields[1]["type"] = "u32"
    assert "'jobs.to' cannot hold an address" in bench.reason("", buffers=buffers)


@pytest.mark.parametrize(
    ("kind", "element", "count"), [("u8", "uint8_t", 13), ("u8", "uint8_t", 1), ("f16", "float16_t", 7)]
)
def test_the_length_of_narrow_elements_is_exact(bench, kind, element, count):
    head = f"layout(binding = 1) buffer X {{ {element} x[]; }};"
    source = shader("z[0] = x.length(); z[1] = uint(x[x.length() - 1]);", head)
    buffers = [output(count=2), {"name": "x", "type": kind, "count": count, "init": "index"}]
    assert bench.values(source, buffers=buffers, options=["--validation"]) == [count, count - 1]


def test_all_missing_members_are_named_at_once(bench):
    source = shader("z[0] = k + count + uint(v.x);", "layout(push_constant) uniform P { uint k, count; vec2 v; };")
    assert bench.reason(source, push={"cuont": 1}) == (
        "'push' lacks the shader's members 'k' (1 of u32), 'count' (1 of u32; misspelt as 'cuont'?), 'v' (2 of f32)"
    )
    members = ", ".join(f"member{index}" for index in range(100))
    source = shader("z[0] = member0;", f"layout(binding = 1) uniform U {{ uint {members}; }};")
    reason = bench.reason(source, buffers=[output(), {"name": "u", "values": {}}])
    assert reason.endswith(f" and {100 - reason.count('(1 of u32)')} more")


@pytest.mark.parametrize("name", ["x.npz", "x.npy", "x.bin"])
@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_archive_is_named_whatever_it_is_called(bench, tmp_path, save, name):
    with (tmp_path / name).open("wb") as file:
        save(file, x=np.zeros(4, np.uint8))
    buffers = [output("u8", (tmp_path / name).stat().st_size, init={"file": name})]
    assert f"{name}: it is an .npz archive" in bench.reason(shader(""), buffers=buffers)


def test_an_array_is_known_by_its_content(bench, tmp_path):
    with (tmp_path / "x.dat").open("wb") as file:
        np.save(file, np.uint32([4, 5]))
    assert bench.values(shader("z[0]++;"), buffers=[output(count=2, init={"file": "x.dat"})]) == [5, 5]

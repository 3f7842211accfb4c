"""The check of every access, on a user's first run."""

import pytest

from product import PRODUCT, execute, measure
from shader_cases import BUFFERS, cases, floats, source, write

COPY = "z[i] = x[i];"
ADDRESSES = (
    "#extension GL_EXT_buffer_reference2 : require\n"
    "layout(buffer_reference, buffer_reference_align = 4) buffer F { float v[]; };"
    "layout(buffer_reference, buffer_reference_align = 4) buffer One { float v; };"
    "layout(push_constant) uniform P { F x; F z; };"
)
BY_ADDRESS = {"push": {"x": {"address_of": "x"}, "z": {"address_of": "z"}}, "inputs": 256}


def failures(folder, *shaders, **entry):
    return [case["reason"] for case in cases(folder, *shaders, status=1, **entry)]


def test_a_stray_access_is_named_with_its_line_index_and_invocation(tmp_path):
    records = "struct R { float a[3]; float b; }; layout(binding = 0) buffer X { R x[]; };" + BUFFERS.split("};", 1)[1]
    fixed = "layout(binding = 0) buffer X { float x[256]; float last; };" + BUFFERS.split("};", 1)[1]
    shared = BUFFERS + "shared float tile[8][8];"
    faults = {
        source(f"{COPY}\nif (i == 3) z[z.length()] = 1;"): "6: the shader writes past the end of z, at byte 1024 of "
        "1024 (index 256), in invocation (3, 0, 0)",
        source(f"{COPY} if (i == 200) z[1 << 30] = 1;"): "at byte 4294967296 of 1024 (index 1073741824), in "
        "invocation (200, 0, 0)",
        source(f"{COPY} z[i - 1] = z[i - 1];"): "writes before the start of z, at byte -4 of 1024 (index -1), in "
        "invocation (0, 0, 0)",
        source("z[i] = x[i + 1];"): "5: the shader reads past the end of x, at byte 1024 of 1024 (index 256), in "
        "invocation (255, 0, 0)",
        source("z[i] = x[0].a[i == 9 ? 3 : 0];", records): "reads past the end of an array in x, at index 3 of 3",
        source("z[i] = x[i] + last;", fixed): "reads past the end of x, at byte 1024 of 1024, in",
        source(f"tile[t / 8][t % 8 + uint(i == 71)] = 1; {COPY} z[i] += tile[0][0];", shared): "writes past the end of "
        "the shared array tile, at index 8 of 8, in invocation (71, 0, 0)",
        source(
            "atomicAdd(z[i + 1], 1);", "layout(binding = 1) buffer Z { uint z[]; };"
        ): "writes past the end of z, at byte 1024",
        source("z[i] = at(i);", BUFFERS + "\nfloat at(uint k) { return x[2 * k]; }"): "3: the shader reads past",
    }
    for index, (reason, expected) in enumerate(
        zip(failures(tmp_path, *faults, inputs=256), faults.values(), strict=True)
    ):
        assert reason.startswith(f"{index}.comp:")
        assert expected in reason


def test_an_access_by_address_must_stay_in_its_buffer(tmp_path):
    faults = {
        "z.v[i] = x.v[i + 1];": "reads past the end of x, at byte 1024 of 1024 (index 256)",
        "z.v[i] = x.v[i]; if (i == 0) z.v[1 << 20] = 1;": "writes past the end of z, at byte 4194304 of 1024",
        "z.v[i] = x.v[int(i) - 1];": "reads before the start of x, at byte -4 of 1024 (index -1)",
    }
    reasons = failures(tmp_path, *(source(body, ADDRESSES) for body in faults), allow_stray_reads=True, **BY_ADDRESS)
    for reason, expected in zip(reasons, faults.values(), strict=True):
        assert expected in reason
    legal = ("z.v[i] = x.v[255 - i];", "z.v[i] = (One(x) + i).v;", "z.v[i] = F(One(x) + 256).v[-1 - int(i)];")
    assert len(cases(tmp_path, *(source(body, ADDRESSES) for body in legal), **BY_ADDRESS)) == len(legal)


def test_legal_code_raises_no_alarm(tmp_path):
    output = "layout(binding = 1) buffer Z { float z[]; };"
    narrow = "#extension GL_EXT_shader_16bit_storage : require\n#extension GL_EXT_shader_8bit_storage : require\n"
    legal = [
        source("z[i] = i < 255 && x[i + 1] > 0 ? x[i + 1] : 0;"),
        source("float s = 0; uint k = i; while (k < x.length() && x[k] < 2) { s += x[k]; k += 100; } z[i] = s;"),
        source("z[i] = x[i] + v[i / 4][i % 4];", BUFFERS + "layout(binding = 0) buffer V { vec4 v[]; };"),
        source(COPY, "layout(binding = 0) buffer X { float x[1]; };" + output),
        source("z[i] = x[i / 3].a;", "struct R { float a, b, c; }; layout(binding = 0) buffer X { R x[]; };" + output),
        source(
            "z[i] = x[i / 16][i / 4 % 4][i % 4];", "layout(binding = 0, row_major) buffer X { mat4 x[]; };" + output
        ),
        source("z[i] = x[i / 4].w;", "layout(binding = 0) uniform X { vec4 x[64]; };" + output),
        source("z[i] = int(x[511 - i]);", narrow + "layout(binding = 0) buffer X { int16_t x[]; };" + output),
        source("z[i] = uint(x[1023 - i]);", narrow + "layout(binding = 0) buffer X { uint8_t x[]; };" + output),
        source(
            f"#pragma use_vulkan_memory_model\n{COPY}", "#extension GL_KHR_memory_scope_semantics : require\n" + BUFFERS
        ),
    ]
    found = cases(tmp_path, *legal, inputs=256, options=("--validation",), binary=PRODUCT)
    assert [(case["status"], case["bounds"]) for case in found] == [("ok", {"checked": "all", "notes": []})] * len(
        legal
    )


def test_an_array_of_descriptors_is_checked_element_by_element(tmp_path):
    head = "layout(binding = 0) buffer X { float v[]; } x[2]; layout(binding = 1) buffer Z { float z[]; };"
    buffers = [floats("short", 128), floats("long", 256), floats("z", 256, output=True)]
    bodies = ("z[i] = x[gl_WorkGroupID.x / 2].v[i];", "z[i] = x[0].v[i];", "z[i] = x[gl_WorkGroupID.x].v[t];")
    shaders = (source(body, head) for body in bodies)
    right, far, none = cases(tmp_path, *shaders, buffers=buffers, bindings=[["short", "long"], "z"], status=1)
    assert (right["status"], right["bounds"]["checked"]) == ("ok", "all")
    assert "reads past the end of short, at byte" in far["reason"]
    assert "past the end of an array of descriptors, at index" in none["reason"]


def test_stray_reads_can_be_allowed_but_not_writes(tmp_path):
    halo = "float left = x[i - 1]; z[i] = x[i] + (i > 0 ? left : 0);"
    (reason,) = failures(tmp_path, halo)
    assert "'allow_stray_reads'" in reason
    assert "--allow-stray-reads" in reason
    for allowed in ({"allow_stray_reads": True}, {"options": ("--allow-stray-reads",)}):
        (case,) = cases(tmp_path, halo, **allowed)
        assert case["robust_access"]
        assert "0.comp:5: the shader reads before the start of x" in case["bounds"]["notes"][0]
        assert "writes past the end" in failures(tmp_path, "z[i + 1] = x[i];", **allowed)[0]
    assert not cases(tmp_path, COPY)[0]["robust_access"]
    table = execute("--manifest", write(tmp_path, halo, allow_stray_reads=True), "--quick").stdout
    assert "timed with robust buffer access" in table
    assert "0.comp:5" in table


def test_a_mended_shader_is_compared_with_its_straying_self_on_equal_terms(tmp_path):
    old = write(tmp_path / "old", "float left = x[i - 1]; z[i] = i > 0 ? left : 0;", allow_stray_reads=True)
    new = write(tmp_path / "new", "z[i] = i > 0 ? x[i - 1] : 0;")
    (case,) = measure("--manifest", new, "--against", old, "--threshold", 1000)["cases"]
    assert (case["check"], case["robust_access"], case["bounds"]["notes"]) == ("baseline", True, [])


def test_an_image_access_out_of_range_is_reported_and_passes(tmp_path):
    head = "layout(binding = 0, r32f) readonly uniform image2D x; layout(binding = 1) buffer Z { float z[]; };"
    body = "float v = imageLoad(x, ivec2(i % 16 + uint(i == 31), i / 16)).x; z[i] = i == 31 ? 1 : v;"
    image = {"name": "x", "format": "r32f", "extent": [16, 16], "init": "random"}
    (case,) = cases(tmp_path, source(body, head), buffers=[image, floats("z", 256, output=True)])
    (note,) = case["bounds"]["notes"]
    assert note == "0.comp:5: the shader reads texel (16, 1) of x, whose size is (16, 16), in invocation (31, 0, 0)"


@pytest.mark.parametrize(("count", "checked"), [(3, "all"), (4, "guard zones")])
def test_with_only_four_storage_buffers_the_guard_zones_take_over(tmp_path, count, checked):
    names = [f"y{i}" for i in range(count - 2)]
    head = BUFFERS + "".join(f"layout(binding = {2 + i}) buffer Y{i} {{ float y{i}[]; }};" for i in range(len(names)))
    total = " + ".join(f"{name}[i]" for name in ["x", *names])
    buffers = [floats("x", 256), floats("z", 256, output=True), *(floats(name, 256) for name in names)]
    shaders = (source(f"z[i] = {total};", head), source(f"z[i] = {total}; z[256] = 1;", head))
    right, wrong = cases(tmp_path, *shaders, buffers=buffers, sabotage="guaranteed_limits", status=1)
    assert right["bounds"]["checked"] == checked
    assert any("storage buffers" in note for note in right["bounds"]["notes"]) == (checked != "all")
    assert "writes past the end of z, at byte 1024 of 1024" in wrong["reason"]

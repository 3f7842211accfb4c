"""GLSL as engines write it: includes, dialects, specialisation constants, workgroup sizes and shared memory."""

import pytest

from product import SANITIZED_SABOTEUR
from shaders import HEAD, ONE_THREAD, Z, passes, reason

STORE = ONE_THREAD + Z + "void main() { z[0] = VALUE; }\n"
FIVE = "#define VALUE 5u"


@pytest.mark.parametrize(
    "files",
    [
        {"a.comp": '/* licence */ #version 460\n/* of */ # /* five */ include "five.h" /* and\nmore */\n' + STORE},
        {
            "a.comp": HEAD
            + '// #include "no.h" \\\n#include "no.h"\n#if 0\n#include "no.h"\n#endif\n#include <five.h>\n'
            + STORE
        },
        {
            "a.comp": HEAD + '#include "self.h"\n' + STORE,
            "self.h": '#ifndef AGAIN\n#define AGAIN\n#define VALUE 1u\n#include "self.h"\n'
            "#else\n#undef VALUE\n#define VALUE 5u\n#endif",
        },
        {
            "a.comp": HEAD + '#include "b.h"\n#include "./b.h"\n' + STORE,
            "b.h": '#pragma once\n#include "b.h"\nconst uint VALUE = 5u;',
        },
        {
            "a.comp": HEAD + '#include "lib/b.h"\n#include "c.h"\n' + STORE,
            "lib/b.h": '#include "c.h"',
            "lib/c.h": "const uint two = 2u;",
            "c.h": "const uint VALUE = two + 3u;",
        },
        {"a.glsl": f"#[compute]\r\n\r\n#version 450\r\n\r\n#VERSION_DEFINES\r\n{FIVE}\r\n{STORE}"},
        {
            "a.glsl": '#[versions]\nlow = "#define LOW";\n#[vertex]\n#version 330\n?\n'
            f"#[compute]\n{HEAD}#GLOBALS\n{FIVE}\n{STORE}"
        },
    ],
    ids=["comments", "inactive", "self", "once", "same_name", "godot", "godot_sections"],
)
def test_directives_are_read_as_a_compiler_reads_them(tmp_path, files):
    passes(tmp_path, {**files, "five.h": FIVE}, [5], binary=SANITIZED_SABOTEUR)


def test_errors_keep_their_lines_past_macros_a_preamble_and_godots_marks(tmp_path):
    files = {
        "a.glsl": "#[compute]\n" + HEAD + "#VERSION_DEFINES\n" + STORE,
        "pre.h": '\n#include "lib/in.h"',
        "lib/in.h": "",
    }
    keys = {"preamble": "pre.h", "axes": {"UNUSED": [1]}}
    assert "a.glsl:6: 'VALUE' : undeclared identifier" in reason(tmp_path, files, **keys)
    assert "lib/in.h:3:" in reason(tmp_path, files | {"lib/in.h": "\n\nnonsense here;"}, **keys)
    passes(tmp_path, files | {"lib/in.h": "#define VALUE (UNUSED + 4u)"}, [5], **keys)


def test_debug_printf_does_no_harm(tmp_path):
    body = 'void main() { z[0] = 3; debugPrintfEXT("\\"stored\\" /* %u\\n", z[0]); }'
    passes(
        tmp_path,
        {"a.comp": HEAD + "#extension GL_EXT_debug_printf : enable\n" + ONE_THREAD + Z + body},
        [3],
        "--validation",
    )


SIZES = Z + "void main() { uvec3 s = gl_WorkGroupSize; z[gl_LocalInvocationIndex] = 10 * s.x + s.y; }"
OPEN_SIZES = {
    "none": "",
    "inactive": "#if 0\nlayout(local_size_x = 8) in;\n#endif\n",
    "constants": "layout(local_size_x_id = 7, local_size_y_id = 8, local_size_z = 1) in;\n",
}


@pytest.mark.parametrize("target", ["vulkan1.1", "vulkan1.3"])
@pytest.mark.parametrize("layout", OPEN_SIZES.values(), ids=OPEN_SIZES)
def test_a_workgroup_size_left_to_the_host_must_be_given(tmp_path, layout, target):
    plain = {"a.comp": HEAD + layout + Z + "void main() { z[0] = 0; }"}
    assert "declares no workgroup size; give one with the key 'workgroup'" in reason(tmp_path, plain, target_env=target)
    passes(tmp_path, {"a.comp": HEAD + layout + SIZES}, [32] * 6, workgroup=[3, 2], target_env=target)


@pytest.mark.parametrize("size", [1, 8])
def test_a_declared_workgroup_size_is_not_changed(tmp_path, size):
    files = {"a.comp": HEAD + f"layout(local_size_x = {size}) in;\n" + SIZES}
    assert f"set to {size} x 1 x 1, which 'workgroup' cannot change" in reason(tmp_path, files, workgroup=4)
    passes(tmp_path, files, [10 * size + 1] * size, workgroup=size)


def shared(declarations, use="s[0] = s[z[0] % 2];"):
    constants = "layout(constant_id = 0) const int K = 1;\nlayout(constant_id = 1) const bool WIDE = false;\n"
    head = HEAD + "#extension GL_EXT_shader_explicit_arithmetic_types : require\n" + ONE_THREAD + constants
    return {"a.comp": f"{head}{Z}{declarations}\nvoid main() {{ {use} z[0] = WIDE ? K - K : 0; }}"}


@pytest.mark.parametrize(
    ("declarations", "size"),
    [
        ("shared uint s[(K > 64 ? K : 64) * 2];", 800),
        ("shared uint s[!WIDE ^^ !(K == 3) ? (K | 3) ^ 1 : 2];", 408),
        ("shared uint s[-(-K / 7) + (-K >> 1) + (~K & 127) + 50];", 164),
        ("shared uint s[ivec2(K, 2 * K).yx.x + gl_WorkGroupSize.x];", 804),
        ("shared uint s[uint(uint64_t(K) * 2ul)];", 800),
        ("shared vec3 s[K];", 1600),
        ("shared mat3 s[2];", 96),
        ("struct S { float16_t a; vec2 b; bool c; }; shared S s[10];", 240),
    ],
)
def test_shared_memory_is_counted_with_its_padding(tmp_path, declarations, size):
    (case,) = passes(tmp_path, shared(declarations), [0], constants={"K": 100, "WIDE": 1})
    assert case["dispatches"][0]["shared_bytes"] == size


@pytest.mark.parametrize("length", ["K - 100", "K - 101"])
def test_a_length_that_is_no_size_is_not_taken_as_0(tmp_path, length):
    files = shared(f"shared uint s[K < 2 ? 2 : {length}];")
    assert "shared array 's' is not positive, or cannot be worked out" in reason(tmp_path, files, constants={"K": 100})


def float_mode(capability, mode, bits):
    head = HEAD + "#extension GL_EXT_spirv_intrinsics : require\n"
    declared = (
        f'spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [{capability}], {mode}, {bits});'
    )
    return {"a.comp": f"{head}{declared}\n{FIVE}\n{STORE}"}


def test_float_controls_and_atomics_are_checked_by_width(tmp_path):
    passes(tmp_path, float_mode(4467, 4462, 16), [5], "--validation")
    assert (
        reason(tmp_path, float_mode(4468, 4463, 64), status="skipped")
        == "the device lacks rounding toward zero for 64-bit floats"
    )
    head = HEAD + "#extension GL_EXT_shader_atomic_float : require\n" + ONE_THREAD + Z
    files = {"a.comp": head + "shared double s;\nvoid main() { atomicAdd(s, 1.0lf); z[0] = uint(s); }"}
    assert "lacks atomic float addition for 64 bits in shared memory" in reason(tmp_path, files, status="skipped")


def test_a_constant_that_glslang_miscompiles_never_reaches_the_driver(tmp_path):
    files = shared("const bool BOTH = WIDE && !(K == 3);\nshared uint s[BOTH ? 4 : 2];")
    assert "give the right side a constant of its own" in reason(tmp_path, files)
    files = shared("const bool OTHER = !(K == 3);\nconst bool BOTH = WIDE && OTHER;\nshared uint s[BOTH ? 4 : 2];")
    passes(tmp_path, files, [0], "--validation")

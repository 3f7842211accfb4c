"""Slang, HLSL and WGSL, and SPIR-V from tools that are newer than ours."""

import json
import struct
import sys

import pytest

from product import CHECKOUT, SANITIZED_SABOTEUR
from shaders import passes, reason

BOTH = pytest.mark.parametrize("language", ["slang", "hlsl"])
Z = "RWStructuredBuffer<uint> z : register(u0);\n"
ENTRY = '[shader("compute")] [numthreads(WIDTH, 1, 1)] void {}(uint3 id : SV_DispatchThreadID) {{ z[id.x] = {}; }}\n'
WIDTH = {"axes": {"WIDTH": [2]}}
SPIRV = next(CHECKOUT.glob("examples/spirv/*.spv")).read_bytes()


@pytest.fixture
def folder(tmp_path):
    """With a name that a shell or an option parser would trip over."""
    (tmp_path / "-o $(x) é; (2)").mkdir()
    return tmp_path / "-o $(x) é; (2)"


@BOTH
def test_macros_includes_a_preamble_and_an_entry_point(folder, language):
    files = {
        f"-a.{language}": Z
        + '#include "lib.h"\n'
        + ENTRY.format("main", "0")
        + ENTRY.format("second", "add(SCALE(id.x))"),
        "inc/lib.h": "uint add(uint v) { return v + OFFSET; }",
        "pre.h": "#define OFFSET (10 * WIDTH)",
    }
    defines = {"SCALE(v)": "(v * FACTOR)", "FACTOR": "(1 + 2)"}
    keys = {"entry": "second", "preamble": "pre.h", "include_dirs": ["inc"], "defines": defines, **WIDTH}
    passes(folder, files, [20, 23], binary=SANITIZED_SABOTEUR, env={"TMPDIR": str(folder / "inc")}, **keys)
    assert [path.name for path in (folder / "inc").iterdir()] == ["lib.h"]


@BOTH
def test_an_error_is_named_by_file_and_line(folder, language):
    files = {f"a.{language}": Z + '#include "inc/../inc/lib.h"\n' + ENTRY.format("main", "f()")}
    message = reason(folder, files | {"inc/lib.h": "\n\nuint f() { return typo; }"}, **WIDTH)
    assert "inc/lib.h:3" in message
    assert "typo" in message
    assert "does not compile" in reason(folder, files | {"inc/lib.h": "uint f() { return 0; }"}, entry="other", **WIDTH)


def test_a_slang_module_is_imported_and_sees_the_macros(folder):
    files = {
        "a.slang": "import my_lib;\n[vk::constant_id(4)] const uint K = 0;\n"
        + Z
        + ENTRY.format("only", "WaveActiveMax(f()) + K"),
        "my-lib.slang": "uint f() { return WIDTH; }",
    }
    passes(folder, files, [7, 7], "--validation", constants={"K": 5}, **WIDTH)


@BOTH
def test_registers_of_different_kinds_do_not_clash(folder, language):
    head = "StructuredBuffer<uint> x : register(t0);\ncbuffer C : register(b0) { uint k; };\n" + Z
    more = [
        {"name": "x", "type": "u32", "count": 2, "init": "index", "binding": 100},
        {"name": "c", "values": {"k": 7}, "binding": 0},
    ]
    passes(
        folder,
        {f"a.{language}": head + ENTRY.format("main", "x[id.x] + k")},
        [7, 8],
        z={"binding": 200},
        more_buffers=more,
        **WIDTH,
    )


@BOTH
@pytest.mark.parametrize("order", ["row_major", "column_major"])
@pytest.mark.parametrize("block", ["push", "uniform"])
def test_matrices_are_given_by_column_and_arrays_as_lists(folder, language, order, block):
    place = "push_constant" if block == "push" else "binding(1)"
    source = f"""[[vk::binding(0)]] RWStructuredBuffer<float> z;
        struct P {{ {order} float2x3 m; float w[2]; {order} float2x2 ms[1]; }};
        [[vk::{place}]] ConstantBuffer<P> p;
        [numthreads(1, 1, 1)] void main() {{
            for (int i = 0; i < 6; i++) z[i] = p.m[i / 3][i % 3];
            z[6] = p.w[0]; z[7] = p.w[1]; z[8] = p.ms[0][0][1]; z[9] = p.ms[0][1][0];
        }}"""
    values = {"m": [[1, 4], [2, 5], [3, 6]], "w": [7, 8], "ms": [[[0, 10], [9, 0]]]}
    keys = {"push": values} if block == "push" else {"more_buffers": [{"name": "p", "values": values}]}
    passes(folder, {f"a.{language}": source}, range(1, 11), dtype="f32", **keys)


def test_hlsls_prefix_sum_leaves_out_the_lanes_own_value(folder):
    passes(folder, {"a.hlsl": Z + ENTRY.format("main", "WavePrefixSum(id.x + 1)")}, [0, 1], **WIDTH)


def test_a_missing_compiler_and_wgsl_are_told_what_to_do(folder):
    assert "pip install --no-deps slangtorch" in reason(folder, {"a.slang": ""}, env={"GML_SLANGC": ""})
    assert "needs dxc or slangc" in reason(folder, {"a.hlsl": ""}, env={"GML_SLANGC": "", "GML_DXC": ""})
    assert "cannot run none: No such file" in reason(folder, {"a.slang": ""}, env={"GML_SLANGC": str(folder / "none")})
    assert "naga IN.wgsl OUT.spv" in reason(folder, {"a.wgsl": "@compute fn main() {}"})
    assert "must be a function's name" in reason(folder, {"a.slang": ""}, entry="-version")


def test_a_dxc_on_the_path_is_preferred_and_gets_its_arguments_as_they_are(folder):
    (folder / "dxc").write_text(
        f"#!{sys.executable}\nimport json, sys\nopen(sys.argv[0] + '.json', 'w').write(json.dumps(sys.argv))\n"
        f"sys.exit('a warning\\n' + {str(folder / 'a.hlsl')!r} + ':2:7: error: no good')"
    )
    (folder / "dxc").chmod(0o755)
    message = reason(folder, {"a.hlsl": ""}, defines={"TEXT": "a 'b' $HOME -c"}, env={"PATH": str(folder)})
    assert message == "a.hlsl does not compile: a.hlsl:2: error: no good"
    assert {"-spirv", "-DTEXT=a 'b' $HOME -c", str(folder / "a.hlsl")} < set(
        json.loads((folder / "dxc.json").read_text())
    )


@pytest.mark.parametrize(
    "newer",
    [
        SPIRV[:4] + struct.pack("<I", 0x10900) + SPIRV[8:],
        SPIRV[:20] + struct.pack("<2I", 0x20011, 60000) + SPIRV[20:],
        SPIRV + struct.pack("<I", 0x1EA60),
    ],
    ids=["version", "capability", "instruction"],
)
def test_a_module_newer_than_the_tools_is_not_called_invalid(folder, newer):
    message = reason(folder, {"a.spv": newer}, binary=SANITIZED_SABOTEUR)
    assert "newer than" in message
    assert "valid" not in message

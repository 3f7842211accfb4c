"""Explanations of users' shaders, against counts worked out by hand. 256 threads make 8 requests of 32 lanes."""

import subprocess

import numpy as np
import pytest

from product import CHECKOUT, PRODUCT, execute, measure, schema
from shader_cases import BUFFERS, cases, floats, source, write

OUTPUT = "layout(binding = 1) buffer Z { float z[]; };"
TILE = BUFFERS + "shared float tile[2048];"
FILL = "for (uint k = t; k < 2048; k += 64) tile[k] = x[k]; barrier();\n"

# As an optimiser leaves it: a loop of one block, with phis, and no names.
LOOP = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id
OpExecutionMode %main LocalSize 64 1 1
OpDecorate %id BuiltIn GlobalInvocationId
OpDecorate %floats ArrayStride 4 OpDecorate %block BufferBlock OpMemberDecorate %block 0 Offset 0
OpDecorate %x DescriptorSet 0 OpDecorate %x Binding 0 OpDecorate %z DescriptorSet 0 OpDecorate %z Binding 1
%void = OpTypeVoid %function = OpTypeFunction %void %bool = OpTypeBool %float = OpTypeFloat 32
%uint = OpTypeInt 32 0 %uvec3 = OpTypeVector %uint 3 %floats = OpTypeRuntimeArray %float %block = OpTypeStruct %floats
%to_block = OpTypePointer Uniform %block %to_float = OpTypePointer Uniform %float %to_id = OpTypePointer Input %uvec3
%x = OpVariable %to_block Uniform %z = OpVariable %to_block Uniform %id = OpVariable %to_id Input
%first = OpConstant %uint 0 %step = OpConstant %uint 256 %end = OpConstant %uint 768 %zero = OpConstant %float 0
%main = OpFunction %void None %function %start = OpLabel
%ids = OpLoad %uvec3 %id %i = OpCompositeExtract %uint %ids 0 OpBranch %loop
%loop = OpLabel %k = OpPhi %uint %i %start %next %loop %sum = OpPhi %float %zero %start %more %loop
%from = OpAccessChain %to_float %x %first %k %value = OpLoad %float %from
%more = OpFAdd %float %sum %value %next = OpIAdd %uint %k %step %again = OpULessThan %bool %next %end
OpLoopMerge %done %loop None OpBranchConditional %again %loop %done
%done = OpLabel %to = OpAccessChain %to_float %z %first %i OpStore %to %more OpReturn OpFunctionEnd
"""


def explain(folder, *shaders, options=(), **more):
    return [case["explain"] for case in cases(folder, *shaders, options=("--explain", *options), **more)]


def site(explanation, resource="x", access="load"):
    (found,) = (each for each in explanation["sites"] if (each["resource"], each["access"]) == (resource, access))
    return found


def counts(explanation, *which):
    return tuple(site(explanation, *which)[key] for key in ("requests", "cost", "ideal_cost"))


def of(element, body, layout=""):
    return source(body, f"{element} layout(binding = 0{layout}) buffer X {{ T x[]; }}; {OUTPUT}")


def assemble(folder, text, environment):
    (folder / "loop.spvasm").write_text(text)
    subprocess.run(["spirv-as", "--target-env", environment, "loop.spvasm", "-o", "loop.spv"], cwd=folder, check=True)
    return {"shader": "loop.spv"}


def check_counts(folder, expected, *which, **more):
    found = [counts(each, *which) for each in explain(folder, *expected, **more)]
    assert dict(zip(expected, found, strict=True)) == expected


@pytest.mark.parametrize("lanes", [4, 8])
def test_sectors_do_not_depend_on_the_device(tmp_path, lanes):
    expected = {
        "z[i] = x[i];": (8, 32, 32),
        "z[i] = x[i + 3];": (8, 40, 32),
        "z[i] = x[2 * i];": (8, 64, 32),
        "z[i] = x[32 * i];": (8, 256, 32),
        "z[i] = x[i / 32];": (8, 8, 8),
        "z[i] = 0; if (t < 40) z[i] = x[i];": (8, 4 * (4 + 1), 20),
    }
    check_counts(tmp_path, expected, lanes=lanes)


def test_requests_are_matched_by_place_and_iteration(tmp_path):
    helper = (
        BUFFERS
        + "float find(uint i) { for (uint k = 0; ; k++) { float v = x[i + 256 * k]; if (k == i % 2) return v; } }"
    )
    expected = {
        # The lanes loop 1 to 4 times: four requests, with 32, 24, 16 and 8 lanes in the same 4 sectors.
        "float s = 0; for (uint k = 0; k <= i % 4; k++) s += x[i + 256 * k]; z[i] = s;": (32, 128, 8 * (4 + 3 + 2 + 1)),
        # Lanes that skip an iteration meet the others in the next.
        "float s = 0; for (uint k = 0; k < 2; k++) if (k == i % 2) s += x[i]; z[i] = s;": (16, 64, 32),
        "float s = 0; for (uint a = 0; a < 3; a++) for (uint b = 0; b <= i % 2; b++) s += x[i]; z[i] = s;": (
            48,
            192,
            144,
        ),
        "float s = 0; uint k = 0; do { s += x[i + 256 * k]; } while (++k < 3); z[i] = s;": (24, 96, 96),
        source("float s = 0; for (uint k = 0; k < 3; k++) s += find(i); z[i] = s;", helper): (48, 192, 144),
        # One function, called from two places, makes two requests.
        source("if (i % 2 == 0) z[i] = at(i); else z[i] = at(i);", BUFFERS + "float at(uint i) { return x[i]; }"): (
            16,
            64,
            32,
        ),
    }
    check_counts(tmp_path, expected)


def test_loads_are_dropped_joined_and_cut_as_compilers_do(tmp_path):
    scalar = "#extension GL_EXT_scalar_block_layout : require\n"
    types = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
    expected = {
        of("#define T vec4\n", "z[i] = dot(x[i], x[i]);"): (8, 128, 128),
        of("#define T vec4\n", "z[i] = x[i].x + x[i].y;"): (8, 128, 64),
        of(scalar + "#define T vec3\n", "z[i] = length(x[i]);", ", scalar"): (24, 24 * 12, 96),
        of("struct T { vec4 a, b, c; };", "T r = x[i]; z[i] = r.b.y;"): (8, 256, 32),
        of("struct T { vec4 a, b, c; }; float f(T r) { return length(r.a + r.c); }", "z[i] = f(x[i]);"): (16, 512, 256),
        of("struct T { vec3 p; float m; };", "T r = x[i]; z[i] = length(r.p) * r.m;"): (8, 128, 128),
        of("struct T { float a, b, c; };", "T r = x[i]; z[i] = r.a + r.b + r.c;"): (24, 24 * 12, 96),
        of(types + "#define T uint8_t\n", "z[i] = x[i];"): (8, 8, 8),
        of(types + "#define T uint16_t\n", "z[i] = x[i];"): (8, 16, 16),
        of(types + "#define T uint64_t\n", "z[i] = uint(x[i] >> 40);"): (8, 64, 64),
    }
    check_counts(tmp_path, expected)


def test_shared_passes(tmp_path):
    strides = {"t": 1, "2 * t": 2, "t % 32 * 32": 32, "t % 32 * 33": 1, "7": 1, "t % 4 * 32": 4}
    expected = {source(f"{FILL} z[i] = tile[{at}];", TILE): (8, 8 * passes, 8) for at, passes in strides.items()}
    wide = BUFFERS + "shared vec4 tile[128];"
    fill = "tile[t] = vec4(x[t]); tile[t + 64] = vec4(1); barrier();\n"
    for at, passes, ideal in (("t", 4, 4), ("2 * t", 8, 4), ("t / 2", 2, 2)):
        expected[source(f"{fill} z[i] = length(tile[{at}]);", wide)] = (8, 8 * passes, 8 * ideal)
    check_counts(tmp_path, expected, "tile")


def test_atomics_collide(tmp_path):
    head = "layout(binding = 1) buffer Z { uint z[]; }; shared uint bins[64];"
    body = "bins[t] = 0; barrier(); atomicAdd(bins[t % 4], 1); barrier();\natomicAdd(z[i % 2], bins[t]);"
    buffers = [{"name": "z", "type": "u32", "count": 2, "init": "zero", "output": True, "binding": 1}]
    (found,) = explain(tmp_path, source(body, head), buffers=buffers)
    assert (counts(found, "bins", "atomic"), site(found, "bins", "atomic")["collisions"]) == ((8, 64, 8), 8 * 28)
    assert (counts(found, "z", "atomic"), site(found, "z", "atomic")["collisions"]) == ((8, 8, 8), 8 * 30)
    assert "combine" in site(found, "z", "atomic")["advice"]
    assert found["findings"] == []


def test_other_gpus_and_subgroup_operations(tmp_path):
    uses_subgroups = source(
        "z[i] = subgroupAdd(x[i]);", "#extension GL_KHR_shader_subgroup_arithmetic : require\n" + BUFFERS
    )
    plain, as_run = explain(tmp_path, "z[i] = x[i];", uses_subgroups, options=("--explain-for", "AMD"))
    assert (plain["lanes"], plain["sector_bytes"], plain["lanes_as_run"], counts(plain)) == (64, 64, False, (4, 16, 16))
    assert (as_run["lanes"], as_run["lanes_as_run"], counts(as_run)) == (8, True, (32, 32, 32))
    refused = execute("--manifest", tmp_path / "m.json", "--explain-for", "voodoo")
    assert refused.returncode == 2
    assert "nvidia, amd" in refused.stderr


def test_addresses_images_and_includes(tmp_path):
    head = (
        "#extension GL_EXT_buffer_reference : require\nlayout(buffer_reference) buffer F { float v[]; };"
        "layout(push_constant) uniform P { F x; F z; };"
    )
    (found,) = explain(
        tmp_path, source("z.v[i] = x.v[2 * i];", head), push={"x": {"address_of": "x"}, "z": {"address_of": "z"}}
    )
    assert (counts(found), counts(found, "z", "store")) == ((8, 64, 32), (8, 32, 32))

    (tmp_path / "part.glsl").write_bytes(b"// a part\r\nfloat at(ivec2 p) {\r\n\treturn imageLoad(x, p).x;\r\n}\r\n")
    head = f'layout(binding = 0, r32f) readonly uniform image2D x; {OUTPUT}\n#include "part.glsl"'
    image = {"name": "x", "format": "r32f", "extent": [32, 32], "init": "random"}
    shaders = [source(f"z[i] = at(ivec2({at}));", head) for at in ("i % 8, i / 8", "i / 32, i % 32")]
    block, column = explain(tmp_path, *shaders, buffers=[image, floats("z", 256, output=True)])
    assert (counts(block), counts(column)) == ((8, 32, 32), (8, 128, 32))
    assert [site(block)[key] for key in ("file", "line", "source", "space")] == [
        "part.glsl",
        3,
        "return imageLoad(x, p).x;",
        "image",
    ]


def test_slang_and_modules_without_lines(tmp_path):
    (tmp_path / "a.slang").write_text(
        "struct R { float4 a; float4 b; };\n"
        "StructuredBuffer<R> x; RWStructuredBuffer<float> z; groupshared float tile[2048];\n"
        "float first(StructuredBuffer<R> records, uint i) {\n"
        "    R r = records[i];\n"
        "    return r.a.x; }\n"
        '[shader("compute")] [numthreads(64, 1, 1)]\n'
        "void main(uint3 id : SV_DispatchThreadID, uint t : SV_GroupIndex) {\n"
        "    tile[2 * t] = first(x, id.x); GroupMemoryBarrierWithGroupSync();\n"
        "    z[id.x] = tile[2 * (63 - t)]; }\n"
    )
    (slang,) = explain(tmp_path, {"shader": "a.slang"})
    assert (counts(slang), counts(slang, "tile", "store"), slang["not_counted"]) == ((8, 256, 32), (8, 16, 8), [])
    assert [site(slang)[key] for key in ("file", "line", "source")] == ["a.slang", 4, "R r = records[i];"]

    (bare,) = explain(tmp_path, assemble(tmp_path, LOOP, "vulkan1.0"))
    assert counts(bare) == (24, 96, 96)
    assert [site(bare)[key] for key in ("file", "line", "instruction", "source")] == ["loop.spv", 0, 39, None]


@pytest.mark.parametrize("option", ["-g", "-gVS"])
def test_a_module_has_lines_if_its_compiler_kept_them(tmp_path, option):
    compiler = CHECKOUT / ".venv" / "compilers" / "bin" / "glslang"
    if not compiler.exists():
        pytest.skip("scripts/setup.sh has fetched no glslang")
    (tmp_path / "gone.comp").write_text(of("struct T { vec4 a, b; };", "T r = x[i];\nz[i] = r.b.y;"))
    subprocess.run([compiler, "-V", option, "gone.comp", "-o", "a.spv"], cwd=tmp_path, check=True)
    (tmp_path / "gone.comp").unlink()
    (found,) = explain(tmp_path, {"shader": "a.spv"})
    assert [site(found)[key] for key in ("file", "line", "source", "requests")] == ["gone.comp", 5, "T r = x[i];", 8]


def test_a_pointer_that_is_chosen_as_the_shader_runs_is_named(tmp_path):
    chosen = LOOP.replace("Uniform", "StorageBuffer").replace("BufferBlock", "Block")
    chosen = chosen.replace("Shader\n", "Shader OpCapability VariablePointers\n").replace(
        "OpStore %to %more", "%either = OpSelect %to_float %again %from %to OpStore %either %more"
    )
    (case,) = cases(tmp_path, assemble(tmp_path, chosen, "vulkan1.1"), options=["--explain"], bindings=["x", "z"])
    what = "a resource that is chosen as the shader runs"
    assert case["bounds"] == {
        "checked": "guard zones",
        "notes": [f"loop.spv, instruction 49: only guard zones checked {what}"],
    }
    assert [(each["instruction"], each["what"]) for each in case["explain"]["not_counted"]] == [(49, what)]
    assert (counts(case["explain"]), case["explain"]["memory_read_bytes"]) == ((24, 96, 96), None)


def test_a_sample_is_scaled_up_and_traffic_is_modelled(tmp_path):
    threads = 1 << 19
    shaders = ("z[i] = x[32 * i];", "z[i] = x[i];\nif (i == 0) z[i] += x[5];")
    strided, with_tail = explain(tmp_path, *shaders, threads=threads, inputs=32 * threads, binary=PRODUCT)
    assert strided["sampled"]
    assert not strided["cut"]
    assert counts(strided) == (threads // 32, threads, threads // 8)
    assert strided["memory_read_bytes"] == pytest.approx(64 * threads, rel=0.02)
    assert strided["memory_written_bytes"] == pytest.approx(4 * threads, rel=0.02)
    assert strided["useful_bytes"] == pytest.approx(8 * threads, rel=0.02)
    assert [each["requests"] for each in with_tail["sites"] if each["line"] == 6] == [1, 1, 1]


def test_the_cache_serves_what_fits_and_partial_sectors_are_read_first(tmp_path):
    threads = 1 << 12
    twice = "float s = 0; for (uint k = 0; k < 2 * {0}; k++) s += x[(k % {0} * 4096 + i) * 32]; z[i] = s;"
    options = ("--explain-for", "intel")  # 16 MiB
    shader = source(twice.format(8), workgroup="local_size_x = 1024")
    (fits,) = explain(tmp_path, shader, threads=threads, inputs=1 << 20, options=options)
    assert fits["memory_read_bytes"] == 8 * threads * 64
    passes = [{"shader": "0.comp"}] * 2
    write(tmp_path, "z[i] = x[32 * i];")
    (too_large,) = explain(tmp_path, {"passes": passes}, threads=1 << 18, inputs=1 << 23, options=options)
    assert too_large["memory_read_bytes"] == pytest.approx(2 * (1 << 18) * 64, rel=0.02)
    buffers = [floats("x", 256), floats("z", 2048, init="zero", output=True)]
    (partial,) = explain(tmp_path, "z[8 * i] = x[i];", buffers=buffers)
    assert (partial["memory_read_bytes"], partial["memory_written_bytes"]) == (1024 + 256 * 32, 256 * 32)


def test_a_long_log_is_cut_and_says_so(tmp_path):
    body = "float s = 0; for (uint k = 0; k < 12000; k++) s += x[(2 * t + 512 * k) % 8192]; z[i] = s;"
    (found,) = explain(tmp_path, source(body, workgroup="local_size_x = 256"), binary=PRODUCT)
    assert found["cut"]
    assert counts(found) == (8 * 12000, 64 * 12000, 32 * 12000)


def test_unused_fields_are_named_with_the_layout_that_saves_them(tmp_path):
    particle = "struct T { vec3 position; vec3 velocity; float mass; };"
    some, all_of_them = explain(
        tmp_path,
        of(particle, "z[i] = length(x[i].position) * x[i].mass;"),
        of("struct T { float a, b; };", "z[i] = x[i].a + x[i].b;"),
    )
    (record,) = some["records"]
    assert (record["stride"], record["fetched_bytes"], record["unused_bytes"]) == (32, 256 * 32, 256 * 16)
    assert [(field["name"], field["used_bytes"], field["unused_bytes"]) for field in record["fields"]] == [
        ("position", 256 * 12, 0),
        ("padding", 0, 256 * 4),
        ("velocity", 0, 256 * 12),
        ("mass", 256 * 4, 0),
    ]
    assert "position, mass (16 of 32 bytes)" in record["advice"]
    assert all_of_them["records"] == []


def test_races_and_reads_of_unwritten_shared_memory(tmp_path):
    head = BUFFERS + "shared float tile[128];"
    bodies = {
        "tile[t] = x[i]; barrier();\nz[i] = tile[63 - t];": [],
        "tile[t] = x[i];\nz[i] = x[i] + 0 * clamp(tile[63 - t], 0, 1);": [("race", 6)],
        "tile[t] = x[i]; barrier();\nfloat v = tile[63 - t];\ntile[t] = 1; z[i] = v;": [("race", 6)],
        "tile[t] = x[i]; memoryBarrierShared();\nz[i] = x[i] + 0 * clamp(tile[t ^ 1], 0, 1);": [],  # one subgroup
        "tile[0] = x[0]; barrier();\nz[i] = tile[0];": [("race", 5)],
        "tile[t] = x[i]; barrier();\nz[i] = x[i] + 0 * clamp(tile[t + 1], 0, 1);": [("unwritten", 6)],
    }
    found = explain(tmp_path, *(source(body, head) for body in bodies))
    assert [[(each["kind"], each["line"]) for each in one["findings"]] for one in found] == list(bodies.values())


def test_a_wrong_case_is_explained_too(tmp_path):
    body = "tile[t] = x[i];\nz[i] = tile[63 - t];"
    np.save(tmp_path / "z.npy", np.full(256, 7, "f4"))
    buffers = [floats("x", 256), floats("z", 256, output=True, expect={"file": "z.npy"})]
    (case,) = cases(tmp_path, source(body, TILE), buffers=buffers, options=("--explain",), status=1)
    assert (case["status"], case["explain"]["findings"][0]["kind"]) == ("failed", "race")


def test_the_terminal_advises_only_a_wasteful_shader(tmp_path):
    aos = of("struct T { float a, rest[11]; };", "z[i] = x[i].a;")
    manifest = write(tmp_path, aos, "z[i] = x[i];")
    wasteful, good = execute("--manifest", manifest, "--quick", "--explain").stdout.split("\ne1\n")
    assert "lanes are 48 bytes apart: a field of an array of structures" in wasteful
    assert "0.comp:5, the load of x: keep each field in an array of its own" in wasteful
    assert wasteful.index("load   x") < wasteful.index("store  z")
    assert "are good" not in wasteful
    assert "The accesses are good" in good
    run = measure("--manifest", manifest, "--quick", "--explain")
    schema("run").validate(run)
    wasteful, good = (case["explain"] for case in run["cases"])
    assert site(wasteful)["sample"]["addresses"][:2] == [0, 48]
    assert {each["advice"] for each in good["sites"]} == {""}
    assert (good["limit"], good["predicted_ns"]) == ("unknown", None)


def test_the_gate_fails_on_added_traffic_and_conflicts(tmp_path):
    def against(old, new, *options):
        folders = [write(tmp_path / name, source(body, TILE)) for name, body in (("old", old), ("new", new))]
        return execute("--manifest", folders[1], "--against", folders[0], "--threshold", 1000, *options)

    rows, columns = "z[i] = x[i];", "uint k = i % 32 * 8 + i / 32; z[k] = x[k];"
    assert against(columns, rows, "--explain").returncode == 0
    lost = against(rows, columns, "--explain")
    assert lost.returncode == 1
    assert "its traffic in sectors rose from 64 to 512; see 0.comp:5" in lost.stdout
    through = "tile[t * {0}] = x[i]; barrier(); z[i] = tile[t * {0}];"
    conflicted = against(through.format(1), through.format(32), "--explain")
    assert conflicted.returncode == 1
    assert "its bank conflicts rose from 0 to 496" in conflicted.stdout

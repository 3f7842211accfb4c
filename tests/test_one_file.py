"""A shader in place of a manifest."""

import json
import shutil

import numpy as np
import pytest

from manifests import WIDE
from product import CHECKOUT, execute, schema

COPY = """layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Z { float z[]; };
"""
TUNED = "layout(local_size_x = WORKGROUP) in;"


def glsl(head, body, size="layout(local_size_x = 16) in;"):
    return (
        "#version 450\n#extension GL_EXT_scalar_block_layout : require\n"
        f"{size}\n{head}\nvoid main() {{\nuint i = gl_GlobalInvocationID.x;\n{body}\n}}\n"
    )


class OneFile:
    def __init__(self, folder):
        self.folder = folder

    def execute(self, source, options, status=0, name="a.comp"):
        if source:
            (self.folder / name).write_text(source)
        done = execute(name, *options.split(), cwd=self.folder)
        assert done.returncode == status, done.stderr
        return done

    def check(self, source, options="--threads 256", name="a.comp"):
        """Gives the inferred buffers by name."""
        mode = "--quick" if "--tune" in options else "--verify-only"
        self.execute(source, f"{options} {mode} --write-manifest m.json --save-outputs out", name=name)
        manifest = json.loads((self.folder / "m.json").read_text())
        schema("manifest").validate(manifest)
        return {buffer["name"]: buffer for buffer in manifest["experiments"][0]["buffers"]}

    def saved(self, name):
        return np.load(min((self.folder / "out").rglob(f"{name}.npy")))


@pytest.fixture
def one(tmp_path):
    return OneFile(tmp_path)


def test_the_example_is_tuned_and_explained():
    options = "--threads 256x256 --push size=256 --tune WIDTH=8,32 --explain --iterations 6 --output -"
    done = execute("examples/one_file/transpose.comp", *options.split(), cwd=CHECKOUT)
    assert done.returncode == 0, done.stderr
    assert "source  input, 65536 x f32, random" in done.stderr
    assert "target  output, 65536 x f32" in done.stderr
    run = json.loads(done.stdout)
    schema("run").validate(run)
    assert run["best"][0]["params"]["WIDTH"] in (8, 32)
    assert [case["bytes"] for case in run["cases"]] == [8 * 65536] * 2
    assert any(case.get("explain") for case in run["cases"])


def test_useful_bytes_are_those_that_the_shader_touches(one):
    source = glsl(COPY, "z[i] = x[i / 4];")
    run = json.loads(one.execute(source, "--threads 4K --quick --output -").stdout)
    assert run["cases"][0]["bytes"] == 4 * 1024 + 4 * 4096


def test_everything_that_cannot_be_guessed_is_listed_at_once(one):
    head = COPY + (
        "layout(push_constant) uniform P { uint count; vec3 shift; };\n"
        "layout(binding = 2) uniform U { float gain; } u;\nlayout(binding = 3) readonly buffer N { uint n; };"
    )
    source = glsl(head, "if (i < count + n) z[i] = x[i] * u.gain * SCALE + shift.y + BIAS;", size="")
    told = one.execute(source, "--push cuont=1", status=2).stderr
    for wanted in ("--threads", "--workgroup", "--define SCALE=", "--define BIAS=", "--uniform gain=", "--init n="):
        assert wanted in told
    assert "3 of f32" in told
    assert "misspelt as 'cuont'" in told
    given = "--workgroup 8 --define SCALE=0.5 --define BIAS=1 --push count=1K/4,shift=1,2,3 --uniform gain=4 --init n=0"
    one.check(None, f"--threads 256 {given} --init x=index")
    assert one.saved("z").tolist() == [2 * i + 3 for i in range(256)]


@pytest.mark.parametrize("language", ["comp", "slang", "hlsl"])
def test_each_language(one, language):
    name = f"transform.{language}"
    shutil.copy(CHECKOUT / "examples" / "languages" / name, one.folder)
    assert "--define WORKGROUP=" in one.execute(None, "--threads 64", status=2, name=name).stderr
    doubling = ",".join(map(str, (2 * np.eye(4)).ravel()))
    options = f"--threads 64 --push count=64 --push transform={doubling} --tune WORKGROUP=16,32 --init points=index"
    assert one.check(None, options, name)["moved"]["type"] == "f32x4"
    assert one.saved("moved").ravel().tolist() == list(range(0, 512, 2))


def without_names(spirv):
    words = np.frombuffer(spirv, np.uint32)
    kept, at = [words[:5]], 5
    while at < len(words):
        length, opcode = divmod(int(words[at]), 65536)
        if opcode not in (5, 6):  # OpName, OpMemberName
            kept.append(words[at : at + length])
        at += length
    return np.concatenate(kept).tobytes()


def test_spirv_without_names(one):
    (one.folder / "a.spv").write_bytes(without_names((CHECKOUT / "examples" / "spirv" / "scale.spv").read_bytes()))
    assert "give all in order: u32" in one.execute(None, "--threads 64", status=2, name="a.spv").stderr
    one.check(None, "--threads 64 --push 64 --constant 1=3 --init binding0=2", "a.spv")
    assert set(one.saved("binding0").ravel()) == {6}


@pytest.mark.parametrize(
    ("rules", "members", "last"),
    [
        ("std430", "vec3 a; float b; vec2 c;", "c.y"),
        ("scalar", "vec3 a; vec3 b; float c;", "c"),
        ("std140", "float a; float c;", "c"),
        ("std430", "float a; Inner b; mat2 m; float c;", "c"),
        ("std430, row_major", "mat2x3 m; float w[7]; float c;", "c"),
    ],
)
def test_structs_become_records_with_the_shaders_layout(one, rules, members, last):
    head = (
        f"struct Inner {{ float u; vec4 v; }}; struct S {{ {members} }};\n"
        f"layout(binding = 0, {rules}) readonly buffer In {{ S s[]; }};\nlayout(binding = 1) buffer Z {{ float z[]; }};"
    )
    buffers = one.check(glsl(head, f"z[i] = s[i].{last};"), "--threads 32 --init s.c=index")
    assert "init" not in buffers["z"]
    assert one.saved("z").tolist() == [i if last == "c" else 2 * i + 1 for i in range(32)]


@pytest.mark.parametrize("length", [32, 256])
def test_quantised_blocks_have_finite_scales(one, length):
    head = (
        f"{WIDE}struct Q {{ float16_t scale; uint8_t codes[{length}]; }};\n"
        "layout(binding = 0) buffer A { Q q[]; }; layout(binding = 1) buffer Z { float z[]; };"
    )
    one.check(glsl(head, f"z[i] = float(q[i].scale) * float(uint(q[i].codes[i % {length}]));"))
    assert 1 < np.abs(one.saved("z")).max() <= 255


def test_counters_and_appended_outputs(one):
    head = (
        "layout(binding = 0) buffer X { float x[]; }; layout(binding = 1) buffer K { uint kept[]; };\n"
        "layout(binding = 2) buffer N { uint n; }; layout(set = 1, binding = 3) buffer L { int lowest[]; };"
    )
    source = glsl(head, "if (x[i] > 99) { kept[atomicAdd(n, 1)] = i; atomicMin(lowest[0], int(i)); }", TUNED)
    buffers = one.check(source, "--threads 256 --tune WORKGROUP=8,64 --init x=index")
    assert "output" not in buffers["x"]
    assert buffers["kept"]["unordered"]
    assert (one.saved("n").tolist(), one.saved("lowest").tolist()) == ([156], [100])


def test_indices_stay_in_range_and_places_to_store_differ(one):
    head = COPY + (
        "layout(binding = 2) buffer A { uint from[]; }; layout(binding = 3) buffer B { int to[]; };\n"
        "layout(binding = 4) buffer C { uint bin[]; }; layout(binding = 5) buffer D { uint bins[10]; };\n"
        "layout(binding = 6) buffer E { uint bits[]; }; layout(binding = 7) buffer F { uint steps[]; };\n"
        "float at(uint k) { return x[k]; }"
    )
    body = "float v = at(from[i]); for (uint k = 0; k < steps[i]; k++) v *= 0.9; z[to[i]] = v;"
    buffers = one.check(glsl(head, body + "atomicAdd(bins[bin[i]], 1); atomicAdd(bins[bits[i] >> 29], 1);"))
    assert {name: buffers[name]["init"] for name in ("from", "to", "bin", "bits", "steps")} == {
        "from": {"random": [0, 256]},
        "to": "permutation",
        "bin": {"random": [0, 10]},
        "bits": "random",
        "steps": {"random": [0, 16]},
    }
    assert one.saved("bins").sum() == 512


def test_aliased_bindings_and_a_counter_before_an_array(one):
    head = (
        "layout(binding = 0) buffer W { uvec4 wide[]; }; layout(binding = 0) buffer X { float x[]; };\n"
        "layout(binding = 1) buffer Q { uint n; uint items[]; } queue;"
    )
    buffers = one.check(glsl(head, "if (wide[i].w != 0 && x[i] < 2) queue.items[atomicAdd(queue.n, 1)] = i;"))
    assert [(each["type"], each["count"]) for each in buffers.values()] == [("f32", 1024), ("u32", 257)]
    assert sorted(one.saved("queue").tolist()) == list(range(257))


def test_images_take_the_grids_extent(one):
    head = "layout(binding = 0) uniform sampler2D picture; layout(binding = 1, r32f) writeonly uniform image2D grey;"
    body = "ivec2 at = ivec2(gl_GlobalInvocationID.xy); imageStore(grey, at, texelFetch(picture, at, 0));"
    assert "--set grey.extent=" in one.execute(glsl(head, body), "--threads 64", status=2).stderr
    one.check(None, "--threads 32,4 --init picture=255")
    assert one.saved("grey").reshape(4, 32).tolist() == [[1] * 32] * 4


def test_tuning_sets_a_specialisation_constant_of_that_name(one):
    head = COPY + "layout(constant_id = 3) const uint ITEMS = 1;"
    source = glsl(head, "for (uint k = 0; k < ITEMS; k++) z[i * ITEMS + k] = x[i * ITEMS + k];", TUNED)
    options = "--threads 1K/ITEMS --tune ITEMS=2,4 --tune WORKGROUP=8"
    assert "--count N" in one.execute(source, options, status=2).stderr
    one.check(None, f"{options} --count 1K --init x=index")
    assert one.saved("z").tolist() == list(range(1024))


@pytest.mark.parametrize(
    ("body", "advice", "cure"),
    [
        ("if (i > 0) z[i] = x[i];", "--set z.partial=true", "--set z.partial=true"),
        ("z[i] = x[i + 1];", "--count x=N", "--count x=257"),
        ("z[i] = sqrt(x[i]);", "--init NAME=LOW..HIGH", "--init x=0.5..2"),
    ],
)
def test_a_failure_names_the_option_that_mends_it(one, body, advice, cure):
    assert advice in one.execute(glsl(COPY, body), "--threads 256 --verify-only", status=1).stderr
    one.check(None, f"--threads 256 {cure}")


def test_the_written_manifest_gives_the_same_cases_and_outputs_wherever_the_folder_goes(one, tmp_path_factory):
    for folder in ("src", "data", "bench", "headers"):
        (one.folder / folder).mkdir()
    x = np.arange(300, dtype=np.float32)
    np.save(one.folder / "data" / "x.npy", x)
    np.save(one.folder / "data" / "z.npy", x[:256] / 2)
    (one.folder / "headers" / "half.glsl").write_text("float halved(float v) { return v * (1 / TWO); }")
    source = glsl(COPY + '#include "half.glsl"', "z[i] = halved(x[i]);", TUNED)
    options = (
        "--threads n --axis n=256 --tune WORKGROUP=8,16 --define TWO=2.0 --include headers --init x=data/x.npy "
        "--expect z=data/z.npy --quick --output - --write-manifest bench/m.json"
    )
    first = json.loads(one.execute(source, options, name="src/a.comp").stdout)
    moved = shutil.move(one.folder, tmp_path_factory.mktemp("elsewhere"))
    again = json.loads(execute("--manifest", f"{moved}/bench/m.json", "--quick", "--output", "-").stdout)

    def facts(run):
        return sorted(
            json.dumps([case[key] for key in ("params", "check", "bytes", "digests")]) for case in run["cases"]
        )

    assert facts(first) == facts(again)
    assert {case["check"] for case in first["cases"]} <= {"exact", "tolerance"}


@pytest.mark.parametrize("name", ["a.comp", "edited.json"])
def test_no_file_is_written_over(one, name):
    source = glsl(COPY, "z[i] = x[i];")
    (one.folder / "edited.json").write_text(source)
    assert "exists" in one.execute(source, f"--threads 16 --write-manifest {name}", status=2).stderr
    assert "cannot write" in one.execute(source, "--threads 16 --output a.comp", status=1).stderr
    assert (one.folder / name).read_text() == source


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--init y=zero", "no buffer 'y'; it has x, z"),
        ("--uniform gain=1", "no uniform block with the member gain"),
        ("--set z.partail=true", "did you mean 'partial'"),
        ("--set z.count=[1", "not valid JSON"),
        ("--tune 1,2", "not NAME=VALUE"),
        ("--push a=1,,2", "a value is empty"),
        ("--set passes=[]", "needs a manifest"),
        ("--threads n", "unknown name 'n'"),
        ("--count 0", "0 is not above 0"),
        ("--manifest m.json", "not both"),
    ],
)
def test_mistakes_in_the_options(one, options, cause):
    assert cause in one.execute(glsl(COPY, "z[i] = x[i];"), f"--threads 16 {options}", status=2).stderr


def test_tune_replaces_an_axis_of_a_manifest(bench):
    source = glsl("layout(binding = 0) buffer Z { uint z[]; };", "if (i == 0) z[0] = 7;", TUNED)
    run = bench.run(source, ["--tune", "WORKGROUP=2,4"], axes={"WORKGROUP": [1]})
    assert sorted(case["params"]["WORKGROUP"] for case in run["cases"]) == [2, 4]
    assert run["tuning"][0]["names"] == ["WORKGROUP"]

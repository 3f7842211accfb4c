"""A name that has no effect gets a warning, and no other does."""

import json
import shutil

import pytest

from manifests import output, shader
from product import CHECKOUT, measure

PUSH = "layout(push_constant) uniform P { uint count; };"
CONSTANT = "layout(constant_id = 3) const uint tile = 1;"
PLAIN = shader("z[0] = 1;")
TWO = [{"name": "a"}, {"name": "b", "shader": "b.comp"}]


def warnings(bench, source, options=(), status=0, **entry):
    bench.write(source, **entry)
    done = bench.execute(*options)
    assert done.returncode == status, done.stderr
    stored = json.loads(done.stdout).get("warnings", [])
    assert [f"warning: {text}" for text in stored] == [line for line in done.stderr.split("\n") if "no effect" in line]
    assert all(text.startswith("mine: ") for text in stored)
    return [text.removeprefix("mine: ") for text in stored]


def test_each_kind_of_name_with_the_nearest_that_would_have_an_effect(bench):
    head = f"{PUSH}\n{CONSTANT}\nlayout(binding = 1) uniform U {{ uint bias; }};\n#define WORKGROUP 1 // UNROLL"
    found = warnings(
        bench,
        shader("z[0] = count + tile + bias; /* load */", head),
        axes={"WORKGRUOP": [1, 2], "workgroup": [1], "UNROLL": [1]},
        defines={"load(b,i)": "b[i]"},
        constants={"4": 1, "tiel": 1},
        push={"count": 1, "counts": 1, "i": 1},
        buffers=[output(), {"name": "u", "values": {"bias": 1, "bais": 1}}],
    )
    unused = "has no effect: no shader and no expression uses it"
    assert found == [
        f"the axis 'WORKGRUOP' {unused}; did you mean 'WORKGROUP'?",
        f"the axis 'workgroup' {unused} (only an UPPER_CASE axis is a macro); did you mean 'WORKGROUP'?",
        f"the axis 'UNROLL' {unused}",
        f"the macro 'load' {unused}",
        "the constant '4' has no effect: no shader declares it; did you mean '3'?",
        "the constant 'tiel' has no effect: no shader declares it; did you mean 'tile'?",
        "the push value 'counts' has no effect: no shader uses it; did you mean 'count'?",
        "the push value 'i' has no effect: no shader uses it",
        "the uniform value 'bais' has no effect: no shader uses it; did you mean 'bias'?",
    ]


def test_a_slip_inside_a_struct_does_not_silently_give_way_to_the_experiments_value(bench):
    source = shader("z[0] = l[0].colour;", "struct L { uint colour; }; layout(push_constant) uniform P { L l[1]; };")
    variants = [{"name": "a", "push": {"l": [{"color": 2}]}}]
    (found,) = warnings(bench, source, push={"l": [{"colour": 1}]}, variants=variants)
    assert found == "the push value 'l[0].color' has no effect: no shader uses it; did you mean 'l[0].colour'?"


def test_a_variants_macro_that_an_axis_replaces(bench):
    (found,) = warnings(bench, shader("z[0] = K;"), axes={"K": [1]}, variants=[{"name": "a", "defines": {"K": 2}}])
    assert found.startswith("the macro 'K' of the variant 'a' has no effect: the axis of that name replaces it")


def test_no_macro_reaches_spirv(bench, tmp_path):
    shutil.copytree(CHECKOUT / "examples" / "spirv", tmp_path, dirs_exist_ok=True)
    (entry,) = json.loads((tmp_path / "manifest.json").read_text())["experiments"]
    variants = [variant for variant in entry["variants"] if variant.get("shader", ".spv").endswith(".spv")]
    changed = {**entry, "id": "mine", "variants": variants, "baseline": None, "defines": {"main": 1}}
    assert [text.split(":")[0] for text in warnings(bench, "", **changed)] == ["the macro 'main' has no effect"]


def branch(condition, inside):
    return shader("z[0] = 1;", f"{condition}\n{inside}\n#endif")


USES = {
    "where": (PLAIN, {"axes": {"n": [1, 2]}, "where": "1 || n"}),
    "slow": (PLAIN, {"axes": {"n": [1]}, "variants": [{"name": "a", "slow": "n > 1"}]}),
    "layout": (PLAIN, {"axes": {"order": ["aosoa:n"], "n": [1]}, "buffers": [output(layout="{order}")]}),
    "file": (PLAIN, {"axes": {"n": [1]}, "buffers": [output(init={"file": "{n}.bin"})]}),
    "work": (PLAIN, {"defines": {"n": 4}, "bytes": "n"}),
    "macro": (shader("z[0] = f(1);"), {"axes": {"K": [1]}, "defines": {"f(x)": "x*K"}}),
    "pass": (shader("z[0] = A;"), {"defines": {"f(x)": "x"}, "passes": [{"defines": {"A": "f(1)"}}]}),
    "include": ({"a.comp": shader('#include "i.glsl"'), "i.glsl": "z[0] = K;"}, {"axes": {"K": [1]}}),
    "preamble": ({"a.comp": PLAIN, "p.glsl": "const int k = K;"}, {"axes": {"K": [1]}, "preamble": "p.glsl"}),
    "branch": (branch("#ifdef NEVER", "K " + PUSH + CONSTANT), {"axes": {"K": [1]}, "push": {"count": 1}}),
    "word": (branch("#ifdef MODE_slow", ""), {"axes": {"MODE": {"values": ["fast", "slow"], "quick": ["fast"]}}}),
    "pasted": (shader("z[0] = SIDE(X);", "#define SIDE(a) TILE_##a"), {"axes": {"TILE_X": [1]}}),
    "id": (branch("#if K == 2", CONSTANT), {"axes": {"K": {"values": [1, 2], "quick": [1]}}, "constants": {"3": 2}}),
    "repeat": (
        {"a.comp": PLAIN, "b.comp": shader("z[0] = K;")},
        {"axes": {"K": [1], "n": [0, 1]}, "passes": [{}, {"shader": "b.comp", "repeat": "n"}]},
    ),
}


@pytest.mark.parametrize("use", USES)
def test_a_name_that_is_used_gets_no_warning_beside_one_that_is_not(bench, tmp_path, use):
    source, entry = USES[use]
    (tmp_path / "1.bin").write_bytes(bytes(4))
    found = warnings(bench, source, **{**entry, "axes": {**entry.get("axes", {}), "IDLE": [1]}})
    assert [text.split(":")[0] for text in found] == ["the axis 'IDLE' has no effect"]


@pytest.mark.parametrize("options", [(), ("--variant", "a")])
def test_a_name_that_only_another_variant_uses(bench, options):
    files = {"a.comp": PLAIN, "b.comp": shader("z[0] = K * count * tile;", PUSH + CONSTANT)}
    entry = {"axes": {"K": [1]}, "push": {"count": 1}, "constants": {"3": 1, "tile": 1}, "variants": TWO}
    assert warnings(bench, files, options, **entry) == []


def test_a_shader_that_cannot_be_read_may_use_any_name(bench):
    assert warnings(bench, PLAIN, status=1, axes={"K": [1]}, variants=TWO) == []


@pytest.mark.parametrize("manifest", sorted(CHECKOUT.glob("examples/*/manifest.json")), ids=lambda p: p.parent.name)
def test_an_example_has_no_idle_name(manifest):
    assert not measure("--manifest", manifest, "--quick").get("warnings")

"""Files as people save them, odd names and locales, and the limits."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest

from product import CHECKOUT, SANITIZED_SABOTEUR, execute, measure, schema

SHADER = """// Scales by a macro.
#version 450
#include "parts/buffers.glsl"
layout(local_size_x = 64) in;
layout(push_constant) uniform P { float add; };
void main() { z[gl_GlobalInvocationID.x] = SCALE * x[gl_GlobalInvocationID.x] + add; }
"""
BUFFERS = "layout(binding = 0) buffer X { float x[]; };\nlayout(binding = 1) buffer Z { float z[]; };\n"
ENTRY = {
    "id": "mine",
    "workload": "custom",
    "cache": "warm",
    "reading_order": 1,
    "axes": {"SCALE": [0.5]},
    "buffers": [
        {"name": "x", "type": "f32", "count": 64, "init": {"file": "parts/x.npy"}},
        {"name": "z", "type": "f32", "count": 64, "output": True, "expect": {"file": "z.npy"}},
    ],
    "shader": "scale.comp",
    "threads": 64,
    "push": {"add": 0.25},
    "variants": [{"name": "a"}],
}
MANIFEST = json.dumps({"experiments": [ENTRY]}, indent=1)
X = np.arange(64, dtype=np.float32)


@pytest.fixture
def folder(tmp_path):
    """A clean experiment, which passes only if every file and number is read right."""
    folder = tmp_path / "mes données (copie 2)"
    (folder / "parts").mkdir(parents=True)
    for name, text in (("m.json", MANIFEST), ("scale.comp", SHADER), ("parts/buffers.glsl", BUFFERS)):
        (folder / name).write_text(text)
    np.save(folder / "parts" / "x.npy", X)
    np.save(folder / "z.npy", X / 2 + 0.25)
    return folder


def run(folder, *options, **more):
    return measure("--manifest", folder / "m.json", "--quick", *options, **more)


def assert_clean_result(folder, **more):
    measured = run(folder, **more)
    (case,) = measured["cases"]
    assert (case["status"], case["check"]) == ("ok", "tolerance")
    assert case["params"] == {"SCALE": 0.5, "cache": "warm"}
    schema("manifest").validate({"experiments": measured["experiments"]})


def reason(folder):
    return run(folder, status=1)["cases"][0]["reason"]


def refusal(folder, *options):
    done = execute("--manifest", folder / "m.json", *options, binary=SANITIZED_SABOTEUR)
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    return done.stderr


def retype(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1), "utf-8")


def change(folder, **changes):
    (folder / "m.json").write_text(json.dumps({"experiments": [{**ENTRY, **changes}]}))


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_byte_order_mark_and_other_line_ends(folder, newline):
    for name in ("m.json", "scale.comp", "parts/buffers.glsl"):
        (folder / name).write_text((folder / name).read_text().strip(), "utf-8-sig", newline=newline)
    assert_clean_result(folder)


def test_other_case_spaces_quotes_and_backslashes(folder):
    spellings = {
        '"experiments"': '"Experiments"',
        '"id"': '"ID"',
        '"threads": 64': '"Threads ": "64"',
        '"custom"': '"Custom"',
        '"warm"': '" WARM"',
        '"f32"': '"F32"',
        "true": '"True"',
        '"reading_order": 1': '"reading_order": "1"',
        "0.5": '"0.50"',
        "0.25": '".25"',
        "parts/x.npy": r"parts\\x.npy",
        '"scale.comp"': r'".\\scale.comp"',
    }
    for old, new in spellings.items():
        retype(folder / "m.json", old, new)
    retype(folder / "scale.comp", "parts/", "parts\\")
    assert_clean_result(folder)


def test_spaces_around_the_name_of_a_generator(folder):
    x, z = ENTRY["buffers"]
    change(folder, buffers=[{**x, "init": " Index "}, z])
    assert_clean_result(folder)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.5", "0.5,", "line 10, column 9: not valid JSON; remove the comma before the closing bracket"),
        ('"a"', '"a",', "remove the comma before the closing bracket"),
        ('"mine",', '"mine", // mine', "line 4, column 18: not valid JSON; JSON has no comments"),
        ('"mine",', '"mine"', "line 5, column 4: not valid JSON; a comma or a colon is missing"),
        ('"id"', "\u201cid\u201d", "line 4, column 4: not valid JSON; use straight double quotes"),
        ('"id"', "id", "line 4, column 4: not valid JSON; words need double quotes"),
        (' "id"', '\u00a0"id"', "no-break space"),
        ("{", "```json\n{", "remove the Markdown fence"),
        ("]\n}", "]\n}}", "there is more after the last closing bracket"),
        ("]\n}", "]\n", "the file ends before all brackets are closed"),
        (MANIFEST, "\n", "the file is empty"),
        ("parts/x.npy", r"parts\x.npy", "a backslash starts an escape; in a path, write /"),
        ("scale.comp", r"parts\tree.comp", "shader: holds the control character U+0009; a backslash starts an escape"),
        ('"mine"', r'"\u001b[2J"', "experiments[0].id: holds the control character U+001B"),
        ('"id"', r'"\u001b[2J"', "unknown key '?[2J'\n"),
        ('"id"', '"remarks"', "unknown key 'remarks'\n"),
        ('"id"', '"Id": "x", "id"', "experiments[0]: the key 'id' is given twice"),
        ('"add"', '"s": {"k": 1, "k": 2}, "add"', "experiments[0].push.s: the key 'k' is given twice"),
    ],
    ids=lambda text: text[:16],
)
def test_a_slip_in_a_manifest_is_named(folder, old, new, message):
    retype(folder / "m.json", old, new)
    assert message in refusal(folder)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "cp1252"])
def test_a_manifest_in_another_encoding_is_refused(folder, encoding):
    (folder / "m.json").write_text(MANIFEST.replace("mine", "données"), encoding)
    assert "save it as UTF-8" in refusal(folder)


def test_a_shader_in_another_encoding_runs_or_leaves_a_readable_run(folder):
    (folder / "scale.comp").write_text(SHADER + "// données\n", "cp1252")
    assert_clean_result(folder)
    (folder / "scale.comp").write_text(SHADER + '#include "données"\n', "cp1252")
    assert "scale.comp:7: '#include' : cannot find the include" in reason(folder)
    (folder / "scale.comp").write_text(SHADER, "utf-16")
    assert "save it as UTF-8" in reason(folder)


def test_a_message_that_is_cut_short_leaves_a_readable_run(folder):
    change(folder, threads="1" + "é" * 600)
    assert "expected an operator" in reason(folder)
    change(folder, axes={"SCALE": [0.5], "word": ["é" * 70]})
    assert ", word " + "é" * 47 + ", " in execute("--manifest", folder / "m.json", "--quick").stdout


def test_a_version_line_in_an_include_or_before_a_long_comment(folder):
    retype(folder / "scale.comp", "#version 450", '#include "version.glsl"')
    (folder / "version.glsl").write_text("#version 450 /* of\nGLSL */\n")
    assert_clean_result(folder)


def test_a_value_in_other_case_does_not_silently_give_way_to_the_experiments(folder):
    change(folder, variants=[{"name": "a", "push": {"Add": 1}}])
    assert reason(folder) == "'push' has 'Add', but the shader spells it 'add'"


def write_npy(folder, header, values=X):
    length = len(header).to_bytes(2, "little")
    (folder / "parts" / "x.npy").write_bytes(b"\x93NUMPY\1\0" + length + header.encode() + values.tobytes())


def test_arrays_from_other_writers(folder):
    write_npy(folder, '{"shape":(64L,1L),"fortran_order":True,"descr":"=f4"}')
    assert_clean_result(folder)
    with (folder / "parts" / "x.npy").open("wb") as file:
        np.lib.format.write_array(file, X.reshape(8, 8), version=(3, 0))
    assert_clean_result(folder)


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("{'descr':'<f4','fortran_order':True,'shape':(8,8)}", "it is in Fortran order"),
        ("{'descr':'>f4','fortran_order':False,'shape':(64,)}", "it holds >f4, but the type is f32"),
        ("{'descr':[('a','<f4')],'fortran_order':False,'shape':(64,)}", "it holds records"),
        ("{'descr':'<f4','fortran_order':False,'shape':(65,)}", "its header tells of 65 values, but 64 follow"),
        ("{'descr':'<f4'}", "its header is damaged"),
        (" " * 10001, "its header is longer than the limit of 10000 bytes"),
    ],
    ids=range(6),
)
def test_an_array_that_would_be_misread_is_refused(folder, header, message):
    write_npy(folder, header)
    assert message in reason(folder)


def test_a_locale_with_a_decimal_comma(folder, tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"], check=True)
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE"}
    assert subprocess.check_output(["locale", "decimal_point"], env={**os.environ, **german}) == b",\n"
    assert_clean_result(folder, **german)
    table = execute("--manifest", folder / "m.json", "--quick", "--axis", "SCALE=0.5", **german).stdout
    assert "SCALE 0.5" in table


def test_odd_names_stay_text_and_inside_the_folder(folder):
    names = ["<b>", "=1+1", "$x$", "a|b", "a/b", "../x", "..", "%s%n", 'é"\\']
    shutil.copy(folder / "scale.comp", folder / 'é $x "1".comp')
    change(folder, id="../x", variants=[{"name": name} for name in names], shader='é $x "1".comp')
    before = set(folder.parent.rglob("*"))
    cases = run(folder, "--experiment", "../x", "--save-outputs", folder / "out")["cases"]
    assert [(case["experiment"], case["variant"], case["status"]) for case in cases] == [
        ("../x", name, "ok") for name in names
    ]
    saved = [path for path in set(folder.parent.rglob("*")) - before if path.is_file()]
    assert [path.parents[2] for path in saved] == [folder / "out"] * len(names)
    table = execute("--manifest", folder / "m.json", "--quick", "--variant", "a|b,%s%n").stdout
    assert [line.split()[0] for line in table.splitlines() if " tolerance " in line] == ["<b>", "a|b", "%s%n"]


def axes(*counts):
    return {f"a{index}": [*range(count)] for index, count in enumerate(counts)}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"title": "x" * (16 << 20)}, "larger than the limit of 16 MiB"),
        ({"variants": [{"name": "a"}] * 1001}, "variants: has more than the limit of 1000 items"),
        ({"axes": axes(1001)}, "axes.a0: has more than the limit of 1000 items"),
        ({"axes": axes(*[1] * 257)}, "axes: has more than the limit of 256 keys"),
        ({"axes": axes(*[1] * 33)}, "more than the limit of 32 axes"),
        ({"axes": axes(73, 137)}, "past the limit of 10000 cases"),
        ({"axes": axes(201, 1000), "where": "0"}, "more than the limit of 200000 points"),
        ({"where": "(" * 64 + "1" + ")" * 64}, "nests deeper than the limit of 64"),
        ({"where": "1+" * 2048 + "1"}, "longer than the limit of 4096 bytes"),
        ({"passes": [{}] * 1000, "variants": [{"name": str(i)} for i in range(300)]}, "limit of 300000 passes"),
    ],
    ids=range(10),
)
def test_a_manifest_past_a_limit(folder, changes, message):
    change(folder, **changes)
    assert message in refusal(folder)


def test_json_past_the_limit_of_nesting(folder):
    (folder / "m.json").write_text("[" * 100_000)
    assert "line 1, column 1001: not valid JSON; it nests deeper than the limit of 1000" in refusal(folder)


@pytest.mark.parametrize(
    ("files", "times", "message"),
    [(101, 1, "includes nest deeper than the limit of 100"), (40, 2, "more than the limit of 10000 includes")],
)
def test_includes_past_a_limit(folder, files, times, message):
    (folder / "scale.comp").write_text(SHADER + '#include "0.glsl"\n')
    (folder / f"{files}.glsl").touch()
    for index in range(files):
        (folder / f"{index}.glsl").write_text(f'#include "{index + 1}.glsl"\n' * times)
    assert message in reason(folder)


def test_the_manifest_in_the_manual_runs(tmp_path):
    manual = (CHECKOUT / "docs" / "formats.md").read_text("utf-8")
    manifest = json.loads(manual.split("```json")[1].split("```")[0])
    (tmp_path / "m.json").write_text(json.dumps({**manifest, "shader_dir": str(CHECKOUT / "shaders")}))
    assert [case["status"] for case in run(tmp_path)["cases"]] == ["ok", "ok"]

"""Options, bad input and exit statuses."""

import os
import pty
import shutil
import subprocess

import pytest

from product import CHECKOUT, ENTRIES, LAVAPIPE, PRODUCT, environment, execute, measure, write_manifest

NO_DRIVER = {"VK_DRIVER_FILES": "/nonexistent.json", "VK_ICD_FILENAMES": "/nonexistent.json"}
COPY_SHADER = (CHECKOUT / "shaders" / "stream" / "copy_words.comp").read_text()


def listed(*arguments):
    done = execute("--list", *arguments, **NO_DRIVER)
    assert done.returncode == 0, done.stderr
    return [line.split()[0] for line in done.stdout.splitlines()[1:]]


def copy_entry(*shaders, **more):
    variants = [
        {"name": name, "shader": f"{name}.comp", "defines": {"operation": "copy", "VECTORS": 0}} for name in shaders
    ]
    return {"id": "mine", "workload": "stream", "variants": variants, **more}


def refusal(*arguments, status=2, **options):
    done = execute(*arguments, **options)
    assert (done.returncode, done.stdout) == (status, ""), done.stderr
    return done.stderr


def test_list_needs_no_device():
    assert listed() == list(ENTRIES)


@pytest.mark.parametrize("selector", ["06_aos_vs_soa", "06", "6", "aos_vs_soa", "AOS_vs_SOA", "06*", "*aos_vs*"])
def test_ways_to_name_an_experiment(selector):
    assert listed("--experiment", selector) == ["06_aos_vs_soa"]


def test_lists_tracks_and_all(tmp_path):
    assert listed("--experiment", "11, 6", "--experiment=3") == [
        name for name in ENTRIES if name[:2] in ("03", "06", "11")
    ]
    entries = [
        copy_entry("a", id="1_on", track="x"),
        copy_entry("a", id="2_off", track="x", enabled=False),
        copy_entry("a", id="3_y"),
    ]
    manifest = ("--manifest", write_manifest(tmp_path, *entries))
    assert listed(*manifest, "--experiment", "all") == ["1_on", "3_y"]
    assert listed(*manifest, "--experiment", "x") == ["1_on"]
    assert listed(*manifest, "--experiment", "2") == ["2_off"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--experiment aos_vs_sao", "unknown experiment 'aos_vs_sao'; did you mean '06_aos_vs_soa'?"),
        ("--experiment 6 --size -1", "--size: '-1' is not a whole number of bytes"),
        ("--experiment 6 --size 0", "--size: '0' is not a whole number of bytes"),
        ("--experiment 6 --size 12Q", "--size: '12Q' has the unknown unit 'Q'"),
        ("--experiment 6 --iterations 0", "--iterations: '0' is not a whole number from 1"),
        ("--experiment 6 --iteration 5", "unknown option '--iteration'; did you mean '--iterations'?"),
        ("--experiment 6 --cache hot", "--cache: 'hot' is not one of cold|warm"),
        ("--experiment 6 --variant sao", "no variant 'sao'; did you mean"),
        ("--experiment 11 --axis strid=2", "no axis 'strid'; did you mean 'stride'?"),
        ("--experiment 11 --axis stride=two", "--axis stride: 'two' is not a number"),
        ("--experiment 6 --quick --full", "exclude each other"),
        ("--experiment", "--experiment needs a value"),
        ("--manifest /nonexistent.json", "/nonexistent.json: No such file"),
        ("", "say what to run"),
    ],
)
def test_bad_usage_is_told_without_a_device(arguments, message):
    assert message in refusal(*arguments.split(), **NO_DRIVER)


def test_variant_keeps_the_baseline_and_axis_replaces_values():
    run = measure("--experiment", "16", "--variant", "shared_tiled", "--axis", "RADIUS=3,5", "--quick")
    assert [(case["variant"], case["params"]["RADIUS"]) for case in run["cases"]] == [
        (variant, radius) for radius in (3, 5) for variant in ("direct_global", "shared_tiled")
    ]
    assert run["settings"]["narrowed"]


def test_a_size_sweep_ends_at_the_size():
    run = measure(
        "--experiment", "15", "--variant", "read", "--cache", "warm", "--size", "20k", "--full", "--iterations", 1
    )
    assert [case["params"]["size_bytes"] for case in run["cases"]] == [4096, 8192, 16384, 20480]


def test_slow_points_need_full(tmp_path):
    entry = {
        "id": "x",
        "workload": "stream",
        "axes": {"n": [1, 2]},
        "variants": [{"name": "a", "defines": {"operation": "copy"}, "slow": "n > 1"}],
    }
    options = ("--manifest", write_manifest(tmp_path, entry), "--iterations", 1)
    assert [case["params"]["n"] for case in measure(*options)["cases"]] == [1]
    assert [case["params"]["n"] for case in measure(*options, "--full")["cases"]] == [1, 2]


def test_an_axis_value_that_the_workload_cannot_take_fails_that_case():
    run = measure("--experiment", "11", "--variant", "write", "--axis", "stride=0,1", "--quick", status=1)
    assert [case["reason"] for case in run["cases"]] == [
        "stride is 0, but must be a whole number from 1 to 1048576",
        None,
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"baselin": "a"}, "experiments[0]: unknown key 'baselin'; did you mean 'baseline'?"),
        (
            {"variants": [{"name": "a", "shadr": "x"}]},
            "experiments[0].variants[0]: unknown key 'shadr'; did you mean 'shader'?",
        ),
        ({"variants": [{}]}, "experiments[0].variants[0]: the key 'name' is missing"),
        ({"variants": [{"name": "a"}, {"name": "a"}]}, "two variants are named 'a'"),
        ({"enabled": "yes"}, "experiments[0].enabled: expected boolean, found string"),
        ({"axes": {"n": []}}, "experiments[0].axes.n: needs at least 1 item"),
        ({"axes": {"n_bytes": ["1Q"]}}, "axes.n_bytes: '1Q' has the unknown unit"),
        ({"workload": "streem"}, "unknown workload 'streem'; did you mean 'stream'?"),
        ({"baseline": "b"}, "baseline: there is no variant 'b'"),
        ({"baseline": {"n": 1}}, "baseline: the experiment has no axis 'n'"),
        ({"size": 0}, "size: '0' is not a whole number of bytes"),
        ({"where": "1 / 0"}, "division by zero"),
    ],
)
def test_a_broken_manifest_is_named_by_place_and_key(tmp_path, change, message):
    assert message in refusal("--manifest", write_manifest(tmp_path, copy_entry("a", **change)), **NO_DRIVER)


def test_a_shader_that_does_not_compile_is_named_by_file_and_line_and_stops_nothing(tmp_path):
    (tmp_path / "good.comp").write_text(COPY_SHADER)
    (tmp_path / "typo.comp").write_text(COPY_SHADER.replace("source[i]", "sorce[i]"))
    (tmp_path / "outer.comp").write_text(COPY_SHADER.replace("void main", '#include "inner.glsl"\nvoid main'))
    (tmp_path / "inner.glsl").write_text('#if 0\n#include "common.glsl"\n#endif\nnonsense here;\n')
    manifest = write_manifest(tmp_path, copy_entry("typo", "outer", "good"), shader_dir=".")
    typo, outer, good = measure("--manifest", manifest, "--quick", status=1)["cases"]
    line = 1 + next(i for i, text in enumerate(COPY_SHADER.splitlines()) if "source[i]" in text)
    assert f"typo.comp:{line}: 'sorce' : undeclared identifier" in typo["reason"]
    assert "inner.glsl:4:" in outer["reason"]
    assert good["status"] == "ok"


def test_no_driver_no_such_device_and_no_layers(tmp_path):
    assert "no Vulkan driver" in refusal("--experiment", "03", status=3, **NO_DRIVER)
    assert "no Vulkan driver" in refusal("--device-info", status=3, **NO_DRIVER)
    assert "no device matches 'Voodoo'" in refusal("--experiment", "03", "--device", "Voodoo", status=3)
    assert "needs the Khronos validation layers" in refusal(
        "--experiment", "03", "--validation", status=3, VK_LAYER_PATH=str(tmp_path)
    )


def test_an_unwritable_output_is_found_before_measuring(tmp_path):
    manifest = write_manifest(tmp_path, copy_entry("a"))
    for output in (tmp_path / "missing" / "run.json", tmp_path, manifest):
        assert "cannot write" in refusal("--manifest", manifest, "--output", output, status=1, **NO_DRIVER)


def test_a_full_disk_is_an_error_and_the_table_still_prints():
    done = execute("--experiment", "03", "--quick", "--output", "/dev/full")
    assert done.returncode == 1
    assert "No space left" in done.stderr
    assert "word_per_thread" in done.stdout


def test_the_table():
    lines = execute("--experiment", "16", "--iterations", 6, "--size", "64K", "--cache", "cold").stdout.splitlines()
    heading = next(i for i, line in enumerate(lines) if line.split()[:1] == ["variant"])
    assert "llvmpipe" in lines[heading - 2]
    assert lines[heading - 2].endswith("size 64 KiB, cache cold")
    assert " ".join(lines[heading].split()).startswith("variant RADIUS check median p95 interval GB/s ceiling speedup")
    assert [line.split()[:3] for line in lines[heading + 1 : heading + 3]] == [
        ["direct_global", "1", "exact"],
        ["shared_tiled", "1", "exact"],
    ]


def test_progress_is_drawn_only_on_a_terminal():
    reader, terminal = pty.openpty()
    command = [PRODUCT, *LAVAPIPE, "--experiment", "03"]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, env=environment(), check=True)
    assert b"] 0/6  03_memory" in os.read(reader, 65536)
    assert "0/6" not in execute("--experiment", "03").stderr


def test_device_info_shows_what_is_unknown():
    facts = {
        line[2:26].strip(): line[26:] for line in execute("--device-info").stdout.split("llvmpipe (")[1].splitlines()
    }
    assert (facts["type"], facts["subgroup size"], facts["cores"]) == ("cpu", "8 (range: 8 to 8)", "unknown")


def test_an_installed_copy_uses_its_own_data(tmp_path):
    subprocess.run(
        [shutil.which("cmake"), "--install", PRODUCT.parent, "--prefix", tmp_path], check=True, capture_output=True
    )
    (tmp_path / "share" / "gpu-memory-layout" / "shaders" / "stream" / "copy_words.comp").unlink()
    run = measure("--experiment", "03", "--quick", binary=tmp_path / "bin" / PRODUCT.name, cwd="/", status=1)
    assert [case["variant"] for case in run["cases"] if case["status"] != "ok"] == ["word_per_thread"]

"""--compile-only on lavapipe, which reports no statistics. platforms/test_other_drivers.py has drivers that do."""

import json
import re

import pytest

from product import execute, measure
from user_shaders import BUFFERS, COPY, ENDLESS, write_experiment


def compiled(*arguments, **options):
    return measure("--compile-only", *arguments, **options)


def statuses(report):
    return {case["variant"]: case["status"] for case in report["cases"]}


def test_it_submits_nothing_and_what_the_driver_does_not_report_is_absent(tmp_path):
    manifest = write_experiment(tmp_path, {"a": ENDLESS})
    assert execute("--manifest", manifest, sabotage="executes_nothing").returncode == 3
    report = compiled("--manifest", manifest, sabotage="executes_nothing")
    assert list(report["pipelines"].values()) == [{"status": "ok", "workgroup": [64, 1, 1], "declared_shared_bytes": 0}]
    assert report["meanings"] == {}
    table = execute("--compile-only", "--manifest", manifest).stdout
    assert re.search(r"^ +variant +shader +workgroup +declared$", table, re.MULTILINE)
    assert re.search(r"^spills +not reported", table, re.MULTILINE)


@pytest.mark.parametrize("options", [(), ("--verify-only",)])
def test_a_device_that_executes_nothing_gets_no_time_and_no_verdict(options):
    done = execute("--experiment", "01", "--quick", *options, sabotage="executes_nothing")
    assert (done.returncode, done.stdout) == (3, "")
    assert "executes nothing" in done.stderr


def test_every_configuration_is_built_and_the_same_code_once(tmp_path):
    head = f"{BUFFERS}\nlayout(constant_id = 0) const uint SHIFT = 0;"
    keys = {"axes": {"UNUSED": [1, 2]}, "tune": {"SCALE": [2, 3, 4], "shift": [0, 1]}, "where": "SCALE < 4"}
    body = "z[i] = SCALE * x[i >> SHIFT];"
    manifest = write_experiment(tmp_path, {"a": body}, head, constants={"SHIFT": "shift"}, **keys)
    report = compiled("--manifest", manifest)
    codes = {(c["params"]["SCALE"], c["params"]["shift"], c["kernels"][0]["pipeline"]) for c in report["cases"]}
    assert (len(report["cases"]), len(codes), len(report["pipelines"])) == (8, 4, 4)
    table = execute("--compile-only", "--manifest", manifest).stdout
    assert re.findall(r"^  a +(\d) +(\d) +a.comp", table, re.MULTILINE) == [(a, b) for a in "23" for b in "01"]


def test_a_compile_error_fails_its_case_and_a_limit_skips_it(tmp_path):
    large = "shared float tile[1 << 20];"
    variants = {"fine": COPY, "broken": "z[i] = y[i];", "large": "tile[i] = x[i]; barrier(); z[i] = tile[i ^ 1];"}
    manifest = write_experiment(tmp_path, variants)
    (tmp_path / "large.comp").write_text((tmp_path / "large.comp").read_text().replace("void", f"{large} void"))
    report = compiled("--manifest", manifest, status=1)
    assert statuses(report) == {"fine": "ok", "broken": "failed", "large": "skipped"}
    table = execute("--compile-only", "--manifest", manifest).stdout
    assert re.search(r"broken.*: failed: .*broken.comp:7", table)
    assert re.search(r"large.*: skipped: 4 MiB of shared memory", table)


def test_one_file_needs_only_its_macros(tmp_path):
    head = f"{BUFFERS}\nlayout(push_constant) uniform Push {{ uint n; }};"
    write_experiment(tmp_path, {"a": "if (i < n) z[i] = SCALE * x[i];"}, head)
    done = execute("--compile-only", tmp_path / "a.comp")
    assert done.returncode == 2
    assert re.findall(r"^  (--\w+)", done.stderr, re.MULTILINE) == ["--define"]
    assert len(compiled(tmp_path / "a.comp", "--tune", "SCALE=2,3")["pipelines"]) == 2
    assert statuses(compiled(tmp_path / "a.comp", "--define", "SCALE=2", "--threads", 64, "--push", "n=64")) == {
        "a": "ok"
    }


def test_every_candidate_of_a_tuned_kernel_is_built_and_shown():
    arguments = ("--experiment", 47, "--variant", "tuned", "--quick")
    report = compiled(*arguments)
    kernels = next(case["kernels"] for case in report["cases"] if case["variant"] == "tuned")
    candidates = [kernel for kernel in kernels if "choice" in kernel]
    assert [kernel["candidate"] for kernel in candidates] == list(range(len(candidates)))
    assert (
        len({kernel["pipeline"] for kernel in candidates if report["pipelines"][kernel["pipeline"]]["status"] == "ok"})
        > 1
    )
    table = execute("--compile-only", *arguments).stdout
    for kernel in candidates:
        assert " ".join(f"{name}={value}" for name, value in kernel["shape"].items()) in table


def test_the_saved_spirv_runs(tmp_path):
    write_experiment(tmp_path, {"a": COPY})
    (key,) = compiled(tmp_path / "a.comp", "--save-spirv", tmp_path / "new" / "folder")["pipelines"]
    assert statuses(measure(tmp_path / "new" / "folder" / f"{key}.spv", "--threads", 64, "--quick")) == {key: "ok"}


@pytest.mark.parametrize("name", ["m.json", "a.comp", "shared.glsl"])
def test_the_output_replaces_no_input(tmp_path, name):
    manifest = write_experiment(tmp_path, {"a": COPY}, '#include "shared.glsl"')
    (tmp_path / "shared.glsl").write_text(BUFFERS)
    before = (tmp_path / name).read_bytes()
    done = execute("--compile-only", "--manifest", manifest, "--output", tmp_path / name)
    assert (done.returncode, (tmp_path / name).read_bytes()) == (1, before)
    assert "cannot write" in done.stderr
    assert execute("--compile-only", "--manifest", manifest, "--output", tmp_path / "out.json").returncode == 0
    assert json.loads((tmp_path / "out.json").read_text())["format"] == "gpu-memory-layout-pipelines"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--compile-only", "--explain"), "excludes --explain"),
        (("--compile-only", "--budget", 1), "excludes --budget"),
        (("--save-spirv", "folder"), "needs --compile-only"),
    ],
)
def test_options_that_need_a_run_are_refused(arguments, words):
    done = execute("--experiment", "01", *arguments)
    assert done.returncode == 2
    assert words in done.stderr


def test_a_space_that_is_too_large_is_refused(tmp_path):
    tune = {name: list(range(100)) for name in "ABC"}
    done = execute("--compile-only", "--manifest", write_experiment(tmp_path, {"a": COPY}, tune=tune))
    assert done.returncode == 2
    assert "narrow them" in done.stderr

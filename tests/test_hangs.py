"""Shaders and devices that never finish."""

import json
import shutil
import signal
from itertools import count
from subprocess import TimeoutExpired

import pytest

from product import CHECKOUT, ENTRIES, execute, measure, start, write_manifest
from user_shaders import BUFFERS, COPY, ENDLESS, X, Z, write_experiment


@pytest.mark.parametrize("limit", [0, 1000])
@pytest.mark.parametrize(
    ("producer", "reason"),
    [
        ("", "the indirect grid in grid is unwritten along x"),
        ("if (i == 0) atomicAdd(grid[0], 2); grid[1] = grid[2] = 1;", "is unwritten along x"),
        ("grid[0] = 2; grid[2] = 1;", "is unwritten along y"),
        ("grid[0] = grid[1] = 1; grid[2] = 70000;", "has 70000 workgroups along z, past the device's limit of 65535"),
        ("grid[0] = 2; grid[1] = grid[2] = 1;", None),
    ],
)
def test_an_indirect_grid_is_read_back_before_it_is_dispatched(tmp_path, producer, reason, limit):
    head = BUFFERS + "layout(binding = 2) buffer G { uint grid[]; };"
    write_experiment(tmp_path, {"producer": producer}, head=head)
    passes = [{"shader": "producer.comp"}, {"indirect": "grid"}]
    buffers = [X, Z, {"name": "grid", "type": "u32", "count": 3}]
    manifest = write_experiment(tmp_path, {"a": COPY}, buffers=buffers, passes=passes)
    (case,) = measure("--manifest", manifest, "--quick", "--submission-limit", limit, status=bool(reason))["cases"]
    assert reason in case["reason"] if reason else case["status"] == "ok"


@pytest.mark.parametrize("experiment", ["36_frustum_vs_clustered_culling", "44_gpu_driven_pipeline"])
def test_an_experiment_whose_shaders_are_emptied_ends(tmp_path, experiment):
    shaders = shutil.copytree(CHECKOUT / "shaders", tmp_path / "shaders")
    for path in shaders.rglob("*.comp"):
        path.write_text(path.read_text().replace("void main() {", "void main() { if (gl_WorkGroupID.z == 0) return;"))
    manifest = write_manifest(tmp_path, ENTRIES[experiment], shader_dir=shaders)
    cases = measure("--manifest", manifest, "--quick", status=1)["cases"]
    assert {case["status"] for case in cases} == {"failed"}
    assert any("indirect grid" in case["reason"] for case in cases)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_run_whose_device_hangs_and_keeps_the_finished_cases(tmp_path, how):
    variants = {"good": COPY, "endless": (ENDLESS, {"threads": 4_000_000})}
    with start("--manifest", write_experiment(tmp_path, variants), "--output", tmp_path / "run.json") as process:
        try:
            next(line for line in process.stderr if line.startswith("[2/2]"))
            next(line for line in process.stderr if "bind" in line)
            with pytest.raises(TimeoutExpired):
                process.wait(timeout=1)
            process.send_signal(how)
            assert process.wait(timeout=120) == 130  # the shader itself would take hours
        finally:
            process.kill()
    run = json.loads((tmp_path / "run.json").read_text())
    assert (run["complete"], [(case["variant"], case["status"]) for case in run["cases"]]) == (False, [("good", "ok")])


@pytest.mark.parametrize(("fault", "reason"), [("lose_device", "VK_ERROR_DEVICE_LOST"), ("hang", "does not answer")])
def test_a_fault_in_any_check_of_a_users_case_is_that_cases_alone(tmp_path, fault, reason):
    manifest = write_experiment(tmp_path, {"a": COPY, "b": COPY, "c": COPY})
    blamed = set()
    for nth in count(1, 3):
        done = execute("--manifest", manifest, "--quick", "--output", "-", sabotage=fault, GML_NTH=str(nth))
        if f"sabotage: {fault}" not in done.stderr:
            break
        assert done.returncode in (1, 3), done.stderr
        failed = [case for case in json.loads(done.stdout or '{"cases": []}')["cases"] if case["status"] != "ok"]
        assert len(failed) <= 1
        assert all(reason in case["reason"] for case in failed)
        blamed |= {case["variant"] for case in failed}
    assert blamed == {"a", "b", "c"}

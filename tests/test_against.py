"""--against: two versions in one process."""

import numpy as np
import pytest

from product import execute, measure, schema
from user_shaders import COPY, X, Z, taking, write_experiment

ON_A_GPU = {"sabotage": "false_plateau,gpu_after_cpu,small_budget", "device": ("--device", "Pretend")}


@pytest.fixture
def against(tmp_path):
    def run(old, new, *options, status, entry=None, new_entry=None, **settings):
        manifests = [
            *("--against", write_experiment(tmp_path / "old", old, **(entry or {}))),
            *("--manifest", write_experiment(tmp_path / "new", new, **(new_entry or entry or {}))),
        ]
        found = measure(*manifests, "--clock-guard", "off", *options, status=status, **(settings or ON_A_GPU))
        schema("run").validate(found)
        assert found["against"]["passed"] == (status == 0)
        run.changes, run.cases = found["against"]["changes"], found["cases"]
        return [change["verdict"] for change in run.changes]

    return run


def test_times_are_judged_at_the_threshold(against):
    old = {name: taking(1) for name in "abc"}
    new = {"a": taking(1), "b": taking(1.02), "c": taking(0.9)}
    assert against(old, new, status=0) == ["same", "same", "faster"]
    assert against(old, new, "--threshold", 1, "--quick", status=1) == ["same", "slower", "faster"]
    assert against.changes[1]["time_ratio"] == pytest.approx(1.02)
    assert all(len(case["batches"]) >= 12 for case in against.cases)


def test_on_a_cpu_device_and_without_an_interval_it_takes_twice_the_time(against):
    old, new = {"a": taking(1), "b": taking(1)}, {"a": taking(1.9), "b": taking(2.1)}
    assert against(old, new, status=1, sabotage="false_plateau") == ["unclear", "slower"]
    assert against(old, new, "--iterations", 1, status=1) == ["unclear", "slower"]


def test_new_outputs_are_held_to_the_old_even_in_a_baseline(against):
    assert against({"a": COPY}, {"a": "z[i] = x[i] * 1.0000002;"}, status=0) == ["same"]
    assert against({"a": COPY}, {"a": "z[i] = i == 7 ? 5 : x[i];"}, status=1) == ["wrong"]
    assert "against the old version, z[7] is 5" in against.changes[0]["note"]


def test_outputs_that_the_old_cannot_vouch_for_need_an_expect_or_an_option(against, tmp_path):
    ones = {"buffers": [{**X, "init": 1}, Z]}
    assert against({"a": COPY}, {"a": COPY}, new_entry=ones, status=1) == ["changed"]
    assert against({"a": COPY}, {"a": COPY}, "--accept-changed-outputs", new_entry=ones, status=0) == ["same"]
    np.save(tmp_path / "z.npy", np.ones(128, "f4"))
    ones["buffers"][1] = {**Z, "expect": {"file": "../z.npy"}}
    assert against({"a": COPY}, {"a": COPY}, new_entry=ones, status=0) == ["same"]
    unchecked = {"buffers": [X, {**Z, "check": False}]}
    assert against({"a": COPY}, {"a": "z[i] = 0;"}, entry=unchecked, status=1) == ["changed"]


def test_one_outputs_expect_does_not_vouch_for_another(against, tmp_path):
    np.save(tmp_path / "z.npy", np.ones(128, "f4"))
    buffers = [{**Z, "name": "x"}, {**Z, "expect": {"file": "../z.npy"}}]
    old, new = {"a": "z[i] = x[i] = 1;"}, {"a": "z[i] = 1; x[i] = x[i + 128] = 2;"}
    larger = [{**buffers[0], "count": 256}, buffers[1]]
    assert against(old, new, entry={"buffers": buffers}, new_entry={"buffers": larger}, status=1) == ["changed"]


def test_cases_that_come_go_break_and_mend(against):
    skipped = (COPY, {"subgroup_size": 128})
    old, new = {"a": COPY, "gone": COPY}, {"a": COPY, "added": COPY}
    assert against(old, new, status=1) == ["same", "appeared", "vanished"]
    assert against(old, new, "--accept-vanished", status=0) == ["same", "appeared", "vanished"]
    assert against({"a": COPY}, {"a": COPY, "added": "z[i] = 0;"}, status=1) == ["same", "wrong"]
    assert against({"a": COPY, "b": COPY}, {"a": COPY, "b": skipped}, status=1) == ["same", "broken"]
    assert against({"a": COPY, "b": "nonsense"}, {"a": COPY, "b": COPY}, status=0) == ["same", "fixed"]


def test_the_markdown_summary_keeps_users_text_as_text(tmp_path):
    manifest = write_experiment(tmp_path, {"a": COPY}, id="<b>|*x*")
    done = execute("--manifest", manifest, "--against", manifest, "--format", "markdown", sabotage="false_plateau")
    _, _, headings, rule, row, *_, verdict = done.stdout.splitlines()
    assert [cell.strip() for cell in headings.split("|")[1:4]] == ["case", "verdict", "old"]
    assert rule.count("|") == headings.count("|")
    assert row.startswith(r"| \<b\>\|\*x\* a cache=warm | same ")
    assert (done.returncode, verdict) == (0, "- Passed at a threshold of 3%: 1 same.")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--threshold", 1), "need --against"),
        (("--against", "missing.json"), "missing.json"),
        (("--against", "m.json", "--threshold", "0"), "not a percentage above 0"),
    ],
)
def test_bad_usage_is_named(tmp_path, options, message):
    done = execute("--manifest", write_experiment(tmp_path, {"a": COPY}), *options, cwd=tmp_path)
    assert (done.returncode, message in done.stderr) == (2, True)

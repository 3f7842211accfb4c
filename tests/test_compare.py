"""compare_runs.py, on a real run with its times edited."""

import copy
import json

import pytest

from product import measure, script


@pytest.fixture(scope="module")
def steady():
    run = measure("--experiment", "03", "--variant", "copy,read", "--iterations", 6)
    for case in run["cases"]:
        case.update(median_ns=1000, ci95_ns=[995, 1005], flags=["cache_assisted"])
    return run


@pytest.fixture
def against(tmp_path, steady):
    def compare(*options, edit_run=lambda run: None, **changes):
        new = copy.deepcopy(steady)
        new["cases"][0].update(changes)
        edit_run(new)
        for name, run in (("old", steady), ("new", new)):
            (tmp_path / name).write_text(json.dumps(run))
        return script("compare_runs", tmp_path / "old", tmp_path / "new", *options)

    return compare


@pytest.mark.parametrize(
    ("changes", "verdict", "status"),
    [
        ({}, "same", 0),
        ({"median_ns": 1015, "ci95_ns": [1010, 1020]}, "same", 0),
        ({"median_ns": 1040, "ci95_ns": [1035, 1045]}, "slower", 1),
        ({"median_ns": 950, "ci95_ns": [945, 955]}, "faster", 0),
        ({"median_ns": 1025, "ci95_ns": [1010, 1040]}, "unclear", 0),
        ({"median_ns": 1040, "ci95_ns": [1000, 1041]}, "unclear", 0),
        ({"median_ns": 2000, "ci95_ns": None}, "unclear", 0),
        ({"median_ns": 2000, "ci95_ns": [1999, 2001], "flags": ["clock_unsteady"]}, "unclear", 0),
        ({"median_ns": 2000, "ci95_ns": [1999, 2001], "executor": "cpu"}, "unclear", 0),
        ({"status": "failed", "reason": "wrong"}, "broken", 1),
        ({"status": "skipped", "reason": "too large"}, "broken", 1),
    ],
)
def test_verdicts(against, changes, verdict, status):
    done = against("--format", "json", **changes)
    assert [change["verdict"] for change in json.loads(done.stdout)["changes"]] == [verdict, "same"]
    assert done.returncode == status


def test_control_characters_do_not_reach_the_terminal(against):
    assert "then ?[32mGPU" in against(edit_run=lambda run: run["device"].update(name="\x1b[32mGPU")).stdout


def test_the_threshold_is_in_percent(against):
    assert against("--threshold", "10%", median_ns=1040, ci95_ns=[1035, 1045]).returncode == 0
    assert against("--threshold", "-1").returncode == 2


def test_only_a_changed_integer_output_fails(against):
    done = against(digests=["0" * 16])
    assert (done.returncode, "integer output changed: buffer 2 of" in done.stdout) == (1, True)
    done = against(digests=["0" * 16], outputs=[{"name": "buffer 2", "ordered_integers": False}])
    assert (done.returncode, "\noutput changed: buffer 2 of" in done.stdout) == (0, True)
    done = against(digests=["0" * 16], edit_run=lambda run: run["settings"].update(seed=2))
    assert (done.returncode, "seed differs: 1, then 2" in done.stdout) == (0, True)


def test_cases_that_came_and_went_and_another_device(against):
    done = against("--format", "markdown", variant="a|<b>", edit_run=lambda run: run["device"].update(name="Other"))
    assert r"a\|\<b\>" in done.stdout
    assert "1 appeared, 1 same, 1 vanished" in done.stdout
    assert "then Other" in done.stdout


def test_nothing_to_judge_and_unreadable_input(against, tmp_path):
    assert against(ci95_ns=None, edit_run=lambda run: run["cases"].pop()).returncode == 2
    done = script("compare_runs", tmp_path / "old", tmp_path / "missing")
    assert (done.returncode, "missing: No such file" in done.stderr) == (2, True)


def test_a_run_that_shared_its_device_is_not_judged(against):
    done = against(median_ns=2000, ci95_ns=[1999, 2001], edit_run=lambda run: run.update(shared_device=True))
    assert (done.returncode, "2 unclear" in done.stdout) == (2, True)

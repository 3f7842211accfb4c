"""compare_runs.py, on real runs with their times edited."""

import copy
import json
import random
import statistics
import struct
from pathlib import Path

import pytest

from gpu_memory_layout.comparison import Rules, compare
from gpu_memory_layout.margins import Margins, pair_of
from gpu_memory_layout.runs import Case, Run, archived_runs
from product import CHECKOUT, measure, script, write_manifest

US = 1000
OTHER_BITS = ["0" * 16]
FLOATS = [{"name": "buffer 2", "ordered_integers": False}]


def timed(median, low=None, high=None, **more):
    """In microseconds."""
    return {"median_ns": median * US, "ci95_ns": [low * US, high * US] if low else None, **more}


@pytest.fixture(scope="module")
def steady():
    run = measure("--experiment", "03", "--variant", "copy,read", "--iterations", 6)
    run["device"]["type"] = "discrete"
    for case in run["cases"]:
        case.update(timed(1000, 995, 1005), flags=["cache_assisted"], canary_ns=50000)
    return run


@pytest.fixture
def against(tmp_path, steady):
    def run_gate(*options, edit_run=lambda run: None, edit_both=lambda run: None, **changes):
        old = copy.deepcopy(steady)
        edit_both(old)
        new = copy.deepcopy(old)
        new["cases"][0].update(changes)
        edit_run(new)
        for name, run in (("old", old), ("new", new)):
            (tmp_path / name).write_text(json.dumps(run))
        return script("compare_runs", tmp_path / "old", tmp_path / "new", *options)

    return run_gate


@pytest.mark.parametrize(
    ("changes", "verdict", "status"),
    [
        ({}, "same", 0),
        (timed(1015, 1010, 1020), "same", 0),
        (timed(1040, 1035, 1045), "slower", 1),
        (timed(950, 945, 955), "faster", 0),
        (timed(1025, 1010, 1040), "unclear", 0),
        (timed(1040, 1000, 1041), "unclear", 0),
        (timed(2000, 1000, 9000), "slower", 1),
        (timed(1400), "unclear", 0),
        (timed(2000), "slower", 1),
        (timed(1000, 995, 1005, flags=["noisy"]), "unclear", 0),
        (timed(1200, 1150, 1250, flags=["noisy"]), "unclear", 0),
        (timed(1400, 1350, 1450, flags=["noisy"]), "slower", 1),
        (timed(1400, 1399, 1401, flags=["clock_unsteady"]), "unclear", 0),
        (timed(2000, 1999, 2001, flags=["clock_unsteady"]), "slower", 1),
        (timed(1500, 1499, 1501, executor="cpu"), "unclear", 0),
        (timed(2000, 1999, 2001, executor="cpu"), "slower", 1),
        (timed(1200, 1199, 1201, depends_on_host=True), "unclear", 0),
        (timed(1500, 1499, 1501, depends_on_host=True), "slower", 1),
        (timed(1200, 1199, 1201, canary_ns=60000), "unclear", 0),
        (timed(1300, 1299, 1301, canary_ns=60000), "slower", 1),
        (timed(3000, 2999, 3001, canary_ns=150000), "slower", 1),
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
    assert against("--threshold", "10%", **timed(1040, 1035, 1045)).returncode == 0
    assert against("--threshold", "-1").returncode == 2


def test_of_outputs_that_a_reference_checked_only_changed_integers_fail(against):
    done = against(digests=OTHER_BITS)
    assert (done.returncode, "integer output changed: buffer 2 of" in done.stdout) == (1, True)
    done = against(digests=OTHER_BITS, outputs=FLOATS)
    assert (done.returncode, "\noutput changed: buffer 2 of" in done.stdout) == (0, True)
    done = against(digests=OTHER_BITS, edit_run=lambda run: run["settings"].update(seed=2))
    assert (done.returncode, "seed differs: 1, then 2" in done.stdout) == (0, True)


def test_cases_that_came_and_went_and_another_device(against):
    done = against("--format", "markdown", variant="a|<b>", edit_run=lambda run: run["device"].update(name="Other"))
    assert r"a\|\<b\>" in done.stdout
    assert "1 appeared, 1 same, 1 vanished" in done.stdout
    assert "then Other" in done.stdout
    done = against(edit_run=lambda run: run["device"].update(name="Other"))
    assert (done.returncode, "different devices" in done.stderr) == (2, True)


def test_nothing_to_judge_and_unreadable_input(against, tmp_path):
    assert against("--accept-vanished", variant="other", edit_run=lambda run: run["cases"].pop()).returncode == 2
    done = script("compare_runs", tmp_path / "old", tmp_path / "missing")
    assert (done.returncode, "missing: No such file" in done.stderr) == (2, True)


def test_a_shared_device_widens_the_margin(against):
    def share(run):
        run.update(shared_device=True)

    done = against(**timed(1600, 1599, 1601), edit_run=share)
    assert (done.returncode, "2 unclear" in done.stdout) == (0, True)
    assert against(**timed(2000, 1999, 2001), edit_run=share).returncode == 1


@pytest.mark.parametrize(("median", "status"), [(1950, 0), (2050, 1)])
def test_on_a_cpu_device_the_margin_is_two(against, median, status):
    assert against(**timed(median), edit_both=lambda run: run["device"].update(type="cpu")).returncode == status


def test_a_short_case_may_move_by_some_hundred_nanoseconds(against):
    def shorten(run):
        run["cases"][0].update(timed(3, 2.99, 3.01))

    assert against(**timed(3.5, 3.49, 3.51), edit_both=shorten).returncode == 0
    assert against(**timed(4, 3.99, 4.01), edit_both=shorten).returncode == 1


def test_failed_vanished_and_unfinished_cases_are_no_pass(against):
    def gate(*options, **edits):
        done = against("--format", "json", *options, **edits)
        return done.returncode, json.loads(done.stdout)["failures"]

    def add(status):
        return lambda run: run["cases"].append({**run["cases"][0], "variant": "new", "status": status, "reason": "x"})

    accept_all = ("--accept-vanished", "--accept-changed-outputs")
    assert gate(*accept_all, edit_run=add("failed")) == (1, ["1 failed"])
    assert gate(*accept_all, edit_both=add("failed")) == (1, ["1 failed"])
    assert gate(edit_run=add("skipped")) == gate(edit_both=add("skipped")) == (0, [])
    assert gate(*accept_all, edit_run=lambda run: run.update(complete=False)) == (1, ["the new run is incomplete"])
    cut_before = {
        "edit_both": lambda run: run.update(complete=False),
        "edit_run": lambda run: run.update(complete=True),
    }
    assert gate(**cut_before) == (1, ["the old run is incomplete"])
    assert gate(variant="renamed") == (1, ["1 vanished (if that is meant, give --accept-vanished)"])
    assert gate("--accept-vanished", variant="renamed") == (0, [])


def own_shaders(run):
    """Nothing checks the first case, and the second agrees with it."""
    for case, check in zip(run["cases"], ("none", "baseline"), strict=True):
        case.update(check=check, baseline=check == "none", outputs=FLOATS, digests=["1" * 16])


@pytest.mark.parametrize(
    ("first", "second", "verdicts"),
    [
        ({"digests": OTHER_BITS, **timed(500, 499, 501)}, {}, ["changed", "same"]),
        ({"digests": OTHER_BITS, "repeatable": False}, {}, ["changed", "same"]),
        ({"digests": [], "outputs": []}, {}, ["changed", "same"]),
        ({"digests": OTHER_BITS, "check": "tolerance"}, {"digests": OTHER_BITS}, ["same", "same"]),
        (
            {"digests": OTHER_BITS, "check": "exact", "outputs": [{**FLOATS[0], "check": "none"}]},
            {},
            ["changed", "same"],
        ),
        ({}, {"digests": OTHER_BITS}, ["same", "same"]),
        ({}, {"digests": OTHER_BITS, "reference": {"variant": "gone", "params": {}}}, ["same", "changed"]),
        ({"digests": OTHER_BITS}, {"digests": OTHER_BITS}, ["changed", "changed"]),
        ({"digests": OTHER_BITS, "check": "baseline"}, {"digests": OTHER_BITS}, ["changed", "changed"]),
        ({"variant": "renamed"}, {"digests": OTHER_BITS}, ["appeared", "changed", "vanished"]),
    ],
)
def test_a_changed_output_needs_something_to_vouch_for_it(against, first, second, verdicts):
    edits = {"edit_both": own_shaders, "edit_run": lambda run: run["cases"][1].update(second), **first}
    done = against("--format", "json", "--accept-vanished", **edits)
    assert [change["verdict"] for change in json.loads(done.stdout)["changes"]] == verdicts
    assert done.returncode == ("changed" in verdicts)
    assert against("--accept-vanished", "--accept-changed-outputs", **edits).returncode == 0


def test_the_gate_follows_the_checks_of_a_users_real_runs(tmp_path):
    def run(name, checked, unchecked, second=0):
        for shader, addend in (("a", 0), ("b", second)):
            (tmp_path / f"{shader}.comp").write_text(f"""#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Y {{ float y[]; }};
layout(binding = 1) buffer Z {{ float z[]; }};
void main() {{ y[gl_LocalInvocationIndex] = {checked}; z[gl_LocalInvocationIndex] = {unchecked + addend}; }}""")
        (tmp_path / "y.bin").write_bytes(struct.pack("f", 1) * 64)
        buffers = [{"name": each, "type": "f32", "count": 64, "output": True} for each in "yz"]
        buffers[0]["expect"] = {"file": "y.bin"}
        variants = [{"name": each, "shader": f"{each}.comp", "threads": 64} for each in "ab"]
        entry = {"id": "own", "workload": "custom", "buffers": buffers, "variants": variants}
        raw = measure("--manifest", write_manifest(tmp_path, entry, shader_dir=tmp_path), "--quick")
        return Run(raw, tmp_path / name)

    def failing(new):
        outputs = compare(old, new, Rules()).outputs
        assert outputs
        return [(each.case.split()[1], each.output) for each in outputs if each.fails]

    old = run("old", 1.0, 2.0)
    assert failing(run("rounded", 1.0000002, 2.0, second=3e-7)) == []
    assert failing(run("wrong", 1.0, 5.0)) == [("a", "z"), ("b", "z")]


def test_another_seed_hides_no_change_and_unrepeatable_bits_tell_nothing(against):
    done = against(digests=OTHER_BITS, edit_both=own_shaders, edit_run=lambda run: run["settings"].update(seed=2))
    assert (done.returncode, "no reference checked it, and the seeds differ" in done.stdout) == (1, True)

    def racy(run):
        own_shaders(run)
        run["cases"][0]["repeatable"] = False

    assert against(digests=OTHER_BITS, edit_both=racy).returncode == 0


@pytest.fixture(scope="module")
def suite():
    """The bundled runs of the H100 as one."""
    folders = sorted((CHECKOUT / "experiments").glob("*/"))
    parts = [runs[0].raw for folder in folders if (runs := [r for r in archived_runs(folder) if "H100" in r.device])]
    joined = {key: [each for part in parts for each in part[key]] for key in ("experiments", "cases")}
    return Run({**parts[0], **joined}, Path("suite.json"))


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ([530, 540, 570, 580, 590, 800], [590, 730, 950, 1200, 1220, 1250], "unclear"),
        ([590, 730, 950, 1200, 1220, 1250], [1590, 1620, 1710, 1740, 1770, 2400], "slower"),
    ],
)
def test_a_cpu_variant_is_judged_by_its_less_disturbed_samples(against, old, new, verdict):
    def on_cpu(samples):
        times = timed(statistics.median(samples), min(samples), max(samples))
        return {**times, "executor": "cpu", "samples_ns": [each * US for each in samples]}

    done = against("--format", "json", edit_both=lambda run: run["cases"][0].update(on_cpu(old)), **on_cpu(new))
    assert json.loads(done.stdout)["changes"][0]["verdict"] == verdict


def scaled(case, factor):
    interval = case.raw["ci95_ns"] and [end * factor for end in case.raw["ci95_ns"]]
    return Case({**case.raw, "median_ns": case.raw["median_ns"] * factor, "ci95_ns": interval}, case.ceilings)


def with_cases(run, cases):
    other = copy.copy(run)
    other.cases = cases
    return other


def repeated(run, seed):
    """Every case moves, up to the most that its kind has been seen to. Its interval and flags give no hint."""
    draw = random.Random(seed)

    def most(case):
        if case.raw["executor"] == "cpu":
            return 1.5
        if ("host" in case.raw["memory"] and case.raw["depends_on_host"]) or case.raw["timer"] == "host":
            return 1.13
        steps = sum(each["count"] for each in case.raw["dispatches"])
        return 1.11 if steps >= 8 and case.time.value < 5 * US * steps else 1.03 + 400 / case.time.value

    return with_cases(run, [scaled(c, most(c) ** draw.uniform(-1, 1)) if c.time else c for c in run.cases])


@pytest.mark.parametrize("seed", range(3))
def test_the_whole_suite_passes_against_its_repeat_until_any_one_case_is_tripled(suite, seed):
    again = repeated(suite, seed)
    assert compare(suite, again, Rules()).exit_status == compare(again, suite, Rules()).exit_status == 0

    pairs = [pair for both in zip(suite.cases, again.cases, strict=True) if (pair := pair_of(*both))]
    margins = Margins(suite, again, pairs, Rules().threshold)
    tripled = [pair_of(pair.old, scaled(pair.new, 3)) for pair in pairs]
    assert len(tripled) > 2000
    assert [pair.new.identity for pair in tripled if pair.judged_ratio <= margins.of(pair).factor] == []

    closest = min(tripled, key=lambda pair: pair.ratio / margins.of(pair).factor).new
    worse = with_cases(again, [closest if case.identity == closest.identity else case for case in again.cases])
    assert compare(suite, worse, Rules()).failures == ["1 slower"]


def test_among_2000_cases_a_steady_one_that_loses_a_tenth_is_slower(suite):
    cases = list(suite.cases)
    index = next(i for i, case in enumerate(cases) if case.experiment.startswith("03") and case.variant == "copy")
    cases[index] = scaled(cases[index], 1.1)
    assert compare(suite, with_cases(suite, cases), Rules()).failures == ["1 slower"]

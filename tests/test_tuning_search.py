"""Searches: budgets, shares, given configurations and resuming."""

import json
import re
import signal
import subprocess

import pytest

from product import CHECKOUT, PRODUCT, execute, start
from tuning import ANSWER, KNOWN_TIMES, having, tune, values, write

BILLION = {name: list(range(1000)) for name in "abc"}


def test_a_budget_searches_a_sparse_space_of_a_billion_points(bench):
    entry = {"tune": {**BILLION, "d": [0]}, "flops": "10000 + 100 * a"}
    for condition in ("a == b && c == 999 - a && a % 2 == 0", "a + b + c == 1500"):
        run = tune(bench, "--budget", 1, "--quick", where=condition, **entry)
        tried = having(run, "abc", status="ok")
        assert len(set(tried)) == len(tried) > 1
        assert all(a + b + c == 1500 if "+" in condition else (b, c, a % 2) == (a, 999 - a, 0) for a, b, c in tried)
        assert run["best"][0]["params"]["a"] == min(tried)[0]
        assert run["complete"]


def test_points_under_a_budget_try_each_others_leaders(bench):
    run = tune(bench, "--budget", 1, "--quick", axes={"n": [1, 2]}, tune=BILLION, flops="10000 * n + 100 * a + b + c")
    assert run["tuning"][0]["configurations"] is None
    assert run["tuning"][0]["overall"]["params"].keys() == BILLION.keys()


def test_a_condition_that_cannot_be_worked_out_fails_its_configuration(bench):
    run = tune(bench, "--quick", status=1, tune={"a": [1, 0, 2]}, where="4 / a > 1")
    assert [case["reason"] and "division by zero" in case["reason"] for case in run["cases"]] == [None, True, None]


def test_shares_cover_the_space_once_with_one_reference(bench):
    write(bench, tune={"a": list(range(20))}, push={"wrong": "a == 0"}, flops="10000 * (30 - a)")
    runs = [tune(bench, "--quick", "--share", f"{i}/3", status=int(i == 1)) for i in (1, 2, 3)]
    own = [[case["params"]["a"] for case in run["cases"] if case["stage"] != "reference"] for run in runs]
    assert own == [list(range(i, 20, 3)) for i in range(3)]
    assert len({values(case["reference"], "a") for run in runs for case in run["cases"] if "reference" in case}) == 1
    assert [run["best"][0]["params"]["a"] for run in runs] == [18, 19, 17]

    leaders = bench.folder / "leaders.json"
    leaders.write_text(json.dumps([run["best"][0] for run in runs]))
    run = tune(bench, "--configurations", leaders)
    assert having(run, "a", stage="final") == [(17,), (18,), (19,)]
    assert (having(run, "a", stage="screened"), values(run["best"][0], "a")) == ([], (19,))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([{"params": {"a": 1}}, {"params": {"a": 9}}], "configuration 2 of those"),
        ({}, "no list"),
        ([7], "configuration 1"),
    ],
)
def test_a_given_configuration_must_be_in_the_space(bench, given, message):
    write(bench, tune={"a": [1, 2]})
    (bench.folder / "given.json").write_text(json.dumps(given))
    done = bench.execute("--configurations", bench.folder / "given.json")
    assert done.returncode == 2
    assert message in done.stderr


def begin(bench, cases):
    """A search that has begun so many cases, and has far to go."""
    write(bench, tune={"a": list(range(150))}, push={"wrong": "a % 10 == 5"}, flops="10000 * (200 - a)")
    options = ("--manifest", bench.folder / "m.json", "--quick", "--output", bench.folder / "run.json")
    process = start(*options, sabotage=KNOWN_TIMES)
    while cases:
        cases -= next(process.stderr).startswith("[")
    return process, options


def interrupt(bench):
    process, options = begin(bench, 60)
    process.send_signal(signal.SIGINT)
    assert "the same command resumes it" in process.communicate()[1]
    assert process.returncode == 130
    return json.loads((bench.folder / "run.json").read_text()), options


def test_an_interrupted_search_resumes(bench):
    first, options = interrupt(bench)
    assert (first["complete"], first["best"]) == (False, [])
    done = execute(*options, sabotage=KNOWN_TIMES)
    assert f"goes on from the {len(first['cases'])} configurations" in done.stderr
    run = json.loads((bench.folder / "run.json").read_text())
    assert [case["params"]["a"] for case in run["cases"]] == list(range(150))
    assert having(run, "a", status="failed") == [(a,) for a in range(5, 150, 10)]
    assert sorted(case["rank"] for case in run["cases"] if case["status"] == "ok") == list(range(1, 136))
    assert values(run["best"][0], "a") == (149,)
    earlier = {(case["params"]["a"], case["elapsed_s"]) for case in first["cases"]}
    kept = earlier & {(case["params"]["a"], case["elapsed_s"]) for case in run["cases"]}
    assert len(kept) >= len(earlier) - 32 - 12  # but for the vote and the finals


@pytest.mark.parametrize("change", ["shader", "manifest", "seed"])
def test_a_search_starts_afresh_if_anything_changed(bench, change):
    _, options = interrupt(bench)
    for name, old, new in {"shader": [("a.comp", "7", "8")], "manifest": [("m.json", "200", "300")]}.get(change, []):
        (bench.folder / name).write_text((bench.folder / name).read_text().replace(old, new))
    done = execute(*options, "--seed", 1 + (change == "seed"), sabotage=KNOWN_TIMES)
    assert "starts afresh" in done.stderr
    assert json.loads((bench.folder / "run.json").read_text())["tuning"][0]["resumed"] == 0


def test_a_shader_that_is_edited_during_a_search_gives_no_best(bench):
    process, _ = begin(bench, 3)
    process.send_signal(signal.SIGSTOP)
    (bench.folder / "a.comp").write_text(ANSWER + "// edited\n")
    process.send_signal(signal.SIGCONT)
    assert "changed during the search" in process.communicate()[1]
    assert (process.returncode, json.loads((bench.folder / "run.json").read_text())["best"]) == (1, [])


def test_the_guided_strategy_beats_random_search_in_the_recorded_matrix_product():
    files = CHECKOUT / "examples" / "tuned_matmul" / "manifest.json", CHECKOUT / "bench" / "tuning" / "matmul_h200.json"
    table = subprocess.check_output([PRODUCT.with_name("replay_search"), *files], text=True)
    near = {
        (part, strategy): int(count) for part, strategy, count in re.findall(r"1/(\d+) . (\w+) .*?(\d+) of 10", table)
    }
    assert near["10", "guided"] >= 9
    assert all(near[part, "guided"] > near[part, "random"] for part in ("10", "20"))

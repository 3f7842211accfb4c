"""The key `tune`: rankings, references, faults and exports."""

import json

import numpy as np
import pytest

from manifests import output, shader
from product import CHECKOUT, LAVAPIPE, PRODUCT, SANITIZED_SABOTEUR, execute, script
from tuning import ANSWER, KNOWN_TIMES, having, tune, values, write

# At n=1 the best A is 1, and at n=3 it is 3. A=2 takes twice the best at both, and no other does better.
TWO_POINTS = {
    "axes": {"n": [1, 3]},
    "tune": {"A": [0, 1, 2, 3, 4], "B": [1, 2, 3]},
    "flops": "100000 * (1 + pow(A - n, 2)) * (2 * B - 1)",
    "where": "A + B < 7",
}


def test_each_point_gets_a_ranking_and_a_best(bench):
    run = tune(bench, **TWO_POINTS)
    assert [(*values(best, "nAB"), best["median_ns"], best["ties"]) for best in run["best"]] == [
        (1, 1, 1, 100000, []),
        (3, 3, 1, 100000, []),
    ]
    assert {(best["experiment"], best["variant"]) for best in run["best"]} == {("mine", "a")}
    for problem in (0, 1):
        ranking = sorted((case for case in run["cases"] if case["problem"] == problem), key=lambda case: case["rank"])
        assert [case["rank"] for case in ranking] == list(range(1, 15))
        assert [case["median_ns"] for case in ranking] == sorted(case["flops"] for case in ranking)
        assert (ranking[0]["stage"], ranking[-1]["stage"]) == ("final", "screened")
        assert len(ranking[0]["batches"]) >= 6 > len(ranking[-1]["batches"])
        assert ranking[0]["ci95_ns"]
        assert not ranking[-1]["ci95_ns"]
    (search,) = run["tuning"]
    assert search["overall"] == {"variant": "a", "params": {"A": 2, "B": 1}, "worst_time_ratio": 2}
    assert (search["names"], search["configurations"], search["tried"]) == (["A", "B"], 28, 28)


def test_the_terminal_shows_the_head_of_each_ranking(bench):
    write(bench, push={"wrong": "A == 4"}, **TWO_POINTS)
    done = execute("--manifest", bench.folder / "m.json", sabotage=KNOWN_TIMES)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert [line.split()[0] for line in lines if line[:1].isdigit()] == ["1", "2", "3", "4", "5", "12"] * 2
    assert "Best: A=1 B=1, in 100.0 us, 2.000x as fast as the next" in lines
    assert "Over all 2 points, A=2 B=1 loses least: at most 100.0%." in lines
    assert "failed: A=4 B=1 n=1; A=4 B=2 n=1" in lines
    assert all("few samples" in line for line in lines if line.startswith("12 "))


def test_values_reach_macros_constants_and_expressions(bench):
    source = shader(
        "z[0] = MACRO + 10 * constant + 100 * pushed + 1000 * KIND_wide;",
        "layout(constant_id = 0) const uint constant = 0; layout(push_constant) uniform Push { uint pushed; };",
    )
    np.save(bench.folder / "z.npy", np.array([1642], np.uint32))
    run = tune(
        bench,
        source=source,
        status=1,
        tune={"MACRO": [1, 2], "c": [3, 4], "p": [5, 6], "KIND": ["wide"]},
        constants={"constant": "c"},
        push={"pushed": "p"},
        buffers=[output(expect={"file": "z.npy"})],
    )
    assert having(run, ("MACRO", "c", "p"), status="ok") == [(2, 4, 6)]
    assert len(having(run, "", status="failed")) == 7
    assert (run["warnings"], run["best"][0]["by_agreement"]) == ([], False)


def test_equal_times_tie(bench):
    (best,) = tune(bench, tune={"A": [1, 2, 3]}, flops="100000 * (1 + (A == 2))")["best"]
    assert sorted(values(case, "A") for case in [best, *best["ties"]]) == [(1,), (3,)]


def test_variants_compete_and_an_untuned_one_is_the_reference(bench):
    variants = [
        {"name": "tuned", "tune": {"A": [1, 2, 3]}, "push": {"wrong": "A < 3", "mark": 1}, "flops": "10000 * A"},
        {"name": "plain", "flops": 90000},
        {"name": "bound", "flops": 10, "yardstick": True, "push": {"wrong": 5, "mark": 2}},
    ]
    run = tune(bench, status=1, variants=variants)
    (best,) = run["best"]
    assert (best["variant"], best["params"]["A"]) == ("tuned", 3)
    tuned = [case for case in run["cases"] if case["variant"] == "tuned"]
    assert [(case["status"], case["reference"]["variant"]) for case in tuned] == [
        ("failed", "plain"),
        ("failed", "plain"),
        ("ok", "plain"),
    ]


def test_a_variant_replaces_or_pins_what_the_experiment_tunes(bench):
    variants = [{"name": "a"}, {"name": "b", "tune": {"A": [5]}}, {"name": "c", "axes": {"A": [9]}}]
    run = tune(bench, "--axis", "B=1", tune={"A": [1, 2], "B": [7, 8]}, variants=variants)
    assert [(case["variant"], *values(case, "AB")) for case in run["cases"]] == [
        ("a", 1, 1),
        ("a", 2, 1),
        ("b", 5, 1),
        ("c", 9, 1),
    ]


def test_broken_configurations_are_listed_and_the_search_goes_on(bench):
    source = ANSWER.replace("void main", "#if A == 1\n#error no\n#endif\nvoid main").replace(
        "z[0]", "z[A == 2 ? 9 : 0]"
    )
    run = tune(
        bench,
        source=source,
        status=1,
        sabotage=f"{KNOWN_TIMES},lose_by_axis",
        binary=SANITIZED_SABOTEUR,
        tune={"A": [1, 2, 3, 4, 5, 6], "LOSE": [0, 1]},
        where="!LOSE || A == 5",
        push={"wrong": "A == 4"},
        flops="10000 * (10 - A)",
    )
    reasons = {values(case, ("A", "LOSE")): case["reason"] for case in run["cases"] if case["reason"]}
    causes = {(1, 0): "does not compile", (2, 0): "past the end", (4, 0): "wrong result", (5, 1): "device was lost"}
    assert reasons.keys() == causes.keys()
    assert all(causes[key] in reasons[key] for key in causes)
    assert having(run, "A", lost_device=True) == [(5,)]
    assert run["complete"]
    assert values(run["best"][0], "A") == (6,)


@pytest.mark.parametrize(
    ("count", "wrong", "right"),
    [
        (3, "A == 0", {1, 2}),  # the first is outvoted
        (40, "(A < 8) * (1 + A)", set(range(8, 40))),  # with others, each in its own way
        (40, "A % 4 == 0", {a for a in range(40) if a % 4}),  # with others that agree with it
        (6, "A > 2", {0, 1, 2}),  # an even vote leaves it the reference
    ],
)
def test_a_wrong_first_configuration_does_not_fail_the_others(bench, count, wrong, right):
    run = tune(bench, "--quick", status=1, tune={"A": list(range(count))}, push={"wrong": wrong})
    assert {a for (a,) in having(run, "A", status="ok")} == right
    references = {values(case["reference"], "A") for case in run["cases"] if "reference" in case}
    assert len(references) == 1
    assert references.pop()[0] in right


def test_a_choice_that_changes_the_problem_is_not_ranked(bench):
    for a in (1, 2):
        np.save(bench.folder / f"z{a}.npy", np.array([7 + a], np.uint32))
    run = tune(bench, tune={"A": [1, 2]}, push={"wrong": "A"}, buffers=[output(expect={"file": "z{A}.npy"})])
    assert sorted(("rank" in case, case.get("differs", False)) for case in run["cases"]) == [
        (False, True),
        (True, False),
    ]
    done = execute("--manifest", bench.folder / "m.json", "--output", bench.folder / "z2.npy")
    assert "a file that the manifest names" in done.stderr


def test_shaders_compile_on_other_threads_on_a_discrete_gpu(bench):
    source = ANSWER.replace("7 +", "7 + A / 100 +")
    write(bench, source, tune={"A": [*range(20), 100]}, push={"wrong": 0}, flops="10000 * (200 - A)")
    options = ("--manifest", bench.folder / "m.json", "--clock-guard", "off", "--submission-limit", "0", "--quick")
    sabotage = f"{KNOWN_TIMES},gpu_after_cpu,small_budget"
    done = execute(*options, "--output", "-", device=(), sabotage=sabotage, binary=SANITIZED_SABOTEUR)
    run = json.loads(done.stdout)
    assert (done.returncode, run["device"]["type"]) == (1, "discrete")
    assert (having(run, "A", status="failed"), values(run["best"][0], "A")) == ([(100,)], (19,))


def test_the_best_values_export_as_json_and_as_a_header(bench):
    as_json, header = bench.folder / "best.json", bench.folder / "best.h"
    entry = {**TWO_POINTS, "id": "mine\\", "tune": {**TWO_POINTS["tune"], "KIND": ["wide"], "SCALE": [2.0]}}
    run = tune(bench, "--quick", "--best-json", as_json, "--best-header", header, **entry)
    exported = json.loads(as_json.read_text())
    assert all(exported[key] == run[key] for key in ("best", "tuning", "device"))
    body = "z[0] = 1000 * A + 100 * A_N_1 + 10 * A_N_3 + KIND_wide * uint(1 / SCALE * 2);"
    assert bench.values(shader(body, '#include "best.h"')) == [2131]


@pytest.mark.parametrize("name", ["a.comp", "m.json", "run.json"])
def test_an_export_replaces_no_input_and_not_the_run(bench, name):
    write(bench, tune={"A": [1, 2]}, push={"wrong": "0 * A"})
    before = {path: path.read_bytes() for path in bench.folder.iterdir()}
    done = execute("--manifest", "m.json", "--output", "./run.json", "--best-header", name, cwd=bench.folder)
    assert done.returncode == 1
    assert f"cannot write '{name}'" in done.stderr
    assert {path: path.read_bytes() for path in bench.folder.iterdir()} == before


def test_nothing_is_exported_if_nothing_is_right(bench):
    bench.write(shader("#error no"), tune={"A": [1, 2]})
    done = bench.execute("--best-header", bench.folder / "best.h")
    assert "no configuration is right" in done.stderr
    assert (json.loads(done.stdout)["best"], (bench.folder / "best.h").exists()) == ([], False)


@pytest.mark.parametrize(
    ("entry", "options", "message"),
    [
        ({"axes": {"A": [1]}, "tune": {"A": [2]}}, (), "'A' is under both 'axes' and 'tune'"),
        ({"tune": {"cache": ["cold"]}}, (), "belongs under 'axes'"),
        ({"tune": {"A": []}}, (), "tune.A"),
        ({"tune": {"A": [1]}, "workload": "stream"}, (), "'tune' needs the workload 'custom'"),
        ({"tune": {"TILE": [1]}, "where": "TIL > 0"}, (), "did you mean 'TILE'"),
        ({"tune": {name: list(range(1000)) for name in "ABC"}}, (), "give --budget SECONDS"),
        ({"tune": {name: list(range(1000)) for name in "ABCDE"}}, ("--budget", 1), "past the limit of 1e+12"),
        ({"tune": {"A": [1, 2]}}, ("--against", "m.json"), "as in --axis A=1"),
        ({"tune": {"A": [1, 2]}}, ("--share", "3/2"), "is not I/N"),
        ({"tune": {"A": [1, 2]}}, ("--budget", "0"), "not a number of seconds"),
        ({}, ("--budget", 1), "need an experiment with the key 'tune'"),
    ],
)
def test_mistakes_are_refused_with_their_cause(bench, entry, options, message):
    write(bench, **entry)
    done = execute("--manifest", "m.json", *options, cwd=bench.folder)
    assert done.returncode == 2
    assert message in done.stderr


def test_against_takes_a_pinned_configuration(bench):
    write(bench, tune={"A": [1, 2]}, push={"wrong": 0}, flops="10000 * A")
    run = tune(bench, "--against", bench.folder / "m.json", "--axis", "A=2")
    assert [values(change, "A") for change in run["against"]["changes"]] == [(2,)]


def test_a_tuned_name_without_effect_gets_a_warning(bench):
    source = ANSWER.replace("7 +", "7 + 0 * TILE +").replace("void main", "#ifdef KIND_last\n#endif\nvoid main")
    run = tune(bench, "--quick", source=source, tune={"TILE": [1], "TILES": [1], "KIND": ["first", "last"]})
    assert [warning.split("'")[1] for warning in run["warnings"]] == ["TILES"]


def test_the_gate_compares_best_with_best(bench):
    def save(name, flops):
        run = tune(bench, tune={"A": list(range(1, 20))}, flops=flops)
        (bench.folder / name).write_text(json.dumps(run))
        return bench.folder / name

    old = save("old.json", "100000 * A")
    same = script("compare_runs", old, save("moved.json", "100000 * (20 - A)"))
    assert same.returncode == 0, same.stdout
    slower = script("compare_runs", old, save("slower.json", "500000 * (20 - A)"))
    assert slower.returncode == 1
    assert "1 slower" in slower.stdout + slower.stderr


def test_the_example_finds_a_best_that_the_report_shows(tmp_path):
    manifest = CHECKOUT / "examples" / "tuned_matmul" / "manifest.json"
    options = ("--manifest", manifest, "--root", tmp_path)
    done = script("run_experiment_data_collection", *options, "--binary", PRODUCT, *LAVAPIPE)
    assert done.returncode == 0, done.stderr
    run = json.loads(next(tmp_path.rglob("runs/*/*.json")).read_text())
    assert [case["check"] for case in run["cases"]] == ["none"] + ["baseline"] * 6
    assert len(run["best"]) == 1
    report = script("generate_report", *options, "--output", tmp_path / "report.html")
    assert report.returncode == 0, report.stderr
    assert "tuned_matmul" in (tmp_path / "report.html").read_text("utf-8")

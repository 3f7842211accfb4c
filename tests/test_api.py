"""gml.measure and gml.run: what they take, and what they give."""

import json
import subprocess
import sys
from html.parser import HTMLParser

import numpy as np
import pytest

import gpu_memory_layout as gml
from api_calls import SCALE, X, api_environment, engine_environment, scaling, shader  # noqa: F401
from product import CHECKOUT, schema, script

TUNE = {"WORKGROUP": [32, 64, 128]}
WRONG_AT_32 = SCALE.replace("2 * x[i]", "(WORKGROUP == 32 ? 3 : 2) * x[i]")


def test_a_file_is_tuned_from_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "scale.comp").write_text(SCALE)
    monkeypatch.chdir(tmp_path)
    result = gml.measure("scale.comp", **scaling(source=None, tune=TUNE))
    (best,) = result.runs[0]["best"]
    assert (result.best.params, result.best.median_ns) == (best["params"], best["median_ns"])
    assert sorted(case.params["WORKGROUP"] for case in result.cases) == TUNE["WORKGROUP"]
    assert {(case.variant, case.status, case.check) for case in result.cases} == {("scale", "ok", "tolerance")}
    np.testing.assert_array_equal(result.outputs["y"], 2 * X)
    assert "WORKGROUP" in str(result)
    assert [path.name for path in tmp_path.iterdir()] == ["scale.comp"]


def test_the_outputs_are_the_best_cases_own():
    marked = SCALE.replace("2 * x[i]", "2 * x[i] + WORKGROUP * 1e-6")
    result = gml.measure(**scaling(source=marked, tune=TUNE))
    assert np.mean(result.outputs["y"] - 2 * X) == pytest.approx(result.best.params["WORKGROUP"] * 1e-6, rel=0.05)


def test_a_wrong_configuration_is_listed_and_never_wins():
    result = gml.measure(**scaling(source=WRONG_AT_32, tune=TUNE))
    assert [case.params["WORKGROUP"] for case in result.cases if case.status == "failed"] == [32]
    assert result.best.params["WORKGROUP"] != 32


@pytest.mark.parametrize("call", [gml.measure, gml.run])
def test_without_a_right_case_the_first_mismatch_is_raised(call):
    with pytest.raises(gml.Error, match=r"y\[7\]") as caught:
        call(**scaling(source=SCALE.replace("2 * x[i]", "i < 7 ? 2 * x[i] : 0")))
    assert [case.status for case in caught.value.result.cases] == ["failed"]


def test_run_refuses_a_wrong_case_among_right_ones():
    with pytest.raises(gml.Error, match=r"WORKGROUP=32.*y\[0\]"):
        gml.run(**scaling(source=WRONG_AT_32, axes=TUNE))


def test_each_problem_has_its_own_best_and_outputs():
    source = SCALE.replace("2 * x[i]", "FACTOR * x[i]")
    buffers = {"x": X, "y": gml.output(like=X)}
    result = gml.measure(
        **scaling(source=source, buffers=buffers, axes={"FACTOR": [2, 3]}, tune={"WORKGROUP": [32, 64]})
    )
    assert [best.params["FACTOR"] for best in result.bests] == [2, 3]
    for best in result.bests:
        np.testing.assert_array_equal(best.outputs["y"], best.params["FACTOR"] * X)
    with pytest.raises(gml.UsageError, match="2 different problems"):
        result.best  # noqa: B018


def test_variants_and_passes_take_sources_too():
    add = shader("layout(binding = 0) buffer Y { float y[]; };", "y[i] += x_value;").replace("x_value", "1")
    variants = [
        {"name": "once"},
        {"name": "in_two", "passes": [{"source": SCALE.replace("2 * x[i]", "2 * x[i] - 1")}, {"source": add}]},
    ]
    result = gml.measure(**scaling(variants=variants))
    assert [(case.variant, case.status) for case in result.cases] == [("once", "ok"), ("in_two", "ok")]


def test_run_times_nothing(tmp_path):
    gml.close()
    result = gml.run(**scaling())
    np.testing.assert_array_equal(result.outputs["y"], 2 * X)
    assert (result.cases[0].median_ns, result.runs[0]["ceilings"]["copy_gb_per_s"]) == (None, 0)
    with pytest.raises(gml.UsageError, match="measures nothing"):
        result.save(tmp_path / "run.json")


def test_an_explanation_names_the_line():
    result = gml.measure(
        **scaling(
            source=SCALE.replace("y[i] = 2 * x[i]", "{ uint j = i * 33 % count; y[j] = 2 * x[j]; }"), explain="amd"
        )
    )
    explanation = result.best.explain
    assert (explanation["for"], explanation["sites"][0]["line"]) == ("amd", 9)
    assert explanation["sites"][0]["pattern"] in str(result)


def test_a_result_saves_as_a_run_that_the_commands_read(tmp_path):
    result = gml.measure(**scaling(tune=TUNE))
    result.save(tmp_path / "run.json")
    text = (tmp_path / "run.json").read_text()
    schema("run").validate(json.loads(text))
    assert "gml-" not in text
    assert script("compare_runs", tmp_path / "run.json", tmp_path / "run.json").returncode == 0


def test_a_data_frame_has_a_column_for_each_name():
    result = gml.measure(**scaling(tune=TUNE, axes={"rank": [5]}, flops="rank"))
    frame = result.to_frame().set_index("WORKGROUP")
    assert frame.loc[result.best.params["WORKGROUP"], ["median_ns", "rank", "params.rank"]].tolist() == [
        result.best.median_ns,
        1,
        5,
    ]


def test_in_a_notebook_users_text_stays_text():
    name = "<img src=x>&$a$"
    source = WRONG_AT_32.replace("void main() {", "void main() { /* </pre><script> */")
    result = gml.measure(**scaling(source=source, tune=TUNE, variants=[{"name": name}], explain=True))
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _attributes: tags.append(tag)
    parser.handle_data = texts.append
    parser.feed(result._repr_html_())
    assert (tags.count("table"), tags.count("svg")) == (2, 2)
    assert not {"img", "script"} & set(tags)
    assert f"{name} WORKGROUP=32" in "".join(texts)


def test_a_name_without_effect_is_a_warning():
    with pytest.warns(UserWarning, match="WORKGRUOP.*WORKGROUP"):
        gml.measure(**scaling(tune={"WORKGRUOP": [1, 2]}))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"treads": 5}, "treads.*threads"),
        ({"push": {"cuont": 5}}, "'count'"),
        ({"push": {"count": float("nan")}}, "push.count.*nan"),
        ({"where": lambda: True}, "where.*function"),
        ({"shader": "a.comp"}, "either"),
        ({"source": None, "shader": SCALE}, "source"),
        ({"source": None, "shader": "missing.comp"}, "missing.comp"),
        ({"source": SCALE + "oops"}, "source.comp:10"),
        ({"device": "no such thing"}, "no device matches"),
        ({"iterations": -1}, "iterations"),
        ({"timeout": 0}, "timeout"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*has no effect")
def test_a_mistake_is_named(keys, words):
    with pytest.raises(gml.Error, match=words) as caught:
        gml.measure(**scaling(**keys))
    assert "gml-" not in str(caught.value)


def test_the_package_needs_numpy_only_for_the_api():
    code = "import sys, gpu_memory_layout.collect, gpu_memory_layout.compare; sys.exit('numpy' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", code], env=api_environment()) == 0


def test_the_pytest_example(tmp_path):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", CHECKOUT / "examples" / "pytest"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
    assert "6 passed" in done.stdout, done.stdout


def test_the_notebook_example():
    notebook = json.loads((CHECKOUT / "examples" / "notebook" / "transpose.ipynb").read_bytes())
    names = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    np.testing.assert_array_equal(names["result"].outputs["transposed"], names["matrix"].T)
    assert names["result"]._repr_html_().count("<svg") == 5

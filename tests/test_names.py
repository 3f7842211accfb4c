"""Users' names stay text, from a manifest to every file that the scripts write."""

import csv
import json
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt
from matplotlib.backends.backend_agg import RendererAgg

from gpu_memory_layout.charts import charts_of
from gpu_memory_layout.runs import runs_of, runs_to_show
from product import CHECKOUT, LAVAPIPE, PRODUCT, environment, script, write_manifest
from test_report import report

NAMES = ["<b>", "=1+1", "$x$", "$\\x$", "a|b", "a/b", "../x", "_é [y](z)", "&amp; *a*"]
COPY = {"defines": {"operation": "copy"}}
ENTRY = {
    "id": "../<b>|$x$",
    "workload": "stream",
    "unit": "$x$",
    "variants": [{"name": name, **COPY} for name in NAMES],
    "sweeps": [{"axes": {"word": NAMES[:1]}}, {"axes": {"word": NAMES}, "variants": NAMES[:1]}],
    "charts": [
        {"name": "../x", "kind": "bar", "y": "items_per_s", "only": {"word": NAMES[0]}},
        {"name": "../x", "kind": "line", "x": "word", "y": "gb_per_s", "only": {"variant": NAMES[0]}},
    ],
}


def collect(root, manifest, *options):
    fixed = ("--binary", PRODUCT, "--root", root, *LAVAPIPE, "--manifest", manifest, "--quick")
    done = script("run_experiment_data_collection", *fixed, *options)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The experiment's, with a run for each name as a device."""
    top = tmp_path_factory.mktemp("names")
    manifest, root = write_manifest(top, ENTRY), top / "my rööt"
    collect(root, manifest, "--label", "../../y")
    (path,) = root.glob("*/runs/*/*.json")
    run = json.loads(path.read_bytes())
    for index, name in enumerate(NAMES):
        device = {**run["device"], "name": name, "type": "discrete"}
        path.with_name(f"{index}.json").write_text(json.dumps({**run, "device": device}))
    path.unlink()
    assert script("generate_experiment_artifacts", "--root", root).returncode == 0
    assert sorted(top.iterdir()) == [manifest, root]
    (only,) = root.iterdir()
    return only


def test_in_the_csv(folder):
    with (folder / "results" / "cases.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for column in ("device", "variant", "param.word"):
        assert {row[column] for row in rows} == {name.replace("=", "'=") for name in NAMES}


def test_in_markdown(folder):
    def texts(markdown):
        tokens = MarkdownIt("commonmark").enable("table").parse(markdown)
        parts = [token.children for token in tokens if token.type == "inline" and token.children]
        return {each[0].content for each in parts if [part.type for part in each] == ["text"]}

    wanted = {*NAMES, *(f"Device: {name}" for name in NAMES), f"Results of {ENTRY['id']}"}
    assert wanted <= texts((folder / "results.md").read_text("utf-8"))
    assert set(NAMES) <= texts((folder / "plan.md").read_text("utf-8"))
    run = min(folder.glob("runs/*/*.json"))
    cells = texts(script("compare_runs", run, run, "--format", "markdown").stdout)
    assert all(any(cell.startswith(f"{ENTRY['id']} {name} ") for cell in cells) for name in NAMES)


def test_in_charts(folder, monkeypatch):
    drawn = []
    monkeypatch.setattr(
        RendererAgg, "draw_text", lambda _self, _gc, _x, _y, text, *_, ismath, **__: drawn.append((text, ismath))
    )
    charts_of(ENTRY, runs_to_show(runs_of(ENTRY["id"], [folder]))[:1], [])
    assert not any(is_formula for _, is_formula in drawn)
    assert all(drawn.count((name, False)) >= 2 for name in NAMES)
    assert len(list(folder.glob("results/*.png"))) == len(ENTRY["charts"])


def test_in_the_report(folder, tmp_path):
    page = report(tmp_path, "--root", folder.parent)
    headings = {page.texts[f"device-{anchor}"].split("\n")[1] for anchor in page.devices()}
    assert set(NAMES) < headings
    (place,) = (place for place in page.texts if place.startswith("experiment-b-x"))
    assert all(f"Table: {name}," in page.texts[place] for name in NAMES)
    assert not {tag for where, tag, _ in page.elements if where == place} & {"b", "em"}


@pytest.mark.parametrize("name", ["=1+1", "a|b", "../x", "CON", "..", "界" * 80])
def test_in_file_names(tmp_path, name):
    manifest = write_manifest(tmp_path, {"id": name, "workload": "stream", "variants": [{"name": "copy", **COPY}]})
    collect(tmp_path / "root", manifest, f"--label={name}")
    (path,) = set(tmp_path.rglob("*.json")) - {manifest}
    parts = path.relative_to(tmp_path / "root").parts
    assert (len(parts), parts[0].lower() == "con", set("".join(parts)) & set("=|")) == (4, False, set())
    assert json.loads(path.read_bytes())["label"] == name


def test_a_locale_with_a_decimal_comma_and_without_utf_8_changes_no_byte(folder, tmp_path):
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"], check=True)
    env = environment(LOCPATH=str(tmp_path), LC_ALL="de_DE")
    assert subprocess.check_output(["locale", "decimal_point"], env=env) == b",\n"
    run = min(folder.glob("runs/*/*.json"))
    written = []
    for root, each in ((tmp_path / "german", env), (tmp_path / "plain", environment())):
        command = [sys.executable, CHECKOUT / "scripts" / "generate_experiment_artifacts.py", "--root", root]
        subprocess.run([*command, "--run", run], env=each, check=True)
        written.append({path.relative_to(root): path.read_bytes() for path in root.rglob("*.*")})
    assert written[0] == written[1] != {}

"""Files as users stored them with each released format. They are never edited, and must open whole."""

import csv
import json

import pytest

from product import CHECKOUT, execute, script

every_version = pytest.mark.parametrize(
    "folder", sorted((CHECKOUT / "tests" / "stored").iterdir()), ids=lambda path: path.name
)


@every_version
def test_a_stored_run_opens(folder, tmp_path):
    run = folder / "run.json"
    assert script("generate_experiment_artifacts", "--run", run, "--root", tmp_path).returncode == 0
    (table,) = tmp_path.glob("*/results/cases.csv")
    medians = [float(row["median_ns"]) for row in csv.DictReader(table.read_text("utf-8").splitlines())]
    assert medians == [case["median_ns"] for case in json.loads(run.read_text("utf-8"))["cases"]]
    assert f"{len(medians)} same" in script("compare_runs", run, run).stdout


@every_version
def test_a_stored_manifest_opens(folder):
    manifest = folder / "manifest.json"
    listed = [line.split()[0] for line in execute("--manifest", manifest, "--list").stdout.splitlines()[1:]]
    assert listed == [entry["id"] for entry in json.loads(manifest.read_text("utf-8"))["experiments"]]

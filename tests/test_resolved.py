"""The executable resolves sizes, names and baselines. What stands in for it without a build gives the same answers."""

import json
import sys
import time
from pathlib import Path

import pytest

from gpu_memory_layout.gui.job import Job
from gpu_memory_layout.manifest import choose, load_manifest
from gpu_memory_layout.runs import Run
from gpu_memory_layout.unresolved import answers_to, axis_value, baseline_of, speedup_over
from product import ENTRIES, execute, measure, schema, write_manifest

SIZES = [4096, "4096", "4K", "4 kib", "0.5M", "1.0001kB", "64B", "1e3", "1T", "max", "size"]
FILTER = {"size_bytes": SIZES, "n": ["12", "1e2", "-3", "4K", "word"], "cache": "Warm", "variant": "7"}
OWN = {
    "id": "007_Own", "track": "Mine", "workload": "stream", "size": "1M", "baseline": {"size_bytes": "64K"},
    "axes": {"size_bytes": {"range": {"from": "64K", "factor": 4}}},
    "variants": [{"name": "7", "shader": "engine/copy.comp", "axes": {"n": ["12"]}}],
    "charts": [{"name": "a", "kind": "bar", "y": "median_ns", "only": FILTER}],
}  # fmt: skip


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    off = {**OWN, "id": "off[1]", "enabled": False}
    return write_manifest(tmp_path_factory.mktemp("resolved"), OWN, off, *ENTRIES.values())


def listed(manifest, *arguments):
    return measure("--manifest", manifest, "--list", *arguments)


def test_the_list_holds_the_entries_and_what_they_resolve_to(manifest, tmp_path):
    document = listed(manifest, "--experiment", "own")
    assert [entry["id"] for entry in document["experiments"]] == [OWN["id"]]
    (resolved,) = document["resolved"]
    assert resolved["answers_to"] == {"names": ["007_Own", "Own"], "number": 7, "groups": ["all", "Mine"]}
    assert (resolved["size_bytes"], resolved["baseline"]) == (1 << 20, {"size_bytes": 65536})
    assert resolved["axes"] == {"size_bytes": [1 << 16, 1 << 18, 1 << 20]}
    assert resolved["variants"] == [{"name": "7", "axes": {"n": [12]}}]
    sizes = [4096, 4096, 4096, 4096, 1 << 19, 1024, 64, 1000, 1 << 40, "max", "size"]
    assert resolved["charts"][0]["only"]["size_bytes"] == sizes

    execute("--manifest", manifest, "--list", "--experiment", "own", "--output", tmp_path / "list.json")
    assert json.loads((tmp_path / "list.json").read_text()) == document
    before = manifest.read_bytes()
    assert execute("--manifest", manifest, "--list", "--output", manifest).returncode != 0
    assert manifest.read_bytes() == before


def test_the_devices_are_listed_as_json():
    devices = measure("--device-info")["devices"]
    assert [each["index"] for each in devices] == list(range(len(devices)))
    assert sum(each["default"] for each in devices) == 1
    assert {each["type"] for each in devices if "llvmpipe" in each["name"]} == {"cpu"}


def test_progress_is_told_as_json_and_the_window_reads_it():
    done = execute("--experiment", "03", "--variant", "copy,read", "--quick", "--progress-json")
    lines = [line for line in done.stderr.splitlines() if line.startswith("{")]
    assert [json.loads(line)["progress"] for line in lines] == [{"done": done, "total": 2} for done in range(3)]
    job = Job([[sys.executable, "-c", "import sys; print(*sys.argv[1:], sep='\\n')", *lines[:2], "[2/2] a case"]])
    while not job.finished:
        time.sleep(0.01)
    assert (job.progress, job.take_lines()[1:]) == (0.5, ["[2/2] a case"])


def test_names_baselines_and_filters_resolve_alike(manifest):
    def values(axis, written):
        return [axis_value(axis, each) for each in written] if isinstance(written, list) else axis_value(axis, written)

    document = listed(manifest)
    assert len(document["resolved"]) == len(ENTRIES) + 2
    for entry, resolved in zip(document["experiments"], document["resolved"], strict=True):
        assert (answers_to(entry), baseline_of(entry)) == (resolved["answers_to"], resolved["baseline"])
        for key in ("charts", "claims", "portrait", "mistakes"):
            for written, item in zip(entry.get(key, []), resolved.get(key, []), strict=True):
                for name in written.keys() & {"only", "instead"}:
                    assert {axis: values(axis, each) for axis, each in written[name].items()} == item[name]


@pytest.mark.parametrize("selector", ["all", "MINE", "core", "7", "0006", "own", "*scan*", "0?_*", "off[1]", "3,own"])
def test_a_selector_chooses_alike(manifest, selector):
    chosen = choose(load_manifest(manifest).entries, [selector])
    assert [each["id"] for each in chosen] == [
        each["id"] for each in listed(manifest, "--experiment", selector)["resolved"]
    ]


def test_an_older_run_finds_the_baselines_that_a_new_one_names():
    raw = measure("--experiment", "04,06,11", "--quick")
    schema("run").validate(raw)
    run = Run(raw, Path("run.json"))
    assert all("answers_to" in entry for entry in run.entries.values())
    compared = [case for case in run.cases if case.speedup and not case.is_baseline]
    assert len({type(baseline_of(run.entries[case.experiment])) for case in compared}) == 2
    for case in compared:
        assert case.raw["speedup"]["over"]
        assert run.baseline_of(case) is speedup_over(run.entries[case.experiment], case, run.cases_of(case.experiment))

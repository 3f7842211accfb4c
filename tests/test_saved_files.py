"""Runs and manifests as people save them, and as accidents leave them, through the scripts."""

import copy
import json
import os
import random

import pytest

from gpu_memory_layout import artifacts, charts, compare
from gpu_memory_layout.files import SHADERS, InputError
from gpu_memory_layout.gui.catalogue import load_catalogue
from gpu_memory_layout.gui.results import details_of, experiment_results
from gpu_memory_layout.manifest import load_manifest
from gpu_memory_layout.report.page import render
from gpu_memory_layout.report.sections import build_section
from gpu_memory_layout.runs import load_run
from product import CHECKOUT, ENTRIES

STORED = CHECKOUT / "tests" / "stored" / "1"
RUN_TEXT = (STORED / "run.json").read_text("utf-8")
MANIFEST_TEXT = json.dumps({"experiments": [ENTRIES["06_aos_vs_soa"]]}, indent=1)


def understood(path):
    run = load_run(path)
    return run.entries, run.caveats, [case.raw for case in run.cases]


READERS = {
    "run": (RUN_TEXT, understood),
    "manifest": (MANIFEST_TEXT, lambda path: load_manifest(path).entries),
}


def read(folder, kind, saved):
    text, reader = READERS[kind]
    content = saved(text)
    assert content != text
    path = folder / "my filé.json"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return reader(path)


def replaced(old, new):
    return lambda text: text.replace(old, new)


@pytest.mark.parametrize(
    ("kind", "saved"),
    [
        *((kind, lambda text: text.encode("utf-8-sig")) for kind in READERS),
        *((kind, lambda text: text.replace("\n", "\r\n").encode("utf-16")) for kind in READERS),
        *((kind, replaced('"experiments"', '"Experiments"')) for kind in READERS),
        *((kind, replaced('"enabled": true', '"enabled": "True"')) for kind in READERS),
        ("run", replaced('"version": 1', '"Version": "1"')),
        ("run", replaced('"median_ns":935072', '"MEDIAN_NS":"935072"')),
        ("run", replaced('"quick": false', '"quick": "false"')),
        ("run", replaced('"status":"ok"', '"status":"OK"')),
        ("manifest", replaced('"kind": "line"', '"Kind": "Line"')),
    ],
)
def test_what_can_mean_one_thing_reads_as_the_clean_file(tmp_path, kind, saved):
    assert read(tmp_path, kind, saved) == read(tmp_path, kind, str.encode)


@pytest.mark.parametrize(
    ("kind", "saved", "cause"),
    [
        *((kind, lambda text: text[:1000], "it was cut short") for kind in READERS),
        *((kind, lambda text: "", "it is empty") for kind in READERS),
        *((kind, lambda text: text.rstrip()[:-1] + ",}", "remove the comma") for kind in READERS),
        *((kind, lambda text: "[" * 100_000, "nested too deeply") for kind in READERS),
        *((kind, lambda text: text.replace("core", "café").encode("cp1252"), "save it as UTF-8") for kind in READERS),
        *((kind, replaced('"id"', '"ID": "a", "id"'), "the key 'id' is given twice") for kind in READERS),
        *((kind, replaced('"id"', '"id": "a", "id"'), "the key 'id' is given twice") for kind in READERS),
        ("run", replaced('"version": 1', '"version": 2'), "its format is version 2"),
        ("run", replaced('"elapsed_s": 5.443', '"elapsed_s": 5, "x": ' + "[" * 200 + "]" * 200), "100 levels"),
        ("run", replaced('"bytes":2147483648', '"bytes":NaN'), "cases[0].bytes: expected integer, found nan"),
        ("run", replaced('"bytes":2147483648', '"bytes":-4'), "cases[0].bytes: must be at least 0"),
        ("run", replaced('"median_ns":935072', '"median_ns":true'), "cases[0].median_ns: expected number or null"),
        ("run", replaced('"median_ns":935072', '"median_ns":"935,072"'), "found '935,072'"),
        ("run", replaced('"median_ns":935072', '"median_ns":1e-320'), "out of range"),
        ("run", replaced('"median_ns":935072', '"median_ns":null'), "its median_ns or p95_ns is null"),
        ("run", replaced("[934912,936160]", "[936160,934912]"), "runs backwards"),
        ("run", replaced('"flags":[]', '"flags":"noisy"'), "cases[0].flags: expected array"),
        ("run", replaced('"variant":"read"', '"variant":"copy"'), "cases[2]: it holds this case twice"),
        ("manifest", replaced('"charts"', '"chart"'), "unknown key 'chart'; did you mean 'charts'?"),
        ("manifest", replaced('"kind": "line"', '"kind": "pie"'), "experiments[0].charts[0].kind: must be line or"),
    ],
)
def test_the_rest_names_the_file_and_the_cause(tmp_path, kind, saved, cause):
    with pytest.raises(InputError, match=r"my filé\.json: ") as refusal:
        read(tmp_path, kind, saved)
    assert cause in str(refusal.value)


ODD_VALUES = [None, True, 0, -1, 0.5, 1e-50, 1e50, 10**400, float("nan"), "", "12", "max", "\ud800$\0\n", [], {}, [[]]]


def places(node, path=()):
    members = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for key, value in members:
        yield (*path, key), node, key
        yield from places(value, (*path, key))


def mutate(document, dice):
    """Each kind of place is as likely as any other, however many cases and samples there are."""
    kinds = {}
    for path, owner, key in places(document):
        kinds.setdefault(tuple(step for step in path if isinstance(step, str)), []).append((owner, key))
    owner, key = dice.choice(dice.choice(list(kinds.values())))
    if dice.random() < 0.25:
        del owner[key]
    else:
        neighbour = dice.choice(list(owner.values()) if isinstance(owner, dict) else owner)
        owner[key] = copy.deepcopy(dice.choice([*ODD_VALUES, neighbour, neighbour, neighbour]))


def through_every_script(folder, clean, run):
    compare.main([str(clean), str(run), "--format", "markdown"])
    entries = load_run(run).entries.values()
    as_written = [{key: value for key, value in entry.items() if key != "answers_to"} for entry in entries]
    (folder / "manifest.json").write_text(json.dumps({"experiments": as_written}))
    artifacts.main([f"--run={run}", f"--root={folder}", f"--manifest={folder / 'manifest.json'}"])
    catalogue = load_catalogue(folder / "manifest.json")
    (experiment,) = catalogue.experiments
    results = experiment_results(catalogue, experiment, folder)
    assert results.runs
    details_of(results, results.runs[0][1])
    assert render([build_section(experiment.entry, [folder], [SHADERS])]).encode()


@pytest.mark.parametrize("number", ["01", "06", "11", "25", "45", "52", "53"])
def test_a_mutated_run_is_used_or_refused_with_its_name(tmp_path, monkeypatch, number):
    """GML_MUTATIONS sets how many to try. Drawing takes longest, so only some of them are drawn."""
    clean = min((CHECKOUT / "experiments").glob(f"{number}_*/runs/nvidia*/*.json"))
    run = tmp_path / clean.parents[2].name / "runs" / "mutated.json"
    run.parent.mkdir(parents=True)
    draw, refused, count = charts._picture, 0, int(os.environ.get("GML_MUTATIONS", "40"))
    for seed in range(count):
        document = json.loads(clean.read_bytes())
        del document["cases"][24:]
        mutate(document, random.Random(f"{number} {seed}"))
        run.write_text(json.dumps(document))
        monkeypatch.setattr(charts, "_picture", draw if seed % 10 == 0 else lambda *_: bytes(24))
        try:
            through_every_script(tmp_path, clean, run)
        except InputError as error:
            assert str(run) in str(error)
            refused += 1
    assert 0 < refused < count

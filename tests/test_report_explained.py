"""Explanations in the report: pictures of requests whose answers are known, and the page from a real run."""

import json
from collections import Counter

import pytest

from gpu_memory_layout.report.explained import MOST_CASES, explained_runs
from gpu_memory_layout.request_picture import WIDTH, picture_of
from gpu_memory_layout.runs import load_run
from product import measure, write_manifest
from shader_cases import BUFFERS, floats, source
from test_report import report

GPU = {"banks": 32, "sector_bytes": 32}
MARKUP = "<blink>{{ 1 }}&amp;"


def picture(addresses, space="global", access="load", size=4):
    sample = {"bytes": size, "cost": 2, "ideal_cost": 1, "addresses": list(addresses)}
    return picture_of({"space": space, "access": access, "sample": sample}, GPU)


def kinds(drawn):
    return Counter(box[0] for box in drawn.boxes)


def test_a_picture_shows_the_used_part_of_each_sector():
    drawn = picture([8, 12, None, 48])
    assert kinds(drawn) == {"lane": 3, "idle": 1, "sector": 2, "used": 2}
    used = [(x / WIDTH * 64, width / WIDTH * 64) for kind, x, _, width, _ in drawn.boxes if kind == "used"]
    assert used == [(8, 8), (48, 4)]
    assert [(lane / WIDTH * 4, place / WIDTH * 64) for lane, place in drawn.links] == [(0.5, 10), (1.5, 14), (3.5, 50)]
    assert "12 of 64" in drawn.caption
    assert picture([None, None]) is None


def test_a_picture_stacks_the_words_that_meet_in_a_bank():
    assert kinds(picture(range(0, 256, 8), "shared")) == {"lane": 32, "bank": 32, "word": 16, "word waiting": 16}
    assert kinds(picture([4] * 32, "shared"))["word waiting"] == 0, "a load is broadcast"
    assert kinds(picture([4] * 32, "shared", "atomic"))["word waiting"] == 31


@pytest.fixture(scope="module")
def explained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explained")
    shader = source(f"z[i] = x[STEP * i]; // {MARKUP}\f\nz[i + 256] = x[i + 256];", BUFFERS)
    (folder / "a.comp").write_bytes(shader.replace("\n", "\r\n").encode())
    buffers = [floats("x", 8192, init="random"), floats("z", 512, output=True, check=False)]
    variants = [{"name": MARKUP, "shader": "a.comp", "axes": {"STEP": [1, 32]}}]
    entry = {"id": "mine", "workload": "custom", "threads": 256, "buffers": buffers, "variants": variants}
    return measure("--manifest", write_manifest(folder, entry, shader_dir=folder), "--quick", "--explain")


def store(folder, run, name="run.json"):
    path = folder / "mine" / "runs" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(run), "utf-8")
    return path


def test_costs_stand_beside_their_lines(tmp_path, explained):
    (run,) = explained_runs("mine", [load_run(store(tmp_path, explained))])
    assert [row[3] for row in run.table[1]] == ["1.00×", "2.75×"]  # (32 + 3 * 4) / (4 * 4)
    worst, good = (case.listings["a.comp"] for case in run.cases)
    beside = {line.text.split(";")[0].strip(): [site["cost"] for site, _ in line.sites] for line in worst if line.sites}
    assert beside == {"z[i] = x[STEP * i]": [256, 32], "z[i + 256] = x[i + 256]": [32, 32]}
    assert [sum(bool(drawn) for line in lines for _, drawn in line.sites) for lines in (worst, good)] == [1, 0]


def test_the_page_keeps_an_explanation_past_a_newer_run_and_text_as_text(tmp_path, explained):
    run = json.loads(json.dumps(explained))
    newer = {**run, "started_utc": "2999-01-01T00:00:00Z"}
    newer["cases"] = [{key: value for key, value in case.items() if key != "explain"} for case in run["cases"]]
    explanation = run["cases"][1]["explain"]
    explanation["sites"][0].update(resource=MARKUP, pattern=MARKUP, advice=MARKUP)
    explanation["findings"] = [{"kind": "race", "file": "a.comp", "line": 3, "text": f"found {MARKUP}"}]
    explanation["not_counted"] = [{"file": None, "line": 0, "what": MARKUP}]
    store(tmp_path, run)
    store(tmp_path, newer, "newer.json")
    page = report(tmp_path, "--root", tmp_path)
    text = " ".join(page.texts["experiment-mine"].split())
    assert f"// {MARKUP} load {MARKUP}: 32 sectors (ideal 4), 8 requests" in text
    assert f"race a.comp:3 found {MARKUP}" in text
    assert f"Not counted: {MARKUP}" in text
    assert "STEP = 1: no counted access is costly" in text
    tags = Counter(tag for place, tag, _ in page.elements if place == "experiment-mine" or tag == "blink")
    assert (tags["svg"], tags["blink"]) == (1, 0)


def test_long_sources_missing_sources_and_many_cases(tmp_path, explained):
    run = json.loads(json.dumps(explained))
    good, bad = run["cases"]
    for site, line in zip(bad["explain"]["sites"], (500, 500, 2, 0), strict=True):
        site.update(line=line, instruction=96)
    bad["explain"]["sources"]["a.comp"] = "\n".join(f"line {number}" for number in range(1, 1000))
    del good["explain"]["sources"]
    run["cases"] = [{**bad, "params": {**bad["params"], "STEP": step}} for step in range(20)]
    run["cases"].append({**good, "variant": "other"})
    (shown,) = explained_runs("mine", [load_run(store(tmp_path, run))])
    assert (len(shown.table[1]), len(shown.cases)) == (21, MOST_CASES)
    long, bare = (shown.cases[index].listings["a.comp"] for index in (0, -1))
    assert [line.number for line in long] == [*range(1, 8), *range(495, 506), 0]
    assert [line.text for line in long if line.follows_a_gap or not line.number] == ["line 495", "instruction 96"]
    assert [len(line.sites) for line in bare] == [2, 2]
    assert "z[i + 256] = x[i + 256]" in bare[1].text


def test_a_damaged_explanation_is_named(tmp_path, explained):
    run = json.loads(json.dumps(explained))
    run["cases"][1]["explain"]["sites"][0]["sample"]["addresses"][0] = "first"
    with pytest.raises(Exception, match=r"cases\[1\].explain.sites\[0\].sample.addresses\[0\]: expected"):
        load_run(store(tmp_path, run))

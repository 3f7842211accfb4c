"""From a command to archived runs, tables and charts."""

import csv
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from gpu_memory_layout.answers import statements, title_of
from gpu_memory_layout.archive import archive
from gpu_memory_layout.pages import index_page, plan_page
from gpu_memory_layout.plot import build_plot
from gpu_memory_layout.runs import archived_runs, runs_to_show
from product import CHECKOUT, ENTRIES, LAVAPIPE, PRODUCT, schema, script

AOS = "06_aos_vs_soa"


def collect(root, *arguments, status=0, binary=PRODUCT):
    done = script("run_experiment_data_collection", "--binary", binary, "--root", root, *LAVAPIPE, *arguments)
    assert done.returncode == status, done.stderr
    return done


def generate(root, *arguments, status=0):
    done = script("generate_experiment_artifacts", "--root", root, *arguments)
    assert done.returncode == status, done.stderr
    return done


def rows(folder):
    with (folder / "results" / "cases.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def reference(tmp_path):
    """A root with the bundled run of 06, and that run."""
    (h100,) = (CHECKOUT / "experiments" / AOS / "runs").glob("nvidia-h100*")
    shutil.copytree(h100, tmp_path / AOS / "runs" / h100.name)
    return json.loads(min((tmp_path / AOS / "runs").glob("nvidia-h100*/*.json")).read_text())


def add_run(root, name, run, encoding="utf-8", **changes):
    (root / AOS / "runs" / name).write_text(json.dumps({**run, **changes}), encoding)


def test_a_run_is_split_by_experiment_and_never_overwritten(tmp_path):
    done = collect(tmp_path, "--experiment", "03,06", "--iterations", 5, "--warmup", 2, "--label", "mine")
    paths = sorted(tmp_path.glob("*/runs/llvmpipe*/*Z_mine.json"))
    assert done.stdout.split() == [str(path) for path in paths]
    assert [path.parents[2].name for path in paths] == ["03_memory_copy_baseline", AOS]
    run = json.loads(paths[1].read_text())
    schema("run").validate(run)
    assert run["experiments"] == [ENTRIES[AOS]]
    assert {(case["experiment"], len(case["samples_ns"])) for case in run["cases"]} == {(AOS, 5)}

    before = paths[1].read_bytes()
    rivals = [tmp_path / f"rival{index}.json" for index in range(16)]
    for index, rival in enumerate(rivals):
        rival.write_text(json.dumps({**run, "elapsed_s": index}))
    with ThreadPoolExecutor(len(rivals)) as pool:
        stored = list(pool.map(lambda rival: archive(rival, tmp_path, "mine")[0], rivals))
    assert [json.loads(path.read_text())["elapsed_s"] for path in stored] == list(range(len(rivals)))
    assert set(paths[1].parent.iterdir()) == {paths[1], *stored}
    assert paths[1].read_bytes() == before


def test_a_run_that_goes_to_a_device_is_archived_too(tmp_path):
    done = collect(tmp_path, "--experiment", "03", "--quick", "--output", "/dev/stdout")
    assert '"gpu-memory-layout-run"' in done.stdout
    assert len(list(tmp_path.glob("03*/runs/*/*.json"))) == 1


def test_bad_usage_passes_through_and_leaves_nothing(tmp_path):
    assert "did you mean" in collect(tmp_path, "--experiment", "aos_vs_sao", status=2).stderr
    assert "did you mean '06_aos_vs_soa'" in generate(tmp_path, "--experiment", "aos_vs_sao", status=2).stderr
    assert "has no run of 06_aos_vs_soa" in generate(tmp_path, "--experiment", "6", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_an_old_binary_is_warned_of(tmp_path):
    old = shutil.copy(PRODUCT, tmp_path)
    assert "older than" not in collect(tmp_path, "--version", binary=old).stderr
    os.utime(old, (0, 0))
    assert "is older than" in collect(tmp_path, "--version", binary=old).stderr


def test_gpus_share_a_chart_and_a_cpu_device_has_its_own(tmp_path, reference):
    generate(tmp_path, "--experiment", AOS)
    chart = tmp_path / AOS / "results" / "fields_used.png"
    alone = chart.read_bytes()
    collect(tmp_path, "--experiment", AOS, "--quick")
    generate(tmp_path, "--experiment", AOS)
    assert chart.read_bytes() == alone
    assert len(list(chart.parent.glob("fields_used.llvmpipe*.png"))) == 1
    page = (tmp_path / AOS / "results.md").read_text()
    assert "not a GPU's" in page
    assert "This run is quick" in page

    add_run(tmp_path, "other.json", reference, device={**reference["device"], "name": "Other GPU"})
    generate(tmp_path, "--experiment", AOS)
    assert chart.read_bytes() != alone
    assert len({row["device"] for row in rows(tmp_path / AOS)}) == 3


def test_regenerating_touches_no_file_and_gives_the_same_bytes(tmp_path, reference):
    def files():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in tmp_path.rglob("*") if path.is_file()}

    generate(tmp_path, "--experiment", AOS)
    before = files()
    generate(tmp_path, "--experiment", AOS)
    assert files() == before
    shutil.rmtree(tmp_path / AOS / "results")
    generate(tmp_path, "--experiment", AOS)
    assert all(path.read_bytes() == content for path, (content, _) in before.items())


def test_the_csv_has_a_row_for_each_case_and_documented_columns(tmp_path, reference):
    generate(tmp_path, "--experiment", AOS)
    found = rows(tmp_path / AOS)
    assert [float(row["gb_per_s"]) for row in found] == pytest.approx(
        [c["bytes"] / c["median_ns"] for c in reference["cases"]]
    )
    manual = (CHECKOUT / "docs" / "formats.md").read_text()
    assert [name for name in found[0] if f"`{name.split('.')[0]}" not in manual] == []


def test_the_newest_run_without_a_caveat_is_shown_and_damaged_ones_are_named(tmp_path, reference):
    add_run(tmp_path, "newer.json", reference, "utf-16", started_utc="2030-01-01T00:00:00Z")
    add_run(tmp_path, "cut.json", reference, "utf-8-sig", started_utc="2031-01-01T00:00:00Z", complete=False)
    add_run(tmp_path, "future.json", reference, version=2)
    add_run(tmp_path, "damaged.json", reference, cases=[{}])
    warnings = generate(tmp_path, "--experiment", AOS).stderr
    assert "future.json: its format is version 2" in warnings
    assert "damaged.json: the run is damaged" in warnings
    assert {row["started_utc"] for row in rows(tmp_path / AOS)} == {"2030-01-01T00:00:00Z"}
    generate(tmp_path, "--experiment", AOS, "--run", tmp_path / AOS / "runs" / "cut.json")
    assert "This run is incomplete" in (tmp_path / AOS / "results.md").read_text()


@pytest.mark.parametrize("experiment", ENTRIES)
def test_the_committed_plan_follows_from_the_manifest(experiment):
    assert (CHECKOUT / "experiments" / experiment / "plan.md").read_text("utf-8") == plan_page(ENTRIES[experiment])


@pytest.mark.parametrize("gpu", ["H100", "H200"])
@pytest.mark.parametrize("experiment", list(ENTRIES)[:59])  # whoever adds one may have neither GPU
def test_a_clean_run_of_each_gpu_is_committed(experiment, gpu):
    folder = CHECKOUT / "experiments" / experiment
    entry = ENTRIES[experiment]
    runs = [
        run for run in archived_runs(folder) if gpu in run.device and run.raw["settings"]["full"] and not run.caveats
    ]
    run = max(runs, key=lambda run: run.started)
    schema("run").validate(run.raw)
    assert not [case.raw for case in run.cases if case.status == "failed" or "faster_than_memory" in case.flags]
    assert {case.variant for case in run.cases} == {variant["name"] for variant in entry["variants"]}
    assert all(title_of(build_plot(entry, chart, [run])) for chart in entry["charts"])


@pytest.mark.parametrize("experiment", ENTRIES)
def test_each_chart_has_an_answer_whose_cases_every_bundled_gpu_measured(experiment):
    entry = ENTRIES[experiment]
    runs = [run for run in runs_to_show(archived_runs(CHECKOUT / "experiments" / experiment)) if not run.on_cpu]
    for chart in entry["charts"]:
        assert "answer" in chart or chart.get("analysis") in ("plateau", "steps", "caches"), chart["name"]
        for run in runs:
            plot = build_plot(entry, chart, [run])
            assert [clause for clause in chart.get("answer", []) if not statements(plot, clause)] == [], run.device


def test_the_index_follows_from_the_manifest():
    assert (CHECKOUT / "experiments" / "README.md").read_text("utf-8") == index_page(list(ENTRIES.values()))

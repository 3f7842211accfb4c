"""A table shows the quantity under study, and a share of the ceiling only where that ceiling binds."""

import json
import re
from pathlib import Path

import pytest

from gpu_memory_layout.quantities import format_time
from gpu_memory_layout.runs import Run
from gpu_memory_layout.tables import readable_table
from gpu_memory_layout.unresolved import is_bound
from product import ENTRIES, execute, measure, write_manifest

COPY = {"id": "copy", "workload": "stream", "variants": [{"name": "copy", "defines": {"operation": "copy"}}]}


def both_tables(folder, experiment, *arguments):
    """The run, the executable's headings, and the scripts' columns."""
    done = execute("--experiment", experiment, *arguments, "--output", folder / "run.json")
    assert done.returncode == 0, done.stderr
    run = Run(json.loads((folder / "run.json").read_text()), Path())
    (entry,) = run.entries.values()
    headings, rows = readable_table(entry, run.cases)
    printed = next(line for line in done.stdout.splitlines() if line.lstrip().startswith("variant"))
    return run, re.split(r" {2,}", printed.strip()), dict(zip(headings, zip(*rows, strict=True), strict=True))


def test_latency_stands_before_the_times_and_rates_are_hidden(tmp_path):
    run, printed, columns = both_tables(tmp_path, "52", "--quick")
    for headings in (printed, list(columns)):
        assert headings.index("latency") + 1 == headings.index("median")
        assert not {"GB/s", "ceiling"} & set(headings)
    assert columns["latency"] == tuple(format_time(case.time.value / case.items) for case in run.cases)


def test_a_metric_gets_its_heading(tmp_path):
    run, printed, columns = both_tables(tmp_path, "29", "--quick")
    assert "conflict degree" in printed
    assert columns["conflict degree"] == tuple(f"{case.metrics['conflict_degree']:g}" for case in run.cases)


@pytest.mark.parametrize(
    ("cache", "table", "shown"), [("cold", {}, True), ("warm", {}, False), ("cold", {"hide": ["Ceiling_Share"]}, False)]
)
def test_a_share_of_the_memory_is_not_given_for_what_the_cache_holds(tmp_path, cache, table, shown):
    manifest = write_manifest(tmp_path, {**COPY, "table": table})
    options = ["--manifest", manifest, "--size", "16K", "--cache", cache, "--iterations", 1]
    _, printed, columns = both_tables(tmp_path, "copy", *options)
    assert ("ceiling" in printed, "ceiling" in columns, "GB/s" in printed) == (shown, shown, True)


def test_reuse_and_the_bus_unbind_the_ceiling_in_old_runs_too():
    cases = [
        c for c in measure("--experiment", "03,14,50", "--quick", "--cache", "cold")["cases"] if c["status"] == "ok"
    ]
    assert {(case["experiment"][:2], case["ceiling_binds"]) for case in cases} == {
        ("03", True),
        ("14", False),
        ("50", False),
    }
    assert [is_bound(case) for case in cases] == [case["ceiling_binds"] for case in cases]


def test_the_arithmetic_ceiling_binds_only_beyond_the_ridge():
    run = measure("--experiment", "53", "--quick", "--cache", "cold")
    ridge = run["ceilings"]["fp32_gflop_per_s"] / run["ceilings"]["read_gb_per_s"]
    assert [case["ceiling_binds"] for case in run["cases"]] == [c["flops"] / c["bytes"] >= ridge for c in run["cases"]]


def test_the_experiments_about_another_quantity_show_it():
    shown = {name[:2]: list(entry.get("table", {}).get("show", {})) for name, entry in ENTRIES.items()}
    assert (shown["18"], shown["41"][0], shown["52"]) == (["registers"], "workgroups_per_unit", ["ns_per_item"])

"""Tuned kernels fit the device: spills, the race among candidates and its cache, real subgroups, fallbacks."""

import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from gpu_memory_layout import runs, tables
from product import CHECKOUT, ENTRIES, execute, measure, schema, write_manifest

SCAN, COMPACTION, SORT, PRODUCT = "31_subgroup_scan", "32_subgroup_compaction", "34_radix_sort", "47_matrix_multiply"
SINGLE_PASS = {"scan/single_pass.comp", "compact/single_pass.comp", "sort/sweep.comp"}
ONCE = ("--iterations", 1, "--warmup", 0)


def tuned(experiment, size="64K", **axes):
    """Only the experiment's tuned variant, at one point."""
    entry = ENTRIES[experiment]
    variant = next(variant for variant in entry["variants"] if variant["name"] == "tuned")
    axes = {name: [value] for name, value in axes.items()}
    return {
        "id": experiment,
        "workload": entry["workload"],
        "size": size,
        "quick_size": size,
        "axes": axes,
        "variants": [variant],
    }


def primitives():
    return tuned(SCAN), tuned(COMPACTION, kept_percent=50), tuned(SORT, PAIRS=1, keys="random")


def cases(folder, *experiments, **options):
    run = measure("--manifest", write_manifest(folder, *experiments), *ONCE, **options)
    schema("run").validate(run)
    assert {case["status"] for case in run["cases"]} == {"ok"}
    return run["cases"]


def shaders_of(found):
    return {dispatch["shader"] for case in found for dispatch in case["dispatches"]}


def spills(case, shader):
    return [sum(each["statistics"].values()) for each in case["dispatches"] if each["shader"] == shader]


# ---- Spills ----


def test_on_intel_each_kernel_gets_lanes_at_which_it_does_not_spill(tmp_path):
    experiments = (*primitives(), tuned(PRODUCT, TYPE="f32", n=68))
    for case in cases(tmp_path, *experiments, sabotage="like_intel"):
        shape = case["shapes"][0]
        assert (shape["subgroup_size"], shape["chosen_by"]) == (8, "order")
        assert set(spills(case, shape["shader"])) == {0}


def test_the_table_names_a_shape_that_is_not_the_first(tmp_path):
    arguments = ("--manifest", write_manifest(tmp_path, tuned(SCAN)), *ONCE)
    assert re.search(r"shape 256,\d+ at 8 lanes", execute(*arguments, sabotage="like_intel").stdout)
    assert "shape" not in execute(*arguments).stdout


def test_on_amd_the_integer_product_gets_a_tiling_that_does_not_spill(tmp_path):
    product = tuned(PRODUCT, TYPE="i32", n=128)
    (free,) = cases(tmp_path, product, sabotage="like_amd")
    (fitted,) = cases(tmp_path, product, sabotage="like_amd", GML_SPILLING_THREADS="128")
    assert free["dispatches"][0]["workgroup"][0] == 128
    assert fitted["shapes"][0]["candidate"] > 0
    assert spills(fitted, "matrix/multiply_tuned.comp") == [0]


def test_on_amd_the_sort_leaves_shared_memory_for_a_second_workgroup(tmp_path):
    (case,) = cases(tmp_path, tuned(SORT, "9M", PAIRS=1, keys="sorted"), sabotage="like_amd", lanes=16)
    sweeps = [each["shared_bytes"] for each in case["dispatches"] if each["shader"] == "sort/sweep.comp"]
    assert 0 < max(sweeps) <= 40 * 1024


def test_on_nvidia_local_memory_does_not_displace_the_first_candidate(tmp_path):
    (case,) = cases(tmp_path, tuned(SCAN), sabotage="like_nvidia", GML_SPILLING_THREADS="256")
    assert (case["shapes"][0]["candidate"], spills(case, "scan/single_pass.comp")) == (0, [288])


def test_a_kernel_still_runs_when_every_candidate_spills(tmp_path):
    (case,) = cases(tmp_path, tuned(SCAN), sabotage="like_amd,guaranteed_limits", GML_SPILLING_THREADS="128")
    assert spills(case, "scan/single_pass.comp") == [288]


def test_an_axis_that_names_the_shape_stands_even_if_it_spills(tmp_path):
    (case,) = cases(tmp_path, tuned(SCAN, WORKGROUP=64), sabotage="like_amd", GML_SPILLING_THREADS="64")
    assert "shapes" not in case
    assert spills(case, "scan/single_pass.comp") == [288]


def test_an_axis_pins_the_lanes(tmp_path):
    experiments = tuned(SCAN, SUBGROUP_LANES=8), tuned(SORT, PAIRS=0, keys="random", SUBGROUP_LANES=8)
    scan, sort = cases(tmp_path, *experiments, sabotage="like_intel")
    assert (spills(scan, "scan/single_pass.comp"), spills(sort, "sort/sweep.comp")) == ([0], [0])


# ---- The race, and its cache ----


class Device:
    """A simulated GPU with a cache folder of its own."""

    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache" / "shapes.txt"

    def run(self, times, *more, experiment=None, sabotage="", **variables):
        manifest = write_manifest(self.folder, experiment or tuned(SCAN, "2M"))
        return self.run_manifest(manifest, times, *more, sabotage=sabotage, **variables)

    def run_manifest(self, manifest, times, *more, sabotage="", **variables):
        variables = {"GML_CACHE_DIR": str(self.cache.parent), "GML_SHAPE_MS": times, **variables}
        arguments = ("--manifest", manifest, *ONCE, "--clock-guard", "on", "--verbose-progress", *more)
        self.done = execute(*arguments, "--output", "-", sabotage=f"timed_shapes,{sabotage}", **variables)
        return self.done

    def choice(self, times, *more, **options):
        done = self.run(times, *more, **options)
        assert done.returncode == 0, done.stderr
        shape = json.loads(done.stdout)["cases"][0]["shapes"][0]
        return shape["candidate"], shape["chosen_by"]


@pytest.fixture
def device(tmp_path):
    return Device(tmp_path)


def test_a_clear_winner_is_taken_and_remembered_for_its_device(device):
    assert device.choice("1 0.9 0.5 0.8") == (2, "timing")
    assert device.choice("1 0.1 1 1") == (2, "earlier timing")
    assert device.choice("1 0.1 1 1", sabotage="like_amd") == (1, "timing")


def test_a_narrow_lead_does_not_displace_the_first(device):
    assert device.choice("1 0.98 0.99 1") == (0, "timing")


def test_only_a_verified_candidate_can_win(device):
    assert device.choice("1 -0.1 0.9 1") == (2, "timing")
    assert "warning: scan/single_pass.comp is not used with 256,16 at 8 lanes" in device.done.stderr


def test_a_candidate_that_loses_the_device_is_not_tried_again(device):
    assert device.choice("1 inf 1 1", sabotage="lose_by_axis") == (0, "timing")
    assert device.choice("1 inf 1 1") == (0, "earlier timing")


def test_a_wrong_first_candidate_is_reported_and_not_hidden(device):
    done = device.run("-1 0.5 0.5 0.5")
    assert (done.returncode, json.loads(done.stdout)["cases"][0]["status"]) == (1, "failed")
    assert not device.cache.exists()


def test_a_candidate_that_spills_cannot_win(device):
    assert device.choice("1 0.9 0.1 1", sabotage="like_amd", GML_SPILLING_THREADS="512") == (1, "timing")


def test_the_race_keeps_to_its_budget(device):
    assert device.choice("12 11 11 1") == (1, "timing")
    assert float(re.search(r"choosing took ([\d.]+) ms", device.done.stderr)[1]) <= 100


def test_a_race_with_no_time_for_a_second_candidate_settles_nothing(device):
    assert device.choice("500 1") == (0, "order")
    assert "choosing took 0" in device.done.stderr
    assert not device.cache.exists()


def test_a_slow_device_races_on_less_data(device):
    assert device.choice("3 3 3 1", experiment=tuned(SCAN, "16M")) == (3, "timing")


def test_small_data_is_not_timed(device):
    assert device.choice("1 0.1", experiment=tuned(SCAN, "1M")) == (0, "order")
    assert not device.cache.exists()


def test_a_primitive_inside_another_case_gets_the_same_choice(device):
    device.choice("1 0.5")
    inside = tuned(COMPACTION, "2M", kept_percent=50)
    inside["variants"] = [{"name": "three_passes", "defines": {"method": "flag_scan_scatter"}}]
    assert device.choice("1 1 0.1", experiment=inside) == (1, "earlier timing")


def test_a_changed_shader_is_timed_anew(device):
    shaders = shutil.copytree(CHECKOUT / "shaders", device.folder / "shaders")
    device.choice("1 0.5")
    manifest = write_manifest(device.folder, tuned(SCAN, "2M"), shader_dir=shaders)
    assert '"earlier timing"' in device.run_manifest(manifest, "1 0.5").stdout
    path = shaders / "scan" / "single_pass.comp"
    path.write_text(path.read_text().replace("v.x + v.y + v.z + v.w", "v.w + v.z + v.y + v.x"))
    assert '"timing"' in device.run_manifest(manifest, "1 0.5").stdout


def test_a_damaged_cache_costs_one_race_and_stays_bounded(device):
    device.choice("1 0.5")
    key = device.cache.read_bytes()[:16]
    others = b"".join(b"%016x %016x\n" % (i, i) for i in range(2000))
    device.cache.write_bytes(b"\0\xff junk\n\n" + others + key + b" 0123456789abcdef\n" + key)
    assert device.choice("1 1 0.5") == (2, "timing")
    assert len(device.cache.read_text().splitlines()) == 1024
    assert device.choice("1 0.5") == (2, "earlier timing")


def test_a_cache_that_cannot_be_written_stops_nothing(device):
    device.cache.parent.write_text("a file where the folder would be")
    assert device.choice("1 0.5") == (1, "timing")


def test_two_processes_leave_a_whole_cache(device):
    manifest = write_manifest(device.folder, tuned(SCAN, "2M"))
    with ThreadPoolExecutor() as pool:
        both = list(pool.map(lambda _: device.run_manifest(manifest, "1 0.5"), range(2)))
    assert [done.returncode for done in both] == [0, 0]
    assert list(device.cache.parent.iterdir()) == [device.cache]
    assert device.choice("1 1 0.5") == (1, "earlier timing")


# ---- Subgroups that cannot be pinned ----


def test_on_apple_the_lanes_are_counted_and_the_single_pass_kernels_run(tmp_path):
    run = measure("--manifest", write_manifest(tmp_path, *primitives()), *ONCE, sabotage="like_apple", lanes=16)
    assert (run["device"]["subgroup_size"], run["device"]["subgroup_size_was_measured"]) == (16, True)
    assert [(case["status"], case["check"], case.get("fallback")) for case in run["cases"]] == [
        ("ok", "exact", None)
    ] * 3
    assert shaders_of(run["cases"]) >= SINGLE_PASS


def test_lanes_that_do_not_add_up_are_not_believed_and_the_fallbacks_are_named(tmp_path):
    sabotage = "like_apple,false_lane_count"
    found = cases(tmp_path, *primitives(), sabotage=sabotage)
    assert not shaders_of(found) & SINGLE_PASS
    assert [case["fallback"].split(",")[0] for case in found] == [
        "reduce-then-scan",
        "flag-scan-scatter",
        "multi-pass sort",
    ]
    table = execute("--manifest", write_manifest(tmp_path, tuned(SCAN)), *ONCE, sabotage=sabotage).stdout
    assert "fallback: reduce-then-scan" in table


def test_the_scripts_tables_name_a_fallback(tmp_path):
    path = tmp_path / "run.json"
    execute("--manifest", write_manifest(tmp_path, tuned(SCAN)), *ONCE, "--output", path, sabotage="no_features")
    run = runs.load_run(path)
    _, (row,) = tables.readable_table({}, run.cases_of(SCAN))
    assert row[-1].endswith("fallback: reduce-then-scan")
    assert b",reduce-then-scan," in tables.to_csv([run], SCAN)

"""Machines that cannot be tried here: a slow GPU under a watchdog, MoltenVK, several queues, little memory."""

import json
import re

import pytest

from product import CHECKOUT, execute, measure, schema, write_manifest

WORDS = ("--experiment", "03", "--variant", "word_per_thread,copy", "--size", "1M")  # 1024 and 256 workgroups
PRETEND_GPU = ("--device", "Pretend", "--clock-guard", "off")


def on_a_slow_gpu(group_ms, *arguments, more=""):
    """The cases by variant, and the workgroups of each submission."""
    sabotage = f"slow_gpu,no_common_clock,{more}"
    done = execute("--iterations", 1, *arguments, "--output", "-", sabotage=sabotage, GML_GROUP_MS=str(group_ms))
    run = json.loads(done.stdout)
    schema("run").validate(run)
    groups = [int(count) for count in re.findall(r"submission: (\d+) groups", done.stderr)]
    return {case["variant"]: case for case in run["cases"]}, groups


def test_without_a_limit_the_watchdog_strikes():
    cases, _ = on_a_slow_gpu(3, *WORDS, "--submission-limit", 0)
    assert "the device was lost" in cases["word_per_thread"]["reason"]


@pytest.mark.parametrize("more", ["", "guaranteed_limits,narrow_grid"])
def test_a_dispatch_past_the_limit_is_skipped_and_the_others_are_timed_whole(more):
    cases, groups = on_a_slow_gpu(1.5, *WORDS, "--submission-limit", 1000, more=more)
    slow, quick = cases["word_per_thread"], cases["copy"]
    assert (slow["status"], slow["median_ns"]) == ("skipped", None)
    assert re.search(r"would take about (1.536|3.087) s, which is past the limit of 1.000 s", slow["reason"])
    x, y, _ = quick["dispatches"][0]["grid"]
    assert quick["samples_ns"] == [x * y * 1.5e6]
    assert groups[0] == 16
    assert max(groups) * 1.5 <= 1000


def test_a_gpu_has_the_limit_by_default_and_a_cpu_device_has_none():
    cases, _ = on_a_slow_gpu(1.5, *WORDS, *PRETEND_GPU, more="gpu_after_cpu,small_budget")
    assert "past the limit of 1.000 s" in cases["word_per_thread"]["reason"]
    cases, _ = on_a_slow_gpu(1, *WORDS)
    assert cases["word_per_thread"]["median_ns"] == 1024e6


def test_samples_share_a_submission_only_up_to_100_ms():
    cases, groups = on_a_slow_gpu(0.125, *WORDS, "--submission-limit", 1000, "--iterations", 9)
    assert cases["copy"]["samples_ns"] == [32e6] * 9
    assert max(groups) == 1024  # one sample of 128 ms, or three of 32 ms


def test_a_long_case_is_cut_at_its_barriers_and_nowhere_else(tmp_path):
    defines = {"operation": "write", "launch": "direct", "dispatches": 64}
    variants = [
        {"name": order, "shader": "dispatches/write.comp", "defines": {**defines, "order": order}}
        for order in ("barriers", "no_barriers")
    ]
    manifest = write_manifest(tmp_path, {"id": "long", "workload": "dispatches", "variants": variants})
    cases, groups = on_a_slow_gpu(3, "--manifest", manifest, "--size", "1M", "--submission-limit", 1000)
    assert (cases["barriers"]["status"], cases["barriers"]["timer"]) == ("ok", "host")
    assert max(groups) == 32  # 96 ms
    assert "past the limit" in cases["no_barriers"]["reason"]


def users_manifest(folder, body):
    """`body` must come to the same as the baseline, which stores each thread's index."""
    for name, code in (("plain", ""), ("tried", body)):
        (folder / f"{name}.comp").write_text(
            "#version 450\nlayout(local_size_x = 1) in;\nlayout(binding = 0) buffer Words { uint words[]; };\n"
            f"void main() {{ uint i = gl_GlobalInvocationID.x, value = i; {code} words[i] = value; }}\n"
        )
    entry = {
        "id": "mine",
        "workload": "custom",
        "buffers": [{"name": "words", "type": "u32", "count": 9000, "output": True}],
        "variants": [{"name": name, "shader": f"{name}.comp", "threads": 9000} for name in ("plain", "tried")],
    }
    return write_manifest(folder, entry, shader_dir=folder)


@pytest.mark.parametrize(
    ("body", "first_slice"),
    [("", 16), ("value += gl_NumWorkGroups.x - 9000;", 9000), ("atomicAnd(words[i], 0);", 8192)],
)
def test_a_users_shader_is_sliced_only_where_it_cannot_notice(tmp_path, body, first_slice):
    cases, groups = on_a_slow_gpu(0.001, "--manifest", users_manifest(tmp_path, body), "--submission-limit", 1000)
    assert (cases["tried"]["status"], cases["tried"]["check"]) == ("ok", "baseline")
    assert groups[groups.index(9000) + 1] == first_slice


def test_moltenvk_is_found_and_opened():
    assert measure(*WORDS, "--quick", sabotage="portability")["complete"]


@pytest.mark.parametrize(("experiment", "types"), [("28", {"1"}), ("49", {"0", "1"})])
def test_a_buffer_takes_the_best_memory_type_that_serves_it(experiment, types):
    """49 has images too, which alone may have the first type."""
    done = execute("--experiment", experiment, "--quick", sabotage="lunar_lake")
    assert (done.returncode, " 0 skipped, 0 failed" in done.stderr) == (0, True), done.stderr
    assert set(re.findall(r"allocated: type (\d)", done.stderr)) == types


def test_a_cut_down_amd_chip_has_its_active_compute_units():
    assert measure(*WORDS, "--quick", sabotage="cut_down_amd")["device"]["compute_units"] == 84


def test_a_gpu_is_preferred_to_a_cpu_device_listed_before_it():
    options = (*WORDS, "--quick", "--clock-guard", "off", "--output", "-")
    done = execute(*options, sabotage="gpu_after_cpu,small_budget", device=())
    assert json.loads(done.stdout)["device"]["name"] == "Pretend GPU"
    assert "only a CPU device" not in done.stderr
    assert re.search(
        "only a CPU device was found.*'graphics' capability", execute(*options, device=(), sabotage="-").stderr
    )


def test_default_sizes_follow_the_memory_budget_and_asked_ones_are_held_to_it():
    options = ("--experiment", "03", "--variant", "copy", "--iterations", 1, *PRETEND_GPU)
    (case,) = measure(*options, sabotage="gpu_after_cpu,small_budget")["cases"]
    assert (case["status"], case["params"]["size_bytes"]) == ("ok", 2 * 2**20)
    (case,) = measure(*options, "--size", "8M", sabotage="gpu_after_cpu,small_budget", status=1)["cases"]
    assert "past the budget of 15 MiB" in case["reason"]


def places_of_last_case(*arguments, more=""):
    """Each buffer that it binds, as MiB into an allocation of so many MiB."""
    done = execute(*arguments, "--iterations", 1, "--verbose-progress", sabotage=f"log_places,{more}")
    assert done.returncode == 0, done.stderr
    log = re.split(r"\[\d+/\d+\]", done.stderr)[-1]
    return [(int(at) / 2**20, int(whole) / 2**20) for at, whole in re.findall(r"bound: at (\d+) of (\d+)", log)]


def test_a_cases_buffers_lie_at_the_same_places_whatever_ran_before():
    options = ("--variant", "word_per_thread", "--size", "3M")
    assert places_of_last_case("--experiment", "03", *options) == [(0, 32), (4, 32)]
    assert places_of_last_case("--experiment", "02,03", *options) == [(0, 32), (4, 32)]


def test_the_shared_allocation_gives_way_to_a_case_that_needs_the_memory():
    options = ("--experiment", "03", "--variant", "word_per_thread", *PRETEND_GPU)
    assert (0, 2) in places_of_last_case(*options, "--size", "2M", more="gpu_after_cpu,small_budget")
    assert places_of_last_case(*options, "--size", "7M", more="gpu_after_cpu,small_budget")[:2] == [(0, 7), (0, 7)]


def opened(done):
    return re.findall(r"opened: robust (\d), families (\d)", done.stderr)


def test_robust_buffer_access_is_off_unless_stray_reads_are_allowed():
    assert opened(execute(*WORDS, "--quick", sabotage="log_devices")) == [("0", "1")]
    saxpy = ("--manifest", CHECKOUT / "examples" / "saxpy" / "manifest.json", "--quick")
    assert opened(execute(*saxpy, sabotage="log_devices")) == [("0", "1")]
    assert opened(execute(*saxpy, "--allow-stray-reads", sabotage="log_devices")) == [("0", "1"), ("1", "1")]


def test_the_graphics_queue_is_opened_last_and_only_when_needed():
    assert opened(execute(*WORDS, "--quick", sabotage="three_families,log_devices")) == [("0", "6")]
    done = execute("--experiment", "41,53", "--quick", "--output", "-", sabotage="three_families,log_devices")
    assert opened(done) == [("0", "6"), ("0", "7")]
    assert {case["status"] for case in json.loads(done.stdout)["cases"]} == {"ok"}


@pytest.mark.parametrize(("more", "timer"), [("", "timestamp"), ("no_common_clock", "host")])
def test_variants_on_several_queues_share_a_clock(more, timer):
    options = ("--experiment", "40,44,48,50", "--quick", "--axis", "queue=transfer", "--submission-limit", 100000)
    cases = measure(*options, *PRETEND_GPU, sabotage=f"gpu_after_cpu,small_budget,three_families,{more}")["cases"]
    assert {case["status"] for case in cases} == {"ok"}
    timers = {}
    for case in cases:
        group = case["params"].get("clock") or ("overlap" if case["experiment"].startswith("40") else case["variant"])
        timers.setdefault(group, set()).add(case["timer"])
    assert timers["overlap"] == timers["common"] == timers["chunks_ahead"] == {timer}
    assert (timers["upload"], timers["offloaded"]) == ({"timestamp"}, {"host"})


def test_a_reported_subgroup_size_is_not_believed_unless_it_is_pinned():
    run = measure("--experiment", "30,31,32,34", "--quick", sabotage="false_subgroup_size", lanes=4)
    assert run["device"]["subgroup_size"] == 4
    assert {case["experiment"][:2] for case in run["cases"] if case["status"] == "ok"} == {"30", "31", "32", "34"}


def test_a_loop_that_lavapipe_cuts_short_gives_no_time(tmp_path):
    # After 2^17 steps, the generator's low 17 bits are back where they began.
    body = "if (i == 0) { for (uint k = i; k < 1 << 17; k++) value = value * 5 + 1; value &= (1 << 17) - 1; }"
    _, tried = measure("--manifest", users_manifest(tmp_path, body), "--quick", status=1)["cases"]
    assert (tried["status"], tried["median_ns"]) == ("failed", None)
    shorter = users_manifest(tmp_path, body.replace("17", "15"))
    assert measure("--manifest", shorter, "--quick")["cases"][1]["status"] == "ok"

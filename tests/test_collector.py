"""The collector when it is stopped, killed, short of disk or not alone. Each test waits for an event, never a time."""

import json
import os
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest

from gpu_memory_layout.runs import load_run
from product import CHECKOUT, LAVAPIPE, PRODUCT, environment, script, write_manifest

FIRST = {"id": "first", "workload": "stream", "variants": [{"name": "copy", "defines": {"operation": "copy"}}]}
# Each case is short, and the whole would take many minutes.
ENDLESS = {**FIRST, "id": "endless", "axes": {"a": list(range(100)), "b": list(range(90))}}
SHARED = "Another run of this program used the device"


@contextmanager
def collector(folder, *options, experiments=(FIRST, ENDLESS), binary=PRODUCT, **start):
    """In a process group of its own, which is gone afterwards."""
    command = [sys.executable, CHECKOUT / "scripts" / "run_experiment_data_collection.py", "--binary", binary]
    command += ["--root", folder / "root", "--manifest", write_manifest(folder, *experiments), *LAVAPIPE]
    command += ["--iterations", "50", "--verbose-progress", *options]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    env = environment(TMPDIR=str(folder))
    with subprocess.Popen(command, env=env, start_new_session=True, **pipes, **start) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for_line(process, words):
    assert any(words in line for line in process.stderr), f"it ended without '{words}'"


def archived(folder, experiment):
    return [load_run(path) for path in sorted(folder.glob(f"root/{experiment}/runs/*/*"))]


def generate(folder):
    return script("generate_experiment_artifacts", "--root", folder / "root", "--experiment", "first")


def leftovers(folder):
    return list(folder.glob("root/collecting-*"))


@pytest.mark.parametrize(
    ("send", "number"), [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT), (os.killpg, signal.SIGHUP)]
)
def test_a_request_to_stop_archives_every_finished_case(tmp_path, send, number):
    with collector(tmp_path) as process:
        wait_for_line(process, "[4/9001]")
        send(process.pid, number)
        process.communicate()
    (first,), (endless,) = archived(tmp_path, "first"), archived(tmp_path, "endless")
    assert (process.returncode, leftovers(tmp_path)) == (130, [])
    assert (first.raw["complete"], endless.raw["complete"]) == (True, False)
    assert len(endless.cases) >= 2


def test_a_killed_executable_leaves_its_finished_experiments_archived(tmp_path):
    with collector(tmp_path) as process:
        wait_for_line(process, "[2/9001]")
        psutil.Process(process.pid).children()[0].kill()
        assert "ended by signal 9" in process.communicate()[1]
    assert (process.returncode, leftovers(tmp_path)) == (1, [])
    assert [run.raw["complete"] for run in archived(tmp_path, "first")] == [True]


def test_what_a_killed_collector_left_is_archived_once_its_executable_is_gone_too(tmp_path):
    with collector(tmp_path, "--label", "mine") as process:
        wait_for_line(process, "[2/9001]")
        (executable,) = psutil.Process(process.pid).children()
        process.kill()
        process.wait()
        assert generate(tmp_path).returncode == 2
        executable.kill()
        process.stderr.read()
        while executable.is_running() and executable.status() != psutil.STATUS_ZOMBIE:
            os.sched_yield()
    done = generate(tmp_path)
    assert (done.returncode, "cut short" in done.stderr, leftovers(tmp_path)) == (0, True, [])
    (first,) = archived(tmp_path, "first")
    assert (first.raw["complete"], first.path.name.endswith("Z_mine.json")) == (True, True)


def test_two_collectors_keep_both_runs_and_say_that_the_device_was_shared(tmp_path):
    with collector(tmp_path, "--clock-guard", "on") as one:
        wait_for_line(one, "[2/9001]")
        with collector(tmp_path, "--clock-guard", "on") as other:
            wait_for_line(other, SHARED)
            wait_for_line(one, SHARED)
            one.terminate()
            wait_for_line(other, "[2/9001]")
            other.terminate()
            for process in (one, other):
                process.communicate()
    assert [run.shared_device for run in archived(tmp_path, "first")] == [True, True]
    assert (generate(tmp_path).returncode, leftovers(tmp_path)) == (0, [])
    assert "disturbed" in (tmp_path / "root" / "first" / "results.md").read_text("utf-8")


def wrapped(folder, shell_line):
    wrapper = folder / "wrapper"
    wrapper.write_text(f'#!/bin/sh\n{shell_line}\nexec "{PRODUCT}" "$@"\n')
    wrapper.chmod(0o755)
    return wrapper


# A limit on the size of files stands in for a full disk: a run of FIRST fits, and one of LARGE does not.
LARGE = {**FIRST, "id": "large", "axes": {"a": list(range(30))}}
ROOM = 8192


def test_a_disk_that_fills_under_the_executable_keeps_the_finished_experiments(tmp_path):
    limited = wrapped(tmp_path, f"trap '' XFSZ; ulimit -f {ROOM // 512}; export MESA_SHADER_CACHE_DISABLE=true")
    with collector(tmp_path, experiments=(FIRST, LARGE), binary=limited) as process:
        assert "File too large" in process.communicate()[1]
    assert (process.returncode, leftovers(tmp_path), archived(tmp_path, "large")) == (1, [], [])
    assert [run.raw["complete"] for run in archived(tmp_path, "first")] == [True]


def test_a_disk_that_fills_while_archiving_keeps_the_run_until_there_is_room(tmp_path):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (ROOM, resource.RLIM_INFINITY))

    unlimited = wrapped(tmp_path, "ulimit -f unlimited")
    with collector(tmp_path, experiments=(FIRST, LARGE), binary=unlimited, preexec_fn=fill) as process:
        message = process.communicate()[1].splitlines()[-1]
    (kept,) = tmp_path.glob("root/collecting-*/run.json")
    assert (process.returncode, archived(tmp_path, "large")) == (1, [])
    assert message.startswith(f"error: cannot archive the run, which is kept in {kept}:")
    measured = json.loads(kept.read_bytes())["cases"]

    with collector(tmp_path, experiments=({**FIRST, "id": "later"},)) as process:
        process.communicate()
    (first,), (large,) = archived(tmp_path, "first"), archived(tmp_path, "large")
    assert (first.raw["cases"] + large.raw["cases"], leftovers(tmp_path)) == (measured, [])

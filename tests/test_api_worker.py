"""The engine's process behind the Python API: what it keeps, what it must not, and how it ends."""

import fcntl
import json
import os
import pty
import signal
import subprocess
import sys
import types
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest

import gpu_memory_layout as gml
from api_calls import (
    SCALE,
    X,
    api_environment,
    engine_environment,  # noqa: F401
    engines,
    sabotage,  # noqa: F401
    scaling,
    start_python,
    wait_until,
)
from gpu_memory_layout.api import calls, progress, scratch
from product import PRODUCT, SANITIZED_SABOTEUR

LONG = "axes={'n': list(range(1, 999))}, flops='n'"


def doubles(call=gml.run, x=X, **keys):
    return np.array_equal(call(**scaling(x, **keys)).outputs["y"], 2 * x)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_later_calls_keep_the_process_and_its_ceilings():
    first = gml.measure(**scaling(validation=True))
    (engine,) = engines()
    assert doubles(validation=True)
    assert gml.measure(**scaling(X + 1, validation=True)).runs[0]["ceilings"] == first.runs[0]["ceilings"]
    gml.close()
    assert has_ended(engine)


def test_an_edited_shader_is_never_stale(tmp_path):
    (tmp_path / "main.comp").write_text(
        SCALE.replace("void main", '#include "factor.glsl"\nvoid main').replace("2 *", "FACTOR *")
    )
    (tmp_path / "folder").mkdir()
    included, nearer = tmp_path / "folder" / "factor.glsl", tmp_path / "factor.glsl"

    def factor():
        keys = scaling(source=None, buffers={"x": X, "y": gml.output(like=X)}, include_dirs=[included.parent])
        return gml.run(tmp_path / "main.comp", **keys).outputs["y"][0]

    for value in (2, 3):
        included.write_text(f"#define FACTOR {value}\n")
        os.utime(included, (0, 0))
        assert factor() == value
    for value in (4, 5):
        (tmp_path / f"{value}.glsl").write_text(f"#define FACTOR {value}\n")
        nearer.unlink(missing_ok=True)
        nearer.symlink_to(f"{value}.glsl")
        assert factor() == value


def test_a_hang_raises_and_the_next_call_works():
    assert doubles()
    (engine,) = engines()
    engine.suspend()
    with pytest.raises(gml.Timeout, match="0.3 s"):
        doubles(timeout=0.3)
    assert has_ended(engine)
    assert doubles()


def test_ctrl_c_ends_a_shader_that_does_not():
    endless = SCALE.replace("y[i] = 2 * x[i];", "{ y[i] = 0; for (uint a = 0; a < 60000; a++) y[i] += sin(y[i] + a); }")
    ticks = []

    def interrupt(_done, total):
        ticks.extend([total] * total)
        if len(ticks) > 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gml.measure(**scaling(np.ones(1 << 21, np.float32), source=endless, submission_limit=0, progress=interrupt))
    assert doubles()


def test_a_crash_raises_and_the_next_call_works():
    assert doubles()
    (engine,) = engines()
    engine.suspend()
    with pytest.raises(gml.Error, match="SIGKILL"):
        doubles(gml.measure, progress=lambda *_: has_ended(engine) or engine.kill())
    assert doubles()
    (engine,) = engines()
    engine.kill()
    os.waitid(os.P_PID, engine.pid, os.WEXITED | os.WNOWAIT)
    assert doubles()


@pytest.mark.parametrize("fault", ["lose_device", "hang"])
def test_a_lost_device_raises_and_the_next_call_works(sabotage, fault):  # noqa: F811
    sabotage(fault, GML_NTH="40")
    with pytest.raises(gml.Error, match="lost|did not finish|respond"):
        for _ in range(40):
            assert doubles()
    assert doubles()


def test_an_idle_engine_lets_the_clock_and_the_device_go(sabotage, tmp_path):  # noqa: F811
    sabotage("clock_drop", GML_DROP_READINGS="1000000", TMPDIR=str(tmp_path))
    guarded = {"clock_guard": True, "iterations": 1}
    assert not gml.measure(**scaling(**guarded)).runs[0]["shared_device"]
    (engine,) = engines()
    other = f"print(gml.measure(**scaling(**{guarded})).runs[0]['shared_device'])"
    wait_until(lambda: not any(file.path.endswith(".lock") for file in engine.open_files()))
    wait_until(lambda: engine.cpu_percent(0.2) == 0)
    assert start_python(other, sabotage="clock_drop", TMPDIR=str(tmp_path)).communicate() == ("False\n", "")
    assert doubles(gml.measure, **guarded)
    assert any(file.path.endswith(".lock") for file in engine.open_files())


def test_each_call_has_its_own_conditions(sabotage, tmp_path):  # noqa: F811
    sabotage("clock_drop", GML_DROP_READINGS="1000000", TMPDIR=str(tmp_path))
    keys = scaling(clock_guard=True, iterations=1)
    gml.measure(**keys)
    with next(tmp_path.glob("*.lock")).open() as presence:
        fcntl.lockf(presence, fcntl.LOCK_SH)
        assert gml.measure(**keys).runs[0]["shared_device"]
    assert not gml.measure(**keys).runs[0]["shared_device"]


def test_ctrl_c_stops_the_call_and_saves_the_run(tmp_path):
    code = f"""
def tell(done, total):
    if done == 2:
        print("begun", flush=True)
try:
    gml.measure(**scaling({LONG}, progress=tell, output={str(tmp_path / "run.json")!r}))
except KeyboardInterrupt:
    print("next", gml.run(**scaling()).outputs["y"][0])"""
    with start_python(code) as python:
        assert python.stdout.readline() == "begun\n"
        os.killpg(python.pid, signal.SIGINT)
        output, errors = python.communicate()
    assert (output.splitlines()[-1], errors) == ("next 2.0", "")
    run = json.loads((tmp_path / "run.json").read_bytes())
    assert not run["complete"]
    assert run["cases"]


@pytest.mark.parametrize("same_data", [True, False])
def test_an_interrupted_search_resumes_in_another_process_on_the_same_data(tmp_path, same_data):
    def interrupt(done, _total):
        if done >= 2:
            raise KeyboardInterrupt

    keys = {
        "tune": {"n": list(range(200))},
        "flops": "1 + 0 * n",
        "iterations": 1,
        "output": str(tmp_path / "run.json"),
    }
    with pytest.raises(KeyboardInterrupt):
        gml.measure(**scaling(progress=interrupt, **keys))
    tried = len(json.loads((tmp_path / "run.json").read_bytes())["cases"])
    code = f"print(gml.measure(**scaling(X + {int(not same_data)}, **{keys})).runs[0]['tuning'][0]['resumed'])"
    assert tried >= 2
    assert start_python(code).communicate() == (f"{tried if same_data else 0}\n", "")


@pytest.mark.parametrize("busy", [False, True])
def test_the_engine_ends_with_its_parent_and_leaves_no_file(tmp_path, busy):
    code = f"""
import os, time
gml.run(**scaling())
if not os.fork():  # it must not keep the engine alive
    time.sleep(100)
def tell(*_):
    print("now", flush=True)
    time.sleep(100)
gml.measure(**scaling({LONG}, progress=tell)) if {busy} else tell()"""
    with start_python(code, TMPDIR=str(tmp_path)) as python:
        try:
            assert python.stdout.readline() == "now\n"
            (engine,) = engines(python.pid)
            python.kill()
            wait_until(lambda: has_ended(engine))
        finally:
            os.killpg(python.pid, signal.SIGKILL)
    assert list(tmp_path.iterdir()) == []


def test_threads_get_their_own_results():
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda offset: doubles(x=X + offset), range(12)))
    assert len(engines()) == 1


def test_a_call_within_a_call_is_refused():
    with pytest.raises(gml.UsageError, match="busy"):
        doubles(gml.measure, progress=lambda *_: doubles())
    assert doubles()


def test_without_nameless_memory_arrays_pass_through_files(monkeypatch):
    monkeypatch.setattr(scratch, "_HAS_NAMELESS_FILES", False)
    assert doubles()
    assert doubles(x=np.arange(1 << 21, dtype=np.float32))


def test_a_forked_child_has_an_engine_of_its_own():
    code = """
import multiprocessing
def first(offset):
    return float(gml.run(**scaling(X + offset)).outputs["y"][0])
print(first(0), engines() and multiprocessing.get_context("fork").Pool(2).map(first, [1, 2]), first(3))"""
    assert start_python(code).communicate()[0] == "2.0 [4.0, 6.0] 8.0\n"


def test_nothing_piles_up_over_many_calls():
    gml.close()
    x = np.ones(1 << 17, np.float32)

    def usage_after(calls):
        for _ in range(calls):
            x[0] += 1
            assert doubles(x=x)
        return np.array([(each.memory_info().rss, each.num_fds()) for each in (psutil.Process(), *engines())])

    before = usage_after(10)
    growth = usage_after(40) - before
    assert (growth <= [8 << 20, 0]).all()  # one array a call would be 20 MiB


def test_no_command_uses_what_an_earlier_one_freed_or_leaks(sabotage, monkeypatch):  # noqa: F811
    sabotage("clock_drop", GML_DROP_READINGS="1000000")
    monkeypatch.setenv("GML_EXECUTABLE", str(SANITIZED_SABOTEUR))
    assert doubles()
    assert doubles(gml.measure, tune={"WORKGROUP": [32, 64]}, clock_guard=True, iterations=1)
    with pytest.raises(gml.Error):
        doubles(source=SCALE + "oops")
    assert doubles(gml.measure, explain=True, iterations=1)
    assert doubles(gml.measure, allow_stray_reads=True, iterations=1)
    assert calls._worker._end(grace_s=60) == 0


def test_progress_in_a_terminal():
    ours, theirs = pty.openpty()
    code = "from api_calls import *; from gpu_memory_layout.api import progress as p; p.QUIET_S = p.REDRAW_S = 0\n"
    command = [sys.executable, "-c", code + "gml.measure(**scaling(axes={'n': [1, 2]}, flops='n'))"]
    assert subprocess.call(command, stderr=theirs, env=api_environment()) == 0
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert f"[{'#' * 12:24}] 1/2" in shown
    assert shown.endswith(" \r")


def test_progress_in_a_notebook(monkeypatch):
    shown = []

    def display(bundle, **_options):
        shown.append(bundle["text/html"])
        return types.SimpleNamespace(update=display)

    monkeypatch.setitem(
        sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: types.SimpleNamespace(kernel=1))
    )
    monkeypatch.setitem(sys.modules, "IPython.display", types.SimpleNamespace(display=display))
    monkeypatch.setattr(progress, "QUIET_S", 0)
    monkeypatch.setattr(progress, "REDRAW_S", 0)
    gml.measure(**scaling(axes={"n": [1, 2]}, flops="n"))
    assert any('<progress value="1" max="2">' in each for each in shown)
    assert shown[-1] == ""


@pytest.mark.parametrize("line", ["not json", "[]", '{"arguments": [1], "print_to": "x"}'])
def test_the_worker_refuses_a_garbled_request(line, tmp_path):
    done = subprocess.run(
        [PRODUCT, "--worker"], input=f"{line}\n", capture_output=True, text=True, cwd=tmp_path, check=False
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert "a bad request" in done.stderr

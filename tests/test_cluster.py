"""Searches and collections on a Dask cluster on the loopback address. lavapipe and SwiftShader are two models."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, LocalCluster

import gpu_memory_layout as gml
from api_calls import SCALE, X, api_environment, engine_environment, engines, scaling, wait_until  # noqa: F401
from gpu_memory_layout.cluster import pool, remote
from product import PRODUCT, schema, script

DRIVERS = {
    "llvmpipe": next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json")),
    "SwiftShader": Path("/usr/lib/chromium/vk_swiftshader_icd.json"),
}
SIZES = [8, 16, 24, 32, 40, 48, 56, 64]
INCLUDING = SCALE.replace("void main", '#include "../shared/twice.glsl"\nvoid main').replace("2 * x[i]", "twice(x[i])")

pytestmark = pytest.mark.skipif(not DRIVERS["SwiftShader"].exists(), reason="needs Debian's chromium-common")


class Cluster:
    def __init__(self, client, folder):
        self.client, self.folder, self.workers = client, folder, {}
        self.address = client.scheduler.address

    def add(self, *models):
        """A process for each, which sees that driver alone."""
        for model in models:
            name = f"{model}-{len(self.workers)}"
            command = [sys.executable, "-m", "distributed.cli.dask_worker", self.address, "--name", name, "--no-nanny"]
            command += [
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
                "--nthreads",
                "2",
            ]
            driver = str(DRIVERS[model])
            env = api_environment(VK_DRIVER_FILES=driver, VK_ICD_FILENAMES=driver, TMPDIR=str(self.folder))
            self.workers[name] = subprocess.Popen(command, env=env, cwd=self.folder, stderr=subprocess.DEVNULL)
        alive = [worker for worker in self.workers.values() if worker.poll() is None]
        wait_until(lambda: len(self.client.nthreads()) == len(alive))

    def kill(self, name):
        self.workers[name].kill()
        self.workers[name].wait()


def start_cluster(folder):
    where = {"host": "127.0.0.1", "protocol": "tcp://", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, **where, silence_logs=50) as local, Client(local, set_as_default=False) as client:
        cluster = Cluster(client, folder)
        try:
            yield cluster
        finally:
            for name in cluster.workers:
                cluster.kill(name)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    for cluster in start_cluster(tmp_path_factory.mktemp("workers")):
        cluster.add("llvmpipe", "llvmpipe", "SwiftShader")
        yield cluster
        assert list(cluster.folder.glob("gml-*")) == []


@pytest.fixture
def empty(tmp_path):
    yield from start_cluster(tmp_path)


@pytest.fixture
def project(tmp_path):
    """A shader whose include is reached through a link. A test hides it from the workers once it is packed."""
    folder = tmp_path / "project"
    for name in ("shaders", "elsewhere"):
        (folder / name).mkdir(parents=True)
    (folder / "shared").symlink_to("elsewhere")
    (folder / "shaders" / "scale.comp").write_text(INCLUDING)
    (folder / "elsewhere" / "twice.glsl").write_text(
        "#include <factor.glsl>\nfloat twice(float v) { return FACTOR * v; }\n"
    )
    (folder / "factor.glsl").write_text("#define FACTOR (WORKGROUP == 24 ? 3 : 2)\n")
    return folder


def hide_once_packed(monkeypatch, folder):
    real = pool.Pool.__init__
    monkeypatch.setattr(pool.Pool, "__init__", lambda *all: (folder.rename(folder.with_name("hidden")), real(*all))[1])


def test_each_model_gets_its_own_best(mixed, project, monkeypatch):
    monkeypatch.chdir(project)
    hide_once_packed(monkeypatch, project)
    keys = scaling(source=None, device=None, include_dirs=["."], tune={"WORKGROUP": SIZES})
    result = gml.measure("shaders/scale.comp", cluster=mixed.client, **keys)
    assert [name.split()[0] for name in result.by_device] == ["SwiftShader", "llvmpipe"]
    assert [best.device for best in result.bests] == list(result.by_device)
    with pytest.raises(gml.UsageError, match="by_device"):
        result.best  # noqa: B018
    for part in result.by_device.values():
        statuses = {case.params["WORKGROUP"]: case.status for case in part.cases}
        assert (len(part.cases), statuses) == (len(SIZES), {size: "failed" if size == 24 else "ok" for size in SIZES})
        assert (part.best.raw["stage"], part.best.rank) == ("final", 1)
        np.testing.assert_array_equal(part.outputs["y"], 2 * X)
        schema("run").validate(part.runs[0])
    assert result._repr_html_().count("<b>") == 2


def test_one_model_may_be_chosen_with_a_budget_or_without_a_search(mixed):
    for keys in ({}, {"tune": {"WORKGROUP": [32, 64]}, "budget": 60}):
        result = gml.measure(cluster=mixed.client, **scaling(device="swiftshader", **keys))
        assert result.best.device.startswith("SwiftShader")
        np.testing.assert_array_equal(result.outputs["y"], 2 * X)


def test_errors_come_back(mixed):
    for keys, words in [
        ({"source": SCALE.replace("2 *", "3 *"), "tune": {"WORKGROUP": [32, 64]}}, r"none of the 2 cases.*y\[0\]"),
        ({"treads": 1}, "treads"),
        ({"device": "H100"}, "none of the cluster's 3 workers has a device named 'H100'"),
        ({"output": "run.json"}, "output"),
    ]:
        with pytest.raises(gml.Error, match=words):
            gml.measure(cluster=mixed.client, **scaling(**keys))


def test_collect_archives_a_run_for_each_model(mixed, project, tmp_path):
    np.save(project / "x.npy", X)
    np.save(project / "y.npy", 2 * X)
    buffers = [
        {"name": "x", "type": "f32", "count": X.size, "init": {"file": "x.npy"}},
        {"name": "y", "type": "f32", "count": X.size, "output": True, "expect": {"file": str(project / "y.npy")}},
    ]
    entry = {"workload": "custom", "buffers": buffers, "push": {"count": X.size}, "threads": X.size}
    entry |= {"include_dirs": ["."], "variants": [{"name": "v", "shader": "shaders/scale.comp"}]}
    entries = [{"id": "right", **entry}, {"id": "wrong", "defines": {"WORKGROUP": 24}, **entry}]
    (project / "manifest.json").write_text(json.dumps({"experiments": entries}))
    common = ["--binary", PRODUCT, "--scheduler", mixed.address, "--root", tmp_path / "root", "--quick"]

    done = script("run_experiment_data_collection", *common, "--manifest", project / "manifest.json")
    assert (done.returncode, done.stderr.count("y[0]")) == (1, 2), done.stderr
    assert script("run_experiment_data_collection", *common, "--experiment", "06").returncode == 0
    runs = {
        path.relative_to(tmp_path / "root"): json.loads(path.read_bytes()) for path in tmp_path.glob("root/**/*.json")
    }
    assert sorted(
        (path.parts[0], path.parts[2].split("-")[0], run["cases"][0]["status"]) for path, run in runs.items()
    ) == [
        (name, model, "failed" if name == "wrong" else "ok")
        for name in ("06_aos_vs_soa", "right", "wrong")
        for model in ("llvmpipe", "swiftshader")
    ]
    assert script("run_experiment_data_collection", *common, "--experiment", "nothing").returncode == 2


def test_no_port_is_opened_by_an_engine(mixed):
    gml.measure(cluster=mixed.client, **scaling())
    running = [engine for worker in mixed.workers.values() for engine in engines(worker.pid)]
    assert running
    assert [engine.net_connections() for engine in [*running, *engines()]] == [[]] * (len(running) + 1)


def test_a_dead_worker_loses_nothing_finished(empty, monkeypatch):
    empty.add("llvmpipe", "llvmpipe")
    started = []
    real = pool.Pool._start

    def start_and_kill(self, address, seat, task):
        real(self, address, seat, task)
        started.append(" ".join(task.arguments))
        if len(started) == 4:
            os.kill(empty.client.run(os.getpid, workers=[address])[address], signal.SIGKILL)

    monkeypatch.setattr(pool.Pool, "_start", start_and_kill)
    result = gml.measure(cluster=empty.client, **scaling(tune={"WORKGROUP": SIZES}))
    assert sorted(case.params["WORKGROUP"] for case in result.cases if case.status == "ok") == SIZES
    assert set(started) == {"", *(f"--share={i}/6" for i in range(1, 7))}
    assert {each for each in started if started.count(each) > 1} <= {started[3]}

    def kill_the_last(done, _total):
        for name in empty.workers if done == 2 else ():
            empty.kill(name)

    monkeypatch.setattr(pool, "PATIENCE_S", 1)
    with pytest.raises(gml.Error, match="last worker has died") as caught:
        gml.measure(cluster=empty.client, **scaling(tune={"WORKGROUP": SIZES}, progress=kill_the_last))
    (run,) = caught.value.result.runs
    assert (len(run["cases"]) >= 4, run["complete"], run["best"]) == (True, False, [])


class TwoMachines:
    """As much of a client as seating needs. The first machine has two GPUs and three workers."""

    def nthreads(self):
        return dict.fromkeys(["a1", "a2", "a3", "b1"], 1)

    def run(self, function, workers, **_options):
        assert function is remote.list_devices
        names = {"a": ["CPU", "X", "X"], "b": ["Y", "CPU"]}
        return {
            worker: {
                "host": worker[0],
                "devices": [
                    {"name": name, "index": i, "type": name.lower()} for i, name in enumerate(names[worker[0]])
                ],
            }
            for worker in workers
        }


def test_a_gpu_gets_one_worker():
    seats = pool.Pool(TwoMachines(), None, None)._seats
    assert {address: (seat.model, seat.index) for address, seat in seats.items()} == {
        "a1": ("X", 1),
        "a2": ("X", 2),
        "b1": ("Y", 0),
    }

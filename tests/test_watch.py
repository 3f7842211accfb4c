"""--watch, on a shader and on a manifest."""

import queue
import signal
import subprocess
import threading

import numpy as np
import pytest

from manifests import output, shader
from product import LAVAPIPE, PRODUCT, environment, execute


class Watcher:
    def __init__(self, folder, *arguments):
        command = [PRODUCT, *LAVAPIPE, *arguments, "--watch", "--iterations", "6"]
        self.process = subprocess.Popen(
            command, cwd=folder, env=environment(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self.lines = queue.Queue()
        threading.Thread(target=self.read, daemon=True).start()

    def read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.lines.put(line)
        self.lines.put(None)

    def next(self):
        """All that it prints until it waits again."""
        text = ""
        while "Watching for changes" not in text:
            line = self.lines.get(timeout=120)
            assert line is not None, text
            text += line
        return text

    def after(self, path, content):
        """Saves by renaming, as many editors do."""
        draft = path.with_suffix(".draft")
        draft.write_bytes(content if isinstance(content, bytes) else content.encode())
        draft.replace(path)
        return self.next()


@pytest.fixture
def watch(tmp_path):
    started = []

    def start(*arguments):
        started.append(Watcher(tmp_path, *arguments))
        return started[-1]

    yield start
    for watcher in started:
        watcher.process.kill()
        watcher.process.wait()


def test_a_shader_through_edits_breakage_and_a_new_include(watch, tmp_path):
    def source(body, head=""):
        return shader(body, head, "float")

    path = tmp_path / "a.comp"
    path.write_text(source("z[i] = i;"))
    watcher = watch("a.comp", "--threads", "64")
    assert "Against the last version" not in watcher.next()
    same = watcher.after(path, source("z[63 - i] = 63 - i;"))
    assert "a.comp changed" in same
    assert "same bits" in same
    assert "Assumed" not in same
    assert "within tolerance" in watcher.after(path, source("z[i] = i * 1.000001;"))
    assert "does not compile" in watcher.after(path, source("z[i] = ;"))
    assert "cannot find the include" in watcher.after(path, source("z[i] = GAIN * i;", '#include "gain.glsl"'))
    assert "CHANGED" in watcher.after(tmp_path / "gain.glsl", "#define GAIN 2.0")
    assert "CHANGED" in watcher.after(tmp_path / "gain.glsl", "#define GAIN 3.0")
    slow = "float v = i; for (int k = 0; k < 30000; k++) v = sin(v) + i; z[i] = v;"
    assert " slower " in watcher.after(path, source(slow))
    assert "updated in place" in watcher.after(path, source("z[i] += 1;"))
    watcher.process.send_signal(signal.SIGINT)
    assert watcher.process.wait(timeout=60) == 130


def test_a_manifest_its_shader_and_its_data(watch, bench, tmp_path):
    def words(value):
        return np.uint32([value]).tobytes()

    (tmp_path / "z.bin").write_bytes(words(7))
    bench.write(shader("z[i] = 7;"), buffers=[output(expect={"file": "z.bin"})])
    manifest = (tmp_path / "m.json").read_text()
    watcher = watch("--manifest", "m.json")
    assert "1 ok" in watcher.next()
    assert "1 failed" in watcher.after(tmp_path / "z.bin", words(8))
    mended = watcher.after(tmp_path / "a.comp", shader("z[i] = 8;"))
    assert "1 ok" in mended
    assert "CHANGED" in mended
    assert "not valid JSON" in watcher.after(tmp_path / "m.json", manifest[:-1])
    assert "same bits" in watcher.after(tmp_path / "m.json", manifest)


def test_ctrl_c_during_a_measurement(watch, tmp_path):
    (tmp_path / "a.comp").write_text(shader("z[i] = i;"))
    watcher = watch("a.comp", "--threads", "4K", "--warmup", "1000000", "--verbose-progress")
    while "verify" not in watcher.lines.get(timeout=120):
        pass
    watcher.process.send_signal(signal.SIGINT)
    assert watcher.process.wait(timeout=120) == 130


@pytest.mark.parametrize("arguments", [["missing.comp"], ["--manifest", "missing.json"], ["--experiment", "06"]])
def test_nothing_to_watch(arguments, tmp_path):
    assert execute(*arguments, "--watch", cwd=tmp_path).returncode == 2

"""The real window under Xvfb, driving the real commands on lavapipe."""

import gc
import json
import os
import subprocess
import sys
import time
import tkinter

import psutil
import pytest

from gpu_memory_layout.binary import EXECUTABLE, newest_release_build
from gpu_memory_layout.files import DEFAULT_MANIFEST
from gpu_memory_layout.gui import commands
from gpu_memory_layout.gui.catalogue import load_catalogue
from gpu_memory_layout.gui.job import KEPT_LINES, Job
from gpu_memory_layout.gui.window import Window
from gpu_memory_layout.runs import archived_runs
from gpu_memory_layout.tables import readable_table
from product import CHECKOUT, ENTRIES, PRODUCT, environment, open_and_close_window, write_manifest

AOS = "06_aos_vs_soa"
GUI = [sys.executable, CHECKOUT / "scripts" / "experiment_gui.py"]
# Its first cases finish at once, and the whole would take many minutes.
LONG = {
    "id": "long",
    "workload": "stream",
    "axes": {"round": list(range(1000))},
    "variants": [{"name": f"copy{index}", "defines": {"operation": "copy"}} for index in range(5)],
}


def wait_for(condition, window=None):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline, log(window) if window else "it never happened"
        if window:
            window.top.update()
        time.sleep(0.01)


def settle(window):
    window.top.update()
    wait_for(lambda: window.idle, window)


def press(window, label):
    assert str(window.buttons[label]["state"]) == "normal"
    window.buttons[label].invoke()


def log(window):
    return window.log.text.get("1.0", "end")


def listed(window):
    tree = window.experiments.tree
    return {tree.item(row, "text"): row for track in tree.get_children() for row in tree.get_children(track)}


def click(window, name, keys=""):
    tree, row = window.experiments.tree, listed(window)[name]
    tree.see(row)
    window.top.update()
    x, y, width, height = tree.bbox(row)
    tree.event_generate(f"<{keys}Button-1>", x=x + width // 2 + 10 * bool(keys), y=y + height // 2)
    settle(window)


def column(window, heading):
    table = window.results.table.tree
    (name,) = (name for name in table["columns"] if table.heading(name, "text") == heading)
    return [table.set(row, name) for row in table.get_children()]


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def window(display, tmp_path, monkeypatch):
    for name, value in environment().items():
        monkeypatch.setenv(name, value)
    gc.collect()  # here, since Tk aborts if another thread frees an earlier test's window
    top, errors = tkinter.Tk(screenName=display), []
    top.report_callback_exception = lambda _kind, error, _trace: errors.append(error)
    opened = Window(top, load_catalogue(DEFAULT_MANIFEST), tmp_path / "my rööt", tmp_path / "a report.html")
    opened.settings.binary.insert(0, str(PRODUCT))
    opened.settings.binary.event_generate("<FocusOut>")
    settle(opened)
    opened.settings.device.set(next(name for name in opened.settings.device["values"] if "llvmpipe" in name))
    yield opened
    opened.close()
    wait_for(lambda: opened.closed, opened)
    assert not errors


def test_experiments_are_listed_by_track_searched_and_selected(window):
    tree = window.experiments.tree
    tracks = {name: tree.item(tree.parent(row), "text") for name, row in listed(window).items()}
    assert tracks == {name: entry["track"] for name, entry in ENTRIES.items()}
    click(window, "03_memory_copy_baseline")
    click(window, AOS, "Control-")
    assert [each.id for each in window.experiments.selected()] == ["03_memory_copy_baseline", AOS]

    window.experiments.search.insert(0, "AOS_VS")
    settle(window)
    assert list(listed(window)) == [AOS]
    assert window.results.question["text"] == ENTRIES[AOS]["question"]
    window.experiments.search.insert(0, "no such words ")
    settle(window)
    assert str(window.buttons["Run"]["state"]) == "disabled"
    window.experiments.search.delete(0, "end")
    window.experiments.select_all.invoke()
    assert len(window.experiments.selected()) == sum(entry.get("enabled", True) for entry in ENTRIES.values())


def test_a_run_takes_the_settings_and_shows_its_table_charts_and_report(window, tmp_path, monkeypatch):
    click(window, AOS)
    window.settings.buffer_size.set("2M")
    window.settings.iterations.set("7")
    window.settings.warmup.set("2")
    window.settings.validation.set(True)
    press(window, "Run")
    assert str(window.buttons["Run"]["state"]) == "disabled"
    settle(window)
    (path,) = tmp_path.glob(f"my rööt/{AOS}/runs/llvmpipe*/*.json")
    run = json.loads(path.read_text("utf-8"))
    assert (run["settings"]["validation"], run["settings"]["warmup"]) == (True, 2)
    assert max(case["params"]["size_bytes"] for case in run["cases"]) == 2 << 20
    assert {len(case["samples_ns"]) for case in run["cases"]} == {7}
    assert column(window, "variant") == [case["variant"] for case in run["cases"]]
    assert "not a GPU's" in window.results.note["text"]
    assert "llvmpipe" in window.experiments.tree.set(listed(window)[AOS], "last_run")
    charts = list(path.parents[2].glob("results/*.png"))
    assert len(window.results.charts.images) == len(charts) > 0
    assert all(
        400 < image.width() <= window.results.charts.canvas.winfo_width() for image in window.results.charts.images
    )

    charts[0].unlink()
    press(window, "Regenerate artifacts")
    settle(window)
    assert charts[0].exists()

    opened = []
    monkeypatch.setattr("webbrowser.open", lambda address: opened.append(address) or True)
    press(window, "Open report")
    settle(window)
    assert opened == [(tmp_path / "a report.html").as_uri()], log(window)
    assert "llvmpipe" in (tmp_path / "a report.html").read_text("utf-8")


def words(document):
    return document.text.get("1.0", "end")


def pixels(window):
    return [window.top.tk.call(image, "data") for image in window.results.charts.images[:1]]


def test_the_users_own_run_comes_first_and_its_device_is_named_on_every_tab(window):
    results = window.results
    click(window, AOS)
    bundled, chart = results.run.get(), pixels(window)
    assert (bundled.startswith("NVIDIA"), bundled.endswith("bundled"), results.note["text"]) == (True, True, "")
    window.settings.quick.set(True)
    press(window, "Run")
    settle(window)
    assert results.run.get().startswith("llvmpipe")
    assert [] != pixels(window) != chart
    for page in (results.table, results.lesson, results.sources, results.explanation, results.charts):
        results.turn_to(page)
        settle(window)
        assert results.run.winfo_viewable()
        assert results.run.winfo_rooty() < page.winfo_rooty()
    results.run.set(bundled)
    results.run.event_generate("<<ComboboxSelected>>")
    assert pixels(window) == []
    settle(window)
    assert (pixels(window), results.note["text"]) == (chart, "")


def test_the_speedup_is_in_view_at_the_default_size(window):
    results, tree = window.results, window.results.table.tree
    results.turn_to(results.table)
    settle(window)
    ends = []
    for name, entry in ENTRIES.items():
        for run in archived_runs(CHECKOUT / "experiments" / name)[:1]:
            results.table.show(readable_table(entry, run.cases))
            headings = [tree.heading(each, "text") for each in tree["columns"]]
            if "speedup" in headings:
                ends.append(sum(tree.column(place, "width") for place in range(headings.index("speedup") + 1)))
    assert len(ends) > 30
    assert max(ends) <= tree.winfo_width()


def test_an_experiment_shows_its_lesson_its_shaders_and_its_explanation(window):
    results = window.results
    click(window, "11_coalesced_vs_strided")
    assert "Who touches what\n" in words(results.lesson)
    assert not any(markup in words(results.lesson) for markup in ("<!--", "**", "](", "Not shown"))
    assert len(results.lesson.text.image_names()) == 4  # three requests and the chart
    assert (
        words(results.sources.page).strip() == (CHECKOUT / "shaders" / results.sources.file.get()).read_text().strip()
    )
    assert "the lesson's cases, traced on" in words(results.explanation)
    window.settings.quick.set(True)
    press(window, "Explain")
    settle(window)
    assert results.tabs.select() == str(results.explanation)
    assert "the lesson's cases" not in words(results.explanation)
    assert "load of words: " in words(results.explanation)


def test_a_shader_is_measured_explained_and_tuned(window, tmp_path, monkeypatch):
    shader, results, fields = tmp_path / "-my $hader.comp", window.results, window.shader.fields
    shader.write_bytes((CHECKOUT / "examples" / "one_file" / "transpose.comp").read_bytes())
    monkeypatch.setattr("tkinter.filedialog.askopenfilename", lambda **_: str(shader))

    def outcome(button):
        press(window, button)
        settle(window)
        return words(results.output)

    assert "Press Run" in outcome("Open shader…")
    assert "local_size_x = WIDTH" in words(results.sources.page)
    assert "--push size=V" in outcome("Run")
    assert str(window.buttons["Tune"]["state"]) == "disabled"
    for name, typed in {"threads": "64, 64", "push": "size = 64", "define": "WIDTH=4", "tune": "WIDTH=8,16"}.items():
        fields[name].set(typed)
    assert "1 ok, 0 skipped, 0 failed" in outcome("Run")
    assert results.run.get().startswith("llvmpipe")
    outcome("Explain")
    assert "load of source: 8 sectors a request, ideally 4" in words(results.explanation)
    assert "Best: WIDTH=" in outcome("Tune")
    assert "progress" not in words(results.output)
    assert sorted(column(window, "WIDTH")) == ["16", "8"]

    shader.write_text("#version 450\nnot a shader")
    assert "error" in outcome("Run")
    assert (results.run.get(), results.table.tree.get_children()) == ("There is no run yet.", ())
    fields["more"].set('--init "source')
    outcome("Run")
    assert window.log.status["text"] == "More options: no closing quotation"
    assert [path.name for path in tmp_path.iterdir()] == [shader.name]
    window.subjects.select(window.experiments)
    settle(window)
    assert results.charts.images


def test_users_text_stays_text(window, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, variants = "-x, $(touch a) {b ", ["[exit] \\", '"a b" $c', "007"]
    entry = {"id": name, "track": "{", "question": "$x [y]?", "workload": "stream"}
    entry["variants"] = [{"name": variant, "defines": {"operation": "copy"}} for variant in variants]
    window.open_manifest(write_manifest(tmp_path, entry))
    settle(window)
    assert (list(listed(window)), window.results.question["text"]) == ([name], "$x [y]?")
    assert window.experiments.tree.set(listed(window)[name], "last_run") == "never"
    window.settings.buffer_size.set("1M; touch b")
    press(window, "Run")
    settle(window)
    assert "failed with status 2" in window.log.status["text"]
    assert "'1M; touch b'" in log(window)
    window.settings.buffer_size.set("")
    window.settings.quick.set(True)
    press(window, "Run")
    settle(window)
    assert column(window, "variant") == variants
    assert sorted(path.name for path in tmp_path.iterdir()) == ["manifest.json", "my rööt"]


def test_a_damaged_run_is_named_in_the_log_and_the_others_are_shown(window, tmp_path):
    runs = tmp_path / "my rööt" / AOS / "runs"
    runs.mkdir(parents=True)
    (runs / "cut.json").write_text('{"format": "gpu')
    click(window, AOS)
    assert "cut.json: not valid JSON" in log(window)
    assert "soa" in column(window, "variant")


def test_a_bad_manifest_or_binary_is_named_and_the_window_goes_on(window, tmp_path):
    (tmp_path / "bad.json").write_text("{")
    window.open_manifest(tmp_path / "bad.json")
    assert "bad.json: not valid JSON" in window.log.status["text"]
    assert set(listed(window)) == set(ENTRIES)
    window.settings.binary.insert("end", "-missing")
    window.settings.binary.event_generate("<FocusOut>")
    press(window, "Run")
    settle(window)
    assert "cannot list the devices" in window.settings.binary_in_use["text"]
    assert "there is no executable at" in log(window)


@pytest.mark.parametrize("closing", [False, True])
def test_stop_and_closing_end_the_tree_and_keep_the_finished_cases(window, tmp_path, closing):
    window.open_manifest(write_manifest(tmp_path, LONG))
    settle(window)
    before = set(psutil.Process().children(recursive=True))
    window.settings.iterations.set("200")
    press(window, "Run")
    wait_for(lambda: "[3/5000]" in log(window), window)
    assert 0 < float(window.log.bar["value"]) < 1
    tree = set(psutil.Process().children(recursive=True)) - before
    assert len(tree) == 2
    if closing:
        window.top.tk.call(window.top.protocol("WM_DELETE_WINDOW"))
        wait_for(lambda: window.closed, window)
    else:
        press(window, "Stop")
        settle(window)
        assert window.log.status["text"] == "Running long: stopped"
        assert "incomplete" in window.results.run.get()
    assert all(map(is_gone, tree))
    (path,) = tmp_path.glob("my rööt/long/runs/*/*.json")
    run = json.loads(path.read_text("utf-8"))
    assert not run["complete"]
    assert 2 <= len(run["cases"]) < 5000


def test_a_hung_executable_is_killed_and_its_finished_experiments_are_archived(tmp_path):
    manifest = write_manifest(tmp_path, {**LONG, "id": "first", "axes": {"round": [0]}}, LONG)
    settings = commands.Settings(binary=str(PRODUCT), device="llvmpipe", iterations="200")
    job = Job([commands.collect(["first", "long"], settings, manifest, tmp_path)])
    wait_for(lambda: list(tmp_path.glob("collecting-*/run.json")))
    (hung,) = (each for each in psutil.Process().children(recursive=True) if each.cmdline()[:1] == [str(PRODUCT)])
    hung.suspend()
    job.stop()
    wait_for(lambda: job.finished)
    assert is_gone(hung)
    (path,) = tmp_path.glob("first/runs/*/*.json")
    assert len(json.loads(path.read_text("utf-8"))["cases"]) == len(LONG["variants"])


def test_processes_that_ignore_the_request_to_stop_are_killed():
    deaf = "import os, signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN)"
    # The child also leaves the group, as Ninja's compilers do.
    code = f"{deaf}; os.fork() or os.setsid(); os.write(1, b'%d\\n' % os.getpid()); time.sleep(600)"
    job, lines = Job([[sys.executable, "-c", code], ["never-started"]], grace=0.2), []
    wait_for(lambda: lines.extend(job.take_lines()) or len(lines) == 3)
    tree = [psutil.Process(int(line)) for line in lines[1:]]
    job.stop()
    wait_for(lambda: job.finished)
    assert all(map(is_gone, tree))
    assert job.take_lines() == []


def test_the_window_answers_under_a_flood_and_keeps_the_last_lines(window):
    window.start("Flooding", [[sys.executable, "-c", "import itertools\nfor n in itertools.count(): print(n)"]])

    def last_number():
        line = window.log.text.get("end - 2 lines", "end").strip()
        return int(line) if line.isdecimal() else 0

    wait_for(lambda: last_number() > 100_000, window)
    window.experiments.search.insert(0, "aos_vs")
    window.top.update()
    assert list(listed(window)) == [AOS]
    press(window, "Stop")
    settle(window)
    assert len(log(window).split("\n")) == KEPT_LINES + 2
    assert window.log.text.yview()[1] == 1


def test_build_configures_then_builds_the_chosen_preset(window, tmp_path, monkeypatch):
    """On a small project with the real presets, since a build of the checkout would change it under other tests."""
    (tmp_path / "CMakePresets.json").write_bytes((CHECKOUT / "CMakePresets.json").read_bytes())
    (tmp_path / "main.c").write_text("int main(void) { return 0; }\n")
    (tmp_path / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.22)\nproject(small C)\nadd_executable({EXECUTABLE} main.c)\n"
    )
    monkeypatch.setattr("gpu_memory_layout.gui.window.DATA", tmp_path)
    assert "vs-release" not in commands.build_presets()
    window.preset.set("debug")
    press(window, "Build")
    settle(window)
    assert window.log.status["text"] == "Building debug: done"
    assert (tmp_path / "build" / "debug" / EXECUTABLE).exists()


def test_the_newest_release_build_of_any_preset_is_found(tmp_path):
    for age, (folder, kind) in enumerate([("release", "Release"), ("vs/Release", None), ("debug", "Debug")]):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / EXECUTABLE).touch()
        os.utime(tmp_path / folder / EXECUTABLE, (age, age))
        if kind:
            (tmp_path / folder / "CMakeCache.txt").write_text(f"CMAKE_BUILD_TYPE:STRING={kind}\n")
    assert newest_release_build(tmp_path) == tmp_path / "vs" / "Release" / EXECUTABLE
    (tmp_path / "release" / EXECUTABLE).touch()
    assert newest_release_build(tmp_path) == tmp_path / "release" / EXECUTABLE


def test_the_script_opens_a_window_and_a_signal_closes_it(display, tmp_path):
    open_and_close_window(GUI, display, tmp_path)


@pytest.mark.parametrize("lacking", ["display", "Tk"])
def test_no_display_or_no_tk_gives_one_line(tmp_path, lacking):
    if lacking == "Tk":
        (tmp_path / "tkinter.py").write_text("import _no_such_module\n")
    env = environment(DISPLAY="", PYTHONPATH=str(tmp_path))
    done = subprocess.run(GUI, env=env, capture_output=True, text=True, timeout=300, check=False)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, line.startswith("error: "), lacking in line) == (1, True, True)

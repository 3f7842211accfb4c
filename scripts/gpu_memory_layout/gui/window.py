"""Joins the panes to the commands."""

import tempfile
import tkinter as tk
import webbrowser
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tkinter import filedialog, font, ttk

from ..files import DATA, InputError
from . import commands
from .background import Background
from .catalogue import Catalogue, load_catalogue
from .commands import Command
from .experiment_list import ExperimentList
from .job import Job
from .log_pane import LogPane
from .results import Results, experiment_results, last_run, shader_results
from .results_pane import ResultsPane
from .settings_form import SettingsForm
from .shader_form import ShaderForm
from .widgets import GAP, set_theme

POLL_MS = 30
SHADER_QUESTION = "Is it right, how fast is it, why, and which configuration is fastest?"
SHADER_HINT = "Press Run. The executable reads the buffers from the shader, and lists the values that it cannot guess."


class Window:
    def __init__(self, top: tk.Tk, catalogue: Catalogue, root: Path, report: Path) -> None:
        self.top = top
        self.closed = False
        self._catalogue, self._root, self._report = catalogue, root, report
        self._background = Background()
        self._job: Job | None = None
        self._doing = ""
        self._after_job: Callable[[Job], None] = lambda _: None
        self._closing = False
        self._scratch = tempfile.TemporaryDirectory(prefix="gml-", ignore_cleanup_errors=True)
        self._shader_run: tuple[Path | None, str] = (None, "")  # its file, and what the executable printed
        self.buttons: dict[str, ttk.Button] = {}
        self._set_style()
        self._lay_out_buttons()
        self._lay_out_panes()
        top.protocol("WM_DELETE_WINDOW", self.close)
        self._show_catalogue(catalogue)
        self._find_devices()
        self._enable_buttons()
        self.log.status["text"] = f"Ready. Runs go to {root}"
        self._poll()

    @property
    def idle(self) -> bool:
        return not self._job and self._background.idle

    def close(self) -> None:
        """Takes effect once what runs has ended. It only sets a flag, so a signal handler may call it."""
        self._closing = True

    def open_manifest(self, path: Path) -> None:
        try:
            self._show_catalogue(load_catalogue(path))
        except InputError as error:
            self._complain(str(error))

    def open_shader(self, path: Path) -> None:
        self.shader.open(path)
        self._shader_run = (None, SHADER_HINT)
        self.subjects.select(self.shader)  # type: ignore[no-untyped-call]
        self._show_selected()

    def start(
        self, doing: str, steps: list[Command], then: Callable[[Job], None] = lambda _: None, folder: Path | None = None
    ) -> None:
        self._job, self._doing, self._after_job = Job(steps, folder), doing, then
        self.log.status["text"] = f"{doing}…"
        self._enable_buttons()

    def _set_style(self) -> None:
        set_theme(self.top)
        line = font.nametofont("TkDefaultFont").metrics("linespace")
        width, height = self.top.winfo_screenwidth(), self.top.winfo_screenheight()
        self.top.geometry(f"{min(88 * line, width)}x{min(56 * line, height * 9 // 10)}")

    def _lay_out_buttons(self) -> None:
        bar = ttk.Frame(self.top, padding=GAP)
        bar.pack(fill="x")
        actions: dict[str, Callable[[], None]] = {
            "Run": self._run,
            "Explain": partial(self._run, explain=True),
            "Tune": partial(self._run, tune=True),
            "Stop": self._stop,
            "Open shader…": self._ask_for_shader,
            "Open manifest…": self._ask_for_manifest,
            "Regenerate artifacts": self._regenerate,
            "Open report": self._make_report,
            "Build": self._build,
        }
        for label, action in actions.items():
            self.buttons[label] = ttk.Button(bar, text=label, command=action)
            self.buttons[label].pack(side="right" if label == "Build" else "left", padx=(0, GAP))
        self.buttons["Run"]["style"] = "Accent.TButton"
        presets = list(commands.build_presets())
        self.preset = ttk.Combobox(bar, state="readonly" if presets else "disabled", values=presets, width=16)
        self.preset.set(next(iter(presets), ""))
        self.preset.pack(side="right", padx=GAP)
        ttk.Label(bar, text="CMake preset").pack(side="right")

    def _lay_out_panes(self) -> None:
        body = ttk.Frame(self.top, padding=(GAP, 0, GAP, GAP))
        body.pack(fill="both", expand=True)
        rows = ttk.PanedWindow(body, orient="vertical")
        rows.pack(fill="both", expand=True)
        columns = ttk.PanedWindow(rows, orient="horizontal")
        left = ttk.Frame(columns)
        self.settings = SettingsForm(left, self._find_devices)
        self.settings.pack(side="bottom", fill="x", pady=(GAP, 0))
        self.subjects = ttk.Notebook(left)
        self.subjects.pack(fill="both", expand=True)
        self.experiments = ExperimentList(self.subjects, self._show_selected)
        self.shader = ShaderForm(self.subjects, self._enable_buttons)
        self.subjects.add(self.experiments, text="Experiments")
        self.subjects.add(self.shader, text="Your shader")
        self.subjects.bind("<<NotebookTabChanged>>", lambda _: self._show_selected())
        self.results = ResultsPane(columns, self._background, lambda words: self.log.append([f"warning: {words}"]))
        self.log = LogPane(rows)
        columns.add(left)
        columns.add(self.results, weight=1)
        rows.add(columns, weight=1)
        rows.add(self.log)

    def _enable_buttons(self) -> None:
        can_run = not self._job and bool(self.shader.path if self._on_shader else self.experiments.selected())
        possible = {
            "Run": can_run,
            "Explain": can_run,
            "Tune": can_run and self._on_shader and bool(self.shader.read().tune),
            "Stop": bool(self._job and not self._job.stopped),
            "Build": not self._job and bool(self.preset.get()),
        }
        for label, button in self.buttons.items():
            button["state"] = "normal" if possible.get(label, not self._job) else "disabled"

    def _complain(self, message: str) -> None:
        self.log.append([f"error: {message}"])
        self.log.status["text"] = message

    def _poll(self) -> None:
        if self._closing and not self._job:
            self._background.close()
            self._scratch.cleanup()
            self.top.destroy()
            self.closed = True
            return
        try:
            if self._closing:
                self._stop()
            if self._job:
                self._follow(self._job)
            self._background.deliver()
        finally:
            self.top.after(POLL_MS, self._poll)

    def _follow(self, job: Job) -> None:
        finished = job.finished  # read first, or the last lines could be missed
        self.log.append(job.take_lines())
        if not finished:
            self.log.show_progress(job.progress)
            return
        self._job = None
        outcome = (
            "stopped" if job.stopped else f"failed with status {job.status}; see the log" if job.status else "done"
        )
        self.log.status["text"] = f"{self._doing}: {outcome}"
        self.log.show_progress(0 if job.stopped or job.status else 1)
        self._enable_buttons()
        if not self._closing:
            self._after_job(job)

    def _show_catalogue(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.top.title(f"GPU memory layout: {catalogue.manifest.name}")
        self.experiments.show(catalogue.experiments)
        self.subjects.select(self.experiments)  # type: ignore[no-untyped-call]
        self._refresh()

    def _refresh(self) -> None:
        catalogue, root = self._catalogue, self._root
        self._background.start(
            "last runs",
            lambda: {each.id: last_run(each, catalogue.folders(each, root)) for each in catalogue.experiments},
            self.experiments.show_last_runs,
            self._complain,
        )
        self._show_selected()

    @property
    def _on_shader(self) -> bool:
        return bool(self.subjects.select() == str(self.shader))  # type: ignore[no-untyped-call]

    def _show_selected(self) -> None:
        self._enable_buttons()
        experiment, path = self.experiments.in_focus(), self.shader.path
        if self._on_shader:
            load = partial(shader_results, path, *self._shader_run) if path else Results
            self.results.show(path.name if path else "Your shader", SHADER_QUESTION, load, of_a_shader=True)
        elif experiment:
            load = partial(experiment_results, self._catalogue, experiment, self._root)
            self.results.show(experiment.title or experiment.id, experiment.question, load)
        else:
            self.results.show("Select an experiment", "", Results)

    def _find_devices(self) -> None:
        work = partial(commands.list_devices, self.settings.read().binary)
        self._background.start("devices", work, self.settings.show_devices, self.settings.show_problem)

    def _ask_for_manifest(self) -> None:
        kinds = [("JSON", "*.json"), ("All files", "*")]
        if path := filedialog.askopenfilename(parent=self.top, title="Open a manifest", filetypes=kinds):
            self.open_manifest(Path(path))

    def _selected_ids(self) -> list[str]:
        return [experiment.id for experiment in self.experiments.selected()]

    def _ask_for_shader(self) -> None:
        kinds = [("Shaders", "*.comp *.glsl *.slang *.hlsl *.spv"), ("All files", "*")]
        if path := filedialog.askopenfilename(parent=self.top, title="Open a compute shader", filetypes=kinds):
            self.open_shader(Path(path))

    def _run(self, explain: bool = False, tune: bool = False) -> None:
        if self._on_shader:
            self._run_shader(explain, tune)
            return
        chosen, manifest = self._selected_ids(), self._catalogue.manifest
        collect = commands.collect(chosen, self.settings.read(), manifest, self._root) + ["--explain"] * explain

        def draw_unless_stopped(run: Job) -> None:
            self._refresh()
            if explain:
                self.results.turn_to(self.results.explanation)
            if not run.stopped and not run.status:
                self.start("Drawing", [commands.artifacts(chosen, manifest, self._root)])

        subject = chosen[0] if len(chosen) == 1 else f"{len(chosen)} experiments"
        self.start(f"{'Explaining' if explain else 'Running'} {subject}", [collect], draw_unless_stopped)

    def _run_shader(self, explain: bool, tune: bool) -> None:
        path, options, output = self.shader.path, self.shader.read(), Path(self._scratch.name) / "run.json"
        assert path
        try:
            command = commands.one_file(
                path, options if tune else replace(options, tune=""), self.settings.read(), output
            )
        except InputError as error:
            self._complain(str(error))
            return

        def show(run: Job) -> None:
            self._shader_run = (output, "\n".join(list(run.transcript)[1:]))  # the log has the command
            self._show_selected()
            if self._on_shader:
                self.results.turn_to(self.results.explanation if explain and not run.status else self.results.output)

        self._shader_run = (None, "")
        self._show_selected()
        output.unlink(missing_ok=True)
        doing = "Tuning" if tune else "Explaining" if explain else "Measuring"
        self.start(f"{doing} {path.name}", [command + ["--explain"] * explain], show, path.parent)

    def _stop(self) -> None:
        if self._job and not self._job.stopped:
            self._job.stop()
            self.log.status["text"] = "Stopping…"
            self._enable_buttons()

    def _regenerate(self) -> None:
        draw = commands.artifacts(self._selected_ids(), self._catalogue.manifest, self._root)
        self.start("Drawing", [draw], lambda _: self._refresh())

    def _build(self) -> None:
        preset = self.preset.get()
        self.start(f"Building {preset}", commands.build(preset), lambda _: self._find_devices(), DATA)

    def _make_report(self) -> None:
        try:
            write = commands.report(self._catalogue.manifest, self._root, self._report)
        except (InputError, OSError) as error:
            self._complain(str(error))
            return
        self.start("Writing the report", [write], self._open_report)

    def _open_report(self, job: Job) -> None:
        def tell(opened: bool) -> None:
            self.log.status["text"] = (
                f"Opened {self._report}" if opened else f"No browser was found: open {self._report}"
            )

        if not job.stopped and not job.status:
            self._background.start("browser", partial(webbrowser.open, self._report.as_uri()), tell, self._complain)

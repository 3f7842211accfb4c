"""Joins the panes to the commands."""

import tkinter as tk
import webbrowser
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tkinter import filedialog, font, ttk

from ..files import DATA, InputError
from . import commands
from .background import Background
from .catalogue import Catalogue, Results, last_run, load_catalogue, load_results
from .commands import Command
from .experiment_list import ExperimentList
from .job import Job
from .log_pane import LogPane
from .results_pane import ResultsPane, fit_chart
from .settings_form import SettingsForm
from .widgets import GAP

POLL_MS = 50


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
        self._charts: list[Path] = []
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

    def start(
        self, doing: str, steps: list[Command], then: Callable[[Job], None] = lambda _: None, folder: Path | None = None
    ) -> None:
        self._job, self._doing, self._after_job = Job(steps, folder), doing, then
        self.log.status["text"] = f"{doing}…"
        self._enable_buttons()

    def _set_style(self) -> None:
        style = ttk.Style(self.top)
        if style.theme_use() == "default":  # X11 has no native theme
            style.theme_use("clam")
            style.map("TProgressbar", background=[("!disabled", "#4a6984")])  # type: ignore[no-untyped-call]
        line = font.nametofont("TkDefaultFont").metrics("linespace")
        style.configure("Treeview", rowheight=line + 4)  # type: ignore[no-untyped-call]
        width, height = self.top.winfo_screenwidth(), self.top.winfo_screenheight()
        self.top.geometry(f"{min(88 * line, width)}x{min(54 * line, height * 9 // 10)}")

    def _lay_out_buttons(self) -> None:
        bar = ttk.Frame(self.top, padding=GAP)
        bar.pack(fill="x")
        actions = {
            "Run": self._run,
            "Stop": self._stop,
            "Regenerate artifacts": self._regenerate,
            "Open report": self._make_report,
            "Open manifest…": self._ask_for_manifest,
            "Build": self._build,
        }
        for label, action in actions.items():
            self.buttons[label] = ttk.Button(bar, text=label, command=action)
            self.buttons[label].pack(side="right" if label == "Build" else "left", padx=(0, GAP))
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
        self.experiments = ExperimentList(left, self._show_selected)
        self.experiments.pack(fill="both", expand=True)
        self.results = ResultsPane(columns)
        self.results.canvas.bind("<Configure>", lambda _: self._fit_charts())
        self.log = LogPane(rows)
        columns.add(left)
        columns.add(self.results, weight=1)
        rows.add(columns, weight=1)
        rows.add(self.log)

    def _enable_buttons(self) -> None:
        possible = {
            "Run": not self._job and bool(self.experiments.selected()),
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

    def _show_selected(self) -> None:
        experiment = self.experiments.in_focus()
        self.results.show_heading(experiment)
        self._enable_buttons()
        folders = self._catalogue.folders(experiment, self._root) if experiment else []
        self._background.start(
            "results",
            lambda: load_results(experiment, folders) if experiment else Results([], [], []),
            self._show_results,
            self._complain,
        )

    def _show_results(self, results: Results) -> None:
        self.results.show_tables(results.tables)
        self.log.append([f"warning: {each}" for each in results.warnings])
        self._charts = results.charts
        self._fit_charts()

    def _fit_charts(self) -> None:
        charts, width = self._charts, self.results.canvas.winfo_width()
        self._background.start(
            "charts",
            lambda: [fit_chart(chart, width) for chart in charts],
            self.results.show_charts,
            partial(self.results.show_charts, []),
        )

    def _find_devices(self) -> None:
        work = partial(commands.list_devices, self.settings.read().binary)
        self._background.start("devices", work, self.settings.show_devices, self.settings.show_problem)

    def _ask_for_manifest(self) -> None:
        kinds = [("JSON", "*.json"), ("All files", "*")]
        if path := filedialog.askopenfilename(parent=self.top, title="Open a manifest", filetypes=kinds):
            self.open_manifest(Path(path))

    def _selected_ids(self) -> list[str]:
        return [experiment.id for experiment in self.experiments.selected()]

    def _run(self) -> None:
        chosen, manifest = self._selected_ids(), self._catalogue.manifest
        draw = commands.artifacts(chosen, manifest, self._root)

        def draw_unless_stopped(run: Job) -> None:
            self._refresh()
            if not run.stopped and not run.status:
                self.start("Drawing", [draw], lambda _: self._refresh())

        doing = f"Running {chosen[0] if len(chosen) == 1 else f'{len(chosen)} experiments'}"
        self.start(doing, [commands.collect(chosen, self.settings.read(), manifest, self._root)], draw_unless_stopped)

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

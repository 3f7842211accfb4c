"""One experiment or shader: its heading, the run on show with its device, and the tabs."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import font, ttk

from ..runs import CPU_NOTE, Run
from ..tables import readable_table
from .background import Background, OnError
from .document import Document
from .pages import write_explanation, write_lesson
from .results import Results, RunDetails, details_of
from .views import ChartView, SourceView, TableView, fit_chart
from .widgets import GAP, QUIET, WARNING, wrapping_label

NO_RUN = "There is no run yet."
TEXT_MARGINS = 6 * GAP


class ResultsPane(ttk.Frame):
    """All that the tabs show of a run is of the one that the list above them names."""

    def __init__(self, parent: tk.Misc, background: Background, on_warning: OnError) -> None:
        super().__init__(parent, padding=(2 * GAP, 0, 0, 0))
        self._background, self._on_warning = background, on_warning
        self._results, self._details = Results(), RunDetails()
        plain = font.nametofont("TkDefaultFont").actual()
        self.title, self.question, self.note = (wrapping_label(self) for _ in range(3))
        self.title["font"] = (plain["family"], round(1.4 * plain["size"]), "bold")
        self.question["foreground"], self.note["foreground"] = QUIET, WARNING
        self.title.pack(fill="x")
        self.question.pack(fill="x")
        bar = ttk.Frame(self)
        bar.pack(fill="x", pady=(GAP, 0))
        ttk.Label(bar, text="Measured on").pack(side="left", padx=(0, GAP))
        self.run = ttk.Combobox(bar, state="readonly", font=(plain["family"], plain["size"], "bold"))
        self.run.pack(side="left", fill="x", expand=True)
        self.run.bind("<<ComboboxSelected>>", lambda _: self._show_run())
        self.note.pack(fill="x")

        self.tabs = ttk.Notebook(self)
        self.tabs.pack(fill="both", expand=True)
        self.charts, self.table, self.sources = ChartView(self.tabs), TableView(self.tabs), SourceView(self.tabs)
        self.lesson, self.explanation, self.output = (Document(self.tabs) for _ in range(3))
        pages = [self.charts, self.output, self.table, self.lesson, self.sources, self.explanation]
        for page, name in zip(pages, ["Charts", "Result", "Table", "Lesson", "Shader", "Explanation"], strict=True):
            self.tabs.add(page, text=name)
        self.charts.canvas.bind("<Configure>", lambda _: self._fit_charts())

    def show(self, title: str, question: str, load: Callable[[], Results], of_a_shader: bool = False) -> None:
        """What was on show goes at once, so that it never stands under the new heading."""
        self.title["text"], self.question["text"] = title, question
        kinds: list[list[tk.Widget]] = [[self.output], [self.charts, self.lesson]]
        own, other = kinds if of_a_shader else reversed(kinds)
        for page in own:
            self.tabs.add(page)
        if self.tabs.select() in map(str, other):  # type: ignore[no-untyped-call]
            self.turn_to(own[0])
        for page in other:
            self.tabs.hide(page)
        self._show_results(Results(is_loading=True))
        self._background.start("results", load, self._show_results, self._on_warning)

    def turn_to(self, page: tk.Widget) -> None:
        self.tabs.select(page)  # type: ignore[no-untyped-call]

    def _show_results(self, results: Results) -> None:
        self._results = results
        for warning in results.warnings:
            self._on_warning(warning)
        self.run["values"] = [caption for caption, _ in results.runs]
        self.run.set(results.runs[0][0] if results.runs else "" if results.is_loading else NO_RUN)
        self.sources.show(results.sources)
        self.output.clear()
        self.output.verbatim(results.output)
        self._show_run()

    def _chosen_run(self) -> Run | None:
        return self._results.runs[self.run.current()][1] if self._results.runs else None

    def _show_run(self) -> None:
        run = self._chosen_run()
        self.run.selection_clear()
        self.note["text"] = CPU_NOTE if run and run.on_cpu else ""
        entry = self._results.entry
        self.table.show(readable_table(entry, run.cases_of(entry["id"])) if run else ([], []))
        self._show_details(RunDetails(is_loading=True))
        self._background.start("run", partial(details_of, self._results, run), self._show_details, self._on_warning)

    def _show_details(self, details: RunDetails) -> None:
        self._details = details
        self.explanation.clear()
        if not self._is_loading:
            write_explanation(self.explanation, details.explained, details.explains_the_lesson)
        self._show_charts({})
        self._fit_charts()

    @property
    def _is_loading(self) -> bool:
        return self._results.is_loading or self._details.is_loading

    def _fit_charts(self) -> None:
        pngs, width = self._details.charts, self.tabs.winfo_width() - TEXT_MARGINS - 4 * GAP

        def fit() -> dict[str, bytes]:
            return {name: fit_chart(png, width) for name, png in pngs.items()}

        self._background.start("charts", fit, self._show_charts, self._on_warning)

    def _show_charts(self, charts: dict[str, bytes]) -> None:
        is_coming = self._is_loading or self._details.charts
        otherwise = "Drawing…" if is_coming else "This run has nothing to draw." if self._results.runs else NO_RUN
        self.charts.show(list(charts.values()), otherwise)
        place = self.lesson.text.index("@0,0")
        self.lesson.clear()
        if not self._results.is_loading:
            write_lesson(self.lesson, self._results.lesson, charts)
            self.lesson.text.yview(place)

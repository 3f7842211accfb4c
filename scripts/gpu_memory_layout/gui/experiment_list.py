"""The experiments by track, with a search field."""

import tkinter as tk
from collections.abc import Callable
from tkinter import font, ttk

from .catalogue import Experiment
from .widgets import GAP, QUIET, add_scrollbars, filling_frame


class ExperimentList(ttk.Frame):
    def __init__(self, parent: tk.Misc, on_select: Callable[[], None]) -> None:
        super().__init__(parent, padding=GAP)
        self._experiments: list[Experiment] = []
        self._last_runs: dict[str, str] = {}
        self._rows: dict[str, Experiment] = {}

        bar = ttk.Frame(self)
        bar.pack(fill="x", pady=(0, GAP))
        ttk.Label(bar, text="Search").pack(side="left")
        self._search_text = tk.StringVar(self)
        self._search_text.trace_add("write", lambda *_: self._fill())
        self.search = ttk.Entry(bar, textvariable=self._search_text, width=8)
        self.search.pack(side="left", fill="x", expand=True, padx=GAP)
        self.select_all = ttk.Button(bar, text="Select all", command=self._select_tracks)
        self.select_all.pack(side="left")

        self.tree = ttk.Treeview(filling_frame(self), columns=["last_run"], height=3)
        digit = font.nametofont("TkDefaultFont").measure("0")
        self.tree.heading("#0", text="Experiment", anchor="w")
        self.tree.column("#0", width=30 * digit)
        self.tree.heading("last_run", text="Last run", anchor="w")
        self.tree.column("last_run", width=15 * digit)
        self.tree.tag_configure("disabled", foreground=QUIET)
        self.tree.bind("<<TreeviewSelect>>", lambda _: on_select())
        add_scrollbars(self.tree, sideways=False)

    def show(self, experiments: list[Experiment]) -> None:
        self._experiments, self._last_runs = experiments, {}
        self.tree.selection_set([])
        self._search_text.set("")
        self.tree.selection_set(list(self._rows)[:1])

    def show_last_runs(self, last_runs: dict[str, str]) -> None:
        self._last_runs.update(last_runs)
        for row, experiment in self._rows.items():
            self.tree.set(row, "last_run", self._last_runs.get(experiment.id, ""))

    def selected(self) -> list[Experiment]:
        """A track stands for those of its enabled experiments that the search shows."""
        picked = set(self.tree.selection())
        return [
            experiment
            for row, experiment in self._rows.items()
            if row in picked or (experiment.enabled and self.tree.parent(row) in picked)
        ]

    def in_focus(self) -> Experiment | None:
        """The selected experiment that was clicked last."""
        selected, clicked = self.selected(), self._rows.get(self.tree.focus())
        return clicked if clicked in selected else next(iter(selected), None)

    def _select_tracks(self) -> None:
        self.tree.selection_set(self.tree.get_children())

    def _fill(self) -> None:
        picked = {self._rows[row].id for row in self.tree.selection() if row in self._rows}
        self.tree.delete(*self.tree.get_children())
        self._rows = {}
        tracks: dict[str, str] = {}
        for experiment in self._experiments:
            if experiment.matches(self._search_text.get()):
                if experiment.track not in tracks:
                    tracks[experiment.track] = self.tree.insert("", "end", text=experiment.track, open=True)
                tags = [] if experiment.enabled else ["disabled"]
                self._rows[self.tree.insert(tracks[experiment.track], "end", text=experiment.id, tags=tags)] = (
                    experiment
                )
        self.tree.selection_set([row for row, experiment in self._rows.items() if experiment.id in picked])
        self.show_last_runs({})
        self.tree.event_generate("<<TreeviewSelect>>", when="tail")  # Tk sends none for deleted rows

"""One experiment's question, charts and table."""

import io
import tkinter as tk
from pathlib import Path
from tkinter import font, ttk

from PIL import Image

from .catalogue import Experiment, Table
from .widgets import GAP, add_scrollbars, filling_frame, wrapping_label

NO_CHARTS = "There is no chart yet: run the experiment, or regenerate its artifacts."


def fit_chart(path: Path, width: int) -> bytes:
    """The chart as a PPM image of at most that width. Tk itself shrinks only by whole factors."""
    data = io.BytesIO()
    with Image.open(path) as stored:
        image = stored.convert("RGB")  # an image with a palette would be shrunk without smoothing
    image.thumbnail((max(width, 100), image.height), Image.Resampling.LANCZOS)
    image.save(data, "PPM")
    return data.getvalue()


class ResultsPane(ttk.Frame):
    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent, padding=(GAP, 0, 0, 0))
        self.images: list[tk.PhotoImage] = []  # Tk drops an image that Python no longer holds
        self._tables: list[Table] = []
        self._font = font.nametofont("TkDefaultFont")
        self.title, self.question = wrapping_label(self), wrapping_label(self)
        self.title["font"] = (self._font.actual("family"), 12, "bold")
        self.title.pack(fill="x")
        self.question.pack(fill="x", pady=(0, GAP))
        self.tabs = ttk.Notebook(self)
        self.tabs.pack(fill="both", expand=True)

        page = ttk.Frame(self.tabs)
        self.canvas = tk.Canvas(page, background="white", highlightthickness=0, yscrollincrement=40)
        add_scrollbars(self.canvas, sideways=False)
        for event in ("<MouseWheel>", "<Button-4>", "<Button-5>"):
            self.canvas.bind(event, self._scroll)
        self.tabs.add(page, text="Charts")

        page = ttk.Frame(self.tabs)
        self.run = ttk.Combobox(page, state="readonly")
        self.run.pack(fill="x", pady=GAP)
        self.run.bind("<<ComboboxSelected>>", lambda _: self._fill_table())
        self.table = ttk.Treeview(filling_frame(page), show="headings", height=3)
        self.table.master.grid_propagate(False)
        add_scrollbars(self.table)
        self.tabs.add(page, text="Table")

    def show_heading(self, experiment: Experiment | None) -> None:
        self.title["text"] = (experiment.title or experiment.id) if experiment else "Select an experiment"
        self.question["text"] = experiment.question if experiment else ""

    def show_charts(self, charts: list[bytes], otherwise: str = NO_CHARTS) -> None:
        self.canvas.delete("all")
        self.images = [tk.PhotoImage(master=self, data=chart) for chart in charts]
        top = 0
        for image in self.images:
            self.canvas.create_image(0, top, image=image, anchor="nw")
            top += image.height() + GAP
        if not charts:
            self.canvas.create_text(GAP, GAP, text=otherwise, anchor="nw", fill="black")
        self.canvas["scrollregion"] = (0, 0, 0, max(top, self.canvas.winfo_height()))
        self.canvas.yview_moveto(0)

    def show_tables(self, tables: list[Table]) -> None:
        self._tables = tables
        self.run["values"] = [table.caption for table in tables]
        self.run.set(tables[0].caption if tables else "There is no run yet.")
        self._fill_table()

    def _fill_table(self) -> None:
        table = self._tables[self.run.current()] if self._tables else Table("", [], [])
        self.table.delete(*self.table.get_children())
        self.table["columns"] = [f"column{index}" for index in range(len(table.headings))]
        for index, cells in enumerate(zip(table.headings, *table.rows, strict=True)):
            width = self._font.measure(max(cells, key=len)) + 4 * GAP
            self.table.heading(index, text=cells[0], anchor="w")
            self.table.column(index, width=width, stretch=False)
        for row in table.rows:
            self.table.insert("", "end", values=row)

    def _scroll(self, event: "tk.Event[tk.Canvas]") -> None:
        self.canvas.yview_scroll(-1 if event.num == 4 or event.delta > 0 else 1, "units")

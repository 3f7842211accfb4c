"""The tabs that show charts, a table and shaders."""

import io
import tkinter as tk
from tkinter import font, ttk

from PIL import Image

from ..tables import Table
from .document import Document
from .widgets import GAP, QUIET, add_scrollbars


def fit_chart(png: bytes, width: int) -> bytes:
    """The chart as a PPM image of at most that width. Tk itself shrinks only by whole factors."""
    data = io.BytesIO()
    with Image.open(io.BytesIO(png)) as stored:
        image = stored.convert("RGB")  # an image with a palette would be shrunk without smoothing
    image.thumbnail((max(width, 100), image.height), Image.Resampling.LANCZOS)
    image.save(data, "PPM")
    return data.getvalue()


class ChartView(ttk.Frame):
    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent)
        self.images: list[tk.PhotoImage] = []  # Tk drops an image that Python no longer holds
        self.canvas = tk.Canvas(self, background="white", highlightthickness=0, yscrollincrement=40, height=1)
        add_scrollbars(self.canvas, sideways=False)
        for event in ("<MouseWheel>", "<Button-4>", "<Button-5>"):
            self.canvas.bind(event, self._scroll)

    def show(self, charts: list[bytes], otherwise: str) -> None:
        self.canvas.delete("all")
        self.images = [tk.PhotoImage(master=self, data=chart) for chart in charts]
        top = 0
        for image in self.images:
            self.canvas.create_image(self.canvas.winfo_width() // 2, top, image=image, anchor="n")
            top += image.height() + 3 * GAP
        if not charts:
            self.canvas.create_text(3 * GAP, 2 * GAP, text=otherwise, anchor="nw", fill=QUIET)
        self.canvas["scrollregion"] = (0, 0, 0, max(top, self.canvas.winfo_height()))
        self.canvas.yview_moveto(0)

    def _scroll(self, event: "tk.Event[tk.Canvas]") -> None:
        self.canvas.yview_scroll(-1 if event.num == 4 or event.delta > 0 else 1, "units")


class TableView(ttk.Frame):
    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent)
        self.tree = ttk.Treeview(self, show="headings", height=3)
        self.grid_propagate(False)
        add_scrollbars(self.tree)

    def show(self, table: Table) -> None:
        """The speedup comes right after what names a case, where no window is too narrow for it."""
        headings, rows = table
        order = list(range(len(headings)))
        if {"speedup", "check"} <= set(headings):
            order.insert(headings.index("check"), order.pop(headings.index("speedup")))
        measure = font.nametofont("TkDefaultFont").measure
        self.tree.delete(*self.tree.get_children())
        self.tree["columns"] = [f"column{index}" for index in order]
        for place, index in enumerate(order):
            longest = max((row[index] for row in rows), key=len, default="")
            self.tree.heading(place, text=headings[index], anchor="w")
            self.tree.column(place, width=max(measure(longest), measure(headings[index])) + 3 * GAP, stretch=False)
        for row in rows:
            self.tree.insert("", "end", values=[row[index] for index in order])
        self.tree.xview_moveto(0)


class SourceView(ttk.Frame):
    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent)
        self._sources: dict[str, str | None] = {}
        self.file = ttk.Combobox(self, state="readonly")
        self.file.pack(fill="x", padx=GAP, pady=GAP)
        self.file.bind("<<ComboboxSelected>>", lambda _: self._fill())
        self.page = Document(self)
        self.page.pack(fill="both", expand=True)

    def show(self, sources: dict[str, str | None]) -> None:
        self._sources = sources
        self.file["values"] = list(sources)
        self.file.set(next(iter(sources), ""))
        self._fill()

    def _fill(self) -> None:
        self.page.clear()
        if source := self._sources.get(self.file.get()):
            self.page.code(source)
        elif self._sources:
            self.page.paragraph("This file is missing, too large, or not source text.", "quiet")

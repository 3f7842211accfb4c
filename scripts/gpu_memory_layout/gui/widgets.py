"""What the panes share."""

import tkinter as tk
from tkinter import font, ttk

import sv_ttk

GAP = 6
QUIET, WARNING = "#5a6472", "#a84400"


def set_theme(top: tk.Tk) -> None:
    """Light, as the charts are. The theme's fonts have a size in pixels, so they give way to the system's."""
    top.winfo_id()  # makes the window exist, without which it misses the event that sets the theme's colours
    sv_ttk.set_theme("light", top)
    top.update_idletasks()
    plain = font.nametofont("TkDefaultFont", top)
    for name in ("SunValleyBodyFont", "SunValleyCaptionFont"):
        font.nametofont(name, top).configure(family=plain.actual("family"), size=plain.actual("size"))
    row = plain.metrics("linespace") + GAP
    ttk.Style(top).configure("Treeview", rowheight=row, indent=GAP)  # type: ignore[no-untyped-call]


def filling_frame(parent: tk.Misc) -> ttk.Frame:
    frame = ttk.Frame(parent)
    frame.pack(fill="both", expand=True)
    return frame


def add_scrollbars(widget: tk.Canvas | tk.Text | ttk.Treeview, sideways: bool = True) -> None:
    """Fills the widget's parent with the widget and its bars."""
    frame = widget.master
    frame.rowconfigure(0, weight=1)
    frame.columnconfigure(0, weight=1)
    widget.grid(row=0, column=0, sticky="nsew")
    upright = ttk.Scrollbar(frame, command=widget.yview)
    upright.grid(row=0, column=1, sticky="ns")
    widget["yscrollcommand"] = upright.set
    if sideways:
        level = ttk.Scrollbar(frame, orient="horizontal", command=widget.xview)
        level.grid(row=1, column=0, sticky="ew")
        widget["xscrollcommand"] = level.set


def wrapping_label(parent: tk.Misc) -> ttk.Label:
    """Takes the width that it is given, so that a long text never widens the window."""
    label = ttk.Label(parent, width=1)
    label.bind("<Configure>", lambda event: label.configure(wraplength=event.width))
    return label

"""A user's shader, and the values that the executable cannot guess."""

import tkinter as tk
from collections.abc import Callable
from pathlib import Path
from tkinter import ttk

from .commands import ShaderOptions
from .widgets import GAP, QUIET, wrapping_label

FIELDS = {  # the label, and an example
    "threads": ("Threads", "4096,4096"),
    "push": ("Push constants", "size=4096 scale=2"),
    "define": ("Defines", "WIDTH=16"),
    "tune": ("Values to tune", "WIDTH=8,16 ITEMS=1,2"),
    "more": ("More options", "--init source=data.npy"),
}


class ShaderForm(ttk.Frame):
    def __init__(self, parent: tk.Misc, on_change: Callable[[], None]) -> None:
        super().__init__(parent, padding=GAP)
        self.path: Path | None = None
        self.columnconfigure(1, weight=1)
        self.file = wrapping_label(self)
        self.file["text"] = "Open a compute shader in GLSL, Slang, HLSL or SPIR-V."
        self.file.grid(row=0, column=0, columnspan=2, sticky="ew", pady=GAP)
        self.fields = {name: tk.StringVar(self) for name in FIELDS}
        for index, (name, (label, example)) in enumerate(FIELDS.items()):
            row = 2 * index + 1
            ttk.Label(self, text=label).grid(row=row, column=0, sticky="w", padx=(0, GAP))
            ttk.Entry(self, textvariable=self.fields[name]).grid(row=row, column=1, sticky="ew")
            hint = ttk.Label(self, text=example if name == "more" else f"--{name} {example}", foreground=QUIET)
            hint.grid(row=row + 1, column=1, sticky="w", pady=(0, GAP))
        self.fields["tune"].trace_add("write", lambda *_: on_change())

    def open(self, path: Path) -> None:
        self.path = path.absolute()
        self.file["text"] = str(Path(*self.path.parts[-2:]))

    def read(self) -> ShaderOptions:
        return ShaderOptions(**{name: field.get().strip() for name, field in self.fields.items()})

"""The fields that say how to run."""

import tkinter as tk
from collections.abc import Callable
from pathlib import Path
from tkinter import filedialog, ttk

from .commands import Settings
from .widgets import GAP, QUIET, wrapping_label

BEST_DEVICE = "the best one"


class SettingsForm(ttk.LabelFrame):
    def __init__(self, parent: tk.Misc, on_new_binary: Callable[[], None]) -> None:
        super().__init__(parent, text="Settings (empty means the default)", padding=GAP)
        self._on_new_binary = on_new_binary
        self.device = ttk.Combobox(self, state="readonly", values=[BEST_DEVICE], width=8)
        self.device.current(0)
        self.buffer_size = ttk.Combobox(self, width=5, values=["", "16M", "64M", "256M", "1G"])
        self.iterations = ttk.Spinbox(self, width=3, from_=1, to=1_000_000)
        self.warmup = ttk.Spinbox(self, width=3, from_=0, to=1_000_000)
        self.binary = ttk.Entry(self, width=8)
        for event in ("<Return>", "<FocusOut>"):
            self.binary.bind(event, lambda _: on_new_binary())
        self._place("Device", self.device, row=0, column=0, span=3)
        self._place("Size", self.buffer_size, row=2, column=0)
        self._place("Iterations", self.iterations, row=1, column=0)
        self._place("Warm-up", self.warmup, row=1, column=2)
        self._place("Binary", self.binary, row=3, column=0, span=2)
        ttk.Button(self, text="Browse…", width=1, command=self._browse).grid(
            row=3, column=3, sticky="ew", padx=(0, GAP)
        )
        self.binary_in_use = wrapping_label(self)
        self.binary_in_use["foreground"] = QUIET
        self.binary_in_use.grid(row=4, column=0, columnspan=4, sticky="ew")
        self.validation, self.quick = tk.BooleanVar(self), tk.BooleanVar(self)
        switches = ttk.Frame(self)
        switches.grid(row=2, column=2, columnspan=2, sticky="w")
        ttk.Checkbutton(switches, text="Validation", variable=self.validation).pack(side="left")
        ttk.Checkbutton(switches, text="Quick", variable=self.quick).pack(side="left", padx=GAP)
        self.columnconfigure((1, 3), weight=1)

    def read(self) -> Settings:
        return Settings(
            binary=self.binary.get(),
            device="" if self.device.get() == BEST_DEVICE else self.device.get().partition(":")[0],
            size=self.buffer_size.get().strip(),
            iterations=self.iterations.get().strip(),
            warmup=self.warmup.get().strip(),
            validation=self.validation.get(),
            quick=self.quick.get(),
        )

    def show_devices(self, found: tuple[Path, list[str]]) -> None:
        binary, devices = found
        self.binary_in_use["text"] = f"Using {Path(*binary.parts[-3:])}"
        self.device["values"] = [BEST_DEVICE, *devices]
        if self.device.get() not in devices:
            self.device.current(0)

    def show_problem(self, message: str) -> None:
        self.binary_in_use["text"] = message

    def _place(self, label: str, field: tk.Widget, row: int, column: int, span: int = 1) -> None:
        ttk.Label(self, text=label).grid(row=row, column=column, sticky="w", padx=(0, GAP))
        field.grid(row=row, column=column + 1, columnspan=span, sticky="ew", padx=(0, GAP), pady=2)

    def _browse(self) -> None:
        if path := filedialog.askopenfilename(parent=self, title="Choose the executable"):
            self.binary.delete(0, "end")
            self.binary.insert(0, path)
            self._on_new_binary()

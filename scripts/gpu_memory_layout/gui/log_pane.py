"""The progress bar, and the log under it."""

import tkinter as tk
from tkinter import ttk

from .job import KEPT_LINES
from .widgets import GAP, add_scrollbars, filling_frame, wrapping_label


class LogPane(ttk.Frame):
    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent)
        self.status = wrapping_label(self)
        self.status.pack(fill="x", pady=(GAP, 0))
        self.bar = ttk.Progressbar(self, maximum=1)
        self.bar.pack(fill="x", pady=GAP)
        self.text = tk.Text(filling_frame(self), height=5, wrap="none", state="disabled", font="TkFixedFont")
        self.text.configure(background="white", relief="flat", highlightthickness=0)
        add_scrollbars(self.text)

    def append(self, lines: list[str]) -> None:
        if not lines:
            return
        following = self.text.yview()[1] > 0.999
        self.text["state"] = "normal"
        self.text.insert("end", "\n".join(lines) + "\n")
        self.text.delete("1.0", f"end - {KEPT_LINES + 1} lines")
        self.text["state"] = "disabled"
        if following:
            self.text.yview_moveto(1)

    def show_progress(self, share: float | None) -> None:
        """None moves the bar a little, to show work of unknown length."""
        if share is None:
            self.bar["mode"] = "indeterminate"
            self.bar.step(0.03)
        else:
            self.bar.configure(mode="determinate", value=share)

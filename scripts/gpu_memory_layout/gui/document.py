"""A page to read: Markdown, code, tables and pictures in one text widget."""

import io
import re
import tkinter as tk
from functools import cache
from tkinter import font, ttk

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from PIL import Image, ImageDraw

from ..files import PACKAGE
from ..request_picture import Picture
from ..tables import Table
from .widgets import GAP, QUIET, WARNING, add_scrollbars

OVERSAMPLING = 3  # Pillow draws lines without smoothing


@cache
def _colours() -> dict[str, str]:
    """By class or element, as the report and the READMEs have them."""
    rules = re.findall(r"(.*)\{.*?(?:fill|stroke): (#\w+)", (PACKAGE / "templates" / "request.css").read_text("utf-8"))
    return {name: colour for names, colour in rules for name in re.findall(r"\.request \.?([\w-]+)", names)}


def _painted(picture: Picture) -> bytes:
    size, colours = (picture.width + 1, round(picture.height)), _colours()
    large = Image.new("RGB", (size[0] * OVERSAMPLING, size[1] * OVERSAMPLING), "white")
    pen = ImageDraw.Draw(large)
    for start, end in picture.links:
        ends = (start, picture.link_top, end, picture.link_bottom)
        pen.line([OVERSAMPLING * each for each in ends], colours["path"], OVERSAMPLING)
    for kind, x, y, width, height in picture.boxes:
        corners = [OVERSAMPLING * each for each in (x, y, x + max(width, 0), y + height)]
        pen.rectangle(corners, colours[kind.split()[-1]], None if kind == "used" else "white", 2)
    image = large.resize(size, Image.Resampling.LANCZOS)
    pen = ImageDraw.Draw(image)
    for x, y, number in picture.labels:
        pen.text((x - pen.textlength(str(number)) / 2, y - 10), str(number), colours["text"])
    data = io.BytesIO()
    image.save(data, "PPM")
    return data.getvalue()


def _words(node: SyntaxTreeNode) -> str:
    return "".join(map(_words, node.children)) if node.children else node.content


class Document(ttk.Frame):
    """Each method adds a block at the end."""

    def __init__(self, parent: tk.Misc) -> None:
        super().__init__(parent)
        self._images: list[tk.PhotoImage] = []  # Tk drops an image that Python no longer holds
        self.text = tk.Text(self, wrap="word", state="disabled", font="TkDefaultFont", width=1, height=1)
        self.text.configure(background="white", relief="flat", highlightthickness=0, padx=3 * GAP, pady=GAP)
        add_scrollbars(self.text)
        plain = font.nametofont("TkDefaultFont").actual()
        family, size = plain["family"], plain["size"]
        self.text.tag_configure("paragraph", spacing1=GAP, spacing2=3, spacing3=GAP)
        self.text.tag_configure("list_item", lmargin1=2 * GAP, lmargin2=4 * GAP)
        self.text.tag_configure("heading", font=(family, round(1.2 * size), "bold"), spacing1=3 * GAP, spacing3=GAP)
        self.text.tag_configure("strong", font=(family, size, "bold"))
        self.text.tag_configure("em", font=(family, size, "italic"))
        self.text.tag_configure("code_inline", font="TkFixedFont")
        self.text.tag_configure("code", font="TkFixedFont", wrap="none", background="#f4f6f8", lmargin1=GAP)
        self.text.tag_configure("marked", background="#fdebd9")
        self.text.tag_configure("quiet", foreground=QUIET)
        self.text.tag_configure("warning", foreground=WARNING)
        self.text.tag_raise("sel")

    def clear(self) -> None:
        self.text["state"] = "normal"
        self.text.delete("1.0", "end")
        self.text["state"] = "disabled"
        self._images = []

    def _write(self, words: str, *tags: str) -> None:
        self.text["state"] = "normal"
        self.text.insert("end", words, tags)
        self.text["state"] = "disabled"

    def paragraph(self, words: str, *tags: str) -> None:
        self._write(words + "\n", "paragraph", *tags)

    def heading(self, words: str) -> None:
        self._write(words + "\n", "heading")

    def verbatim(self, lines: str, *tags: str) -> None:
        self._write(lines.rstrip("\n") + "\n", "code", *tags)

    def code(self, source: str, *tags: str) -> None:
        for index, piece in enumerate(re.split(r"(//[^\n]*|/\*.*?\*/)", source.rstrip("\n") + "\n", flags=re.DOTALL)):
            self._write(piece, "code", *tags, *["quiet"] * (index % 2))

    def table(self, table: Table) -> None:
        headings, rows = table
        widths = [max(map(len, cells)) for cells in zip(headings, *rows, strict=True)]
        for row in (headings, *rows):
            self.verbatim("  ".join(map(str.ljust, row, widths)).rstrip(), *["quiet"] * (row is headings))

    def image(self, ppm: bytes) -> None:
        self._images.append(tk.PhotoImage(master=self, data=ppm))
        self.text.image_create("end", image=self._images[-1], pady=GAP)
        self._write("\n")

    def picture(self, picture: Picture) -> None:
        self.image(_painted(picture))

    def markdown(self, source: str) -> None:
        self._add(SyntaxTreeNode(MarkdownIt("js-default").parse(source)), ())

    def _add(self, node: SyntaxTreeNode, tags: tuple[str, ...]) -> None:
        """A node's type is the name of its tag."""
        if node.type in ("fence", "code_block"):
            self.code(node.content)
        elif node.type == "table":
            headings, *rows = ([_words(cell) for cell in row.children] for row in node.walk() if row.type == "tr")
            self.table((headings, rows))
        elif node.type in ("softbreak", "hardbreak"):
            self._write(" ", *tags)
        elif node.type in ("text", "code_inline"):
            self._write(node.content, *tags, node.type)
        else:
            if node.type == "list_item":
                self._write(f"{node.info}. " if node.info else "• ", *tags, "paragraph", "list_item")
            for child in node.children:
                self._add(child, (*tags, node.type))
            if node.type in ("paragraph", "heading"):
                self._write("\n", *tags, node.type)

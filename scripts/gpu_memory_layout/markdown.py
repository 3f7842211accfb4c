"""Markdown in which users' text stays text."""

import re
from typing import Any


def as_markdown_text(value: Any) -> str:
    if isinstance(value, Verbatim):
        return value
    one_line = re.sub(r"\s+", " ", str(value))
    # An underscore inside a word means nothing to Markdown.
    return re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", lambda match: "\\" + match[0], one_line)


class Verbatim(str):
    """Markdown that this package made."""


def markdown_table(headings: list[str], rows: list[list[str]]) -> Verbatim:
    lines = ["| " + " | ".join(map(as_markdown_text, row)) + " |" for row in (headings, *rows)]
    return Verbatim("\n".join([lines[0], "|" + "---|" * len(headings), *lines[1:]]))

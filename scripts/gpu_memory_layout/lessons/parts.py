"""A lesson as plain data, for the README, the report and the window."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..files import InputError, Json
from ..runs import load_run
from ..tables import Table
from .evidence import Request, counts_of, requests_of
from .excerpts import Excerpt, excerpts_of
from .markup import Block, read_lesson
from .traces import TRACE_FILE


@dataclass
class Prose:
    markdown: str


@dataclass
class ChartPlace:
    file: str  # as Chart.file


@dataclass
class Pictures:
    requests: list[Request]
    legend: str


@dataclass
class Code:
    excerpts: list[Excerpt]


@dataclass
class Counts:
    table: Table
    caption: str


@dataclass
class Missing:
    reason: str


Part = Prose | ChartPlace | Pictures | Code | Counts | Missing


def part_of(block: Block, entry: Json, folder: Path) -> Pictures | Code | Counts | Missing:
    try:
        if block.kind == "code":
            return Code(excerpts_of(block.items))
        if not (folder / TRACE_FILE).is_file():
            return Missing(f"there is no {TRACE_FILE}; collect it with --lessons")
        trace = load_run(folder / TRACE_FILE)
        if block.kind == "picture":
            return Pictures(*requests_of(entry, block.items, trace))
        return Counts(*counts_of(entry, block.items, block.options, trace))
    except InputError as error:
        return Missing(str(error).replace(str(folder), folder.name))


def _prose_and_charts(markdown: str) -> Iterator[Part]:
    for index, piece in enumerate(re.split(r"^!\[[^]]*\]\(results/([\w.-]+\.png)\)$", markdown, flags=re.MULTILINE)):
        paragraphs = [each for each in piece.split("\n\n") if "](plan.md)" not in each]
        if index % 2:
            yield ChartPlace(piece)
        elif text := "\n\n".join(paragraphs).strip("\n"):
            yield Prose(text)


def lesson_parts(entry: Json, folders: list[Path]) -> list[Part]:
    """Of the first folder that has a README, without its title, the question and its pointer to plan.md."""
    folder = next((folder for folder in folders if (folder / "README.md").is_file()), None)
    if not folder:
        return []
    try:
        opening, *pieces = read_lesson(folder)
    except InputError as error:
        return [Missing(str(error).replace(str(folder), folder.name))]
    question = r"\s+".join(map(re.escape, str(entry.get("question", "")).split()))
    parts = list(_prose_and_charts(re.sub(rf"\A(# .*)?\s*({question} *)?", "", str(opening))))
    for piece in pieces:
        parts += [part_of(piece, entry, folder)] if isinstance(piece, Block) else _prose_and_charts(piece)
    return parts

"""The lines of the shaders that a lesson quotes."""

import textwrap
from dataclasses import dataclass

from ..files import SHADERS, InputError
from .markup import Item

GAP = "\n// ...\n"


@dataclass
class Excerpt:
    label: str
    files: list[str]  # under shaders/
    text: str


def _quoted_lines(item: Item) -> str:
    """From the only line that holds the first text, to the next that holds the second."""
    if len(item.words) not in (2, 3):
        raise InputError(f"'{item.subject}': give a shader, a text of the first line, and perhaps one of the last")
    name, first, last = item.words[0], item.words[1], item.words[-1]
    path = (SHADERS / name).resolve() if "\0" not in name else SHADERS
    if not path.is_relative_to(SHADERS) or not path.is_file():
        raise InputError(f"there is no built-in shader {name}")
    lines = path.read_text("utf-8-sig", "replace").splitlines()
    starts = [number for number, line in enumerate(lines) if first in line]
    if len(starts) != 1:
        raise InputError(f"{name} must have one line with '{first}', and has {len(starts)}")
    end = next((number for number in range(starts[0], len(lines)) if last in lines[number]), None)
    if end is None:
        raise InputError(f"{name} has no line with '{last}' after '{first}'")
    indent = len(lines[starts[0]]) - len(lines[starts[0]].lstrip())
    while _closes_at(lines, end + 1, indent, lines[starts[0] : end + 1]):
        end += 1
    return textwrap.dedent("\n".join(lines[starts[0] : end + 1]))


def _closes_at(lines: list[str], number: int, indent: int, quoted: list[str]) -> bool:
    """Whether that line is the closing brace of something that the quoted lines open."""
    is_open = sum(line.count("{") - line.count("}") for line in quoted) > 0
    return is_open and number < len(lines) and lines[number][indent:].strip() == "}"


def excerpts_of(items: list[Item]) -> list[Excerpt]:
    """Items with the same label make one excerpt."""
    labels = dict.fromkeys(item.subject for item in items)
    groups = {label: [item for item in items if item.subject == label] for label in labels}
    texts = {label: GAP.join(map(_quoted_lines, own)) for label, own in groups.items()}
    return [
        Excerpt(label, list(dict.fromkeys(item.words[0] for item in own)), texts[label])
        for label, own in groups.items()
    ]

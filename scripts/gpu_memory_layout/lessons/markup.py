"""The blocks of a README. A comment says what a block shows, one item a line; the rest, up to its end, is generated.

<!-- picture
read stride=8: load words
-->
...
<!-- end -->
"""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from ..files import InputError

END = "<!-- end -->"
_OPENING = re.compile(r"^<!-- *(picture|code|counts)\b((?:(?!-->).)*)\n((?s:.*?))-->[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class Item:
    subject: str  # before the colon: a case, or an excerpt's label
    words: list[str]


@dataclass(frozen=True)
class Block:
    kind: str
    options: list[str]
    items: list[Item]
    opening: str
    generated: str


def _item(line: str) -> Item:
    subject, _, rest = line.partition(":")
    try:
        return Item(subject.strip(), shlex.split(rest))
    except ValueError as error:
        raise InputError(f"'{line.strip()}': a quotation mark is not closed") from error


def split_blocks(text: str) -> list[str | Block]:
    """Prose and blocks, in their order. A block without an end is refused, since prose could be taken for its own."""
    pieces: list[str | Block] = []
    while opening := _OPENING.search(text):
        generated, end, rest = text[opening.end() :].partition(END)
        items = [_item(line) for line in opening[3].splitlines() if line.strip()]
        if not end or _OPENING.search(generated):
            raise InputError(f"a {opening[1]} block lacks its {END}")
        if not items:
            raise InputError(f"a {opening[1]} block names nothing")
        pieces += [text[: opening.start()], Block(opening[1], opening[2].split(), items, opening[0], generated)]
        text = rest
    return [*pieces, text]


def read_lesson(folder: Path) -> list[str | Block]:
    """Empty if the folder has no README."""
    path = folder / "README.md"
    try:
        return split_blocks(path.read_text("utf-8-sig", "replace")) if path.is_file() else []
    except InputError as error:
        raise InputError(f"{path}: {error}") from error

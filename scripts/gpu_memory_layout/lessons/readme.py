"""Fills a README's blocks, and draws the pictures that they link to."""

from dataclasses import dataclass, field
from pathlib import Path

import jinja2

from ..files import Json
from ..markdown import as_markdown_text, markdown_table
from .markup import END, Block, read_lesson
from .parts import Code, Counts, Missing, Pictures, part_of

PICTURES = "lesson"  # the folder
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("gpu_memory_layout"), autoescape=True, trim_blocks=True, keep_trailing_newline=True
)


@dataclass
class Readme:
    text: str = ""
    pictures: dict[str, str] = field(default_factory=dict)  # SVG, by its path in the experiment's folder
    problems: list[str] = field(default_factory=list)  # of blocks that stay as they were
    has_blocks: bool = False

    def paragraphs(self, part: Pictures | Code | Counts, first_picture: int) -> list[str]:
        if isinstance(part, Counts):
            return [markdown_table(*part.table), f"<sub>{as_markdown_text(part.caption)}</sub>"]
        paragraphs = []
        if isinstance(part, Code):
            for excerpt in part.excerpts:
                links = ", ".join(f"[{as_markdown_text(name)}](../../shaders/{name})" for name in excerpt.files)
                paragraphs += [f"**{as_markdown_text(excerpt.label)}** ({links})", f"```glsl\n{excerpt.text}\n```"]
            return paragraphs
        for number, request in enumerate(part.requests, first_picture):
            path, name = f"{PICTURES}/{number}.svg", as_markdown_text(request.case)
            self.pictures[path] = _TEMPLATES.get_template("request.svg.j2").render(picture=request.picture)
            source = request.source.replace("`", "'")
            paragraphs += [f"**{name}**: `{source}`<br>\n{request.summary}", f"![{name}]({path})"]
        return [*paragraphs, f"<sub>{as_markdown_text(part.legend)}</sub>"]


def filled_readme(entry: Json, folder: Path) -> Readme:
    readme, next_picture = Readme(), 1
    for piece in read_lesson(folder):
        if not isinstance(piece, Block):
            readme.text += piece
            continue
        part = part_of(piece, entry, folder)
        if isinstance(part, Missing):
            readme.problems.append(part.reason)
            generated = piece.generated
        else:
            generated = "\n\n".join(["", *readme.paragraphs(part, next_picture), ""])
        next_picture += len(piece.items) * (piece.kind == "picture")
        readme.text += piece.opening + generated + END
        readme.has_blocks = True
    return readme

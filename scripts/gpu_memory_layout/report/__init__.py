"""Writes one offline HTML file: a portrait of each GPU, its costliest layout mistakes, and every experiment."""

import argparse
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from ..artifacts import known_entries
from ..destinations import is_stream, refuse_inputs, refuse_users, write_if_changed
from ..files import BUNDLED_EXPERIMENTS, DEFAULT_MANIFEST, DEFAULT_ROOT, GLOSSARY, SHADERS, InputError, Json, warn
from ..lessons.traces import TRACE_FILE
from ..manifest import load_manifest
from ..runs import run_files
from .page import render
from .sections import build_section
from .sources import files_of

SHAREABLE_BYTES = 10_000_000


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--output", type=Path, help="default: report.html")
    parser.add_argument("--root", type=Path, help="stands in for experiments/; the bundled runs are shown as well")
    parser.add_argument("--manifest", type=Path, default=DEFAULT_MANIFEST, help="adds to the built-in one")
    return parser


def _inputs(manifest: Path, entries: list[Json], roots: list[Path], folders: list[Path]) -> Iterator[tuple[str, Path]]:
    yield "the manifest", manifest
    yield "the glossary", GLOSSARY
    yield from (("a built-in manifest or schema", path) for path in DEFAULT_MANIFEST.parent.iterdir())
    yield from (("a built-in shader", path) for path in SHADERS.rglob("*"))
    for folder in (folder for root in roots for folder in root.glob("*/")):
        yield "an experiment's explanation", folder / "README.md"
        yield "a lesson's trace", folder / TRACE_FILE
        yield from (("a chart", path) for path in folder.glob("results/*.png"))
        yield from (("a run", path) for path in run_files(folder))
    for entry in entries:
        yield from files_of(entry, folders)


def main(arguments: list[str]) -> int:
    options = _parser().parse_args(arguments)
    if options.root and not options.root.is_dir():
        raise InputError(f"--root: there is no folder {options.root}")
    if not options.output:
        options.output = Path("report.html")
        refuse_users(options.output)
    if options.output.is_dir():
        raise InputError(f"--output: {options.output} is a folder; name a file, such as report.html")
    root = options.root or DEFAULT_ROOT
    roots = list(dict.fromkeys([root.resolve(), BUNDLED_EXPERIMENTS]))
    manifest = load_manifest(options.manifest)
    listed, built_in = manifest.entries, load_manifest(DEFAULT_MANIFEST).entries
    # A user's own experiments come first.
    stored = known_entries({**built_in, **listed}, root, None)
    entries = sorted(stored.values(), key=lambda entry: entry["id"] in built_in)
    own_shaders = [manifest.shader_folder, options.manifest.parent, SHADERS]
    refuse_inputs(options.output, _inputs(options.manifest, entries, roots, own_shaders))
    with ProcessPoolExecutor() as pool:
        jobs = [
            pool.submit(build_section, entry, roots, own_shaders if entry["id"] in listed else [SHADERS])
            for entry in entries
        ]
        sections = [job.result() for job in jobs]
    if not any(section.tables for section in sections):
        raise InputError(f"there is no run under {' or '.join(map(str, roots))}")
    page = render(sections).encode()
    write_if_changed(options.output, page)
    if len(page) > SHAREABLE_BYTES:
        warn(f"the report has {len(page) / 1e6:.1f} MB; a --root with fewer devices gives a smaller one")
    if not is_stream(options.output):  # it may be standard output
        print(options.output)
    return 0

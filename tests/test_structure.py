"""The rules of docs/architecture.md, held against the sources and the built objects."""

import graphlib
import re
import subprocess
from collections import defaultdict

import pytest

from product import CHECKOUT

SOURCES = CHECKOUT / "src"
OBJECTS = CHECKOUT / "build" / "tests" / "CMakeFiles" / "gml.dir" / "src"
# Each may use those after it.
FOLDERS = [
    "cli", "output", "run", "manifest", "explain", "timing", "verify", "execute", "workloads", "primitives", "gpu",
    "shader", "case", "base",
]  # fmt: skip
WITHOUT_A_DEVICE = {"workloads": {"primitives", "case", "base"}, "primitives": {"case", "base"}}
ENDS_THE_PROCESS = {"exit", "_exit", "_Exit", "quick_exit", "abort"}
MAY_END_THE_PROCESS = {"base/arena.c"}  # when memory has run out
MAY_HOLD_GLOBALS = {"gpu/loader.c"}  # volk's function pointers


def folder_of(name):
    return name.partition("/")[0]


def may_use(user, used):
    user, used = folder_of(user), folder_of(used)
    return user == used or used in WITHOUT_A_DEVICE.get(user, FOLDERS[FOLDERS.index(user) :])


def includes():
    """Pairs of a file and one that it includes, both relative to src/."""
    for path in SOURCES.rglob("*.[ch]"):
        for name in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', path.read_text("utf-8"), re.MULTILINE):
            for header in ((path.parent / name).resolve(), SOURCES / name):
                if header.is_file() and header.is_relative_to(SOURCES):
                    yield path.relative_to(SOURCES).as_posix(), header.relative_to(SOURCES).as_posix()


@pytest.fixture(scope="module")
def symbols():
    """Rows of file, name, nm's class and section. Objects whose source is gone are left out."""
    names = [path.relative_to(SOURCES).as_posix() for path in SOURCES.rglob("*.c")]
    built = [f"{name}.o" for name in names if not name.endswith(("cli/main.c", "_windows.c"))]
    listing = subprocess.check_output(["nm", "--print-file-name", "--format=sysv", *built], cwd=OBJECTS, text=True)
    rows = re.findall(r"^(.+?)\.o:(\S+?) *\|\w* *\| *(\S) *\|.*\|(\S*)$", listing, re.MULTILINE)
    assert len(rows) > 1000
    return rows


@pytest.fixture(scope="module")
def calls(symbols):
    """For each file, those whose functions or data it uses."""
    home = {name: file for file, name, kind, _ in symbols if kind.isupper() and kind != "U"}
    used = defaultdict(set)
    for file, name, kind, _ in symbols:
        if kind == "U" and name in home:
            used[file].add(home[name])
    assert "base/arena.c" in used["case/case.c"]
    return used


def test_every_folder_has_its_place():
    assert {path.name for path in SOURCES.iterdir()} <= set(FOLDERS)


def test_a_folder_includes_only_those_below_it():
    pairs = list(includes())
    assert ("primitives/sort.h", "case/case.h") in pairs
    assert [pair for pair in pairs if not may_use(*pair)] == []


def test_a_folder_calls_only_those_below_it(calls):
    assert [(user, each) for user, used in calls.items() for each in used if not may_use(user, each)] == []


def test_no_files_call_each_other_in_a_circle(calls):
    graphlib.TopologicalSorter(calls).prepare()  # its error names the circle


def test_only_gpu_includes_vulkan():
    vulkan = re.compile(r"#\s*include\s*[<\"](vulkan/|volk)")
    users = {path.relative_to(SOURCES).parts[0] for path in SOURCES.rglob("*.[ch]") if vulkan.search(path.read_text())}
    assert users == {"gpu"}


def test_nothing_below_cli_ends_the_process(symbols):
    enders = {file for file, name, kind, _ in symbols if kind == "U" and name in ENDS_THE_PROCESS}
    assert {file for file in enders if folder_of(file) != "cli"} == MAY_END_THE_PROCESS


def test_nothing_below_cli_has_a_mutable_global(symbols):
    writable = re.compile(r"\.t?bss|\.t?data(?!\.rel\.ro)|\*COM\*")
    found = [(file, name) for file, name, _, section in symbols if writable.match(section) and folder_of(file) != "cli"]
    assert {file for file, _ in found} >= MAY_HOLD_GLOBALS
    assert [each for each in found if each[0] not in MAY_HOLD_GLOBALS] == []

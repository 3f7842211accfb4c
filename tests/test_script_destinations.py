"""The scripts lose no file: not an input, not one of the user's, and no link, pipe or device."""

import io
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from gpu_memory_layout import report
from gpu_memory_layout.archive import archive_abandoned
from gpu_memory_layout.destinations import is_users, write_if_changed
from gpu_memory_layout.files import InputError
from gpu_memory_layout.report.page import render
from product import CHECKOUT, PRODUCT
from test_scripts import collect, generate


@pytest.fixture(scope="module")
def collected(tmp_path_factory):
    """A user's folder, whose manifest names a shader by its absolute path, with a run under root/."""
    folder = shutil.copytree(CHECKOUT / "examples" / "saxpy", tmp_path_factory.mktemp("own") / "bench")
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["experiments"][0]["variants"][1]["shader"] = str(folder / "saxpy4.comp")
    manifest["experiments"][0]["buffers"][0]["init"] = {"file": "x{n}.bin"}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    (folder / "x4096.bin").write_bytes(bytes(4 * 4096))
    (folder.parent / "outer.inc").write_text("// shared\n")
    with (folder / "saxpy.comp").open("a") as shader:
        shader.write('#include "../outer.inc"\n')
    collect(folder / "root", "--manifest", folder / "manifest.json", "--axis", "n=4096", "--quick")
    return folder


@pytest.fixture
def own(collected, tmp_path):
    return shutil.copytree(collected.parent, tmp_path / "copy") / "bench"


def picture():
    png = io.BytesIO()
    Image.new("RGB", (2, 2)).save(png, "PNG")
    return png.getvalue()


@pytest.mark.parametrize("reach", [None, os.link, os.symlink])
@pytest.mark.parametrize(
    "name", ["manifest.json", "saxpy.comp", "../outer.inc", "x4096.bin", "root/saxpy/runs/*/*.json"]
)
def test_the_report_replaces_no_input(own, name, reach):
    (path,) = own.glob(name)
    before, output = path.read_bytes(), own / "root" / ".." / os.path.relpath(path, own)
    if reach:
        reach(path, output := own / "report.html")
    with pytest.raises(InputError, match="an input of this command"):
        report.main([f"--manifest={own / 'manifest.json'}", f"--root={own / 'root'}", f"--output={output}"])
    assert path.read_bytes() == before


def test_without_output_the_report_replaces_only_a_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (page := tmp_path / "report.html").write_text("<!DOCTYPE html>\n<title>Mine</title>")
    with pytest.raises(InputError, match="is not a report"):
        report.main([])
    page.write_text(render([]), "utf-8")
    assert not is_users(page)


def test_the_collector_does_not_replace_its_executable(tmp_path):
    binary = shutil.copy(PRODUCT, tmp_path)
    done = collect(tmp_path, "--experiment", "03", "--quick", "--output", binary, binary=binary, status=2)
    assert "it is the executable" in done.stderr


def test_links_pipes_and_devices_stay_what_they_are(tmp_path):
    (tmp_path / "old").write_text("old")
    for target in ("old", "absent", os.devnull):
        (tmp_path / "link").symlink_to(target)
        write_if_changed(tmp_path / "link", b"new")
        assert str((tmp_path / "link").readlink()) == target
        (tmp_path / "link").unlink()
    assert (tmp_path / "old").read_bytes() == (tmp_path / "absent").read_bytes() == b"new"
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        reader = pool.submit(pipe.read_bytes)
        write_if_changed(pipe, b"new")
        assert (reader.result(), pipe.is_fifo()) == (b"new", True)


def test_the_generator_leaves_what_it_did_not_make(own):
    folder = own / "root" / "saxpy"
    mine = {
        "plan.md": b"# Plan of saxpy\n\nMine.\n",
        "results.md": b"![sketch](results/sketch.png)\n",
        "results/cases.csv": b"a,b\n",
        "results/sketch.png": picture(),
    }
    generate(own / "root", "--manifest", own / "manifest.json")
    (chart,) = folder.glob("results/*.png")
    mine[f"results/{chart.name}"] = picture()
    for name, content in mine.items():
        (folder / name).write_bytes(content)
    complaint = generate(own / "root", "--manifest", own / "manifest.json", status=1).stderr
    assert all(name in complaint for name in ("plan.md", "results.md", "cases.csv"))
    assert {name: (folder / name).read_bytes() for name in mine} == mine
    assert chart.with_stem(f"{chart.stem}-2").is_file()


def test_the_generator_deletes_only_its_own_outdated_charts(own):
    folder, manifest = own / "root" / "saxpy", own / "manifest.json"
    generate(own / "root", "--manifest", manifest)
    (outdated,) = folder.glob("results/*.png")
    (folder / "results" / "sketch.png").write_bytes(picture())
    with (folder / "results.md").open("a") as page:
        page.write("![sketch](results/sketch.png)\n")
    manifest.write_text(manifest.read_text().replace("bandwidth", "speed"))
    generate(own / "root", "--manifest", manifest)
    assert {path.name for path in folder.glob("results/*.png")} == {
        outdated.name.replace("bandwidth", "speed"),
        "sketch.png",
    }


def test_the_generator_knows_the_bundled_files_as_its_own():
    patterns = ("README.md", "*/plan.md", "*/results.md", "*/results/*")
    paths = [path for pattern in patterns for path in (CHECKOUT / "experiments").glob(pattern)]
    assert len(paths) > 200
    assert list(filter(is_users, paths)) == []


def test_other_files_in_an_abandoned_collection_stay(own):
    folder = own / "collecting-1"
    folder.mkdir()
    shutil.copy(next(own.glob("root/saxpy/runs/*/*.json")), folder / "run.json")
    for name in ("label", "notes.txt"):
        (folder / name).touch()
    archive_abandoned(own)
    assert [path.name for path in folder.iterdir()] == ["notes.txt"]


def test_no_page_holds_an_absolute_path(collected, tmp_path):
    root = shutil.copytree(collected / "root", tmp_path / "root")
    generate(root, "--manifest", collected / "manifest.json")
    assert "| saxpy4.comp |" in (root / "saxpy" / "plan.md").read_text()
    assert [path for path in root.rglob("*.*") if path.is_file() and os.fsencode(collected) in path.read_bytes()] == []

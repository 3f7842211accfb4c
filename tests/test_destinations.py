"""No destination of the executable replaces an input, or a file that it did not choose to make."""

import numpy as np
import pytest

from product import execute
from user_shaders import BUFFERS, COPY, X, Z, write_experiment


@pytest.mark.parametrize("name", ["m.json", "a.comp", "more.glsl", "x.npy", "z.npy", "link", "hard", "old/a.comp"])
def test_the_run_replaces_no_input(tmp_path, name):
    (tmp_path / "more.glsl").write_text("const float ONE = 1;\n")
    for array in ("x", "z"):
        np.save(tmp_path / f"{array}.npy", np.ones(128, "f4"))
    buffers = [{**X, "init": {"file": "x.npy"}}, {**Z, "expect": {"file": "z.npy"}}]
    manifest = write_experiment(tmp_path, {"a": COPY}, head=f'#include "more.glsl"\n{BUFFERS}', buffers=buffers)
    old = write_experiment(tmp_path / "old", {"a": COPY})
    (tmp_path / "link").symlink_to("more.glsl")
    (tmp_path / "hard").hardlink_to(tmp_path / "x.npy")
    before = (tmp_path / name).read_bytes()
    done = execute("--manifest", manifest, "--against", old, "--output", tmp_path / name)
    assert (done.returncode, "cannot write" in done.stderr) == (1, True)
    assert (tmp_path / name).read_bytes() == before


def test_any_other_file_that_the_user_names_is_replaced(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    manifest = write_experiment(tmp_path, {"a": COPY})
    assert execute("--manifest", manifest, "--quick", "--output", tmp_path / "notes.txt").returncode == 0
    assert "gpu-memory-layout-run" in (tmp_path / "notes.txt").read_text()


def test_a_link_to_a_file_still_to_be_made_stays_a_link(tmp_path):
    (tmp_path / "runs").mkdir()
    (tmp_path / "latest").symlink_to("runs/today.json")
    manifest = write_experiment(tmp_path, {"a": COPY})
    assert execute("--manifest", manifest, "--quick", "--output", tmp_path / "latest").returncode == 0
    assert (tmp_path / "latest").is_symlink()
    assert "gpu-memory-layout-run" in (tmp_path / "runs" / "today.json").read_text()


def test_saved_outputs_replace_only_earlier_ones_that_are_no_reference(tmp_path):
    def save(body, **entry):
        manifest = write_experiment(tmp_path, {"a": body}, **entry)
        return execute("--manifest", manifest, "--quick", "--save-outputs", tmp_path / "gold")

    saved = tmp_path / "gold" / "mine" / "a" / "z.npy"
    assert [save(f"z[i] = {value};").returncode for value in (1, 2)] == [0, 0]
    done = save("z[i] = 3;", buffers=[X, {**Z, "expect": {"file": "gold/mine/a/z.npy"}}])
    assert (done.returncode, "z[0] is 3, expected 2" in done.stderr, "cannot write" in done.stderr) == (1, True, True)
    assert (np.load(saved) == 2).all()
    np.save(saved, np.full(128, 7, "f4"))
    assert "was not saved by this program" in save("z[i] = 3;").stderr
    assert (np.load(saved) == 7).all()

"""The macOS branch of setup.sh and a failed download, against stand-ins for uname, Homebrew, Python and rattler."""

import shutil
import subprocess
import sys

import pytest

from product import CHECKOUT

BREW = """case $1 in
--prefix) echo "$HOME" ;;
list) grep -qw -- "$3" "$HOME/installed" ;;
install) shift; echo "$@" >>"$HOME/installed" ;;
esac"""
PYTHON = 'mkdir -p .venv/bin && cp "$(command -v uname)" .venv/bin/pip && cp .venv/bin/pip .venv/bin/python'


@pytest.fixture
def mac(tmp_path):
    shutil.copytree(CHECKOUT / "scripts", tmp_path / "scripts")
    (tmp_path / "bin").mkdir()
    for name, body in {"uname": "echo Darwin", "brew": BREW, "python3": PYTHON}.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    (tmp_path / "installed").write_text("cmake\n")
    return tmp_path


def set_up(mac):
    env = {"HOME": str(mac), "PATH": f"{mac}/bin:/usr/bin:/bin", "BASH_COMPAT": "3.2"}
    return subprocess.run([mac / "scripts" / "setup.sh"], env=env, capture_output=True, text=True, check=False)


def test_homebrew_installs_only_what_is_missing(mac):
    assert set_up(mac).returncode == 0
    installed = (mac / "installed").read_text().split()
    assert {"molten-vk", "glslang", "python-tk"} < set(installed)
    assert installed.count("cmake") == 1
    assert (mac / ".venv" / "requirements.txt").exists()
    again = set_up(mac)
    assert (again.returncode, again.stdout) == (0, "")


def test_a_mac_without_homebrew_is_told_so(mac):
    (mac / "bin" / "brew").unlink()
    done = set_up(mac)
    assert done.returncode == 1
    assert "needs Homebrew" in done.stderr


def test_a_failed_download_of_the_compilers_says_what_will_be_missing_and_keeps_the_old(tmp_path):
    (tmp_path / "rattler.py").write_text("raise OSError('no route\\nand more')")
    (tmp_path / "compilers").mkdir()
    (tmp_path / "compilers" / "versions.txt").write_text("glslang 1")
    command = [sys.executable, CHECKOUT / "scripts" / "fetch_compilers.py", tmp_path / "compilers"]
    done = subprocess.run(command, env={"PYTHONPATH": str(tmp_path)}, capture_output=True, text=True, check=True)
    assert "from conda-forge: glslang" in done.stdout
    assert "that failed (no route)" in done.stderr
    assert "cooperative matrices" in done.stderr
    assert (tmp_path / "compilers" / "versions.txt").read_text() == "glslang 1"

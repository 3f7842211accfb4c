"""Fixtures that several files share."""

import os
import signal
import subprocess

import pytest

from manifests import Bench
from product import CHECKOUT

os.environ["GML_CACHE_DIR"] = str(CHECKOUT / "build" / "shape-cache")  # never the user's own
# A background job ignores Ctrl-C, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def display():
    """The name of a private X display. It lasts for the session, since Tk ends a process that loses its display."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1100x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        number = server.stdout.readline().strip()
        assert number, "Xvfb did not start"
        yield f":{number}"
        server.terminate()


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)

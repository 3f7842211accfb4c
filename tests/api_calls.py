"""What the tests of the Python API share."""

import subprocess
import sys
import tempfile
import time

import numpy as np
import psutil
import pytest

import gpu_memory_layout as gml
from product import CHECKOUT, PRODUCT, SABOTEUR, environment

X = np.linspace(1, 2, 1000, dtype=np.float32)
SCALE = """#version 450
#ifndef WORKGROUP
#define WORKGROUP 64
#endif
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) readonly buffer In { float x[]; };
layout(binding = 1) writeonly buffer Out { float y[]; };
layout(push_constant) uniform Push { uint count; };
void main() { uint i = gl_GlobalInvocationID.x; if (i < count) y[i] = 2 * x[i]; }
"""


def scaling(x=X, **more):
    """The keywords of a call that doubles x."""
    keys = {"source": SCALE, "buffers": {"x": x, "y": gml.output(expect=2 * x)}, "push": {"count": x.size}}
    return {**keys, "threads": x.size, "device": "llvmpipe", **more}


def shader(declarations, body, threads=1):
    return f"""#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : enable
layout(local_size_x = {threads}) in;
{declarations}
void main() {{ uint i = gl_GlobalInvocationID.x; {body} }}"""


def api_environment(sabotage="", **more):
    executable = str(SABOTEUR if sabotage else PRODUCT)
    paths = f"{CHECKOUT / 'scripts'}:{CHECKOUT / 'tests'}"
    return environment(sabotage=sabotage, GML_EXECUTABLE=executable, PYTHONPATH=paths, **more)


def start_python(code, **variables):
    """A process of its own, with this module's names."""
    command = [sys.executable, "-c", f"from api_calls import *\n{code}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=api_environment(**variables), start_new_session=True, **pipes)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def engines(pid=None):
    return [child for child in psutil.Process(pid).children() if child.cmdline()[1:] == ["--worker"]]


@pytest.fixture(scope="module", autouse=True)
def engine_environment(tmp_path_factory):
    """Each file has a new engine, and leaves no temporary file."""
    temporary = tmp_path_factory.mktemp("temporary")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in api_environment().items():
            patch.setenv(name, value)
        patch.setattr(tempfile, "tempdir", str(temporary))
        yield
        gml.close()
    assert list(temporary.glob("gml-*")) == []


@pytest.fixture
def sabotage(monkeypatch):
    """Call it with faults of the saboteur, and its variables."""

    def install(faults, **variables):
        gml.close()
        for name, value in api_environment(faults, **variables).items():
            monkeypatch.setenv(name, value)

    yield install
    gml.close()

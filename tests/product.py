"""Runs the built executables on lavapipe."""

import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema

CHECKOUT = Path(__file__).resolve().parent.parent
PRODUCT = CHECKOUT / "build" / "tests" / "gpu_memory_layout_experiments"
SABOTEUR = CHECKOUT / "build" / "tests" / "saboteur"
SANITIZED_SABOTEUR = CHECKOUT / "build" / "sanitize" / "saboteur"
MANIFEST = json.loads((CHECKOUT / "config" / "experiment_manifest.json").read_text("utf-8"))
ENTRIES = {entry["id"]: entry for entry in MANIFEST["experiments"]}
LAVAPIPE = ("--device", "llvmpipe")


def environment(lanes=8, sabotage="", **more):
    return {
        **os.environ,
        "LP_NATIVE_VECTOR_WIDTH": str(32 * lanes),
        # Mesa's cache does not tell vector widths apart.
        "MESA_SHADER_CACHE_DIR": str(CHECKOUT / "build" / f"mesa-cache-{lanes}"),
        "GML_SABOTAGE": sabotage,
        "OMP_WAIT_POLICY": "passive",
        **more,
    }


def execute(*arguments, binary=None, lanes=8, sabotage="", cwd=None, device=LAVAPIPE, **variables):
    """`sabotage` lists faults of saboteur.c, with commas."""
    command = [binary or (SABOTEUR if sabotage else PRODUCT), *device, *map(str, arguments)]
    env = environment(lanes, sabotage, **variables)
    return subprocess.run(command, capture_output=True, text=True, env=env, cwd=cwd, timeout=600, check=False)


def start(*arguments, sabotage="", **variables):
    """A running process, whose standard error names each case as it begins."""
    command = [SABOTEUR if sabotage else PRODUCT, *LAVAPIPE, *map(str, arguments), "--verbose-progress"]
    env = environment(sabotage=sabotage, **variables)
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=env)


def measure(*arguments, status=0, **options):
    """The run's JSON, once the exit status is as expected."""
    done = execute(*arguments, "--output", "-", **options)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def write_manifest(folder, *experiments, shader_dir=CHECKOUT / "shaders"):
    path = Path(folder) / "manifest.json"
    path.write_text(json.dumps({"shader_dir": str(shader_dir), "experiments": list(experiments)}), "utf-8")
    return path


def schema(name):
    return jsonschema.Draft202012Validator(json.loads((CHECKOUT / "config" / f"{name}.schema.json").read_text("utf-8")))


def script(name, *arguments):
    command = [sys.executable, CHECKOUT / "scripts" / f"{name}.py", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=environment(), timeout=600, check=False)


def open_and_close_window(command, display, cwd):
    """It must appear, and end on SIGTERM without a complaint."""
    env = environment(DISPLAY=display)
    search = ["xdotool", "search", "--sync", "--onlyvisible", "--name", "^GPU memory layout"]
    with subprocess.Popen(command, env=env, cwd=cwd, stderr=subprocess.PIPE, text=True) as gui:
        try:
            subprocess.run(search, env=env, check=True, timeout=120, stdout=subprocess.DEVNULL)
        finally:
            gui.terminate()
        assert gui.communicate(timeout=120)[1] == ""
    assert gui.returncode == 0

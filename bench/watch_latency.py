#!/usr/bin/env python3
"""Times --watch from saving a shader to the new table. Other options go to the program."""

import argparse
import secrets
import signal
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import IO

CHECKOUT = Path(__file__).resolve().parent.parent
# Each version has a constant of its own, so that no driver's cache holds it.
SHADER = """#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Z { float z[]; };
layout(push_constant) uniform Push { uint count; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < count) z[i] = (x[max(i, 1) - 1] + x[i] + x[min(i + 1, count - 1)]) * 0.3DIGITS;
}
"""


def save(path: Path) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(SHADER.replace("DIGITS", f"{secrets.randbelow(10**6):06}"), "utf-8")
    draft.replace(path)


def read_table(lines: IO[str]) -> str:
    text = ""
    for line in lines:
        text += line
        if line.startswith("Watching") and "1 ok" in text:
            return text
        if line.startswith("Watching"):
            break
    raise SystemExit(f"the shader was not measured:\n{text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--binary", type=Path, default=CHECKOUT / "build/release/gpu_memory_layout_experiments")
    parser.add_argument("--elements", default="16M")
    parser.add_argument("--saves", type=int, default=10, help="half a second apart")
    parser.add_argument("--pause", type=float, default=60, help="seconds before one more save")
    options, others = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        shader = Path(folder) / "blur.comp"
        save(shader)
        sizes = ["--threads", options.elements, "--push", f"count={options.elements}"]
        command = [options.binary.resolve(), shader, *sizes, "--watch", *others]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as watcher:
            assert watcher.stdout
            seconds = []
            try:
                table = read_table(watcher.stdout)
                for pause in [0.5] * options.saves + [options.pause]:
                    time.sleep(pause)
                    start = time.perf_counter()
                    save(shader)
                    table = read_table(watcher.stdout)
                    seconds.append(time.perf_counter() - start)
            finally:
                watcher.send_signal(signal.SIGINT)
    *quick, late = seconds
    print(table)
    print(f"{len(quick)} saves: median {statistics.median(quick):.3f} s, slowest {max(quick):.3f} s")
    print(f"after a pause of {options.pause:g} s: {late:.3f} s")


if __name__ == "__main__":
    main()

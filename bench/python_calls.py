"""Times the Python API: a small call soon after another, a GiB of arrays, and memory over many calls.

    python bench/python_calls.py [--mib 1024] [--calls 1000] [--device NAME]

It needs only numpy. GML_EXECUTABLE names the executable, where that is not the checkout's Release build.
"""

import argparse
import mmap
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "scripts"))
import gpu_memory_layout as gml

SOURCE = """#version 450
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Push { uint count; };
void main() {
    for (uint i = gl_GlobalInvocationID.x; i < count; i += gl_NumWorkGroups.x * 256)
        y[i] = 2 * x[i];
}"""


def scaling(count: int, device: str | None, source: str = SOURCE) -> dict[str, Any]:
    x = np.random.default_rng().random(count, np.float32)
    buffers = {"x": x, "y": gml.output(expect=2 * x)}
    groups = min(-(-count // 256), 65535)
    return {"source": source, "buffers": buffers, "push": {"count": count}, "groups": groups, "device": device}


def seconds(call: Callable[..., gml.Result], keys: dict[str, Any]) -> float:
    """Up to the outputs in hand."""
    start = time.perf_counter()
    y = call(**keys).outputs["y"]
    took = time.perf_counter() - start
    if not np.array_equal(y, keys["buffers"]["y"]["expect"]):
        sys.exit("the output that came back is wrong")
    return took


def show(label: str, times: list[float]) -> None:
    each = ", ".join(f"{1000 * took:.1f}" for took in times[:5])
    print(f"{label:44} median {1000 * statistics.median(times):8.1f} ms  ({each})", flush=True)


def resident_mib() -> str:
    """Of this process and the engine's, on Linux."""
    children = [pid for path in Path("/proc/self/task").glob("*/children") for pid in path.read_text().split()]
    pages = [int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in ["self", *children]]
    return " and ".join(f"{count * mmap.PAGESIZE / 2**20:.1f}" for count in pages) + " MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--mib", type=int, default=1024, help="of the large call's input and expected output together")
    parser.add_argument("--calls", type=int, default=1000)
    parser.add_argument("--device")
    options = parser.parse_args()

    def small(call: Callable[..., gml.Result], source: str = SOURCE) -> float:
        return seconds(call, scaling(65536, options.device, source))

    show("first gml.run", [small(gml.run)])
    show("later gml.run", [small(gml.run) for _ in range(20)])
    gml.close()
    show("first gml.measure", [small(gml.measure)])
    show("later gml.measure", [small(gml.measure) for _ in range(20)])
    show(
        "gml.measure of an edited shader",
        [small(gml.measure, SOURCE.replace("2 *", f"({i} - {i - 2}) *")) for i in range(5)],
    )
    time.sleep(3)
    show("gml.measure after 3 s without a call", [small(gml.measure)])
    for done in range(1, options.calls + 1):
        small(gml.measure)
        if sys.platform == "linux" and done in (options.calls // 10, options.calls // 2, options.calls):
            print(f"resident after {done} calls: {resident_mib()}", flush=True)
    for mib in (options.mib // 2, options.mib):
        large = scaling(mib << 18, options.device)
        for call in (gml.run, gml.measure):
            show(f"gml.{call.__name__}, {mib} MiB each of x and expect", [seconds(call, large) for _ in range(3)])
    start = time.perf_counter()
    run = gml.measure(**large).runs[0]
    parts = f"{run['elapsed_s']:.3f} s were the engine's run, and {run['cases'][0]['elapsed_s']:.3f} s its case"
    print(f"of one such call's {time.perf_counter() - start:.3f} s, {parts}")
    print(gml.measure(**scaling(65536, options.device)))


if __name__ == "__main__":
    main()

"""Compiles the cases of a run as CUDA, and reads Nsight Compute's counters for them."""

import csv
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
Json = dict[str, Any]
Counts = dict[str, float]

GLOBAL_OPERATIONS = {"load": ["ld"], "store": ["st"], "atomic": ["atom", "red"]}
SHARED_OPERATIONS = {"load": "ld", "store": "st", "atomic": "atom"}
# Each of our figures is the sum of these counters.
COUNTERS = {
    **{
        f"global {access} {figure}": [f"l1tex__t_{counted}_pipe_lsu_mem_global_op_{each}.sum" for each in operations]
        for access, operations in GLOBAL_OPERATIONS.items()
        for figure, counted in (("requests", "requests"), ("cost", "sectors"))
    },
    **{
        f"shared {access} {figure}": [counter.format(operation)]
        for access, operation in SHARED_OPERATIONS.items()
        for figure, counter in (
            ("requests", "smsp__inst_executed_op_shared_{}_pred_on_any.sum"),
            ("cost", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{}.sum"),
        )
    },
    "read": ["dram__bytes_read.sum"],
    "written": ["dram__bytes_write.sum"],
}


def output_of(*command: str | Path) -> str:
    try:
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    except OSError as error:
        sys.exit(f"error: cannot run {command[0]}: {error.strerror}")
    if done.returncode != 0:
        sys.exit(f"{done.stdout[-2000:]}error: {command[0]} ended with status {done.returncode}")
    return done.stdout


def cuda_program(run: Json) -> str:
    """Each case's GLSL in a namespace of its own, with the macros and the grid that it had in the run."""
    variants = {variant["name"]: variant for variant in run["experiments"][0]["variants"]}
    words = run["cases"][0]["params"]["SIDE"] ** 2
    lines, launches = ['#include "cuda.cuh"'], []
    for index, case in enumerate(run["cases"]):
        variant, (dispatch,) = variants[case["variant"]], case["dispatches"]
        macros = {name: value for name, value in case["params"].items() if name.isupper()} | variant.get("defines", {})
        source = (HERE / variant["shader"]).read_text("utf-8")
        lines += [f"namespace case_{index} {{", *(f"#define {name} {value}" for name, value in macros.items())]
        lines += [
            re.sub(r"(?m)^#(version|extension|include).*", "", source),
            *(f"#undef {name}" for name in macros),
            "}",
        ]
        grid, workgroup = (f"dim3{tuple(dispatch[key])}" for key in ("grid", "workgroup"))
        launches.append(f"launch(case_{index}::kernel, {grid}, {workgroup}, words, {words});")
    return "\n".join([*lines, "int main() {", f"uint *words = allocate({words});", *launches, "}\n"])


def profile(run: Json) -> str:
    """Nsight Compute's CSV. It empties the caches before each kernel, as the engine does."""
    metrics = ",".join(name for names in COUNTERS.values() for name in names)
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder) / "kernels.cu", Path(folder) / "kernels"
        source.write_text(cuda_program(run), "utf-8")
        output_of("nvcc", "-arch=native", "-I", HERE, source, "-o", program)
        options = ["--csv", "--page", "raw", "--print-units", "base", "--clock-control", "none"]
        return output_of("ncu", *options, "--kernel-name", "kernel", "--metrics", metrics, program)


def read_counters(text: str) -> list[Counts]:
    """One for each kernel, in order. The rows are quoted, unlike ncu's messages; the first gives the units."""
    _, *rows = csv.DictReader(line for line in text.splitlines() if line.startswith('"'))
    return [
        {figure: sum(float(row[name].replace(",", "")) for name in names) for figure, names in COUNTERS.items()}
        for row in rows
    ]

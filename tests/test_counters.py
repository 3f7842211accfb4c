"""bench/counters without a GPU: its kernels on lavapipe, and its verdicts on counters worked out by hand."""

import json
import re
import subprocess
import sys

import pytest

from product import CHECKOUT, measure

BENCH = CHECKOUT / "bench" / "counters"
KERNELS = ("--manifest", BENCH / "manifest.json", "--axis", "SIDE=128", "--quick")
GLOBAL = "l1tex__t_{}_pipe_lsu_mem_global_op_{}.sum"
SHARED = ("smsp__inst_executed_op_shared_{}_pred_on_any.sum", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{}.sum")


def test_every_kernel_runs_within_its_buffers():
    run = measure(*KERNELS)
    assert {case["status"] for case in run["cases"]} == {"ok"}
    used = {variant["shader"] for variant in run["experiments"][0]["variants"]}
    assert used == {f"kernels/{path.name}" for path in (BENCH / "kernels").iterdir()}


@pytest.fixture(scope="module")
def transposed():
    return measure(*KERNELS, "--variant", "transpose", "--explain")


@pytest.mark.parametrize(
    ("store_sectors", "read_bytes", "verdicts"),
    [(16384, 65536, ["met", "met"]), (16000, 65536, ["missed", "met"]), (16384, 4e7, ["met", "missed"])],
)
def test_verdicts_follow_the_counters(tmp_path, transposed, store_sectors, read_bytes, verdicts):
    counters = {GLOBAL.format(what, op): 0 for what in ("requests", "sectors") for op in ("atom", "red")}
    counters |= {name.format(op): 0 for name in SHARED for op in ("ld", "st", "atom")}
    counters |= {GLOBAL.format("requests", op): 512 for op in ("ld", "st")}
    counters |= {GLOBAL.format("sectors", "ld"): 2048, GLOBAL.format("sectors", "st"): store_sectors}
    counters |= {"dram__bytes_read.sum": read_bytes, "dram__bytes_write.sum": 0}
    rows = [list(counters), [""] * len(counters), [f"{value:,.0f}" for value in counters.values()]]
    lines = ["==PROF== Connected", *(",".join(f'"{cell}"' for cell in row) for row in rows)]
    (tmp_path / "counters.csv").write_text("\n".join(lines))
    for step in ("kernels", "lavapipe"):
        (tmp_path / f"{step}.json").write_text(json.dumps(transposed))
    (tmp_path / "lavapipe.log").write_text("  verify         9.0 s\n  explain        120.0 ms\n")
    command = [sys.executable, BENCH / "compare.py", "--folder", tmp_path, "--steps"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    found = re.findall(r"(met|missed|not measured) \|$", done.stdout, re.MULTILINE)
    unknown = "not measured"
    # A CPU predicts no time, which is a miss.
    assert found == [verdicts[0], unknown, verdicts[1], unknown, "missed", unknown, unknown, "met", unknown]
    assert done.returncode == 1

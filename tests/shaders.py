"""Runs a shader of a test's own, whose output is the buffer z at binding 0."""

import json

import numpy as np

from product import PRODUCT, execute

HEAD = "#version 450\n"
Z = "layout(binding = 0) buffer Z { uint z[]; };\n"
ONE_THREAD = "layout(local_size_x = 1) in;\n"


def run_files(folder, files, want, *options, dtype="u32", more_buffers=(), binary=PRODUCT, env=None, **entry):
    """Writes the files, of which the first is the shader, and gives the cases."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    np.save(folder / "want.npy", np.array(want, {"u32": np.uint32, "f32": np.float32}[dtype]))
    z = {"name": "z", "type": dtype, "count": len(want), "output": True, "expect": {"file": "want.npy"}}
    experiment = {
        "id": "mine",
        "workload": "custom",
        "buffers": [z | entry.pop("z", {}), *more_buffers],
        "shader": next(iter(files)),
        "threads": 1,
        "variants": [{"name": "a"}],
        **entry,
    }
    (folder / "m.json").write_text(json.dumps({"experiments": [experiment]}))
    done = execute("--manifest", folder / "m.json", "--quick", "--output", "-", *options, binary=binary, **(env or {}))
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)["cases"]


def passes(*arguments, **keys):
    cases = run_files(*arguments, **keys)
    assert {case["status"] for case in cases} == {"ok"}, [case["reason"] for case in cases]
    assert {case["check"] for case in cases} <= {"exact", "tolerance"}
    return cases


def reason(folder, files, *options, status="failed", **keys):
    (case,) = run_files(folder, files, [0], *options, **keys)
    assert case["status"] == status, case["reason"]
    assert str(folder) not in case["reason"]
    return case["reason"]

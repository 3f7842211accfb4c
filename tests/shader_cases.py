"""Runs short shaders as a user's variants, for the tests of the bounds check and of explanations."""

import json

from product import SANITIZED_SABOTEUR, measure

BUFFERS = "layout(binding = 0) readonly buffer X { float x[]; }; layout(binding = 1) buffer Z { float z[]; };"
FIRST_LINE = 5  # of a body, after a head of one line


def floats(name, count, **more):
    return {"name": name, "type": "f32", "count": count, **(more or {"init": "random"})}


def source(body, head=BUFFERS, workgroup="local_size_x = 64"):
    start = "void main() { uint i = gl_GlobalInvocationID.x, t = gl_LocalInvocationIndex;"
    return f"#version 450\n{head}\nlayout({workgroup}) in;\n{start}\n{body}\n}}\n"


def write(folder, *shaders, threads=256, inputs=8192, **entry):
    """One experiment for each shader, so that they need not agree. A shader is GLSL, or a variant."""
    folder.mkdir(exist_ok=True)
    experiments = []
    for index, shader in enumerate(shaders):
        if isinstance(shader, str):
            (folder / f"{index}.comp").write_text(shader if "#version" in shader else source(shader), "utf-8")
        variant = {"shader": f"{index}.comp"} if isinstance(shader, str) else shader
        buffers = entry.get("buffers") or [floats("x", inputs), floats("z", threads, output=True)]
        experiment = {"id": f"e{index}", "workload": "custom", "threads": threads, **entry, "buffers": buffers}
        experiments.append({**experiment, "variants": [{"name": "v", **variant}]})
    (folder / "m.json").write_text(json.dumps({"experiments": experiments}), "utf-8")
    return folder / "m.json"


def cases(folder, *shaders, options=(), status=0, binary=SANITIZED_SABOTEUR, sabotage="", lanes=8, **entry):
    arguments = ("--manifest", write(folder, *shaders, **entry), "--quick", *options)
    return measure(*arguments, status=status, binary=binary, sabotage=sabotage, lanes=lanes)["cases"]

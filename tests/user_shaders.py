"""Writes small shaders and their manifest, as a user would."""

import json
from pathlib import Path

X = {"name": "x", "type": "f32", "count": 128, "init": "random"}
Z = {"name": "z", "type": "f32", "count": 128, "output": True}
BUFFERS = "layout(binding = 0) buffer X { float x[]; };\nlayout(binding = 1) buffer Z { float z[]; };"
COPY = "z[i] = x[i];"
ENDLESS = "for (int a = 0; a < 60000; a++) z[i % 128] = sin(z[i % 128] + a);"  # with enough threads


def write_experiment(folder, variants, head=BUFFERS, **entry):
    """`variants` gives each name the body of its `main`, or that and the variant's other keys."""
    folder = Path(folder)
    folder.mkdir(exist_ok=True)
    listed = []
    for name, variant in variants.items():
        body, keys = variant if isinstance(variant, tuple) else (variant, {})
        main = f"void main() {{\nuint i = gl_GlobalInvocationID.x;\n{body}\n}}\n"
        (folder / f"{name}.comp").write_text(f"#version 450\n{head}\nlayout(local_size_x = 64) in;\n{main}")
        listed.append({"name": name, "shader": f"{name}.comp", **keys})
    experiment = {"id": "mine", "workload": "custom", "buffers": [X, Z], "threads": 128, "variants": listed, **entry}
    (folder / "m.json").write_text(json.dumps({"experiments": [experiment]}))
    return folder / "m.json"


def taking(ms, body=COPY, **keys):
    """A variant whose samples take so long on the simulated clock."""
    return f"{body}\nif (x[0] > 9 + SIMULATED_MS) z[0] = 0;", {"defines": {"SIMULATED_MS": ms}, **keys}

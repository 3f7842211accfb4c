"""Small manifests of the workload `custom`, written and run in a test's folder."""

import json

import numpy as np

from product import execute

WIDE = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"


def shader(body, head="", element="uint", size="layout(local_size_x = 1) in;"):
    """Its output is `z`, at binding 0."""
    return (
        f"#version 450\n{WIDE}{head}\n{size}\nlayout(binding = 0) buffer Z {{ {element} z[]; }};\n"
        f"void main() {{\nuint i = gl_GlobalInvocationID.x;\n{body}\n}}\n"
    )


def output(kind="u32", count=1, **more):
    return {"name": "z", "type": kind, "count": count, "output": True, **more}


class Bench:
    def __init__(self, folder):
        self.folder = folder

    def write(self, source, **entry):
        """`source` is the text of a.comp, or texts by their files' names."""
        for name, text in (source if isinstance(source, dict) else {"a.comp": source}).items():
            (self.folder / name).write_text(text)
        defaults = {"id": "mine", "workload": "custom", "shader": "a.comp", "threads": 1, "buffers": [output()]}
        experiment = {**defaults, "variants": [{"name": "a"}], **entry}
        (self.folder / "m.json").write_text(json.dumps({"experiments": [experiment]}))

    def execute(self, *options):
        return execute("--manifest", self.folder / "m.json", "--quick", "--output", "-", *options)

    def run(self, source, options=(), status=0, **entry):
        self.write(source, **entry)
        done = self.execute("--save-outputs", self.folder / "out", *options)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)

    def values(self, source, **entry):
        """The output of the only case."""
        self.run(source, **entry)
        (path,) = (self.folder / "out").rglob("z.npy")
        return np.load(path).tolist()

    def reason(self, source, **entry):
        return self.run(source, status=1, **entry)["cases"][0]["reason"]

    def refusal(self, source, **entry):
        self.write(source, **entry)
        done = self.execute()
        assert done.returncode == 2, done.stderr
        return done.stderr

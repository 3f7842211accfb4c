"""Tuned manifests whose times are known: under the saboteur, a case takes as many nanoseconds as it has flops."""

import json

from manifests import shader
from product import execute, schema

KNOWN_TIMES = "flops_as_time"
# Its answer is `wrong`, an expression over the tuned names, which is 0 for a right configuration.
ANSWER = shader("z[0] = 7 + wrong + 0 * mark;", "layout(push_constant) uniform Push { uint wrong, mark; };")


def write(bench, source=ANSWER, **entry):
    """The mark tells the launches apart, since equal ones would tie."""
    flops = entry.pop("flops", 1000)
    push = {"wrong": 0, "mark": flops} if "mark" in source else {}
    bench.write(source, **{**entry, "flops": flops, "push": {**push, **entry.get("push", {})}})


def tune(bench, *options, source=ANSWER, status=0, sabotage=KNOWN_TIMES, binary=None, **entry):
    if entry:
        write(bench, source, **entry)
    done = execute("--manifest", bench.folder / "m.json", "--output", "-", *options, sabotage=sabotage, binary=binary)
    assert done.returncode == status, done.stderr
    run = json.loads(done.stdout)
    schema("run").validate(run)
    return run


def values(case, names):
    return tuple(case["params"][name] for name in names)


def having(run, names, **wanted):
    """The values of the cases whose keys are as wanted."""
    return [values(case, names) for case in run["cases"] if all(case.get(key) == wanted[key] for key in wanted)]

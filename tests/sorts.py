"""Runs the sort's workload. It compares every key and value with a stable sort's."""

from product import measure, write_manifest

SWEEP = "sort/sweep.comp"
SCATTER = "sort/scatter.comp"
SMALL_SHAPE = {"WORKGROUP": 64, "PER_THREAD": 4}
SMALL_TILE = 256


def sort(folder, counts, defines, axes=None, status=0, arguments=(), **options):
    axes = {"PAIRS": [0, 1], "keys": ["random", "few_values"], "size_bytes": [4 * n for n in counts], **(axes or {})}
    variant = {"name": "sort", "defines": defines}
    entry = {"id": "sort", "workload": "radix_sort", "size": 4 * max(counts), "axes": axes, "variants": [variant]}
    arguments = ("--manifest", write_manifest(folder, entry), "--size", entry["size"], "--iterations", 1, *arguments)
    cases = measure(*arguments, "--cache", "warm", status=status, **options)["cases"]
    if status == 0:
        assert {(case["status"], case["check"]) for case in cases} == {("ok", "exact")}
        assert {case["items"] for case in cases} == set(counts)
    return cases


def passes(case, shader):
    return sum(dispatch["count"] for dispatch in case["dispatches"] if dispatch["shader"] == shader)

"""Runs a built-in experiment's variants on other axes."""

from product import ENTRIES, measure, write_manifest


def entry(experiment, axes, only=None, **defines):
    """The experiment's variants on other axes."""
    variants = [
        {key: each[key] for key in ("name", "shader") if key in each} | {"defines": each["defines"] | defines}
        for each in ENTRIES[experiment]["variants"]
        if only in (None, each["name"])
    ]
    return {"id": "edges", "workload": ENTRIES[experiment]["workload"], "axes": axes, "variants": variants}


def cases_of(folder, *entries, status=0, sabotage="", **where):
    numbered = [each | {"id": str(index)} for index, each in enumerate(entries)]
    manifest = write_manifest(folder, *numbered, **where)
    return measure("--manifest", manifest, "--experiment", "all", "--quick", status=status, sabotage=sabotage)["cases"]


def assert_all_exact(cases, count):
    assert [(case["status"], case["check"]) for case in cases] == [("ok", "exact")] * count

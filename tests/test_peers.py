"""bench/compare_with_cuda.py, with stand-ins for the peers that need CUDA."""

import importlib.util
import json
import sys

import pytest

from product import CHECKOUT, ENTRIES, PRODUCT

JOB = {"experiment": "46_matrix_add", "variant": "per_element", "size": 65536, "axes": {"TYPE": "f32", "n": 100}}
PEER = """import json, sys
for job in sys.argv[1:]:
    for peer, ns in ("slow", 9000), ("fast", 1000 * int(job)):
        print(json.dumps({"job": job, "peer": peer, "device": "llvmpipe", "median_ns": ns}))
"""


@pytest.fixture
def script():
    spec = importlib.util.spec_from_file_location("compare_with_cuda", CHECKOUT / "bench" / "compare_with_cuda.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_a_selection_runs_only_its_own_peers(script, tmp_path, monkeypatch, capsys):
    other = ENTRIES[JOB["experiment"]]["variants"][1]["name"]
    jobs = [
        JOB | {"name": "kept", "program": ["peer.py", "2"], "against": other, "axes": JOB["axes"] | {"BATCH": 4}},
        JOB | {"name": "dropped", "cuda": "copy:1", "program": ["missing.py", "1"]},
    ]
    (tmp_path / "jobs").mkdir()
    (tmp_path / "jobs" / "some.json").write_text(json.dumps(jobs))
    (tmp_path / "peer.py").write_text(PEER)
    monkeypatch.setattr(script, "BENCH", tmp_path)
    monkeypatch.setattr(sys, "argv", ["", "--only", "k*", "--binaries", str(PRODUCT.parent)])
    script.main()
    by_program, by_variant = (line.split(" | ") for line in capsys.readouterr().out.splitlines()[4:])
    assert by_program[:3] == ["| kept", "fast", "2.0"]
    assert (by_variant[1], by_variant[3]) == (f"our `{other}`", by_program[3])


def test_a_ceiling_is_a_peer_that_moves_the_same_bytes(script):
    ours = {"status": "ok", "flags": [], "bytes": 8_000_000, "median_ns": 4000}
    job = {"name": "a", "variant": "tuned", "ceiling": "read"}
    rows = script.rows_of(job, {"tuned": ours}, {}, {"read_gb_per_s": 4000, "copy_gb_per_s": 1})
    assert list(rows) == ["| a | the read ceiling | 2.0 | 4.0 | 50.0% |"]


@pytest.mark.parametrize("group", sorted((CHECKOUT / "bench" / "jobs").glob("*.json")), ids=lambda path: path.stem)
def test_every_job_has_a_peer_and_names_variants_that_exist(group):
    for job in json.loads(group.read_text("utf-8")):
        assert job.keys() & {"cuda", "program", "ceiling", "against"}
        names = {variant["name"] for variant in ENTRIES[job["experiment"]]["variants"]}
        assert {job["variant"], job.get("against", job["variant"])} <= names

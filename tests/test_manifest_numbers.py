"""Numbers reach a shader as they were written, or are refused."""

import json
from decimal import Decimal

import numpy as np
import pytest

from manifests import WIDE, output, shader

GOLDEN = 11400714819323198485
SPELLINGS = [GOLDEN, str(GOLDEN), hex(GOLDEN), f"{GOLDEN - 8} + pow(2, 3)"]
K = {"name": "k", "type": "u64", "count": 1}


@pytest.mark.parametrize("value", SPELLINGS)
def test_64_bits_arrive_by_every_way(bench, value):
    head = """layout(push_constant) uniform P { uint64_t pushed; };
        layout(constant_id = 0) const uint64_t constant = 1ul;
        layout(binding = 1) buffer K { uint64_t stored; };
        layout(binding = 2) uniform U { uint64_t in_block; };"""
    source = shader("z[0] = pushed; z[1] = constant; z[2] = stored; z[3] = in_block; z[4] = OF_PASS;", head, "uint64_t")
    buffers = [output("u64", 5), {**K, "init": value}, {"name": "u", "values": {"in_block": value}}]
    entry = {"push": {"pushed": value}, "constants": {"0": value}, "passes": [{"defines": {"OF_PASS": value}}]}
    assert bench.values(source, buffers=buffers, **entry) == [GOLDEN] * 5


@pytest.mark.parametrize("value", SPELLINGS[:3])
def test_64_bits_arrive_through_an_axis_and_a_define(bench, value):
    source = shader("z[0] = A; z[1] = D; z[2] = k;", "layout(push_constant) uniform P { uint64_t k; };", "uint64_t")
    entry = {"axes": {"A": [value]}, "defines": {"D": value}, "push": {"k": "A - 1"}}
    assert bench.values(source, buffers=[output("u64", 3)], **entry) == [GOLDEN, GOLDEN, GOLDEN - 1]


def test_neighbours_past_53_bits_are_cases_of_their_own_in_the_run(bench):
    values = [2**53, 2**53 + 1, 2**64 - 1, -(2**63), 0.1 + 0.2]
    run = bench.run(shader("z[0] = 1;"), axes={"k": values})
    assert [case["params"]["k"] for case in run["cases"]] == values == run["experiments"][0]["axes"]["k"]
    typed = bench.run(shader("z[0] = 1;"), axes={"k": [1]}, options=["--axis", f"k={GOLDEN}"])
    assert typed["cases"][0]["params"]["k"] == GOLDEN


def test_a_macro_past_31_bits_stays_positive_and_needs_no_extension_unless_it_is_used(bench):
    source = shader("z[0] = K;", element="float").replace(WIDE, "")
    assert bench.values(source, buffers=[output("f32")], defines={"K": 3 << 30, "UNUSED": GOLDEN}) == [3 << 30]


def test_a_macro_past_31_bits_stays_positive_in_hlsl(bench):
    files = {"a.hlsl": "RWStructuredBuffer<float> z;\n[numthreads(1, 1, 1)] void main() { z[0] = K; }"}
    assert bench.values(files, shader="a.hlsl", buffers=[output("f32")], defines={"K": 3 << 30}) == [3 << 30]


def test_a_number_keeps_its_digits_in_any_spelling(bench, tmp_path):
    bench.write(shader("z[0]++;", element="uint64_t"), buffers=[output("u64", 5, init=[0, "NUMBERS"])])
    clean = (tmp_path / "m.json").read_text()
    (tmp_path / "m.json").write_text(clean.replace('"NUMBERS"', f"{GOLDEN}.0, 0{GOLDEN}, {GOLDEN}., 1.5e19"))
    run = json.loads(bench.execute("--save-outputs", tmp_path / "out").stdout, parse_float=Decimal)
    want = [GOLDEN, GOLDEN, GOLDEN, 15 * 10**18]
    assert (
        np.load(tmp_path / "out/mine/a/z.npy").tolist()[1:] == want == run["experiments"][0]["buffers"][0]["init"][1:]
    )
    (tmp_path / "m.json").write_text(clean.replace('"NUMBERS"', f"0, 0, 0, {GOLDEN}.5"))
    assert "u64 cannot hold" in bench.execute().stderr


def test_the_ends_of_a_signed_type(bench):
    ends = [-(2**63), 2**63 - 1]
    source = shader("z[2] = LOW;", element="int64_t")
    buffers = [output("i64", 3, init=[*ends, 0])]
    assert bench.values(source, buffers=buffers, defines={"LOW": -GOLDEN // 2}) == [*ends, -GOLDEN // 2]


@pytest.mark.parametrize(
    ("kind", "low", "high"), [("u64", GOLDEN, GOLDEN + 3), ("u64", 2**64 - 3, 2**64), ("i64", -(2**63), 3 - 2**63)]
)
def test_a_narrow_range_of_wide_integers(bench, kind, low, high):
    buffers = [output(kind, 100, init={"random": [low, high]})]
    assert set(bench.values(shader(""), buffers=buffers, allow_unchanged=True)) == set(range(low, high))


def test_a_wide_range_varies_in_its_low_bits(bench):
    buffers = [output("u64", 200, init={"random": [0, "pow(2, 60)"]})]
    values = bench.values(shader(""), buffers=buffers, allow_unchanged=True)
    assert 2**59 < max(values) < 2**60
    assert {value % 8 for value in values} == set(range(8))


def test_a_range_of_floats_excludes_its_end(bench):
    buffers = [output("f32", 200, init={"random": [2**23, 2**23 + 2]})]
    assert set(bench.values(shader(""), buffers=buffers, allow_unchanged=True)) == {2**23, 2**23 + 1}


def test_a_half_is_rounded_as_numpy_rounds_it(bench):
    values = [0.3, -0.7, 2049, 2051, 65504, 1e-7]
    buffers = [output("f16", 6, init=values)]
    assert bench.values(shader(""), buffers=buffers, allow_unchanged=True) == np.float16(values).tolist()


@pytest.mark.parametrize(
    ("kind", "init", "message"),
    [
        ("u64", 2**64, "u64 cannot hold 1.8446744073709552e+19"),
        ("i64", 2**63, f"i64 cannot hold {2**63}"),
        ("i64", -(2**63) - 1, f"i64 cannot hold {-(2**63) - 1}"),
        ("u64", f"{GOLDEN} / 2", "only whole numbers are worked out without rounding"),
        ("u64", f"{GOLDEN} * {GOLDEN} % 1000", "only whole numbers are worked out without rounding"),
        ("f16", "permutation", "f16 cannot hold a permutation of 4096"),
    ],
)
def test_a_value_that_would_be_rounded_is_refused(bench, kind, init, message):
    assert message in bench.reason(shader(""), buffers=[output(kind, 4096, init=init)])


def test_a_macro_that_is_written_as_a_float_divides_as_one(bench):
    source = shader("z[0] = 1 / A; z[1] = 1 / B; z[2] = 1 / C; z[3] = COUNT % 7;", element="float")
    entry = {"axes": {"A": [2.0]}, "defines": {"B": "4.0", "C": 4, "COUNT": "1e3"}}
    assert bench.values(source, buffers=[output("f32", 4)], **entry) == [0.5, 0.25, 0, 6]


def test_where_stops_early_and_names_the_device(bench):
    where = "(k == 0 || 8 % k == 0) && k <= device.subgroup_size / 2 && device.has_int64"
    cases = bench.run(shader("z[0] = 1;"), axes={"k": [0, 2, 3, 4, 8]}, where=where)["cases"]
    assert [case["params"]["k"] for case in cases] == [0, 2, 4]
    assert "did you mean 'max_shared_bytes'?" in bench.refusal("", where="device.max_shared_byte > 0")


def test_a_device_may_thin_out_more_points_than_a_run_holds(bench):
    axes = {"a": [*range(200)], "b": [*range(100)]}
    assert len(bench.run(shader("z[0] = 1;"), axes=axes, where="a + b == device.subgroup_size - 7")["cases"]) == 2

"""What passes, which cases compete, and who wins, for users' shaders."""

import numpy as np
import pytest

from product import execute, measure, schema
from user_shaders import BUFFERS, COPY, X, Z, taking, write_experiment

BYTES = """#extension GL_EXT_shader_8bit_storage : require
    layout(binding = 0) buffer X { float x[]; }; layout(binding = 1) buffer Z { uint8_t z[]; };"""
SIMULATED = {"sabotage": "false_plateau"}


@pytest.fixture
def reasons(tmp_path):
    def run(variants, status, **entry):
        cases = measure("--manifest", write_experiment(tmp_path, variants, **entry), "--quick", status=status)["cases"]
        return [case["reason"] for case in cases]

    return run


@pytest.fixture
def problems(tmp_path):
    """The run's problems, as the number of their cases and their winner."""

    def run(variants, status=0, **entry):
        found = measure("--manifest", write_experiment(tmp_path, variants, **entry), status=status, **SIMULATED)
        schema("run").validate(found)
        return [(each["cases"], each["winner"] and each["winner"]["variant"]) for each in found["problems"]]

    return run


def test_one_huge_value_loosens_no_other(reasons):
    right, wrong = reasons({"a": "z[i] = i == 0 ? 1e30 : x[i];", "b": "z[i] = i == 0 ? 1e30 : 0;"}, 1)
    assert right is None
    assert "against a cache=warm, z[1] is 0, expected" in wrong


def test_nan_fails_a_baseline_unless_it_is_expected_or_allowed(reasons, tmp_path):
    variants = {"a": "z[i] = i == 5 ? uintBitsToFloat(0x7fc00000u) : 1;"}
    assert "allow_nan" in reasons(variants, 1)[0]
    assert reasons(variants, 0, buffers=[X, {**Z, "allow_nan": True}]) == [None]
    np.save(tmp_path / "z.npy", np.where(np.arange(128) == 5, np.nan, 1).astype("f4"))
    assert reasons(variants, 0, buffers=[X, {**Z, "expect": {"file": "z.npy"}}]) == [None]


def test_a_partly_written_output_needs_its_key_and_the_same_elements_in_every_case(reasons):
    interior = "if (i >= 2) z[i] = x[i];"
    assert all(word in reasons({"a": interior}, 1)[0] for word in ("z[0]", "unwritten", "partial"))
    variants = {"a": interior, "same": interior + " // too", "fewer": "if (i >= 3) z[i] = x[i];", "more": COPY}
    found = reasons(variants, 1, buffers=[X, {**Z, "partial": True}])
    assert [reason is None for reason in found] == [True, True, False, False]


def test_a_byte_that_looks_like_poison_is_told_from_an_unwritten_one(reasons):
    poison = "z[i] = uint8_t(0x7ffb7ffdu >> (8 * (i % 4)) & 255);"
    variants = {"writes": poison, "skips": f"if (i != 9) {poison}"}
    writes, skips = reasons(variants, 1, head=BYTES, buffers=[X, {**Z, "type": "u8"}])
    assert writes is None
    assert "z[9] is unwritten" in skips


@pytest.mark.parametrize("body", ["atomicMax(z[0], x[i]);", "atomicOr(z[0], x[i] & 2);", "atomicAdd(z[0], x[i]);"])
def test_an_output_that_depends_on_its_poison_needs_an_init(reasons, body):
    words = [{**X, "type": "u32", "init": "index"}, {**Z, "type": "u32", "count": 1}]
    assert '"init"' in reasons({"a": body}, 1, head=BUFFERS.replace("float", "uint"), buffers=words)[0]


def test_a_case_that_changes_nothing_fails_unless_that_is_expected_or_allowed(reasons, tmp_path):
    idle = {"a": "if (i > 999) z[i] = x[i];"}
    assert "allow_unchanged" in reasons(idle, 1, buffers=[X, {**Z, "init": 0}])[0]
    assert reasons(idle, 0, buffers=[X, {**Z, "init": 0}], allow_unchanged=True) == [None]
    np.save(tmp_path / "z.npy", np.zeros(128, "f4"))
    assert reasons(idle, 0, buffers=[X, {**Z, "init": 0, "expect": {"file": "z.npy"}}]) == [None]


def test_a_field_is_left_out_of_the_check_and_needs_no_expect(reasons, tmp_path):
    np.save(tmp_path / "a.npy", np.ones(64, "f4"))
    fields = [{"name": "a", "type": "f32", "expect": {"file": "a.npy"}}, {"name": "b", "type": "f32", "check": False}]
    buffers = [X, {"name": "z", "count": 64, "fields": fields, "output": True}]
    right, wrong = reasons({"a": "z[i] = i % 2 == 0 ? 1 : x[i];", "b": "z[i] = 2;"}, 1, buffers=buffers)
    assert (right, "z.a[0] is 2, expected 1" in wrong) == (None, True)


def test_a_pass_shows_its_largest_error_and_agreement_is_called_so(tmp_path):
    manifest = write_experiment(tmp_path, {"a": "z[i] = 1;", "b": "z[i] = i == 3 ? 1 + 1.0 / 65536 : 1;"})
    _, case = measure("--manifest", manifest, "--quick")["cases"]
    assert (case["check"], case["largest_error"], case["reference"]["variant"]) == ("baseline", 2**-16, "a")
    table = execute("--manifest", manifest, "--quick").stdout
    assert all(words in table for words in ("agrees", "1.5e-05", "Only an 'expect' can show that they are right"))


@pytest.mark.parametrize("baseline", ["tiled", None])
def test_a_variants_own_axes_must_agree(reasons, baseline):
    variants = {"tiled": ("z[i] = x[i] * TILE;", {"axes": {"TILE": [1, 2]}}), "plain": COPY}
    assert [reason is None for reason in reasons(variants, 1, baseline=baseline)] == [True, False, True]


def test_the_reference_is_the_first_baseline_that_runs(reasons):
    body = "#if TILE == 1\n#error\n#endif\n" + COPY
    found = reasons({"tiled": (body, {"axes": {"TILE": [1, 2]}}), "right": COPY, "wrong": "z[i] = 0;"}, 1)
    assert [reason is None for reason in found] == [False, True, True, False]


def test_along_a_shared_axis_cases_that_agree_compete_and_the_others_are_separate_problems(problems):
    rounds_differently = "z[i] = x[i] * RADIUS * (1 + SIMULATED_MS * 1e-7);"
    axes = {"RADIUS": [1, 2, 3], "SIMULATED_MS": [2, 1]}
    assert problems({"a": rounds_differently}, axes=axes) == [(2, "a")] * 3


def test_other_sizes_or_other_inputs_never_compete_though_the_answer_is_the_same(problems):
    variants = {"a": "z[0] = x[0] > 5 ? 0 : 1;"}
    one = {**Z, "count": 1}
    assert problems(variants, axes={"n": [128, 256]}, buffers=[{**X, "count": "n"}, one]) == [(1, None)] * 2
    assert problems(variants, axes={"v": [1, 2]}, buffers=[{**X, "init": "v"}, one]) == [(1, None)] * 2
    assert problems(variants, axes={"cache": ["cold", "warm"]}, buffers=[X, one]) == [(1, None)] * 2


def test_a_yardstick_is_neither_winner_nor_reference(problems):
    variants = {"bound": taking(1, "z[i] = 0;", yardstick=True), "slow": taking(3), "fast": taking(2)}
    assert problems(variants) == [(2, "fast")]


def test_an_unchecked_case_wins_only_if_it_agrees(problems):
    unchecked = {"buffers": [{"name": "z", "check": False}]}
    variants = {"slow": taking(3), "agrees": taking(2, **unchecked), "differs": taking(1, "z[i] = 0;", **unchecked)}
    assert problems(variants) == [(2, "agrees")]
    assert problems({"a": taking(2), "b": taking(1, "z[i] = 0;")}, buffers=[X, {**Z, "check": False}]) == [(1, None)]


def test_cases_with_the_same_code_data_and_launch_tie_whatever_their_times(problems, tmp_path):
    assert problems({"a": COPY}, axes={"SIMULATED_MS": [2, 1]}) == [(2, None)]
    done = execute("--manifest", tmp_path / "m.json", **SIMULATED)
    assert "tie: they have the same code, data and launch" in done.stdout
    assert "warning: " in done.stderr


def test_a_fault_that_repeats_is_told_once_with_its_count(tmp_path):
    head = BUFFERS + "layout(push_constant) uniform P { float scale; };"
    manifest = write_experiment(tmp_path, {"a": "z[i] = scale * N;"}, head=head, axes={"N": [*range(12)]})
    done = execute("--manifest", manifest, "--quick")
    for text in (done.stdout, done.stderr):
        assert (text.count("'scale'"), text.count("12 cases")) == (1, 1)


def test_a_whole_number_written_as_a_float_still_serves_where_an_integer_is_needed(reasons):
    variants = {"a": COPY, "b": ("z[i] = x[i % COUNT];", {"defines": {"COUNT": 128.0}})}
    assert reasons(variants, 0) == [None, None]

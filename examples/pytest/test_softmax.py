"""Tests a shader against numpy: run `pytest` in this folder."""

from pathlib import Path

import numpy as np
import pytest

import gpu_memory_layout as gml

SHADER = Path(__file__).with_name("softmax.comp")


def softmax(scores):
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def launch(scores, weights):
    rows, columns = scores.shape
    return {"buffers": {"scores": scores, "weights": weights}, "push": {"columns": columns}, "groups": rows}


@pytest.mark.parametrize("columns", [1, 63, 64, 1000])
def test_rows_of_any_length(columns):
    scores = np.random.default_rng(1).normal(size=(8, columns)).astype(np.float32)
    # It raises gml.Error with the first wrong element, or with an access out of bounds.
    gml.run(SHADER, defines={"WORKGROUP": 64}, **launch(scores, gml.output(expect=softmax)))


def test_large_scores_do_not_overflow():
    scores = np.array([[1000, 1000, -1000]], np.float32)
    result = gml.run(SHADER, defines={"WORKGROUP": 64}, **launch(scores, gml.output(like=scores)))
    np.testing.assert_allclose(result.outputs["weights"], [[0.5, 0.5, 0]], atol=1e-6)


def test_every_workgroup_size_is_right():
    scores = np.random.default_rng(2).normal(size=(64, 500)).astype(np.float32)
    result = gml.measure(SHADER, tune={"WORKGROUP": [32, 64, 128]}, **launch(scores, gml.output(expect=softmax)))
    assert [case.reason for case in result.cases if case.status != "ok"] == []
    print(f"the fastest is {result.best.name}, at {result.best.median_ns / 1000:.1f} us")

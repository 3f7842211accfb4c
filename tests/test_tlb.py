"""A span that takes several buffers."""

from product import measure

PAST_A_BINDING = ("--experiment", 59, "--quick", "--size", "300M")  # lavapipe binds 128 MiB


def test_a_span_of_three_buffers_is_read_through_their_addresses():
    cases = measure(*PAST_A_BINDING, sabotage="guaranteed_limits")["cases"]
    assert {(case["status"], case["check"], case["working_set_bytes"]) for case in cases} == {("ok", "exact", 2**21)}


def test_without_addresses_it_is_skipped():
    cases = measure(*PAST_A_BINDING, sabotage="guaranteed_limits,no_features", status=1)["cases"]
    assert {case["reason"] for case in cases} == {"the device lacks buffer device addresses"}

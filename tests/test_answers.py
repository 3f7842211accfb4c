"""Titles from a chart's `answer`, on made-up runs where the effect is there, absent, reversed or not measured."""

import pytest

from gpu_memory_layout.answers import title_of, unknown_names
from gpu_memory_layout.drawing import Painter
from gpu_memory_layout.figures import draw
from gpu_memory_layout.plot import build_plot
from test_analyses import ENTRY, case, compared, plot_of, run_of

NEW, OLD = {"variant": "new"}, {"variant": "old"}


def title(cases, *answer, y="gb_per_s", **chart):
    return title_of(plot_of(cases, y, answer=list(answer), **chart))


@pytest.mark.parametrize("y", ["gb_per_s", "median_ns", "speedup", "slowdown", "ceiling_share"])
@pytest.mark.parametrize(
    ("ratio", "words"), [(2, "is 2.00× as fast as"), (0.25, "is 4.00× slower than"), (1.02, "is within 3% of")]
)
def test_the_data_choose_the_verb_and_the_largest_ratio_is_passed_over(y, ratio, words):
    clause = {"of": NEW, "over": OLD, "at": {"n": 1}}
    assert title(compared(ratio, 50), clause, y=y) == f"new {words} old (n = 1)"


@pytest.mark.parametrize(
    ("ratios", "words"),
    [
        ((2, 3), "2.00× to 3.00× as fast as"),
        ((0.5, 3), "0.500× to 3.00× as fast as"),
        ((1, 0.5), "up to 2.00× slower than"),
    ],
)
def test_several_pairs_give_a_range(ratios, words):
    assert title(compared(*ratios), {"of": NEW}) == f"new is {words} old"


def test_overlapping_intervals_name_no_winner():
    cases = [case("old", 1, 100, ci95_ns=[80, 120]), case("new", 1, 90, ci95_ns=[80, 120])]
    assert title(cases, {"of": NEW, "over": OLD}) == "new is within the noise of old (n = 1)"


def test_a_skipped_case_drops_its_clause_and_the_analysis_stands_in_for_all():
    cases = [*compared(2), case("old", 2, 100, 1), case("new", 2, None, status="skipped")]
    skipped, measured = ({"of": NEW, "at": {"n": n}} for n in (2, 1))
    assert title(cases, skipped, measured) == "new is 2.00× as fast as old (n = 1)"
    assert title(cases, skipped) == "new is 2.00× as fast as old (n = 1)"


def test_an_axis_is_compared_within_one_variant_and_a_rank_is_named():
    clause = {"of": {"n": "best"}, "over": {"n": "min"}, "at": NEW}
    assert title(compared(1, 4, 2), clause) == "new is 4.00× as fast at n = 2 as at 1"
    assert title(compared(1, 4), {**clause, "of_label": "two", "over_label": "one"}) == "two is 4.00× as fast as one"


def test_a_case_without_the_axis_meets_the_best_of_those_with_it():
    cases = [case("old", 1, 100), case("old", 2, 200), case("new", 1, 50, params={})]
    assert title(cases, {"of": NEW, "over": OLD}) == "new is 2.00× as fast as old (n = 1)"


def test_speedups_over_different_baselines_are_not_called_speeds():
    clause = {"of": {"n": 2}, "over": {"n": 1}, "at": NEW}
    assert title(compared(2, 6), clause, y="speedup") == "new has 3.00× the speedup over old at n = 2 as at 1"


def test_a_crossing_lies_where_the_drawn_lines_meet():
    cases = [case("old", 20, 20), case("old", 100, 100), case("new", 20, 30), case("new", 100, 30)]
    clause = {"kind": "crossing", "of": NEW, "over": OLD}
    assert title(cases, clause, y="median_ns", x_scale="linear") == "new overtakes old between n = 20 and 100, near 30"
    assert title(cases, clause, y="median_ns", x_scale="log", y_scale="log").startswith(
        "new overtakes old between n = 20 and 100, near 30"
    )
    assert title(cases, {**clause, "of": OLD, "over": NEW}, y="median_ns", x_scale="linear").startswith(
        "old falls behind new between n = 20 and 100, near 30"
    )


@pytest.mark.parametrize(
    ("kind", "ratios", "words"),
    [
        ("crossing", (0.5, 2, 2), "beats old from n = 2"),
        ("crossing", (0.5, 1), "does not beat old anywhere in n = 1 to 2"),
        ("crossing", (2, 2), "beats old throughout n = 1 to 2"),
        ("crossing", (0.5, 2, 0.5), "beats old only at n = 2"),
        ("match", (0.5, 0.95, 1), "reaches 90% of old from n = 2"),
        ("match", (0.5, 0.6), "does not reach 90% of old anywhere in n = 1 to 2"),
        ("plateau", (1, 1.9, 2, 1), "is within 10% of its best, 20.0 GB/s, only at n = 2 and 3"),
        ("value", (1, 2), "reaches 10.0 GB/s to 20.0 GB/s"),
    ],
)
def test_the_kinds_that_follow_a_line(kind, ratios, words):
    assert title(compared(*ratios), {"kind": kind, "of": NEW}) == f"new {words}"


def test_a_title_admits_a_warning_on_either_side():
    cases = [case("old", 1, 100, 1, flags=["noisy"]), case("new", 1, 50, 2)]
    assert title(cases, {"of": NEW}).endswith("as fast as old (n = 1), with a warning")


def test_a_title_says_nothing_twice():
    first, second = ({"of": NEW, "at": {"n": n}} for n in (1, 2))
    assert title(compared(2, 0.5), first, second) == "new is 2.00× as fast as old (n = 1), and 2.00× slower (n = 2)"
    value = {"kind": "value", "of": OLD, "at": {"n": 1}}
    assert title(compared(2, 3), first, value) == "At n = 1: new is 2.00× as fast as old; old reaches 10.0 GB/s"


def test_a_share_is_of_the_stages_that_a_case_has():
    cases = [case("old", 1, 100), case("new", 1, 100, stages_ns={"up": 30, "run": 20, "down": 50})]
    clause = {"kind": "share", "of": {}, "stages": ["up", "down", "absent"]}
    assert title(cases, clause, y="median_ns") == "new spends 80.0% of its time in up and down (n = 1)"


@pytest.mark.parametrize("kind", ["line", "bar", "stages"])
def test_a_second_gpu_shares_the_first_ones_rows_and_not_its_title(kind):
    chart = {"kind": kind, "x": "n", "y": "median_ns", "answer": [{"of": NEW, "at": {"n": 1}}]}
    plot = build_plot(ENTRY, chart, [run_of(compared(2), "A"), run_of(compared(3, 4), "B")])
    assert title_of(plot) == "new is 2.00× as fast as old (n = 1)"
    assert [len({row for row, *_ in rows}) for rows in Painter(plot).rows] == [4] * (kind != "line")
    assert draw(plot, "", "") != draw(build_plot(ENTRY, chart, plot.runs[:1]), "", "")


def test_a_bandwidth_is_no_speed_where_an_item_has_fewer_bytes():
    cases = [case("old", 1, 100, 1), case("new", 1, 50, 2, bytes=250)]
    assert title(cases, {"of": NEW}) == "new has 0.500× the bandwidth of old (n = 1)"


def test_a_misspelt_name_is_found():
    clause = {"of": {"variant": ["new", "nwe"]}, "over": {"variant": "best"}, "at": {"N": 1, "n": "max"}}
    assert unknown_names({**ENTRY, "charts": [{"answer": [clause]}]}, [run_of(compared(2))]) == ["nwe", "N"]

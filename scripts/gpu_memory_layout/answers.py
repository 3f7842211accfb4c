"""A chart's title from its `answer`: the comparisons that the manifest names, in words that the data choose."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .analyses import PLATEAU_SHARE, TIE, finding, holds_from, join_clauses
from .files import Json
from .plot import Plot, Point
from .quantities import figure
from .runs import Estimate
from .selection import Selector

LEVEL_WORDS = f"within {1 - PLATEAU_SHARE:.0%} of"


@dataclass(frozen=True)
class Pair:
    point: Point
    other: Point
    ratio: Estimate  # above 1 if `point` is faster, or for what is not a speed, higher

    @property
    def wins(self) -> bool:
        return (self.ratio.interval or (self.ratio.value,))[0] > 1


def _quotient(above: Estimate, below: Estimate) -> Estimate:
    (low, high), (least, most) = (each.interval or (each.value, each.value) for each in (above, below))
    return Estimate(above.value / below.value, (low / most, high / least))


def _pair(selector: Selector, point: Point, other: Point) -> Pair:
    y, speedup = selector.plot.y, point.case.speedup
    above, below = (other, point) if y.is_speed and not y.higher_is_better else (point, other)
    ratio = _quotient(above.y, below.y)
    # The run's own speedup is the same figure with a tighter interval, and is what the table shows.
    is_same = y.is_speed and speedup and math.isclose(speedup.value, ratio.value, rel_tol=0.02)
    return Pair(point, other, speedup if speedup and is_same and selector.baseline(point) == other else ratio)


def _pairs(selector: Selector, clause: Json) -> list[Pair]:
    return [_pair(selector, *both) for both in selector.pairs(clause) if all(each.y.value > 0 for each in both)]


def _span(values: list[float], words: Callable[[float], str]) -> str:
    return " to ".join(dict.fromkeys(map(words, (min(values), max(values)))))


def _times(ratios: list[float]) -> str:
    """A range that starts at about 1 is given by its far end."""
    if 1 / TIE <= min(ratios) <= TIE:
        return f"up to {figure(max(ratios))}×"
    return _span(ratios, lambda ratio: figure(ratio) + "×")


def _is_speed_ratio(selector: Selector, pair: Pair) -> bool:
    """Not where two heights are relative to different things."""
    y, both = selector.plot.y, (pair.point, pair.other)
    if y.name in ("speedup", "slowdown"):
        return len({id((selector.baseline(each) or each).case) for each in both}) == 1
    return y.is_speed and (y.name != "ceiling_share" or len({each.case.raw.get("ceiling") for each in both}) == 1)


def _relation(selector: Selector, pairs: list[Pair]) -> str:
    y, ratios = selector.plot.y, [pair.ratio.value for pair in pairs]
    inverses = [1 / ratio for ratio in ratios]
    if not all(_is_speed_ratio(selector, pair) for pair in pairs):
        heights = [pair.point.y.value / pair.other.y.value for pair in pairs]
        return f"has {_span(heights, lambda ratio: figure(ratio) + '×')} the {selector.plot.y_words} of"
    if max(ratios + inverses) <= TIE:
        return f"is within {TIE - 1:.0%} of"
    if all(pair.ratio.interval and pair.ratio.interval[0] <= 1 <= pair.ratio.interval[1] for pair in pairs):
        return "cannot be told from"
    if y.name == "median_ns" and any(pair.point.case.items != pair.other.case.items for pair in pairs):
        return f"takes {_span(inverses, lambda ratio: figure(ratio) + '×')} as long as"
    return f"is {_times(ratios)} as fast as" if max(ratios) > TIE else f"is {_times(inverses)} slower than"


def _sentence(selector: Selector, clause: Json, pairs: list[Pair], verb: str, rest: str = "") -> tuple[str, str]:
    """With `rest`, which tells of x, the names leave x out."""
    subject, other, shared = selector.names([p.point for p in pairs], [p.other for p in pairs], bool(rest))
    return " ".join([clause.get("of_label", subject), verb, clause.get("over_label", other), rest]).strip(), shared


Statement = tuple[str, str, list[Point]]  # the words, the setting in which they hold, and the points that they rest on


def _grounds(pairs: list[Pair]) -> list[Point]:
    return [point for pair in pairs for point in (pair.point, pair.other)]


def _ratio(selector: Selector, clause: Json) -> Iterator[Statement]:
    if pairs := _pairs(selector, clause):
        ends = [pick(pairs, key=lambda pair: pair.ratio.value) for pick in (min, max)]
        yield *_sentence(selector, clause, pairs, _relation(selector, pairs)), _grounds(ends)


def _value(selector: Selector, clause: Json) -> Iterator[Statement]:
    if points := selector.choose(clause, "of"):
        y, (subject, setting) = selector.plot.y, selector.name(points)
        words = _span([point.y.value for point in points], y.format)
        verb = "takes" if y.name in ("median_ns", "ns_per_item") else "reaches" if y.higher_is_better else "has"
        ends = [pick(points, key=lambda point: point.y.value) for pick in (min, max)]
        yield f"{clause.get('of_label', subject)} {verb} {selector.plot.with_y_unit(words)}", setting, ends


def _where(plot: Plot, line: list[Pair], holds: Callable[[Pair], bool]) -> str:
    held = [pair for pair in line if holds(pair)]
    if len(line) == 1:
        return f"at {plot.x_words(line[0].point.x or 0)}"
    if len(held) in (0, len(line)):
        return f"{'throughout' if held else 'anywhere in'} {plot.x_range(line[0].point.x or 0, line[-1].point.x or 0)}"
    if start := holds_from(line, holds):
        return f"from {plot.x_words(start.point.x or 0)}{'' if start is held[0] else ' and in places below'}"
    if end := holds_from(line[::-1], holds):
        return f"up to {plot.x_words(end.point.x or 0)}{'' if end is held[-1] else ' and in places above'}"
    return "only at " + plot.x_list([pair.point.x or 0 for pair in held])


def _intersection(plot: Plot, before: Pair, after: Pair) -> str:
    """Where the two lines cross as they are drawn; nothing if no whole x lies between the two points."""
    left, right = before.point.x, after.point.x
    if not isinstance(left, float) or not isinstance(right, float) or right - left <= 1:
        return ""
    height = math.log if plot.y_is_log else float
    first, second = (height(pair.point.y.value) - height(pair.other.y.value) for pair in (before, after))
    if first * second >= 0:
        return ""
    share = first / (first - second)
    x = (
        left * (right / left) ** share
        if plot.is_log_x(plot.numbers_along_x(after.point))
        else left + (right - left) * share
    )
    rounded = max(left, min(right, float(f"{x:.2g}")))
    return f"near {plot.x_words(rounded)} (measured at {plot.format_x(left)} and {plot.format_x(right)})"


def _lines(selector: Selector, clause: Json) -> list[list[Pair]]:
    lines: dict[object, list[Pair]] = {}
    for pair in _pairs(selector, clause):
        if pair.point.x is not None:
            lines.setdefault(selector.line_of(pair.point), []).append(pair)
    return list(lines.values())


def _crossing(selector: Selector, clause: Json) -> Iterator[Statement]:
    for line in _lines(selector, clause):
        turns = [line[i : i + 2] for i in range(len(line) - 1) if line[i].wins != line[i + 1].wins]
        if len(turns) == 1 and (place := _intersection(selector.plot, *turns[0])):
            verb = "overtakes" if line[-1].wins else "falls behind"
        else:
            verb = "beats" if any(pair.wins for pair in line) else "does not beat"
            place = _where(selector.plot, line, lambda pair: pair.wins)
        yield *_sentence(selector, clause, line, verb, place), _grounds([p for turn in turns for p in turn] or line)


def _match(selector: Selector, clause: Json) -> Iterator[Statement]:
    def keeps_up(pair: Pair) -> bool:
        return pair.ratio.value >= PLATEAU_SHARE

    for line in _lines(selector, clause):
        verb = f"{'reaches' if any(map(keeps_up, line)) else 'does not reach'} {PLATEAU_SHARE:.0%} of"
        yield *_sentence(selector, clause, line, verb, _where(selector.plot, line, keeps_up)), _grounds(line)


def _plateau(selector: Selector, clause: Json) -> Iterator[Statement]:
    plot, lines = selector.plot, dict[object, list[Point]]()
    for point in selector.choose(clause, "of"):
        if point.x is not None and point.y.value > 0:
            lines.setdefault(selector.line_of(point), []).append(point)
    for points in (points for points in lines.values() if len(points) > 1):
        top = max(points, key=selector.merit)
        line = [Pair(point, top, Estimate(min(r := point.y.value / top.y.value, 1 / r))) for point in points]
        place = _where(plot, line, lambda pair: pair.ratio.value >= PLATEAU_SHARE).removeprefix("only ")
        subject, setting = selector.name(points, along_x=True)
        best = plot.with_y_unit(plot.y.format(top.y.value))
        yield f"{clause.get('of_label', subject)} is {LEVEL_WORDS} its best, {best}, {place}", setting, [top]


KINDS: dict[str, Callable[[Selector, Json], Iterator[Statement]]] = {
    "ratio": _ratio,
    "value": _value,
    "crossing": _crossing,
    "match": _match,
    "plateau": _plateau,
}


def statements(plot: Plot, clause: Json) -> list[Statement]:
    """None where the first device has no time for the cases that the clause names."""
    return list(KINDS[clause.get("kind", "ratio")](Selector(plot), clause))


def title_of(plot: Plot) -> str:
    found = [each for clause in plot.chart.get("answer", []) for each in statements(plot, clause)]
    if not found:
        return finding(plot)
    settings = {setting for _, setting, _ in found}
    common = settings.pop() if len(settings) == 1 else ""
    clauses = [words + f" ({setting})" * bool(setting and not common) for words, setting, _ in found]
    warned = any(point.has_warning for _, _, points in found for point in points)
    return f"At {common}: " * bool(common) + join_clauses(clauses) + ", with a warning" * warned

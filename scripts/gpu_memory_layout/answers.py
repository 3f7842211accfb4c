"""A chart's title from its `answer`: the comparisons that the manifest names, in words that the data choose."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from .analyses import PLATEAU_SHARE, TIE, finding, holds_from, join_clauses
from .files import Json
from .plot import Plot, Point, listed
from .quantities import RELATIVE, figure, percent
from .runs import Estimate, Run
from .selection import RANKS, Pair, Selector


@dataclass(frozen=True)
class Statement:
    """The parts are kept apart so that a title can leave out what the statement before has said."""

    subject: str  # "soa is"
    measure: str  # "2.00× as fast"
    link: str  # "as"
    target: str  # "aos"
    setting: list[str]
    grounds: list[Point]
    place: str = ""  # stands before the link, where a variant is compared with itself


def _span(values: list[float], words: Callable[[float], str]) -> str:
    return " to ".join(dict.fromkeys(map(words, (min(values), max(values)))))


def _times(ratios: list[float]) -> str:
    return _span(ratios, lambda ratio: figure(ratio) + "×")


def _gain(ratios: list[float]) -> str:
    """A range that starts at about 1 is given by its far end."""
    return f"up to {figure(max(ratios))}×" if 1 / TIE <= min(ratios) <= TIE else _times(ratios)


def _relation(selector: Selector, pairs: list[Pair]) -> tuple[str, str, str]:
    """The verb, the measure, and the word that leads to what it is measured against."""
    plot, ratios = selector.plot, [pair.ratio.value for pair in pairs]
    heights, inverses = [pair.point.y.value / pair.other.y.value for pair in pairs], [1 / ratio for ratio in ratios]
    if not all(map(selector.compares_speeds, pairs)):
        return "has", f"{_times(heights)} the {plot.y_name}", "of"
    if max(ratios + inverses) <= TIE:
        return "is", f"within {TIE - 1:.0%}", "of"
    if all(pair.ratio.interval and pair.ratio.interval[0] <= 1 <= pair.ratio.interval[1] for pair in pairs):
        return "is", "within the noise", "of"
    if plot.y.name == "median_ns" and any(pair.point.case.items != pair.other.case.items for pair in pairs):
        return "takes", f"{_times(heights)} as long", "as"
    return (
        ("is", f"{_gain(ratios)} as fast", "as") if max(ratios) > TIE else ("is", f"{_gain(inverses)} slower", "than")
    )


def _grounds(pairs: list[Pair]) -> list[Point]:
    return [point for pair in pairs for point in (pair.point, pair.other)]


def _ratio(selector: Selector, clause: Json) -> Iterator[Statement]:
    if not (pairs := selector.pairs(clause)):
        return
    verb, measure, link = _relation(selector, pairs)
    grounds = _grounds([pick(pairs, key=lambda pair: pair.ratio.value) for pick in (min, max)])
    one, other, setting = selector.names(pairs)
    if one.variants == other.variants and one.axes and other.axes and not {"of_label", "over_label"} & clause.keys():
        link = {"is": "of its speed", "has": "as"}[verb] if link == "of" else link
        place, target = ", ".join(one.axes), ", ".join(other.axes)
        if len(one.axes) == len(other.axes) == 1:
            target = target.removeprefix(place.partition(" = ")[0] + " = ")
        yield Statement(f"{one.variants} {verb}", measure, link, f"at {target}", setting, grounds, f"at {place}")
    else:
        subject, target = clause.get("of_label", str(one)), clause.get("over_label", str(other))
        yield Statement(f"{subject} {verb}", measure, link, target, setting, grounds)


def _about(selector: Selector, clause: Json, points: list[Point], verb: str, measure: str) -> Statement:
    name = selector.name(points)
    return Statement(f"{clause.get('of_label', name.variants)} {verb}", measure, "", "", name.axes, points)


def _value(selector: Selector, clause: Json) -> Iterator[Statement]:
    if points := selector.choose(clause, "of"):
        plot = selector.plot
        words = plot.with_y_unit(_span([point.y.value for point in points], plot.y.format))
        verb = (
            "takes" if plot.y.name in ("median_ns", "ns_per_item") else "reaches" if plot.y.higher_is_better else "has"
        )
        yield _about(selector, clause, points, verb, words)


def _share(selector: Selector, clause: Json) -> Iterator[Statement]:
    wanted = clause.get("stages", [])
    points = [point for point in selector.choose(clause, "of") if any(map(point.case.stages_ns.get, wanted))]
    if times := [point.case.stages_ns for point in points]:
        shares = [sum(each.get(name, 0) for name in wanted) / sum(each.values()) for each in times]
        about = _about(selector, clause, points, "spends", _span(shares, percent))
        stages = listed([name for name in wanted if any(name in each for each in times)])
        yield Statement(about.subject, about.measure, "of its time in", stages, about.setting, points)


def _where(plot: Plot, line: list[Pair], holds: Callable[[Pair], bool]) -> str:
    held = [pair for pair in line if holds(pair)]
    if len(line) == 1:
        return f"at {plot.x_words(line[0].x)}"
    if len(held) in (0, len(line)):
        return f"{'throughout' if held else 'anywhere in'} {plot.x_range(line[0].x, line[-1].x)}"
    if start := holds_from(line, holds):
        return f"from {plot.x_words(start.x)}{'' if start is held[0] else ' and in places below'}"
    if end := holds_from(line[::-1], holds):
        return f"up to {plot.x_words(end.x)}{'' if end is held[-1] else ' and in places above'}"
    return "only at " + plot.x_list([pair.x for pair in held])


def _intersection(plot: Plot, before: Pair, after: Pair) -> str:
    """Where the two lines cross as they are drawn; nothing if no whole x lies between the two points."""
    left, right = before.x, after.x
    if not isinstance(left, float) or not isinstance(right, float) or right - left <= 1:
        return ""
    height = math.log if plot.y_is_log else float
    first, second = (height(pair.point.y.value) - height(pair.other.y.value) for pair in (before, after))
    if first * second >= 0:
        return ""
    share, is_log = first / (first - second), plot.is_log_x(plot.numbers_along_x(after.point))
    x = left * (right / left) ** share if is_log else left + (right - left) * share
    unit = 1024 ** int(math.log(x, 1024)) if plot.x.name.endswith("_bytes") else 1
    rounded = max(left, min(right, float(f"{x / unit:.2g}") * unit))
    return f"between {plot.x_list([left, right])}, near {plot.x_words(rounded).rpartition(' = ')[2]}"


def _along(selector: Selector, clause: Json, line: list[Pair], verb: str, place: str, on: list[Pair]) -> Statement:
    one, other, setting = selector.names(line, along_x=True)
    subject = f"{clause.get('of_label', one)} {verb} {clause.get('over_label', other)}"
    return Statement(subject, place, "", "", setting, _grounds(on or line))


def _crossing(selector: Selector, clause: Json) -> Iterator[Statement]:
    for line in selector.lines(selector.pairs(clause)):
        turns = [(before, after) for before, after in pairwise(line) if before.wins != after.wins]
        if len(turns) == 1 and (place := _intersection(selector.plot, *turns[0])):
            verb = "overtakes" if line[-1].wins else "falls behind"
        else:
            verb = "beats" if any(pair.wins for pair in line) else "does not beat"
            place = _where(selector.plot, line, lambda pair: pair.wins)
        yield _along(selector, clause, line, verb, place, [pair for turn in turns for pair in turn])


def _keeps_up(pair: Pair) -> bool:
    return pair.ratio.value >= PLATEAU_SHARE


def _match(selector: Selector, clause: Json) -> Iterator[Statement]:
    for line in selector.lines(selector.pairs(clause)):
        verb = f"{'reaches' if any(map(_keeps_up, line)) else 'does not reach'} {PLATEAU_SHARE:.0%} of"
        yield _along(selector, clause, line, verb, _where(selector.plot, line, _keeps_up), line)


def _plateau(selector: Selector, clause: Json) -> Iterator[Statement]:
    plot = selector.plot
    alone = [Pair(point, point, Estimate(1)) for point in selector.choose(clause, "of") if point.y.value > 0]
    for points in ([pair.point for pair in line] for line in selector.lines(alone) if len(line) > 1):
        top = max(points, key=selector.merit)
        line = [
            Pair(each, top, Estimate(min(each.y.value / top.y.value, top.y.value / each.y.value))) for each in points
        ]
        best = "" if plot.y.name in RELATIVE else f", {plot.with_y_unit(plot.y.format(top.y.value))},"
        name = selector.name(points, along_x=True)
        subject = f"{clause.get('of_label', name.variants)} is within {1 - PLATEAU_SHARE:.0%} of its best{best}"
        yield Statement(subject, _where(plot, line, _keeps_up), "", "", name.axes, [top])


KINDS: dict[str, Callable[[Selector, Json], Iterator[Statement]]] = {
    "ratio": _ratio,
    "value": _value,
    "share": _share,
    "crossing": _crossing,
    "match": _match,
    "plateau": _plateau,
}


def statements(plot: Plot, clause: Json) -> list[Statement]:
    """Empty where the first device has no time for the cases that the clause names."""
    return list(KINDS[clause.get("kind", "ratio")](Selector(plot), clause))


def unknown_names(entry: Json, runs: list[Run]) -> list[str]:
    """What the charts' answers name that is no variant, or that no case has as an axis."""
    known = {"variant", *(name for run in runs for case in run.cases_of(entry["id"]) for name in case.params)}
    known |= {*RANKS, *(variant["name"] for variant in entry["variants"])}
    clauses = (clause for chart in entry.get("charts", []) for clause in chart.get("answer", []))
    names: list[str] = []
    for wanted in (clause[key] for clause in clauses for key in ("of", "over", "at") if key in clause):
        variants = wanted.get("variant", [])
        names += [*wanted, *map(str, variants if isinstance(variants, list) else [variants])]
    return [name for name in dict.fromkeys(names) if name not in known]


def title_of(plot: Plot) -> str:
    found = [each for clause in plot.chart.get("answer", []) for each in statements(plot, clause)]
    if not found:
        return finding(plot)
    common = [part for part in found[0].setting if len(found) > 1 and all(part in each.setting for each in found)]
    clauses: list[str] = []
    for before, each in zip([None, *found], found, strict=False):
        own = ", ".join(part for part in each.setting if part not in common)
        repeats = before and (before.place, before.target) == (each.place, each.target)
        parts = [each.measure, *([] if repeats else [each.place, each.link, each.target]), own and f"({own})"]
        words = " ".join(filter(None, parts))
        if before and repeats and before.subject == each.subject:
            clauses[-1] += f", and {words}"
        else:
            clauses.append(f"{each.subject} {words}")
    warned = any(point.has_warning for each in found for point in each.grounds)
    return f"At {', '.join(common)}: " * bool(common) + join_clauses(clauses) + ", with a warning" * warned

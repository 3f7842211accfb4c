"""What a lesson shows of its traced cases: pictures of requests, and a table of counts."""

from collections.abc import Callable
from dataclasses import dataclass

from ..files import InputError, Json
from ..quantities import format_count, format_size, format_time, format_value, quantity
from ..request_picture import LINE_BYTES, Picture, counted, picture_of, sectors_across
from ..runs import Case, Run
from ..tables import Table
from .markup import Item
from .traces import named_point, traced_case

ALIKE = 0.25  # a drawn request stands for all whose mean cost is within this share of its own
FEWEST_SECTORS_ACROSS = 16
DEFAULT_COLUMNS = ["sectors", "passes", "read", "written", "time", "limit"]


@dataclass
class Request:
    case: str
    source: str  # the shader's line
    summary: str
    picture: Picture


@dataclass
class _Shown:
    """A case, and those of its accesses that an item picks."""

    name: str
    case: Case
    explanation: Json
    sites: list[Json]  # the most wasteful first

    def total(self, key: str, is_shared: bool) -> float:
        return float(sum(site[key] for site in self.sites if (site["space"] == "shared") == is_shared))


def _shown(entry: Json, item: Item, trace: Run, names_size: bool) -> _Shown:
    def fits(site: Json, word: str) -> bool:
        if word in ("load", "store", "atomic", "global", "shared", "uniform", "image"):
            return word in (site["access"], site["space"])
        return word == site["resource"] if word in resources else word in (site.get("source") or "")

    case = traced_case(entry, item.subject, trace)
    explanation = case.raw.get("explain", {})
    resources = {site["resource"] for site in explanation.get("sites", [])}
    sites = [site for site in explanation.get("sites", []) if all(fits(site, word) for word in item.words)]
    if item.words and not sites:
        known = ", ".join(sorted(resources)) or "nothing"
        raise InputError(f"'{item.subject}' has no access that fits {item.words}; it touches {known}")
    variant, point = named_point(item.subject)
    named = [axis for axis in point if axis != "size_bytes"] + ["size_bytes"] * names_size
    values = [f"{axis} = {format_value(axis, case.params[axis])}" for axis in named]
    return _Shown(", ".join([variant, *values]), case, explanation, sites)


def _all_shown(entry: Json, items: list[Item], trace: Run) -> list[_Shown]:
    sizes = {traced_case(entry, item.subject, trace).params["size_bytes"] for item in items}
    return [_shown(entry, item, trace, len(sizes) > 1) for item in items]


def _summary(site: Json, explanation: Json) -> str:
    sample = site["sample"]
    addresses = [int(each) for each in sample["addresses"] if each is not None]
    what = f"{site['access']} of {counted(sample['bytes'], 'byte')} by {counted(len(addresses), 'lane')}"
    if site["access"] == "atomic":
        what += f" at {counted(len(set(addresses)), 'address')}"
    if site["space"] == "shared":
        return f"A shared {what} takes {counted(sample['cost'], 'pass')}."
    used = {address + byte for address in addresses for byte in range(int(sample["bytes"]))}
    lines = counted(len({byte // LINE_BYTES for byte in used}), "cache line")
    share = len(used) / (sample["cost"] * explanation["sector_bytes"])
    article = "An" if site["access"] == "atomic" else "A"
    sectors = counted(sample["cost"], "sector")
    return f"{article} {what} touches {sectors} in {lines}, and uses {100 * share:.3g}% of the bytes."


def _mean_if_different(site: Json) -> str:
    """The trace keeps a request of the pattern that wastes the most, which may be a rare one."""
    mean, drawn = site["cost"] / (site["requests"] or 1), site["sample"]["cost"]
    if abs(mean - drawn) <= ALIKE * drawn:
        return ""
    unit = "pass" if site["space"] == "shared" else "sector"
    return f" The mean of this line's requests is {counted(round(mean, 1), unit)}."


def requests_of(entry: Json, items: list[Item], trace: Run) -> tuple[list[Request], str]:
    """All at one scale, and their legend."""
    shown = _all_shown(entry, items, trace)
    if empty := [each.name for each in shown if not each.sites]:
        raise InputError(f"'{empty[0]}' has no access to draw")
    scale = max(FEWEST_SECTORS_ACROSS, *(sectors_across(each.sites[0], each.explanation) for each in shown))
    requests = []
    for each in shown:
        site = each.sites[0]
        if not (picture := picture_of(site, each.explanation, scale)):
            raise InputError(f"'{each.name}' has no request to draw")
        summary = _summary(site, each.explanation) + _mean_if_different(site)
        requests.append(Request(each.name, site.get("source") or "", summary, picture))
    spaces = {each.sites[0]["space"] == "shared" for each in shown}
    sectors = (
        f"sectors of {shown[0].explanation['sector_bytes']} bytes, dark where used, with a bar under those of one "
        "cache line; a gap stands for any distance"
    )
    banks = "banks, each with the words that it must serve; an orange word waits for a further pass"
    below = ". Or ".join(text for text, is_shared in ((sectors, False), (banks, True)) if is_shared in spaces)
    return (
        requests,
        f"A picture is one request, traced on {trace.device}. Above are a warp's lanes. Below are {below}.",
    )


def _cost(is_shared: bool) -> Callable[[_Shown], str]:
    def cell(row: _Shown) -> str:
        requests = row.total("requests", is_shared)
        cost, ideal = (row.total(key, is_shared) / (requests or 1) for key in ("cost", "ideal_cost"))
        return f"{round(cost, 1):g} ({round(ideal, 1):g})" if requests else ""

    return cell


def _sum(key: str, is_shared: bool) -> Callable[[_Shown], str]:
    return lambda row: format_count(total) if (total := row.total(key, is_shared)) else ""


def _traffic(key: str) -> Callable[[_Shown], str]:
    return lambda row: "" if row.explanation.get(key) is None else format_size(row.explanation[key])


def _mean(of: Callable[[Json], float], access: str | None = None) -> Callable[[_Shown], str]:
    def cell(row: _Shown) -> str:
        sites = [site for site in row.sites if access in (None, site["access"])]
        requests = sum(site["requests"] for site in sites)
        return f"{round(sum(map(of, sites)) / requests, 1):g}" if requests else ""

    return cell


def _atomics(row: _Shown) -> str:
    sites = [site for site in row.sites if site["access"] == "atomic" and site["space"] != "shared"]
    return format_count(sum(site["requests"] * site["active_lanes"] for site in sites))


_COLUMNS: dict[str, tuple[str, Callable[[_Shown], str]]] = {
    "requests": ("requests", _sum("requests", False)),
    "sectors": ("sectors a request (ideal)", _cost(False)),
    "all_sectors": ("sectors", _sum("cost", False)),
    "shared_requests": ("shared requests", _sum("requests", True)),
    "passes": ("passes a shared request (ideal)", _cost(True)),
    "all_passes": ("shared passes", _sum("cost", True)),
    "lanes": ("active lanes", _mean(lambda site: site["requests"] * site["active_lanes"])),
    "atomics": ("global atomics", _atomics),
    "collisions": ("collisions an atomic request", _mean(lambda site: site["collisions"], "atomic")),
    "read": ("read from memory", _traffic("memory_read_bytes")),
    "written": ("written to memory", _traffic("memory_written_bytes")),
    "useful": ("bytes used", _traffic("useful_bytes")),
    "time": ("time", lambda row: format_time(row.case.raw["median_ns"]) + "†" * row.case.has_warning),
    "limit": ("limit", lambda row: row.explanation.get("limit", "")),
}


def _column(name: str, entry: Json, rows: list[_Shown], trace: Run) -> tuple[str, list[str]]:
    """Any other name is what a chart could show. A CPU device's times are left out."""
    if name in _COLUMNS:
        heading, cell = _COLUMNS[name]
        return heading, [] if trace.on_cpu and name in ("time", "limit") else list(map(cell, rows))
    shown = quantity(name, entry.get("unit", "items"))
    heading = entry.get("table", {}).get("show", {}).get(name, shown.label)
    values = [shown.of(row.case) for row in rows]
    if trace.on_cpu and (shown.is_speed or not any(values)):
        return heading, []
    if not any(values):
        raise InputError(f"no case has '{name}'; a column is a chart's quantity or one of {', '.join(_COLUMNS)}")
    return heading, [shown.format(each.value) if each else "" for each in values]


def counts_of(entry: Json, items: list[Item], names: list[str], trace: Run) -> tuple[Table, str]:
    """A row for each item, and the table's caption. Empty columns are left out."""
    rows = _all_shown(entry, items, trace)
    picked = [" ".join(item.words) or "all" for item in items]
    are_alike = len(set(picked)) == 1
    columns = [("case", [row.name for row in rows]), ("accesses", [] if are_alike else picked)]
    columns += [_column(name, entry, rows, trace) for name in names or DEFAULT_COLUMNS]
    filled = {heading: cells for heading, cells in columns if any(cells)}
    sizes = sorted({float(row.case.params["size_bytes"]) for row in rows})
    notes = [f"Run with --explain on {trace.device}, at a size of {' or '.join(map(format_size, sizes))}."]
    if caveats := [each for each in trace.caveats if each != "narrowed"]:
        notes.append(f"This run is {' and '.join(caveats)}.")
    if are_alike and items[0].words:
        notes.append(f"Accesses counted: {picked[0]}.")
    if {_COLUMNS["read"][0], _COLUMNS["written"][0]} & set(filled):
        notes.append("Traffic to memory is the whole case's, from a model of the L2 cache.")
    if any("†" in cell for cell in filled.get("time", [])):
        notes.append("† marks a time with a warning.")
    return (list(filled), [list(cells) for cells in zip(*filled.values(), strict=True)]), " ".join(notes)

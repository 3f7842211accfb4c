"""The geometry of a picture of one request: its lanes above, and the sectors or banks that they meet below."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby

from .files import Json
from .quantities import format_count

WIDTH = 640
LANE_TOP, LANE_HEIGHT = 20, 12
UNIT_TOP, UNIT_HEIGHT = 84, 20
TALLEST_STACK = 160
GAP = 0.3  # between sectors that are not neighbours, as a share of a sector's width
LINE_BYTES = 128  # of the cache, as --explain takes it
LINE_BAR = 5
MOST_DRAWN = 256  # lanes, banks or bytes a lane; no GPU has more

Sectors = dict[int, set[int]]


def counted(count: float, noun: str) -> str:
    number = format_count(count)
    return f"{number} {noun}{'' if number == '1' else 'es' if noun.endswith('s') else 's'}"


@dataclass
class Picture:
    """Boxes are (class, x, y, width, height), links (x of a lane, x of its bytes), labels (x, y, text)."""

    caption: str = ""
    height: float = UNIT_TOP + UNIT_HEIGHT + 2
    boxes: list[tuple[str, float, float, float, float]] = field(default_factory=list)
    links: list[tuple[float, float]] = field(default_factory=list)
    labels: list[tuple[float, float, int]] = field(default_factory=list)

    width = WIDTH
    link_top, link_bottom = LANE_TOP + LANE_HEIGHT, UNIT_TOP

    def number_columns(self, count: int, y: float) -> None:
        step = max(count // 8, 1)
        self.labels += [((column + 0.5) * WIDTH / count, y, column) for column in range(0, count, step)]


def _lay_out_sectors(addresses: list[int], size: int, sector_bytes: int) -> tuple[Sectors, dict[int, float], float]:
    """The used bytes of each sector, where each starts, and where the last ends, in sectors' widths."""
    used: Sectors = {}
    for byte in (address + i for address in set(addresses) for i in range(size)):
        used.setdefault(byte // sector_bytes, set()).add(byte)
    starts: dict[int, float] = {}
    end = 0.0
    for sector in sorted(used):
        starts[sector] = end + (GAP if starts and sector - 1 not in used else 0)
        end = starts[sector] + 1
    return used, starts, end


def _draw_cache_lines(picture: Picture, lefts: dict[int, float], width: float, sector_bytes: int) -> None:
    for _, sectors in groupby(lefts, key=lambda sector: sector * sector_bytes // LINE_BYTES):
        own = [lefts[sector] for sector in sectors]
        picture.boxes.append(
            ("cache-line", own[0] + 1, UNIT_TOP + UNIT_HEIGHT + 2, own[-1] + width - own[0] - 2, LINE_BAR)
        )
    picture.height += LINE_BAR + 2


def _draw_sectors(
    picture: Picture, addresses: list[int], size: int, sector_bytes: int, scale: float
) -> dict[int, float]:
    """Gives the x of each address."""
    used, starts, end = _lay_out_sectors(addresses, size, sector_bytes)
    width = WIDTH / max(end, scale)
    starts = {sector: start + max(scale - end, 0) / 2 for sector, start in starts.items()}
    if scale:
        _draw_cache_lines(picture, {sector: width * start for sector, start in starts.items()}, width, sector_bytes)

    def x_of(byte: int) -> float:
        return width * (starts[byte // sector_bytes] + byte % sector_bytes / sector_bytes)

    for sector, own in sorted(used.items()):
        picture.boxes.append(("sector", width * starts[sector], UNIT_TOP, width, UNIT_HEIGHT))
        firsts, lasts = (sorted(byte for byte in own if byte + step not in own) for step in (-1, 1))
        for first, last in zip(firsts, lasts, strict=True):
            picture.boxes.append(
                ("used", x_of(first), UNIT_TOP, width * (last + 1 - first) / sector_bytes, UNIT_HEIGHT)
            )
    picture.caption = (
        f"One request: its lanes above, and below them the {counted(len(used), 'sector')} of {sector_bytes} bytes "
        f"that it moves. It uses the dark bytes, {sum(map(len, used.values()))} of {len(used) * sector_bytes}."
    )
    return {address: x_of(address) + width * min(size / sector_bytes, 1) / 2 for address in addresses}


def _draw_banks(picture: Picture, addresses: list[int], site: Json, banks: int, bank_bytes: int) -> dict[int, float]:
    """Gives the x of each address."""
    span = max(int(site["sample"]["bytes"]) // bank_bytes, 1)
    words = [address // bank_bytes + i for address in addresses for i in range(span)]
    is_atomic = site["access"] == "atomic"
    depths = Counter(word % banks for word in (words if is_atomic else set(words)))
    width, deepest = WIDTH / banks, max(depths.values())
    height = min(UNIT_HEIGHT, TALLEST_STACK / deepest)
    for bank in range(banks):
        picture.boxes.append(("bank", bank * width, UNIT_TOP, width, deepest * height))
        for depth in range(depths[bank]):
            kind = "word" if depth < site["sample"]["ideal_cost"] else "word waiting"
            picture.boxes.append((kind, bank * width, UNIT_TOP + depth * height, width, height))
    picture.height = UNIT_TOP + deepest * height + LANE_TOP + 2
    picture.number_columns(banks, picture.height - 4)
    picture.caption = (
        f"One request: its lanes above, and below them the {banks} banks, each with the "
        f"{'updates' if is_atomic else 'distinct words'} that it must serve, one a pass. "
        f"It takes {counted(site['sample']['cost'], 'pass')}, where {site['sample']['ideal_cost']:g} would do."
    )
    if span > 1:
        picture.caption += (
            " Wide accesses are served some lanes at a time, which can take more passes than a stack has."
        )
    return {address: (address // bank_bytes % banks + 0.5) * width for address in addresses}


def _lanes(site: Json, explanation: Json) -> tuple[list[int | None], list[int]]:
    """Each lane's address, and those of the active ones: none if there is too much to draw."""
    lanes = [None if each is None else int(each) for each in site.get("sample", {}).get("addresses", [])]
    fits = lanes and max(len(lanes), explanation["banks"], site["sample"]["bytes"]) <= MOST_DRAWN
    return lanes, [address for address in lanes if address is not None and fits]


def sectors_across(site: Json, explanation: Json) -> float:
    """The scale at which its picture is just filled."""
    _, addresses = _lanes(site, explanation)
    if not addresses or site["space"] == "shared":
        return 0
    return _lay_out_sectors(addresses, int(site["sample"]["bytes"]), int(explanation["sector_bytes"]))[2]


def picture_of(site: Json, explanation: Json, scale: float = 0) -> Picture | None:
    """Pictures that are compared share a scale, which is the sectors across. They show cache lines too."""
    lanes, addresses = _lanes(site, explanation)
    if not addresses:
        return None
    picture, width, size = Picture(), WIDTH / len(lanes), int(site["sample"]["bytes"])
    picture.number_columns(len(lanes), LANE_TOP - 4)
    if site["space"] == "shared":
        places = _draw_banks(picture, addresses, site, int(explanation["banks"]), int(explanation.get("bank_bytes", 4)))
    else:
        places = _draw_sectors(picture, addresses, size, int(explanation["sector_bytes"]), scale)
    for lane, address in enumerate(lanes):
        picture.boxes.append(("idle" if address is None else "lane", lane * width, LANE_TOP, width, LANE_HEIGHT))
        if address is not None:
            picture.links.append(((lane + 0.5) * width, places[address]))
    return picture

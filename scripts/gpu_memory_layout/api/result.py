"""What a call gives. It holds what the engine wrote, and works out no winner of its own."""

import json
import os
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..destinations import write_if_changed
from ..files import Json
from .arrays import Array
from .errors import UsageError
from .outcome import Outcome, identity

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Case:
    """One variant with one set of `params`. `raw` has all its keys, as docs/formats.md describes them."""

    variant: str
    params: dict[str, Any]
    status: str  # ok, skipped or failed
    reason: str | None
    median_ns: float | None
    ci95_ns: tuple[float, float] | None
    check: str
    largest_error: float | None
    flags: list[str]
    problem: int | None
    rank: int | None
    device: str
    explain: Json | None = field(repr=False)
    raw: Json = field(repr=False)

    @property
    def name(self) -> str:
        return " ".join([self.variant, *(f"{name}={value}" for name, value in self.params.items() if name != "cache")])


@dataclass(frozen=True)
class Best(Case):
    """The fastest right case of one problem on one device. `ties` cannot be told apart from it."""

    median_ns: float
    ties: list[Case] = field(repr=False)
    outputs: dict[str, Array] = field(repr=False, compare=False)


def _case(raw: Json, device: str) -> Case:
    interval = raw["ci95_ns"]
    given: Json = {each.name: raw.get(each.name) for each in fields(Case)}
    return Case(**given | {"ci95_ns": tuple(interval) if interval else None, "device": device, "raw": raw})


class Result:
    """`print` gives the executable's table, with any explanation. After a search on several models of GPU, it holds a
    run for each; `by_device` parts them."""

    def __init__(self, outcomes: list[Outcome]) -> None:
        self._outcomes = outcomes

    @property
    def runs(self) -> list[Json]:
        return [outcome.run for outcome in self._outcomes]

    @cached_property
    def by_device(self) -> dict[str, "Result"]:
        return {outcome.run["device"]["name"]: Result([outcome]) for outcome in self._outcomes}

    @cached_property
    def cases(self) -> list[Case]:
        return [_case(raw, run["device"]["name"]) for run in self.runs for raw in run["cases"]]

    @cached_property
    def bests(self) -> list[Best]:
        """One for each problem, such as each point of `axes`, on each model of GPU."""
        cases = {(case.device, identity(case.raw)): case for case in self.cases}
        bests = []
        for outcome in self._outcomes:
            device = outcome.run["device"]["name"]
            for entry in outcome.run["best"]:
                ties = [cases[device, identity(tie)] for tie in entry["ties"]]
                outputs = outcome.outputs.get(identity(entry), {})
                bests.append(Best(**vars(cases[device, identity(entry)]), ties=ties, outputs=outputs))
        return bests

    @property
    def best(self) -> Best:
        if len(self.bests) == 1:
            return self.bests[0]
        if not self.bests:
            raise UsageError("no case has a time, so none is the best")
        self._only_outcome()
        raise UsageError(f"the cases solve {len(self.bests)} different problems, each with its own best: see `bests`")

    @property
    def outputs(self) -> dict[str, Array]:
        """The best case's, by name."""
        outputs = self._only_outcome().outputs
        return next(iter(outputs.values())) if len(outputs) == 1 else self.best.outputs

    def save(self, path: str | os.PathLike[str]) -> None:
        """As a run, which `gml compare` and `gml report` read."""
        run = self._only_outcome().run
        if any(case["status"] == "ok" and not case["median_ns"] for case in run["cases"]):
            raise UsageError("gml.run measures nothing, so there is no run to save; use gml.measure")
        write_if_changed(Path(path), json.dumps(run, indent=1).encode() + b"\n")

    def to_frame(self) -> "DataFrame":
        """A row for each case, with a column for each of its params. It needs pandas."""
        import pandas

        rows = []
        for case in self.cases:
            low, high = case.ci95_ns or (None, None)
            row = {
                name: value for name, value in vars(case).items() if name not in ("params", "ci95_ns", "explain", "raw")
            }
            row |= {"ci95_low_ns": low, "ci95_high_ns": high, "bytes": case.raw["bytes"], "flops": case.raw["flops"]}
            params = {f"params.{name}" if name in row else name: value for name, value in case.params.items()}
            rows.append({"variant": case.variant, **params, **row})
        return pandas.DataFrame(rows)

    def _only_outcome(self) -> Outcome:
        if len(self._outcomes) > 1:
            raise UsageError(
                f"each model of GPU has its own run and best: choose from `by_device`, {list(self.by_device)}"
            )
        return self._outcomes[0]

    def __repr__(self) -> str:
        return "\n".join(outcome.table.strip("\n") for outcome in self._outcomes)

    def _repr_html_(self) -> str:
        from .notebook import result_html

        return "".join(result_html(part, part._only_outcome()) for part in self.by_device.values())

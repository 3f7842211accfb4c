"""What the portrait and the ranking have in common: which cases may make a headline."""

from collections.abc import Iterable

from ..plot import conditions
from ..runs import Case, Run

WARNED = "its cases have warnings"
NOT_RUN = "its cases were not run"


class NoHeadlineError(Exception):
    """The run cannot support this headline. The message says why."""


def check_run(run: Run) -> None:
    for caveat in ("quick", "validated"):
        if caveat in run.caveats:
            raise NoHeadlineError(f"its run is {caveat}")


def timed(cases: Iterable[Case]) -> list[Case]:
    """At least one, or the reason that there is none."""
    cases = list(cases)
    if found := [case for case in cases if case.time]:
        return found
    raise NoHeadlineError(f"{cases[0].status}: {cases[0].raw.get('reason')}" if cases else NOT_RUN)


def circumstances(run: Run, cases: list[Case]) -> str:
    return conditions(cases) + (f", {' and '.join(run.caveats)} run" if run.caveats else "")

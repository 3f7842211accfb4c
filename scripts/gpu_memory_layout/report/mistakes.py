"""What each of the manifest's `mistakes` costs in one run."""

from dataclasses import dataclass

from ..analyses import TIE
from ..files import Json
from ..plot import keep_only
from ..quantities import format_value
from ..runs import Case, Estimate, Run
from .headlines import NOT_RUN, WARNED, NoHeadlineError, check_run, circumstances, timed


@dataclass
class Mistake:
    experiment: str
    text: str
    advice: str
    cost: float = 0  # how many times as long it takes
    is_measurable: bool = False
    basis: str = ""
    why_missing: str = ""


def _per_item(case: Case) -> Estimate:
    assert case.time
    return case.time.times(1 / (case.items or 1))


def _remedy(wrong: Case, instead: Json, cases: list[Case]) -> Case | None:
    """The fastest case that differs from the wrong one only as `instead` says."""
    remedies = [
        case
        for case in keep_only(cases, {"variant": wrong.variant, **instead})
        if case is not wrong
        and all(value == wrong.params.get(name, value) for name, value in case.params.items() if name not in instead)
    ]
    return min(remedies, key=lambda case: _per_item(case).value, default=None)


def _pair_words(wrong: Case, right: Case) -> str:
    def settings(case: Case) -> list[str]:
        return [case.variant, *(f"{name} = {format_value(name, value)}" for name, value in case.own_axes.items())]

    shared = [each for each in settings(wrong) if each in settings(right)]
    own = (", ".join(each for each in settings(case) if each not in shared) or case.variant for case in (wrong, right))
    return " against ".join(own) + (f"; {', '.join(shared)}" if shared else "")


def _measure(wanted: Json, run: Run, mistake: Mistake) -> None:
    check_run(run)
    cases = run.cases_of(mistake.experiment)
    wrongs, measured = timed(keep_only(cases, wanted["only"])), timed(cases)
    pairs = [(wrong, right) for wrong in wrongs if (right := _remedy(wrong, wanted["instead"], measured))]
    trusted = [pair for pair in pairs if not any(case.has_warning for case in pair)]
    if not trusted:
        raise NoHeadlineError(WARNED if pairs else NOT_RUN)
    wrong, right = max(trusted, key=lambda pair: _per_item(pair[0]).value / _per_item(pair[1]).value)
    slow, fast = _per_item(wrong), _per_item(right)
    mistake.cost = slow.value / fast.value
    mistake.is_measurable = mistake.cost > TIE and min(slow.interval or [slow.value]) > max(
        fast.interval or [fast.value]
    )
    mistake.basis = f"{_pair_words(wrong, right)}; {circumstances(run, [wrong, right])}"


def mistakes_of(entry: Json, run: Run | None) -> list[Mistake]:
    mistakes = []
    for wanted in entry.get("mistakes", []):
        mistake = Mistake(entry["id"], wanted["text"], wanted["advice"])
        try:
            if not run:
                raise NoHeadlineError("not run")
            _measure(wanted, run, mistake)
        except NoHeadlineError as reason:
            mistake.why_missing = str(reason)
        mistakes.append(mistake)
    return mistakes

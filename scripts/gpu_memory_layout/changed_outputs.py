"""The outputs whose bits differ between two runs, and whether anything vouches for the new ones."""

from dataclasses import dataclass

from .runs import Case, Run

BY_A_REFERENCE = ("exact", "tolerance")


@dataclass(frozen=True)
class ChangedOutput:
    case: str
    output: str
    integers: bool
    fails: bool
    why: str


def _digests(case: Case) -> dict[str, tuple[str, bool]]:
    pairs = zip(case.raw.get("outputs") or [], case.raw.get("digests") or [], strict=False)
    return {output["name"]: (digest, bool(output["ordered_integers"])) for output, digest in pairs}


def _check_of(case: Case, name: str) -> str:
    """One output may have a reference where another has none. Older runs tell only the case's check."""
    own = (output.get("check") for output in case.raw.get("outputs") or [] if output["name"] == name)
    return str(next(own, None) or case.raw["check"])


def _was_compared_with(case: Case, other: Case) -> bool:
    """Older runs name no reference: there it is the baseline, at the same values of the axes that both have."""
    if reference := case.raw.get("reference"):
        return bool(reference["variant"] == other.variant and reference["params"] == other.raw["params"])
    return other.is_baseline and all(other.params.get(name, value) == value for name, value in case.params.items())


class OutputComparison:
    def __init__(self, old: Run, new: Run) -> None:
        self._new = new
        self._before = {case.identity: case for case in old.cases if case.time}
        self._same_seed = old.raw["settings"]["seed"] == new.raw["settings"]["seed"]

    def _vouches(self, case: Case, output: str) -> bool:
        """Whether to agree with this case's output is to be right, or to be as before."""
        check, digest = _check_of(case, output), _digests(case).get(output)
        if not case.time or not digest:
            return False
        old = self._before.get(case.identity)
        return check in BY_A_REFERENCE or (old is not None and _digests(old).get(output) == digest)

    def _checked_by(self, case: Case, output: str) -> str | None:
        check = _check_of(case, output)
        if check in BY_A_REFERENCE:
            return "a reference checked it"
        others = self._new.cases_of(case.experiment) if check == "baseline" else []
        witness = next(
            (other for other in others if _was_compared_with(case, other) and self._vouches(other, output)), None
        )
        return f"it agrees with {witness.variant}, which is unchanged or checked" if witness else None

    def _judge(self, old: Case, new: Case, output: str, integers: bool) -> tuple[bool, str]:
        if old.raw.get("repeatable") is False:
            return False, "it was not repeatable"
        checked = self._checked_by(new, output)
        if not checked:
            return True, "no reference checked it" + ("" if self._same_seed else ", and the seeds differ")
        if integers and self._same_seed and new.raw.get("repeatable"):
            return True, "integers leave no room for rounding, so its layout or the answer itself changed"
        return False, checked

    def of(self, new: Case, name: str, counterpart: Case | None) -> list[ChangedOutput]:
        """The counterpart serves if the old run lacks the case itself, as it may lack a search's best."""
        old = self._before.get(new.identity, counterpart)
        if not old or not old.time or not new.time:
            return []
        after, changed = _digests(new), []
        for output, (digest, were_integers) in _digests(old).items():
            now, are_integers = after.get(output, (None, False))
            if now != digest and (self._same_seed or _check_of(new, output) not in BY_A_REFERENCE):
                integers = were_integers and are_integers
                changed.append(ChangedOutput(name, output, integers, *self._judge(old, new, output, integers)))
        return changed

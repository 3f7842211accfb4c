"""What users call."""

import os
import warnings
from typing import TYPE_CHECKING, Any

from .errors import Error, UsageError
from .job import make_job
from .outcome import Outcome, execute
from .progress import shown_progress
from .result import Result
from .worker import OnProgress, Worker

if TYPE_CHECKING:
    from distributed import Client

TIMEOUT_S = 120.0

_worker = Worker()


def _check_timeout(timeout: float | None) -> None:
    if timeout is not None and not timeout > 0:
        raise UsageError(f"timeout: give seconds above 0, or None; not {timeout}")


def _checked(outcomes: list[Outcome], needs_every_case: bool) -> Result:
    """Raises unless the engine finished and some case is right."""
    result = Result(outcomes)
    for warning in dict.fromkeys(warning for each in result.runs for warning in each["warnings"]):
        warnings.warn(warning, stacklevel=3)
    troubles = [outcome.trouble for outcome in outcomes if outcome.trouble]
    failed = [case for case in result.cases if case.status == "failed"]
    any_is_right = any(case.status == "ok" for case in result.cases)
    if any_is_right and not troubles and not (failed and needs_every_case):
        return result
    reasons = [f"{case.name}: {case.reason}" for case in (failed if any_is_right else failed or result.cases)[:1]]
    if not any_is_right and not troubles and len(result.cases) > 1:
        reasons = [f"none of the {len(result.cases)} cases is right; the first, {reasons[0]}"]
    error = Error("\n".join([*troubles, *reasons]) or "no case was run")
    error.result = result
    raise error


def measure(
    shader: str | os.PathLike[str] | None = None,
    *,
    source: str | None = None,
    explain: bool | str = False,
    cluster: "Client | None" = None,
    timeout: float | None = TIMEOUT_S,
    progress: bool | OnProgress = True,
    **keys: Any,
) -> Result:
    """Checks and times a shader, in every configuration of `tune`, and raises Error if no case is right.

    shader: a file; or give GLSL as `source`.
    explain: True, or the GPU to explain for, such as "amd".
    cluster: a Dask client, whose workers share the search.
    timeout: the longest time without progress, in seconds.
    progress: False hides the bar; a function gets the numbers of finished and of all cases.
    keys: a manifest's keys, such as `buffers`, `push` and `tune`; and options, such as `budget` and `device`.
    """
    _check_timeout(timeout)
    job = make_job({"shader": shader, "source": source, "explain": explain, **keys})
    with shown_progress(progress) as on_progress:
        if cluster is None:
            outcomes: list[Outcome] = [execute(_worker, job.arguments, job.forms, timeout, on_progress)]
        else:
            from ..cluster.search import search

            outcomes = search(cluster, _worker, job, timeout, on_progress)
    return _checked(outcomes, needs_every_case=False)


def run(
    shader: str | os.PathLike[str] | None = None,
    *,
    source: str | None = None,
    timeout: float | None = TIMEOUT_S,
    **keys: Any,
) -> Result:
    """Only computes: the result has `outputs`, checked as by `measure`, and no times. Any wrong case raises Error."""
    _check_timeout(timeout)
    job = make_job({"shader": shader, "source": source, **keys})
    job.options["verify_only"] = True
    with shown_progress(True) as on_progress:
        outcome = execute(_worker, job.arguments, job.forms, timeout, on_progress)
    return _checked([outcome], needs_every_case=True)


def close() -> None:
    """Ends the engine's process, which frees the device and its memory. The next call starts another."""
    _worker.close()

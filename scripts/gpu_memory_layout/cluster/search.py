"""A search in shares. Each model of GPU searches all of the space, and measures its leaders again on one device."""

import secrets
from contextlib import closing
from dataclasses import replace
from typing import Any

from ..api.errors import Error, UsageError
from ..api.job import FILE_OPTIONS, Job
from ..api.outcome import Outcome, identity
from ..api.worker import OnProgress, Worker
from ..files import Json
from .pool import Pool
from .remote import Parcel, Task
from .travel import gather_files, list_inputs

# More shares lose less when a worker dies. Under a budget, each starts its search from nothing.
SHARES_OF_A_WORKER = 3
SHARES_UNDER_A_BUDGET = 2


def _pack(worker: Worker, job: Job, timeout: float | None) -> Parcel:
    with worker.turn() as scratch:
        files = gather_files(list_inputs(worker, job.arguments(scratch, with_data=False)), scratch)
    files.note_places(job.manifest)
    options = {name: value for name, value in job.options.items() if name not in ("device", "budget")}
    return Parcel(secrets.token_hex(8), files, timeout, replace(job, options=options))


def _first_tasks(job: Job, model: str, workers: int) -> list[Task]:
    experiment = job.manifest["experiments"][0]
    budget = job.options.get("budget")
    if not any("tune" in level for level in (experiment, *experiment["variants"])):
        return [Task(model, [f"--budget={budget}"] if budget else [], wants_outputs=True)]
    each = SHARES_UNDER_A_BUDGET if budget else SHARES_OF_A_WORKER
    limit = [f"--budget={float(budget) / each}"] if budget else []
    return [Task(model, [f"--share={i + 1}/{each * workers}", *limit]) for i in range(each * workers)]


def _own_cases(shares: list[Outcome]) -> list[Json]:
    return [case for share in shares for case in share.run["cases"] if case.get("stage") != "reference"]


def _leaders(shares: list[Outcome]) -> list[Json]:
    """The cases that each share thought worth measuring afresh."""
    finalists = [case for case in _own_cases(shares) if case.get("stage") == "final" and case["status"] == "ok"]
    return list(
        {identity(case): {key: case[key] for key in ("experiment", "variant", "params")} for case in finalists}.values()
    )


def _joined(final: Outcome | None, shares: list[Outcome], trouble: str) -> Outcome:
    """The final run, and after its cases the rest, unranked: their times may be another device's."""
    base = final or Outcome({**shares[0].run, "cases": [], "best": [], "problems": [], "tuning": []})
    cases = {identity(case): case for case in base.run["cases"]}
    finalists = len(cases)
    for case in _own_cases(shares):
        unranked = {key: value for key, value in case.items() if key not in ("rank", "problem", "speedup_over")}
        cases.setdefault(identity(case), {**unranked, "stage": "screened", "speedup": None, "baseline": False})
    run = {**base.run, "cases": list(cases.values())}
    runs = [base.run, *(share.run for share in shares)]
    run["experiments"] = next((each["experiments"] for each in runs if each["experiments"]), [])
    run["shared_device"] = any(each["shared_device"] for each in runs)
    if trouble:
        run |= {"complete": False, "unfinished": [entry["id"] for entry in run["experiments"]]}
    if shares:
        run["tuning"] = [{**entry, "tried": len(cases)} for entry in run["tuning"]]
    others = [case["status"] for case in run["cases"][finalists:]]
    note = f"\nThe cluster tried {len(others)} more cases, of which {others.count('failed')} failed.\n"
    return Outcome(run, base.table + (note if others else ""), base.outputs, trouble)


def search(client: Any, worker: Worker, job: Job, timeout: float | None, on_progress: OnProgress) -> list[Outcome]:
    """`worker` only lists the files, so this machine needs no GPU."""
    for name in job.options.keys() & FILE_OPTIONS:
        raise UsageError(f"{name}: workers write no files here; use the result's `save` and `best`")
    pool = Pool(client, _pack(worker, job, timeout), str(job.options["device"]) if "device" in job.options else None)
    first = {model: _first_tasks(job, model, workers) for model, workers in pool.models.items()}
    left = {model: len(tasks) for model, tasks in first.items()}
    shares: dict[str, list[Outcome]] = {model: [] for model in first}
    finals: dict[str, Outcome] = {}
    troubles: dict[str, str] = {}
    pool.waiting += [task for tasks in first.values() for task in tasks]
    done, total = 0, len(pool.waiting) + sum(not tasks[0].wants_outputs for tasks in first.values())
    with closing(pool.outcomes(lambda: on_progress(done, total))) as outcomes:
        for task, outcome in outcomes:
            if isinstance(outcome, UsageError):
                raise outcome
            if trouble := str(outcome) if isinstance(outcome, Error) else outcome.trouble:
                troubles.setdefault(task.model, f"{task.model}: {trouble}")
            if isinstance(outcome, Outcome) and task.wants_outputs:
                finals[task.model] = outcome
            elif isinstance(outcome, Outcome):
                shares[task.model].append(outcome)
            done += 1
            left[task.model] -= 1
            if not left[task.model] and (leaders := _leaders(shares[task.model])):
                pool.waiting.append(Task(task.model, configurations=leaders, wants_outputs=True))
    with_cases = [model for model in first if model in finals or shares[model]]
    joined = [_joined(finals.get(model), shares[model], troubles.pop(model, "")) for model in with_cases]
    if not joined:
        raise Error("\n".join(troubles.values()))
    joined[0].trouble = "\n".join(filter(None, [joined[0].trouble, *troubles.values()]))
    return joined

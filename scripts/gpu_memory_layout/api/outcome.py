"""Takes a command line through a worker."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from ..files import Json
from .arrays import Array, read_array
from .buffers import Form, restore_outputs
from .errors import Error, UsageError
from .scratch import Scratch
from .worker import OnProgress, Worker

BAD_INPUT, NO_DEVICE = 2, 3  # exit statuses


def identity(case: Json) -> str:
    return json.dumps([case["variant"], case["params"]], sort_keys=True)


@dataclass
class Outcome:
    """One run, as the engine gave it."""

    run: Json
    table: str = ""
    outputs: dict[str, dict[str, Array]] = field(default_factory=dict)  # by the identity of each best case
    trouble: str = ""  # what went wrong, apart from the cases' own reasons


def execute(
    worker: Worker,
    prepare: Callable[[Scratch], list[str]],
    forms: dict[str, Form] | None,
    timeout: float | None,
    on_progress: OnProgress,
) -> Outcome:
    """`prepare` writes the files, and gives the command line. Without `forms`, no outputs come back."""
    wants_outputs = forms is not None
    with worker.turn() as scratch:
        arguments = prepare(scratch)
        path, file = scratch.data_file(".bin")
        reply = worker.command(arguments, timeout, on_progress, outputs=str(path) if wants_outputs else None)
        run = reply.message.get("run")
        if reply.status == NO_DEVICE or (run and not run["complete"]):
            worker.close()  # a driver that has lost its device may not give this process another
        if not run:
            raise (UsageError if reply.status == BAD_INPUT else Error)(reply.complaint)
        index = reply.message.get("outputs", [])
        fields = {identity(best): {each["name"]: read_array(file, each) for each in best["fields"]} for best in index}
    outputs = {key: restore_outputs(each, forms or {}) for key, each in fields.items()}
    statuses = {case["status"] for case in run["cases"]}
    cases_explain_it = not reply.status or "failed" in statuses or "ok" not in statuses
    is_whole = run["complete"] and cases_explain_it and ("outputs" in reply.message or not wants_outputs)
    return Outcome(run, reply.printed, outputs, "" if is_whole else reply.complaint)

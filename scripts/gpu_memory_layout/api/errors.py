from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .result import Result


class Error(Exception):
    """No case was right, or the engine could not finish. `result` holds the cases that ended, if there were any."""

    result: "Result | None" = None


class UsageError(Error, ValueError):
    """The arguments of a call cannot be used."""


class Timeout(Error, TimeoutError):
    """The engine made no progress for `timeout` seconds, and was ended."""

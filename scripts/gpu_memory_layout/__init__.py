"""Checks, measures, explains and tunes Vulkan compute shaders. docs/python.md describes the API.

The package also holds the commands behind `gml`. Some of them run without numpy, so the API is imported on first use.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api.buffers import buffer, output
    from .api.calls import close, measure, run
    from .api.errors import Error, Timeout, UsageError
    from .api.result import Best, Case, Result

_MODULES = {
    "buffers": ("buffer", "output"),
    "calls": ("close", "measure", "run"),
    "errors": ("Error", "Timeout", "UsageError"),
    "result": ("Best", "Case", "Result"),
}
__all__ = ["Best", "Case", "Error", "Result", "Timeout", "UsageError", "buffer", "close", "measure", "output", "run"]

if not TYPE_CHECKING:  # or a type checker would let any misspelt name pass

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.api.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__

"""Describes numpy's arrays as a manifest's buffers, and gives outputs the form that their arrays had."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..files import Json
from .arrays import Array
from .errors import UsageError

_KEYS_WITH_ARRAYS = ("like", "init", "expect")


def buffer(init: ArrayLike | Json | None = None, **keys: Any) -> Json:
    """An input with more keys of a manifest's buffer, as in `buffer(pixels, format="rgba8")`."""
    return keys if init is None else {"init": init, **keys}


def output(
    like: ArrayLike | None = None,
    *,
    init: ArrayLike | Json | None = None,
    expect: ArrayLike | Callable[..., ArrayLike] | Json | None = None,
    **keys: Any,
) -> Json:
    """A buffer that the shader writes. It has the dtype and shape of `like`, `init` or `expect`.

    With `init` it is updated in place. `expect` may be a function, whose parameters name inputs or push values.
    The other keywords are the keys of a manifest's buffer, such as `atol` or `unordered`.
    """
    given = {"like": like, "init": init, "expect": expect}
    return {"output": True, **{key: value for key, value in given.items() if value is not None}, **keys}


@dataclass(frozen=True)
class Form:
    dtype: np.dtype[Any]
    shape: tuple[int, ...]


def _is_array(value: object) -> bool:
    return hasattr(value, "__array__") and not isinstance(value, np.generic)


def _entries(buffers: Any) -> list[Json]:
    if isinstance(buffers, list | tuple) and all(isinstance(each, Mapping) and "name" in each for each in buffers):
        return [dict(each) for each in buffers]
    if not isinstance(buffers, Mapping):
        raise UsageError("buffers: give a dict of arrays by name, or a list of a manifest's entries")
    for name, value in buffers.items():
        if not _is_array(value) and not isinstance(value, Mapping):
            raise UsageError(f"buffer {name}: give a numpy array or gml.output(...), not {type(value).__name__}")
    return [{**({"init": value} if _is_array(value) else value), "name": name} for name, value in buffers.items()]


def _read_only(value: ArrayLike) -> Array:
    view = np.asarray(value).view()
    view.flags.writeable = False
    return view


def _call_expect(name: str, function: Callable[..., Any], inputs: Json) -> Any:
    arguments: Json = {}
    positional = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind == parameter.VAR_KEYWORD:
            arguments = {**inputs, **arguments}
        elif parameter.name in inputs and parameter.kind == parameter.POSITIONAL_ONLY:
            positional.append(inputs[parameter.name])
        elif parameter.name in inputs:
            arguments[parameter.name] = inputs[parameter.name]
        elif parameter.default is parameter.empty:
            known = ", ".join(inputs) or "none"
            raise UsageError(f"buffer {name}: expect takes '{parameter.name}', which is no input; they are: {known}")
    return function(*positional, **arguments)


def _scalar_type(what: str, dtype: np.dtype[Any]) -> str:
    if dtype.kind not in "iuf" or dtype.itemsize > 8:
        raise UsageError(f"{what}: no shader has the dtype {dtype}; use integers or floats of up to 64 bits")
    return f"{dtype.kind}{8 * dtype.itemsize}"


def _field_type(what: str, dtype: np.dtype[Any]) -> str:
    if dtype.shape not in ((), (1,), (2,), (3,), (4,)):
        raise UsageError(f"{what}: it has the shape {dtype.shape}, but a field is a number or a vector of 2 to 4")
    return _scalar_type(what, dtype.base) + (f"x{dtype.shape[0]}" if dtype.shape > (1,) else "")


def _types(name: str, dtype: np.dtype[Any]) -> str | dict[str, str]:
    """What counts of a dtype: neither its byte order nor its padding."""
    if not dtype.names:
        return _scalar_type(f"buffer {name}", dtype)
    return {field: _field_type(f"buffer {name}, field {field}", dtype[field]) for field in dtype.names}


def _check_alike(entry: Json, arrays: dict[str, Array]) -> None:
    name = entry["name"]
    (first_key, first), *others = arrays.items()
    if not first.size:
        raise UsageError(f"buffer {name}: {first_key} is empty, with the shape {first.shape}")
    for key, array in others:
        if _types(name, array.dtype) != _types(name, first.dtype):
            raise UsageError(f"buffer {name}: {key} has the dtype {array.dtype}, but {first_key} has {first.dtype}")
        may_be_shorter = key == "expect" and "valid_up_to" in entry
        if array.shape != first.shape and not may_be_shorter and not array.size == first.size == 1:
            raise UsageError(f"buffer {name}: {key} has the shape {array.shape}, but {first_key} has {first.shape}")


def _without_last_side(entry: Json, shape: tuple[int, ...], components: int, key: str) -> tuple[int, ...]:
    if components > 1 and shape[-1:] != (components,):
        raise UsageError(f"buffer {entry['name']}: the shape {shape} does not end in the {components} of {entry[key]}")
    return shape[:-1] if components > 1 else shape


def _size_keys(entry: Json, array: Array) -> Json:
    if "format" in entry:
        channels = len(set(str(entry["format"]).lower().split("_s")[0]) & set("rgba"))
        sides = _without_last_side(entry, array.shape, channels, "format")["layers" in entry :]
        return {} if "count" in entry else {"extent": sides[::-1]}
    types = _types(entry["name"], array.dtype)
    if isinstance(types, dict):
        return {"count": array.size}
    vector = re.search(r"(?<=[a-zA-Z])[2-4]$", str(entry.get("type", "")))
    sides = _without_last_side(entry, array.shape, int(vector[0]) if vector else 1, "type")
    return {"type": types, "count": int(np.prod(sides))}


def _as_records(entry: Json, arrays: dict[str, Array], types: dict[str, str]) -> list[Json]:
    """`fields` may give some of them more keys, by name."""
    given = entry.get("fields", {})
    more = given if isinstance(given, Mapping) else {each.get("name"): each for each in given}
    for field in more.keys() - types.keys():
        raise UsageError(f"buffer {entry['name']}: it has no field '{field}'; they are: {', '.join(types)}")
    return [
        {
            "name": field,
            "type": kind,
            **{key: {"file": each[field]} for key, each in arrays.items()},
            **more.get(field, {}),
        }
        for field, kind in types.items()
    ]


def _describe(entry: Json, inputs: Json) -> tuple[Json, Form | None]:
    if callable(entry.get("expect")):
        entry["expect"] = np.asarray(_call_expect(entry["name"], entry["expect"], inputs))
    arrays = {
        key: np.asarray(entry.pop(key))
        for key in _KEYS_WITH_ARRAYS
        if key in entry and (_is_array(entry[key]) or (key != "init" and not isinstance(entry[key], Mapping)))
    }
    if not arrays:
        return entry, None
    _check_alike(entry, arrays)
    first = next(iter(arrays.values()))
    arrays.pop("like", None)
    types = _types(entry["name"], first.dtype)
    if isinstance(types, dict):
        data: Json = {"fields": _as_records(entry, arrays, types)}
    else:
        data = {key: {"file": array} for key, array in arrays.items()}
    return {**_size_keys(entry, first), **entry, **data}, Form(first.dtype, first.shape)


def describe_buffers(buffers: Any, inputs: Json, forms: dict[str, Form]) -> list[Json]:
    """A manifest's `buffers`, with arrays in place of their files' names. It adds to `inputs` and `forms`."""
    entries = _entries(buffers)
    inputs.update({entry["name"]: _read_only(entry["init"]) for entry in entries if _is_array(entry.get("init"))})
    described = [_describe(entry, inputs) for entry in entries]
    forms.update({entry["name"]: form for entry, form in described if form})
    return [entry for entry, _ in described]


def restore_outputs(fields: dict[str, Array], forms: dict[str, Form]) -> dict[str, Array]:
    """From the engine's arrays, one to a field. An output that was given without an array stays as it is."""
    outputs = dict(fields)
    for name, form in forms.items():
        parts = {field: outputs.pop(f"{name}.{field}", None) for field in form.dtype.names or ()}
        if found := {field: part for field, part in parts.items() if part is not None}:
            outputs[name] = np.zeros(len(next(iter(found.values()))), form.dtype)
            for field, part in found.items():
                outputs[name][field] = part.reshape(outputs[name][field].shape)
        if name in outputs:
            array = outputs[name] if found else outputs[name].astype(form.dtype, copy=False)
            outputs[name] = array.reshape(form.shape) if array.size == np.prod(form.shape) else array
    return outputs

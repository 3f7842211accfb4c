"""Reads JSON as the schemas under config/ define it, so that no other module meets a missing key or a wrong type.

What can mean only one thing is put right: a key or a word in another letter case, a number or a truth value in
quotes, a backslash in a path. It needs only the standard library, as does compare_runs.py.
"""

import difflib
import re
import sys
from functools import cache
from typing import Any

from .files import DATA, Json, read_json

MOST_LEVELS = 100
# Of times and amounts: beyond any measurement, and such that no rate or ratio of them overflows.
SMALLEST, LARGEST = 1e-60, 1e60
_TYPES = {dict: "object", list: "array", str: "string", int: "number", float: "number", bool: "boolean"}


class SchemaError(ValueError):
    def __init__(self, cause: str) -> None:
        self.cause = cause
        self.place = ""

    def __str__(self) -> str:
        return f"{self.place.removeprefix('.') or 'top level'}: {self.cause}"


@cache
def load_schema(name: str) -> Json:
    schema: Json = read_json(DATA / "config" / f"{name}.schema.json")
    return schema


def number_in(text: str) -> float | None:
    if not re.fullmatch(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", text):
        return None
    return int(number) if (number := float(text)).is_integer() else number


def _spelled_as_in(known: Any, word: str) -> str:
    return next((each for each in known if isinstance(each, str) and each.lower() == word.strip().lower()), word)


def _typed(value: Any, wanted: str | list[str]) -> Any:
    found = _TYPES.get(type(value), "null")
    if found in wanted:
        return value
    if found == "string" and "boolean" in wanted and value.strip().lower() in ("true", "false"):
        return value.strip().lower() == "true"
    number = number_in(value) if found == "string" else value if found == "number" else None
    if number is not None and ("number" in wanted or ("integer" in wanted and number % 1 == 0)):
        return number
    shown = repr(value) if found in ("string", "number") else found
    raise SchemaError(f"expected {wanted if isinstance(wanted, str) else ' or '.join(wanted)}, found {shown:.40}")


def _number(number: float, rule: Json) -> float:
    is_amount = "minimum" in rule or "exclusiveMinimum" in rule
    if not abs(number) <= (LARGEST if is_amount else sys.float_info.max) or (is_amount and 0 < number < SMALLEST):
        raise SchemaError(f"the number {number!s:.40} is out of range")
    if number < rule.get("minimum", number):
        raise SchemaError(f"must be at least {rule['minimum']}, not {number}")
    if "exclusiveMinimum" in rule and number <= rule["exclusiveMinimum"]:
        raise SchemaError(f"must be more than {rule['exclusiveMinimum']}, not {number}")
    return number


def _whole_characters(text: str) -> str:
    """JSON can hold half of a surrogate pair, which no file or font takes."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _text(text: str, rule: Json) -> str:
    if len(text) < rule.get("minLength", 0):
        raise SchemaError("must not be empty")
    if "pattern" in rule and not re.search(rule["pattern"], text):
        raise SchemaError(f"{text!r:.40} does not have the form {rule['pattern']}")
    return _whole_characters(text.replace("\\", "/") if rule.get("format") == "path" else text)


class Reader:
    def __init__(self, schema: str, keeps_unknown_keys: bool = False) -> None:
        self._schema = load_schema(schema)
        self._keeps_unknown_keys = keeps_unknown_keys

    def read(self, value: Any, rule: Json | None = None, level: int = 0) -> Any:
        """The value as the schema spells it. The rule defaults to the whole schema."""
        rule = self._schema if rule is None else rule
        if "$ref" in rule:
            rule = self._schema["$defs"][rule["$ref"].rpartition("/")[2]]
        if "type" in rule:
            value = _typed(value, rule["type"])
        if "enum" in rule and value not in rule["enum"]:
            value = _spelled_as_in(rule["enum"], str(value))
            if value not in rule["enum"]:
                raise SchemaError(f"must be {' or '.join(filter(None, rule['enum']))}, not {value!r:.40}")
        if isinstance(value, str):
            return _text(value, rule)
        if isinstance(value, dict | list):
            if level > MOST_LEVELS:
                raise SchemaError(f"it is nested deeper than the limit of {MOST_LEVELS} levels")
            return self._object(value, rule, level) if isinstance(value, dict) else self._array(value, rule, level)
        return value if value is None else _number(value, rule)

    def _member(self, step: str | int, value: Any, rule: Json, level: int) -> Any:
        try:
            return self.read(value, rule, level + 1)
        except SchemaError as error:
            error.place = ((f".{step}" if isinstance(step, str) else f"[{step}]") + error.place)[:120]
            raise

    def _array(self, items: list[Any], rule: Json, level: int) -> list[Any]:
        if len(items) < rule.get("minItems", 0):
            raise SchemaError(f"needs at least {rule['minItems']} item(s)")
        if len(items) > rule.get("maxItems", len(items)):
            raise SchemaError(f"takes at most {rule['maxItems']} items")
        inner = rule.get("items", {})
        return [self._member(index, item, inner, level) for index, item in enumerate(items)]

    def _object(self, members: Json, rule: Json, level: int) -> Json:
        known, others = rule.get("properties", {}), rule.get("additionalProperties", {})
        found = {}
        for typed, value in members.items():
            # Where there may be keys of the user's, such as axes, their case matters.
            key = typed if typed in known or others else _spelled_as_in(known, typed)
            if key in found:
                raise SchemaError(f"the key '{key}' is given twice")
            if others is False and key not in known and not self._keeps_unknown_keys:
                raise SchemaError(f"unknown key '{key}'{hint(key, list(known))}")
            found[_whole_characters(key)] = self._member(key, value, known.get(key, others or {}), level)
        for key in rule.get("required", ()):
            if key not in found:
                raise SchemaError(f"the key '{key}' is missing")
        return found


def hint(typed: str, known: list[str]) -> str:
    return "".join(f"; did you mean '{name}'?" for name in difflib.get_close_matches(typed, known, 1, 0))

"""The JSON form of a rule set. Only ``rules`` is required, so a file can be typed by hand."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from musicrules.errors import MusicRulesError, ReadError
from musicrules.learn.core.conditions import COMPARISONS, Condition, Conjunction, as_text

FORMAT = 1
_OP_SPELLINGS = {"==": "=", "≠": "!=", "≤": "<=", "≥": ">="}
_COUNTS = ("tp", "positives", "fp", "negatives")
_SET_FIELDS = (
    "ordered",
    "default",
    "summary",
    "definitions",
    "meanings",
    "thresholds",
    "settings",
    "rendering",
)
_NUMBER = (int, float)
_KIND_NAMES = {dict: "an object", list: "a list", str: "text", bool: "true or false"}


class Entry(NamedTuple):
    """One rule of a file. ``counts`` is empty for a rule that somebody typed."""

    target: str
    conditions: Conjunction
    counts: Mapping[str, int]
    figures: Mapping[str, Any]


def write(entries: Sequence[Entry], fields: Mapping[str, Any]) -> str:
    """Write one line a rule, and one for each field of the set that is not empty."""
    rules = ",\n".join(f"    {_dump(_written(entry))}" for entry in entries)
    summary = {target: _defined(figures) for target, figures in fields["summary"].items()}
    fields = {**fields, "summary": summary}
    lines = [f'"format": {FORMAT}', f'"rules": [\n{rules}\n  ]']
    lines += [f'"{key}": {_dump(fields[key])}' for key in _SET_FIELDS if fields[key]]
    return "{\n  " + ",\n  ".join(lines) + "\n}\n"


def _dump(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, default=_plain)


def _plain(value: Any) -> Any:
    return dict(value) if isinstance(value, Mapping) else value.tolist()


def _defined(figures: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value if isinstance(value, str) or math.isfinite(value) else None
        for name, value in figures.items()
    }


def _written(entry: Entry) -> dict[str, Any]:
    rule = {"class": entry.target, "conditions": [test._asdict() for test in entry.conditions]}
    optional = {"counts": entry.counts, "figures": _defined(entry.figures)}
    return rule | {key: value for key, value in optional.items() if value}


def read(text: str, name: str) -> tuple[list[Entry], dict[str, Any]]:
    """Give a file's rules and the other fields of its set, or a ReadError that names the place."""
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise ReadError(
            name, f"not a JSON rule file ({error.msg})", f"line {error.lineno}"
        ) from None
    except (RecursionError, ValueError):
        raise ReadError(name, "not a rule file: nested too deeply, or a huge number") from None
    place = ""
    try:
        version = _field(document, "format", _NUMBER, FORMAT)
        if version > FORMAT:
            raise MusicRulesError(f"format {version} needs a later release of musicrules")
        rules = []
        for number, entry in enumerate(_field(document, "rules", list), 1):
            place = f"rule {number}"
            rules.append(_read_rule(entry))
        place = ""
        return rules, _read_set(document)
    except (MusicRulesError, OverflowError) as error:
        raise ReadError(name, str(error), place) from None


def _field(entry: Any, key: str, kind: Any, default: Any = ...) -> Any:
    if not isinstance(entry, dict):
        raise MusicRulesError(f'expected an object with "{key}"')
    value = entry.get(key)
    if value is None:
        if default is ...:
            raise MusicRulesError(f'"{key}" is missing')
        return default
    if not isinstance(value, kind) or (isinstance(value, _NUMBER) and not math.isfinite(value)):
        wanted = _KIND_NAMES.get(kind, "a number" if kind == _NUMBER else "text or a number")
        raise MusicRulesError(f'"{key}" must be {wanted}')
    return value


def _mapping(entry: Any, key: str, kind: Any, default: Any = ...) -> dict[str, Any]:
    values = _field(entry, key, dict, {})
    return {name: _field(values, name, kind, default) for name in values}


def _read_condition(entry: Any) -> Condition:
    attribute, op = _field(entry, "attribute", str), _field(entry, "op", str).strip()
    op = _OP_SPELLINGS.get(op, op)
    if op not in COMPARISONS:
        raise MusicRulesError(f'"op" is {op!r}, but must be one of {", ".join(COMPARISONS)}')
    value = _field(entry, "value", (str, *_NUMBER))
    return Condition(attribute, op, as_text(value) if isinstance(value, bool) else value)


def _read_rule(entry: Any) -> Entry:
    target = as_text(_field(entry, "class", (str, *_NUMBER)))
    conditions = tuple(_read_condition(test) for test in _field(entry, "conditions", list))
    counted = _field(entry, "counts", dict, None)
    counts = {key: _field(counted, key, _NUMBER) for key in _COUNTS} if counted else {}
    stored = _field(entry, "figures", dict, {})
    figures = {
        name: _field(stored, name, str if name == "verdict" else _NUMBER, math.nan)
        for name in stored
    }
    return Entry(target, conditions, counts, figures)


def _read_set(document: dict[str, Any]) -> dict[str, Any]:
    summary = _field(document, "summary", dict, {})
    return {
        "meanings": _mapping(document, "meanings", str),
        "definitions": _mapping(document, "definitions", str),
        "thresholds": _mapping(document, "thresholds", _NUMBER),
        "ordered": _field(document, "ordered", bool, False),
        "default": _field(document, "default", str, None),
        "summary": {target: _mapping(summary, target, _NUMBER, math.nan) for target in summary},
        "settings": _field(document, "settings", dict, {}),
        "rendering": _field(document, "rendering", dict, {}),
    }

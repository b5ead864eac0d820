"""The JSON form of a rule set. Only ``rules`` is required, so a file can be typed by hand.

Format 2 adds rules with amounts and their ``measures``. A file of format 1 is read as it stands.
"""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from musicrules.errors import MusicRulesError, ReadError
from musicrules.learn.core.amounts import Grading, Measure
from musicrules.learn.data.conditions import (
    COMPARISONS,
    OP_SPELLINGS,
    Condition,
    Conjunction,
    as_text,
)
from musicrules.tables.scales import Scale

FORMAT = 2
_COUNTS = ("tp", "positives", "fp", "negatives")
_SET_FIELDS = (
    "ordered",
    "default",
    "summary",
    "measures",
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
    amount: float | None = None
    grading: Grading | None = None
    kind: str | None = None
    group: str | None = None


def write(entries: Sequence[Entry], fields: Mapping[str, Any]) -> str:
    """Write one line a rule, and one for each field of the set that is not empty."""
    rules = ",\n".join(f"    {_dump(_written(entry))}" for entry in entries)
    summary = {target: _defined(figures) for target, figures in fields["summary"].items()}
    fields = {
        **fields,
        "summary": summary,
        "measures": [*map(_written_measure, fields["measures"])],
    }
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
    rule: dict[str, Any] = {"class" if entry.amount is None else "measure": entry.target}
    rule["conditions"] = [test._asdict() for test in entry.conditions]
    if entry.amount is not None:
        rule["amount"] = entry.amount
    if entry.grading:
        rule |= _stated(entry.grading._asdict())
    optional: dict[str, Any] = {"kind": entry.kind, "group": entry.group, "counts": entry.counts}
    optional["figures"] = _defined(entry.figures)
    return rule | {key: value for key, value in optional.items() if value}


def _written_measure(measure: Measure) -> dict[str, Any]:
    head = {"measure": measure.name, "kind": measure.kind, "baseline": measure.baseline}
    words = {"meaning": measure.meaning or None, "figures": _defined(measure.figures) or None}
    return _stated(head | vars(measure.scale) | words)


def _stated(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None and value is not False}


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
    op = OP_SPELLINGS.get(op, op)
    if op not in COMPARISONS:
        raise MusicRulesError(f'"op" is {op!r}, but must be one of {", ".join(COMPARISONS)}')
    value = _field(entry, "value", (str, *_NUMBER))
    return Condition(attribute, op, as_text(value) if isinstance(value, bool) else value)


def _read_rule(entry: Any) -> Entry:
    measure = _field(entry, "measure", str, None) if isinstance(entry, dict) else None
    target = measure or as_text(_field(entry, "class", (str, *_NUMBER)))
    conditions = tuple(_read_condition(test) for test in _field(entry, "conditions", list))
    counted = _field(entry, "counts", dict, None)
    counts = {key: _field(counted, key, _NUMBER) for key in _COUNTS} if counted else {}
    stored = _field(entry, "figures", dict, {})
    figures = {
        name: _field(stored, name, str if name == "verdict" else _NUMBER, math.nan)
        for name in stored
    }
    kind = _field(entry, "kind", str, None)
    if not measure:
        return Entry(target, conditions, counts, figures, kind=kind)
    amount = _field(entry, "amount", _NUMBER)
    group = _field(entry, "group", str, None)
    if group and [(test.op, as_text(test.value)) for test in conditions[:1]] != [("=", group)]:
        raise MusicRulesError(f'the first condition must pick the rows of the "group" {group}')
    return Entry(target, conditions, {}, figures, amount, _read_grading(entry), kind, group)


def _read_grading(entry: dict[str, Any]) -> Grading | None:
    if (per := _field(entry, "per", str, None)) is None:
        return None
    doubling = _field(entry, "doubling", bool, False)
    origin = _field(entry, "origin", _NUMBER, int(doubling))
    if doubling and origin <= 0:
        raise MusicRulesError('"origin" must be above 0, to count doublings from it')
    return Grading(per, origin, *_read_limits(entry), doubling)


def _read_limits(entry: dict[str, Any]) -> tuple[float | None, float | None]:
    low, high = (_field(entry, key, _NUMBER, None) for key in ("low", "high"))
    if low is not None and high is not None and low > high:
        raise MusicRulesError('"low" is above "high"')
    return low, high


def _read_measure(entry: Any) -> Measure:
    name, ratio = _field(entry, "measure", str), _field(entry, "ratio", bool, False)
    scale = Scale(ratio, *_read_limits(entry), _field(entry, "neutral", _NUMBER, int(ratio)))
    baseline = _field(entry, "baseline", _NUMBER, scale.neutral)
    if ratio and baseline <= 0:
        raise MusicRulesError(f'the "baseline" of {name} must be above 0, since it is a ratio')
    words = _field(entry, "meaning", str, ""), _mapping(entry, "figures", _NUMBER, math.nan)
    return Measure(name, _field(entry, "kind", str, None), baseline, scale, *words)


def _read_set(document: dict[str, Any]) -> dict[str, Any]:
    summary = _field(document, "summary", dict, {})
    return {
        "meanings": _mapping(document, "meanings", str),
        "definitions": _mapping(document, "definitions", str),
        "thresholds": _mapping(document, "thresholds", _NUMBER),
        "ordered": _field(document, "ordered", bool, False),
        "default": _field(document, "default", str, None),
        "summary": {target: _mapping(summary, target, _NUMBER, math.nan) for target in summary},
        "measures": [*map(_read_measure, _field(document, "measures", list, []))],
        "settings": _field(document, "settings", dict, {}),
        "rendering": _field(document, "rendering", dict, {}),
    }

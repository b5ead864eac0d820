"""The JSON form of a rule set. Only ``rules`` is required, so a file can be typed by hand."""

import json
import math
from collections.abc import Mapping
from typing import Any

from musicrules.errors import MusicRulesError, ReadError
from musicrules.learn.core.conditions import COMPARISONS, Condition, as_text
from musicrules.learn.core.rules import Counts, Rule, RuleSet

FORMAT = 1
_OP_SPELLINGS = {"==": "=", "≠": "!=", "≤": "<=", "≥": ">="}
_NUMBER = (int, float)
_KIND_NAMES = {dict: "an object", list: "a list", str: "text", bool: "true or false"}


def rules_to_json(rules: RuleSet) -> str:
    """Write a rule set with one line a rule and one for each other field."""
    entries = ",\n".join(f"    {_dump(_rule_entry(rule))}" for rule in rules)
    others = {
        "ordered": rules.ordered,
        "default": rules.default,
        "summary": {target: _defined(figures) for target, figures in rules.summary.items()},
        "meanings": dict(rules.meanings),
        "thresholds": dict(rules.thresholds),
        "settings": dict(rules.settings),
        "rendering": dict(rules.rendering),
    }
    fields = [f'"format": {FORMAT}', f'"rules": [\n{entries}\n  ]']
    fields += [f'"{key}": {_dump(value)}' for key, value in others.items() if value]
    return "{\n  " + ",\n  ".join(fields) + "\n}\n"


def _dump(value: Any) -> str:
    return json.dumps(
        value, ensure_ascii=False, allow_nan=False, default=lambda array: array.tolist()
    )


def _defined(figures: Mapping[str, float]) -> dict[str, float | None]:
    return {name: value if math.isfinite(value) else None for name, value in figures.items()}


def _rule_entry(rule: Rule) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "class": rule.target,
        "conditions": [condition._asdict() for condition in rule.conditions],
    }
    if rule.counts:
        entry["counts"] = rule.counts._asdict()
    if rule.figures:
        entry["figures"] = _defined(rule.figures)
    return entry


def rules_from_json(text: str, name: str = "rules") -> RuleSet:
    """Read a rule set, raising a ReadError that names the file and the rule at fault.

    Examples
    --------
    >>> test = '{"attribute": "metr_strength", "op": "<=", "value": 1}'
    >>> print(rules_from_json('{"rules": [{"class": "slow", "conditions": [%s]}]}' % test)[0])
    metr_strength <= 1 => slow
    """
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
        return _read_set(document, rules)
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


def _read_rule(entry: Any) -> Rule:
    target = as_text(_field(entry, "class", (str, *_NUMBER)))
    conditions = tuple(_read_condition(test) for test in _field(entry, "conditions", list))
    counted = _field(entry, "counts", dict, None)
    counts = Counts(*(_field(counted, key, _NUMBER) for key in Counts._fields)) if counted else None
    return Rule(target, conditions, counts, _mapping(entry, "figures", _NUMBER, math.nan))


def _read_set(document: dict[str, Any], rules: list[Rule]) -> RuleSet:
    summary = _field(document, "summary", dict, {})
    return RuleSet(
        rules,
        meanings=_mapping(document, "meanings", str),
        thresholds=_mapping(document, "thresholds", _NUMBER),
        ordered=_field(document, "ordered", bool, False),
        default=_field(document, "default", str, None),
        summary={target: _mapping(summary, target, _NUMBER, math.nan) for target in summary},
        settings=_field(document, "settings", dict, {}),
        rendering=_field(document, "rendering", dict, {}),
    )

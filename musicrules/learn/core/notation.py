"""Read a rule that somebody typed as it is printed: ``a = x & b <= 1 => class``."""

import math
import os
import re
from contextlib import suppress
from fractions import Fraction

from musicrules.errors import MusicRulesError
from musicrules.learn.core.amounts import Grading
from musicrules.learn.core.rules import Rule
from musicrules.learn.data.conditions import OP_SPELLINGS, Condition, Conjunction, as_text

MAX_LENGTH = 2000
_ARROW = re.compile("=>|⇒|→|->")
_TEST = re.compile("([^<>=!≤≥≠]+)(<=|>=|!=|==|[<>=≤≥≠])([^<>=≤≥≠]+)")
# As printed, a comparison has spaces around it, so names and values may hold signs: age = <18.
_PRINTED_TEST = re.compile(" (<=|>=|!=|[<>=]) ")
_PRINTED_ARROW = re.compile(" => ")
_AMOUNT = re.compile(r"(.+?) ([-+*] ?\d[\d.e+-]*|(?=per ))(?: ?per (doubling of )?(.+))?")
_EXAMPLE = 'as in "int_next = 0 & metr_strength <= 1"'


def is_typed(text: object) -> bool:
    """Tell a typed rule from the name of a rule file."""
    if not isinstance(text, str) or text.lower().endswith(".json"):
        return False
    return _compares(text) and not os.path.isfile(text)  # noqa: PTH113 (it does not raise)


def _compares(text: str) -> bool:
    return any(sign in text for sign in "<>=≤≥≠⇒→")


def read_rule(text: str) -> Rule:
    """Read conditions, with or without what follows the arrow. Without, the target is empty.

    Examples
    --------
    >>> print(read_rule("contour=up-down and duration ≥ 1/2 ⇒ legato"))
    contour = up-down & duration >= 0.5 => legato
    >>> print(read_rule("true => velocity + 0.3 per register"))
    true => velocity + 0.3 per register
    """
    if len(text) > MAX_LENGTH:
        raise MusicRulesError(f"a typed rule has at most {MAX_LENGTH:,} characters")
    plain = " ".join(text.replace("\N{MINUS SIGN}", "-").split())
    body, *heads = (_PRINTED_ARROW if _PRINTED_ARROW.search(plain) else _ARROW).split(plain)
    if len(heads) > 1 or heads[:1] == [""]:
        raise MusicRulesError(f"cannot read the rule {text!r}: one class must follow one =>")
    conditions, head = _conditions(body.strip()), "".join(heads).strip()
    if found := _AMOUNT.fullmatch(head):
        measure, change, doubling, per = found.groups()
        grading = Grading(per, int(bool(doubling)), doubling=bool(doubling)) if per else None
        with suppress(ValueError):
            amount = float(change.lstrip("*").replace(" ", "") or math.nan)
            return Rule(measure, conditions, amount=amount, grading=grading)
    return Rule(_unquoted(head), conditions)


def _conditions(body: str) -> Conjunction:
    if body.lower() == "true":
        return ()
    # "Song and dance" is a value, so a part without a comparison belongs to the one before.
    parts = re.split(r"(&+|∧| and | AND )", body)
    tests = parts[:1]
    for joint, part in zip(parts[1::2], parts[2::2], strict=True):
        if _compares(part) or not part.strip() or not _takes_words(tests[-1]):
            tests.append(part)
        else:
            tests[-1] += joint + part
    return tuple(_condition(test.strip()) for test in tests)


def _takes_words(test: str) -> bool:
    return isinstance(_condition(test.strip()).value, str)


def _condition(text: str) -> Condition:
    found = _TEST.fullmatch(text)
    parts = found.groups() if found else _PRINTED_TEST.split(text)
    if len(parts) != 3:
        cause = f"it needs a column, one of = != < <= > >=, and a value, {_EXAMPLE}"
        raise MusicRulesError(f"cannot read the condition {text!r}: {cause}")
    name, op, value = _unquoted(parts[0]), OP_SPELLINGS.get(parts[1], parts[1]), _unquoted(parts[2])
    number = _number(value)
    if op in ("=", "!="):  # 3/4 and 007 may be names
        return Condition(
            name, op, number if number is not None and as_text(number) == value else value
        )
    if number is None:
        raise MusicRulesError(f"cannot read the condition {text!r}: {op} needs a number")
    return Condition(name, op, number)


def _number(text: str) -> float | None:
    with suppress(ValueError, ZeroDivisionError, OverflowError):
        number = float(Fraction(text) if "/" in text else text)
        return number if math.isfinite(number) else None
    return None


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] in "'\"`" else text

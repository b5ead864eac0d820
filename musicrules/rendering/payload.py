"""The training notes that a rule file carries, from which rendering takes its amounts.

Each attribute is stored as its distinct ``values`` and, for each note, the ``index`` of its value
(-1 if missing). The notes are not tied to rules by position, so rules can be edited by hand.
"""

from typing import Any

import numpy as np
import pandas as pd

from musicrules.errors import MusicRulesError
from musicrules.expression.classes import class_rows
from musicrules.expression.dimensions import DIMENSION_OF, SHAPINGS
from musicrules.expression.registry import PAPER_ATTRIBUTES
from musicrules.learn.core.rules import RuleSet
from musicrules.tables.frames import TEXT

FORMAT = 1
NOTES_PER_RULE = 200  # keeps a file of thirty rules to about half a megabyte
RENDERED_CLASSES = [name for shaping in SHAPINGS.values() for name in shaping.usual_amounts]


def rendering_payload(rules: RuleSet, table: pd.DataFrame) -> dict[str, Any]:
    """Keep, for each rule, an even sample of the examples of its class that it covers."""
    kept: dict[str, set[int]] = {}
    for rule, covered in zip(rules, rules.covers(table), strict=True):
        home = DIMENSION_OF[rule.target] if rule.target in RENDERED_CLASSES else None
        if home and home.name in table and home.measurement in table:
            measured = np.isfinite(pd.to_numeric(table[home.measurement], errors="coerce"))
            rows = np.flatnonzero(covered & class_rows(table, rule.target)[0] & measured)
            spread = np.linspace(0, len(rows) - 1, min(len(rows), NOTES_PER_RULE)).astype(int)
            kept.setdefault(rule.target, set()).update(rows[spread].tolist())
    names = [column.name for column in PAPER_ATTRIBUTES if column.name in table]
    names = list(dict.fromkeys(names + rules.attributes))
    classes = {}
    for target, chosen in kept.items():
        notes = table.iloc[sorted(chosen)]
        classes[target] = {
            "amounts": notes[DIMENSION_OF[target].measurement].astype(float).round(3).tolist(),
            "attributes": {name: _encode(notes[name]) for name in names},
        }
    return {"format": FORMAT, "classes": classes} if classes else {}


def _encode(column: pd.Series) -> dict[str, list]:
    if not isinstance(column.dtype, pd.StringDtype):  # text is slow to search, and has no infinity
        column = column.mask(column.isin([np.inf, -np.inf]))
    index, values = pd.factorize(column)
    return {"values": values.tolist(), "index": index.tolist()}


def _decode(column: dict[str, list]) -> pd.Series:
    values = column["values"]
    kind = TEXT if any(isinstance(value, str) for value in values) else float
    return pd.Series([*values, None], dtype=kind).take(column["index"]).reset_index(drop=True)


def training_notes(rules: RuleSet, target: str) -> tuple[pd.DataFrame, np.ndarray]:
    """Give the attributes and the measured amounts of a class's stored examples, if any."""
    if (version := rules.rendering.get("format", FORMAT)) != FORMAT:
        raise MusicRulesError(f"rendering format {version} needs a later release of musicrules")
    try:
        stored = rules.rendering.get("classes", {}).get(target, {"amounts": [], "attributes": {}})
        amounts = np.asarray_chkfinite(stored["amounts"], float).reshape(len(stored["amounts"]))
        columns = {name: _decode(column) for name, column in stored["attributes"].items()}
        return pd.DataFrame(columns, index=range(len(amounts))), amounts
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
        cause = f'the rule file\'s "rendering" notes for {target} are damaged'
        raise MusicRulesError(cause) from None

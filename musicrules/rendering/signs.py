"""How strongly the written signs are played, where rules say what the pianist makes of them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from musicrules.learn.core.rules import RuleSet
from musicrules.rendering.amounts import Amounts, steps
from musicrules.rendering.phrasing import GESTURES, Change, Gesture, Level
from musicrules.tables.scales import Scale
from musicrules.theory.timeline import span_at

_SIGNS = {
    "loudness": {"dynamic_level", "dynamic_change", "hairpin", "stress_mark"},
    "slowing": {"tempo_mark"},
}
_GESTURES = GESTURES | {
    "velocity_change": Gesture("loudness", Change, 1),
    "tempo_ratio": Gesture("slowing", Change, 1),
}
_LEAST = 0.25  # a sign is never ignored


def sign_strength(
    curve: str,
    written: np.ndarray,
    quarters: np.ndarray,
    rules: Mapping[str, RuleSet],
    tables: Mapping[str, pd.DataFrame],
) -> float:
    """Give the share of the signs' usual size at which they yield the rules' amounts, at most 1.

    Only rules that test nothing but those signs count. ``written`` is the curve that the signs ask
    for from each of the ``quarters`` on, and ``rules`` and ``tables`` go by unit.
    """
    asked = given = 0.0
    for unit, table in tables.items():
        about = [r for r in rules[unit] if r.term.size and set(r.term.attributes) <= _SIGNS[curve]]
        own = replace(rules[unit], rules=about)
        level = written[span_at(quarters, table["onset_quarter"].to_numpy() + 1e-6)]
        for measure in own.measures:
            gesture = _GESTURES.get(measure.name)
            if gesture and gesture.curve == curve and gesture.form in (Level, Change):
                scale = Scale(ratio=curve == "slowing")
                wanted = gesture.sign * Amounts(measure, own, table, scale).predicted
                wanted -= wanted.mean()
                played = np.nan_to_num(steps(level)) if gesture.form is Change else level
                asked += float(wanted @ wanted) / len(table)
                given += float(wanted @ played) / len(table)
    return max(asked / given, _LEAST) if given > asked > 1e-12 else 1.0

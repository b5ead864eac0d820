"""One rule set from several, such as those for notes, beats and phrases."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from musicrules.learn.core.rules import RuleSet


def joined(sets: Sequence[RuleSet]) -> RuleSet:
    """Put the rules and measures of several sets together, in their order.

    Where the sets say different things, as their ``settings`` do, the first one decides. So a set
    of class rules, of which there can be only one, goes first.
    """
    merged: dict[str, Any] = {
        each.name: {key: value for s in sets[::-1] for key, value in getattr(s, each.name).items()}
        for each in fields(RuleSet)
        if isinstance(getattr(sets[0], each.name), Mapping) and each.name != "settings"
    }
    rules = [rule for each in sets for rule in each]
    measures = [measure for each in sets for measure in each.measures]
    return replace(sets[0], rules=rules, measures=measures, **merged)

"""The rule set that holds subgroups."""

import pandas as pd

from musicrules.learn.core.rules import RuleSet
from musicrules.learn.learners.subgroups import measures


class Subgroups(RuleSet):
    """A rule set whose table has the columns of Table 2 of Taminau et al. (2009)."""

    def to_frame(self) -> pd.DataFrame:
        """Give one row a rule: ``class``, ``rule``, ``wracc``, counts, figures and ``sentence``.

        ``covered`` counts the rule's rows that have a class: ``positives`` are in its own, and
        ``against`` in another. ``neither`` counts those without a class.
        """
        longest = max([2, *(len(rule.conditions) for rule in self)])
        parts = [*measures.CONDITION_LETTERS[:longest], "A,B"]
        shares = [f"p({part}{given})" for part in parts for given in ("", "|C")]
        sides = ["against", *(["neither"] * any("neither" in rule.figures for rule in self))]
        first = ["class", "rule", "wracc", "covered", "positives", *sides, *shares, "p(C|A,B)"]
        records = [
            {"class": rule.target, "rule": rule.body, **rule.figures}
            | {"covered": counts.tp + counts.fp, "positives": counts.tp, "against": counts.fp}
            for rule in self
            if (counts := rule.counts)
        ]
        columns = dict.fromkeys([*first, *(name for record in records for name in record)])
        frame = pd.DataFrame(records, columns=list(columns))
        return self._with_words(frame)

    def table_2(self) -> pd.DataFrame:
        """Give each class's first rule as the paper does, with its probabilities to two places."""
        first = self.to_frame().drop_duplicates("class", ignore_index=True)
        shares = first.filter(regex=r"^p\(").round(2)
        return first[["class"]].join(shares).join(first["rule"])

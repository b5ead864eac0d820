"""The experiments of Taminau et al., *Descriptive Subgroup Mining of Folk Music* (2009)."""

import os
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from musicrules.api.features import feature_table
from musicrules.api.rules import save_rules
from musicrules.api.subgroups import find_subgroups
from musicrules.api.tables import read_table
from musicrules.collection.discovery import as_list
from musicrules.files.atomic import PathLike
from musicrules.learn.core.rules import Rule, RuleSet
from musicrules.learn.data.conditions import Condition
from musicrules.learn.data.high_low import fit_thresholds
from musicrules.learn.learners.subgroups.measures import probabilities
from musicrules.learn.learners.subgroups.result import Subgroups
from musicrules.studies.bundled import write_tunes
from musicrules.studies.results import Results, collecting
from musicrules.tables import TABLE_SUFFIXES

BEAM_WIDTHS = (25, 50, 100)

# Table 1. The count for S.E. Europe is what the others leave of the total of 3,470.
_PAPER_TUNES = {
    "England": 1013,
    "France": 404,
    "Ireland": 824,
    "Scotland": 482,
    "S.E. Europe": 127,
    "Scandinavia": 620,
}
_SHARES = ("p(A)", "p(A|C)", "p(B)", "p(B|C)", "p(A,B)", "p(A,B|C)", "p(C|A,B)")
_TRUST = ("p_value", "held_out_precision")
# Table 2: each region's conditions A and B, and then its probabilities in the order of _SHARES.
_PAPER_RULES = {
    "Scandinavia": {"J_meter": "3/4", "M_MelodicTritones": "L"},
    "Ireland": {"J_dotted": "L", "M_CompoundOrSimpleMeter": "1"},
    "Scotland": {"J_meter": "4/4", "F_int.cont.grad.std": "H"},
    "S.E. Europe": {"J_meter": "7/8", "M_AverageVariabilityOfTimeBetweenAttacksForEachVoice": "H"},
    "France": {"J_dminthird": "L", "M_Range": "L"},
    "England": {"F_mode": "major", "M_NoteDensity": "L"},
}
_PAPER_SHARES = {
    "Scandinavia": (0.15, 0.63, 0.94, 0.96, 0.14, 0.62, 0.78),
    "Ireland": (0.70, 0.86, 0.32, 0.71, 0.23, 0.62, 0.65),
    "Scotland": (0.38, 0.77, 0.44, 0.76, 0.17, 0.62, 0.52),
    "S.E. Europe": (0.01, 0.21, 0.39, 0.61, 0.01, 0.21, 0.96),
    "France": (0.52, 0.83, 0.43, 0.93, 0.26, 0.77, 0.34),
    "England": (0.77, 0.88, 0.50, 0.63, 0.36, 0.54, 0.43),
}
_OTHER_NAMES = {
    "England": ("english",),
    "France": ("french",),
    "Ireland": ("irish",),
    "Scotland": ("scottish", "scots"),
    "S.E. Europe": ("southeasteurope", "southeasterneurope", "balkan", "balkans"),
    "Scandinavia": ("scandinavian",),
}
_INTRODUCTIONS = {
    "table1": "## Table 1: the collection\n\n"
    "The paper's Europa-6 is not public, so these are other tunes than the paper's.",
    "table2": "## Table 2: the best rule for each class\n\n"
    "CN2-SD with beam 100, two conditions (A and B) and exclusive covering. The paper's WRAcc is "
    "worked out from its rounded probabilities.",
    "paper_rules": "## The paper's six rules on these tunes\n\n"
    "H and L are split at this collection's means. A rule holds if p(C|A,B) is above p(C). Where "
    "no class has the region's name, only the rule's coverage can be compared.",
    "beam_widths": "## Beam widths 25, 50 and 100\n\n"
    "The paper finds no gain from 50 to 100. The best possible rule is the exact search's.",
    "recurring_features": "## The features in the best rules\n\n"
    "The paper finds that metre is the only property in more than one class's best rule.",
}


def reproduce_folk(
    paths: Any = (), output: PathLike | None = None, *, jobs: int | None = None
) -> Results:
    """Run the folk paper's experiments on a labelled collection, with its numbers beside ours.

    Parameters
    ----------
    paths
        Tunes in one folder for each class, or a features table. By default, the tunes that the
        demo takes from music21's corpus. The paper's own collection is not public.
    output
        A folder for the tables, a page that shows them, and the rule file ``subgroups.json``.
    jobs
        Workers; all cores by default.

    Returns
    -------
    Results
        With the tables ``table1``, ``table2``, ``paper_rules``, ``beam_widths`` and
        ``recurring_features``.
    """
    title = "Descriptive Subgroup Mining of Folk Music, on this collection"
    with collecting(title, output) as results:
        return _study(results, _features(paths, jobs), jobs)


def _study(results: Results, table: pd.DataFrame, jobs: int | None) -> Results:
    results.failures += table.attrs.get("failures", [])
    found = find_subgroups(table, "label", jobs=jobs)
    table = table[table["label"].fillna("") != ""]
    classes = {name: (table["label"] == name).to_numpy() for name in sorted(set(table["label"]))}
    tables = {
        "table1": _table_1(classes),
        "table2": _table_2(found),
        "paper_rules": _paper_rules(table, classes),
        "beam_widths": _beam_widths(table),
        "recurring_features": _recurring_features(found),
    }
    for name, frame in tables.items():
        results.say(_INTRODUCTIONS[name])
        results.table(name, frame)
    if results.folder:
        save_rules(found, results.folder / "subgroups.json")
    results.finish()
    return results


def _features(paths: Any, jobs: int | None) -> pd.DataFrame:
    if isinstance(paths, pd.DataFrame):
        return read_table(paths)
    if paths is None or (isinstance(paths, list | tuple) and not paths):
        with TemporaryDirectory() as folder:
            return feature_table(write_tunes(Path(folder)), jobs=jobs)
    first, *others = given = as_list(paths)
    is_table = isinstance(first, str | os.PathLike) and Path(first).suffix.lower() in TABLE_SUFFIXES
    return read_table(first) if is_table and not others else feature_table(given, jobs=jobs)


def _region(label: str) -> str | None:
    """Give the paper's name for a class, if it is one of its regions."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalpha, text.casefold()))

    for name, others in _OTHER_NAMES.items():
        if letters(label) in (letters(name), *others):
            return name
    return None


def _table_1(classes: dict[str, np.ndarray]) -> pd.DataFrame:
    rows = [
        (name, int(mask.sum()), _PAPER_TUNES.get(_region(name) or ""))
        for name, mask in classes.items()
    ]
    regions = set(map(_region, classes))
    rows += [(name, 0, tunes) for name, tunes in _PAPER_TUNES.items() if name not in regions]
    table = pd.DataFrame(rows, columns=["class", "tunes", "paper_tunes"])
    table.insert(2, "share", table["tunes"] / table["tunes"].sum())
    table["paper_share"] = table["paper_tunes"] / sum(_PAPER_TUNES.values())
    return table


def _paper_rule(region: str) -> Rule:
    tests = _PAPER_RULES[region]
    return Rule(region, tuple(Condition(name, "=", value) for name, value in tests.items()))


def _row(
    name: str, source: str, rule: str, shares: dict[str, float], prior: float
) -> dict[str, Any]:
    """Lay out one rule. Its WRAcc follows from its probabilities, which is all the paper gives."""
    wracc = prior * (shares["p(A,B|C)"] - shares["p(A,B)"])
    head = {"class": name, "source": source, "rule": rule, "p(C)": prior}
    return head | {share: shares.get(share, np.nan) for share in _SHARES} | {"wracc": wracc}


def _paper_row(name: str, region: str) -> dict[str, Any]:
    shares = dict(zip(_SHARES, _PAPER_SHARES[region], strict=True))
    prior = _PAPER_TUNES[region] / sum(_PAPER_TUNES.values())
    return _row(name, "paper", _paper_rule(region).body, shares, prior)


def _table_2(found: Subgroups) -> pd.DataFrame:
    rows = []
    for name in found.classes:
        for rule in found.for_class(name)[:1]:
            prior = found.summary[name]["positives"] / found.settings["rows"]
            trust = {key: rule.figures.get(key, np.nan) for key in _TRUST}
            rows.append(_row(name, "here", rule.body, dict(rule.figures), prior) | trust)
        if region := _region(name):
            rows.append(_paper_row(name, region))
    return pd.DataFrame(rows)


def _paper_rules(table: pd.DataFrame, classes: dict[str, np.ndarray]) -> pd.DataFrame:
    thresholds, rows = fit_thresholds(table), []
    for region in _PAPER_RULES:
        rule = _paper_rule(region)
        parts = RuleSet([Rule(region, (test,)) for test in rule.conditions], thresholds=thresholds)
        ours = {name: mask for name, mask in classes.items() if _region(name) == region}
        name = next(iter(ours), region)
        positive = np.any([np.zeros(len(table), bool), *ours.values()], axis=0)
        shares = probabilities(parts.covers(table), positive)
        if not ours:
            del shares["p(C|A,B)"]
        rows += [_row(name, "here", rule.body, shares, positive.mean()), _paper_row(name, region)]
    return pd.DataFrame(rows)


def _beam_widths(table: pd.DataFrame) -> pd.DataFrame:
    search = partial(find_subgroups, table, "label", trust=False)
    by_width = {width: search(beam_width=width) for width in BEAM_WIDTHS}
    rows = [
        {
            "class": best.target,
            "beam_width": width,
            "rules": len(rules),
            "first_wracc": rules[0].figures["wracc"],
            "best_possible_wracc": best.figures["wracc"],
            "mean_wracc": found.summary[best.target]["unusualness"],
            "first_rule": rules[0].body,
        }
        for best in search(exact=True, max_conditions=2, max_rules=1)
        for width, found in by_width.items()
        if (rules := found.for_class(best.target))
    ]
    return pd.DataFrame(rows)


def _recurring_features(found: Subgroups) -> pd.DataFrame:
    firsts = [rule for name in found.classes for rule in found.for_class(name)[:1]]
    ours = Counter(test.attribute for rule in firsts for test in rule.conditions)
    theirs = Counter(name for tests in _PAPER_RULES.values() for name in tests)
    rows = [(name, ours[name], theirs[name]) for name, _ in (ours + theirs).most_common()]
    return pd.DataFrame(rows, columns=["feature", "best_rules", "paper_best_rules"])

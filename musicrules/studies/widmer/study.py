"""The course of the study, and the page that reports it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from musicrules.api.corpora import fetch_corpus
from musicrules.api.evaluate import evaluate
from musicrules.api.expression import expression_table
from musicrules.api.rules import learn_rules, save_rules
from musicrules.errors import MusicRulesError
from musicrules.expression.classes import class_rows
from musicrules.expression.registry import PARTITION
from musicrules.files.atomic import PathLike
from musicrules.learn.core.counts import Counts
from musicrules.learn.core.rules import RuleSet
from musicrules.rendering.plan import plan_expression
from musicrules.studies.results import Results, collecting
from musicrules.studies.widmer import figures, published
from musicrules.studies.widmer.claims import Claim, learner_claims, transfer_claims
from musicrules.studies.widmer.systematic import STANDARD_PRUNING, pool, run_experiments

_VIENNA = r"(?:chopin_op10_no3|chopin_op38|mozart_k331_1st-mov|schubert_d783_no15)_"
_VIENNA_EXTRAS = "average|1st-3rd"  # neither training notes nor among the paper's tests
_K331 = r"kv?[ ._]*331"
_THEME_QUARTERS = 24
_TESTS = {
    3: (
        "mozart",
        "other pianists",
        published.TABLE_3,
        "Entremont's recordings are not public, so the Vienna pianists' K. 331 stands in.",
    ),
    4: ("chopin", "Chopin", published.TABLE_4, "The Vienna pianists' Op. 10 No. 3 and Op. 38."),
}
_SHARES = ("coverage", "fp_rate", "precision")


def reproduce_widmer(
    paths: Any = (), output: PathLike | None = None, *, seed: int = 0, jobs: int | None = None
) -> Results:
    """Compute Tables 1 to 6 and Figures 5 to 8 of Widmer's paper, and judge its claims.

    Parameters
    ----------
    paths
        Performances, as for `expression_table`. Those named as in the Vienna 4x22 corpus are the
        test sets, and all others the training set. By default the Batik and Vienna corpora are
        fetched.
    output
        A folder for the tables, the figures, the rules and a page that shows them.

    Returns
    -------
    Results
        The tables by name. Printed, it is the page.
    """
    with collecting("Widmer's PLCG experiments, reproduced", output) as results:
        given = paths or [fetch_corpus(name) / "match" for name in ("batik", "vienna4x22")]
        return _study(results, expression_table(given, jobs=jobs), seed, jobs)


def _study(results: Results, notes: pd.DataFrame, seed: int, jobs: int | None) -> Results:
    results.failures += notes.attrs["failures"]
    names = notes["piece"].str.lower()
    vienna = names.str.contains(_VIENNA)
    training, tests = notes[~vienna], notes[vienna & ~names.str.contains(_VIENNA_EXTRAS)]
    if training.empty:
        raise MusicRulesError(
            "these are all test performances; add a training corpus, like Batik's"
        )
    results.say(
        f"The training set has {len(training):,} melody notes in {training['piece'].nunique()} "
        "performances; the paper's has 41,116. Counter-examples are all notes that move the "
        "opposite way. Precision depends on the balance of the classes, which differs from the "
        "paper's, so coverage and the false-positive rate are the figures to compare."
    )
    results.say("## Table 1: examples of each class")
    results.table("table_1", _class_counts(training))
    claims = _discoveries(results, training, tests, seed=seed, jobs=jobs)
    _tempo_curve(results, training, seed=seed, jobs=jobs)
    claims += _comparisons(results, run_experiments(training, seed, jobs))
    results.say("## The claims")
    results.say(
        "Rules carry over if they keep half their coverage, and their precision to within 0.05."
    )
    results.table("claims", pd.DataFrame(claims))
    results.finish()
    return results


def _class_counts(notes: pd.DataFrame) -> pd.DataFrame:
    names = list(published.TABLE_1_CLASSES)
    marks = pd.DataFrame({name: class_rows(notes, name)[0] for name in names}, index=notes.index)
    tempo, metre = (notes[name] for name in PARTITION)
    groupings = (tempo + " " + metre, tempo, pd.Series("total", notes.index))
    ours = pd.concat([marks.groupby(keys).sum() for keys in groupings])
    theirs = pd.DataFrame(published.TABLE_1, index=names).T.add_prefix("paper_")
    paired = [column for name in names for column in (name, f"paper_{name}")]
    return ours.join(theirs)[paired].reset_index(names="group")


def _beside(scores: pd.DataFrame, paper: Mapping[str, Counts]) -> pd.DataFrame:
    theirs = [paper[name] for name in scores["class"]]
    both = scores[["class", "rules"]].assign(paper_rules=scores["class"].map(published.RULES))
    both = both.join(scores[[*Counts._fields, "neither"]])
    for share in _SHARES:
        both[share] = scores[share]
        both[f"paper_{share}"] = [getattr(counts, share) for counts in theirs]
    return both


def _discoveries(
    results: Results, training: pd.DataFrame, tests: pd.DataFrame, **run: Any
) -> list[Claim]:
    """Section 4: the rules, their fit, and how they do on other pianists and on Chopin."""
    rules = learn_rules(training, counter_examples="opposite", **run)
    fit = evaluate(rules, training)
    results.say("## Table 2: fit on the training notes")
    results.table("table_2", _beside(fit, published.TABLE_2))
    results.table("rules", rules.to_frame(), shown=False)
    if results.folder:
        save_rules(rules, results.folder / "rules.json")
    results.say(f"## The paper's rule TL2: `{published.TL2}`")
    tl2 = evaluate(RuleSet([published.TL2]), training, counter_examples="opposite")
    paper = {"ritardando": published.TL2_COUNTS}
    results.table("tl2", _beside(tl2, paper).drop(columns=["rules", "paper_rules"]))
    claims: list[Claim] = []
    for number, (word, where, paper, note) in _TESTS.items():
        notes = tests[tests["piece"].str.contains(word, case=False)]
        results.say(f"## Table {number}: the same rules on {where}")
        if notes.empty:
            results.say("Left out: it needs the Vienna 4x22 corpus among the paths.")
            continue
        scores = evaluate(rules, notes)
        results.say(note)
        results.table(f"table_{number}", _beside(scores, paper))
        by_pianist = evaluate(rules, notes, by="performer")
        results.table(f"table_{number}_by_pianist", by_pianist, shown=False)
        claims += transfer_claims(fit, scores, where)
    return claims


def _tempo_curve(results: Results, training: pd.DataFrame, **run: Any) -> None:
    """Figure 5, with the sonata held out of the training notes."""
    results.say("## Figure 5: K. 331 as played by the pianist and by the rules")
    sonata = training["piece"].str.contains(_K331, case=False)
    theme = training[sonata & (training["time_signature"] == "6/8")]
    if theme.empty or sonata.all():
        results.say("Left out: it needs the first movement of K. 331 and another training piece.")
        return
    theme = theme[
        (theme["piece"] == theme["piece"].iloc[0]) & (theme["onset_quarter"] < _THEME_QUARTERS)
    ]
    rules = learn_rules(
        training[~sonata], "timing", counter_examples="opposite", trust=False, **run
    )
    periods = theme["beat_period_sec"]
    curves = theme[["bar", "score_id", "onset_quarter"]].assign(
        pianist=periods.median() / periods, learner=1 / plan_expression(theme, rules)["stretch"]
    )
    tempi = np.log(curves[["pianist", "learner"]])
    levels, changes = (values.corr().iloc[0, 1] for values in (tempi, tempi.diff()))
    results.say(
        f"The rules were learned without this sonata. The curves correlate at r = {levels:.2f}, "
        f"and their changes from note to note, which the rules predict, at r = {changes:.2f}."
    )
    results.figure("figure_5", figures.tempo_figure(theme, rules))
    results.table("figure_5", curves, shown=False)


def _comparisons(results: Results, runs: pd.DataFrame) -> list[Claim]:
    """Section 5."""
    pooled = pool(runs)
    measures = published.TABLE_6_MEASURES
    theirs = pd.DataFrame(published.TABLE_6, index=measures).T.add_prefix("paper_")
    standard = pooled[pooled["pruning"].fillna(STANDARD_PRUNING) == STANDARD_PRUNING]
    paired = [column for name in measures for column in (name, f"paper_{name}")]
    table_6 = theirs.join(standard.set_index("learner"))[["rules", "tp", "positives", *paired]]
    table_6 = table_6.reset_index(names="learner")
    results.say("## Table 5: PLCG against RL")
    results.say(
        f"Five-fold cross-validation on {len(runs.groupby(['group', 'class']))} data sets, one for "
        "each class in each group of tempo and metre; the paper has 60. The folds are random, as "
        "in the paper, so repeated bars flatter every learner."
    )
    results.table("table_5", table_6[table_6["learner"].isin(published.TABLE_5_LEARNERS)])
    results.say("## Table 6: PLCG against and around RIPPER")
    results.table("table_6", table_6)
    results.table("data_sets", runs, shown=False)
    sweep = pooled[pooled["pruning"].notna()]
    results.say("## Figures 6 to 8: over RIPPER's pruning strength")
    results.say(
        "The paper does not state the precision that its alternative selection asks for, so "
        "Figure 8 shows two."
    )
    in_table = sweep[sweep["learner"].isin(list(published.TABLE_6))]
    results.figure("figure_6", figures.pruning_figure(in_table))
    results.figure("figure_7", figures.tradeoff_figure(in_table))
    results.figure("figure_8", figures.tradeoff_figure(sweep))
    results.table("pruning_sweep", sweep, shown=False)
    return list(learner_claims(table_6, sweep))

import numpy as np
import pandas as pd
import pytest

from musicrules import MusicRulesError, MusicRulesWarning, find_subgroups, learn_rules, load_rules
from musicrules.learn import Condition
from musicrules.learn.data.dataset import Dataset
from musicrules.learn.data.task import Task
from musicrules.learn.problem.options import TableOptions
from musicrules.learn.problem.posing import pose_problem
from musicrules.learn.trust.chance import Chance
from musicrules.learn.trust.evidence import Evidence
from musicrules.learn.trust.intervals import intervals, wilson_interval
from musicrules.learn.trust.resampling import assign_folds
from musicrules.learn.trust.sources import group_figures
from musicrules.learn.trust.validation import Fold, counterparts, held_out_figures
from musicrules.tables.schema import OTHER, Table

QUICK = {"folds": 2, "shuffles": 19, "jobs": 1}
CLASSES = np.array(["crescendo", "diminuendo"], object)


def rules(table, target=None, **options):
    lax = {"min_precision": 0.55, "min_coverage": 0.1}
    return learn_rules(table, target, "rl", **lax | QUICK | options)


def subgroups(table, target=None, **options):
    return find_subgroups(table, target, **{"max_rules": 2} | QUICK | options)


both_commands = pytest.mark.parametrize("command", [rules, subgroups])


def is_significant(found):
    return any(rule.figures["p_value"] <= 0.05 for rule in found)


def noise(random, rows=150):
    table = pd.DataFrame(random.integers(5, size=(rows, 10))).add_prefix("x")
    return table.assign(label=random.choice(["a", "b"], rows))


def copies(random):
    table = noise(random, 80)
    return table.loc[table.index.repeat(random.integers(1, 6, len(table)))]


def planted(random, rows=600):
    table = noise(random, rows)
    return table.assign(label=np.where(random.random(rows) < 0.3 + 0.6 * (table.x3 > 3), "a", "b"))


def notes(random, dynamics, lengths=(48, 72, 96, 360), pianists=3):
    """Works that each repeat a figure of six notes. ``dynamics`` gives a performance's classes."""
    pieces = []
    for work, length in enumerate(lengths):
        figure = {
            name: np.resize(random.integers(6, size=6), length) for name in ("int_next", "int_prev")
        }
        score = pd.DataFrame(figure).assign(
            metr_strength=random.integers(4, size=length),
            work=f"w{work}",
            onset_quarter=np.arange(length) / 2,
            bar=np.arange(length) // 6 + 1,
        )
        played = dynamics(random, score)
        pieces += [score.assign(piece=f"w{work}p{n}", dynamics=played) for n in range(pianists)]
    return pd.concat(pieces, ignore_index=True)


def periodic(random, score):
    pattern = np.resize(random.permutation([0, 1] * 3), len(score))
    return np.where(random.random(len(score)) < 0.3, None, CLASSES[pattern])


def constant(random, score):
    return CLASSES[int(score.work[0][1:]) % 2]


def accented(random, score):
    return CLASSES[((score.metr_strength < 2) ^ (random.random(len(score)) < 0.1)).astype(int)]


MEANINGLESS = {
    "noise": noise,
    "copies": copies,
    "by piece": lambda random: notes(random, constant),
    "periodic": lambda random: notes(random, periodic),
}


@pytest.mark.filterwarnings("ignore:rows left out")
@both_commands
@pytest.mark.parametrize("case", MEANINGLESS)
def test_meaningless_labels_are_rarely_significant_and_predict_nothing(command, case):
    alarms, gains = 0, []
    for seed in range(20):
        table = MEANINGLESS[case](np.random.default_rng(seed))
        target = "label" if "label" in table else "dynamics"
        found = command(table, target, seed=seed)
        assert found
        alarms += is_significant(found)
        shares = table[target].value_counts(normalize=True)
        judged = [*found.summary.items(), *((rule.target, rule.figures) for rule in found)]
        gains += [known.get("held_out_precision", np.nan) - shares[name] for name, known in judged]
    assert alarms <= 3  # a test that keeps its level gives about 1
    assert np.nanmean(gains) <= 0.02


@pytest.mark.filterwarnings("ignore:rows left out")
@both_commands
@pytest.mark.parametrize("case", ["copies", "by piece", "periodic"])
def test_the_same_labels_fool_a_test_that_takes_rows_for_independent(command, case):
    tables = [MEANINGLESS[case](np.random.default_rng(seed)) for seed in range(5)]
    target = "label" if "label" in tables[0] else "dynamics"
    assert sum(is_significant(command(table, target, split_by="rows")) for table in tables) >= 3


@both_commands
@pytest.mark.parametrize("lengths", [(360,), (48, 72, 96, 360)])
def test_a_true_rule_is_solid_with_few_works_or_one(command, lengths):
    first = command(notes(np.random.default_rng(0), accented, lengths), "dynamics")[0]
    assert first.verdict == "solid"
    assert first.figures["held_out_precision"] == pytest.approx(0.9, abs=0.06)


def test_a_planted_rule_is_solid_also_in_the_rule_file(tmp_path):
    found = learn_rules(planted(np.random.default_rng(0), 1500), "a", "ripper")
    figures = found[0].figures
    assert (figures["p_value"], figures["stability"], figures["verdict"]) == (0.01, 1, "solid")
    assert figures["precision_low"] < 0.9 < figures["precision_high"]
    (tmp_path / "rules.json").write_text(found.to_json())
    assert load_rules(tmp_path / "rules.json").to_frame()["verdict"][0] == "solid"


@pytest.mark.parametrize("learner", ["plcg", "ripper", "search", None])
@pytest.mark.parametrize("of_notes", [False, True])
def test_the_order_of_the_rows_changes_nothing(learner, of_notes):
    random = np.random.default_rng(1)
    table = (
        notes(random, accented) if of_notes else pd.concat([planted(random, 300), copies(random)])
    )
    target = "dynamics" if of_notes else "label"
    one, other = (
        learn_rules(rows, target, learner, **QUICK) if learner else subgroups(rows, target)
        for rows in (table, table.sample(frac=1, random_state=0))
    )
    assert one
    pd.testing.assert_frame_equal(one.to_frame(), other.to_frame())


def posed(table):
    return pose_problem(Table(table, OTHER), TableOptions())


def test_rows_without_a_class_change_no_fold():
    table = copies(np.random.default_rng(0))
    table["label"] = table["label"].mask(table.index % 3 == 0)
    assert (posed(table).folds[table.label.notna()] == posed(table.dropna()).folds).all()


@both_commands
@pytest.mark.filterwarnings("ignore:rows left out")
def test_dropping_the_notes_without_a_class_changes_no_p_value(command):
    for seed in range(4):
        table = notes(np.random.default_rng(seed), periodic).assign(duration_quarter=0.5)
        whole, dropped = (
            [(rule.conditions, rule.figures["p_value"]) for rule in command(each, "dynamics")]
            for each in (table, table.dropna(subset="dynamics"))
        )
        assert whole
        assert whole == dropped


def test_a_class_is_not_held_to_the_chance_rules_of_a_stronger_one():
    def p_value(other_real):
        # Only the other class's redrawn strengths reach the rule's, which is 1.
        best = {"a": iter([1.0] + [0.0] * 19), "b": iter([other_real] + [0.0] * 14 + [2.0] * 5)}
        rows = {"a": np.arange(100), "b": np.arange(50)}
        evidence = {
            n: Evidence(r, np.where(r < 25, 1.0, -1.0), lambda d, _: d) for n, r in rows.items()
        }

        def search(own):
            name = "a" if len(own) == 100 else "b"
            return lambda deviations: np.array([next(best[name]) * deviations.std()])

        return Chance(evidence, search, 19, 0, 1).p_value("a", np.arange(100) < 25, 1)

    assert (p_value(9.0), p_value(1.5), p_value(0.0)) == (1 / 20, 6 / 20, 6 / 20)


def test_identical_rows_are_copies_only_where_chance_cannot_explain_them():
    random = np.random.default_rng(0)
    small = pd.DataFrame(random.integers(2, size=(400, 6))).add_prefix("x")
    small["label"] = small.x0
    assert posed(small).units.groups is None
    assert np.bincount(posed(pd.concat([small, small])).units.groups).tolist() == [2] * 400
    named = copies(random)
    assert len(set(posed(named.assign(number=range(len(named)))).units.groups)) == 80


@both_commands
def test_groups_without_an_order_are_tested_whole(command):
    table = planted(np.random.default_rng(0)).assign(singer=np.arange(600) % 12)
    assert is_significant(command(table, split_by="singer"))
    with pytest.warns(MusicRulesWarning, match="fewer than six groups"):
        command(table.assign(singer=table.singer % 3), split_by="singer")


@both_commands
def test_a_class_that_follows_the_source_is_said_to(command):
    random = np.random.default_rng(0)
    table = planted(random).assign(book=random.choice(["Oswald", "Hardy"], 600))
    first = command(table)[0]
    assert [first.figures[n] for n in ("groups", "groups_holding", "follows_source")] == [2, 2, 0]
    with pytest.warns(MusicRulesWarning, match="follows the column book"):
        found = command(table.assign(book=table.label + table.book))
    assert found[0].figures["follows_source"] == 1 and "book" not in found.attributes


@both_commands
def test_the_column_of_groups_is_never_an_attribute(command):
    table = planted(np.random.default_rng(0))
    assert "x3" not in command(table, group="x3").attributes
    with pytest.raises(MusicRulesError, match="x3 groups the rows"):
        command(table, group="x3", include="x3")


def test_folds_keep_groups_whole():
    groups = np.arange(12).repeat(np.arange(1, 13))
    folds = assign_folds(groups, 4)
    assert pd.Series(folds).groupby(groups).nunique().max() == 1
    assert set(folds) == {0, 1, 2, 3}


def test_pieces_of_one_class_each_count_once_in_an_interval():
    groups = np.arange(6).repeat(100)
    task = Task(Dataset(np.zeros((600, 1))), groups < 3, groups >= 3, groups)
    found = intervals(groups < 2, task)
    assert (found["precision_low"], found["precision_high"]) == pytest.approx(wilson_interval(2, 2))


def test_one_groups_habit_shows():
    groups, covered = np.arange(4).repeat(100), np.arange(400) % 2 == 0
    positive = np.where(groups == 0, covered, np.arange(400) % 10 < 2)
    data = Dataset(np.zeros((400, 1)))
    by_row, by_group = (
        intervals(covered, Task(data, positive, ~positive, g)) for g in (None, groups)
    )
    assert by_row["precision_high"] < 0.5 < 0.6 <= by_group["precision_high"]
    assert group_figures(covered, Task(data, positive, ~positive), groups) == {
        "groups": 4,
        "groups_holding": 1,
        "largest_group_share": 50 / 80,
    }


def test_counterparts_are_scored_on_their_own_folds():
    values = np.arange(10)
    task = Task(Dataset(pd.DataFrame({"a": values})), values < 4, values >= 4)
    like, unlike = (Condition("a", "<=", 4),), (Condition("a", ">", 7),)
    folds = [Fold(values % 2 == 0, [unlike, like]), Fold(values % 2 == 1, [unlike])]
    found = counterparts((Condition("a", "<=", 3),), task, folds)
    assert [fold.rules for fold in found] == [[like]]
    assert held_out_figures(task, found) == pytest.approx(
        {"held_out_precision": 2 / 3, "held_out_coverage": 1, "held_out_fp_rate": 1 / 3}
    )

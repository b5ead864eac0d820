import numpy as np
import pandas as pd
import pytest
from scipy import stats

import musicrules
from musicrules import MusicRulesError, MusicRulesWarning
from musicrules.learn.core.notation import read_rule

TUNES = pd.DataFrame(
    {
        "metre": ["3/4", "3/4", "2/4", "2/4", "3/4"],
        "range": [5, 12, 7, 14, 9],
        "label": ["waltz", "waltz", "polka", "polka", "polka"],
    }
)


def notes(differences):
    """One work for each difference, by which its repeated notes are louder than its others."""
    rows = [
        (f"w{work}", str(bar), 4 * bar + step, step, 3 * work + difference * (step == 0))
        for work, difference in enumerate(differences)
        for bar in range(1, 17)
        for step in (0, 2)
    ]
    return pd.DataFrame(
        rows, columns=["work", "bar", "onset_quarter", "int_next", "velocity_change"]
    )


@pytest.mark.parametrize(
    "text",
    [
        "a = Song and dance & b <= 1 => R & B",
        "closing_degrees(3 2 1) = present & c != -2 => x",
        "true => tempo_ratio * 1.02 per doubling of duration_beats",
        "a = 007 => velocity - 2.5",
        "age = <18 & mark != =1+1 & share>half <= 2 => >50K",
        "cadence = V->I => a→b",
    ],
)
def test_a_rule_is_read_as_it_is_printed(text):
    assert str(read_rule(text)).replace("+ 1.02", "* 1.02") == text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("range > wide", "> needs a number"),
        ("3 < range < 9", "it needs a column"),
        ("range > 3 &", "it needs a column"),
        ("range > 3 & metre", "it needs a column"),
        ("range > 3 =>", "one class must follow"),
        ("rnage > 3", "did you mean 'range'"),
    ],
)
def test_a_mistyped_rule(text, cause):
    with pytest.raises(MusicRulesError, match=cause):
        musicrules.evaluate(text, TUNES)


def test_a_typed_rule_with_and_without_its_class():
    one = musicrules.evaluate("metre = 3/4 => waltz", TUNES)
    assert one[["class", "tp", "fp"]].to_numpy().tolist() == [["waltz", 2, 1]]
    every = musicrules.evaluate("metre=3/4 and range < 12", TUNES)
    assert dict(zip(every["class"], every["tp"], strict=True)) == {"waltz": 1, "polka": 1}


def test_high_is_above_the_tables_mean():
    assert musicrules.evaluate("range = H => polka", TUNES).loc[0, ["tp", "fp"]].tolist() == [1, 1]


def test_works_of_one_size_give_students_interval():
    differences = [4, 7, 5, 9, 6]
    (found,) = musicrules.evaluate(
        "int_next = 0", notes(differences), measure="velocity_change"
    ).itertuples()
    expected = stats.ttest_1samp(differences, 0)
    assert (found.effect, found.n, found.n_other) == (pytest.approx(6.2), 80, 80)
    assert (found.effect_low, found.effect_high) == pytest.approx(expected.confidence_interval())
    assert found.p_value == pytest.approx(expected.pvalue)


def test_by_work_each_is_resampled_by_its_bars(cli, tmp_path):
    notes([4, 7]).to_csv(table := tmp_path / "notes.csv", index=False)
    out = tmp_path / "out.csv"
    cli(
        "evaluate", "int_next = 0", table, "--measure", "velocity_change", "--by", "work", "-o", out
    )
    found = pd.read_csv(out)
    assert found["work"].tolist() == ["w0", "w1"]
    assert found["effect_low"].tolist() == pytest.approx([4, 7])


def test_a_ratios_effect_is_a_factor():
    table = notes([1, 1]).assign(tempo_ratio=lambda t: np.where(t["int_next"] == 0, 1.08, 0.9))
    found = musicrules.evaluate("int_next = 0 => tempo_ratio * 1.5", table)
    assert found["effect"].tolist() == pytest.approx([1.2])


def test_what_one_work_alone_shows_has_no_interval():
    with pytest.warns(MusicRulesWarning, match="lie in one work"):
        found = musicrules.evaluate("work = w0", notes([4, 7, 5]), measure="velocity_change")
    assert found["effect"].tolist() == pytest.approx([2 - (6.5 + 8.5) / 2])
    assert found[["effect_low", "p_value"]].isna().all(axis=None)


def test_a_set_with_amounts_is_scored_by_its_correlation():
    table = notes([6] * 8)
    rules = musicrules.learn_amounts(table, trust=False)
    expected = np.corrcoef(table["int_next"] == 0, table["velocity_change"])[0, 1]
    assert musicrules.evaluate(rules, table)["r"].tolist() == pytest.approx([expected], abs=1e-5)
    assert musicrules.evaluate(rules, table, per_rule=True)[
        "effect"
    ].abs().tolist() == pytest.approx([6])

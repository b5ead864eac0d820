"""A run's record repeats it, and a saved rule set comes back as it was."""

import numpy as np
import pandas as pd
import pytest
from lxml import html

import musicrules
from musicrules import (
    find_subgenres,
    find_subgroups,
    learn_amounts,
    learn_rules,
    load_rules,
    save_rules,
)
from musicrules.learn import CN2SD


@pytest.fixture
def table():
    long = np.arange(400) % 4 == 0
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)) + 20 * long[:, None])
    return frame.add_prefix("c").assign(
        label=np.repeat(["Eire", "Alba"], 200), size=np.where(long, "long", "short")
    )


@pytest.mark.parametrize(
    "learn",
    [
        lambda table: learn_rules(table, "size", "ripper", min_positives=3, shuffles=3),
        lambda table: find_subgroups(table, "size", kind="other", shuffles=3, group="label"),
        lambda table: learn_amounts(table, "c0", max_rules=2, shuffles=19, group="label"),
        lambda table: learn_amounts(table, ["c0", "c1"], trust=False, all_rules=True, seed=3),
        lambda table: learn_amounts(table, "c0", kind="other", ignore="c1", folds=2, shuffles=19),
        lambda table: find_subgenres(table, ignore="size"),
        lambda table: find_subgenres(table, "Eire", by="none", min_size=10),
        lambda table: find_subgenres(table, "label=Alba", by="size"),
    ],
)
def test_a_loaded_set_equals_the_saved_one_and_repeats_its_run(table, learn, tmp_path):
    saved = learn(table)
    save_rules(saved, tmp_path / "rules.json")
    loaded = load_rules(tmp_path / "rules.json")
    assert saved and type(loaded) is type(saved)
    assert loaded == saved and str(loaded) == str(saved)
    pd.testing.assert_frame_equal(loaded.to_frame(), saved.to_frame())
    again = eval(loaded.run.call(), {"musicrules": musicrules, "table": table})
    assert again.to_json() == saved.to_json()


def test_an_estimators_subgroups_keep_their_positives(table, tmp_path):
    model = CN2SD(target="long").fit(
        table[["c0"]][:100], table["size"][:100].where(table.c0 < 20, "x")
    )
    save_rules(model.rules_, tmp_path / "rules.json")
    loaded = load_rules(tmp_path / "rules.json")
    assert loaded.run is None
    assert loaded.to_frame()[["covered", "positives"]].iloc[0].tolist() == [
        25,
        table.c0[:100].between(10, 20).sum(),
    ]


def test_subgenres_count_the_rows_in_none_of_them(table):
    table.loc[:6, "size"] = None
    found = find_subgenres(table, by="size")
    assert found.members["subgenre"].isna().sum() == 7
    assert str(found).endswith("Rows in no subgenre: 7")


def test_a_report_on_subgenres_prints_a_call_that_works(table, tmp_path):
    found = find_subgenres(table, "Eire")
    page = musicrules.write_report(found, found.members, tmp_path / "report.html")
    recipe = html.parse(page).getroot().get_element_by_id("recipe").text
    assert eval(recipe, {"musicrules": musicrules, "table": table}).rules == found.rules

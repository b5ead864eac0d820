"""Full counts, definitions and verdicts where rules are shown, and messages that name a cause."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import musicrules
from musicrules import Condition, MusicRulesError, MusicRulesWarning, Rule, RuleSet, plots
from musicrules.api.tables import open_table
from musicrules.learn.problem.scoring import accounted

RELEASED = Path(__file__).parents[1] / "released" / "files"


def typed(attribute, value, target="diminuendo"):
    return RuleSet([Rule(target, (Condition(attribute, "=", value),))])


@pytest.fixture
def notes():
    """Falling notes: 30 diminuendo, 2 crescendo and 8 neither. Rising ones: 1, 30 and 9."""
    falling = ["diminuendo"] * 30 + ["crescendo"] * 2 + [None] * 8
    rising = ["diminuendo"] + ["crescendo"] * 30 + [None] * 9
    return pd.DataFrame(
        {
            "dir_prev": ["down"] * 40 + ["up"] * 40,
            "cadence": "none",
            "time_signature": "3/4",
            "performer": None,
            "dynamics": falling + rising,
            "label_settings": musicrules.ExpressionSettings(velocity_threshold=3).label_text(),
        }
    )


@pytest.fixture
def noise(tmp_path):
    random = np.random.default_rng(1)
    table = pd.DataFrame(random.random((200, 12))).add_prefix("x")
    table.assign(label=random.choice(["jig", "reel"], 200)).to_csv(tmp_path / "t.csv", index=False)
    return tmp_path / "t.csv"


def page(rules, table, folder, **options):
    report = musicrules.write_report(rules, table, folder / "r.html", examples=0, **options)
    return report.read_text(encoding="utf-8")


@pytest.mark.filterwarnings("ignore:rows left out")
@pytest.mark.parametrize("learn", [musicrules.learn_rules, musicrules.find_subgroups])
def test_every_covered_note_is_counted_and_the_class_defined(learn, notes, tmp_path):
    rules = learn(notes, "diminuendo", trust=False)
    musicrules.save_rules(rules, tmp_path / "rules.json")
    loaded = musicrules.load_rules(tmp_path / "rules.json")
    for shown in (str(loaded), loaded._repr_html_(), page(loaded, notes, tmp_path)):
        assert "30 for, 2 against, 8 neither" in shown
        assert "by over 3 in MIDI velocity, and also softer than" in shown
    assert loaded.to_frame().loc[0, "neither"] == 8
    counts = musicrules.evaluate(loaded, notes)
    assert counts.loc[0, ["tp", "fp", "neither"]].tolist() == [30, 2, 8]
    assert "by over 3" in counts.attrs["definitions"]["diminuendo"]


def test_a_chance_rule_leaves_the_lists_totals_and_plots(notes, tmp_path, cli):
    found = musicrules.learn_rules(notes, "diminuendo", trust=False)
    lucky = replace(found[0], conditions=(Condition("dir_prev", "=", "up"),))
    both = [
        replace(found[0], figures={"verdict": "solid"}),
        replace(lucky, figures={"verdict": "chance"}),
    ]
    summary = {"diminuendo": {"tp": 31, "positives": 31, "fp": 32, "negatives": 32}}
    summary["diminuendo"]["held_out_precision"] = summary["diminuendo"]["held_out_coverage"] = 0.5
    rules = accounted(replace(found, rules=both, summary=summary), open_table(notes))
    assert "1 rule (1 left out as chance); covers 30 of 31" in str(rules)
    assert "held out:" not in str(rules)
    assert "31 for, 32 against, 17 neither" in str(rules.show(all_rules=True))
    for shown in (str(rules), rules._repr_html_(), page(rules, notes, tmp_path)):
        assert "Left out: 1 rule that chance could explain" in shown
        assert " = up =" not in shown
    assert " = up =" in page(rules, notes, tmp_path, all_rules=True)
    with pytest.warns(MusicRulesWarning, match="Left out: 1 rule"):
        assert len(plots.coverage_precision(rules).lines[0].get_xdata()) == 1
    assert len(plots.roc(rules, all_rules=True).lines[1].get_xdata()) == 2

    files = tmp_path / "rules.json", tmp_path / "notes.csv"
    musicrules.save_rules(rules, files[0])
    musicrules.write_table(notes, files[1])
    assert musicrules.evaluate(*files, per_rule=True)["verdict"].tolist() == ["solid", "chance"]
    printed = cli("evaluate", *files, "--per-rule")
    assert "dir_prev = up" not in printed.out
    assert "Left out: 1 rule" in printed.err
    assert "dir_prev = up" in cli("evaluate", *files, "--per-rule", "--all-rules").out


@pytest.mark.parametrize(
    ("command", "has_rules"),
    [(["subgroups"], True), (["rules"], True), (["rules", "--min-coverage", "0.9"], False)],
)
def test_on_noise_nothing_is_found(command, has_rules, noise, tmp_path, cli):
    file = tmp_path / "rules.json"
    printed = cli(*command, noise, "-o", file)
    assert (printed.status, "=>" in printed.out) == (0, False)
    assert printed.out.startswith("Nothing was found")
    assert bool(json.loads(file.read_text())["rules"]) == has_rules
    assert ("=>" in cli(*command, noise, "--all-rules").out) == has_rules
    assert musicrules.load_rules(file)._repr_html_().startswith("<p><b>Nothing was found")
    assert "<title>Nothing was found</title>" in page(file, noise, tmp_path)
    assert "Nothing was found" in cli("evaluate", file, noise, "--per-rule").err


def test_rendering_leaves_chance_rules_out():
    lucky = RuleSet([Rule("staccato", (), figures={"verdict": "chance"})])
    with pytest.warns(MusicRulesWarning, match="Left out: 1 rule"):
        plain = musicrules.render(RELEASED / "hill0.abc", lucky)
    played = musicrules.render(RELEASED / "hill0.abc", lucky, all_rules=True)
    assert plain.to_frame()["articulation"].isna().all()
    assert (played.to_frame()["articulation"] == "staccato").all()


def test_rules_without_verdicts_are_all_shown():
    rules = musicrules.load_rules(RELEASED / "subgroups.json")
    assert str(rules).count("=>") == len(rules)
    assert "p-values but no verdicts" in str(rules)


def test_a_report_rounds_a_stored_mean(tmp_path):
    table = pd.DataFrame({"notes": [90, 200, 110], "label": ["song", "reel", "song"]})
    rules = replace(typed("notes", "H", "reel"), thresholds={"notes": 400 / 3})
    assert "H is above 133.3." in page(rules, table, tmp_path)


def test_a_mistyped_value_is_refused(notes):
    with pytest.raises(MusicRulesError, match="no such value; did you mean 'down'"):
        musicrules.evaluate(typed("dir_prev", "donw"), notes)
    with pytest.raises(MusicRulesError, match=r"cadence = PAC: no such value; .* perfect"):
        musicrules.evaluate(typed("cadence", "PAC"), notes)
    with pytest.raises(MusicRulesError, match="no such value"):
        musicrules.render(RELEASED / "hill0.abc", typed("cadence", "PAC"))


def test_a_value_that_the_table_lacks_is_not_refused(notes):
    assert musicrules.evaluate(typed("cadence", "Perfect"), notes)["tp"].tolist() == [0]
    with pytest.warns(MusicRulesWarning, match="no such value in this table"):
        assert musicrules.evaluate(typed("time_signature", "7/8"), notes)["tp"].tolist() == [0]


@pytest.mark.parametrize("blank", [None, ""])
def test_an_empty_grouping_column_is_named(notes, blank):
    notes = notes.assign(performer=blank).dropna(subset="dynamics")
    plain = pd.DataFrame({"x": range(80), "performer": blank})
    for call in (
        lambda: musicrules.evaluate(typed("dir_prev", "up"), notes, by="performer"),
        lambda: musicrules.learn_rules(notes, group="performer"),
        lambda: musicrules.learn_rules(notes, split_by="performer"),
        lambda: musicrules.cross_validate(notes, by="performer"),
        lambda: musicrules.find_subgroups(notes, "dynamics", group="performer"),
        lambda: musicrules.find_subgroups(notes, "dynamics", split_by="performer"),
        lambda: musicrules.find_subgenres(plain, by="performer"),
    ):
        with pytest.raises(MusicRulesError, match="the column performer is empty"):
            call()


@pytest.mark.parametrize("learn", [musicrules.learn_rules, musicrules.find_subgroups])
def test_amounts_are_no_classes_but_codes_are(learn):
    table = pd.DataFrame({"x": range(60), "year": np.repeat([1850, 1875, 1900], 20)})
    with pytest.raises(MusicRulesError, match=r"year holds numbers .* 1850 to 1900"):
        learn(table, "year")
    assert learn(table, "year", nominal="year", trust=False).classes == ["1850", "1875", "1900"]
    coded = table.assign(year=table["year"].rank(method="dense"))
    assert learn(coded, "year", trust=False).classes == ["1", "2", "3"]

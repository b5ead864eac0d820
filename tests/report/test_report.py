import json
import shutil

import numpy as np
import pandas as pd
import pytest
from lxml import html

import musicrules
from musicrules.learn import Condition, Rule, RuleSet
from musicrules.model.performance import PEDAL, SUSTAIN
from musicrules.report import page


def figures(root, kind):
    return root.xpath(f"//div[@class='grid {kind}']/figure")


def marked_strike(figure):
    """The marked note's id and pass, and the length and pitch that sound when it lights up."""
    (note,) = figure.find_class("marked")
    sound = json.loads(figure.find(".//button").get("data-sound"))
    (strike,) = [s for s in sound if s[0] == pytest.approx(float(note.get("data-at")))]
    return note.get("data-id"), int(note.get("data-pass")), strike[1], strike[2]


@pytest.mark.parametrize("kind", ["ids", "no ids", "match", "abc", "midi"])
def test_the_marked_note_is_the_covered_one_in_each_pass(kind, performed, leap_rules, report):
    table = performed(kind)
    first, second = leap_rules[0].rows(table)["score_id"]
    root = report(leap_rules, table)
    (hit,), (miss,) = figures(root, "hits"), figures(root, "misses")
    turn = 1 if kind == "midi" else 2  # a MIDI score has its repeat written out
    assert marked_strike(hit) == (second, turn, pytest.approx(0.15), 62)
    assert marked_strike(miss) == (first, 1, pytest.approx(0.54, abs=0.002), 62)
    place = {"midi": "bar 7", "match": "bar 7 (pass 2)"}.get(kind, "bar 3 (pass 2)")
    assert hit.get("data-name").endswith(place)
    assert "held for 25% of its length" in hit.text_content()
    if kind in ("ids", "match"):
        assert first == second == "k9"


def test_the_sound_has_the_pianists_timing_and_pedal(performed):
    row = performed().iloc[0]
    aligned = musicrules.align(row["score_file"], row["source_file"]).alignment
    pedals = np.array([(0.1, SUSTAIN, 127), (1.0, SUSTAIN, 0)], PEDAL)
    object.__setattr__(aligned.performance, "pedals", pedals)
    onsets, lengths, pitches, _ = zip(*musicrules.excerpt(aligned, bars=1).sound, strict=True)
    assert onsets == pytest.approx([0, 0.6, 1.2, 1.8])
    assert lengths == pytest.approx([1.0, 0.54, 0.54, 0.54], abs=0.002)
    assert pitches == (60, 64, 67, 65)


def test_batik_examples_are_covered_hits_and_misses(data, report):
    files = [data / "batik/match" / f"{name}.match" for name in ("kv280_2", "kv331_2")]
    table = musicrules.expression_table(files, jobs=1)
    rule = Rule("ritardando", (Condition("abstract_duration_context", "=", "equal-longer"),))
    root, covered = report(RuleSet([rule]), table, examples=5), rule.rows(table)
    labels = covered.set_index(["piece", "score_id", "pass"])["timing"]
    passes = set()
    for kind, label in (("hits", "ritardando"), ("misses", "accelerando")):
        assert len(figures(root, kind)) == 5
        for figure in figures(root, kind):
            (note,) = figure.find_class("marked")
            piece, turn = figure.get("data-name").split(",")[0], int(note.get("data-pass"))
            assert labels[piece, note.get("data-id"), turn] == label
            passes.add(turn)
    assert passes >= {1, 2}


def test_moved_files_are_named_and_the_rest_is_shown(performed, leap_rules, report, tmp_path):
    table = performed()
    shutil.rmtree(tmp_path / "music")
    with pytest.warns(musicrules.MusicRulesWarning, match="2 of the 2 source files have moved"):
        root = report(leap_rules, table)
    text = root.text_content()
    assert "have moved" in text and "pianist.mid" in text and leap_rules[0].body in text
    assert not figures(root, "hits")
    assert tmp_path.name not in html.tostring(root, encoding="unicode")


def test_a_changed_recording_is_not_shown_as_the_tables(performed, leap_rules, report):
    table = performed()
    table["onset_sec"] += 0.1
    with pytest.warns(musicrules.MusicRulesWarning, match="changed since the table was made"):
        assert not figures(report(leap_rules, table), "hits")


def test_a_folk_report_has_table_2_distributions_and_openings(tunes, metre_rules, report):
    root = report(metre_rules, tunes, examples=3)
    jig = [cell.text for cell in root.xpath("//table[@id='table-2']/tr[1]/td")[1:]]
    assert jig == ["0.40", "1.00", "1.00", "1.00", "0.40", "1.00", "1.00"]
    titles = {figure.findtext(".//b") for figure in figures(root, "hits")}
    assert titles >= {"<script>alert(1)</script>", "Second", "Two", "Three"}
    assert all(figure.find_class("note") for figure in figures(root, "hits"))
    assert root.xpath("//img[@alt='M_Range in each class']")
    assert "semitones" in root.xpath("//button[text()='M_Range']/@title")[0]
    assert len(root.xpath("//script")) == 1


def test_any_table_gives_a_report_and_its_text_stays_text(report):
    name, nasty = '"><b id="x">$\\frac$', "</style><img src=x>_$\\oops$"
    table = pd.DataFrame({name: [1, 2, 3, 4] * 10, "class": [nasty, nasty, "b", "b"] * 10})
    root = report(musicrules.learn_rules(table, trust=False), table, title="<i>mine</i>")
    assert root.findtext(".//h1") == "<i>mine</i>"
    assert nasty in [heading.text for heading in root.iter("th")]
    assert not root.xpath("//*[@id='x'] | //img[@src='x'] | //*[@data-sound]")


@pytest.mark.parametrize(
    ("learn", "options"),
    [
        ("learn_rules", {"learner": "ripper", "trust": False, "seed": 3, "ignore": "noise"}),
        ("learn_rules", {"target": "waltz", "min_precision": 0.9, "shuffles": 9, "folds": 2}),
        ("find_subgroups", {"max_conditions": 1, "shuffles": 9, "nominal": "beats"}),
        ("find_subgroups", {"exact": True, "max_rules": 2, "trust": False}),
    ],
)
def test_the_recipe_learns_the_same_rules(learn, options, report, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = {"beats": [2, 3, 4] * 20, "noise": range(60), "label": ["a, b", "waltz", "reel"] * 20}
    musicrules.write_table(pd.DataFrame(rows), "table.csv")
    musicrules.save_rules(getattr(musicrules, learn)("table.csv", **options), "rules.json")
    recipe = report("rules.json", "table.csv").get_element_by_id("recipe").text
    again = eval(recipe, {"musicrules": musicrules})
    assert len(again) and again.to_json() == (tmp_path / "rules.json").read_text("utf-8")


def test_figures_are_this_tables_and_weak_rules_carry_cautions(report):
    learned = pd.DataFrame({"x": [0, 1] * 20, "label": ["no", "yes"] * 20})
    rules = musicrules.learn_rules(learned, "yes", trust=False)
    other = pd.DataFrame({"x": [1, 1, 1, 1, 0], "label": ["yes", "no", "no", "no", "yes"]})
    (rule,) = report(rules, other).find_class("rule")
    shown = {term.text_content(): term.getnext().text for term in rule.iter("dt")}
    assert shown == {"Precision": "25%", "Coverage": "50.0%", "When learned": "100%"}
    assert "no better than guessing" in rule.text_content()


def test_many_rules_share_the_excerpts_among_the_classes(tunes, metre_rules, report, monkeypatch):
    monkeypatch.setattr(page, "MAX_EXCERPTS", 4)
    root = report(RuleSet([metre_rules[0], *metre_rules]), tunes, examples=1)
    shown = [rule for rule in root.find_class("rule") if rule.find_class("mr-excerpt")]
    assert [rule.find_class("topic")[0].text_content()[-4:] for rule in shown] == [" jig", "reel"]
    assert "2 of the 3 findings have excerpts" in root.text_content()


def test_the_command_keeps_an_earlier_report(cli, tunes, metre_rules, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    musicrules.write_table(tunes, "tunes.csv")
    musicrules.save_rules(metre_rules, "rules.json")
    assert cli("report", "rules.json", "tunes.csv", "--examples", 0).status == 0
    written = (tmp_path / "report.html").read_bytes()
    for arguments, cause in [
        ((), "report.html exists"),
        (("-o", "report.pdf"), "must end in one of .html"),
        (("-o", "report.html", "--examples", -1), "examples"),
    ]:
        result = cli("report", "rules.json", "tunes.csv", *arguments)
        assert result.status == 2 and cause in result.err and result.err.count("\n") == 1
    assert (tmp_path / "report.html").read_bytes() == written

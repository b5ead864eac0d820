"""What a report says of rules with amounts, of compared groups and of motifs."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import musicrules
from musicrules.learn import Condition, Rule, RuleSet
from musicrules.learn.core.amounts import Grading
from musicrules.report import lists, page

RELEASED = Path(__file__).parents[1] / "released" / "files"
LEAP = (Condition("int_next", ">=", 12),)


def words(element):
    return " ".join(element.text_content().split())


def charts(root):
    """What each chart of the findings says to a screen reader."""
    return root.xpath("//article//figure[@class='chart']/svg/@aria-label")


def sounds(root):
    figure = root.xpath("//div[@class='grid hits']/figure")[0]
    return [np.array(json.loads(sound)) for sound in figure.xpath(".//@data-sound")]


def test_the_summary_names_the_music_and_states_the_finding(report, three_works, downbeat_rules):
    summary = words(report(downbeat_rules, three_works, examples=0).get_element_by_id("summary"))
    assert summary.startswith("How Ann plays this music 3 performances of 3 pieces, played by Ann:")
    rule = downbeat_rules[0]
    assert f"600 melody notes. {rule.sentence} {rule.extent} Solid" in summary
    assert "25" in rule.extent


def test_a_finding_says_where_it_fails_and_pictures_its_effect(report, three_works, downbeat_rules):
    root = report(downbeat_rules, three_works, examples=0)
    assert words(root.find_class("where")[0]) == "It fails in 1 of 3 pieces: Gigue."
    effect, by_work = charts(root)
    assert effect.endswith("these notes: 67; all others: 90")
    assert by_work.endswith("Air: \N{MINUS SIGN}40; =1+1: \N{MINUS SIGN}40; Gigue: +10")


def test_a_graded_rule_is_pictured_along_its_attribute(report):
    table = pd.DataFrame({"height": [1, 2, 3] * 10, "loudness": [50, 54, 58] * 10})
    rule = Rule("loudness", (), amount=4, grading=Grading("height"))
    assert charts(report(RuleSet([rule]), table, kind="other"))[0].endswith("3: 58; 2: 54; 1: 50")


def test_solid_rules_lead_and_a_repetition_is_said_once(report, three_works, downbeat_rules):
    def rule(beat, **figures):
        tests = (Condition("beat_in_bar", "=", beat),)
        return replace(downbeat_rules[0], conditions=tests, figures=figures)

    def order(*rules):
        root = report(RuleSet(rules), three_works, examples=0)
        return root, [words(code).split()[2] for code in root.xpath("//article//code")]

    weak, strong = rule(2, verdict="solid", explained=0.1), rule(3, verdict="solid", explained=0.2)
    assert order(rule(1, verdict="tentative", explained=0.9), weak, strong)[1] == ["3", "2", "1"]
    root, beats = order(rule(1, rank=2), rule(2, rank=1), rule(3, same_as=2))
    assert beats == ["2", "1"]
    slight, beats = order(rule(1, rank=1), rule(2, minor=1))
    assert beats == ["1"] and "include 1 rule too slight" in words(slight)
    assert rule(3).sentence in words(root.get_element_by_id("finding-2"))


def test_each_rule_finds_the_table_of_its_unit(report, performed):
    notes = performed()
    manifest = Path(notes["source_file"][0]).with_name("manifest.csv")
    beats = musicrules.expression_table(manifest, unit="beat", jobs=1)
    of_beats = Rule("relative_tempo", (Condition("beat_in_bar", "=", 2),), amount=0.9, kind="beats")
    rules = RuleSet([Rule("tempo_ratio", LEAP, amount=1.2, kind="notes"), of_beats])
    text = words(report(rules, [beats, notes]))
    assert "List the 2 notes" in text and "List the 8 beats" in text
    assert "No table of beats was given" in words(report(rules, notes))
    with pytest.raises(musicrules.MusicRulesError, match="the rules are for beats"):
        report(RuleSet([of_beats]), notes)


def test_without_the_rule_only_its_amount_is_gone(report, performed):
    table = performed()
    table.loc[table["int_next"] >= 12, ["tempo_ratio", "velocity_change"]] = [1.5, 9]

    def heard(measure, amount):
        played, without = sounds(report(RuleSet([Rule(measure, LEAP, amount=amount)]), table))
        return played, without, played[:, 2].tolist().index(62)

    played, without, at = heard("tempo_ratio", 1.5)
    gaps = np.diff(without[:, 0])
    assert gaps[at] == pytest.approx(0.6 / 1.5, abs=0.002)
    assert np.delete(gaps, at) == pytest.approx(0.6, abs=0.002)
    played, without, at = heard("velocity_change", 9)
    assert (played - without)[at].tolist() == [0, 0, 0, 9]
    assert np.delete(played - without, at, axis=0) == pytest.approx(0)


def test_without_a_class_rule_its_note_is_played_plainly(report, performed, leap_rules):
    played, without = sounds(report(leap_rules, performed()))
    at = played[:, 2].tolist().index(62)
    assert (played[at, 1], without[at, 1]) == pytest.approx((0.15, 0.9 * 0.6), abs=0.002)


def test_neighbours_are_marked_unless_the_table_lost_them(report, performed, leap_rules):
    def neighbours(table):
        (hit,) = report(leap_rules, table).xpath("//div[@class='grid hits']/figure")
        at = float(hit.find_class("marked")[0].get("data-at"))
        return [round(float(note.get("data-at")) - at, 1) for note in hit.find_class("neighbour")]

    table = performed()
    assert neighbours(table) == [-0.6, 0.6]
    assert neighbours(table[table["pitch"] != 74]) == [-0.6]


def test_a_motif_is_marked_where_it_stands(report, tunes):
    rule = Rule("reel", (Condition("intervals(+12 -3)", "=", "present"),))
    hits = report(RuleSet([rule]), tunes).xpath("//div[@class='grid hits']/figure")
    assert len(hits) == 2
    for hit in hits:
        pitches = {s[0]: s[2] for s in json.loads(hit.find(".//button").get("data-sound"))}
        assert [pitches[float(n.get("data-at"))] for n in hit.find_class("marked")] == [62, 74, 71]
        assert "starts in bar 3" in words(hit) and hit.find_class("bracketSpan")


def test_the_degree_whose_tuning_a_rule_speaks_of_is_ringed(report, tmp_path):
    (tmp_path / "rast").mkdir()
    (tmp_path / "rast" / "a.abc").write_text("X:1\nM:4/4\nL:1/4\nK:C\nCD_/EF|GF_/ED|C4|\n")
    rule = Rule("rast", (Condition("third_cents", "<", 380),))
    root = report(
        RuleSet([rule]), musicrules.feature_table(tmp_path / "rast", jobs=1).assign(label="rast")
    )
    (hit,) = root.xpath("//div[@class='grid hits']/figure")
    assert [note.get("data-at") for note in hit.find_class("marked")] == ["1.000", "3.000"]
    assert "the third, 350 cents above the final" in words(hit)


def test_examples_are_neither_the_slightest_cases_nor_the_wildest(report, performed):
    table = performed()
    is_covered = table["beat_in_bar"] == 2
    table["velocity_change"] = 0.0
    table.loc[is_covered, "velocity_change"] = [1, 90, 8, 9, 10, 11, 2, 80]
    rule = Rule("velocity_change", (Condition("beat_in_bar", "=", 2),), amount=26)
    hits = report(RuleSet([rule]), table, examples=3).xpath("//div[@class='grid hits']/figure")
    assert len(hits) == 3
    assert all(re.search(r"Velocity \+(8|9|10|11) ", words(hit)) for hit in hits)


def test_a_composer_is_set_against_the_other_pieces(report, three_works):
    table = three_works.assign(composer=np.where(three_works["work"] == "gigue", "Bach", "Rameau"))
    tests, figures = (Condition("composer", "=", "Rameau"),), {"same_works": 0}
    rule = Rule(
        "articulation_ratio", tests, None, figures, amount=-0.1, kind="notes", group="Rameau"
    )
    root = report(RuleSet([rule]), table, examples=0)
    assert root.findtext(".//h1") == "What sets each composer apart"
    assert words(root.find_class("where")[0]) == "It holds in both pieces."


def test_files_and_their_folder_give_the_credits(report, tunes, metre_rules, tmp_path):
    kern = tmp_path / "tunes" / "reel" / "two.krn"
    kern.write_text("!!!ENC: Ann\n!!!YEM: CC BY 4.0\n" + kern.read_text())
    (tmp_path / "tunes" / "LICENSE").touch()
    method = words(report(metre_rules, tunes, examples=0).get_element_by_id("method"))
    assert "Data: Encoded by Ann. Rights: CC BY 4.0." in method and "see LICENSE" in method


def test_variants_stand_side_by_side(report, tunes, metre_rules):
    tunes["variant_group"] = ["a", "b", "c", "a", "e"]
    shown = report(metre_rules, tunes).get_element_by_id("music").xpath(".//figure/@data-name")
    assert sorted(shown) == ["<script>alert(1)</script>", "Three"]


def test_a_pianist_is_set_against_the_others_on_the_same_notes(report, three_works):
    playings = [
        three_works.assign(
            performer=name,
            piece=three_works["piece"] + name,
            articulation_ratio=three_works["articulation_ratio"] + more,
        )
        for name, more in (("Ann", 0.3), ("Bo", 0), ("Cy", 0))
    ]
    tests = (Condition("performer", "=", "Ann"),)
    rule = Rule("articulation_ratio", tests, amount=0.3, kind="notes", group="Ann")
    root = report(RuleSet([rule]), pd.concat(playings), examples=0)
    assert root.findtext(".//h1") == "What sets each pianist apart"
    sides, by_work = charts(root)
    assert sides.endswith("Ann: +30; Bo: \N{MINUS SIGN}15; Cy: \N{MINUS SIGN}15")
    assert by_work.count("+30") == 3


def test_a_bars_tempo_is_that_of_its_mean_beat(report, three_works, downbeat_rules):
    periods = np.tile([0.5, 0.5, 1.5, 1.5] + [0.5] * 4, 75)  # bars at 60 and at 120 by turns
    root = report(downbeat_rules, three_works.assign(beat_period_sec=periods), examples=0)
    svg = root.get_element_by_id("music").find(".//svg")
    heights = {text.text: float(text.get("y")) - 4 for text in svg.findall("text")[1:5]}
    first, second = svg.find(".//g[@class='lines']/path").get("d").split("L")[:2]
    assert [float(point.split()[1]) for point in (first, second)] == [heights["60"], heights["120"]]


def test_past_its_limits_a_report_says_what_it_lacks(
    report, three_works, downbeat_rules, performed, leap_rules, monkeypatch
):
    monkeypatch.setattr(lists, "_MOST_ROWS", 300)
    assert "lists hold a random 50%" in words(report(downbeat_rules, three_works, examples=0))
    monkeypatch.setattr(page, "MAX_BYTES", 1000)
    root = report(leap_rules, performed())
    assert "0 of the 1 findings have excerpts" in words(root) and not root.find_class("mr-excerpt")


@pytest.mark.parametrize("rules", ["plcg", "subgroups", "subgenres"])
def test_released_files_give_a_report(report, rules):
    table = musicrules.read_table(RELEASED / ("notes.csv" if rules == "plcg" else "tunes.csv"))
    if rules == "subgenres":
        table = table.merge(musicrules.read_table(RELEASED / "members.csv"), how="left")
    root = report(RELEASED / f"{rules}.json", table, examples=0)
    claims = sorted(words(claim) for claim in root.xpath("//article//h3"))
    assert claims == sorted(r.sentence for r in musicrules.load_rules(RELEASED / f"{rules}.json"))


def test_a_public_corpus_is_known_by_its_checksums_and_credited(data, report, leap_rules):
    table = musicrules.expression_table(data / "batik/match/kv280_2.match", jobs=1)
    assert "Data: Patricia Hu and Gerhard Widmer" in words(report(leap_rules, table, examples=0))


def test_a_table_that_can_show_nothing_is_said_to(report, three_works, leap_rules):
    unlabelled = three_works.assign(int_next=12, articulation=None)
    assert "It covers nothing" in words(report(leap_rules, unlabelled, examples=0))
    with pytest.raises(musicrules.MusicRulesError, match="holds text"):
        report(RuleSet([Rule("x", (), amount=1)]), pd.DataFrame({"x": ["a", "b"]}))

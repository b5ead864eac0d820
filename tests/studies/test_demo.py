import pytest

import musicrules
from musicrules.studies.bundled import PLANTED_RULES
from musicrules.studies.demo import Demo


def test_the_demo_mines_tunes_and_recovers_the_planted_rules(cli, tmp_path):
    result = cli("demo", "-o", tmp_path)
    assert (result.status, result.err) == (0, "")
    assert "SIMULATED" in result.out
    assert "corpus fetch batik" in result.out
    tunes = musicrules.read_table(tmp_path / "demo-folk/features.csv")
    subgroups = musicrules.load_rules(tmp_path / "demo-folk/subgroups.json")
    assert tunes["label"].value_counts().to_dict() == dict.fromkeys(subgroups.classes, 120)
    assert all(rule.coverage > 2 * rule.counts.fp_rate for rule in subgroups)
    notes = musicrules.read_table(tmp_path / "demo-piano/notes.csv")
    rules = musicrules.load_rules(tmp_path / "demo-piano/rules.json")
    for planted in PLANTED_RULES:
        meant = planted.covers(notes)
        picked = musicrules.RuleSet(rules.for_class(planted.target)).covers(notes).any(axis=0)
        assert picked[meant].mean() >= 0.9
        assert meant[picked].mean() >= 0.7  # PLCG's own threshold
    piano, folk = (
        musicrules.load_rules(tmp_path / f"demo-{half}/findings.json") for half in ("piano", "folk")
    )
    assert {rule.target for rule in folk} == set(subgroups.classes)
    recovery = Demo(notes, piano, rules, tunes, folk, subgroups).recovery()
    assert recovery["found"].tolist() == pytest.approx([1.15, 8, -0.4], rel=0.1)
    assert recovery["found"][0] == pytest.approx(1.15, abs=0.015)


def test_a_file_is_no_folder_for_the_demo(cli, tmp_path):
    (tmp_path / "taken").touch()
    result = cli("demo", "-o", tmp_path / "taken")
    assert result.status == 2
    assert "is not a folder" in result.err

import pandas as pd

import musicrules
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
    recovery = Demo(pd.DataFrame(), subgroups, notes, rules).recovery()
    assert (recovery["found"] >= 0.9 * recovery["planted"]).all()
    precision = recovery["found"] / (recovery["found"] + recovery["others"])
    assert (precision >= 0.7).all()  # PLCG's own threshold


def test_a_file_is_no_folder_for_the_demo(cli, tmp_path):
    (tmp_path / "taken").touch()
    result = cli("demo", "-o", tmp_path / "taken")
    assert result.status == 2
    assert "is not a folder" in result.err

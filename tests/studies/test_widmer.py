import pandas as pd
import pytest

from musicrules import MusicRulesError, reproduce_widmer
from musicrules.studies.widmer import published, systematic
from musicrules.studies.widmer.claims import transfer_claims


def test_the_published_table_1_adds_up():
    table = pd.DataFrame(published.TABLE_1).T
    for tempo in ("slow", "fast"):
        assert (
            table[table.index.str.startswith(f"{tempo} ")].sum().tolist()
            == table.loc[tempo].tolist()
        )
    assert [counts.positives for counts in published.TABLE_2.values()] == table.loc[
        "total"
    ].tolist()[:6]


def test_the_criterion_reads_the_papers_table_4_as_its_text_does():
    training, test = (
        pd.DataFrame(
            {"class": name, "rules": 1} | counts.figures() for name, counts in table.items()
        )
        for table in (published.TABLE_2, published.TABLE_4)
    )
    failing = [c.claim.split()[1] for c in transfer_claims(training, test, "Chopin") if not c.holds]
    assert failing == ["diminuendo", "legato"]


def test_a_small_study_writes_every_table_and_figure(data, tmp_path, monkeypatch):
    monkeypatch.setattr(systematic, "PRUNINGS", (1.0, 3.0))
    paths = [data / f"batik/match/{name}.match" for name in ("kv280_2", "kv331_1")]
    paths += sorted((data / "vienna4x22/match").glob("*_p01.match"))
    results = reproduce_widmer(paths, tmp_path, jobs=1)
    expected = {f"table_{n}.csv" for n in range(1, 7)} | {f"figure_{n}.png" for n in range(5, 9)}
    assert expected | {"README.md", "claims.csv", "rules.json"} <= {
        p.name for p in tmp_path.iterdir()
    }
    assert results["table_6"]["positives"].nunique() == 1
    assert results["table_1"]["ritardando"].iloc[-1] == results["table_2"]["positives"].iloc[0]


def test_test_performances_alone_are_refused(data):
    with pytest.raises(MusicRulesError, match="training corpus"):
        reproduce_widmer([data / "vienna4x22/match/Chopin_op38_p01.match"], jobs=1)


def test_viennas_extra_takes_are_no_training_notes(data):
    vienna = data / "vienna4x22"
    take = [vienna / "musicxml/Chopin_op38.musicxml", vienna / "midi/Chopin_op38_1st-3rd_p01.mid"]
    with pytest.raises(MusicRulesError, match="all test performances"):
        reproduce_widmer(take, jobs=1)

from dataclasses import replace

import numpy as np
import pytest

import musicrules
from musicrules import MusicRulesWarning
from musicrules.expression.transcription import sounds_transcribed
from musicrules.expression.units.melody_rows import MELODY
from musicrules.formats.sources import Blob, read_score
from musicrules.model.alignment import LINK, Alignment
from musicrules.model.performance import PEDAL, PERFORMED_NOTE, SUSTAIN, Performance
from musicrules.model.unfolding import as_played

SCORE = as_played(read_score(Blob("a.abc", b"X:1\nM:4/4\nL:1/4\nK:C\n" + b"CGEG|" * 12)))
ONSETS = np.arange(48) / 2
EACH_BAR = [
    (2 * bar + late, SUSTAIN, depth) for bar in range(12) for late, depth in ((0.1, 127), (1.99, 0))
]


def played(ends, pedals=(), onsets=ONSETS, transcribed=False):
    notes, links = np.zeros(48, PERFORMED_NOTE), np.zeros(48, LINK)
    notes["onset_sec"], notes["offset_sec"], notes["pitch"] = onsets, ends, SCORE.notes["pitch"]
    links["score_row"] = links["performance_row"] = range(48)
    links["confidence"] = 1
    take = Performance("a.mid", notes, np.array(list(pedals), PEDAL), transcribed=transcribed)
    return Alignment(SCORE, take, links)


@pytest.mark.parametrize("pedals", [EACH_BAR, ()])
def test_notes_that_last_as_the_pedal_does_are_heard_and_others_are_keys(pedals):
    bars = np.repeat(np.arange(12) * 2, 4)
    assert sounds_transcribed(played(bars + np.tile([1.99, 1.5, 1.99, 1.99], 12), pedals))
    for held in (0.2, 0.5, 0.58):
        assert not sounds_transcribed(played(ONSETS + held, pedals))


def test_articulation_is_missing_under_the_pedal_alone():
    alignment = played(ONSETS + 0.2, EACH_BAR[:2], transcribed=True)
    labels = MELODY.table(alignment)["articulation"].fillna("")
    assert list(labels[:6]) == ["", "", "", "", "staccato", "staccato"]


def test_a_timing_label_needs_twenty_milliseconds():
    onsets = ONSETS + 0.015 * (ONSETS > 2) + 0.025 * (ONSETS > 5)  # by 3% and by 5%
    heard = played(onsets + 0.2, onsets=onsets, transcribed=True)
    keys = replace(heard, performance=replace(heard.performance, transcribed=False))
    lengthened = [
        np.flatnonzero(MELODY.table(a)["timing"].isin(["ritardando"])) for a in (keys, heard)
    ]
    assert [list(rows) for rows in lengthened] == [[4, 10], [10]]


def test_a_transcribed_schubert_beside_a_recording_of_keys(data):
    paths = data / "asap-more/Schubert/Piano_Sonatas/664-2", data / "transcribed"
    with pytest.warns(MusicRulesWarning, match="Schubert_D664_2.mid is taken for a transcription"):
        table = musicrules.expression_table(paths)
    assert list(table.drop_duplicates("piece")["transcribed"]) == ["no", "yes"]
    dotted = table[(table["transcribed"] == "yes") & (table["articulation_mark"] == "staccato")]
    assert len(dotted) > 60
    assert dotted["articulation"].isin(["legato"]).mean() <= 0.05

"""A tune keeps what its file states, in every format and through ``convert``."""

from dataclasses import replace

import numpy as np
import pytest

from musicrules.folk.features.registry import compute_features
from musicrules.folk.melody import CLEAN_MARK, extract_melody
from musicrules.formats.abc.book import read_abc
from musicrules.formats.midi.reader import read_midi
from musicrules.formats.midi.writer import tune_bytes
from musicrules.formats.sources import Blob, read_music
from musicrules.theory.bars import tune_bars, tune_score

SONG = """M:2+2+3/8
K:Ddor
z4 D3|:_/E2 F2 !shortphrase!^/G3|A4 D3:|[M:none]EFG|D5|]
w:Al-le_ sin-gen"""
METRE_FEATURES = (
    *("J_meter", "J_hasmeterchanges", "M_CompoundOrSimpleMeter"),
    *("M_TripleMeter", "M_QuintupleMeter", "M_ChangesOfMeter"),
)


def abc(text):
    return extract_melody(read_abc(f"X:1\nL:1/8\n{text}\n".encode(), "t.abc"))


def converted(tune, **options):
    written = tune_bytes(replace(tune, metadata={"title": CLEAN_MARK}))
    return extract_melody(read_midi(written, "t.mid"), **options)


def features(tune):
    other = abc("M:6/8\nK:C\nC2D2E2|")  # a tune's values must not depend on its batch
    return {name: values[1] for name, values in compute_features([other, tune]).items()}


@pytest.mark.parametrize("through", [lambda tune: tune, converted])
def test_a_tune_keeps_what_is_stated(through):
    tune = through(abc(SONG))
    assert tune.exact_pitch.tolist()[:6] == [62, 63.5, 65, 67.5, 69, 62]
    assert tune.notes["pitch"].tolist()[:6] == [62, 64, 65, 68, 69, 62]
    assert tune.keys.tolist() == [(0, 0, "dorian")]
    assert tune.metres.tolist() == [(0, 7, 8, "2+2+3"), (7440, 0, 0, ""), (8160, 0, 0, "")]
    assert tune.syllables[:7] == ("Al-", "le", "", "sin-", "gen", "", "le")
    assert tune.notes["phrase"].tolist()[:5] == [1, 1, 1, 1, 2]
    bars = tune_bars(tune)
    assert (bars["length_tick"] // 240).tolist() == [3, 7, 7, 7, 7, 3, 5]
    assert (bars["lead_tick"] // 240).tolist() == [4, 0, 0, 0, 0, 0, 0]
    assert tune_score(tune).exact_pitch.tolist() == tune.exact_pitch.tolist()


def test_written_bars_keep_their_place_in_the_score():
    assert abc(SONG).route == (0, 1, 2, 1, 2, 3, 4)


@pytest.mark.parametrize("header", ["M:4/3\nK:C", "M:none\nK:D exp _/b", "M:3+3/8\nK:Em"])
def test_convert_keeps_odd_signatures(header):
    tune = abc(f"{header}\nA B2 ^1/9c3")
    for again in (converted(tune), converted(tune, quantize=False)):
        assert (again.metres.tolist(), again.keys.tolist()) == (
            tune.metres.tolist(), tune.keys.tolist()
        )  # fmt: skip
        assert again.exact_pitch == pytest.approx(tune.exact_pitch, abs=0.001)


def test_free_metre_has_no_metrical_features():
    kern = read_music(Blob("t.krn", b"**kern\n*MX\n4a\n8b\n4.cc\n4dd\n*-\n"))
    for tune in (extract_melody(kern), abc("M:none\nK:C\nA2Bc3d2|"), abc("K:C\nA2Bc3d2|")):
        values = features(tune)
        assert np.isnan(values["A_syncop"])
        assert [values[name] for name in METRE_FEATURES] == [None] * 6


@pytest.mark.parametrize(
    ("metre", "body", "syncopations", "compound"),
    [
        ("2+2+2+3/8", "A2B2c2d3|e2d2c2A3|", 0, "0"),
        ("2+2+2+3/8", "A2B2c2d3|e3d2c2A2|", 2, "0"),
        ("2+2+2+3/8", "d3|A2B2c2d3|", 0, "0"),
        ("9/8", "A2B2c2d3|e2d2c2A3|", 2, "1"),
        ("3+3/8", "A2B2c2|", 1, "1"),
        ("2/4", "A B2 c|[M:none]A B2 c|", 1, "0"),
    ],
)
def test_groups_are_the_beats(metre, body, syncopations, compound):
    values = features(abc(f"M:{metre}\nK:C\n{body}"))
    assert (values["A_syncop"], values["M_CompoundOrSimpleMeter"]) == (syncopations, compound)

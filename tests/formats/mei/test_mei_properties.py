"""The MEI reader against generated music, damaged files and verovio."""

import os
import random
import re
from collections import Counter
from copy import deepcopy
from fractions import Fraction
from itertools import accumulate

import pytest
import verovio
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from music21 import corpus

from musicrules.errors import ReadError
from musicrules.formats.mei.reader import read_mei
from musicrules.formats.sources import read_score
from musicrules.model.unfolding import as_played

MUTATIONS = int(os.environ.get("MUSICRULES_MUTATIONS", "200"))
KEYS = dict(zip("cdefgab", (0, 2, 4, 5, 7, 9, 11), strict=True))
WRAPPERS = [
    "{}",
    "<beam>{}</beam>",
    "<supplied>{}</supplied>",
    "<choice><sic><note pname='c' oct='1' dur='1'/></sic><corr>{}</corr></choice>",
    "<app><lem>{}</lem><rdg><note pname='c' oct='1' dur='1'/></rdg></app>",
]
RICH = b"""
<mei xmlns="http://www.music-encoding.org/ns/mei"><music><body><mdiv label="Largo"><score>
<scoreDef meter.count="2+2" meter.unit="8" keysig="2f" key.mode="minor" dur.default="8" mm="60">
<staffGrp symbol="brace"><staffDef n="1" trans.semi="-2" trans.diat="-1" ppq="4"><layerDef
n="1"/></staffDef><staffDef n="2"><keySig><keyAccid pname="b" accid="1qf"/></keySig>
<meterSigGrp func="alternating"><meterSig count="2" unit="4"/><meterSig count="6" unit="8"/>
</meterSigGrp></staffDef></staffGrp></scoreDef><section><expansion plist="#A #B #A"/>
<section xml:id="A"><measure n="1" xml:id="m" left="rptstart"><staff n="1"><layer n="1">
<tuplet xml:id="t" num="3"><note xml:id="a" pname="c" oct="4" slur="i1" tie="i"><verse><syl
wordpos="i">a</syl></verse></note><note xml:id="b" pname="c" oct="4" slur="t1" accid="s"/>
<rest xml:id="r"/></tuplet><beatRpt/></layer></staff><staff n="2"><layer><graceGrp><note
pname="d" oct="3"/></graceGrp><chord xml:id="c" dur="4" dots="0"><note pnum="50"/><note
pname="e" oct="3" staff="1"/></chord><barLine form="rptend"/><fTrem><note pname="f" oct="3"
dur="4"/><note pname="a" oct="3" dur="4"/></fTrem></layer></staff><slur startid="#a"
endid="#b"/><tie startid="#a" endid="#b"/><arpeg plist="#c"/><fermata tstamp="5"/><octave
staff="2" dis="8" coll="coll" tstamp="1" tstamp2="1m+2"/><pedal dir="down" tstamp="1"/>
<hairpin form="cres" tstamp="1.33" dur="2"/><tempo tstamp="1" mm="80" mm.unit="4">Lento</tempo>
<lyrics staff="2"><verse><syl>la</syl></verse></lyrics></measure></section><ending
xml:id="B" n="1"><measure right="rptend"><staff n="1"><layer><mRpt/></layer></staff>
<staff n="2"><layer><space/><app><lem><note xml:id="d" pname="g" oct="3" tuplet="i1"/>
</lem><rdg><note sameas="#d"/></rdg></app><note xml:id="e" pname="a" oct="3" dur.ppq="2"
tuplet="t1"/></layer></staff><tupletSpan num="3" numbase="2" startid="#d" endid="#e"/>
<tupletSpan num="5" tstamp="1" staff="1"/></measure></ending><measure copyof="#m"/><measure>
<staff n="1"><layer><multiRest num="2"/></layer></staff><staff n="2"><layer><mRpt2/>
</layer></staff></measure><measure><ossia><oStaff n="1"/><staff n="1"><layer><mSpace/>
</layer></staff></ossia><cpMark staff="1" tstamp="1" tstamp2="0m+4" origin.tstamp="-2m+1"
origin.staff="2"/><repeatMark func="daCapo" tstamp="5"/></measure></section></score></mdiv>
<mdiv><parts><part><staffDef n="1"/><section><staff n="1"><layer><tuplet copyof="#t"/>
<barLine/><halfmRpt/></layer></staff></section></part></parts></mdiv></body></music>
</mei>"""
ODD_VALUES = [
    "",
    "0",
    "-1",
    "1",
    "3",
    "0.001",
    "7.5",
    "2048",
    "999",
    "x",
    "²",
    "9" * 30,
    "-9m+1",
    "#m",
]


def events(score):
    score = as_played(score)
    columns = score.onset_quarter, score.duration_quarter, score.notes["pitch"]
    return Counter(zip(*(column.tolist() for column in columns), strict=True))


def left_out(score):
    return sum(map(int, re.findall(r"left out [^(]*\((\d+)\)", " ".join(score.repairs))))


notes = st.tuples(
    st.sampled_from(list(KEYS)),
    st.integers(2, 6),
    st.sampled_from([1, 2, 4, 8, 16]),
    st.integers(0, 2),
    st.sampled_from([None, "s", "f", "n"]),
    st.sampled_from(WRAPPERS),
)


@given(st.lists(st.lists(notes, min_size=1, max_size=8), min_size=1, max_size=4), st.integers(0, 7))
def test_generated_music_comes_back_whatever_wraps_it(bars, sharps):
    measures, pitches, lengths = [], [], []
    for bar in bars:
        layer, in_force = "", {}
        for letter, octave, value, dots, sign, wrapper in bar:
            own = f'pname="{letter}" oct="{octave}" dur="{value}" dots="{dots}"'
            layer += wrapper.format(f"<note {own} accid='{sign}'/>" if sign else f"<note {own}/>")
            if sign:
                in_force[letter, octave] = "fns".index(sign) - 1
            alter = in_force.get((letter, octave), letter in "fcgdaeb"[:sharps])
            pitches.append(12 * octave + 12 + KEYS[letter] + alter)
            lengths.append(sum(Fraction(4, value << dot) for dot in range(dots + 1)))
        measures.append(f"<measure><staff><layer>{layer}</layer></staff></measure>")
    body = f'<scoreDef keysig="{sharps}s"/><section>{"".join(measures)}</section>'
    text = f"<mei><music><body><mdiv><score>{body}</score></mdiv></body></music></mei>"
    score = read_mei(text.encode(), "a.mei")
    assert score.notes["pitch"].tolist() == pitches
    assert score.onset_quarter.tolist() == [0, *accumulate(lengths[:-1])]
    assert len(pitches) + left_out(score) == text.count("<note")


def damaged(chance):
    root = etree.fromstring(RICH)
    elements = list(root.iter())[4:]
    attributes = [pair for element in elements for pair in element.items()]
    for _ in range(chance.randint(1, 5)):
        element, other, kind = chance.choice(elements), chance.choice(elements), chance.randrange(6)
        if kind == 0 and element.getparent() is not None:
            element.getparent().remove(element)
        elif kind == 1:
            other.insert(0, deepcopy(element))
        elif kind == 2:
            element.tag = other.tag
        elif kind == 3:
            element.set(*chance.choice(attributes))
        elif element.attrib:
            element.set(chance.choice(element.keys()), chance.choice(ODD_VALUES))
    data = bytearray(etree.tostring(root))
    if chance.random() < 0.1:
        data[chance.randrange(len(data))] = chance.randrange(256)
    return bytes(data)


def test_damage_gives_a_sound_score_or_a_clear_error():
    read = 0
    for seed in range(MUTATIONS):
        try:
            score = as_played(read_mei(damaged(random.Random(seed)), "a.mei"))
        except ReadError as error:
            assert "\n" not in str(error)
            continue
        read += 1
        assert (score.notes["duration_tick"] >= 0).all(), seed
        assert ((score.notes["pitch"] >= 0) & (score.notes["pitch"] < 128)).all(), seed
        assert (score.bars["length_tick"] > 0).all(), seed
    assert read > MUTATIONS * 0.6


@pytest.mark.parametrize("work", ["joplin/maple_leaf_rag", "schumann_clara/polonaise_op1n1"])
def test_mei_from_verovio_keeps_notes_endings_and_jumps(work):
    path, toolkit = corpus.getWork(work), verovio.toolkit()
    toolkit.loadFile(str(path))
    # The expansions that verovio works out for these two go against their repeat signs.
    text, original = re.sub("<expansion[^>]*>", "", toolkit.getMEI()), read_score(path)
    score = read_mei(text.encode(), "a.mei")
    assert events(score) == events(original)
    signatures = ["beats", "beat_unit", "fifths"]
    assert score.bars[signatures].tolist() == original.bars[signatures].tolist()
    assert set(score.notes[["part", "staff"]].tolist()) == {(1, 1), (1, 2)}


def test_the_printed_accidentals_give_the_pitches_that_an_editor_stated():
    path, toolkit = corpus.getWork("joplin/maple_leaf_rag"), verovio.toolkit()
    toolkit.loadFile(str(path))
    as_printed = re.sub(r'<expansion[^>]*>| accid.ges="\w+"', "", toolkit.getMEI())
    assert events(read_mei(as_printed.encode(), "a.mei")) == events(read_score(path))


def test_every_sample_is_read_and_its_notes_are_accounted_for(data):
    paths = sorted((data / "mei-samples").glob("*.mei"))
    if not paths:
        pytest.skip("the MEI samples are missing")
    for path in paths:
        music, score = etree.parse(path).find("{*}music"), read_score(path)
        written, found = len(music.findall(".//{*}note")), len(score.notes) + left_out(score)
        assert found > written if music.xpath(".//*[@copyof]") else found == written, path.name

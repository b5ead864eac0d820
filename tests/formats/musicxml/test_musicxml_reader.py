"""MusicXML, against the standard, the public test suite and music21."""

import json
import os
import random
import re
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import musicrules
from musicrules.errors import ReadError
from musicrules.formats.musicxml.reader import read_musicxml
from musicrules.model.repeats import notated_route
from musicrules.model.score import Mark
from musicrules.model.unfolding import as_played
from tests.formats.musicxml.markup import (
    COMMON_TIME,
    REPEAT,
    SLUR,
    backup,
    direction,
    document,
    ending,
    events,
    markings,
    note,
    read,
    zipped,
)


def test_upbeat_chord_grace_note_and_second_voice():
    lower = backup(4) + note("C3", 4, "<voice>5</voice><staff>2</staff>")
    upper = note("D4", 0, "<grace/>") + note("C4", 4) + note("E4", 4, "<chord/>")
    score = read(note("G4", 1), upper + lower)
    assert events(score) == [(0, 1, 67), (1, 0, 62), (1, 4, 60), (1, 4, 64), (1, 4, 48)]
    assert score.bars["lead_tick"].tolist() == [3, 0]
    assert score.notes[["staff", "voice"]][-1].tolist() == (2, 5)
    assert score.has(Mark.GRACE).tolist() == [False, True, False, False, False]


@given(st.lists(st.tuples(st.integers(1, 48), st.integers(1, 96)), min_size=1, max_size=6))
def test_time_is_exact_when_the_divisions_change(bars):
    changes = "<attributes><divisions>{}</divisions></attributes>".format
    score = read(*(changes(divisions) + note("C4", length) for divisions, length in bars))
    for ticks, (divisions, length) in zip(score.notes["duration_tick"].tolist(), bars, strict=True):
        assert ticks * divisions == length * score.ticks_per_quarter


def test_rounded_tuplets_get_their_written_value():
    ratio = "<actual-notes>7</actual-notes><normal-notes>4</normal-notes>"
    seventh = note("C4", 69, f"<type>16th</type><time-modification>{ratio}</time-modification>")
    second_voice = backup(480) + note("C3", 480)
    score = read(seventh * 7 + note("D4", 480) + second_voice, note("E4", 480), divisions=480)
    assert events(score)[-3:] == [(1, 1, 62), (1, 1, 48), (2, 1, 64)]
    assert score.duration_quarter[0] == 1 / 7


@pytest.mark.parametrize(
    ("interval", "pitch", "alter", "fifths"),
    [
        ("<diatonic>-1</diatonic><chromatic>-2</chromatic>", 58, -1, -2),  # clarinet in B flat
        ("<diatonic>-4</diatonic><chromatic>-7</chromatic>", 53, 0, -1),  # horn in F
        ("<chromatic>0</chromatic><octave-change>-1</octave-change>", 48, 0, 0),  # double bass
    ],
)
def test_transposition(interval, pitch, alter, fifths):
    attributes = f"<key><fifths>0</fifths></key><transpose>{interval}</transpose>"
    score = read(note("C4"), attributes=attributes)
    assert score.notes[["pitch", "alter"]].tolist() == [(pitch, alter)]
    assert score.bars["fifths"][0] == fifths


def test_a_cue_note_is_silent_but_takes_its_time():
    score = read(note("C4", 2, "<cue/>") + note("D4", 2, '<type size="cue">half</type>'))
    assert events(score) == [(2, 2, 62)]
    assert "cue" in score.repairs[0]


@pytest.mark.parametrize(
    "options",
    [
        {"attributes": "<staves>2</staves>"},
        {"head": "<identification><encoding><software>MuseScore 3</software></encoding>"
                 "</identification>"},
    ],
)  # fmt: skip
def test_small_notes_written_as_cues_sound(options):
    assert read(note("C4", 4, "<cue/>"), **options).has(Mark.CUE).tolist() == [True]


def test_hidden_notes_are_kept_and_marked():
    assert read(note(attributes='print-object="no"')).has(Mark.HIDDEN).tolist() == [True]


def test_an_articulation_holds_for_its_chord_and_a_tie_does_not():
    marks = '<tie type="start"/><notations><articulations><staccato/></articulations></notations>'
    score = read(note("C4", 2, marks) + note("E4", 2, "<chord/>") + note("G4", 2))
    assert score.notes["marks"].tolist() == [Mark.STACCATO | Mark.TIE_START, Mark.STACCATO, 0]


def test_markings():
    metronome = "<beat-unit>quarter</beat-unit><beat-unit-dot/><per-minute>c. 60</per-minute>"
    score = read(
        direction(f"<words>Andante</words><metronome>{metronome}</metronome>")
        + direction("<dynamics><p/></dynamics>")
        + note("C4", 2, SLUR("start"))
        + direction('<wedge type="crescendo"/>')
        + note("D4", 2),
        note("E4", 4, SLUR("stop")) + direction('<wedge type="stop"/>') + direction("rit."),
    )
    assert markings(score) == [
        ("tempo", "Andante", 0, 0),
        ("dynamic", "p", 0, 0),
        ("slur", "", 0, 4),
        ("crescendo", "", 2, 6),
        ("words", "rit.", 8, 0),
    ]
    assert score.markings["quarters_per_minute"][0] == 90


def test_a_slur_whose_end_is_written_first():
    upper = note("C5", 2) + note("D5", 2, SLUR("stop"))
    assert markings(read(upper + backup(4) + note("C3", 4, SLUR("start")))) == [("slur", "", 0, 2)]


@pytest.mark.parametrize(
    "head",
    ["<movement-title>II. Adagio</movement-title>",
     "<credit><credit-words>II. Adagio</credit-words></credit>"],
)  # fmt: skip
def test_a_tempo_word_in_the_heading(head):
    assert markings(read(note(), head=head)) == [("tempo", "II. Adagio", 0, 0)]


@pytest.mark.parametrize(
    ("bars", "route"),
    [
        (["N|Fine", "N|D.C. al Fine"], [0, 1, 0]),
        (["N|Ende", "N|von vorne"], [0, 1, 0]),
        (["N", "Trio|N|Menuetto da capo"], [0, 1, 0]),
        (["N", "<segno/>|N|Fin", "N|Dal Segno"], [0, 1, 2, 1]),
        (["N|To Coda", "N|D.C. al Coda", "Coda|N"], [0, 1, 0, 2]),
        (["N|<coda/>", "N|D.C.", "<coda/>|N"], [0, 1, 0, 2]),
        (["N", "<coda/>|N|D.C.", "<coda/>|N"], [0, 1, 0, 2]),
        (["N|Fine", "Menuetto da capo|N", "N"], [0, 1, 2, 0]),
        (["N|cresc. al fine", "Coda|N"], [0, 1]),
    ],
)
def test_jumps_given_as_words_or_symbols(bars, route):
    items = (bar.split("|") for bar in bars)
    score = read(*("".join(note() if x == "N" else direction(x) for x in bar) for bar in items))
    assert notated_route(score) == route


def test_a_bracket_drawn_over_one_bar_runs_on_to_its_repeat_sign():
    first = ending("1, 2") + note() + ending("1, 2", "discontinue")
    score = read(note(), first, note() + REPEAT, ending(3) + note(), note())
    assert notated_route(score) == [0, 1, 2, 0, 1, 2, 0, 3, 4]


def test_da_capo_stays_within_its_movement():
    close = "<barline><bar-style>light-heavy</bar-style></barline>"
    minuet = f"<attributes>{COMMON_TIME.replace('4', '3', 1)}</attributes>" + direction("Menuetto")
    score = read(note() + close, minuet + note() + direction("Fine"), note() + direction("D.C."))
    assert notated_route(score) == [0, 1, 2, 1]


def test_a_repeat_sign_within_a_bar():
    sign = REPEAT.replace("<barline>", '<barline location="middle">')
    score = as_played(read(note("G4", 1), note("C4", 3) + sign + note("D4", 1)))
    assert events(score) == [(0, 1, 67), (1, 3, 60), (4, 1, 67), (5, 3, 60), (8, 1, 62)]


def test_ids_are_unique_and_made_as_partitura_makes_them(tmp_path):
    rest = "<note><rest/><duration>2</duration></note>"
    text = document(
        rest + note("C4", 2) + backup(4) + note("C3"), note("D4", 0, "<grace/>") + note()
    )
    (tmp_path / "a.xml").write_text(text, "utf-8")
    part = pytest.importorskip("partitura").load_musicxml(tmp_path / "a.xml", force_note_ids="keep")
    ours = read_musicxml(text.encode(), "a.xml").notes[["id", "pitch"]].tolist()
    assert set(ours) == {(each.id, each.midi_pitch) for each in part[0].notes}
    assert len(set(read(note(attributes='id="a"') * 3).notes["id"])) == 3


PLAIN = document(note("C4"), note("D4"))
CONTAINER = '<container><rootfiles><rootfile full-path="b/c.xml"/></rootfiles></container>'


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        f'<?xml version="1.0" encoding="UTF-16"?>{PLAIN}'.encode("utf-16"),
        f'\n<?xml version="1.0" encoding="ISO-8859-1"?>{PLAIN}'.encode("latin-1"),
        PLAIN.replace("<score-partwise>", '<score-partwise xmlns="urn:musicxml">').encode(),
        re.sub(r'</?part( id="P1")?>', "", PLAIN.replace("partwise", "timewise"))
        .replace('"><', '"><part id="P1"><')
        .replace('<part id="P1"><part-name>', "<part-name>")
        .replace("</measure>", "</part></measure>")
        .encode(),
        zipped({"a.xml": "<other/>", "META-INF/container.xml": CONTAINER, "b/c.xml": PLAIN}),
        zipped({"c.musicxml": PLAIN}),
    ],
    ids=["bom", "utf-16", "latin-1", "namespace", "timewise", "mxl", "plain zip"],
)
def test_every_packaging_gives_the_same_score(content):
    score = read_musicxml(content, "a.xml")
    assert events(score) == [(0, 4, 60), (4, 4, 62)]
    assert score.part_names == ("Flûte",)


def test_entities_and_the_dtd_are_never_loaded(tmp_path):
    (tmp_path / "private").write_text("private words")
    uri = (tmp_path / "private").as_uri()
    doctype = f'<!DOCTYPE score-partwise SYSTEM "{uri}" [<!ENTITY x SYSTEM "{uri}">]>'
    text = doctype + document(note(), head="<movement-title>A &x;</movement-title>")
    assert read_musicxml(text.encode(), "a.xml").metadata["title"] == "A"


def test_an_archive_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("musicrules.files.archives.MAX_FILE_BYTES", 100)
    with pytest.raises(ReadError, match="unpacks to more than"):
        read_musicxml(zipped({"a.xml": PLAIN}), "a.mxl")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not well-formed"),
        (PLAIN[:200], "line 1: not well-formed"),
        ("<html/>", "root element is <html>"),
        ("<score-partwise/>", "no bars"),
        (document(note(), divisions=0), "cannot have 0 divisions"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(ReadError, match=message):
        read_musicxml(text.encode(), "a.xml")


def test_mutations_give_a_score_or_our_own_error():
    ratio = "<actual-notes>3</actual-notes><normal-notes>2</normal-notes>"
    triplet = note("C4", 1, f"<type>eighth</type><time-modification>{ratio}</time-modification>")
    text = document(
        direction("<segno/>") + triplet * 3 + note("D4", 12, SLUR("start") + '<tie type="start"/>'),
        ending(1) + note("D4", 16, SLUR("stop")) + backup(16) + note("C3", 8) + REPEAT,
        ending(2) + '<sound tempo="60"><offset>1</offset></sound>' + note() + direction("D.S."),
        divisions=4,
        attributes=f"<key><fifths>1</fifths></key>{COMMON_TIME}"
        "<transpose><chromatic>2</chromatic></transpose>",
    )
    odd = ["", "0", "-1", "0.001", "1e9", "9" * 12, "-" + "9" * 12, "9" * 40, "x", "3+2", "7", "²"]
    rng, scores = random.Random(0), 0
    for turn in range(int(os.environ.get("MUSICRULES_MUTATIONS", 400))):
        mutant = text
        for _ in range(rng.randint(1, 4)):
            values = list(re.finditer(r'(?<=>)[^<>]+(?=<)|(?<==")[^"]*', mutant))
            leaves = list(re.finditer(r"<([\w-]+)>[^<]*</\1>|<[^<>]*/>", mutant))
            found = rng.choice(rng.choice([values, leaves]))
            new = rng.choice(leaves)[0] if found[0].startswith("<") else rng.choice(odd)
            mutant = mutant[: found.start()] + new + mutant[found.end() :]
        content = bytearray(zipped({"a.xml": mutant}) if turn % 5 == 0 else mutant.encode())
        if turn % 5 < 2:
            content[rng.randrange(len(content))] = rng.randrange(256)
        with suppress(ReadError):
            score = as_played(read_musicxml(bytes(content), "a.xml"))
            assert (np.diff(score.notes["onset_tick"]) >= 0).all()
            assert (score.notes["duration_tick"] >= 0).all()
            scores += 1
    assert scores > 50


def test_the_public_suite(data):
    folder = data / "musicxml-suite"
    expected = json.loads((folder / "expected.json").read_text())
    table = musicrules.read_notes(sorted(folder.glob("*l")), repeats=False, jobs=1)
    assert not table.attrs["failures"]
    table = table[~table["is_grace"].astype(bool)]
    names = table["file"].str.rpartition("/")[2]
    for name, notes in expected.items():
        ours = table[names == name][["onset_quarter", "duration_quarter", "pitch"]]
        ours = sorted(ours.to_numpy(float).round(4).tolist())
        np.testing.assert_allclose(ours, sorted(np.round(notes, 4).tolist()), err_msg=name)


def test_a_doctype_is_never_loaded():
    doctype = '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML//EN" "absent.dtd">'
    assert events(read_musicxml((doctype + document(note())).encode(), "a.xml")) == [(0, 4, 60)]

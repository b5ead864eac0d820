"""Kern. Expected values are worked by hand from the Humdrum User Guide and the VHV manual."""

from fractions import Fraction

import pytest

from musicrules.errors import ReadError
from musicrules.formats.kern import book, spines
from musicrules.formats.kern.book import read_kern, split_book
from musicrules.formats.sources import read_score
from musicrules.model.score import Mark, Sign
from musicrules.model.unfolding import as_played


def text(short):
    """A space parts lines and a broken bar parts fields; ", " stands for a space."""
    return short.replace(", ", "\0").replace(" ", "\n").replace("¦", "\t").replace("\0", " ")


def kern(short):
    return read_kern(text(short).encode(), "t.krn")


def notes(score):
    return sorted(zip(score.onset_quarter.tolist(), score.notes["pitch"].tolist(), strict=True))


def played(short):
    return "".join("C.D.EF.G.A.B"[pitch % 12] for pitch in as_played(kern(short)).notes["pitch"])


def markings(score, *kinds):
    quarter = score.ticks_per_quarter
    return [
        (each["kind"], each["text"], each["onset_tick"] / quarter, each["duration_tick"] / quarter)
        for each in score.markings
        if each["kind"] in kinds
    ]


@pytest.mark.parametrize(
    ("token", "pitch", "alter", "quarters"),
    [
        ("4c", 60, 0, "1"),
        ("8.BB-", 46, -1, "3/4"),
        ("2..fff##", 91, 2, "7/2"),
        ("12enL", 64, 0, "1/3"),
        ("0c", 60, 0, "8"),
        ("00c", 60, 0, "16"),
        ("3%2c", 60, 0, "8/3"),
        ("92..c", 60, 0, "7/92"),
        ("g#4.", 68, 1, "3/2"),
        ("8qc", 60, 0, "0"),
        ("cq", 60, 0, "0"),
        ("16cQ", 60, 0, "0"),
        ("8cP", 60, 0, "1/2"),
    ],
)
def test_pitch_and_length(token, pitch, alter, quarters):
    score = kern(f"**kern {token} 4rGG *-")
    (note,) = score.notes
    assert (note["pitch"], note["alter"]) == (pitch, alter)
    assert Fraction(int(note["duration_tick"]), score.ticks_per_quarter) == Fraction(quarters)


@pytest.mark.parametrize(
    ("token", "marks"),
    [
        ("4c'", Mark.STACCATO),
        ("4cs", Mark.STACCATO),
        ("4c`", Mark.STACCATISSIMO),
        ("4c~^", Mark.TENUTO | Mark.ACCENT),
        ("4ct;", Mark.TRILL | Mark.FERMATA),
        ("4csSs", Mark.TURN),
        ("4cW/", Mark.MORDENT | Mark.STEM_UP),
        ("4c:\\", Mark.ARPEGGIO | Mark.STEM_DOWN),
        ("4c@16@", Mark.TREMOLO),
        ("6c", Mark.TUPLET),
        ("4cyy", Mark.HIDDEN),
        ("*cue 4c", Mark.SMALL),
    ],
)
def test_marks(token, marks):
    assert kern(f"**kern {token} *-").notes["marks"].tolist() == [marks]


def test_a_chord_shares_its_length_and_articulation_but_not_its_ties():
    score = as_played(kern("**kern 4c, [e, 2g' 4c, 4e] *-"))
    assert notes(score) == [(0, 60), (0, 64), (0, 67), (1, 60)]
    assert score.duration_quarter.tolist() == [1, 2, 2, 1]
    assert score.has(Mark.STACCATO).tolist() == [True, True, True, False]


def test_grace_notes_take_the_onset_of_their_main_note():
    score = kern("**kern¦**kern 2C¦4c .¦16dq .¦16eq .¦4f 4D¦8gq .¦4a *-¦*-")
    assert notes(score) == [(0, 48), (0, 60), (1, 62), (1, 64), (1, 65), (2, 50), (2, 67), (2, 69)]


def test_notes_of_one_onset_keep_the_order_of_their_line():
    assert kern("**kern¦**kern 4E, 4C¦4c *-¦*-").notes["pitch"].tolist() == [52, 48, 60]


def test_pitches_are_as_they_sound():
    assert notes(kern("**kern *ITrd1c2 *k[f#] 4f *8va 4ccc *X8va *-")) == [(0, 65), (1, 84)]


def test_quarter_tones():
    score = kern("**kern !LO:N:acc=1qf 4e- !LO:N:acc=1qs:n=2 4c, 4f 4f *-")
    assert score.exact_pitch.tolist() == [63.5, 60, 65.5, 65]


def test_spines_swap_start_and_end_in_the_middle():
    score = kern("**kern¦**kern 2C¦4c *x¦*x 4d¦. *+¦* *¦**kern¦* 4e¦2g¦4D *¦*¦*- 4f¦. *-¦*-")
    by_part = {
        part: score.notes["pitch"][score.notes["part"] == part].tolist() for part in (1, 2, 3)
    }
    assert by_part == {1: [67], 2: [60, 62, 64, 65], 3: [48, 50]}
    assert notes(score) == [(0, 48), (0, 60), (1, 62), (2, 50), (2, 64), (2, 67), (3, 65)]


@pytest.mark.parametrize(
    ("labels", "parts"),
    [
        ("*¦*¦*", 2),
        ("*part1¦*part1¦*", 1),
        ("*Ipiano¦*Ipiano¦*", 1),
        ("*Ivioln¦*Ivioln¦*", 2),
        ("*staff2¦*staff1¦*staff1/2", 1),
        ("*part2¦*part1¦* *Ipiano¦*Ipiano¦*", 2),
    ],
)
def test_staves_of_one_instrument_are_one_part(labels, parts):
    score = kern(f"**kern¦**kern¦**dynam {labels} 4C¦4c¦p *-¦*-¦*-")
    places = {note["pitch"]: (note["part"], note["staff"]) for note in score.notes}
    assert places == {60: (1, 1), 48: (1, 2) if parts == 1 else (2, 1)}


@pytest.mark.parametrize("labels", ["*S/sic¦*S/ossia", "*S/1¦*S/2"])
def test_only_the_main_reading_is_played(labels):
    score = kern(f"**kern *strophe *^ {labels} 4c¦8d .¦8e *S/fin¦*S/fin *v¦*v *S- 4f *-")
    assert notes(score) == [(0, 60), (1, 65)]
    assert score.repairs == ("left out ossia notes (2)",)


@pytest.mark.parametrize(
    ("short", "order"),
    [
        ("*>[A,A,B] *>norep[A,B] *>A 4c =1 4d *>B 4e =2 2f ==", "CDCDEF"),
        ("*>[A,A1,A,A2] *>A 2c = *>A1 2d =:|! *>A2 2e ==", "CDCE"),
        ("*>[B,A] 2g *>A 2c *>B 2d", "GDC"),
        ("*>[A,C] *>A 2c =:|! *>B 2d", "CCD"),
        ("2c =!|: 2d =:|!|: 2e ==:|!", "CDDEE"),
        ("2c !LO:TX:t=Fine =|| 2d !!LO:TX:t=D.C. ==", "CDC"),
        ("*thru *>A 2c =:|! *>A 2c =:|!", "CC"),
    ],
)
def test_form(short, order):
    assert played(f"**kern *M2/4 {short} *-") == order


def test_bars():
    bars = kern("**kern *M2/4 4c =1 2d =2 4e =:|!|: 4f =3a 2g == *-").bars
    assert bars["number"].tolist() == ["0", "1", "2", "2", "3a"]
    assert (bars["lead_tick"] > 0).tolist() == [True, False, False, True, False]
    end = Sign.REPEAT_END | Sign.DOUBLE_BAR
    assert bars["signs"].tolist() == [0, 0, end, Sign.REPEAT_START, Sign.DOUBLE_BAR]
    assert kern("**kern *M2/4 2c = 2d = 2e *-").bars["number"].tolist() == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("*M6/8", (6, 8, "")),
        ("*M2+2+3/8", (7, 8, "2+2+3")),
        ("*M2/4+3/8", (7, 8, "2+2+3")),
        ("*M3/0", (6, 1, "")),
        ("*M3/4 *MX", (0, 0, "")),
        ("*MM60", (0, 0, "")),
    ],
)
def test_metres(lines, expected):
    assert (
        kern(f"**kern {lines} 4c *-").bars[["beats", "beat_unit", "grouping"]][0].item() == expected
    )


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("*kcancel *k[f#c#g#] *A:", (3, "major")),
        ("*g: *k[b-]", (-2, "minor")),
        ("*k[b-] *G:dor", (-1, "dorian")),
        ("*k[b-e-]", (-2, "")),
        ("*k[] *a: 4c = *k[]", (0, "minor")),
        ("*k[] *a: 4c = *k[f#]", (1, "")),
        ("*?:", (0, None)),
    ],
)
def test_keys(lines, expected):
    assert kern(f"**kern {lines} 4c *-").bars[["fifths", "mode"]][-1].item() == expected


def test_slurs_and_phrases():
    score = kern("**kern {(4c (4d) &(4e 4f) 4g&) 4r} *-")
    assert sorted(markings(score, "slur", "phrase")) == [
        ("phrase", "", 0, 5), ("slur", "", 0, 1), ("slur", "", 1, 2), ("slur", "", 2, 2),
    ]  # fmt: skip


def test_each_voice_closes_its_own_slur():
    score = kern("**kern *^ (4c¦4e 4d¦(4f 4e)¦4g *v¦*v 4a) *-")
    assert markings(score, "slur") == [("slur", "", 0, 2), ("slur", "", 1, 2)]


def test_dynamics_and_hairpins():
    score = kern("**kern¦**dynam 2c¦p, < .¦[ 4dz¦> 4e¦]] !¦!LO:DY:t=%s, dolce 4f¦fp 4g¦< *-¦*-")
    assert markings(score, "dynamic", "crescendo", "diminuendo", "words") == [
        ("dynamic", "p", 0, 0),
        ("crescendo", "", 0, 1),
        ("dynamic", "sf", 2, 0),
        ("diminuendo", "", 2, 2),
        ("words", "dolce", 4, 0),
        ("dynamic", "fp", 4, 0),
        ("crescendo", "cresc.", 5, 0),
    ]


def test_tempo_words_and_pedal():
    score = kern(
        "!!!OMD:, Adagio **kern *MM50 *ped 4c *ped 4d *Xped !!LO:TX:t=Presto, [half]=80 =2 "
        "!LO:TX:t=rit. 4r; *- !!!OMD:, Largo"
    )
    assert markings(score, "pedal") == [("pedal", "", 0, 1), ("pedal", "", 1, 1)]
    assert markings(score, "words", "fermata") == [("words", "rit.", 2, 0), ("fermata", "", 2, 1)]
    tempi = score.markings[score.markings["kind"] == "tempo"]
    assert tempi[["text", "bar"]].tolist() == [("Adagio", 0), ("", 0), ("Presto", 1)]
    assert tempi["quarters_per_minute"][1:].tolist() == [50, 160]


def test_a_title_gives_the_tempo_only_where_the_music_has_none():
    assert markings(kern("!!!OTL:Largo **kern 4c"), "tempo") == [("tempo", "Largo", 0, 0)]
    assert markings(kern("!!!OTL:Largo !!!OMD:Presto **kern 4c"), "tempo")[0][1] == "Presto"


def test_the_first_verse_gives_the_syllables():
    score = kern("**kern¦**text¦**text 4c¦Hal-¦x 4d¦-le-¦x 4e¦.¦x 4f¦-l&uuml;¦x *-¦*-¦*-")
    assert score.notes["syllable"].tolist() == ["Hal-", "le-", "", "lü"]


def test_reference_records():
    score = kern("!!!OTL@@DE:Gr&uuml;n !!!ARE:Tirol **kern 4c *- !!!AGN:Lied")
    stated = [score.metadata[key] for key in ("title", "are", "origin", "type")]
    assert stated == ["Grün", "Tirol", "Tirol", "Lied"]


def test_several_pieces_keep_their_own_records(tmp_path):
    path = tmp_path / "songs.krn"
    path.write_text(text("!!!OTL:One **kern 4c *- !!!AGN:Lied !!!OTL:Two **kern 4d *- !!!AGN:Tanz"))
    pieces = split_book(path.read_bytes(), "songs.krn")
    stated = [(piece.name, piece.title, piece.read().metadata["type"]) for piece in pieces]
    assert stated == [("songs.krn#1", "One", "Lied"), ("songs.krn#2", "Two", "Tanz")]
    assert notes(read_score(f"{path}#2")) == [(0, 62)]
    with pytest.raises(ReadError, match=r"2 pieces.*songs\.krn#2"):
        read_score(path)


CLEAN = text("!!!OTL:Grün **kern¦**kern *M2/4¦*M2/4 =1¦=1 2C¦4e, 4g .¦4f ==¦== *-¦*-")


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\t", "    ").encode(),
        CLEAN.replace("\t", "\t\t").encode(),
        CLEAN.replace("\n", "\t\r\n\r\n").encode(),
        CLEAN.replace("\n", "\r").encode("cp1252"),
        CLEAN.encode("cp437"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        f"Region: here\n*** 4 songs ***\n{CLEAN}\nThe end\n\x1a".encode(),
        CLEAN.removesuffix("*-\t*-").encode(),
    ],
)
def test_how_a_file_was_saved_changes_nothing(data):
    score = read_kern(data, "t.krn")
    assert notes(score) == [(0, 48), (0, 64), (0, 67), (1, 65)]
    assert (score.metadata["title"], score.repairs) == ("Grün", ())


@pytest.mark.parametrize(
    ("bar", "repair"),
    [
        ("4C¦8c¦. 4D¦4d¦.", "spines differ in length"),
        ("4C¦2c¦. 4D¦4d¦.", "spines differ in length"),
        ("4C¦4c¦. 4D¦8d¦.", "spines differ in length"),
        ("4C¦4c¦. 4D¦2d¦.", "spines differ in length"),
        ("4C¦4c¦. 4D¦4d", "wrong number of fields"),
        ("4C¦4c¦. 4D¦4d¦.¦4e", "left out notes that fit no spine (1)"),
        ("4C¦4c, 4x¦. 4D¦4d¦.", "left out tokens that are no note or rest (1)"),
        ("4C¦4c, 4cccccccc¦. 4D¦4d¦.", "left out notes beyond MIDI's range (1)"),
        ("4C¦c¦. 4D¦4d¦.", "took notes without a length as quarters (1)"),
    ],
)
def test_a_flaw_ends_with_its_bar(bar, repair):
    score = kern(f"**kern¦**kern¦**dynam *M2/4¦*M2/4¦* =1¦=1¦=1 {bar} =2¦=2¦=2 2E¦2e¦. *-¦*-¦*-")
    assert notes(score) == [(0, 48), (0, 60), (1, 50), (1, 62), (2, 52), (2, 64)]
    assert any(repair in line for line in score.repairs)


@pytest.mark.parametrize(
    ("short", "message"),
    [
        ("4c 4d", r"no \*\*kern"),
        ("**kern *M2/4 *-", "no kern music"),
        ("**kern¦**kern 4c = 4d = 4e = *-", "line 2: 1 tab-separated fields for 2 spines"),
        ("**kern, **kern 4C, 4c, 4e *-, *-", "line 2: single spaces"),
        (
            "**kern " + "*^" + "".join(" " + "¦".join(["*^"] * 2**n) for n in range(1, 9)),
            "200 spines",
        ),
        ("**kern 9973c 9967c 9949c 9941c *-", "too finely"),
        ("**kern *>[" + "A," * 999 + "A] *>A" + " 4c =" * 201, "200,000 bars"),
    ],
    ids=range(7),
)
def test_refusals(short, message):
    with pytest.raises(ReadError, match=message):
        kern(short)


def test_a_chord_is_not_cut_to_fill_a_missing_field():
    assert notes(kern("**kern¦**dynam 4c, 4e *-¦*-")) == [(0, 60), (0, 64)]


def test_limits_of_size():
    with pytest.raises(ReadError, match="500,000 tokens"):
        kern("**kern " + "4c, " * spines.MAX_FIELDS + "4c")
    with pytest.raises(ReadError, match="2,000,000 lines"):
        read_kern(b"\n" * (book.MAX_LINES + 1), "t.krn")

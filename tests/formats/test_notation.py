"""ABC and kern. Expected notes are worked by hand from the ABC 2.1 standard and Humdrum's guide."""

import json
import random
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from musicrules.errors import MusicRulesError, ReadError
from musicrules.folk.melody import extract_melody
from musicrules.formats.abc.book import read_abc, split_book
from musicrules.formats.sources import Blob, read_score
from musicrules.model.score import Mark
from musicrules.model.unfolding import as_played

CASES = Path(__file__).parents[1] / "cases" / "tunes"
EXPECTED = json.loads((CASES / "expected.json").read_text())
LETTERS = dict(zip((60, 62, 64, 65, 67, 69, 71), "CDEFGAB", strict=True))
BOOK = """%abc-2.1
O:Sverige
L:1/4

Some words about this book.

X:1
T:Polska från Särna
R:polska
M:3/4
K:D
FGA|d3|]

X:1
T:Bourrée à deux % a comment
O:France
M:2/4
K:F
AB|c2|]
"""


def abc(body, header="M:4/4\nL:1/4\nK:C"):
    return as_played(read_abc(f"X:1\n{header}\n{body}\n".encode(), "t.abc"))


def letters(score):
    return "".join(LETTERS[pitch] for pitch in score.notes["pitch"].tolist())


@pytest.mark.parametrize("name", EXPECTED)
def test_cases(name):
    score = as_played(read_score(CASES / name))
    onsets, pitches = zip(*EXPECTED[name], strict=True)
    assert score.notes["pitch"].tolist() == list(pitches)
    assert score.onset_quarter - score.onset_quarter[0] == pytest.approx(onsets, abs=1e-5)


@pytest.mark.parametrize(
    ("body", "played"),
    [
        ("C:|D:|", "CCDD"),
        ("C||D:|", "CDD"),
        ("|:C||D:|", "CDCD"),
        ("|::C::|D", "CCCD"),
        ("|:C:||:D:|", "CCDD"),
        ("|:C[|]:|D", "CCD"),
        ("|:C|1D:|2E|F|G:|", "CDCEFGFG"),
        ("|:C|1D:|2E:|F", "CDCEF"),
        ("|:C|[1,3D:|[2E:|[4F|]", "CDCECDCF"),
        ("|:C[1D:|\n[2E||", "CDCE"),
        ("C|D!fine!||E!D.C.!|]", "CDECD"),
        ('"Am"C "^see | there"D % E\nw:face\\\na bee\nThis line is words\nF|', "CDF"),
        ("C|\n\nD|\n\nA remark.", "CD"),
        ("“G7”C|", "C"),
    ],
)
def test_form_and_what_is_not_music(body, played):
    assert letters(abc(body)) == played


@pytest.mark.parametrize(
    ("order", "played"), [("ABA", "CDDEFDD"), ("(AB)2", "CDDEFDDEF"), ("AZ", "CDDEF")]
)
def test_parts(order, played):
    assert letters(abc("C|\nP:A\nD:|\nP:B\nE|F|", f"P:{order}\nK:C")) == played


@pytest.mark.parametrize(
    ("key", "body", "pitches"),
    [
        ("Bb", "BEA", [70, 63, 69]),
        ("F#m", "FCGD", [66, 61, 68, 62]),
        ("A Mixolydian", "FCG", [66, 61, 67]),
        ("D exp _b ^f", "BFC", [70, 66, 60]),
        ("Dphr ^f clef=bass", "EFB", [63, 66, 70]),
        ("Hp", "FCG", [66, 61, 67]),
        ("G clef=treble-8", "FG", [54, 55]),
        ("C transpose=2 octave=-1", "Cc", [50, 62]),
        ("C", "^Ff=Ff|^^C__B,c'", [66, 78, 65, 77, 62, 57, 86]),
        ("C\n%%propagate-accidentals octave", "^FfF", [66, 77, 66]),
        ("G", "F[K:clef=bass]F[K:F]FB", [66, 66, 65, 70]),
    ],
)
def test_keys_and_accidentals(key, body, pitches):
    assert abc(body, f"K:{key}").notes["pitch"].tolist() == pitches


@pytest.mark.parametrize(
    ("header", "body", "quarters"),
    [
        ("M:2/4", "C", [0.25]),
        ("M:3/4", "C C// C3/ C/4", [0.5, 0.125, 0.75, 0.125]),
        ("M:6/8", "(2CD (5CDEFG", [0.75] * 2 + [0.3] * 5),
        ("M:4/4", "(5CDEFG", [0.2] * 5),
        ("L:1/4", "[CE]>[DF] [C2E2]/", [1.5, 1.5, 0.5, 0.5, 1, 1]),
        ("L:1/4", "C>{E}D C<<D", [1.5, 0, 0.5, 0.25, 1.75]),
        ("L:1/4", "[C-E][CG] D-E", [2, 1, 1, 1, 1]),
    ],
)
def test_lengths(header, body, quarters):
    assert abc(body, f"{header}\nK:C").duration_quarter.tolist() == quarters


def test_bars_graces_rests_and_tempo():
    score = abc("G|{AB}Tc3|Z2|\nM:2/4\nCD\nEF", 'M:3/4\nL:1/4\nQ:"Slow" 3/8=40\nK:Am')
    assert score.onset_quarter.tolist() == [0, 1, 1, 1, 10, 11, 12, 13]
    assert score.has(Mark.GRACE).tolist()[:4] == [False, True, True, False]
    assert score.has(Mark.TRILL).tolist()[:4] == [False, False, False, True]
    assert score.bars["beats"].tolist() == [3, 3, 3, 3, 2, 2]
    assert score.bars["lead_tick"][0] == 2 * score.ticks_per_quarter
    assert score.markings[["text", "quarters_per_minute"]].tolist() == [("Slow", 60)]


def test_voices_are_parts():
    body = "[V:T]c2|\n[V:B]C&E|\n[V:D]A|\n[V:T]d|\n[V:B]D|"
    score = abc(body, 'L:1/4\nV:T name="Fife"\nV:B\nV:D clef=perc\nK:C')
    assert score.part_names == ("Fife", "B")
    columns = (score.notes["part"], score.onset_quarter, score.notes["pitch"])
    expected = [(1, 0, 72), (1, 2, 74), (2, 0, 60), (2, 0, 64), (2, 1, 62)]
    assert sorted(zip(*columns, strict=True)) == expected


@pytest.mark.parametrize(
    "saved",
    [
        BOOK.encode(),
        BOOK.encode("utf-8-sig"),
        BOOK.encode("utf-16"),
        BOOK.replace("\n", "\r").encode("latin-1"),
        BOOK.replace("\n", "\r\n").encode("cp1252"),
        BOOK.replace("\n", " \n\n").encode(),
        BOOK.replace("X:1\n", "").replace("K:", "k:").encode(),
        BOOK.replace("å", r"\aa").replace("ä", r"{\"a}").replace("à", "&agrave;").encode(),
    ],
)
def test_a_book_as_people_save_it(saved):
    book = split_book(saved, "book.abc")
    scores = [tune.read() for tune in book]
    assert len({tune.key for tune in book}) == 2
    assert [(s.metadata["title"], s.metadata["origin"], s.metadata.get("r")) for s in scores] == [
        ("Polska från Särna", "Sverige", "polska"),
        ("Bourrée à deux", "France", None),
    ]
    assert [s.notes["pitch"].tolist() for s in scores] == [[66, 67, 69, 74], [69, 70, 72]]
    assert scores[1].duration_quarter.tolist() == [1, 1, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no ABC tune"),
        (BOOK, "book of 2 tunes"),
        ("X:1\nK:G\n", "no notes"),
        ("X:1\nM:fast\nK:G\nA|", "line 2: M:fast is not a metre"),
        ("X:1\nK:Q\nA|", "line 2: K:Q is not a key"),
        ("X:1\nP:((A99)99)99\nK:G\nA|", "more than 1,000 parts"),
    ],
)
def test_abc_refusals(text, message):
    with pytest.raises(ReadError, match=message):
        read_abc(text.encode(), "t.abc")


@given(st.lists(st.tuples(st.sampled_from(list(LETTERS)), st.integers(1, 9)), min_size=1))
def test_written_notes_are_read_back(notes):
    score = abc("|".join(f"{LETTERS[pitch]}{eighths}/2" for pitch, eighths in notes))
    assert list(zip(score.notes["pitch"], score.duration_quarter * 2, strict=True)) == notes


@pytest.mark.parametrize(("suffix", "rounds"), [(".abc", 1000), (".krn", 150)])
def test_mutations_give_a_tune_or_our_error(suffix, rounds):
    chance = random.Random(0)
    files = [path.read_bytes() for path in sorted(CASES.glob(f"*{suffix}"))]
    read = 0
    for _ in range(rounds):
        data = bytearray(chance.choice(files))
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data))
            data[at : at + chance.randint(0, 2)] = chance.choices(
                b"0139/:|[]{}(>&*=\n\tAZq\xe9", k=2
            )
        with suppress(MusicRulesError):
            read += len(extract_melody(read_score(Blob(f"t{suffix}", bytes(data)))).notes) >= 3
    assert 0 < read < rounds


@pytest.mark.parametrize(
    "text",
    [
        "> X:1\n> T:Tune\n> M:2/4\n>K:G\n> C>D EF|G4|\n",
        "<pre>X:1<br>\nT:Tune<br/>\nM:2/4<br>\nK:G<br>\nC&gt;D&nbsp;EF|G4|<br>\n</pre>",
        "X:1\nT:Tune\nM:2/4\nK:G\nC>D !E F!|!trill!G4|\n",
    ],
    ids=["quoted mail", "web page", "old line breaks"],
)
def test_what_surrounds_a_copied_tune_changes_nothing(text):
    tune = extract_melody(read_abc(text.encode(), "t.abc"))
    assert tune.notes["pitch"].tolist() == [60, 62, 64, 66, 67]
    assert tune.notes["duration_tick"].tolist() == [180, 60, 120, 120, 480]


def test_a_stated_character_set_is_followed():
    text = "%%abc-charset iso-8859-2\nX:1\nT:Dvořák\nK:C\nCDE|"
    assert read_abc(text.encode("iso-8859-2"), "t.abc").metadata["title"] == "Dvořák"

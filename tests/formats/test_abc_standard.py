"""ABC beyond plain tunes. Expected values are worked by hand from the 2.1 and 2.2 standards."""

import random
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from musicrules.errors import MusicRulesError
from musicrules.folk.features.registry import compute_features
from musicrules.folk.melody import extract_melody
from musicrules.formats.abc.book import read_abc
from musicrules.formats.midi.writer import tune_bytes
from musicrules.model.unfolding import as_played

LETTERS = dict(zip((60, 62, 64, 65, 67, 69, 71), "CDEFGAB", strict=True))


def abc(body, header="K:C"):
    return as_played(read_abc(f"X:1\nL:1/4\n{header}\n{body}\n".encode(), "t.abc"))


def letters(score):
    return "".join(LETTERS[pitch] for pitch in score.notes["pitch"].tolist())


def spans(score, kind):
    own = score.markings[score.markings["kind"] == kind]
    starts, quarter = own["onset_tick"], score.ticks_per_quarter
    return sorted(zip(starts / quarter, (starts + own["duration_tick"]) / quarter, strict=True))


@pytest.mark.parametrize(
    ("order", "part", "played"),
    [
        ("A2B", "C|[1D||[2E||", "CDCEB"),
        ("ABA", "C|[1D||[2E|F||", "CDBCEF"),
        ("A3B", "C|[1,3D||[2E||G|", "CDGCEGCDGB"),
        ("A2B", "C|[1D||E|", "CDECEB"),
        ("A4B", "C|[1D:|[2E:|[3F:|[4G|]", "CDCECFCGB"),
        ("ABA", "|:C|[1,3D:|[2E||[4F||", "CDCEBCDCF"),
        ("A2B", "|:C|1D:|2E||", "CDCECDCEB"),
        ("A2B", "|:G:|C|[1D||[2E||", "GGCDGGCEB"),
        ("AB", "C|[1D||[2E||", "CDCEB"),
    ],
)
def test_endings_count_the_playings_of_a_part(order, part, played):
    assert letters(abc(f"P:A\n{part}\nP:B\nB|]", f"P:{order}\nK:C")) == played


@pytest.mark.parametrize(
    ("key", "pitches", "alters", "fifths"),
    [
        ("C sound=c_B", [58, 63], [-1, -1], -2),
        ("C shift=CD", [62, 67], [0, 0], 2),
        ("C score=cG", [60, 65], [0, 0], 0),
        ("G instrument=F", [53, 59], [0, 0], 0),
        ("C instrument=_B/_B,", [46, 51], [-1, -1], -2),
        ("C instrument=_B/c", [60, 65], [0, 0], 0),
        ("C sound=c^c octave=1", [73, 78], [1, 1], 7),
        ("B transpose=2", [63, 68], [1, 1], 7),
        ("F# transpose=2", [63, 68], [-1, -1], -4),
        ("C sound=cd\nI:shift cd", [64, 69], [0, 0], 4),
        ("C sound=cd\nK:C transpose=0", [60, 65], [0, 0], 0),
        ("C\nV:1 sound=cA", [57, 62], [0, 0], 3),
    ],
)
def test_pitch_spelling_and_key_are_those_that_sound(key, pitches, alters, fifths):
    score = abc("CF|", f"K:{key}")
    assert score.notes[["pitch", "alter"]].tolist() == list(zip(pitches, alters, strict=True))
    assert score.bars["fifths"].tolist() == [fifths]


@pytest.mark.parametrize(
    ("key", "body", "exact", "nearest"),
    [
        ("C", "_/B^/F_3/2E^^/4C", [70.5, 65.5, 62.5, 61.25], [71, 66, 63, 61]),
        ("G", "^/FF|F", [65.5, 65.5, 66], [66, 66, 66]),
        ("C ^4/5F _/B", "FB=B", [65.8, 70.5, 71], [66, 71, 71]),
        ("C", "_/B-|BB", [70.5, 71], [71, 71]),
        ("C _1B\n%%MIDI temperamentequal 53", "B^4F", [71 - 12 / 53, 65 + 48 / 53], [71, 66]),
    ],
)
def test_microtones(key, body, exact, nearest):
    score = abc(body + "|", f"K:{key}")
    assert score.exact_pitch == pytest.approx(exact)
    assert (score.notes["pitch"].tolist(), score.repairs) == (nearest, ())


@pytest.mark.parametrize(
    ("field", "metre"),
    [
        ("M:2+2+2+3/8", (9, 8, "2+2+2+3")),
        ("M:(3+2)/8", (5, 8, "3+2")),
        ("M:7/8 (2+2+3)", (7, 8, "2+2+3")),
        ("M:2/4+3/8", (7, 8, "2+2+3")),
        ("M:none", (0, 0, "")),
        ("T:No metre", (0, 0, "")),
    ],
)
def test_metres(field, metre):
    assert abc("C|", f"{field}\nK:C").bars[["beats", "beat_unit", "grouping"]].tolist() == [metre]


@pytest.mark.parametrize(
    ("key", "stated"),
    [
        ("Ddor", (0, "dorian")),
        ("E Aeolian", (1, "minor")),
        ("GIon", (1, "major")),
        ("D exp _b", (2, "")),
        ("none", (0, None)),
    ],
)
def test_modes(key, stated):
    assert abc("C|", f"K:{key}").bars[["fifths", "mode"]].tolist() == [stated]


@pytest.mark.parametrize(
    ("body", "sung"),
    [
        ("CDEF|\nw:syll-a--ble", "syll-,a-,,ble"),
        ('CDEF|\nw:time_ * of~the\\-d\\"ay', "time,,,of the-däy"),
        ("C{E}DzE-|E|\nw:a b c\nw:second verse here", "a,,b,c"),
        ("CD|EF|G|\nw:1.~a | b | c", "a,,b,,c"),
        ("CD|\nEF|\nw:a b\n+:c d", "a,b,c,d"),
        ("CD|\nw:\nEF|\nw:a \\\nw:b", ",,a,b"),
        ("[CE]D|\nw:a -", ",a-,"),
    ],
)
def test_lyrics(body, sung):
    assert ",".join(abc(body).notes["syllable"]) == sung


@pytest.mark.parametrize(
    ("body", "kind", "expected"),
    [
        ("(C(DE)F)|", "slur", [(0, 3), (1, 2)]),
        ("(CD(E)F)|", "slur", [(0, 2), (2, 3)]),
        ("[(CE][D)F]|", "slur", [(0, 1)]),
        ("C!shortphrase!DE|F!longphrase!|GA|", "phrase", [(0, 1), (2, 3), (4, 5)]),
        ("!<(!CD!<)!E|", "crescendo", [(0, 2)]),
    ],
)
def test_slurs_phrases_and_hairpins(body, kind, expected):
    assert spans(abc(body), kind) == expected


@pytest.mark.parametrize(
    ("body", "played", "onsets"),
    [
        ("CD|/|E|", "CDCDE", [0, 1, 2, 3, 4]),
        ("C|D2|//|E|", "CDCDE", [0, 1, 3, 4, 6]),
        ("|:C| / :|", "CCCC", [0, 1, 2, 3]),
        ("C|D|\n&&E|F|\nG|", "CEDFG", [0, 0, 1, 1, 2]),
        ("C(&D|E&F|G&)|A|", "CDFEGA", [0, 1, 1, 2, 2, 3]),
    ],
)
def test_bar_repeat_signs_and_long_overlays(body, played, onsets):
    score = abc(body)
    assert (letters(score), score.onset_quarter.tolist()) == (played, onsets)


@pytest.mark.parametrize(
    ("body", "played", "repair"),
    [
        ("C|\n\nPart B\nD|", "CD", "skipped lines of words (1)"),
        ("C|\n\nB\n\nD|", "CD", None),
        ("C|\n\nVariation\nDE|", "C", "left out notes in the text after the tune (2)"),
        ("C|\n\nThe old players ended it in this way:\nD|", "C", "after the tune (1)"),
        ("C|D/0|E|", "CDE", "impossible lengths"),
        ("C|c'''''''|E|", "CE", "left out notes beyond MIDI's range of pitches (1)"),
        ("C|[K:Q]D|[M:fast]E|", "CDE", "ignored a field: K:Q is not a key"),
        ('C|"Am D|"G"E|', "CDE", "quotes that were left open"),
        ("C|[K:C D|E|", "CDE", None),
        ("C|[DE", "CDE", "brackets that were left open"),
        ("C|D{EF}|", "CD", "left out grace notes that lead to no note (2)"),
        ("C|\nV:2 perc\nDEF|", "C", "left out percussion notes (3)"),
        ('C|D"^D.C."|', "CD", "jumps that are only in quotes"),
    ],
)
def test_each_note_is_read_or_counted(body, played, repair):
    score = abc(body)
    assert letters(score) == played
    assert repair in score.repairs[0] if repair else not score.repairs


def test_a_part_that_is_never_played_is_counted():
    score = abc("P:A\nC|\nP:B\nDE|", "P:AA\nK:C")
    assert score.repairs == ("left out notes that the order of parts never reaches (2)",)


@given(st.lists(st.tuples(st.sampled_from(list(LETTERS)), st.integers(-15, 15)), min_size=1))
def test_any_microtone_is_read_back(notes):
    body = "|".join(f"{'^_'[size < 0]}{abs(size)}/8{LETTERS[key]}" for key, size in notes)
    score = abc(body + "|")
    assert score.exact_pitch.tolist() == [key + size / 8 for key, size in notes]
    assert (abs(score.notes["detune"]) <= 0.5).all()


RICH = """X:1
M:2+2+3/8
P:A2B
K:Ddor _/B sound=c_B
P:A
(D2^/E2) !shortphrase!F3|/|[1"Am"G7||[2[Ac]7||
w:Hal-le_ | lu~ja
P:B
M:none
|:{g}(3ABc (&d|e&f|g&)|//:|
&&A|B|

Coda
V:2 instrument=F
!<(!c>d-d!<)!|]
"""


def mutate(rounds):
    chance, read = random.Random(0), 0
    for _ in range(rounds):
        text = list(RICH)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(text))
            new = chance.choices('0139/:|[]{}()>&*=^_+-"!\nAZzw ', k=chance.randint(0, 2))
            text[at : at + chance.randint(0, 2)] = new
        with suppress(MusicRulesError):
            tune = extract_melody(read_abc("".join(text).encode(), "t.abc"))
            read += bool(tune_bytes(tune))
            if read % 20 == 0:
                compute_features([tune])
    return read


def test_mutations_give_a_tune_or_our_error():
    assert 250 < mutate(400) < 400

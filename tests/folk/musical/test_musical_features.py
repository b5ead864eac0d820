"""Each musical feature on tunes that were worked out by hand."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import musicrules
from musicrules.folk import musical
from musicrules.folk.features.registry import FEATURES, MUSICAL_FEATURES, outline_features
from musicrules.folk.melody import extract_melody
from musicrules.folk.musical.outline import Outline, one_period
from musicrules.folk.musical.phrases import Phrases
from musicrules.formats.abc.book import read_abc
from musicrules.kinds import with_metadata

# Two phrases of eight notes and eighteen eighths each, on fourteen syllables.
SONG = """D2|G3A B2|d2c2B2|!shortphrase!A4 D2|G3A B2|c2A2F2|!shortphrase!G4|]
w:a b_ c d e f g h i_ j k l m n"""
UNUSED = (
    *("minor_second", "minor_third", "tritone", "minor_sixth", "major_sixth", "minor_seventh"),
    *("neutral_second", "neutral_third", "neutral_sixth", "neutral_seventh", "microtones"),
)
SONG_VALUES = {f"share_{name}": 0 for name in UNUSED} | {
    "final": "tonic", "mode": "major", "scale": "hexatonic",
    "share_final": 10 / 36, "share_major_second": 8 / 36, "share_major_third": 6 / 36,
    "share_fourth": 4 / 36, "share_fifth": 6 / 36, "share_major_seventh": 2 / 36,
    "second_cents": 200, "third_cents": 400, "fourth_cents": 500, "fifth_cents": 700,
    "sixth_cents": None, "seventh_cents": 1100,
    "ambitus": 12, "lowest_note": -5, "highest_note": 7, "tessitura": 52 / 36,
    "opening_note": "fourth below", "opening_tessitura": 40 / 18, "opening_centre": "second above",
    "dominant": "second above", "final_approach": "second below",
    "direction": "valley",  # the thirds lie 2, 2/3 and 5/3 semitones above the final
    "repeated_notes": 0, "steps": 9 / 15, "thirds": 3 / 15, "leaps": 3 / 15,
    "share_pentatonic": 30 / 36,  # G A B D, and E is not sung
    "semitones": 3 / 15, "wide_leaps": 0, "falls": 6 / 15, "turns": 4 / 14,
    "broken_chords": 1 / 14,  # c A F
    "rhythmic_contrast": (2 * (40 + 100) + 4 * 200 / 3) / 14, "metre_kind": "simple",
    "metre": "triple", "metre_change": "constant", "upbeat": "one note",
    "ending": "on the downbeat",
    "beat_rhythm": "one note", "bar_rhythm": "long-short-medium", "notes_per_beat": 15 / 16,
    "even_notes": 6 / 14, "dotted_rhythms": 2 / 14, "snaps": 0, "triplets": 0, "syncopation": 0,
    "phrase_notes": 8, "phrase_bars": 3, "phrase_contour": "arch", "first_contour": "arch",
    "last_contour": "arch", "first_cadence": "second above", "middle_cadence": "second above",
    "penultimate_cadence": "second above", "cadences_on_final": 0, "form": "AB",
    "notes_per_syllable": 16 / 14,
}  # fmt: skip
STRAINS = (
    "GABc d2Bd|e2ce d2Bd|c2Ac B2GB|ABAG FDEF|GABc d2Bd|e2ce d2Bd|cBAG FDEF|G2B2 G2D2",
    "g2fg edef|g2fg e2de|f2ef d2ef|gfed cBA2|g2fg edef|gagf e2ge|dBec BAGF|A2F2 G4",
)


def abc(body, metre="4/4", key="C"):
    return extract_melody(read_abc(f"X:1\nL:1/8\nM:{metre}\nK:{key}\n{body}\n".encode(), "t.abc"))


def features(tune):
    other = abc("C2D2E2|F3G3|", "6/8")  # a tune's values must not depend on its batch
    values = outline_features(Outline([other, tune, other]))
    return {name: None if pd.isna(column[1]) else column[1] for name, column in values.items()}


def assert_has(tune, **expected):
    values = features(tune)
    assert {name: values[name] for name in expected} == pytest.approx(expected)


def test_every_feature_of_a_song():
    assert set(SONG_VALUES) == {column.name for column in MUSICAL_FEATURES}
    assert_has(abc(SONG, "3/4", "G"), **SONG_VALUES)


def test_every_feature_is_defined_for_the_glossary():
    terms = re.findall(r"^[\w ,]+,$|^[\w ,]+(?=\n    )", musical.__doc__, re.MULTILINE)
    defined = re.findall(r"\w+", " ".join(terms))
    assert [column.name for column in MUSICAL_FEATURES if column.name not in defined] == []


@pytest.mark.parametrize(
    ("metre", "kind"),
    [("2/2", "simple"), ("9/8", "compound"), ("(2+2+3)/8", "additive"), ("none", None)],
)
def test_kinds_of_metre(metre, kind):
    assert_has(abc("CDE FGA Bcd cBA GFE DEC", metre), metre_kind=kind)


def test_a_repeated_note_is_no_move():
    assert_has(abc("CEEG cE_D2|"), falls=2 / 5, turns=1 / 4, broken_chords=2 / 4, wide_leaps=1 / 6)


def test_each_semitone_has_its_share():
    tune = abc("_D1 _E2 ^F3 _A4 =A5 _B6 C7", "none")
    names = UNUSED[:6]
    assert_has(tune, **{f"share_{name}": (at + 1) / 28 for at, name in enumerate(names)})


def test_quarter_tones_are_neutral_degrees():
    assert_has(
        abc("_/D1 _/E2 _/A3 _/B4 G5 C5", "none"),
        share_neutral_second=0.05, share_neutral_third=0.1, share_neutral_sixth=0.15,
        share_neutral_seventh=0.2, share_microtones=0.5, share_minor_third=0.1,
        second_cents=150, third_cents=350, sixth_cents=850, seventh_cents=1050,
    )  # fmt: skip


def test_commas_are_measured_from_a_final_that_is_itself_a_microtone():
    # Segah's final is a comma below B; 1/4 of a semitone stands for it here.
    assert_has(abc("d2 c2 e2 _1/4B2"), second_cents=125, third_cents=325, final="tonic")


@pytest.mark.parametrize(
    ("key", "mode", "scale"),
    [
        *((f"D{name[:3]}", name, "diatonic") for name in ("major", "mixolydian", "lydian")),
        *((f"D{name[:3]}", name, "diatonic") for name in ("dorian", "minor", "phrygian")),
        ("Dphr ^f", "hijaz", "seven notes, not diatonic"),
        ("Dm ^c", "minor", "seven notes, not diatonic"),
    ],
)
def test_modes(key, mode, scale):
    assert_has(abc("D2FA d2AF|D2EF GABc|d2A2 FGFE|D8|", key=key), mode=mode, scale=scale)


@pytest.mark.parametrize(
    ("body", "scale", "mode"),
    [
        ("C2EG AGED|C8|", "do pentatonic", "major"),
        ("A2ce gedc|A8|", "la pentatonic", "minor"),
        ("D2DA cAGE|D8|", "re pentatonic", "minor"),
        ("C2EG FEDE|C8|", "five notes with a semitone", "major"),
        ("C2GG CCDD|C8|", "four notes or fewer", None),
        ("C2EG ^FGAB|cG=FE DEC2|", "more than seven notes", "major"),
    ],
)
def test_scales(body, scale, mode):
    assert_has(abc(body), scale=scale, mode=mode)


def test_a_tune_can_end_off_its_tonic_whatever_key_is_stated():
    body = "G,2|C2E2 G2E2|F2D2 B,2G,2|C2E2 G2c2|G2F2 E4|"
    assert_has(abc(body, key="Ephr"), final="major third", mode="major", share_final=10 / 34)


@pytest.mark.parametrize(
    ("metre", "bar", "name", "beat"),
    [
        ("2/4", "C>D E>F", "duple", "long-short"),
        ("4/4", "C2DE F2GA", "duple", "long-short-short"),
        ("3/8", "CDE", "triple", "one note"),
        ("6/8", "C>DE F>GA", "compound duple", "long-short-medium"),
        ("9/8", "CDE FGA GFE", "compound triple", "three even notes"),
        ("9/8", "C2 D2 E2 F2G", "2+2+2+3", "one note"),
        ("7/8", "C2D E2 F2", "3+2+2", "one note"),
        ("2+3+2/8", "CD EFG AB", "2+3+2", "two even notes"),
    ],
)
def test_metres(metre, bar, name, beat):
    assert_has(abc(f"{bar}|{bar}|c|", metre), metre=name, beat_rhythm=beat, upbeat="none")


def test_snaps_triplets_and_syncopation():
    # Twelve notes; the spans in sixteenths are 1 3 3 1, 4/3 three times, 4, 2 4 2.
    tune = abc("C<D E>F|(3GAB c2|BA2A|G4|", "2/4")
    assert_has(
        tune, snaps=1 / 10, dotted_rhythms=1 / 10, triplets=3 / 11, syncopation=1 / 12,
        repeated_notes=1 / 11,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("metre", "bar", "syncopated"),
    [
        ("4/4", "CD2E F2G2", 1),
        ("2/4", "C/DE/ F/GA/", 2),
        ("4/4", "C/DE/ F2 G4", 1),
        ("2/4", "C3/2D3/2E", 1),  # 3+3+2
        ("4/4", "C3/2D3/2E F4", 1),
        ("6/8", "C/DE/F G3", 1),
        ("6/8", "C2D2E2", 1),
        ("(2+2+3)/8", "C/DE/ F2 G3", 1),
        ("6/8", "CD2 EF2", 0),
        ("6/8", "C>DE F3", 0),
        ("4/4", "C<D E>F G2>A2", 0),
        ("4/4", "(3C2D2E2 (3FGA B2", 0),
        ("4/4", "CDzE F2G2", 0),
    ],
)
def test_syncopation_within_a_beat(metre, bar, syncopated):
    tune = abc(f"{bar}|{bar}|c|", metre)
    assert_has(tune, syncopation=2 * syncopated / len(tune.notes))


def test_a_short_last_note_may_only_lead_back_to_the_start():
    body = "G2BG dGBG|A2FA DAFA|G2BG dGBd|cAFA G2 {}|"
    assert_has(abc(body.format("GA"), key="G"), final="major second", mode="major")


def test_upbeats_endings_and_changes_of_metre():
    assert_has(abc("CD|E4 F4|[M:3/4]G2C4|"), upbeat="two notes", ending="after the downbeat")
    assert_has(abc("CDEF GABc|[M:3/4]G2C4|"), metre="duple", metre_change="changing")
    assert_has(abc("zDEF GABc|C8|"), upbeat="most of a bar")


def test_what_a_file_cannot_give_is_missing():
    values = features(abc("C2D E3 D C4", "none"))
    assert values["metre"] == "free"
    assert {name for name, value in values.items() if value is None} == {
        *("metre_change", "upbeat", "ending", "beat_rhythm", "bar_rhythm", "notes_per_beat"),
        *("snaps", "syncopation", "phrase_bars", "notes_per_syllable", "cadences_on_final"),
        *("first_cadence", "middle_cadence", "penultimate_cadence", "metre_kind"),
        *("fourth_cents", "fifth_cents", "sixth_cents", "seventh_cents"),
    }


def test_four_found_phrases():
    tune = abc("CDEF EF G2|CDEF EF G2|cBAG FE D2|GFED EDC2|")
    assert Phrases(Outline([tune])).first.tolist() == [0, 7, 14, 21]
    assert_has(
        tune, form="AABC", first_contour="ascending", last_contour="descending", phrase_bars=1,
        first_cadence="fifth above", penultimate_cadence="second above",
    )  # fmt: skip


def test_cadence_tones_of_stated_phrases():
    ends = ("c", "G,", "D", "C")
    tune = abc("".join(f"E2F2 E2!shortphrase!{end}2|" for end in ends))
    assert_has(
        tune, first_cadence="octave above", middle_cadence="fourth below",
        penultimate_cadence="second above", cadences_on_final=1 / 3, form="AAAA",
    )  # fmt: skip


@pytest.mark.parametrize("form", ["AABB", "AAB", "ABB", "AABBA"])
def test_strains(form):
    tune = abc("|".join(STRAINS["AB".index(letter)] for letter in form) + "|", key="G")
    assert_has(tune, form=form)


def test_a_dance_tune_has_regular_phrases():
    tune = abc("".join(f"|:{strain}:|" for strain in STRAINS), key="G")
    starts = tune.notes["onset_tick"][Phrases(Outline([tune])).first]
    assert starts.tolist() == list(range(0, 32 * 1920, 2 * 1920))


def test_one_period_needs_the_same_pitches_and_rhythm():
    assert len(one_period(abc("CDE2 CDE2|CDEz|")).notes) == 3
    assert len(one_period(abc("CDE2 C>DE2|")).notes) == 6
    assert len(one_period(abc("CDE2 CD_/E2|")).notes) == 6


def test_attributes_choose_the_features(tmp_path):
    rng = np.random.default_rng(0)
    for label, key in ("bright", "D"), ("dark", "Dm"):
        bars = ("".join(rng.choice([*"DEFGAB"], 8)) for _ in range(30))
        tunes = (f"X:{n}\nM:4/4\nL:1/8\nK:{key}\nD2F2A4|{bar}|D8|\n" for n, bar in enumerate(bars))
        (tmp_path / label).mkdir()
        (tmp_path / label / "book.abc").write_text("\n".join(tunes))
    table, musical = musicrules.feature_table(tmp_path), {c.name for c in MUSICAL_FEATURES}

    def used(**options):
        rules = musicrules.find_subgroups(table, **options)
        return {condition.attribute for rule in rules for condition in rule.conditions}

    assert used() and used().isdisjoint(musical)
    assert used(attributes="musical") and used(attributes="musical") <= musical
    levels = musicrules.feature_table(tmp_path, discretize=True)
    assert set(levels["share_minor_third"]) == {"H", "L"}
    assert levels["mode"].equals(table["mode"])


def test_a_users_column_keeps_its_name_unless_the_table_has_that_feature():
    own = {"Form": pa.array(["rondo"])}
    assert with_metadata(pa.table({"onset": [0]}), own, 0).column_names[0] == "Form"
    assert with_metadata(pa.table({"form": ["AB"]}), own, 0).column_names[0] == "meta_Form"


def test_a_released_table_keeps_a_users_ambitus(tmp_path):
    own = {"file": ["a.mid"], "label": ["x"], "Ambitus": ["octave"], "mode": [2]}
    pd.DataFrame(own | {column.name: [0] for column in FEATURES}).to_csv(tmp_path / "t.csv")
    table = musicrules.read_table(tmp_path / "t.csv")
    assert table[list(own)].to_dict("list") == own

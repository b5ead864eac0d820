"""No musical feature depends on how a tune was written down."""

from dataclasses import replace

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import musicrules
from musicrules.folk.features.registry import MUSICAL_FEATURES, outline_features
from musicrules.folk.melody import CLEAN_MARK, extract_melody
from musicrules.folk.musical.outline import Outline
from musicrules.formats.midi.writer import tune_bytes
from musicrules.formats.sources import Blob, read_music

NAMES = [column.name for column in MUSICAL_FEATURES]
FROM_BAR_LINES = [
    *("metre", "upbeat", "ending", "beat_rhythm", "bar_rhythm", "notes_per_beat", "snaps"),
    *("syncopation", "phrase_bars", "metre_kind"),
]
LETTERS = "C, D, E, F, G, A, B, C D E F G A B c d e f g a b".split()  # noqa: SIM905
SEMITONES = [12 * octave + step for octave in range(3) for step in (0, 2, 4, 5, 7, 9, 11)]
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@st.composite
def tunes(draw):
    """Give eighths to a bar, and bars of (quarter tones above C, eighths) with any upbeat."""
    units = draw(st.sampled_from([4, 5, 6, 7, 8, 9]))
    upbeat = draw(st.integers(0, 3))
    pitch = (
        st.integers(0, 12).map(lambda key: 2 * key) if draw(st.booleans()) else st.integers(0, 24)
    )

    def bar(left):
        notes = []
        while left:
            notes.append((draw(pitch), draw(st.integers(1, min(left, 3)))))
            left -= notes[-1][1]
        return notes

    strain = [bar(units) for _ in range(draw(st.integers(2, 8)))]
    last = [(1 + 2 * 12, 1)] if draw(st.booleans()) else [(26, 1)]  # so that two pitches differ
    ending = bar(units - 1 - upbeat * draw(st.booleans())) + last
    return units, [bar(upbeat)] * bool(upbeat) + strain * draw(st.integers(1, 3)) + [ending]


def spelt(quarter_tones):
    key = max(at for at, semitones in enumerate(SEMITONES) if 2 * semitones <= quarter_tones)
    return ("=", "^/", "^", "^3/2")[quarter_tones - 2 * SEMITONES[key]] + LETTERS[key]


def values(*music):
    return pd.DataFrame(outline_features(Outline(music)))


def read(text, name="t.abc", **options):
    return extract_melody(read_music(Blob(name, text.encode())), **options)


def written(tune, up=0, unit=8, metre=None, tempo=120, times=1):
    units, bars = tune
    body = "|".join("".join(f"{spelt(p + up)}{length}" for p, length in bar) for bar in bars)
    head = f"X:1\nM:{metre or f'{units}/{unit}'}\nL:1/{unit}\nQ:1/4={tempo}\nK:C\n"
    return read(head + f"{body}||\n" * times, file_tempo=True)


def assert_same(one, other, but=()):
    table = values(one, other).drop(columns=list(but))
    pd.testing.assert_series_equal(table.iloc[0], table.iloc[1], check_names=False)


@quick
@given(tunes(), st.integers(1, 40))
def test_transposition_also_by_quarter_tones(tune, up):
    assert_same(written(tune), written(tune, up=up))


@quick
@given(tunes(), st.integers(1, 11))
def test_transposition_that_leaves_the_key_signature_behind(tune, up):
    original = written(tune)
    notes = original.notes.copy()
    notes["pitch"] += up
    assert_same(original, replace(original, notes=notes))


@quick
@given(tunes(), st.sampled_from([2, 4, 16]))
def test_other_values_under_a_matching_signature(tune, unit):
    assert_same(written(tune), written(tune, unit=unit))
    if tune[0] in (4, 8):
        assert_same(written(tune), written(tune, unit=unit, metre=f"{tune[0] // 2}/{unit // 2}"))


@quick
@given(tunes(), st.sampled_from([0.5, 2]))
def test_other_values_under_the_same_signature(tune, factor):
    original = written(tune)
    notes = original.notes.copy()
    for name in ("onset_tick", "duration_tick"):
        notes[name] = notes[name] * factor
    assert_same(original, replace(original, notes=notes), but=FROM_BAR_LINES)


@quick
@given(tunes(), st.integers(30, 240))
def test_another_tempo(tune, tempo):
    assert_same(written(tune), written(tune, tempo=tempo))


@quick
@given(tunes(), st.integers(2, 3))
def test_writing_out_again(tune, times):
    assert_same(written(tune), written(tune, times=times))


@quick
@given(tunes())
def test_clean_midi(tune):
    original = written(tune)
    midi = tune_bytes(replace(original, metadata={"title": CLEAN_MARK}))
    assert_same(original, extract_melody(read_music(Blob("t.mid", midi))))


@quick
@given(st.lists(tunes(), min_size=2, max_size=4))
def test_the_batch_does_not_matter_and_words_are_the_listed_ones(some):
    batch = [written(tune) for tune in some]
    together = values(*batch)
    for at, tune in enumerate(batch):
        alone = values(tune).iloc[0].dropna()
        assert together.iloc[at].dropna().to_dict() == alone.to_dict()
        assert all(
            alone[c.name] in c.values for c in MUSICAL_FEATURES if c.values and c.name in alone
        )


def test_one_song_in_abc_kern_and_musicxml():
    bars = [[("D", 2)], [("G", 3), ("A", 1), ("B", 2)], [("A", 4), ("E", 2)], [("G", 4)]]
    abc = "|".join("".join(f"{step}{length}" for step, length in bar) for bar in bars)
    value = {1: "8", 2: "4", 3: "4.", 4: "2"}
    kern = "=\n".join("".join(f"{value[n]}{step.lower()}\tla\n" for step, n in bar) for bar in bars)
    note = (
        "<note><pitch><step>{}</step><octave>4</octave></pitch><duration>{}</duration>"
        "<lyric><text>la</text></lyric></note>"
    )
    time = "<divisions>2</divisions><time><beats>3</beats><beat-type>4</beat-type></time>"
    xml = "".join(
        f'<measure number="{at}">{f"<attributes>{time}</attributes>" * (at == 0)}'
        f"{''.join(note.format(*row) for row in bar)}</measure>"
        for at, bar in enumerate(bars)
    )
    song = read(f"X:1\nM:3/4\nL:1/8\nK:G\n{abc}|]\nw:{'la ' * 7}\n")
    assert values(song).loc[0, ["upbeat", "notes_per_syllable"]].tolist() == ["one note", 1]
    kern = "**kern\t**text\n*M3/4\t*\n" + kern.replace("=", "=\t=") + "*-\t*-\n"
    assert_same(song, read(kern, "t.krn"))
    parts = '<part-list><score-part id="P"/></part-list>'
    xml = f'<score-partwise>{parts}<part id="P">{xml}</part></score-partwise>'
    assert_same(song, read(xml, "t.musicxml"))


def test_real_songs_through_the_command(data, cli, tmp_path):
    """The Dutch songs, written out twice, a fourth up and in doubled values."""
    sources = sorted((data / "folk" / "families").glob("*/*.krn"))[::4]
    for source in sources:
        tune = read(source.read_text(errors="replace"), source.name)
        for folder, variant in ("once", tune), ("twice", _rewritten(tune)):
            (tmp_path / folder).mkdir(exist_ok=True)
            midi = tune_bytes(replace(variant, metadata={"title": CLEAN_MARK}))
            (tmp_path / folder / f"{source.stem}.mid").write_bytes(midi)
    tables = []
    for folder in ("once", "twice"):
        assert cli("features", tmp_path / folder, "-o", tmp_path / f"{folder}.csv").status == 0
        tables.append(musicrules.read_table(tmp_path / f"{folder}.csv"))
    assert (tables[1]["A_numnotes"] == 2 * tables[0]["A_numnotes"]).all()
    pd.testing.assert_frame_equal(tables[0][NAMES], tables[1][NAMES])


def _rewritten(tune):
    notes, metres = np.tile(tune.notes, 2), np.tile(tune.metres, 2)
    length = tune.bars["length_tick"].sum() + 4 * 1920
    again, restated = notes[len(tune.notes) :], metres[len(tune.metres) :]
    again["onset_tick"] += length
    again["phrase"] += again["phrase"].max()
    restated["tick"] += length
    restated["tick"][:1] -= tune.lead_tick
    notes["pitch"] += 5
    for column in (notes["onset_tick"], notes["duration_tick"], metres["tick"]):
        column *= 2
    metres["beat_unit"] //= 2
    words = tune.syllables * 2
    return replace(tune, notes=notes, metres=metres, lead_tick=2 * tune.lead_tick, syllables=words)

"""A tiny repeated piece in each kind of score, and a few folk tunes."""

import shutil

import mido
import pandas as pd
import pytest
from lxml import html

import musicrules
from musicrules.learn import Condition, Rule, RuleSet

# Four bars of quarter notes, played twice. The only octave leap starts from the D of bar 3.
STEPS = [
    "C4",
    "E4",
    "G4",
    "F4",
    "E4",
    "A4",
    "G4",
    "F4",
    "E4",
    "D4",
    "D5",
    "B4",
    "C5",
    "G4",
    "E4",
    "C4",
]
PITCHES = [60, 64, 67, 65, 64, 69, 67, 65, 64, 62, 74, 71, 72, 67, 64, 60]
LEAP = 9
ABC = "X:1\nM:4/4\nL:1/4\nK:C\n|:CEGF|EAGF|EDdB|cGEC:|\n"


def musicxml(ids):
    notes = [
        f"""<note{f' id="k{at}"' * ids}><pitch><step>{step}</step><octave>{octave}</octave></pitch>
        <duration>1</duration></note>"""
        for at, (step, octave) in enumerate(STEPS)
    ]
    notes[0] = (
        "<attributes><divisions>1</divisions><key><fifths>0</fifths></key>"
        f"<time><beats>4</beats><beat-type>4</beat-type></time></attributes>{notes[0]}"
    )
    notes[-1] += '<barline location="right"><repeat direction="backward"/></barline>'
    bars = (
        f'<measure number="{n + 1}">{"".join(notes[4 * n : 4 * n + 4])}</measure>' for n in range(4)
    )
    return (
        '<score-partwise><part-list><score-part id="P1"><part-name/></score-part></part-list>'
        f'<part id="P1">{"".join(bars)}</part></score-partwise>'
    )


def write_midi(path, pitches, period, short=()):
    """Hold each note for nine tenths of ``period`` ticks, of which 960 make a second."""
    track, wait = mido.MidiTrack(), 0
    for at, pitch in enumerate(pitches):
        held = period // 4 if at in short else period * 9 // 10
        track.append(mido.Message("note_on", note=pitch, velocity=70, time=wait))
        track.append(mido.Message("note_off", note=pitch, time=held))
        wait = period - held
    mido.MidiFile(tracks=[track]).save(path)


@pytest.fixture
def leap_rules():
    return RuleSet([Rule("staccato", (Condition("int_next", ">=", 12),))])


@pytest.fixture
def performed(tmp_path):
    """Make an expression table in which the leap is staccato only the second time."""

    def make(kind="ids"):
        folder = tmp_path / "music"
        folder.mkdir()
        recording = folder / "pianist.mid"
        write_midi(recording, PITCHES * 2, 576, short=[16 + LEAP])
        score = folder / {"abc": "piece.abc", "midi": "piece.mid"}.get(kind, "piece.musicxml")
        if kind == "midi":
            write_midi(score, PITCHES * 2, 480)
        else:
            score.write_text(ABC if kind == "abc" else musicxml(kind != "no ids"))
        if kind == "match":
            musicrules.align(score, recording).save(tmp_path / "alone.match")
            shutil.rmtree(folder)
            return musicrules.expression_table(tmp_path / "alone.match", jobs=1)
        manifest = folder / "manifest.csv"
        manifest.write_text(f"score,performance\n{score.name},{recording.name}\n")
        return musicrules.expression_table(manifest, jobs=1)

    return make


@pytest.fixture
def tunes(tmp_path):
    """A features table of jigs in an ABC book, and of reels in ABC, kern and MIDI."""
    jigs, reels = tmp_path / "tunes" / "jig", tmp_path / "tunes" / "reel"
    jigs.mkdir(parents=True)
    reels.mkdir()
    (jigs / "book.abc").write_text(
        "X:1\nT:<script>alert(1)</script>\nM:6/8\nL:1/8\nK:D\nA|dAF DFA|Bcd e3|fed cBA|d3 d2:|\n\n"
        "X:2\nT:Second\nM:6/8\nL:1/8\nK:G\nGAB dBG|ABc e3|dBG AFD|G3 G3|\n"
    )
    (reels / "one.abc").write_text(ABC)
    (reels / "two.krn").write_text("**kern\n*M4/4\n=1\n4c\n4d\n4e\n4g\n=2\n2a\n2g\n==\n*-\n")
    write_midi(reels / "three.mid", PITCHES, 480)
    return musicrules.feature_table(tmp_path / "tunes", jobs=1)


@pytest.fixture
def metre_rules():
    compound = Condition("J_meter", "=", "6/8")
    wide = Condition("M_Range", ">", 5)
    return RuleSet([Rule("jig", (compound, wide)), Rule("reel", (wide,))])


@pytest.fixture
def report(tmp_path):
    def write(rules, table, **options):
        path = musicrules.write_report(rules, table, tmp_path / "report.html", **options)
        return html.fromstring(path.read_text("utf-8"))

    return write


@pytest.fixture
def three_works():
    """Ann holds downbeats for 50% and other notes for 90%, except in the gigue: 100% and 90%."""
    rows = [
        (
            work,
            work,
            "Ann",
            f"n{at}",
            1,
            at,
            str(at // 4 + 1),
            at % 4 + 1,
            share if at % 4 == 0 else 0.9,
        )
        for work, share in (("air", 0.5), ("=1+1", 0.5), ("gigue", 1.0))
        for at in range(200)
    ]
    names = "piece work performer score_id pass onset_quarter bar beat_in_bar articulation_ratio"
    return pd.DataFrame(rows, columns=names.split()).assign(metr_strength=1, velocity=60)


@pytest.fixture
def downbeat_rules():
    tests, figures = (Condition("beat_in_bar", "<=", 1),), {"verdict": "solid"}
    rule = Rule("articulation_ratio", tests, figures=figures, amount=-0.25, kind="notes")
    return RuleSet([rule])

"""Microtones, words, side staves, routes and local flaws, worked out by hand."""

import re

import pytest

import musicrules
from musicrules.formats.musicxml.reader import read_musicxml
from musicrules.model.repeats import notated_route
from musicrules.model.score import Mark
from musicrules.model.unfolding import as_played
from tests.formats.musicxml.markup import (
    COMMON_TIME,
    REPEAT,
    backup,
    direction,
    document,
    ending,
    events,
    markings,
    note,
    read,
)


def attributes(content):
    return f"<attributes>{content}</attributes>"


def signed(name, sign="", alter=""):
    text = note(name, 1, f"<accidental>{sign}</accidental>" * bool(sign))
    return text.replace("</step>", f"</step><alter>{alter}</alter>") if alter else text


def listed_key(*entries):
    entry = "<key-step>{}</key-step><key-alter>{}</key-alter><key-accidental>{}</key-accidental>"
    return f"<key>{''.join(entry.format(*each) for each in entries)}</key>"


def rest(duration=4, more=""):
    return f"<note><rest/><duration>{duration}</duration>{more}</note>"


def with_part(first, second):
    other = re.search("<part .*</part>", second)[0].replace("P1", "P2")
    return read_musicxml(first.replace("</part>", "</part>" + other).encode(), "a.xml")


def test_a_microtonal_sign_without_alter_holds_to_the_bar_line():
    score = read(signed("B4", "koron") + signed("B4") + signed("B5"), signed("B4"))
    assert score.exact_pitch.tolist() == [70.5, 70.5, 83, 71]


def test_a_microtonal_signature_alters_the_notes_that_leave_it_open():
    key = listed_key(("B", -0.5, "quarter-flat"))
    score = read(
        signed("B4") + signed("B3") + signed("B4", "natural") + signed("B4"), attributes=key
    )
    assert score.exact_pitch.tolist() == [70.5, 58.5, 71, 71]


def test_a_stated_alter_outweighs_the_usual_size_of_its_sign():
    score = read(signed("B4", "slash-flat", -0.8) + signed("E4", "flat", -1))
    assert score.exact_pitch.tolist() == pytest.approx([70.2, 63])


def test_a_turkish_score_is_counted_in_commas():
    key = listed_key(("B", -2, "quarter-flat"), ("F", 4, "sharp"))
    first = signed("B4", "quarter-flat", -0.5) + signed("B4") + signed("F5", "sharp", 1)
    second = (
        signed("E5", "slash-flat") + signed("A4", "flat", -1) + signed("D5", "quarter-flat", -0.5)
    )
    score = read(first, second, attributes=key)
    commas = (score.exact_pitch - [71, 71, 77, 76, 69, 74]) * 53 / 12
    assert commas.tolist() == pytest.approx([-2, 0, 4, -4, -5, -1])
    assert score.notes["pitch"].tolist() == [71, 71, 78, 75, 68, 74]
    assert score.bars["fifths"].tolist() == [1, 1]


def test_syllables_of_the_first_verse_and_stated_phrases(put, tmp_path):
    sung = '<lyric number="{}"><syllabic>{}</syllabic><text>{}</text></lyric>'.format
    phrase = '<grouping type="{}"><feature type="phrase"/></grouping>'.format
    text = document(
        note("G4", 1, "<lyric><text>.</text></lyric>"),
        phrase("start") + note("C4", 2, sung(2, "single", "No") + sung(1, "begin", "Hal"))
        + note("D4", 2, sung(1, "end", "lo")) + phrase("stop"),
        phrase("start") + note("E4") + REPEAT,
    )  # fmt: skip
    table = musicrules.read_notes(put(tmp_path / "song.xml", text), jobs=1)
    assert table["syllable"].fillna("").tolist() == ["", "Hal-", "lo", ""] * 2
    assert table["phrase"].fillna(0).tolist() == [0, 1, 1, 2, 0, 3, 3, 4]
    assert table["beat"].tolist()[:4] == [4, 1, 3, 1]
    assert table["spelling"].tolist()[:4] == ["G4", "C4", "D4", "E4"]


def test_small_notes_and_stems():
    score = read(
        note("C4", 2, '<type size="cue">half</type><stem>down</stem>')
        + note("D4", 2, "<stem>up</stem>")
    )
    assert score.notes["marks"].tolist() == [Mark.SMALL | Mark.STEM_DOWN, Mark.STEM_UP]


@pytest.mark.parametrize(
    ("ties", "durations"),
    [
        (["start stop", ""], [1, 1]),
        (["start stop", "start stop"], [1, 1]),
        (["let-ring", ""], [1, 1]),
        (["start", "stop start", "stop"], [3]),
        (["start", "start stop", "stop"], [3]),
        (["start continue", "continue stop", ""], [2, 1]),
    ],
)
def test_ties_that_are_only_drawn(ties, durations):
    drawn = ("".join(f'<tied type="{kind}"/>' for kind in kinds.split()) for kinds in ties)
    score = read("".join(note("C4", 1, f"<notations>{tied}</notations>") for tied in drawn))
    assert as_played(score).duration_quarter.tolist() == durations


def test_a_metronome_mark_of_tied_notes():
    tied = "<beat-unit-tied><beat-unit>eighth</beat-unit><beat-unit-dot/></beat-unit-tied>"
    mark = f"<metronome><beat-unit>quarter</beat-unit>{tied}<per-minute>60</per-minute></metronome>"
    assert read(direction(mark) + note()).markings["quarters_per_minute"].tolist() == [105]


@pytest.mark.parametrize("kind", ["ossia", "editorial", "cue", "alternate"])
def test_a_staff_beside_the_music_is_left_out_and_counted(kind):
    details = f'<staff-details number="1"><staff-type>{kind}</staff-type></staff-details>'
    bar = direction("Adagio") + note("C6", 2) * 2 + backup(4) + note("C4", 4, "<staff>2</staff>")
    score = read(bar, attributes=f"<staves>2</staves>{details}")
    assert score.notes[["pitch", "staff"]].tolist() == [(60, 1)]
    assert re.fullmatch(r"left out .* \(2\)", *score.repairs)
    assert markings(score) == [("tempo", "Adagio", 0, 0)]


def simile(content, staff=""):
    return attributes(f"<measure-style {staff}>{content}</measure-style>")


def test_a_two_bar_repeat_sign_holds_until_it_stops():
    start = simile('<measure-repeat type="start">2</measure-repeat>')
    stop = simile('<measure-repeat type="stop"/>')
    score = read(note("C4"), note("D4"), start + rest(), "", rest(), note("E4"), stop + rest())
    assert events(score) == [
        (0, 4, 60),
        (4, 4, 62),
        (8, 4, 60),
        (12, 4, 62),
        (16, 4, 60),
        (20, 4, 64),
    ]


def test_a_repeat_sign_on_one_staff():
    low = "<staff>2</staff>"
    start = simile('<measure-repeat type="start">1</measure-repeat>', 'number="2"')
    score = read(
        note("C5") + backup(4) + note("C3", 4, low), start + rest() + backup(4) + rest(4, low)
    )
    assert events(score)[2:] == [(4, 4, 48)]


def test_a_beat_repeat_sign():
    start, stop = (simile(f'<beat-repeat type="{kind}"/>') for kind in ("start", "stop"))
    score = read(note("C4", 1) + note("E4", 1) + start + rest(2) * 2 + stop + rest(2), divisions=2)
    assert score.notes["pitch"].tolist() == [60, 64] * 3
    assert score.onset_quarter.tolist() == [0, 0.5, 1, 1.5, 2, 2.5]


CLOSE = "<barline><bar-style>light-heavy</bar-style></barline>"
AGAIN = REPEAT.replace("/>", ' after-jump="yes"/>')


@pytest.mark.parametrize(
    ("bars", "route"),
    [
        ([note() + REPEAT, note() + direction("D.C. con replica")], "001001"),
        ([note() + REPEAT, note() + direction("D.C. senza replica")], "00101"),
        ([note() + direction("Fine"), note() + AGAIN, note() + direction("D.C.")], "01012010"),
        (
            [note(), ending(1) + note() + AGAIN, ending(2) + note() + direction("Fine"),
             note() + direction("D.C.")],
            "010230102",
        ),
        (
            ['<sound segno="a"/>' + note(), '<sound segno="b"/>' + note(),
             note() + '<sound dalsegno="a"/>'],
            "012012",
        ),
    ],
)  # fmt: skip
def test_repeats_after_a_jump_and_named_signs(bars, route):
    assert "".join(map(str, notated_route(read(*bars)))) == route


@pytest.mark.parametrize(
    ("third", "fourth", "route"),
    [
        (note(), note() + direction("D.C."), "01230"),
        (note() + direction("Fine"), note() + direction("D.C."), "01232"),
    ],
    ids=["a trio", "a second movement"],
)
def test_bars_that_are_numbered_afresh(third, fourth, route):
    text = document(note() + direction("Fine"), note() + CLOSE, third, fourth)
    score = read_musicxml(text.replace('number="3"', 'number="1"').encode(), "a.xml")
    assert "".join(map(str, notated_route(score))) == route


@pytest.mark.parametrize(
    ("flawed", "notes", "repair"),
    [
        (note("H4", 2), [(6, 2, 62)], "left out .* bar 2: 'H' is not a note name"),
        (note("E4", "long", "<type>half</type>"), [(4, 2, 64), (6, 2, 62)], "printed value"),
        (note("E4", "long") + rest(2), [(6, 2, 62)], "left out notes whose length"),
        (backup("x") + rest(2), [(6, 2, 62)], "<backup> .* bar 2"),
        (attributes("<key><fifths>x</fifths></key>") + rest(2), [(6, 2, 62)], "<attributes>"),
    ],
)
def test_a_flaw_costs_only_itself(flawed, notes, repair):
    score = read(note(), flawed + note("D4", 2), note("G4"))
    assert events(score) == [(0, 4, 60), *notes, (8, 4, 67)]
    assert re.search(repair, *score.repairs)


def test_tuplets_that_no_common_tick_measures_are_rounded_without_gaps():
    def run(count):
        ratio = f"<actual-notes>{count}</actual-notes><normal-notes>16</normal-notes>"
        more = f"<type>16th</type><time-modification>{ratio}</time-modification>"
        return note("C4", round(4096 / count), more) * count

    score = read(*map(run, (17, 19, 23, 29, 31)), note("D4", 4096), divisions=1024)
    ends = score.notes["onset_tick"] + score.notes["duration_tick"]
    assert ends[:-1].tolist() == score.notes["onset_tick"][1:].tolist()
    assert events(score)[-1] == (20, 4, 62)
    assert "rounded" in score.repairs[0]


def test_a_part_with_bar_lines_of_its_own_keeps_its_times():
    triple = document(*[note("G4", 3)] * 4, attributes=COMMON_TIME.replace("4", "3", 1))
    score = with_part(document(*[note()] * 3), triple)
    assert score.onset_quarter[score.notes["part"] == 2].tolist() == [0, 3, 6, 9]
    assert score.bars["length_tick"].tolist() == [4, 4, 4]
    assert "bar lines" in score.repairs[0]


def test_compound_time_against_simple_time_shares_its_bars():
    time = "<time><beats>12</beats><beat-type>8</beat-type></time>"
    score = with_part(document(note(), note()), document(*[note("G4", 3) * 2] * 2, attributes=time))
    assert score.onset_quarter[score.notes["part"] == 2].tolist() == [0, 2, 4, 6]


def test_turkish_scores_keep_their_microtones(data):
    files = sorted((data / "folk" / "makam" / "hicaz").glob("*.mxl"))[:5]
    table = musicrules.read_notes(files, jobs=1)
    second_degree = table["exact_pitch"][table["spelling"] == "Bb4"]
    assert second_degree.mode().tolist() == pytest.approx([71 - 4 * 12 / 53], abs=1e-4)

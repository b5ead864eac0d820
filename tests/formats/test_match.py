import random
import warnings
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musicrules.errors import MismatchError, ReadError
from musicrules.formats.match.join import join_score
from musicrules.formats.match.reader import read_match
from musicrules.formats.match.writer import match_text
from musicrules.formats.sources import read_music, read_score
from musicrules.model.alignment import Link
from musicrules.model.score import BAR, SCORE_NOTE, Mark, Score, Sign

CURRENT = """\
info(matchFileVersion,1.0.0).
info(performer,Zoë).
info(midiClockUnits,500).
info(midiClockRate,500000).
scoreprop(keySignature,Gm,0:1,0,-1.0000).
scoreprop(timeSignature,6/8,0:1,0,-1.0000).
scoreprop(tempoIndication,Andante,0:1,0,-1.0000).
snote(a-1,[D,n],4,0:1,0,1/8,-1.0000,0.0000,[v1,staff1])-note(n0,62,100,400,50,0,0).
snote(b-1,[B,b],4,1:1,0,1/24,0.0000,0.3333,[v1,staff1,staccato])-note(n1,70,500,550,60,0,0).
snote(c-1,[A,n],4,1:1,1/24,1/3,0.3333,3.0000,[v1,staff1,trill-mark])-note(n2,69,600,650,61,0,0).
snote(d-1,[F,#],4,3:4,0,3/8,15.0000,18.0000,[v1,staff1])-deletion.
ornament(c-1,[trill])-note(n3,70,660,700,40,0,0).
insertion-note(n4,30,900,950,5,0,0).
sustain(120,64).
soft(130,20).
"""
OLD = """\
info(matchFileVersion,{version}).
info(performer,'Zoë').
info(midiClockUnits,500).
info(midiClockRate,500000).
info(keySignature,{key}).
info(timeSignature,{metre}).
info(tempoIndication,[Andante]).
snote(a,[d,n],4,0:6,0,1/8,-1.0,0.0,[staff1,s])-note(1,[d,n],4,100,400,450,50).
snote(b,[b,b],4,1:1,0,1/16/3+1/48,0.0,0.33333,[s,staff1,stacc])-note(2,[a,#],4,500,550,560,60).
snote(c,[a,n],4,1:1,1/24,1/3,0.33333,3.0,[s,staff1,trill])-note(3,[a,n],4,600,650,700,61).
snote(r1,[r,-],-,1:4,0,3/8,3.0,6.0,[rest])-no_played_note.
snote(d,[f,#],4,3:4,0,3/8,15.0,18.0,[s,staff1])-trailing_score_note.
trill(c)-note(4,[a,#],4,660,700,700,40).
hammer_bounce-note(5,[f,#],1,900,950,950,5).
sustain(120,64).
soft(130,20).
"""
SAME_MUSIC = {
    "1.0.0": CURRENT.encode(),
    "3.0": OLD.format(version="3.0", key="[g,minor]", metre="6/8").encode(),
    "4.0": OLD.format(version="4.0", key="[G min]", metre="[6/8]").encode(),
    "5.0": OLD.format(version="5.0", key="[G min/Bb Maj]", metre="[6/8]").encode(),
    "windows": CURRENT.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CURRENT.replace("\n", "\r").encode(),
    "utf-16": CURRENT.encode("utf-16"),
    "marked utf-8": CURRENT.encode("utf-8-sig"),
    "spaced": CURRENT.replace(",", ", ").replace("\n", " \n\n").encode(),
    "titled": ("My alignment\n" + CURRENT.rstrip()).encode(),
    "written by us": match_text(read_match(CURRENT.encode(), "a")).encode(),
}


@pytest.mark.parametrize("form", SAME_MUSIC)
def test_every_version_and_way_of_saving_reads_alike(form):
    alignment = read_match(SAME_MUSIC[form], "a")
    score, performance = alignment.score, alignment.performance
    assert score.notes[["id", "pass", "pitch", "bar", "voice", "marks"]].tolist() == [
        ("a", 1, 62, 0, 1, 0),
        ("b", 1, 70, 1, 1, Mark.STACCATO),
        ("c", 1, 69, 1, 1, Mark.TRILL),
        ("d", 1, 66, 3, 1, 0),
    ]
    assert (score.notes["onset_tick"] * 6 / score.ticks_per_quarter).tolist() == [0, 3, 4, 48]
    assert score.duration_quarter.tolist() == pytest.approx([1 / 2, 1 / 6, 4 / 3, 3 / 2])
    assert (score.bars["lead_tick"] / score.ticks_per_quarter).tolist() == [2.5, 0, 0, 0]
    assert set(score.bars[["beats", "beat_unit", "fifths", "mode"]].tolist()) == {
        (6, 8, -2, "minor")
    }
    assert score.markings["text"].tolist() == ["Andante"]
    assert performance.metadata["performer"] == "Zoë"
    assert performance.notes[0].tolist() == pytest.approx((0.1, 0.4, 62, 50))
    np.testing.assert_allclose(performance.pedals.tolist(), [(0.12, 64, 64), (0.13, 67, 20)])
    assert alignment.links[["kind", "score_row", "performance_row"]].tolist() == [
        (Link.MATCH, 0, 0),
        (Link.MATCH, 1, 1),
        (Link.MATCH, 2, 2),
        (Link.DELETION, 3, -1),
        (Link.ORNAMENT, 2, 3),
        (Link.INSERTION, -1, 4),
    ]


def test_a_match_wins_over_other_lines_about_its_notes():
    first = CURRENT.splitlines()[7]
    again = f"{first}\n{first.split(')-')[0]})-deletion.\ninsertion-{first.split(')-')[1]}\n"
    plain, repeated = (read_match(text.encode(), "a") for text in (CURRENT, CURRENT + again))
    assert repeated.links.tolist() == plain.links.tolist()


def test_chords_go_by_id_unless_the_file_is_in_the_order_of_the_score():
    def listed(*notes):
        lines = [
            f"snote({n},[C,n],{n[-1]},1:1,0,1/4,{at},{at + 1},[])-deletion." for n, at in notes
        ]
        text = "\n".join([*CURRENT.splitlines()[:4], *lines])
        return read_match(text.encode(), "a").score.notes["id"].tolist()

    assert listed(("n13", 0), ("n4", 0), ("n5", 1)) == ["n13", "n4", "n5"]
    assert listed(("n5", 1), ("n13", 0), ("n4", 0)) == ["n4", "n13", "n5"]
    assert listed(("n4", 0), ("n5", 1), ("n13", 0)) == ["n4", "n13", "n5"]


def test_files_of_one_score_keep_their_own_names_notes_and_keys():
    first = read_match(CURRENT.encode(), "a")
    first.score.notes["pitch"] = 0
    other = CURRENT.replace("Zoë", "Ann").replace("Gm", "D").replace("62,100", "62,200")
    second, third = read_match(other.encode(), "b"), read_match(CURRENT.encode(), "c")
    assert (second.score.name, second.score.metadata["performer"]) == ("b", "Ann")
    assert (second.score.bars["fifths"][0], third.score.bars["fifths"][0]) == (2, -2)
    assert second.performance.notes["onset_sec"][0] == pytest.approx(0.2)
    assert third.score.notes["pitch"].tolist() == [62, 70, 69, 66]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("n4,30,", "n4,130,", "line 13: a pitch is above 127"),
        ("3:4,0,3/8", "3;4,0,3/8", "line 11: cannot read this line"),
        ("soft(130,20).", "sustain(12", "line 15: cannot read this line"),
        ("70,500,550", "70,5oo,550", "line 9: cannot read the played note"),
        ("[B,b]", "[B,?]", "line 9: cannot read the pitch"),
        ("info(midiClockUnits,500).", "", "midiClockUnits"),
        ("1/3,0.3333", "1/0,0.3333", "not a fraction"),
        (CURRENT, "<html></html>", "not a match file"),
    ],
)
def test_broken_files_name_the_place_and_cause(old, new, message):
    with pytest.raises(ReadError, match=message):
        read_match(CURRENT.replace(old, new).encode(), "a")


def test_parts_hidden_notes_and_the_first_bar_number_survive_in_a_file():
    alignment = read_match(CURRENT.encode(), "a")
    alignment.score.notes["part"] = [1, 2, 2, 1]
    alignment.score.notes["marks"][0] |= Mark.HIDDEN
    alignment.score.bars["number"][0] = "51"
    score = read_match(match_text(alignment).encode(), "a").score
    assert score.notes["staff"].tolist() == score.notes["voice"].tolist() == [1, 2, 2, 1]
    assert score.has(Mark.HIDDEN).tolist() == [True, False, False, False]
    assert score.bars["number"].tolist() == ["51", "52", "53", "54"]


def test_a_rounded_duration_gives_way_to_the_span_in_beats():
    score = read_match(CURRENT.replace("1:1,0,1/24", "1:1,0,1/32").encode(), "a").score
    assert score.duration_quarter[1] == pytest.approx(1 / 6)


def test_a_doubtful_match_stays_doubtful_in_a_file():
    alignment = read_match(CURRENT.encode(), "a")
    alignment.links["confidence"][1] = 0.2
    assert read_match(match_text(alignment).encode(), "a").matches["confidence"].tolist() == [
        1,
        0,
        1,
    ]


def listing(notes):
    """A match file in 2/4 of unplayed quarter notes (anchor, step, onset in beats)."""
    head = "info(midiClockUnits,1).\ninfo(midiClockRate,1).\ninfo(timeSignature,2/4).\n"
    lines = [
        f"snote({anchor},[{step},n],4,{int(at // 2) + 1}:{int(at % 2) + 1},{at % 1 / 4},1/4,"
        f"{at:.4f},{at + 1:.4f},[])-deletion."
        for anchor, step, at in notes
    ]
    return read_match((head + "\n".join(lines)).encode(), "listing")


@given(st.sampled_from([1, 3, 5, 7, 12, 16]), st.sets(st.integers(1, 400), max_size=30))
def test_rounded_onsets_come_back_exact(parts, steps):
    steps = [0, *sorted(steps)]
    score = listing([(f"n{step}", "C", step / parts) for step in steps]).score
    assert (score.notes["onset_tick"] * parts).tolist() == [
        step * score.ticks_per_quarter for step in steps
    ]


def written(first_id="x", second_id="y"):
    """|: C (rest bar) :| D, in 2/4."""
    notes = [
        (first_id, 1, 0, 0, 1, 60, 0, 1, 1, 1, 0, 0, ""),
        (second_id, 1, 2, 4, 1, 62, 0, 1, 1, 1, 0, 0, ""),
    ]
    bars = [
        (str(k + 1), 2 * k, 2, 0, 2, 4, 0, "", Sign.REPEAT_END * (k == 1), 2, 0, "")
        for k in range(3)
    ]
    return Score("written", 1, np.array(notes, SCORE_NOTE), np.array(bars, BAR))


def test_joining_follows_the_repeat_through_a_bar_of_rests():
    score = join_score(
        listing([("x-1", "C", 0), ("x-2", "C", 4), ("y-1", "D", 8)]), written()
    ).score
    assert score.route == (0, 1, 0, 1, 2)
    assert score.notes[["id", "pass", "onset_tick"]].tolist() == [
        ("x", 1, 0),
        ("x", 2, 4),
        ("y", 1, 8),
    ]


def test_a_scores_own_id_is_not_taken_for_a_pass():
    score = join_score(listing([("x-1", "C", 0), ("y-2", "D", 4)]), written("x-1", "y-2")).score
    assert score.notes[["id", "pass"]].tolist() == [("x-1", 1), ("y-2", 1)]


def test_joining_another_score_is_refused():
    with pytest.raises(MismatchError, match="written is not the score of listing"):
        join_score(listing([("x-1", "G", 0), ("y-1", "A", 4)]), written())


def test_mutated_files_give_an_alignment_or_our_error():
    rng, outcomes = random.Random(1), set()
    for _ in range(1000):
        data = bytearray(SAME_MUSIC[rng.choice(["1.0.0", "4.0"])])
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(data))
            piece = rng.choice([b"", b"-", b"0", b"9", b"999999", b"\n", b",", rng.randbytes(1)])
            data[at : at + rng.randrange(2)] = piece
        try:
            alignment = read_match(bytes(data), "a")
            assert (alignment.score.bars["length_tick"] > 0).all()
            outcomes.add("read")
        except ReadError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def partitura_pairs(path):
    import partitura

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        performance, links, score = partitura.load_match(str(path), create_score=True)
    played = {note["id"]: note["note_on"] for note in performance[0].notes}
    onsets = {note["id"]: note["onset_quarter"] for note in score.note_array()}
    first = min(onsets.values())
    pairs = [link for link in links if link["label"] == "match"]
    return sorted((played[p["performance_id"]], onsets[p["score_id"]] - first) for p in pairs)


def our_pairs(alignment):
    matches, quarters = alignment.matches, alignment.score.onset_quarter
    played = alignment.performance.notes["onset_sec"][matches["performance_row"]]
    return sorted(zip(played, quarters[matches["score_row"]] - quarters.min(), strict=True))


def test_partitura_loads_what_we_write(tmp_path):
    alignment = read_match(CURRENT.encode(), "a")
    (tmp_path / "a.match").write_text(match_text(alignment), "utf-8")
    np.testing.assert_allclose(
        partitura_pairs(tmp_path / "a.match"), our_pairs(alignment), atol=1e-3
    )


@pytest.mark.parametrize(
    "piece", ["Schumann_Kreisleriana_6_ParkJH09", "Bach_Prelude_bwv_885_SINKEV06"]
)
def test_real_files_agree_with_partitura_both_ways(data, piece, tmp_path):
    path = data / "asap" / piece / "truth.match"
    alignment = read_music(path)
    np.testing.assert_allclose(our_pairs(alignment), partitura_pairs(path), atol=1e-3)
    joined = join_score(alignment, read_score(path.with_name("score.musicxml")))
    without_pedals = replace(joined.performance, pedals=joined.performance.pedals[:9])
    (tmp_path / "a.match").write_text(
        match_text(replace(joined, performance=without_pedals)), "utf-8"
    )
    np.testing.assert_allclose(partitura_pairs(tmp_path / "a.match"), our_pairs(joined), atol=1e-3)

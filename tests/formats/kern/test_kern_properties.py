"""Generated and damaged kern. ``KERN_MUTATIONS=10000`` gives the long run."""

import os
import random
from contextlib import suppress
from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from musicrules.errors import ReadError
from musicrules.formats.kern.book import read_kern, split_book
from musicrules.model.unfolding import as_played

NAMES = {"CC": 36, "B-": 58, "c": 60, "f#": 66, "ee": 76}
HALF_NOTES = [["2"], ["4", "4"], ["4.", "8"], ["6", "6", "6"], ["8", "4", "8"], ["10"] * 5]
SAMPLE = """!!!OTL: Sample
!!!OMD: Andante
**kern\t**kern\t**dynam\t**text
*part1\t*part1\t*\t*
*>[A,A1,A,A2]\t*>[A,A1,A,A2]\t*\t*
*>A\t*>A\t*\t*
*k[f#]\t*e:\t*\t*
*M2+3/8\t*MM60\t*\t*
*ped\t*^\t*\t*
=1\t=1\t=1\t=1\t=1
!\t!LO:N:acc=1qs\t!LO:TX:t=rit. [half]=40\t!\t!
4.E 4.B\t{(4g'\t[4.e\tp <\tla-
.\t8qa\t.\t.\t.
.\t8f#)\t.\t[\t-la
4r;\t4b}\t4e]\t.\t.
*Xped\t*v\t*v\t*\t*
*>A1\t*>A1\t*\t*
=2\t=2\t=2\t=2
*+\t*x\t*x\t*
*\t**kern\t*\t*\t*
3%2C\t3%2e\t.\t3%2g\t.
=:|!\t=:|!\t=:|!\t=:|!\t=:|!
*>A2\t*-\t*\t*^\t*
*\t*\t*S/sic\t*S/ossia\t*
2E\t.\t2e\t2g\t.
*-\t*-\t*-\t*-\t*-
**kern
4c
*-
"""
PIECES = [*"0139%.#-qrcG[]_(){}&<>:|=*!\t\n \xe9", "*^", "*v", "*x", "*+", "*-", "**kern", "000"]


@st.composite
def scores(draw):
    """Write bars in which each staff splits into some voices; give the text and its notes."""
    staves = draw(st.integers(1, 3))
    lines, expected = [["**kern"] * staves], []
    for bar in range(draw(st.integers(1, 4))):
        counts = [draw(st.integers(1, 3)) for _ in range(staves)]
        width = staves
        lines.append([f"={bar + 1}"] * width)
        for staff, count in enumerate(counts):
            for _ in range(count - 1):
                lines.append(["*^" if at == sum(counts[:staff]) else "*" for at in range(width)])
                width += 1
        rows = {}
        for column, staff in enumerate(s for s, count in enumerate(counts) for _ in range(count)):
            onset = Fraction(2 * bar)
            for value in draw(st.sampled_from(HALF_NOTES)):
                name = draw(st.sampled_from(list(NAMES)))
                length = Fraction(6 if "." in value else 4, int(value.rstrip(".")))
                rows.setdefault(onset, ["."] * width)[column] = value + name
                expected.append((onset, length, NAMES[name], staves - staff))
                onset += length
        lines += [rows[onset] for onset in sorted(rows)]
        for staff, count in enumerate(counts):
            if count > 1:
                lines.append(["*v" if staff <= at < staff + count else "*" for at in range(width)])
                width -= count - 1
    return "\n".join(map("\t".join, lines)), expected


@given(scores())
def test_voices_are_read_back(case):
    text, expected = case
    score = read_kern(text.encode(), "t.krn")
    quarter = score.ticks_per_quarter
    rows = score.notes[["onset_tick", "duration_tick", "pitch", "part"]].tolist()
    found = [
        (Fraction(on, quarter), Fraction(length, quarter), *rest) for on, length, *rest in rows
    ]
    assert sorted(found) == sorted(expected)
    assert score.repairs == ()


def mutated(text, chance):
    lines = text.split("\n")
    for _ in range(chance.randint(1, 4)):
        at, other = chance.randrange(len(lines)), chance.randrange(len(lines))
        line, cut = lines[at], chance.randint(0, len(lines[at]))
        edited = line[:cut] + chance.choice(PIECES) + line[cut + chance.randint(0, 2) :]
        lines[at] = chance.choice([edited, edited, edited, "", lines[other], line[:cut]])
    return "\n".join(lines)


def test_mutations_give_a_sound_score_or_our_error():
    assert split_book(SAMPLE.encode(), "t.krn")[0].read().repairs == ("left out ossia notes (1)",)
    chance, read = random.Random(0), 0
    rounds = int(os.environ.get("KERN_MUTATIONS", "300"))
    for _ in range(rounds):
        with suppress(ReadError):
            score = split_book(mutated(SAMPLE, chance).encode(), "t.krn")[0].read()
            bars = score.bars[score.notes["bar"]]
            offsets = score.notes["onset_tick"] - bars["start_tick"]
            assert ((offsets >= 0) & (offsets <= bars["length_tick"])).all()
            assert (as_played(score).notes["duration_tick"] >= 0).all()
            read += 1
    assert rounds / 2 < read < rounds

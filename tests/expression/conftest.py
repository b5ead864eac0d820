from fractions import Fraction

import numpy as np
import pytest

from musicrules.model.alignment import LINK, Alignment, Link
from musicrules.model.performance import PERFORMED_NOTE, Performance
from musicrules.model.score import BAR, MARKING, SCORE_NOTE, Mark, Score
from musicrules.model.unfolding import as_played

TICKS = 48
STEPS = dict(zip("CDEFGAB", (0, 2, 4, 5, 7, 9, 11), strict=True))


def voice_notes(text, staff, voice):
    tick, length = 0, TICKS
    for word in text.split():
        word, *marks = word.split("!")
        chord, _, quarters = word.partition(":")
        length = int(Fraction(quarters) * TICKS) if quarters else length
        flags = sum(Mark[mark.upper()] for mark in marks)
        duration = 0 if flags & Mark.GRACE else length
        for name in chord.split("+") if chord != "r" else ():
            pitch = STEPS[name[0]] + name.count("#") - name.count("b") + 12 * (int(name[-1]) + 1)
            yield "", 1, 0, tick, duration, pitch, 0, 1, staff, voice, flags, 0, ""
        tick += duration


@pytest.fixture(scope="session")
def compose():
    """Write a score from voices such as "C5:1/2 D5 r E5+G5:2!fermata"; lengths are in quarters.

    ``places`` gives each voice's staff and number. A marking is (kind, text, quarter, quarters).
    """

    def compose(*voices, metre=(4, 4), fifths=0, markings=(), places=((1, 1), (2, 5))):
        listed = [
            n for text, at in zip(voices, places, strict=False) for n in voice_notes(text, *at)
        ]
        notes = np.array(sorted(listed, key=lambda note: note[3]), SCORE_NOTE)
        length = 4 * TICKS * metre[0] // metre[1]
        notes["id"] = [f"n{row}" for row in range(len(notes))]
        notes["bar"] = notes["onset_tick"] // length
        count = -(-max(notes["onset_tick"] + notes["duration_tick"], default=1) // length)
        bars = [
            (str(n + 1), n * length, length, 0, *metre, fifths, "", 0, 2, 0, "")
            for n in range(count)
        ]
        marked = [
            (kind, text, np.nan, at * TICKS // length, at * TICKS, span * TICKS, 1, 1, 1)
            for kind, text, at, span in markings
        ]
        return Score(
            "test", TICKS, notes, np.array(bars, BAR), np.array(marked, MARKING), ("Piano",)
        )

    return compose


@pytest.fixture(scope="session")
def play():
    """Give each note of a score an onset (None to leave it out), a held time and a velocity."""

    def play(score, onsets=None, held=0.1, velocities=64, confidence=1.0):
        score = as_played(score)
        onsets = np.array(score.onset_quarter / 2 if onsets is None else onsets, float)
        notes = np.zeros(len(onsets), PERFORMED_NOTE)
        notes["onset_sec"], notes["offset_sec"] = onsets, onsets + held
        notes["pitch"], notes["velocity"] = score.notes["pitch"], velocities
        played = ~np.isnan(onsets)
        links = np.zeros(len(onsets), LINK)
        links["kind"] = np.where(played, Link.MATCH, Link.DELETION)
        links["score_row"], links["confidence"] = np.arange(len(onsets)), confidence
        links["performance_row"] = np.where(played, played.cumsum() - 1, -1)
        return Alignment(score, Performance("test", notes[played]), links)

    return play

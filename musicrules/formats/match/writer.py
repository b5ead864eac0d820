"""Write an alignment as a match file, version 1.0.0.

The format has whole velocities and no confidence. A doubtful match gets the score attribute
``doubtful``, so that it gives no labels when it is read back.
"""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import PurePath

import numpy as np

from musicrules.formats.match.lines import ACCIDENTALS, PEDAL_WORDS
from musicrules.formats.match.listing import DOUBTFUL, MARK_WORDS
from musicrules.model.alignment import DOUBTFUL_BELOW, Alignment, Link
from musicrules.model.score import Mark, Score
from musicrules.theory.spelling import name_key, name_pitch

_USUAL_CLOCK, _FINE_CLOCK = 480, 24_000  # ticks in half a second
_ACCIDENTAL_OF = {alter: sign for sign, alter in reversed(ACCIDENTALS.items())}


def match_text(alignment: Alignment) -> str:
    """Give the text of a match file: header, score notes in order, extra notes, pedals."""
    score, performance = alignment.score, alignment.performance
    usual = performance.notes["onset_sec"] * 2 * _USUAL_CLOCK
    clock = _USUAL_CLOCK if np.allclose(usual, np.rint(usual), 0, 1e-3) else _FINE_CLOCK
    played = [
        f"note(n{row},{pitch},{round(on * 2 * clock)},{round(off * 2 * clock)},"
        f"{min(round(velocity), 127)},0,0)."
        for row, (on, off, pitch, velocity) in enumerate(performance.notes.tolist())
    ]
    anchors = [f"{note_id}-{turn}" for note_id, turn in score.notes[["id", "pass"]].tolist()]
    partners, doubts, extras = ["deletion."] * len(anchors), [False] * len(anchors), []
    for kind, score_row, row, confidence in alignment.links.tolist():
        if kind == Link.MATCH:
            partners[score_row], doubts[score_row] = played[row], confidence < DOUBTFUL_BELOW
        elif kind == Link.INSERTION:
            extras.append(f"insertion-{played[row]}")
        elif kind == Link.ORNAMENT:
            marks = _mark_words(score.notes["marks"][score_row] & Mark.ORNAMENT)
            name = marks[0].removesuffix("-mark") if marks else "ornament"
            extras.append(f"ornament({anchors[score_row]},[{name}])-{played[row]}")
    timeline, notes = _Timeline(score), _as_one_part(score.notes)
    lines = [*_header(alignment, clock), *_properties(score, timeline)]
    for note, anchor, partner, doubt in zip(notes, anchors, partners, doubts, strict=True):
        lines.append(f"snote({anchor},{_score_note(note, timeline, doubt)})-{partner}")
    pedals = [
        f"{PEDAL_WORDS[pedal]}({round(time * 2 * clock)},{round(depth)})."
        for time, pedal, depth in performance.pedals.tolist()
        if pedal in PEDAL_WORDS
    ]
    return "\n".join([*lines, *extras, *pedals, ""])


def _as_one_part(notes: np.ndarray) -> np.ndarray:
    """Number the staves and voices on through all parts, since the format has no parts."""
    notes = notes.copy()
    for line in ("staff", "voice") if np.ptp(notes["part"]) else ():
        numbers = np.unique(notes[["part", line]], return_inverse=True)[1] + 1
        notes[line] = numbers if line == "staff" or notes[line].any() else 0
    return notes


class _Timeline:
    """Ticks as the format counts them: in bars, and in beats from the first whole bar."""

    def __init__(self, score: Score) -> None:
        self.whole = 4 * score.ticks_per_quarter
        self.starts = score.bars["start_tick"].tolist()
        self.units = np.where(score.bars["beat_unit"], score.bars["beat_unit"], 4).tolist()
        lengths = score.bars["length_tick"] * self.units / self.whole
        upbeat = bool(score.bars["lead_tick"][:1].any())
        # Bars are counted as played, from the printed number of the first.
        printed = str(score.bars["number"][0])
        usual = printed.isdecimal() and len(printed) < 7
        self.first_number = int(printed) if usual else int(not upbeat)
        self.start_beats = (np.cumsum(lengths) - lengths - (lengths[0] if upbeat else 0)).tolist()

    def place(self, bar: int, tick: int) -> str:
        beat, rest = divmod(max(tick - self.starts[bar], 0) * self.units[bar], self.whole)
        offset = Fraction(rest, self.whole * self.units[bar])
        return f"{bar + self.first_number}:{beat + 1},{offset}"

    def beats(self, bar: int, tick: int) -> str:
        while bar + 1 < len(self.starts) and self.starts[bar + 1] < tick:
            bar += 1
        within = (tick - self.starts[bar]) * self.units[bar] / self.whole
        return f"{self.start_beats[bar] + within:.4f}"


def _header(alignment: Alignment, clock: int) -> Iterator[str]:
    stated = alignment.score.metadata | alignment.performance.metadata
    info = {
        "matchFileVersion": "1.0.0",
        "piece": stated.get("title"),
        "scoreFileName": PurePath(alignment.score.name).name,
        "midiFileName": stated.get("midi_file_name") or PurePath(alignment.performance.name).name,
        "composer": stated.get("composer"),
        "performer": stated.get("performer"),
        "midiClockUnits": str(clock),
        "midiClockRate": "500000",
    }
    for key, value in info.items():
        yield f"info({key},{_one_line(value or '') or '-'})."


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _properties(score: Score, timeline: _Timeline) -> Iterator[str]:
    def line(kind: str, value: str, bar: int, tick: int) -> str:
        return f"scoreprop({kind},{value},{timeline.place(bar, tick)},{timeline.beats(bar, tick)})."

    current: dict[str, str] = {}
    for row, bar in enumerate(score.bars):
        key = name_key(int(bar["fifths"]), minor=bar["mode"] == "minor")
        metre = f"{bar['beats']}/{bar['beat_unit']}" if bar["beats"] else "4/4"
        for kind, value in (("keySignature", key), ("timeSignature", metre)):
            if current.get(kind) != value:
                current[kind] = value
                yield line(kind, value, row, int(bar["start_tick"]))
    for tempo in score.markings[score.markings["kind"] == "tempo"]:
        if words := _one_line((tempo["text"] or "").replace(",", " ")):
            yield line("tempoIndication", words, int(tempo["bar"]), int(tempo["onset_tick"]))


def _mark_words(marks: int) -> list[str]:
    return [words[0] for mark, words in MARK_WORDS.items() if marks & mark.value] if marks else []


def _score_note(note: np.void, timeline: _Timeline, doubtful: bool) -> str:
    bar, onset, duration = int(note["bar"]), int(note["onset_tick"]), int(note["duration_tick"])
    letter, alter, octave = name_pitch(int(note["pitch"]), int(note["alter"]))
    words = [
        f"{word}{note[key]}" for word, key in (("v", "voice"), ("staff", "staff")) if note[key]
    ]
    words += _mark_words(int(note["marks"])) + [DOUBTFUL] * doubtful
    return (
        f"[{letter},{_ACCIDENTAL_OF[alter]}],{octave},"
        f"{timeline.place(bar, onset)},{Fraction(duration, timeline.whole)},"
        f"{timeline.beats(bar, onset)},{timeline.beats(bar, onset + duration)},[{','.join(words)}]"
    )

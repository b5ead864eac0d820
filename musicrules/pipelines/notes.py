"""The rows of a notes table."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial

import numpy as np

from musicrules.batch.result import BatchResult, Block
from musicrules.collection.source import Source
from musicrules.errors import ReadError
from musicrules.folk.melody import words
from musicrules.folk.melody.note_list import Repairs
from musicrules.folk.melody.parts import melody_line
from musicrules.formats.sources import read_performance
from musicrules.model.score import Mark, Score
from musicrules.model.sequence import DRUM_CHANNEL, MidiSequence
from musicrules.model.unfolding import as_played
from musicrules.theory.metre import places
from musicrules.theory.spelling import name_pitch


def note_rows(repeats: bool, sources: Sequence[Source]) -> BatchResult[list[Block]]:
    result = BatchResult[list[Block]]([])
    return result.with_rows(result.attempt(partial(_block, repeats, result.repairs), sources))


def _block(repeats: bool, mended: list[dict[str, str]], source: Source) -> Block:
    music = source.read()
    if isinstance(music, Score):
        score = as_played(music, repeats=repeats)
        columns, repairs = _score_columns(score), score.repairs
    else:
        performance = read_performance(music)
        notes, repairs = performance.notes, performance.repairs
        columns = {"pitch": notes["pitch"].astype(np.int64)}
        columns |= {name: notes[name] for name in ("onset_sec", "offset_sec", "velocity")}
        detune = music.pitched["detune"] if isinstance(music, MidiSequence) else 0.0
        columns["exact_pitch"] = np.add(columns["pitch"], detune).round(4)
        if isinstance(music, MidiSequence) and (len(music.lyrics) or len(music.phrases)):
            columns |= _word_columns(music)
    mended += [{"file": source.file, "repair": repair} for repair in repairs]
    return {"file": source.file, **columns}


def _word_columns(sequence: MidiSequence) -> dict[str, np.ndarray]:
    """MIDI ties words to a time and not to a note, so they go to the melody, if there is one."""
    numbers, texts = np.zeros(len(sequence.notes), np.int64), np.full(len(sequence.notes), None)
    with suppress(ReadError):
        rows = melody_line(sequence, None, Repairs(), is_score=False).rows
        numbers[rows] = words.phrases(sequence, rows)
        texts[rows] = [text or None for text in words.syllables(sequence, rows)] or None
    pitched = sequence.notes["channel"] != DRUM_CHANNEL
    return {"phrase": np.ma.masked_equal(numbers[pitched], 0), "syllable": texts[pitched]}


def _score_columns(score: Score) -> dict[str, np.ndarray]:
    notes, phrases = score.notes, score.stated_phrases
    beats = places(score, notes["onset_tick"]).beat.round(6) + 1
    return {
        "pitch": notes["pitch"].astype(np.int64),
        "onset_quarter": score.onset_quarter,
        "duration_quarter": score.duration_quarter,
        "is_grace": score.has(Mark.GRACE),
        "bar": score.bars["number"][notes["bar"]],
        **{name: notes[name].astype(np.int64) for name in ("part", "staff", "voice")},
        "score_id": notes["id"],
        "pass": notes["pass"].astype(np.int64),
        "exact_pitch": score.exact_pitch.round(4),
        "spelling": np.array([_spelling(*n) for n in notes[["pitch", "alter"]].tolist()], object),
        "beat": np.where(score.bars["beats"][notes["bar"]] > 0, beats, np.nan),
        "phrase": np.ma.masked_equal(phrases, 0),
        "syllable": np.where(notes["syllable"] == "", np.array(None), notes["syllable"]),
    }


@cache
def _spelling(pitch: int, alter: int) -> str:
    letter, alter, octave = name_pitch(pitch, alter)
    return f"{letter}{'#' * alter}{'b' * -alter}{octave}"

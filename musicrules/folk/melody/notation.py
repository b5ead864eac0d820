"""A score as a sequence of notes, so that one set of rules finds the melody in every format."""

from dataclasses import replace

import numpy as np

from musicrules.model.score import FREE, Mark, Score, mode_name
from musicrules.model.sequence import (
    KEY,
    LYRIC,
    METRE,
    PHRASE,
    SEQUENCE_NOTE,
    TEMPO,
    MidiSequence,
)
from musicrules.model.tune import VELOCITY, Tune
from musicrules.theory.metre import bar_ticks
from musicrules.theory.timeline import span_at

_STAVES = 8  # each is a channel, below the drums'
_NO_PHRASES = np.empty(0, PHRASE)


def score_sequence(score: Score) -> MidiSequence:
    """Take a score as played. Grace notes have no length; a pickup's metre starts before 0."""
    source, sounding = score.notes, ~score.has(Mark.CUE)
    notes = np.empty(len(source), SEQUENCE_NOTE)
    notes["onset_tick"] = source["onset_tick"]
    notes["offset_tick"] = source["onset_tick"] + source["duration_tick"]
    notes["pitch"], notes["detune"], notes["velocity"] = source["pitch"], source["detune"], VELOCITY
    notes["track"], notes["channel"] = source["part"] - 1, source["staff"].clip(0, _STAVES)
    order = np.lexsort((notes["pitch"], notes["onset_tick"]))
    cues = len(notes) - np.count_nonzero(sounding)
    is_phrased = (score.markings["kind"] == "phrase").any()
    return MidiSequence(
        score.name,
        score.ticks_per_quarter,
        notes.take(order[sounding[order]]),
        tempos=_tempos(score),
        metres=_metres(score),
        keys=_keys(score),
        track_names=score.part_names,
        repairs=score.repairs + (f"left out cue notes ({cues})",) * bool(cues),
        lyrics=_beside(notes, source["syllable"], source["syllable"] != "", LYRIC),
        phrases=_beside(notes, score.stated_phrases, sounding, PHRASE)
        if is_phrased
        else _NO_PHRASES,
    )


def with_written_bars(tune: Tune, score: Score, origin: int) -> Tune:
    """Add the bars that the melody is heard in; ``origin`` of its ticks come before it."""
    scale = tune.ticks_per_quarter / score.ticks_per_quarter
    written = score.bars
    starts = np.rint(written["start_tick"] * scale).astype(np.int64) - origin
    end = tune.notes["onset_tick"][-1] + tune.notes["duration_tick"][-1]
    first, last = span_at(starts, np.array([0, end - 1])).tolist()
    bars, starts = written[first : last + 1].copy(), starts[first : last + 1]
    stop = round(int(bars["start_tick"][-1] + bars["length_tick"][-1]) * scale) - origin
    bars["lead_tick"] = np.rint(bars["lead_tick"] * scale)
    bars["lead_tick"][0] -= starts[0] * (bars["beats"][0] > 0)
    starts[0] = 0
    bars["start_tick"], bars["length_tick"] = starts, np.append(starts[1:], stop) - starts
    return replace(tune, bars=bars, route=(score.route or ())[first : last + 1])


def _beside(
    notes: np.ndarray, values: np.ndarray, rows: np.ndarray, schema: np.dtype
) -> np.ndarray:
    """Put the values of some notes in a table of tick, track and value."""
    table = np.empty(np.count_nonzero(rows), schema)
    columns = (notes["onset_tick"], notes["track"], values)
    for name, column in zip(schema.names or (), columns, strict=True):
        table[name] = column[rows]
    return table


def _metres(score: Score) -> np.ndarray:
    """List each change of metre, and state it again where an irregular bar moves the bar lines."""
    metres: list[tuple[int, int, int, str]] = []
    columns = ["start_tick", "lead_tick", "beats", "beat_unit", "grouping"]
    for start, lead, beats, unit, grouping in score.bars[columns].tolist():
        if not beats or not unit:
            metres.append((start, *FREE))
        elif not (lead and metres):
            is_new = not metres or metres[-1][1:] != (beats, unit, grouping)
            if is_new or (start - metres[-1][0]) % bar_ticks(beats, unit, score.ticks_per_quarter):
                metres.append((start - lead, beats, unit, grouping))
    return np.array(metres, METRE)


def _keys(score: Score) -> np.ndarray:
    keys: list[tuple[int, int, str]] = []
    for start, fifths, mode in score.bars[["start_tick", "fifths", "mode"]].tolist():
        if mode is not None and (not keys or keys[-1][1:] != (fifths, mode)):
            keys.append((start, fifths, mode))
    return np.array([(start, fifths, mode_name(mode)) for start, fifths, mode in keys], KEY)


def _tempos(score: Score) -> np.ndarray:
    stated = score.markings[score.markings["quarters_per_minute"] > 0]
    stated = stated[np.argsort(stated["onset_tick"], kind="stable")]
    tempos = np.empty(len(stated), TEMPO)
    tempos["tick"] = stated["onset_tick"]
    tempos["sec_per_quarter"] = 60 / stated["quarters_per_minute"]
    return tempos
